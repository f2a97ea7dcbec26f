// The flame graph of flame_panel.html, for both pages. It turns the settings into a `view`:
//
//   tree      the CallTree of the chosen thread, time range and direction
//   side      whose weights give the widths: 0, or 1 for the base
//   byAmount  whether a comparison's colours are those of amounts, and not of shares
//   search    a Search, or null
//   zoomed    the node that has the full width
//   selected  the node that the keys act on, and that the status line describes
//   dark      the theme
import {CallTree, lineageOf, pathTo} from './call_tree.js';
import {element, hideTooltip, make, showTooltip} from './elements.js';
import {FlameCanvas} from './flame_canvas.js';
import {legendOf} from './flame_colours.js';
import {bindFlameKeys} from './flame_keys.js';
import {describeFolding, describeMatches, describeNode} from './flame_text.js';
import {percent} from './numbers.js';
import {Search} from './search.js';
import {changeSettings, setting} from './settings.js';
import {isDark} from './theme.js';

const READABLE_WIDTH = 60;  // in pixels

// The number of samples that a timer takes depends on its period and on the recording's length, so
// those profiles compare shares. Bytes, waits and events mean something as amounts.
const usualComparison = ({totals}) => ['cpu', 'wall', 'request'].includes(totals[0].profile) ? 'shares' : 'amounts';

export class FlameGraph {
  constructor() {
    this.view = {};
    this.canvas = new FlameCanvas(this.view);
    this.inputs = {};
    this.bindControls();
    this.bindPointer();
    bindFlameKeys(this);
  }

  // Brings the graph up to date with the settings. `range` is as in Profile.forEachWeight().
  show(profile, range = null) {
    const {view} = this;
    const thread = setting('thread');
    const inverted = setting('inverted') !== '';
    if (this.changed('threads', profile, range?.first, range?.end, thread)) this.listThreads(profile, range, thread);
    if (this.changed('tree', profile, range?.first, range?.end, thread, inverted))
      view.tree = new CallTree(profile, {range, thread, inverted});
    if (this.changed('search', view.tree, setting('search'))) this.runSearch();
    const sameUnit = profile.compared && profile.totals[0].unit === profile.totals[1].unit;
    view.byAmount = sameUnit && (setting('compare') || usualComparison(profile)) === 'amounts';
    view.side = profile.compared && setting('widths') === 'base' ? 1 : 0;
    view.dark = isDark();
    view.zoomed = view.tree.follow(setting('zoom'), view.side);
    const moved = this.changed('zoom', view.zoomed, view.side);
    if (moved) view.selected = view.zoomed;

    element('compare').hidden = !sameUnit;
    this.showControls();
    this.showSelected();
    this.canvas.layOut();
    if (moved) this.canvas.scrollTo(view.zoomed, 1 / 3);
    this.redraw();
  }

  // Whether the values differ from those of the last call with that name.
  changed(name, ...values) {
    const before = this.inputs[name];
    this.inputs[name] = values;
    return !before || values.some((value, i) => value !== before[i]);
  }

  listThreads(profile, range, chosen) {
    const threads = profile.weightsOfThreads(range);
    const whole = threads.reduce((sum, [, weight]) => sum + weight, 0) || 1;
    if (chosen !== '' && !threads.some(([name]) => name === chosen)) threads.push([chosen, 0]);
    const list = element('threads');
    list.replaceChildren(new Option('All threads', ''));
    for (const [name, weight] of threads) list.append(new Option(`${name} (${percent(weight / whole)})`, name));
    list.value = chosen;
  }

  runSearch() {
    const text = setting('search').trim();
    this.view.search = null;
    element('matched').textContent = '';
    if (text === '') return;
    try {
      this.view.search = new Search(this.view.tree, text);
      element('matched').textContent = describeMatches(this.view.search);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      element('matched').textContent = 'Not a pattern';
    }
  }

  showControls() {
    const {tree, side, search, byAmount} = this.view;
    if (element('search').value !== setting('search')) element('search').value = setting('search');
    element('next').disabled = element('previous').disabled = !search?.total[side];
    element('compare').value = byAmount ? 'amounts' : 'shares';
    element('before').hidden = !tree.profile.compared;
    element('before').setAttribute('aria-pressed', side === 1);
    element('inverted').setAttribute('aria-pressed', tree.inverted);
    element('reset').disabled = setting('zoom') === '';
    element('folded').hidden = !tree.profile.folded;
    if (tree.profile.folded) element('folded').textContent = describeFolding(tree.profile.folded);
    element('scroller').setAttribute(
        'aria-label', [`${tree.profile.totals[0].profile} profile of ${setting('thread') || 'all threads'}`,
                       ...describeNode(tree.root, this.view)].join('. '));
    element('legend').replaceChildren(...legendOf(this.view).map(
        ([label, fill]) => make('span', {}, fill ? make('i', {style: `background: ${fill}`}) : '', label)));
  }

