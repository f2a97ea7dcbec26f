// The page of `jfrdump report`, whose data libjfr/report/report_page.cpp writes.
import {element, make, pageData, problemWarnings} from './elements.js';
import {FlameGraph} from './flame_graph.js';
import {Profile} from './profile.js';
import {FindingList} from './report_findings.js';
import {RangeTables} from './report_tables.js';
import {Timeline} from './report_timeline.js';
import {ReportTimes} from './report_times.js';
import {changeSettings, followSettings, setting} from './settings.js';

// In the order of the page.
const PROFILE_TITLES = {
  cpu: 'CPU', wall: 'Wall clock', request: 'Requested stacks', alloc: 'Allocation', lock: 'Lock waits',
  exception: 'Exceptions', io: 'I/O', malloc: 'Native memory',
};

function unpackProfiles(packed) {
  return Object.entries(PROFILE_TITLES).filter(([kind]) => packed[kind]).map(([kind, title]) => {
    const profile = new Profile(packed[kind], [packed[kind].totals]);
    const button = make('button', {onclick: () => changeSettings({profile: kind, zoom: ''})}, title);
    return {kind, title, profile, button, hadIdle: packed[kind].hadIdle};
  });
}

function showSamples(profiles, times) {
  const tables = new RangeTables(profiles);
  const graph = new FlameGraph();
  element('profiles').append(...profiles.map(each => each.button));
  followSettings(() => {
    const chosen = profiles.find(each => each.kind === setting('profile')) ?? profiles[0];
    for (const each of profiles) each.button.setAttribute('aria-pressed', each === chosen);
    element('about').textContent = `In the whole report, ${chosen.profile.totals[0].description}.` +
        (chosen.hadIdle ? ' The graph and the table leave idle threads out.' : '');
    tables.show(times.chosen);
    graph.show(chosen.profile, times.chosen);
  });
}

function startReportPage(data) {
  document.title = element('title').textContent = data.name;
  element('warnings').append(...problemWarnings(data.problems));
  element('facts').append(...data.facts.map(([label, text]) => make('div', {}, make('dt', {}, label), make('dd', {}, text))));
  const times = new ReportTimes(data.times);
  const findingList = new FindingList(data.findings, times);
  const timeline = new Timeline(data.series, times, findingList);
  followSettings(() => {
    findingList.show();
    timeline.show(times.chosen);
  });
  const profiles = unpackProfiles(data.profiles);
  element('no-samples').hidden = profiles.length > 0;
  for (const section of document.querySelectorAll('.of-samples')) section.hidden = profiles.length === 0;
  if (profiles.length > 0) showSamples(profiles, times);
}

startReportPage(pageData());
