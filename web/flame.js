// Draws the profiles that flame_graph.cpp puts in the page: one, or one and its base.
// Names only ever go into textContent and onto the canvas, so they stay text.
'use strict';

const ROW = 18;
const NARROWEST = 1;  // in pixels; the frames under a narrower box are never grouped
const [JAVA, NATIVE, KERNEL, PLACEHOLDER, LEAF] = [0, 1, 2, 3, 4];

const element = id => document.getElementById(id);
const pressed = id => element(id).getAttribute('aria-pressed') === 'true';
const profiles = JSON.parse(element('data').textContent);
const comparing = profiles.length > 1;

// ---- The stacks of all profiles, in one array of positions in `methods` ----

// A method is shown with its parameters only if another of the same name has others.
function findOverloads() {
  const first = new Map();
  const overloaded = new Set();
  for (const [owner, member, , parameters] of profiles.flatMap(profile => profile.frames)) {
    const name = owner + member;
    if (!first.has(name)) first.set(name, parameters);
    if (first.get(name) !== parameters) overloaded.add(name);
  }
  return overloaded;
}

function mergeMethods() {
  const overloaded = findOverloads();
  const byName = new Map();
  for (const profile of profiles) {
    profile.methods = profile.frames.map(([owner, method, code, parameters]) => {
      const member = overloaded.has(owner + method) ? method + parameters : method;
      const name = owner + member;
      if (!byName.has(name)) byName.set(name, {name, owner, member, code});
      return byName.get(name);
    });
  }
  const sorted = [...byName.values()].sort((a, b) => a.name < b.name ? -1 : 1);
  sorted.forEach((method, position) => { method.position = position; });
  return sorted;
}

function unpackStacks() {
  const starts = [0];
  for (const profile of profiles) {
    profile.firstStack = starts.length - 1;
    for (let at = 0, packed = profile.stacks; at < packed.length; at += 2 + packed[at + 1])
      starts.push(starts.at(-1) + packed[at] + packed[at + 1]);
  }
  const frames = new Int32Array(starts.at(-1));
  let stack = 0;
  for (const profile of profiles) {
    const positions = profile.methods.map(method => method.position);
    for (let at = 0, packed = profile.stacks; at < packed.length; stack++) {
      const shared = packed[at++];
      let to = starts[stack] + shared;
      if (shared > 0) frames.copyWithin(starts[stack], starts[stack - 1], starts[stack - 1] + shared);
      for (let left = packed[at++]; left > 0; left--) frames[to++] = positions[packed[at++]];
    }
    profile.stacks = null;
  }
  return {starts: Int32Array.from(starts), frames, stackCount: stack};
}

const methods = mergeMethods();
const {starts, frames, stackCount} = unpackStacks();

function forEachWeight(visit) {
  profiles.forEach(({weights, threads, firstStack}, side) => {
    for (let at = 0; at < weights.length; at += 3)
      visit(side, firstStack + weights[at], threads[weights[at + 1]], weights[at + 2]);
  });
}

// ---- The tree. A node is a range of `order`, and is split into children only when it shows. ----

const threadNames = [];
const counts = new Int32Array(methods.length + 1);
const keys = new Int32Array(stackCount);
const unsorted = new Int32Array(stackCount);
let inverted;
let weights;  // by side, then by stack
let order;
let root;
let focus;

function makeNode(method, parent, from, to) {
  const total = [0, 0];
  for (let i = from; i < to; i++) {
    total[0] += weights[0][order[i]];
    total[1] += weights[1][order[i]];
  }
  return {method, parent, depth: parent ? parent.depth + 1 : 0, from, to, total, self: null, children: null};
}

