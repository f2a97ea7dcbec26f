// A table for each profile, with its heaviest rows in the chosen time range.
import {element, make} from './elements.js';
import {withoutPackage} from './flame_canvas.js';
import {amount, percent} from './numbers.js';
import {CODES, isOfJdk} from './profile.js';
import {changeSettings, setting} from './settings.js';

const SHOWN_ROWS = 6;

const innermostOf = ({methods, starts, frames}, stack) => methods[frames[starts[stack + 1] - 1]];

// The innermost Java frame outside the JDK, or "[folded]" if that may hide it.
function applicationFrameOf(profile, stack) {
  const {methods, starts, frames} = profile;
  for (let at = starts[stack + 1] - 1; at >= starts[stack]; at--) {
    const method = methods[frames[at]];
    method.isOfApplication ??= method.code === CODES.java ? !isOfJdk(method) : method.name === '[folded]';
    if (method.isOfApplication) return method;
  }
  return innermostOf(profile, stack);
}

// Each row has the settings that show it in the flame graph.
function rowsOf(profile, range) {
  if (setting('rows') === 'thread') {
    return profile.weightsOfThreads(range).map(
        ([name, weight]) => ({name, label: name, weight, settings: {thread: name, search: ''}}));
  }
  // All exceptions and all reads end in the same few methods of the JDK.
  const byApplication = setting('rows') === 'application' || ['exception', 'io'].includes(profile.totals[0].profile);
  const totals = new Map();
  profile.weightsOfStacks(range, '')[0].forEach((weight, stack) => {
    if (weight === 0) return;
    const method = (byApplication ? applicationFrameOf : innermostOf)(profile, stack);
    totals.set(method, (totals.get(method) ?? 0) + weight);
  });
  return [...totals].sort((a, b) => b[1] - a[1]).map(([method, weight]) => ({
    name: method.name, label: withoutPackage(method), weight,
    settings: {thread: '', search: `/^${method.name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$/`},
  }));
}

function tableFor({kind, title, profile}, range) {
  const {unit} = profile.totals[0];
  const rows = rowsOf(profile, range);
  const whole = rows.reduce((sum, row) => sum + row.weight, 0);
  const rowFor = ({name, label, weight, settings}) => {
    const onclick = () => {
      changeSettings({...settings, profile: kind, zoom: ''});
      element('stacks').scrollIntoView({block: 'nearest'});
    };
    return make('tr', {},
                make('td', {style: `--share: ${percent(weight / whole)}`},
                     make('button', {className: 'link', title: name, onclick}, make('bdi', {}, label))),
                make('td', {}, amount(weight, unit === 'samples' ? 'count' : unit)),
                make('td', {}, (100 * weight / whole).toFixed(1) + '%'));
  };
  return make('table', {id: `table-${kind}`},
              make('caption', {}, make('b', {}, title), ' ', whole > 0 ? amount(whole, unit) : 'none in this time'),
              make('tbody', {}, ...rows.slice(0, SHOWN_ROWS).map(rowFor)));
}

export class RangeTables {
  constructor(profiles) {
    this.profiles = profiles;
    element('rows').onchange = () => changeSettings({rows: element('rows').value});
  }

  show(range) {
    const shown = JSON.stringify([range, setting('rows')]);
    if (shown === this.shown) return;
    this.shown = shown;
    element('rows').value = setting('rows');
    element('tables').replaceChildren(...this.profiles.map(each => tableFor(each, range)));
  }
}
