// Where names go, so that none covers another.

const LINE = 16; // the height of a name

const widthOf = (text) => 6 * text.length + 10;
const overlap = (one, other) =>
  Math.max(Math.min(one.right, other.right) - Math.max(one.left, other.left), 0) *
  Math.max(Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top), 0);
const around = ([x, y], width, height) => ({ left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 });

/** Heights as near as can be to those wanted, which ascend, but a line apart and within the limits. */
function spaced(wanted, top, bottom) {
  const runs = []; // of names that touch; a run's `start` is where its first one goes
  for (const height of wanted) {
    let run = { start: height, count: 1 };
    const clamp = () => (run.start = Math.max(Math.min(run.start, bottom - (run.count - 1) * LINE), top));
    while (clamp() < runs.at(-1)?.start + runs.at(-1)?.count * LINE) {
      const { start, count } = runs.pop();
      const total = count + run.count;
      run = { start: (start * count + (run.start - count * LINE) * run.count) / total, count: total };
    }
    runs.push(run);
  }
  return runs.flatMap(({ start, count }) => range(0, count).map((i) => start + i * LINE));
}

/**
 * The middle of a name, where it covers least of `taken`, a list of weighed boxes that it then joins.
 * If that is far from what it names, `nearest` is where a line from there should meet it.
 */
function besides({ text, end: [x, y], reach: least = 20 }, frame, taken) {
  const [width, height] = [widthOf(text), LINE - 2];
  const ways = [[0, -1], [1, -0.7], [-1, -0.7], [1, 0], [-1, 0], [0, 1], [1, 0.7], [-1, 0.7]];
  const spots = [least, 34, 50, 66].flatMap((reach) =>
    ways.map(([across, down]) => {
      const middle = [x + across * (width / 2 + (down ? 0.4 : 0.8) * reach), y + down * reach];
      const area = around(middle, width, height);
      const covered = taken.reduce((sum, other) => sum + other.weight * overlap(area, other), 0);
      return { middle, area, reach, cost: covered + 20 * (width * height - overlap(area, frame)) + 5 * reach };
    }),
  );
  const { middle, area, reach } = spots.reduce((one, other) => (other.cost < one.cost ? other : one));
  taken.push({ ...area, weight: 20 });
  const nearest = [Math.min(Math.max(x, area.left), area.right), Math.min(Math.max(y, area.top), area.bottom)];
  return { middle, nearest: reach > 20 && nearest };
}
