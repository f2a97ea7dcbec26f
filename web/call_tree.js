// The tree of a profile's stacks. A node is a range of `order`, and is split into its children only
// when they are needed, so a large profile costs no more than what shows of it.
import {CODES} from './profile.js';

export function hashOf(text) {
  let hash = 7;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x2c1b3c6d) ^ hash >>> 13;
  return hash >>> 0;
}

// The nodes from the root to this one.
export function lineageOf(node) {
  const nodes = [];
  for (; node; node = node.parent) nodes.push(node);
  return nodes.reverse();
}

// A path has a short hash of each frame's name. So it also holds for another thread or time range,
// and in a page that is made again.
const stepTo = node => hashOf(node.method.name).toString(36);
export const pathTo = node => lineageOf(node).slice(1).map(stepTo).join('.');

// A node's `total` and `self` have a weight for each side.
export class CallTree {
  constructor(profile, {range, thread, inverted}) {
    this.profile = profile;
    this.inverted = inverted;
    const weights = this.weights = profile.weightsOfStacks(range, thread);
    this.order = new Int32Array(profile.stackCount).map((_, stack) => stack)
                     .filter(stack => weights[0][stack] + weights[1][stack] > 0);
    this.counts = new Int32Array(profile.methods.length + 1);
    this.keys = new Int32Array(this.order.length);
    this.unsorted = new Int32Array(this.order.length);
    const name = thread || 'all';
    this.root = this.makeNode({name, owner: '', member: name, code: CODES.placeholder}, null, 0, this.order.length);
  }

  share(amounts, side) { return amounts[side] / (this.root.total[side] || 1); }

  makeNode(method, parent, from, to) {
    const {order, weights} = this;
    const total = [0, 0];
    for (let i = from; i < to; i++) {
      total[0] += weights[0][order[i]];
      total[1] += weights[1][order[i]];
    }
    return {method, parent, depth: parent ? parent.depth + 1 : 0, from, to, total, self: null, children: null};
  }

  // Sorts the node's range by the next frame. It returns the keys that occur, where 0 is for a stack
  // that ends here, and leaves the end of each one's range in `counts`.
  sortByNextFrame({from, to, depth}) {
    const {order, counts, keys, unsorted, inverted, profile: {starts, frames}} = this;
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

  childrenOf(node) {
    if (node.children) return node.children;
    const seen = this.sortByNextFrame(node);
    node.self = [0, 0];
    node.children = [];
    let from = node.from;
    for (const key of seen) {
      const child = this.makeNode(this.profile.methods[key - 1], node, from, this.counts[key]);
      if (key === 0) node.self = child.total;
      else node.children.push(child);
      from = child.to;
      this.counts[key] = 0;
    }
    return node.children;
  }

  // The children that have a weight on that side, and so a box.
  shownChildrenOf(node, side) { return this.childrenOf(node).filter(child => child.total[side] > 0); }

  // The node at the path, or else the deepest on the way to it that has a weight on that side.
  follow(path, side) {
    let node = this.root;
    for (const step of path.split('.')) {
      const child = this.shownChildrenOf(node, side).find(each => stepTo(each) === step);
      if (!child) break;
      node = child;
    }
    return node;
  }
}
