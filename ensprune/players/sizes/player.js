// Size against accuracy. Every point's members are in the browser, so pointing at one is enough.

const REACH = 36; // pixels: a pointer further from every point means none of them
const MOST_LARGE_LETTERS = 220; // of all the members' names, with their margins

class Player {
  sizes = new Map();
  drawings = new Map();
  pointed = null;

  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    root.style.setProperty("--names", `${NAMES_WIDTH}px`);
    this.charts = [...root.querySelectorAll(".charts svg")];
    const resizes = new ResizeObserver((entries) => {
      for (const { target, contentRect } of entries) this.sizes.set(target, contentRect);
      this.draw();
    });
    for (const svg of root.querySelectorAll("svg")) resizes.observe(svg);
    for (const chart of this.charts) {
      chart.addEventListener("pointermove", (event) => event.pointerType === "mouse" && this.pointAt(this.nearest(chart, event)));
      chart.addEventListener("pointerleave", () => this.pointAt(null));
      chart.addEventListener("click", (event) => {
        const point = this.nearest(chart, event);
        if (point) this.move({ point });
      });
    }
    this.find(".charts").addEventListener("keydown", (event) => this.press(event));
    this.find(".rows").addEventListener("click", ({ clientX }) => {
      const { left, right } = this.find(".rows").getBoundingClientRect();
      const order = byAsked(this.points[this.position.point]);
      const place = scale([left + AXIS_WIDTH, right], [0, order.length])(clientX);
      this.move({ row: order[Math.min(Math.max(Math.floor(place), 0), order.length - 1)] });
    });
    this.find(".members").addEventListener("click", ({ target: { value } }) => value && this.flip(Number(value)));
    this.find(".pool figcaption button").addEventListener("click", () => this.move({ point: BY_HAND, members: [] }));
  }

  /** Take what the server sent: more points, another pool, or a new place to be. */
  receive({ sizes, arrivals, colors, cue }, report) {
    Object.assign(this, { arrivals, report });
    for (const name of ["good", "bad"]) this.root.style.setProperty(`--${name}`, colors[name]);
    if (sizes !== this.json) {
      [this.json, this.data] = [sizes, JSON.parse(sizes)];
      this.furnish();
    }
    if (cue.serial !== this.serial) {
      clearTimeout(this.reportTimer);
      Object.assign(this, cue, { pointed: null });
    }
    this.draw();
  }

  /** The server's points, with the one by hand as it stands now, which the server may not yet know. */
  get points() {
    const { [BY_HAND]: known, ...others } = this.data.points;
    const members = this.position.members.map(Number);
    if (!members.length) return others;
    if (String(known?.members) === String(members)) return this.data.points;
    const point = { series: BY_HAND, label: "By hand", members, size: members.length, weights: [], marked: true, scores: ["…", "…"], places: known?.places ?? [] };
    if (this.data.ballots) {
      const scores = this.data.ballots.map((ballots) => accuracyOf(members, ballots));
      point.scores = scores.map(percent);
      point.places = scores.map((score) => [...this.data.axes.map(({ name }) => (name === "size" ? members.length : score)), 0, 0]);
    }
    return { ...others, [BY_HAND]: point };
  }

  /** A name stands for its point. A marker wins over a curve that passes under it. */
  nearest(chart, { target, clientX, clientY }) {
    const { left, top } = chart.getBoundingClientRect();
    const { drawn, at, points } = this.drawings.get(chart);
    const distance = (name) => Math.hypot(left + at(name)[0] - clientX, top + at(name)[1] - clientY) - 3 * points[name].marked;
    const [name] = drawn.toSorted((one, other) => distance(one) - distance(other));
    return target.dataset.pick || (name && distance(name) < REACH ? name : null);
  }

  pointAt(name) {
    if (name === this.pointed) return;
    this.pointed = name;
    this.draw();
  }

  /** Add a member to the chosen subset, or drop it. That makes it the subset by hand. */
  flip(member) {
    const members = new Set(this.points[this.position.point]?.members);
    if (!members.delete(member)) members.add(member);
    this.move({ point: BY_HAND, members: [...members].sort((a, b) => a - b).map(String) });
  }

  /** Left and right go along a curve, and up and down to the next method. */
  press(event) {
    const [along, over] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (along === undefined) return;
    event.preventDefault();
    const { points, position: { point } } = this;
    const of = (series) => Object.keys(points).filter((name) => points[name].series === series);
    const all = Object.keys(this.data.series).filter((series) => of(series).length);
    const series = all.at((all.indexOf(points[point]?.series) + over) % all.length);
    const { curve } = this.data.series[series];
    const gap = (name) => Math.abs(points[name].size - (points[point]?.size ?? 1));
    const stops = curve.length ? curve : of(series);
    const here = stops.includes(point) ? point : stops.reduce((one, other) => (gap(other) < gap(one) ? other : one));
    this.move({ point: stops[stops.indexOf(here) + along] ?? here }, REPORT_DELAY_MS);
  }

  move(change, delay = 0) {
    Object.assign(this, { position: { ...this.position, ...change }, pointed: null });
    this.draw();
    clearTimeout(this.reportTimer);
    this.reportTimer = setTimeout(() => this.report({ position: this.position, serial: this.serial, asked: true }), delay);
  }

  /** Set up what does not depend on the chosen point. */
  furnish() {
    const { data: { members, rows, axes, series }, find } = this;
    this.root.querySelectorAll(".charts figcaption span").forEach((span, side) => {
      write(span, `${axes[1].title} on the ${rows[side].toLocaleString("en")} that ${["choose", "only judge"][side]}`);
    });
    const nNames = Object.values(series).filter(({ curve, level }) => curve.length || level).length;
    this.root.style.setProperty("--least-height", `${80 + LINE * nNames}px`);
    if (JSON.stringify(members) === this.membersJson) return; // new buttons would drop the focus
    this.membersJson = JSON.stringify(members);
    find(".members").classList.toggle("few", members.short.join("   ").length <= MOST_LARGE_LETTERS);
    find(".members").replaceChildren(
      ...members.ranking.map((value) => {
        const name = members.names[value];
        const title = `${name}: ${members.scores[value]} alone, on the selection rows`;
        return make("button", { value, title, textContent: members.short[value], ariaLabel: name });
      }),
    );
  }

  draw() {
    const { data, find, root } = this;
    if (!data) return;
    const { points } = this;
    const shown = this.pointed ?? this.position.point;
    const [first, second] = this.charts.map((chart) => chart.getBoundingClientRect());
    this.charts.forEach((chart, side) => {
      const size = this.sizes.get(chart);
      if (!size?.width) return;
      this.drawings.set(chart, new Chart({ data, points, shown }, side, size, first.left === second.left));
      paint(chart, this.drawings.get(chart).shapes);
    });

    const { series = BY_HAND, members = [], weights = [], scores = ["–", "–"], size = 0, label, asked } = points[shown] ?? {};
    root.style.setProperty("--color", data.series[series].color);
    write(find(".readout figcaption b"), label ?? (shown === BY_HAND ? "By hand" : ""));
    const isMean = data.n_seeds > 1 && series !== BY_HAND;
    write(find(".readout figcaption span"), isMean ? `mean of ${data.n_seeds} seeds` : data.n_seeds > 1 ? "at the first seed" : "");
    write(find(".pool figcaption b"), data.n_seeds > 1 ? "Members at the first seed" : "Members");
    const whole = points.bagging?.[isMean ? "scores" : "first_scores"] ?? ["–", "–"];
    const columns = [
      [size, asked ? "asked" : size === 1 ? "member" : "members", `All ${data.members.names.length.toLocaleString("en")}:`],
      [scores[0], "selection", whole[0]],
      [scores[1], "test", whole[1]],
    ];
    root.querySelectorAll(".numbers p").forEach(({ children }, i) => columns[i].forEach((text, line) => write(children[line], text)));
    const isWeighted = new Set(weights).size > 1;
    for (const button of find(".members").children) {
      const place = members.indexOf(Number(button.value));
      button.ariaPressed = place >= 0;
      button.classList.toggle("against", weights[place] < 0);
      button.style.setProperty("--weight", `${isWeighted ? 100 * Math.abs(weights[place] ?? 0) : 0}%`);
    }
    find(".pool").hidden = Boolean(asked);
    find(".exit").hidden = !asked;
    if (asked) this.drawExit(points[shown]);
    root.dataset.point = shown;
  }

  drawExit(point) {
    const { arrivals, find } = this;
    const view = { point, arrivals, row: this.position.row ?? arrivals.row };
    for (const [svg, shapes] of [[find(".rows"), rowShapes], [find(".arrivals"), arrivalShapes]]) {
      const size = this.sizes.get(svg);
      if (size?.width) paint(svg, shapes(view, size.width, size.height));
    }
    const [{ children: [title, note] }, nAsked] = [find(".arrivals").previousElementSibling, point.asked[arrivals.row]];
    const { member, leader } = arrivals.votes[nAsked - 1];
    write(title, `Test row ${arrivals.row + 1}`);
    write(note, `${leader ? `“${leader}” wins` : "No answer"} after ${count(nAsked, "vote")}`);
    note.title = `The truth is “${arrivals.truth}”. The last member asked is ${member}.`;
  }
}

/** The share of rows that these members' vote gets right. A tie goes to the first class. */
function accuracyOf(members, { votes, truth, n_classes }) {
  const right = truth.filter((answer, row) => {
    const tally = new Uint16Array(n_classes); // an abstention falls past its end
    for (const member of members) tally[votes[member].charCodeAt(row) - 48]++;
    return tally[answer] && tally.indexOf(Math.max(...tally)) === answer;
  });
  return right.length / truth.length;
}
