// The three pictures. Each takes the view: { trace, nodes, step, best, shown }. `best` and `shown`
// are ancestries: subsets from a single member up.

const MOST_LABELLED = 5;
const MOST_COPIES = 4;

const at = ([x, y]) => ({ style: `transform: translate(${x}px, ${y}px)` });
const curve = ([x, y], [toX, toY]) => `M${x} ${y}C${x} ${(y + toY) / 2} ${toX} ${(y + toY) / 2} ${toX} ${toY}`;

/** How a subset stands at a step: its level is not reached, built but not yet cut, or settled. */
function standing({ members, fate }, step) {
  if (fate === "skipped" || members.length > step.size) return "unbuilt";
  return members.length === step.size && step.phase ? "built" : fate;
}

/** Every subset has a place, in rows by size, and an edge to each subset with one member more. */
function wholeLayout({ trace, nodes }, width, height) {
  const n = trace.members.length;
  const rows = range(1, n + 1).map((size) => [...nodes.values()].filter((node) => node.members.length === size));
  const widest = Math.max(...rows.map((row) => row.length));
  const radius = Math.min((width - 40) / widest / 2 - 1.5, n <= MOST_LABELLED ? 15 : 9);
  const y = scale([1, Math.max(n, 2)], [height - radius - 8, radius + 14]);
  const places = new Map();
  rows.forEach((row, level) => {
    const span = (width - 40) * Math.sqrt(row.length / widest);
    row.forEach((node, i) => places.set(node.key, [20 + width / 2 + span * ((i + 0.5) / row.length - 0.5), y(level + 1)]));
  });
  const edges = [...nodes.values()].flatMap(({ key, members }) =>
    members.map((gone) => places.get(members.filter((m) => m !== gone).join(" "))).filter(Boolean).map((below) => through([below, places.get(key)])),
  );
  const backdrop = [...sizeAxis(range(1, n + 1), y, height), shape("lattice", edges.join(""), "edge")];
  return { places, radius, backdrop };
}

/** Each level is a histogram of its subsets' accuracies, on which a few of them stand. */
function climbLayout({ trace, nodes, step }, width, height) {
  const [left, right, bottom] = [48, width - 12, height - 42];
  const all = [...nodes.values()];
  const shares = [...all.map((node) => node.hits), ...trace.levels.flatMap(({ hits }) => [hits[0], hits.at(-1)])];
  const limits = accuracyLimits(shares.map((hits) => hits / trace.selection_rows));
  const byShare = scale(limits, [left, right]);
  const x = (hits) => byShare(hits / trace.selection_rows);
  const sizes = [...new Set([...trace.levels.map((level) => level.size), ...all.map((node) => node.members.length)])].sort((a, b) => a - b);
  const pitch = (bottom - 6) / sizes.length;
  const y = (size) => bottom - sizes.indexOf(size) * pitch;
  const radius = Math.min(5, pitch / 3);

  const [places, stacked] = [new Map(), new Map()];
  for (const { key, hits, members } of all) {
    const spot = `${members.length} ${hits}`;
    stacked.set(spot, (stacked.get(spot) ?? -1) + 1);
    places.set(key, [x(hits), y(members.length) - Math.min(stacked.get(spot) * 2 * radius, pitch * 0.7)]);
  }
  const backdrop = [
    ...ticks(Math.max(100 * limits[0], 0), Math.min(100 * limits[1], 100), width / 70).flatMap((tick) => [
      shape(`grid ${tick}`, `M${byShare(tick / 100)} 4V${bottom + 8}`, "grid"),
      label(`share ${tick}`, byShare(tick / 100), bottom + 17, `${tick}%`, "middle"),
    ]),
    label("x", (left + right) / 2, height - 8, "Accuracy on the selection rows", "middle"),
    ...sizeAxis(sizes, y, bottom),
  ];
  const thickness = Math.max(1, (x(1) - x(0)) * 0.8);
  for (const { size, hits, kept, cut } of trace.levels.filter((level) => level.size <= step.size)) {
    const unit = (pitch * 0.7) / Math.max(...hits.map((_, i) => kept[i] + cut[i]));
    const bars = (counts, below) =>
      hits.map((h, i) => box(x(h) - thickness / 2, y(size) - unit * (below?.[i] ?? 0), thickness, -unit * counts[i])).join("");
    const isOpen = size === step.size && step.phase;
    backdrop.push(
      shape(`cut ${size}`, bars(cut), isOpen ? "bar built" : "bar"),
      shape(`kept ${size}`, bars(kept, cut), isOpen ? "bar built" : "bar kept"),
    );
  }
  return { places, radius, backdrop };
}

function sizeAxis(sizes, y, height) {
  return [
    ["y", "text", { class: "middle", transform: `translate(8 ${height / 2}) rotate(-90)` }, "Members in the subset"],
    ...sizes.map((size) => label(`size ${size}`, 34, y(size), size, "end")),
  ];
}

