// The report's time buckets, and the range of them that the user has chosen. A time is in
// nanoseconds since the start of the first bucket, and a range is {first, end} or null for all.
import {amount, dateAndTime} from './numbers.js';
import {setting} from './settings.js';

const DAY = 86400e9;

export class ReportTimes {
  constructor({startMillis, utcOffsetSeconds, bucketNanos, buckets, from, to}) {
    Object.assign(this, {bucketNanos, buckets, from, to});
    this.localStartMillis = startMillis + 1000 * utcOffsetSeconds;
    this.length = buckets * bucketNanos;
  }

  // The range of the buckets that those times touch. It has at least one.
  rangeOf(from, to) {
    const first = Math.max(0, Math.min(Math.floor(from / this.bucketNanos), this.buckets - 1));
    return {first, end: Math.max(first + 1, Math.min(Math.ceil(to / this.bucketNanos), this.buckets))};
  }

  // The URL has seconds.
  get chosen() {
    const [from, to] = ['from', 'to'].map(name => Math.round(1e3 * parseFloat(setting(name))) * 1e6);
    return Number.isFinite(from + to) ? this.rangeOf(from, to) : null;
  }

  settingsFor(range) {
    if (!range || range.end - range.first === this.buckets) return {from: '', to: ''};
    return {from: range.first * this.bucketNanos / 1e9, to: range.end * this.bucketNanos / 1e9};
  }

  // In the recording's zone, as `jfrdump print` shows it. The date is there if it is needed.
  clock(time, decimals = 3) {
    const text = dateAndTime(this.localStartMillis + Math.floor(time / 1e6));
    return text.slice(this.to - this.from > DAY ? 5 : 11, decimals > 0 ? 20 + decimals : 19);
  }

  describe(from, to) {
    return `${this.clock(from)} to ${this.clock(to)} (${amount(to - from, 'nanoseconds')})`;
  }

  // The first and the last bucket may reach beyond the recording.
  describeRange({first, end}) {
    const inside = bucket => Math.max(this.from, Math.min(bucket * this.bucketNanos, this.to));
    return this.describe(inside(first), inside(end));
  }

  // At most that many round times, each with its label.
  ticks(most) {
    const steps = [.1, .2, .5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200];
    const least = this.length / Math.max(1, this.to - this.from > DAY ? most / 2 : most);
    const step = steps.map(seconds => seconds * 1e9).find(each => each >= least) ?? Math.ceil(least / DAY) * DAY;
    const ticks = [];
    for (let time = (step - this.localStartMillis % (step / 1e6) * 1e6) % step; time < this.length; time += step)
      ticks.push([time, this.clock(time, step < 1e9 ? 1 : 0)]);
    return ticks;
  }
}
