// The page of `jfrdump flame`: one profile, or one and its base.
import {element, make, pageData, problemWarnings} from './elements.js';
import {FlameGraph} from './flame_graph.js';
import {amount, dateAndTime} from './numbers.js';
import {Profile} from './profile.js';
import {followSettings} from './settings.js';

function describeSide({file, totals: {description, start, end}}, label) {
  const span = `${amount(Math.max(0, end - start), 'nanoseconds')} from ${dateAndTime(start / 1e6).slice(0, 19)} UTC`;
  return make('p', {}, label ? make('b', {}, `${label}: ${file}, `) : '', `${span}; ${description}`);
}

const problemsOf = ({file, problems, unfinished}) =>
    unfinished ? [...problems, `${file} was still being written, so what followed its last flush is lost`] : problems;

function startFlamePage(data) {
  const {sides, flags} = data;
  const profile = new Profile(data, sides.map(side => side.totals));
  document.title = element('title').textContent = sides.map(side => side.file).join(' compared with ');
  element('about').prepend(...problemWarnings(sides.flatMap(problemsOf)),
                           flags ? make('p', {}, 'Made with ', make('b', {}, flags)) : '');
  element('totals').append(...sides.map((side, i) => describeSide(side, profile.compared && ['Now', 'Base'][i])));
  element('totals').open = innerWidth > 600;
  const graph = new FlameGraph();
  followSettings(() => graph.show(profile));
}

startFlamePage(pageData());