function latticeShapes(view, width, height) {
  const { trace, nodes, step, best, shown } = view;
  const { places, radius, backdrop } = (trace.is_whole ? wholeLayout : climbLayout)(view, width, height);
  const isLabelled = trace.members.length <= MOST_LABELLED;
  const optimum = step.level === "result" ? trace.optimum : null;
  const [edges, dots] = [{ grown: "", growing: "" }, []];

  for (const node of nodes.values()) {
    const [state, place] = [standing(node, step), places.get(node.key)];
    if (state === "unbuilt" && !trace.is_whole && node.key !== optimum && !shown.includes(node)) continue;
    const isNew = node.members.length === step.size && step.level !== "result";
    // A child is made once by each of its parents. The copies stand apart until they are merged.
    const copies = range(0, state === "built" ? Math.min(node.parents.length, MOST_COPIES) : 1).map((copy) =>
      step.phase === "children" ? [place[0], place[1] + copy * radius * 0.9] : place,
    );
    if (state !== "unbuilt") {
      node.parents.forEach((parent, i) => {
        if (places.has(parent)) edges[isNew ? "growing" : "grown"] += curve(places.get(parent), copies[i] ?? copies.at(-1));
      });
    }
    const r = state === "unbuilt" && !isLabelled ? radius * 0.7 : radius;
    for (const [copy, spot] of [...copies.entries()].reverse()) {
      dots.push(shape(`subset ${node.key} ${copy}`, disc(r), `subset glides ${state}`, { ...at(spot), "data-pick": node.key }));
    }
    const digits = node.members.length === MOST_LABELLED ? "all" : node.members.join("");
    if (isLabelled) dots.push(label(`name ${node.key}`, ...place, digits, `middle small ${state}`));
  }

  const spots = (ancestry) => ancestry.map((node) => places.get(node.key));
  const line = (ancestry) => spots(ancestry).slice(1).map((spot, i) => curve(spots(ancestry)[i], spot)).join("");
  const rings = (ancestry, gap) => spots(ancestry).map((spot) => disc(radius + gap, ...spot)).join("");
  const star = optimum === null ? [] : [places.get(optimum)];
  return [
    ...backdrop,
    ...Object.entries(edges).map(([style, d]) => shape(style, d, `edge ${style}`)),
    shape("best line", line(best), "edge best"),
    shape("picked line", line(shown), "edge picked"),
    ...dots,
    shape("best ring", rings(best.slice(-1), 3), "mark best"),
    shape("picked rings", rings(shown, 1), "mark picked"),
    ...star.map(([x, y]) => shape("star", STAR, "mark optimum", at([x, y - radius - 10]))),
  ];
}

function ringShapes({ trace, step, best, shown }, width, height) {
  const n = trace.members.length;
  const reach = height / 2 - 12;
  const radius = Math.min(10, (Math.PI * reach) / n - 0.3);
  const spot = (member) => {
    const angle = (2 * Math.PI * member) / n;
    return [width / 2 + 1.3 * reach * Math.sin(angle), height / 2 - reach * Math.cos(angle)];
  };
  const chords = (pairs) => pairs.map((pair) => through(pair.map(spot))).join("");
  const [ancestry, style] = shown.length ? [shown, "picked"] : [best, "best"];
  const holds = (member) => ancestry.at(-1).members.includes(member);
  return [
    shape("pairs", step.level === "1" ? "" : chords(trace.pairs), "chord", { "stroke-width": Math.min(1.5, 12 / Math.sqrt(trace.pairs.length + 1)) }),
    shape("added", chords(additions(ancestry).slice(1)), `chord ${style}`),
    ...range(0, n).flatMap((member) => [
      shape(`member ${member}`, disc(Math.max(radius, holds(member) ? 3 : 0.5), ...spot(member)), `member ${holds(member) ? style : ""}`, { "data-member": member }),
      ...(radius > 7 ? [label(`number ${member}`, ...spot(member), member, `middle small ${holds(member) ? "inside" : ""}`)] : []),
    ]),
  ];
}

function countShapes({ step }, width) {
  const left = 102;
  const x = scale([0, Math.max(1, ...step.counts.map(({ count }) => count))], [0, width - left - 92]);
  return step.counts.flatMap(({ name, count, text, style }, row) => [
    label(`name ${row}`, left - 6, 13 + 26 * row, name, "end"),
    shape(`bar ${row}`, box(left, 5 + 26 * row, Math.max(x(count), 1), 16), `bar ${style}`),
    label(`count ${row}`, left + x(count) + 5, 13 + 26 * row, text, "strong"),
  ]);
}

/** The members that each subset of an ancestry adds to the one before it. */
function additions(ancestry) {
  return ancestry.map(({ members }, i) => members.filter((member) => !ancestry[i - 1]?.members.includes(member)));
}
