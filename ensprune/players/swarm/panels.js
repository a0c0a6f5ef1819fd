// The three pictures. Each takes the view: { trace, t, shown, following, optimum }.

const FISH = "M9 0Q3-7-5-1.5L-10-5V5L-5 1.5Q3 7 9 0z";
const BADGES = { born: "M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0", dying: "M-4-4 4 4M-4 4 4-4" };

const stateOf = (fish) => (fish.fate !== "alive" ? "dying" : fish.behaviour === "born" ? "born" : "");
const placed = (x, y, more = "") => ({ style: `transform: translate(${x}px, ${y}px) ${more}` });

function tankShapes({ trace, t, shown, following, optimum }, width, height) {
  const [left, right, bottom] = [56, width - 4, height - 36];
  const [fewest, most] = trace.sizes;
  const limits = accuracyLimits([trace.lowest, optimum ?? trace.best.at(-1)]);
  const x = scale([fewest - 0.8, most + 0.8], [left, right]);
  const y = scale(limits, [bottom, 4]);
  // Fish of one size are nudged apart, each always by the same amount.
  const spot = (fish) => [x(fish.size + (((fish.id * 0.618) % 1) - 0.5) * 0.7), y(fish.accuracy)];

  const shapes = [
    ...accuracyAxis(limits, y, left, right),
    ...ticks(fewest, most, width / 45).map((size) => label(`size ${size}`, x(size), bottom + 11, size, "middle")),
    label("x", (left + right) / 2, height - 9, "Members in the fish", "middle"),
    ["y", "text", { class: "middle", transform: `translate(8 ${bottom / 2}) rotate(-90)` }, "Selection accuracy"],
  ];
  if (optimum !== null) shapes.push(shape("optimum", `M${left} ${y(optimum)}H${right}`, "curve optimum"));
  if (following && shown.t <= t) {
    const past = trace.lives.get(shown.id).filter((record) => record.t <= t);
    shapes.push(shape("trail", through(past.map(spot)), "trail"));
  }
  const onTop = [];
  for (const fish of trace.frames[t]) {
    const state = stateOf(fish);
    const girth = 0.65 + (0.6 * Math.max(fish.nutrition, 0)) / (trace.parameters.nutrition_breed + 1);
    const heading = fish.size < fish.before?.size ? -1 : 1;
    const pose = placed(...spot(fish), `scale(${heading * girth}, ${girth})`);
    shapes.push(shape(`fish ${fish.id}`, FISH, `fish glides ${state}`, { ...pose, "data-pick": fish.id }));
    if (fish === shown) onTop.push(shape(`halo ${fish.id}`, FISH, "halo glides", pose));
    if (state) onTop.push(shape(`badge ${fish.id}`, BADGES[state], `badge fades ${state}`, placed(...spot(fish))));
    if (fish.behaviour === "born") {
      const ends = [trace.fishAt(t, fish.parent), fish].map(spot);
      shapes.push(shape(`kin ${fish.id}`, through(ends), "badge fades born"));
    }
  }
  const bestSize = trace.bitsOf(trace.best_mask[t]).length;
  return [...shapes, ...onTop, shape("star", STAR, "star glides", placed(x(bestSize), y(trace.best[t])))];
}

function schoolShapes({ trace, t, shown }, width, height) {
  const { population, nutrition_breed: breed, nutrition_starve: starve } = trace.parameters;
  const [left, split, right, top, bottom] = [36, width * 0.62, width - 22, 22, height - 36];
  const cell = (split - left) / trace.members.length;
  const pitch = (bottom - top) / population;
  const x = scale([starve - 2, breed + 1], [split + 12, right]);
  const cells = (bits, y) => bits.map((bit) => box(left + bit * cell, y + 1, cell - 1, pitch - 2)).join("");

  const shapes = [
    label("best", left - 5, 8, "best", "end strong"),
    shape("best bits", cells(trace.bitsOf(trace.best_mask[t]), 8 - Math.min(pitch, 16) / 2), "held shown"),
    label("x", (left + split) / 2, bottom + 11, `${trace.members.length} members, by rank`, "middle"),
    label("changed", (left + split) / 2, height - 9, "outlined: just changed", "middle small"),
    label("meals", (x(starve - 2) + right) / 2, 8, "Nutrition", "middle"),
    label("starves", x(starve - 0.5), bottom + 11, `< ${starve}`, "middle"),
    label("starves word", x(starve - 0.5), height - 9, "starves", "middle"),
    label("breeds", x(breed + 0.5), bottom + 11, `> ${breed}`, "middle"),
    label("breeds word", x(breed + 0.5), height - 9, "breeds", "middle"),
  ];
  for (const fish of trace.swimmers(t)) {
    const { row } = fish;
    const y = top + row * pitch;
    const chosen = fish === shown ? "shown" : "";
    const [bits, before] = [fish.mask, fish.before?.mask ?? fish.mask].map((mask) => trace.bitsOf(mask));
    const flipped = [...bits.filter((b) => !before.includes(b)), ...before.filter((b) => !bits.includes(b))];
    const outcome = fish.fate !== "alive" ? "✕" : fish.children ? `+${fish.children}` : "";
    shapes.push(
      shape(`row ${row}`, box(0, y, width, pitch), `row ${chosen}`, { "data-pick": fish.id }),
      label(`id ${row}`, left - 5, y + pitch / 2, fish.id, `end small ${chosen && "strong"}`),
      shape(`bits ${row}`, cells(bits, y), `held ${chosen} ${stateOf(fish)}`),
      shape(`flipped ${row}`, cells(flipped, y), "flipped"),
      shape(`meal ${row}`, box(x(starve - 2), y + 2, x(fish.nutrition) - x(starve - 2), pitch - 4), mealStyle(trace, fish)),
      label(`outcome ${row}`, right + 3, y + pitch / 2, outcome, "small strong"),
    );
  }
  shapes.push(
    shape("low", `M${x(starve - 0.5)} ${top - 2}V${bottom + 2}`, "limit loss"),
    shape("high", `M${x(breed + 0.5)} ${top - 2}V${bottom + 2}`, "limit gain"),
  );
  return shapes;
}

