// Finds the frames that match what the user has typed or pasted.

// "java.util.HashMap.get(Object)" gives "j.u.HashMap.get(Object)", as in a narrow table of `top`.
const withShortPackages = name =>
    name.replace(/^([a-z0-9_]+\.)+(?=[A-Z])/, packages => packages.replace(/(\w)\w*/g, '$1'));

// A row of `top` starts with numbers, and its name may end in a line number. To fit a terminal, it
// may have lost its packages, its parameters and its start.
function textMatcher(text) {
  const name = text.replace(/^[\d\s.,a-zA-Z]+%[\d\s.,a-zA-Z]+%(\s.*\d\.\d(?=\s))?\s+/, '')
                   .replace(/(?<=\)):\d+$/, '').replace(/\(\.\.\.\)$/, '(');
  const shortened = /^(\.\.\..|([a-z0-9_]\.)+[A-Z])/.test(name);
  const wanted = name.replace(/^\.\.\.(?=.)/, '').toLowerCase();
  const has = candidate => candidate.toLowerCase().includes(wanted);
  // Parameters count only for a text that has some, or "string" would find every method that takes one.
  const nameOf = /[()]/.test(wanted) ? method => method.signature : method => method.name;
  return method => has(nameOf(method)) || (shortened && has(withShortPackages(nameOf(method))));
}

// It throws a SyntaxError for a pattern that is not valid.
function matcherFor(text) {
  const [, source, flags] = /^\/(.+)\/([gimsu]*)$/s.exec(text) ?? [];
  if (source === undefined) return textMatcher(text);
  const pattern = new RegExp(source, flags.replace('g', ''));
  const withParameters = source.includes('\\(');
  return method => pattern.test(withParameters ? method.signature : method.name);
}

export class Search {
  constructor(tree, text) {
    const {methods, starts, frames} = tree.profile;
    this.tree = tree;
    const matches = this.matches = Uint8Array.from(methods, matcherFor(text));
    this.stackMatches = new Uint8Array(tree.profile.stackCount);
    this.total = [0, 0];  // the weight of the stacks that have a match, by side
    this.places = [];
    for (const stack of tree.order) {
      let at = starts[stack];
      while (at < starts[stack + 1] && !matches[frames[at]]) at++;
      if (at === starts[stack + 1]) continue;
      this.stackMatches[stack] = 1;
      this.total[0] += tree.weights[0][stack];
      this.total[1] += tree.weights[1][stack];
    }
  }

  has(node) { return this.matches[node.method.position] === 1; }

  // The nodes that match and are not below another match, heaviest first, however deep or narrow.
  placesOn(side) {
    if (this.places[side]) return this.places[side];
    const {tree, stackMatches} = this;
    const places = [];
    for (const pending = [tree.root]; pending.length > 0;) {
      const node = pending.pop();
      if (this.has(node)) {
        places.push(node);
      } else if (tree.order.subarray(node.from, node.to).some(stack => stackMatches[stack])) {
        for (const child of tree.shownChildrenOf(node, side).reverse()) pending.push(child);
      }
    }
    return this.places[side] = places.sort((a, b) => b.total[side] - a.total[side]);
  }
}