// Sorts the node's range by the next frame. It returns the keys that occur, where 0 is for a stack
// that ends here, and leaves the end of each one's range in `counts`.
function sortByNextFrame({from, to, depth}) {
  const seen = [];
  for (let i = from; i < to; i++) {
    const stack = unsorted[i] = order[i];
    const at = inverted ? starts[stack + 1] - 1 - depth : starts[stack] + depth;
    const key = keys[i] = depth < starts[stack + 1] - starts[stack] ? 1 + frames[at] : 0;
    if (counts[key]++ === 0) seen.push(key);
  }
  if (seen.length > 1) seen.sort((a, b) => a - b);
  let next = from;
  for (const key of seen) {
    const count = counts[key];
    counts[key] = next;
    next += count;
  }
  for (let i = from; i < to; i++) order[counts[keys[i]]++] = unsorted[i];
  return seen;
}

function childrenOf(node) {
  if (node.children) return node.children;
  const seen = sortByNextFrame(node);
  node.self = [0, 0];
  node.children = [];
  let from = node.from;
  for (const key of seen) {
    const child = makeNode(methods[key - 1], node, from, counts[key]);
    if (key === 0) node.self = child.total;
    else node.children.push(child);
    from = child.to;
    counts[key] = 0;
  }
  return node.children;
}

function rebuild() {
  inverted = pressed('inverted');
  const thread = threadNames[element('threads').value];
  weights = [new Float64Array(stackCount), new Float64Array(stackCount)];
  forEachWeight((side, stack, name, weight) => {
    if (thread === undefined || name === thread) weights[side][stack] += weight;
  });
  order = new Int32Array(stackCount).map((_, stack) => stack)
              .filter(stack => weights[0][stack] + weights[1][stack] > 0);
  const name = thread ?? 'all';
  root = makeNode({name, owner: '', member: name, code: PLACEHOLDER}, null, 0, order.length);
  search();
  zoomTo(root);
}

// ---- Words ----

const side = () => pressed('before') ? 1 : 0;
const share = (amounts, which) => amounts[which] / (root.total[which] || 1);
const change = node => share(node.total, 0) - share(node.total, 1);
const percent = fraction => (100 * fraction).toFixed(2) + '%';

function amount(weight, which) {
  const unit = profiles[which].unit;
  if (unit === 'samples') return weight.toLocaleString('en') + (weight === 1 ? ' sample' : ' samples');
  if (unit === 'count') return weight.toLocaleString('en');
  const [step, names] = unit === 'bytes' ? [1024, ['bytes', 'kB', 'MB', 'GB', 'TB']]
                                         : [1000, ['ns', 'µs', 'ms', 's']];
  let power = 0;
  for (; weight >= step && power + 1 < names.length; power++) weight /= step;
  return weight.toFixed(power === 0 || weight >= 100 ? 0 : weight >= 10 ? 1 : 2) + ' ' + names[power];
}

const portion = (amounts, which) =>
    `${amount(amounts[which], which)} (${percent(share(amounts, which))})`;

function describe(node) {
  if (comparing) {
    const points = (100 * change(node)).toFixed(2);
    return [`Now: ${portion(node.total, 0)}`, `Base: ${portion(node.total, 1)}`,
            `Change: ${points > 0 ? '+' : ''}${points} points`];
  }
  childrenOf(node);
  const lines = [`Total: ${portion(node.total, 0)}`];
  if (node !== root && !inverted) lines.push(`Self: ${portion(node.self, 0)}`);
  return lines;
}

// ---- Search ----

let matches = null;  // by method

function matcherFor(text) {
  if (!/^\/.+\/$/.test(text)) return name => name.toLowerCase().includes(text.toLowerCase());
  const pattern = new RegExp(text.slice(1, -1));
  return name => pattern.test(name);
}

