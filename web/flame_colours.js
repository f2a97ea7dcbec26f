// The colours of the flame graph's boxes, and their legend. `view` is described in flame_graph.js.
import {hashOf} from './call_tree.js';
import {CODES, isOfJdk} from './profile.js';

const FAMILIES = {
  application: {label: 'Java', hue: 12, spread: 36, saturation: 88},
  platform: {label: 'JDK', hue: 188, spread: 26, saturation: 52},
  native: {label: 'Native', hue: 92, spread: 50, saturation: 42},
  kernel: {label: 'Kernel', hue: 258, spread: 20, saturation: 52},
  leaf: {label: 'Class or value', hue: 50, spread: 6, saturation: 78},
  none: {hue: 40, spread: 0, saturation: 6},
};

function familyOf(method) {
  if (method.code === CODES.placeholder) return FAMILIES.none;
  if (method.code === CODES.leaf) return FAMILIES.leaf;
  if (method.code === CODES.kernel) return FAMILIES.kernel;
  if (method.code === CODES.native) return FAMILIES.native;
  return isOfJdk(method) ? FAMILIES.platform : FAMILIES.application;
}

// Hashes the text to a number from 0 to 1, which takes only `steps` different values.
const scatter = (text, steps) => (hashOf(text) >>> 8) % (steps + 1) / steps;

function tint({hue, spread, saturation}, dark, place = .5, shade = .5) {
  return dark ? `hsl(${hue + spread * place} ${saturation * .68}% ${29 + 7 * shade}%)`
              : `hsl(${hue + spread * place} ${saturation}% ${72 + 8 * shade}%)`;
}

// The scale is fixed, so a frame keeps its colour in every zoom. It ends at a quarter and at four
// times. A frame that is gone has the ratio 0, and a new one Infinity.
function ratioTint(ratio, dark) {
  if (ratio === 0) return dark ? '#2f7048' : '#9bd8a9';
  if (ratio === Infinity) return dark ? '#85680f' : '#f7d154';
  const level = Math.round(10 * Math.min(2, Math.abs(Math.log2(ratio)))) / 20;
  return `hsl(${ratio > 1 ? 6 : 212} ${(dark ? 66 : 90) * Math.sqrt(level)}% ${
      dark ? 25 + 17 * level : 89 - 23 * level}%)`;
}

// What a node has now, divided by what it had in the base.
export function ratioOf({total}, {tree, byAmount}) {
  if (total[0] === 0) return 0;
  return byAmount ? total[0] / total[1] : tree.share(total, 0) / tree.share(total, 1);
}

export const changeFill = (node, view) => ratioTint(ratioOf(node, view), view.dark);
const matchFill = dark => dark ? '#a4409b' : '#f0a3e6';

// A null node stands for a run of boxes that are too narrow to draw.
export function fillOf(node, view) {
  const {dark, search} = view;
  if (!node) return dark ? '#30323a' : '#e2ded6';
  if (search) return search.has(node) ? matchFill(dark) : dark ? '#292b31' : '#ebe8e2';
  if (view.tree.profile.compared) return changeFill(node, view);
  const method = node.method;
  method.fills ??= [false, true].map(
      each => tint(familyOf(method), each, scatter(method.owner, 8), scatter(method.name, 2)));
  return method.fills[+dark];
}

// Pairs of a label and its colour, which is null for a heading.
export function legendOf({tree: {profile}, dark, search, byAmount}) {
  const found = search ? [['Match', matchFill(dark)]] : [];
  if (profile.compared) {
    const steps = [['Gone', 0], ['×¼', .25], ['×½', .5], ['Same', 1], ['×2', 2], ['×4', 4], ['New', Infinity]];
    return [[byAmount ? 'Amount:' : 'Share:', null],
            ...steps.map(([label, ratio]) => [label, ratioTint(ratio, dark)]), ...found];
  }
  if (search) return found;
  profile.families ??= new Set(profile.methods.map(familyOf));
  return Object.values(FAMILIES).filter(each => each.label && profile.families.has(each))
      .map(each => [each.label, tint(each, dark)]);
}
