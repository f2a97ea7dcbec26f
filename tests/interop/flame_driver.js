// Uses a flame graph as a person would, and leaves what it saw as lines of text in the page.
// The test calls these functions in a script that follows this one.
/* exported hover, click, type, choose, colour, boxesDrawnBy */
const seen = document.body.appendChild(document.createElement('pre'));
seen.id = 'seen';
seen.hidden = true;
const say = text => seen.append(text + '\n');
onerror = message => say('error: ' + message);

const part = id => document.getElementById(id);

function mouse(type, across, row) {
  const {left, top, width} = part('graph').getBoundingClientRect();
  part('graph').dispatchEvent(
      new MouseEvent(type, {clientX: left + across * width, clientY: top + 18 * row + 9}));
}

function hover(across, row) {
  mouse('mousemove', across, row);
  say(part('tooltip').hidden ? 'nothing' : [...part('tooltip').children].map(line => line.textContent).join(' | '));
}

const click = (across, row) => mouse('click', across, row);

function type(text) {
  part('search').value = text;
  part('search').dispatchEvent(new Event('input'));
  say('found: ' + part('matched').textContent);
}

function choose(thread) {
  part('threads').value = [...part('threads').options].find(each => each.text.startsWith(thread)).value;
  part('threads').dispatchEvent(new Event('change'));
}

function colour(across, row) {
  const graph = part('graph');
  const [red, green, blue] = graph.getContext('2d').getImageData(across * graph.width, 18 * row + 1, 1, 1).data;
  const hue = Math.abs(red - blue) < 25 && Math.abs(red - green) < 25 ? 'grey' :
      Math.min(red, blue) > green + 25 ? 'purple' : red > blue ? 'warm' : 'blue';
  say((red + green + blue > 420 ? 'light ' : 'dark ') + hue);
}

// How many boxes an action draws.
function boxesDrawnBy(action) {
  let boxes = 0;
  for (const name of ['fillRect', 'roundRect']) {
    const original = CanvasRenderingContext2D.prototype[name];
    CanvasRenderingContext2D.prototype[name] = function(...sizes) {
      boxes++;
      original.apply(this, sizes);
    };
  }
  action();
  return boxes;
}
