// The lab's three charts. Each gives the shapes for `paint` from the data and the dial's place.

const MARGIN = { left: 42, right: 18 };

const line = (x, y, values) => through(values.map((value, i) => [x(i), y(value)]));
const between = (x, y, lows, highs) =>
  `${line(x, y, lows)}${highs.map((value, i) => `L${x(i)} ${y(value)}`).reverse().join("")}z`;

/** An upright axis that holds these values, as its scale and its shapes. */
function upright(values, width, bottom, format) {
  const [limits, steps] = axisOf(values, Math.max(bottom / 40, 4));
  const y = scale(limits, [bottom, 8]);
  const shapes = steps.flatMap((step, i) => [
    shape(`grid ${i}`, `M${MARGIN.left} ${y(step)}H${width - MARGIN.right}`, "grid"),
    label(`step ${i}`, MARGIN.left - 9, y(step), format(step), "end"),
  ]);
  return [y, shapes];
}

const alongTheDial = (names, width) => scale([0, names.length - 1], [MARGIN.left, width - MARGIN.right]);

function errorShapes({ ticks: names, sweep, test, pinned }, { place }, width, height) {
  const bottom = height - 24;
  const x = alongTheDial(names, width);
  const dial = names.map((name, i) =>
    label(`tick ${i}`, x(i), bottom + 14, name, i === place ? "middle strong" : "middle"),
  );
  if (!sweep) return dial;

  const errors = sweep.zero_one;
  const columns = ["member_loss", "loss"];
  const edge = (column, sign) => errors[column].map((mean, i) => Math.max(mean + sign * errors[`${column}_sd`][i], 0));
  const others = Object.entries({ pinned: pinned?.shares_dial && pinned.zero_one, test }).filter(([, table]) => table);
  const shown = columns.flatMap((column) => [...edge(column, 1), ...others.flatMap(([, table]) => table[column])]);
  const [y, axis] = upright([0, ...shown], width, bottom, roundPercent);
  const [at, members, vote] = [x(place), y(errors.member_loss[place]), y(errors.loss[place])];
  // Each curve is named where the two are furthest apart, and on its far side from the other.
  const widest = errors.diversity.indexOf(Math.max(...errors.diversity));
  const name = (column, text, side) => {
    const rises = errors[column][Math.min(widest + 1, names.length - 1)] > errors[column][Math.max(widest - 1, 0)];
    const toLeft = widest > 0 && (rises === side < 0 || widest === names.length - 1);
    const level = Math.min(Math.max(y(edge(column, -side)[widest]) + 12 * side, 8), bottom - 8);
    return label(`${column} name`, x(widest) + (toLeft ? -8 : 8), level, text, `note strong ${toLeft ? "end" : ""}`);
  };
  return [
    ...axis,
    ...dial,
    shape("diversity", between(x, y, errors.loss, errors.member_loss), "band diversity"),
    ...columns.map((column) => shape(`${column} band`, between(x, y, edge(column, -1), edge(column, 1)), `band ${column}`)),
    ...others.flatMap(([name, table]) =>
      columns.map((column) => shape(`${name} ${column}`, line(x, y, table[column]), `curve ${column} ${name}`)),
    ),
    ...columns.map((column) => shape(column, line(x, y, errors[column]), `curve ${column}`)),
    shape("cursor", `M${at} 8V${bottom + 4}`, "cursor"),
    shape("gap", `M${at} ${members}V${vote}`, "gap"),
    dot("best", x(sweep.best), y(errors.loss[sweep.best]), 10, "ring"),
    dot("members", at, members, 6.5, "dot member_loss"),
    dot("vote", at, vote, 6.5, "dot loss"),
    name("member_loss", "Members", -1),
    name("loss", "Vote", 1),
  ];
}

function termShapes({ ticks: names, sweep }, { place, loss }, width, height) {
  if (!sweep) return [];
  const terms = ["bias", "variance", "diversity", "loss"];
  const [table, bottom, x] = [sweep[loss], height - 18, alongTheDial(names, width)];
  const values = [0, ...terms.flatMap((term) => table[term])];
  const [y, axis] = upright(values, width, bottom, loss === "zero_one" ? roundPercent : plainNumber);
  return [
    ...axis,
    shape("cursor", `M${x(place)} 8V${bottom}`, "cursor"),
    label("value", x(place), bottom + 11, names[place], "middle strong"),
    ...terms.map((term) => shape(term, line(x, y, table[term]), `curve ${term}`)),
    ...terms.map((term) => dot(`${term} dot`, x(place), y(table[term][place]), 4.5, `dot ${term}`)),
  ];
}

function pathShapes({ ticks: names, sweep, pinned, measures }, { place, measure }, width, height) {
  if (!sweep) return [];
  const [own, bottom] = [sweep.zero_one, height - 18];
  const tables = pinned ? [own, pinned.zero_one] : [own];
  const [y, axis] = upright(tables.flatMap((table) => table.accuracy), width, bottom, roundPercent);
  const [limits, steps] = axisOf(tables.flatMap((table) => table[measure]), width / 70);
  const ends = [MARGIN.left, width - 104];
  const x = scale(limits, measures[measure].higher_is_diverse ? ends : ends.toReversed());
  const points = (table) => table.accuracy.map((accuracy, i) => [x(table[measure][i]), y(accuracy)]);
  const [left, top] = points(own)[place];
  return [
    ...axis,
    ...steps.map((step, i) => label(`tick ${i}`, x(step), bottom + 11, plainNumber(step), "middle")),
    label("direction", width, bottom + 11, "more diverse →", "end"),
    ...(pinned ? [shape("pinned", through(points(pinned.zero_one)), "curve pinned")] : []),
    shape("path", through(points(own)), "curve loss"),
    ...points(own).map((point, i) => dot(`point ${i}`, ...point, i === place ? 7 : 3.5, "dot loss")),
    label("value", left, top + (top < bottom / 2 ? 17 : -17), names[place], "middle strong note"),
  ];
}