function mealStyle({ parameters }, { nutrition }) {
  if (nutrition > parameters.nutrition_breed) return "meal gain";
  return nutrition < parameters.nutrition_starve ? "meal loss" : "meal";
}

function curveShapes({ trace, t, optimum }, width, height) {
  const [left, right, bottom, ground] = [56, width - 14, height - 88, height - 60];
  // Most happens early, so the axis starts short and grows.
  const total = trace.parameters.iterations;
  const span = Math.min([25, 50, 100, 200, 500].find((end) => end >= t) ?? total, total);
  const limits = accuracyLimits([...trace.best, ...trace.mean, ...(trace.test ?? []), optimum ?? trace.best[0]]);
  const x = scale([0, span], [left, right]);
  const y = scale(limits, [bottom, 6]);
  const past = range(0, t + 1);
  const stairs = (values) => `M${left} ${y(values[0])}${past.map((i) => `H${x(i)}V${y(values[i])}`).join("")}`;
  const dot = (values) => `M${x(t) - 3.5} ${y(values[t])}a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0`;
  const unit = 20 / Math.max(1, ...trace.births, ...trace.deaths);
  const thickness = Math.min(Math.max((right - left) / span - 1, 0.8), 8);
  const bars = (counts, sign) =>
    past.map((i) => (counts[i] ? box(x(i) - thickness / 2, ground, thickness, sign * unit * counts[i]) : "")).join("");

  return [
    ...accuracyAxis(limits, y, left, right),
    ...ticks(0, span, width / 55).map((i) => label(`t ${i}`, x(i), height - 28, i, "middle")),
    label("x", (left + right) / 2, height - 10, "Iteration", "middle"),
    shape("optimum", optimum === null ? "" : `M${left} ${y(optimum)}H${right}`, "curve optimum"),
    shape("mean", through(past.map((i) => [x(i), y(trace.mean[i])])), "curve mean"),
    shape("test", trace.test ? stairs(trace.test) : "", "curve test"),
    shape("best", stairs(trace.best), "curve best"),
    shape("test now", trace.test ? dot(trace.test) : "", "", { fill: "var(--test)" }),
    shape("best now", dot(trace.best), "", { fill: "var(--selection)" }),
    shape("ground", `M${left} ${ground}H${right}`, "grid"),
    shape("births", bars(trace.births, -1), "gain"),
    shape("deaths", bars(trace.deaths, 1), "loss"),
    label("births word", left - 7, ground - 9, "births", "end"),
    label("deaths word", left - 7, ground + 9, "deaths", "end"),
  ];
}

function lifeShapes({ trace, t, shown, following }, width, height) {
  const { nutrition_breed: breed, nutrition_starve: starve } = trace.parameters;
  const life = trace.lives.get(shown.id).filter((record) => following || record.t <= t);
  const [right, bottom] = [width - 46, height - 14];
  const pitch = Math.min(right / life.length, 26);
  const y = scale([starve - 2, breed + 1], [bottom, 2]);
  const bars = {}; // one path for each style: a life can last hundreds of iterations
  life.forEach((record, i) => {
    const style = `${mealStyle(trace, record)} ${record.t > t ? "ahead" : ""}`;
    bars[style] = (bars[style] ?? "") + box(i * pitch, bottom, pitch * 0.8, y(record.nutrition) - bottom);
  });
  const [first, last] = [life[0].t, life.at(-1).t];
  const dated = ticks(first, last, (life.length * pitch) / 26).filter((at) => (at - first + 0.4) * pitch > 8);
  return [
    ...Object.entries(bars).map(([style, d]) => shape(style, d, style)),
    ...dated.map((at) => label(`t ${at}`, (at - first + 0.4) * pitch, height - 6, at, "middle small")),
    shape("high", `M0 ${y(breed + 0.5)}H${right}`, "limit gain"),
    shape("low", `M0 ${y(starve - 0.5)}H${right}`, "limit loss"),
    label("breeds", right + 4, y(breed + 0.5), "breeds", "small"),
    label("starves", right + 4, y(starve - 0.5), "starves", "small"),
  ];
}