function search() {
  const text = element('search').value.trim();
  matches = null;
  element('matched').textContent = '';
  if (text === '') return;
  try {
    const matcher = matcherFor(text);
    matches = Uint8Array.from(methods, method => matcher(method.name));
  } catch {
    element('matched').textContent = 'Not a pattern';
    return;
  }
  const matched = [0, 0];
  for (const stack of order) {
    let at = starts[stack];
    while (at < starts[stack + 1] && !matches[frames[at]]) at++;
    if (at === starts[stack + 1]) continue;
    matched[0] += weights[0][stack];
    matched[1] += weights[1][stack];
  }
  element('matched').textContent =
      portion(matched, 0) + (comparing ? `, base ${percent(share(matched, 1))}` : '');
}

// ---- Colours ----

// Hashes the text to a number from 0 to 1, which takes only `steps` different values.
function scatter(text, steps) {
  let hash = 7;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x2c1b3c6d) ^ hash >>> 13;
  return (hash >>> 8) % (steps + 1) / steps;
}

const FAMILIES = {
  application: {label: 'Java', hue: 12, spread: 36, saturation: 88},
  platform: {label: 'JDK', hue: 188, spread: 26, saturation: 52},
  native: {label: 'Native', hue: 92, spread: 50, saturation: 42},
  kernel: {label: 'Kernel', hue: 258, spread: 20, saturation: 52},
  leaf: {label: 'Class or value', hue: 50, spread: 6, saturation: 78},
  none: {hue: 40, spread: 0, saturation: 6},
};

function familyOf({code, owner}) {
  if (code === PLACEHOLDER) return FAMILIES.none;
  if (code === LEAF) return FAMILIES.leaf;
  if (code === KERNEL) return FAMILIES.kernel;
  if (code === NATIVE) return FAMILIES.native;
  return /^(javax?|jdk|sun)\./.test(owner) ? FAMILIES.platform : FAMILIES.application;
}

function tint({hue, spread, saturation}, dark, place = .5, shade = .5) {
  return dark ? `hsl(${hue + spread * place} ${saturation * .68}% ${29 + 7 * shade}%)`
              : `hsl(${hue + spread * place} ${saturation}% ${72 + 8 * shade}%)`;
}

// `strength` is from -1 for the largest fall to 1 for the largest rise.
function changeTint(strength, dark) {
  const level = Math.round(20 * Math.sqrt(Math.abs(strength))) / 20;
  return `hsl(${strength > 0 ? 6 : 212} ${(dark ? 66 : 90) * Math.sqrt(level)}% ${
      dark ? 24 + 18 * level : 91 - 25 * level}%)`;
}

function fillOf(node, dark) {
  if (!node) return dark ? '#30323a' : '#e2ded6';
  const method = node.method;
  if (matches && !matches[method.position]) return dark ? '#292b31' : '#ebe8e2';
  if (comparing) return changeTint(change(node) / largestChange, dark);
  if (matches) return dark ? '#a4409b' : '#f0a3e6';
  method.fills ??= [false, true].map(
      each => tint(familyOf(method), each, scatter(method.owner, 8), scatter(method.name, 2)));
  return method.fills[+dark];
}

function showLegend() {
  const dark = pressed('dark');
  const present = new Set(methods.map(familyOf));
  const entries = comparing ?
      [['Shrank', -1], ['Same share', 0], ['Grew', 1]].map(([label, by]) => [label, changeTint(by, dark)]) :
      Object.values(FAMILIES).filter(each => each.label && present.has(each))
          .map(each => [each.label, tint(each, dark)]);
  element('legend').replaceChildren(...entries.map(([label, fill]) => {
    const entry = document.createElement('span');
    entry.appendChild(document.createElement('i')).style.background = fill;
    entry.append(label);
    return entry;
  }));
}

// ---- Layout and drawing. The canvas has the size of the window, however deep the stacks are. ----

const canvas = element('graph');
const scroller = element('scroller');
const pen = canvas.getContext('2d');
let rows = [];  // rows of boxes; a box without a node stands for a run of narrow ones
let largestChange = 1;
let density = 1;

