// The light or dark theme. It is the system's until the user chooses the other.
import {element} from './elements.js';
import {changeSettings, followSettings, setting} from './settings.js';

const systemTheme = () => matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';

export const isDark = () => (setting('theme') || systemTheme()) === 'dark';

element('dark').onclick = () => {
  const theme = isDark() ? 'light' : 'dark';
  changeSettings({theme: theme === systemTheme() ? '' : theme});
};
followSettings(() => {
  document.documentElement.classList.toggle('dark', isDark());
  element('dark').setAttribute('aria-pressed', isDark());
});
