// The flame graph's keys. `graph` is the FlameGraph of flame_graph.js.
import {element} from './elements.js';

// The next frame of the same caller, or else the next box in the row. `step` is 1 or -1.
function nodeBeside({view: {tree, side, selected}, canvas}, step) {
  const siblings = selected.parent ? tree.shownChildrenOf(selected.parent, side) : [];
  const row = canvas.rowOf(selected).map(box => box.node);
  return siblings[siblings.indexOf(selected) + step] ?? row[row.indexOf(selected) + step];
}

function widestChild({view: {tree, side, selected}}) {
  return tree.shownChildrenOf(selected, side)
      .reduce((widest, child) => !widest || child.total[side] > widest.total[side] ? child : widest, null);
}

// Runs the key's action, if it has one. Keys with Ctrl, Alt or Meta stay the browser's.
function runKey(event, actions) {
  if (event.ctrlKey || event.altKey || event.metaKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}

export function bindFlameKeys(graph) {
  const move = node => node && graph.reveal(node, 4);
  element('scroller').onkeydown = event => runKey(event, {
    'ArrowUp': () => move(graph.view.selected.parent),
    'ArrowDown': () => move(widestChild(graph)),
    'ArrowLeft': () => move(nodeBeside(graph, -1)),
    'ArrowRight': () => move(nodeBeside(graph, 1)),
    'Enter': () => graph.zoomTo(graph.view.selected),
    ' ': () => graph.zoomTo(graph.view.selected),
  });
  element('search').onkeydown = event => runKey(event, {Enter: () => graph.stepToMatch(event.shiftKey ? -1 : 1)});
  document.addEventListener('keydown', event => {
    if (event.defaultPrevented || event.target.matches('input, select')) return;
    runKey(event, {
      'Escape': () => graph.zoomTo(graph.view.tree.root),
      '/': () => element('search').select(),
      'n': () => graph.stepToMatch(1),
      'N': () => graph.stepToMatch(-1),
      'c': () => graph.copyName(),
      'C': () => graph.copyName(),
    });
  });
}