function boxesBelow(row, scale, which) {
  const below = [];
  for (const box of row) {
    if (!box.node) continue;
    let x = box.x;
    let run = null;
    for (const node of childrenOf(box.node)) {
      const width = node.total[which] * scale;
      if (width >= NARROWEST) {
        below.push({node, x, y: box.y + ROW, width});
        run = null;
      } else if (width > 0) {
        if (!run) below.push(run = {node: null, x, y: box.y + ROW, width: 0});
        run.width += width;
      }
      x += width;
    }
  }
  return below;
}

function layOut() {
  const width = element('sheet').clientWidth;
  const which = side();
  rows = [];
  for (let node = focus; node; node = node.parent) rows[node.depth] = [{node, x: 0, y: node.depth * ROW, width}];
  const scale = width / (focus.total[which] || 1);
  for (let row; (row = boxesBelow(rows.at(-1), scale, which)).length > 0;) rows.push(row);
  largestChange = 1e-9;
  for (const row of comparing ? rows : []) {
    for (const {node} of row) if (node) largestChange = Math.max(largestChange, Math.abs(change(node)));
  }
  const height = scroller.clientHeight;
  element('sheet').style.height = Math.max(height, (rows.length + 1) * ROW) + 'px';
  canvas.style.width = width + 'px';
  canvas.style.height = height + 'px';
  density = devicePixelRatio;
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  point(null);
  draw();
}

// A hidden class ends in its address, which says nothing in a label.
const withoutAddress = owner => owner.replace(/[.+]0x[0-9a-f]{8,}(\.\d+)?$/, '')
                                     .replace(/(\$\$Lambda)\$\d+(\.\d+)?$/, '$1');

// The label is the whole name if it fits, else the name without its package, else the start of the
// method's name.
function labelFor({name, owner, member, code}, room) {
  const simple = code === JAVA ? withoutAddress(owner).replace(/^.*\./s, '') + member : name;
  const own = owner && member ? member.slice(1) : name;
  for (const text of [name, simple, own]) {
    if (text.length * 3 < room && pen.measureText(text).width <= room) return text;
  }
  let kept = Math.min(own.length, Math.floor(room / 5));
  while (kept > 1 && pen.measureText(own.slice(0, kept) + '…').width > room) kept--;
  return kept > 1 ? own.slice(0, kept) + '…' : '';
}

const snap = at => Math.round(at * density) / density;
const isAboveFocus = ({node}) => node !== null && node.depth < focus.depth;

function fillBox({x, width, y}) {
  const left = snap(x);
  const span = snap(x + width) - left - (width > 3 ? 1 : 0);
  if (span < 8) {
    pen.fillRect(left, y, span, ROW - 1);
    return;
  }
  pen.beginPath();
  pen.roundRect(left, y, span, ROW - 1, 2.5);
  pen.fill();
}

function draw() {
  const top = Math.round(scroller.scrollTop);
  const dark = pressed('dark');
  const shown = rows.slice(Math.max(0, Math.floor(top / ROW)), Math.ceil((top + canvas.clientHeight) / ROW)).flat();
  pen.setTransform(density, 0, 0, density, 0, -top * density);
  pen.clearRect(0, top, canvas.clientWidth, canvas.clientHeight);

  // Changing the colour costs more than filling a box.
  const byFill = new Map();
  for (const box of shown) {
    const fill = fillOf(box.node, dark);
    (byFill.get(fill) ?? byFill.set(fill, []).get(fill)).push(box);
  }
  for (const [fill, boxes] of byFill) {
    pen.fillStyle = fill;
    for (const box of boxes) {
      pen.globalAlpha = isAboveFocus(box) ? .55 : 1;
      fillBox(box);
    }
  }

  pen.font = '12px system-ui, sans-serif';
  pen.fillStyle = dark ? '#f4f2ee' : '#211d18';
  for (const box of shown) {
    if (!box.node || box.width < 28) continue;
    pen.globalAlpha = isAboveFocus(box) || (matches && !matches[box.node.method.position]) ? .55 : 1;
    pen.fillText(labelFor(box.node.method, box.width - 9), snap(box.x) + 4, box.y + ROW - 5);
  }
}

