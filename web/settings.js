// Keeps all that the user has chosen in the URL's fragment, so that a reload, a link and Back show
// the same view. A control only changes a setting, and the page then follows the settings.

const settingsInUrl = () => new URLSearchParams(location.hash.slice(1));
const followers = [];
let settings = settingsInUrl();
let latestSeries = null;

export const setting = name => settings.get(name) ?? '';

// Calls `follow` now, and after each change.
export function followSettings(follow) {
  followers.push(follow);
  follow();
}

// An empty value removes a setting. Consecutive changes of the same `series`, such as the letters of
// a search, are one step for Back.
export function changeSettings(changes, series = null) {
  const before = settings.toString();
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') settings.delete(name);
    else settings.set(name, value);
  }
  if (settings.toString() === before) return;
  try {
    history[series !== null && series === latestSeries ? 'replaceState' : 'pushState'](null, '', '#' + settings);
  } catch {
    // A sandboxed frame may not change its URL, and the page works without that.
  }
  latestSeries = series;
  for (const follow of followers) follow();
}

addEventListener('popstate', () => {
  settings = settingsInUrl();
  latestSeries = null;
  for (const follow of followers) follow();
});