  showSelected() {
    const {tree, side, search, zoomed, selected} = this.view;
    const isRoot = selected === tree.root;
    const lines = describeNode(selected, this.view);
    if (selected === zoomed && pathTo(zoomed) !== setting('zoom')) lines.push('The zoomed frame is not in this view.');
    else if (isRoot) lines.push(selected.total[side] > 0 ? 'Click a frame, or use the arrow keys and Enter.' : 'Nothing is in this view.');
    element('name').textContent = selected.method.name;
    element('numbers').textContent = lines.join(' · ');
    element('copy').hidden = isRoot;
    element('copy').textContent = 'Copy';
    const place = search?.places[side]?.indexOf(selected) ?? -1;
    element('place').textContent = place < 0 ? '' : `match ${place + 1} of ${search.places[side].length}`;
  }

  redraw() {
    const {tree, selected} = this.view;
    this.pointAt(null);
    this.canvas.outline('cursor', selected === tree.root ? null : this.canvas.boxOf(selected));
    this.canvas.draw();
  }

  select(node) {
    this.view.selected = node;
    this.showSelected();
    if (!this.canvas.fitsScroller) this.canvas.layOut();
    this.canvas.scrollTo(node, 1);
    this.redraw();
  }

  zoomTo(node) {
    changeSettings({zoom: pathTo(node)});
    this.select(node);
  }

  // Selects the node. If its box is narrower than that, it first zooms in as little as it can.
  reveal(node, leastWidth) {
    const {side} = this.view;
    if (!(this.canvas.boxOf(node)?.width >= leastWidth)) {
      const showsIt = caller => node.total[side] / caller.total[side] * this.canvas.width >= READABLE_WIDTH;
      changeSettings({zoom: pathTo(lineageOf(node).find(showsIt) ?? node)}, 'reveal');
    }
    this.select(node);
  }

  // `step` is 1 for the next match, and -1 for the previous one.
  stepToMatch(step) {
    const places = this.view.search?.placesOn(this.view.side) ?? [];
    if (places.length === 0) return;
    const current = places.indexOf(this.view.selected);
    this.reveal(places.at((current < 0 ? Math.min(step, 0) : current + step) % places.length), READABLE_WIDTH);
  }

  async copyName() {
    if (element('copy').hidden) return;
    try {
      await navigator.clipboard.writeText(this.view.selected.method.name);
      element('copy').textContent = 'Copied';
    } catch {
      // A page that comes over plain HTTP has no clipboard.
      getSelection().selectAllChildren(element('name'));
      element('copy').textContent = document.execCommand('copy') ? 'Copied' : 'Press Ctrl+C';
    }
  }

  pointAt(event) {
    const box = event && this.canvas.boxAt(event);
    this.canvas.outline('outline', box);
    element('graph').style.cursor = box ? 'pointer' : '';
    if (box) showTooltip([box.node.method.name, ...describeNode(box.node, this.view)], event);
    else hideTooltip();
  }

  bindControls() {
    element('search').oninput = () => changeSettings({search: element('search').value}, 'search');
    element('next').onclick = () => this.stepToMatch(1);
    element('previous').onclick = () => this.stepToMatch(-1);
    element('threads').onchange = () => changeSettings({thread: element('threads').value});
    element('compare').onchange = () => changeSettings({compare: element('compare').value});
    element('before').onclick = () => changeSettings({widths: this.view.side === 1 ? '' : 'base'});
    element('inverted').onclick = () => changeSettings({inverted: this.view.tree.inverted ? '' : 'yes', zoom: ''});
    element('reset').onclick = () => this.zoomTo(this.view.tree.root);
    element('copy').onclick = () => this.copyName();
  }

  bindPointer() {
    const surface = element('graph');
    surface.onmousemove = event => this.pointAt(event);
    surface.onmouseleave = () => this.pointAt(null);
    surface.onclick = event => {
      const box = this.canvas.boxAt(event);
      if (box && event.shiftKey) this.select(box.node);
      else if (box) this.zoomTo(box.node);
    };
    element('scroller').onscroll = () => this.redraw();
    new ResizeObserver(() => {
      if (this.canvas.fitsScroller) return;
      this.canvas.layOut();
      this.redraw();
    }).observe(element('scroller'));
  }
}
