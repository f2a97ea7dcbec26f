// The list of findings. Each leads to its time, and to the profile that explains it.
import {element, make} from './elements.js';
import {amount, counted} from './numbers.js';
import {changeSettings, setting} from './settings.js';

export class FindingList {
  constructor(findings, times) {
    this.findings = findings;
    this.times = times;
    const problems = findings.filter(finding => finding.severity === 'problem').length;
    const notes = findings.length - problems;
    element('verdict').textContent =
        (problems > 0 ? counted(problems, 'problem') : 'No problem found') + (notes > 0 ? ', ' + counted(notes, 'note') : '');
    element('findings').append(...findings.map((finding, index) => this.itemFor(finding, index)));
  }

  itemFor({title, severity, from, to, message, command}, index) {
    const {times} = this;
    const when = from === times.from && to === times.to ?
        'Throughout' : `At ${times.clock(from)}${to > from ? ' for ' + amount(to - from, 'nanoseconds') : ''}`;
    return make('li', {className: severity},
                make('h3', {}, `${index + 1}. ${title}`, make('span', {}, severity === 'problem' ? 'Problem' : 'Note')),
                make('button', {className: 'link', title: 'Show this time', onclick: () => this.goTo(index)}, when),
                make('p', {}, message),
                command ? make('details', {}, make('summary', {}, 'Command'), make('code', {}, command)) : '');
  }

  goTo(index) {
    const {from, to, profile} = this.findings[index];
    changeSettings({...this.times.settingsFor(this.times.rangeOf(from, to)), finding: index + 1,
                    profile: profile || setting('profile'), thread: '', search: '', zoom: ''});
    element('timeline').scrollIntoView({block: 'nearest'});
  }

  show() {
    [...element('findings').children].forEach(
        (item, index) => item.setAttribute('aria-current', setting('finding') === String(index + 1)));
  }
}
