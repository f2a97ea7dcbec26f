// Lays the flame graph out and draws it. The canvas has the size of its scroller, however deep the
// stacks are. `view` is described in flame_graph.js.
import {lineageOf} from './call_tree.js';
import {element, resizeCanvas} from './elements.js';
import {changeFill, fillOf} from './flame_colours.js';
import {CODES} from './profile.js';

const ROW = 18;
const NARROWEST = 1;  // in pixels; the frames under a narrower box are never grouped

const snap = at => Math.round(at * devicePixelRatio) / devicePixelRatio;

// A hidden class ends in its address, which says nothing in a label.
const withoutAddress = owner => owner.replace(/[.+]0x[0-9a-f]{8,}(\.\d+)?$/, '')
                                     .replace(/(\$\$Lambda)\$\d+(\.\d+)?$/, '$1');

export const withoutPackage = ({name, owner, member, code}) =>
    code === CODES.java ? withoutAddress(owner).replace(/^.*\./s, '') + member : name;

// The label is the whole name if it fits, else the name without its package, else the start of the
// method's name.
function labelFor(pen, method, room) {
  const own = method.owner && method.member ? method.member.slice(1) : method.name;
  for (const text of [method.name, withoutPackage(method), own]) {
    if (text.length * 3 < room && pen.measureText(text).width <= room) return text;
  }
  let kept = Math.min(own.length, Math.floor(room / 5));
  while (kept > 1 && pen.measureText(own.slice(0, kept) + '…').width > room) kept--;
  return kept > 1 ? own.slice(0, kept) + '…' : '';
}

function fillBox(pen, {x, width, y}, height = ROW - 1) {
  const left = snap(x);
  const span = snap(x + width) - left - (width > 3 ? 1 : 0);
  const top = y + ROW - 1 - height;
  if (span < 8) {
    pen.fillRect(left, top, span, height);
    return;
  }
  pen.beginPath();
  pen.roundRect(left, top, span, height, 2.5);
  pen.fill();
}

function boxesBelow(row, scale, {tree, side}) {
  const below = [];
  for (const box of row) {
    if (!box.node) continue;
    let x = box.x;
    let run = null;
    for (const node of tree.childrenOf(box.node)) {
      const width = node.total[side] * scale;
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

export class FlameCanvas {
  constructor(view) {
    this.view = view;
    this.canvas = element('graph');
    this.scroller = element('scroller');
    this.rows = [];  // rows of boxes; a box without a node stands for a run of narrow ones
  }

  get width() { return element('sheet').clientWidth; }

  get fitsScroller() {
    return this.canvas.clientWidth === this.width && this.canvas.clientHeight === this.scroller.clientHeight &&
        this.density === devicePixelRatio;
  }

  layOut() {
    const {view, width} = this;
    const rows = this.rows = lineageOf(view.zoomed).map(node => [{node, x: 0, y: node.depth * ROW, width}]);
    const scale = width / (view.zoomed.total[view.side] || 1);
    for (let row; (row = boxesBelow(rows.at(-1), scale, view)).length > 0;) rows.push(row);
    const height = this.scroller.clientHeight;
    element('sheet').style.height = Math.max(height, (rows.length + 1) * ROW) + 'px';
    resizeCanvas(this.canvas, width, height);
    this.density = devicePixelRatio;
  }

  draw() {
    const {view, canvas, density} = this;
    const pen = canvas.getContext('2d');
    const top = Math.round(this.scroller.scrollTop);
    const shown = this.rows.slice(Math.max(0, Math.floor(top / ROW)), Math.ceil((top + canvas.clientHeight) / ROW)).flat();
    const isAboveZoom = ({node}) => node !== null && node.depth < view.zoomed.depth;
    pen.setTransform(density, 0, 0, density, 0, -top * density);
    pen.clearRect(0, top, canvas.clientWidth, canvas.clientHeight);

    // Changing the colour costs more than filling a box.
    const byFill = new Map();
    for (const box of shown) {
      const fill = fillOf(box.node, view);
      (byFill.get(fill) ?? byFill.set(fill, []).get(fill)).push(box);
    }
    for (const [fill, boxes] of byFill) {
      pen.fillStyle = fill;
      for (const box of boxes) {
        pen.globalAlpha = isAboveZoom(box) ? .55 : 1;
        fillBox(pen, box);
      }
    }

    // In a comparison, a match keeps the colour of its change as a stripe.
    pen.globalAlpha = 1;
    for (const box of view.search && view.tree.profile.compared ? shown : []) {
      if (!box.node || !view.search.has(box.node)) continue;
      pen.fillStyle = changeFill(box.node, view);
      fillBox(pen, box, 4);
    }

    pen.font = '12px system-ui, sans-serif';
    pen.fillStyle = view.dark ? '#f4f2ee' : '#211d18';
    for (const box of shown) {
      if (!box.node || box.width < 28) continue;
      pen.globalAlpha = isAboveZoom(box) || (view.search && !view.search.has(box.node)) ? .6 : 1;
      pen.fillText(labelFor(pen, box.node.method, box.width - 9), snap(box.x) + 4, box.y + ROW - 5);
    }
  }

  // The boxes of the node's row that have a node.
  rowOf(node) { return (this.rows[node.depth] ?? []).filter(box => box.node); }
  boxOf(node) { return this.rowOf(node).find(box => box.node === node); }

  boxAt({clientX, clientY}) {
    const corner = this.canvas.getBoundingClientRect();
    const x = clientX - corner.left;
    const row = this.rows[Math.floor((clientY - corner.top + this.scroller.scrollTop) / ROW)] ?? [];
    return row.find(box => box.node && x >= box.x && x < box.x + box.width);
  }

  // An outline is an element of its own, so that moving it draws nothing.
  outline(id, box) {
    element(id).hidden = !box;
    if (!box) return;
    Object.assign(element(id).style,
                  {left: snap(box.x) + 'px', top: box.y + 'px', width: box.width - 1 + 'px', height: ROW - 1 + 'px'});
  }

  // Unless the node is within that part of the view from its top, puts it a few rows below the top.
  scrollTo(node, part) {
    const {scrollTop, clientHeight} = this.scroller;
    const y = node.depth * ROW;
    if (y < scrollTop || y + ROW > scrollTop + part * clientHeight) this.scroller.scrollTop = y - 2 * ROW;
  }
}
