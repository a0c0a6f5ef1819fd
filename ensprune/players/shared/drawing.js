// Drawing helpers. Text only ever enters the page through textContent.

const SVG = "http://www.w3.org/2000/svg";
const STAR = "M0-10 2.6-3.6 9.5-3.1 4.2 1.4 5.9 8.1 0 4.4-5.9 8.1-4.2 1.4-9.5-3.1-2.6-3.6z";

/** Make an <svg> show these shapes, each [key, tag, attributes, text], touching only what changed. */
function paint(svg, shapes) {
  const old = svg.painted ?? new Map();
  const painted = (svg.painted = new Map());
  const wanted = new Set(shapes.map(([key]) => key));
  for (const [key, { node }] of old) if (!wanted.has(key)) node.remove();

  let next = null; // walking backwards, each shape can be put before the one that covers it
  for (const [key, tag, attributes, text] of shapes.toReversed()) {
    const before = old.get(key);
    const node = before?.node ?? document.createElementNS(SVG, tag);
    if (!before || node.nextSibling !== next) svg.insertBefore(node, next);
    for (const [name, value] of Object.entries(attributes)) {
      if (before?.attributes[name] !== value) node.setAttribute(name, value);
    }
    if (text !== undefined) write(node, text);
    painted.set(key, { node, attributes });
    next = node;
  }
}

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function write(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

const label = (key, x, y, text, style = "") => [key, "text", { x, y, class: style }, text];
const shape = (key, d, style, more = {}) => [key, "path", { d, class: style, ...more }];
const dot = (key, cx, cy, r, style, more = {}) => [key, "circle", { cx, cy, r, class: style, ...more }];
const disc = (r, x = 0, y = 0) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
const through = (points) => points.map(([x, y], i) => `${i ? "L" : "M"}${x} ${y}`).join("");
const range = (start, stop) => Array.from({ length: Math.max(stop - start, 0) }, (_, i) => start + i);
const extent = (values) => [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
// Python rounds an exact half, such as 81.25, to the even digit, and so the page beside us does.
const percent = (share) => `${(100 * share - ((100 * share) % 1 === 0.25) / 100).toFixed(1)}%`;
const onTestRows = (share) => (share === undefined ? "" : ` (test rows: ${percent(share)})`);
const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const plainNumber = (value) => String(Number(value.toPrecision(3))).replace("-", "−");
const roundPercent = (share) => `${plainNumber(100 * share)}%`;

function scale([low, high], [from, to]) {
  return (value) => Math.round(10 * (from + ((value - low) / (high - low)) * (to - from))) / 10;
}

/** About `most` round whole numbers from `low` to `high`. */
function ticks(low, high, most) {
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((s) => (high - low) / s <= most) ?? 1000;
  return range(Math.ceil(low / step), Math.floor(high / step) + 1).map((i) => i * step);
}

/** The limits of an axis that holds these values, and at most `most` round numbers within them. */
function axisOf(values, most) {
  const [least, greatest] = extent(values);
  const margin = Math.max(0.03 * (greatest - least), 0.003);
  const [low, high] = [least && least - margin, greatest + margin];
  const rough = (high - low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  return [[low, high], range(Math.ceil(low / step), Math.floor(high / step) + 1).map((i) => i * step)];
}

/** The limits of an accuracy axis that holds these shares. */
function accuracyLimits(shares) {
  const [low, high] = extent(shares);
  const margin = Math.max(0.011, (high - low) * 0.06);
  return [low - margin, high + margin];
}

function accuracyAxis([low, high], y, left, right) {
  return ticks(Math.max(100 * low, 0), Math.min(100 * high, 100), 6).flatMap((tick) => [
    shape(`grid ${tick}`, `M${left} ${y(tick / 100)}H${right}`, "grid"),
    label(`share ${tick}`, left - 5, y(tick / 100), `${tick}%`, "end"),
  ]);
}