// ---- Interaction ----

function zoomTo(node) {
  focus = node;
  element('reset').disabled = node === root;
  element('zoom').textContent = node === root ?
      'Click a frame to zoom in. Press / to search.' :
      `${node.method.name}: ${portion(node.total, side())}`;
  if (node === root) scroller.scrollTop = 0;
  layOut();
}

function boxAt({clientX, clientY}) {
  const corner = canvas.getBoundingClientRect();
  const x = clientX - corner.left;
  const row = rows[Math.floor((clientY - corner.top + scroller.scrollTop) / ROW)] ?? [];
  return row.find(box => box.node && x >= box.x && x < box.x + box.width);
}

// The outline is an element of its own, so that moving the mouse draws nothing.
function point(event) {
  const box = event && boxAt(event);
  const tooltip = element('tooltip');
  tooltip.hidden = element('outline').hidden = !box;
  canvas.style.cursor = box ? 'pointer' : '';
  if (!box) return;
  Object.assign(element('outline').style, {
    left: snap(box.x) + 'px', top: box.y + 'px',
    width: box.width - 1 + 'px', height: ROW - 1 + 'px',
  });
  tooltip.replaceChildren(...[box.node.method.name, ...describe(box.node)].map(
      textContent => Object.assign(document.createElement('div'), {textContent})));
  tooltip.style.left = 0;
  const fitsBelow = event.clientY + 24 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = Math.max(8, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8)) + 'px';
  tooltip.style.top = event.clientY + (fitsBelow ? 18 : -10 - tooltip.offsetHeight) + 'px';
}

function onToggle(id, react) {
  element(id).onclick = () => {
    element(id).setAttribute('aria-pressed', !pressed(id));
    react();
  };
}

function showTheme() {
  document.documentElement.classList.toggle('dark', pressed('dark'));
  showLegend();
}

function listThreads() {
  const totals = new Map();
  forEachWeight((which, stack, name, weight) =>
                    totals.set(name, (totals.get(name) ?? 0) + (which === 0 ? weight : 0)));
  for (const [name, weight] of [...totals].sort((a, b) => b[1] - a[1])) {
    const label = `${name} (${percent(weight / (profiles[0].weight || 1))})`;
    element('threads').append(new Option(label, threadNames.push(name) - 1));
  }
}

canvas.onmousemove = point;
canvas.onmouseleave = () => point(null);
canvas.onclick = event => {
  const box = boxAt(event);
  if (box) zoomTo(box.node);
  point(event);
};
scroller.onscroll = () => {
  point(null);
  draw();
};
element('search').oninput = () => {
  search();
  draw();
};
element('threads').onchange = rebuild;
element('reset').onclick = () => zoomTo(root);
onToggle('inverted', rebuild);
onToggle('before', () => zoomTo(root));
onToggle('dark', () => {
  showTheme();
  draw();
});
document.onkeydown = event => {
  if (event.target === element('search')) return;
  if (event.key === 'Escape') zoomTo(root);
  if (event.key !== '/') return;
  event.preventDefault();
  element('search').select();
};

document.title = element('title').textContent =
    profiles.map(profile => profile.file).join(' compared with ');
element('about').textContent = profiles.map(profile => profile.description).join('\nBase: ');
element('before').hidden = !comparing;
element('dark').setAttribute('aria-pressed', matchMedia('(prefers-color-scheme: dark)').matches);
showTheme();
listThreads();
rebuild();
new ResizeObserver(() => {
  if (canvas.clientWidth !== element('sheet').clientWidth || canvas.clientHeight !== scroller.clientHeight ||
      density !== devicePixelRatio)
    layOut();
}).observe(scroller);
