// Finds and makes the page's elements. A recording's text only ever goes into text nodes and onto a
// canvas, so it stays text.

export const element = id => document.getElementById(id);
export const pageData = () => JSON.parse(element('data').textContent);

// Strings among the children become text nodes.
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function problemWarnings(problems) {
  if (problems.length === 0) return [];
  return [make('p', {className: 'warning'}, `Part of the recording is missing here. ${problems.join('; ')}`)];
}

// Gives the canvas that size in CSS pixels, and a pixel for each one of the screen.
export function resizeCanvas(canvas, width, height) {
  Object.assign(canvas.style, {width: width + 'px', height: height + 'px'});
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
}

// The first line is the heading.
export function showTooltip(lines, {clientX, clientY}) {
  const tooltip = element('tooltip');
  tooltip.hidden = false;
  tooltip.replaceChildren(...lines.map(line => make('div', {}, line)));
  tooltip.style.left = 0;
  const fitsBelow = clientY + 24 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = Math.max(8, Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 8)) + 'px';
  tooltip.style.top = clientY + (fitsBelow ? 18 : -10 - tooltip.offsetHeight) + 'px';
}

export function hideTooltip() {
  element('tooltip').hidden = true;
}
