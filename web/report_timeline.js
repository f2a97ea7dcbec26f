// The timeline: a lane for each series, over which the user drags to choose a range.
import {element, hideTooltip, make, showTooltip} from './elements.js';
import {amount} from './numbers.js';
import {changeSettings} from './settings.js';

const TICK_ROOM = 80;  // in pixels

const rounded = value => Number(value.toPrecision(3)).toLocaleString('en', {maximumFractionDigits: 2});
const VALUE_TEXTS = {
  share: value => rounded(100 * value) + '%',
  bytes: value => amount(value, 'bytes'),
  bytesPerSecond: value => amount(value, 'bytes') + '/s',
  perSecond: value => rounded(value) + '/s',
  threads: value => rounded(value) + (rounded(value) === '1' ? ' thread' : ' threads'),
};

// A value is null where nothing is known.
function peakOf(values) {
  const known = values.filter(value => value !== null);
  return known.length > 0 ? Math.max(...known) : null;
}

function makeSvg(tag, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function laneFor({id, unit, values}) {
  // A small share or a fraction of a thread must not look like a lot, but it must show.
  const full = Math.max(peakOf(values), unit === 'share' || unit === 'threads' ? 1 : 0);
  const steps = values.map(value => `V${value > 0 ? 1 - Math.max(value / full, .04) : 1}h1`);
  const lane = makeSvg('svg', {viewBox: `0 0 ${values.length} 1`, preserveAspectRatio: 'none'});
  lane.append(makeSvg('path', {d: `M0 1${steps.join('')}V1z`, style: `fill: var(--${id})`}));
  return lane;
}

export class Timeline {
  constructor(series, times, findingList) {
    this.series = series.filter(each => each.values.length > 0);
    this.times = times;
    this.findingList = findingList;
    this.peaks = this.series.map(() => make('small'));
    const marks = this.problemMarks();
    const missing = series.filter(each => each.values.length === 0).map(each => each.label);
    element('labels').append(make('div', {className: 'marks'}, 'Problems'),
                             ...this.series.map(({label}, i) => make('div', {}, label, this.peaks[i])));
    element('lanes').append(make('div', {className: 'marks'}, ...marks), ...this.series.map(laneFor));
    if (missing.length > 0) element('timeline').append(make('p', {id: 'missing'}, `Not recorded: ${missing.join(', ')}`));
    this.bindPointer();
    element('plot').onkeydown = event => this.onKey(event);
    element('whole').onclick = () => this.choose(null);
    new ResizeObserver(() => this.showAxis()).observe(element('plot'));
  }

  across(time) { return 100 * time / this.times.length + '%'; }

  // A shorter problem is drawn on top of a longer one.
  problemMarks() {
    return this.findingList.findings.map((finding, index) => ({...finding, index}))
        .filter(({severity}) => severity === 'problem')
        .sort((a, b) => (b.to - b.from) - (a.to - a.from))
        .map(({from, to, title, index}) => make('span', {
          title, style: `left: min(${this.across(from)}, 100% - 14px); width: ${this.across(to - from)}`,
          onclick: () => this.findingList.goTo(index),
        }, index + 1));
  }

  showAxis() {
    const width = element('plot').clientWidth;
    const fits = ([time, label]) => (1 - time / this.times.length) * width > 7 * label.length;
    element('axis').replaceChildren(...this.times.ticks(width / TICK_ROOM).filter(fits).map(
        ([time, label]) => make('span', {style: `left: ${this.across(time)}`}, label)));
  }

  show(range) {
    const {first, end} = range ?? {first: 0, end: this.times.buckets};
    const {bucketNanos} = this.times;
    element('selection').hidden = element('whole').disabled = !range;
    Object.assign(element('selection').style,
                  {left: this.across(first * bucketNanos), width: this.across((end - first) * bucketNanos)});
    element('range').textContent = range ? this.times.describeRange(range) : 'Drag over it to choose a time.';
    this.series.forEach(({unit, values}, i) => {
      const peak = peakOf(values.slice(first, end));
      this.peaks[i].textContent = peak === null ? 'not known' : 'peak ' + VALUE_TEXTS[unit](peak);
    });
  }

  choose(range, series = null) {
    changeSettings({...this.times.settingsFor(range), finding: ''}, series);
    this.show(this.times.chosen);
  }

  bucketAt({clientX}) {
    const {left, width} = element('plot').getBoundingClientRect();
    const time = (clientX - left) / width * this.times.length;
    return this.times.rangeOf(time, time).first;
  }

  describeBucket(bucket) {
    return [this.times.describeRange({first: bucket, end: bucket + 1}),
            ...this.series.filter(({values}) => values[bucket] !== null)
                .map(({label, unit, values}) => `${label}: ${VALUE_TEXTS[unit](values[bucket])}`)];
  }

  // The rest of the page follows when the drag ends, so that a drag is one step for Back.
  bindPointer() {
    const plot = element('plot');
    let anchor = null;
    const draggedTo = bucket => ({first: Math.min(anchor, bucket), end: Math.max(anchor, bucket) + 1});
    plot.onpointerdown = event => {
      if (event.button !== 0 || event.target.matches('.marks span')) return;
      anchor = this.bucketAt(event);
      plot.setPointerCapture(event.pointerId);
      hideTooltip();
    };
    plot.onpointermove = event => {
      if (anchor === null) showTooltip(this.describeBucket(this.bucketAt(event)), event);
      else this.show(draggedTo(this.bucketAt(event)));
    };
    plot.onpointerup = event => {
      if (anchor !== null) this.choose(draggedTo(this.bucketAt(event)));
      anchor = null;
    };
    plot.onpointercancel = () => {
      anchor = null;
      this.show(this.times.chosen);
    };
    plot.onpointerleave = hideTooltip;
  }

  onKey(event) {
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || (!direction && event.key !== 'Escape')) return;
    event.preventDefault();
    if (!direction) return this.choose(null);
    const {buckets, chosen} = this.times;
    const stride = Math.ceil(buckets / 50);
    if (!chosen) return this.choose({first: 0, end: stride}, 'range');
    const {first, end} = chosen;
    if (event.shiftKey)
      return this.choose({first, end: Math.max(first + 1, Math.min(end + direction * stride, buckets))}, 'range');
    const shift = Math.max(-first, Math.min(direction * stride, buckets - end));
    return this.choose({first: first + shift, end: end + shift}, 'range');
  }
}
