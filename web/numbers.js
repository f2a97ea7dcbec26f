// Amounts, shares and instants as text.

export const percent = fraction => (100 * fraction).toFixed(2) + '%';
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

// `unit` is that of a profile: samples, count, bytes or nanoseconds.
export function amount(weight, unit) {
  if (unit === 'samples') return counted(weight, 'sample');
  if (unit === 'count') return weight.toLocaleString('en');
  const [step, names] = unit === 'bytes' ? [1024, ['bytes', 'kB', 'MB', 'GB', 'TB']]
                                         : [1000, ['ns', 'µs', 'ms', 's']];
  let power = 0;
  for (; weight >= step && power + 1 < names.length; power++) weight /= step;
  return weight.toFixed(power === 0 || weight >= 100 ? 0 : weight >= 10 ? 1 : 2) + ' ' + names[power];
}

// "2026-01-01 10:21:05.250", from milliseconds since the epoch.
export const dateAndTime = millis => new Date(millis).toISOString().slice(0, 23).replace('T', ' ');
