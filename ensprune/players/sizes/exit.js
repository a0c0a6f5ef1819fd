// A point of early exit: how many members each row asks, and one row's votes as they arrive.

const ARRIVAL_SECONDS = 1.6;
const AXIS_WIDTH = 28;

/** The rows' numbers, from the one that stops first. */
const byAsked = ({ asked }) => range(0, asked.length).sort((one, other) => asked[one] - asked[other]);

function rowShapes({ point, row }, width, height) {
  const [order, nMembers, bottom] = [byAsked(point), point.needed.length, height - 18];
  const x = scale([0, order.length], [AXIS_WIDTH, width]);
  const y = scale([0, nMembers], [bottom, 6]);
  const bar = (each, place) => box(x(place), bottom, x(place + 1) - x(place), Math.min(y(point.asked[each]) - bottom, -2));
  const bars = (wrong) => order.map((each, place) => (point.wrong[each] === wrong ? bar(each, place) : "")).join("");
  const place = x(order.indexOf(row) + 0.5);
  return [
    shape("all", `M${AXIS_WIDTH} ${y(nMembers)}H${width}`, "grid"),
    ...[0, nMembers].map((tick) => label(`tick ${tick}`, AXIS_WIDTH - 5, y(tick), tick, "end")),
    shape("right", bars(false), "asked"),
    shape("wrong", bars(true), "wrong"),
    shape("row", `M${place} ${y(nMembers)}V${bottom + 4}`, "picked"),
    label("first", AXIS_WIDTH, bottom + 11, "easy"),
    label("key", (AXIS_WIDTH + width) / 2, bottom + 11, "▮ ends up wrong", "middle wrong"),
    label("last", width, bottom + 11, "disputed", "end"),
  ];
}

function arrivalShapes({ point, arrivals: { row, votes } }, width, height) {
  const asked = votes.slice(0, point.asked[row]);
  const needed = point.needed.slice(0, asked.length);
  const [bottom, right] = [height - 34, width - 48];
  const x = scale([0, Math.max(asked.length, 8)], [0, right]);
  const y = scale([0, Math.max(...needed, ...asked.map(({ lead }) => lead), 1)], [bottom, 8]);
  const step = x(1) - x(0);
  // Keys name the row and the point, so that another of either arrives afresh.
  const key = (name) => `${row} ${point.size} ${name}`;
  const arriving = (i) => ({ style: `animation-delay: ${(ARRIVAL_SECONDS * i) / Math.max(asked.length, 8)}s` });
  const [end, last] = [x(asked.length), asked.at(-1)];
  const names = spaced([y(last.lead), y(needed.at(-1))], 6, bottom);
  return [
    shape("zero", `M0 ${bottom}H${right}`, "grid"),
    shape("needed", through([needed[0], ...needed].map((lead, i) => [x(i), y(lead)])), "needed"),
    ...asked.flatMap(({ answer, right, lead }, i) => [
      shape(key(`vote ${i}`), box(x(i), bottom + (right ? 3 : 7), Math.max(0.85 * step, 1), answer ? 8 : 2), `arrives ${right ? "right" : "wrong"}`, arriving(i)),
      shape(key(`lead ${i}`), through([[x(i), y(asked[i - 1]?.lead ?? 0)], [x(i + 1), y(lead)]]), "arrives curve", arriving(i)),
    ]),
    dot(key("stop"), end, y(last.lead), 4.5, "arrives marker", arriving(asked.length)),
    label("lead", end + 8, names[0], "lead", "strong"),
    label("bar", end + 8, names[1], "needed"),
    label("right", 0, height - 7, "▮ votes for the truth", "right"),
    label("wrong", 132, height - 7, "▮ others", "wrong"),
  ];
}
