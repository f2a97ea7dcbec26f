// Unpacks a profile that libjfr/profile/page_data.cpp wrote, into flat arrays.

export const CODES = {java: 0, native: 1, kernel: 2, placeholder: 3, leaf: 4};

const DIGIT_VALUES = new Uint8Array(128);
[...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'].forEach((digit, value) => {
  DIGIT_VALUES[digit.charCodeAt(0)] = value;
});

// Each digit has five bits of a number, the lowest first, and all but the last have 32 added.
function unpackNumbers(text) {
  const numbers = new Float64Array(text.length);
  let count = 0;
  for (let at = 0, scale = 1; at < text.length; at++) {
    const digit = DIGIT_VALUES[text.charCodeAt(at)];
    numbers[count] += (digit & 31) * scale;
    scale = digit < 32 ? 1 : 32 * scale;
    if (digit < 32) count++;
  }
  return numbers.slice(0, count);
}

// A method is shown with its parameters only if another of the same name has others.
function findOverloads(frames) {
  const first = new Map();
  const overloaded = new Set();
  for (const [owner, member, , parameters] of frames) {
    const name = owner + member;
    if (!first.has(name)) first.set(name, parameters);
    if (first.get(name) !== parameters) overloaded.add(name);
  }
  return overloaded;
}

// Returns the method of each frame. Frames that are shown alike share one.
function methodsOfFrames(frames) {
  const overloaded = findOverloads(frames);
  const byName = new Map();
  return frames.map(([owner, method, code, parameters]) => {
    const member = overloaded.has(owner + method) ? method + parameters : method;
    const name = owner + member;
    if (!byName.has(name)) byName.set(name, {name, owner, member, code, signature: owner + method + parameters});
    return byName.get(name);
  });
}

function unpackStacks(packed, positions) {
  const starts = [0];
  for (let at = 0; at < packed.length; at += 2 + packed[at + 1])
    starts.push(starts.at(-1) + packed[at] + packed[at + 1]);
  const frames = new Int32Array(starts.at(-1));
  for (let at = 0, stack = 0; at < packed.length; stack++) {
    const shared = packed[at++];
    let to = starts[stack] + shared;
    if (shared > 0) frames.copyWithin(starts[stack], starts[stack - 1], starts[stack - 1] + shared);
    for (let left = packed[at++]; left > 0; left--) frames[to++] = positions[packed[at++]];
  }
  return {starts: Int32Array.from(starts), frames};
}

export const isOfJdk = ({owner}) => /^(javax?|jdk|sun)\./.test(owner);

// Stack number s is frames[starts[s]] up to frames[starts[s + 1]], outermost first. A frame is a
// position in `methods`. `totals` has an entry for each side: the profile, and its base if any.
export class Profile {
  constructor(data, totals) {
    const ofFrames = methodsOfFrames(data.frames);
    this.methods = [...new Set(ofFrames)].sort((a, b) => a.name < b.name ? -1 : 1);
    this.methods.forEach((method, position) => { method.position = position; });
    Object.assign(this, unpackStacks(unpackNumbers(data.stacks), ofFrames.map(method => method.position)));
    this.stackCount = this.starts.length - 1;
    this.entries = unpackNumbers(data.weights);
    this.weightStep = data.weightStep;
    this.threads = data.threads;
    this.folded = data.folded;
    this.totals = totals;
    this.compared = totals.length > 1;
  }

  // `range` is null, or keeps the time buckets from `first` up to `end`.
  forEachWeight(range, visit) {
    const {entries, compared} = this;
    for (let at = 0, stack = 0; at < entries.length; at += 4) {
      stack += entries[at];
      const slot = entries[at + 2];
      if (range && (slot < range.first || slot >= range.end)) continue;
      visit(compared ? slot : 0, stack, this.threads[entries[at + 1]], entries[at + 3] * this.weightStep);
    }
  }

  // The weights by side and then by stack. An empty `thread` means all.
  weightsOfStacks(range, thread) {
    const weights = [new Float64Array(this.stackCount), new Float64Array(this.stackCount)];
    this.forEachWeight(range, (side, stack, name, weight) => {
      if (thread === '' || name === thread) weights[side][stack] += weight;
    });
    return weights;
  }

  // Pairs of a name and its weight, heaviest first. The base's threads count as 0.
  weightsOfThreads(range) {
    const totals = new Map();
    this.forEachWeight(range, (side, stack, name, weight) =>
                                  totals.set(name, (totals.get(name) ?? 0) + (side === 0 ? weight : 0)));
    return [...totals].sort((a, b) => b[1] - a[1]);
  }
}
