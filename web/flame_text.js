// What the flame graph says about its frames, its matches and its folding.
import {ratioOf} from './flame_colours.js';
import {amount, counted, percent} from './numbers.js';

const portion = (tree, amounts, side) =>
    `${amount(amounts[side], tree.profile.totals[side].unit)} (${percent(tree.share(amounts, side))})`;

function changeText(node, view) {
  const {tree} = view;
  const ratio = ratioOf(node, view);
  const difference = node.total[0] - node.total[1];
  const points = (100 * (tree.share(node.total, 0) - tree.share(node.total, 1))).toFixed(2);
  const change = view.byAmount ?
      (difference < 0 ? '-' : '+') + amount(Math.abs(difference), tree.profile.totals[0].unit) :
      `${points > 0 ? '+' : ''}${points} points`;
  return `${change} (${ratio === 0 ? 'gone' : ratio === Infinity ? 'new' : '×' + ratio.toFixed(2)})`;
}

// The lines that follow a frame's name.
export function describeNode(node, view) {
  const {tree} = view;
  if (tree.profile.compared) {
    return [`Now: ${portion(tree, node.total, 0)}`, `Base: ${portion(tree, node.total, 1)}`,
            `Change: ${changeText(node, view)}`];
  }
  tree.childrenOf(node);
  const lines = [`Total: ${portion(tree, node.total, 0)}`];
  if (node !== tree.root && !tree.inverted) lines.push(`Self: ${portion(tree, node.self, 0)}`);
  return lines;
}

export function describeMatches({tree, total}) {
  const folded = tree.profile.folded?.samples > 0;
  if (total[0] + total[1] === 0) return folded ? 'No match outside [folded]' : 'No match';
  return (folded ? 'At least ' : '') + portion(tree, total, 0) +
      (tree.profile.compared ? `, base ${percent(tree.share(total, 1))}` : '');
}

export function describeFolding({frameShare, samples, threadShare, threads}) {
  const under = share => share > 1 ? 'of any weight' : `under ${Number((100 * share).toPrecision(1))}% of the whole`;
  const parts = [];
  if (samples > 0) parts.push(`frames ${under(frameShare)} are shown as [folded], in ${counted(samples, 'sample')}`);
  if (threads > 0) parts.push(`[other threads] stands for ${counted(threads, 'thread')} ${under(threadShare)}`);
  return `To keep this page under 10 MB, ${parts.join(', and ')}. ` +
      'For the detail, run jfrdump flame with --from and --to, --threads or --frames.';
}
