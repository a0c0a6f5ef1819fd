// One of the two charts. `side` is 0 for the selection rows and 1 for the test rows.

const SYMBOLS = {
  circle: disc(6),
  square: box(-5.5, -5.5, 11, 11),
  diamond: "M0-8 8 0 0 8-8 0z",
  "triangle-up": "M0-8 8 6H-8z",
  "triangle-down": "M0 8 8-6H-8z",
  cross: "M-2.5-7h5v4.5H7v5H2.5V7h-5V2.5H-7v-5h4.5z",
  x: "M-7-4l3-3 4 4 4-4 3 3-4 4 4 4-3 3-4-4-4 4-3-3 4-4z",
  hexagon: "M0-8 7-4v8L0 8-7 4v-8z",
  star: STAR,
};
const BY_HAND = "by-hand";
const NAMES_WIDTH = 112;
const LONGEST_NAME = 17;

const shortened = (text) => (text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text);
const nameOf = ({ label }) => shortened(label.replace(/ \(after .*\)/, "*"));

/** A scale that holds these values, and its ticks. One far-off value would squeeze a linear one. */
function axisFor({ name, is_share }, values, pixels, most) {
  const [low, high] = extent(values);
  if (name === "size" || (name === "log_loss" && low > 0 && high > 4 * low)) {
    const margin = name === "size" ? 0 : 0.05;
    const along = scale([Math.log10(low) - 0.05, Math.log10(Math.max(high, 2 * low)) + margin], pixels);
    const round = range(-4, 4).flatMap((power) => [1, 2, 5].map((digit) => Number(`${digit}e${power}`)));
    const ticks = name === "size" ? [1, 2, 3, 5, 10, 25, 50, 100, 250, 1000].filter((size) => 1.45 * size < high) : round;
    const within = [...ticks, ...(name === "size" ? [high] : [])].filter((tick) => low <= tick && tick <= high);
    return { to: (value) => along(Math.log10(Math.max(value, low / 2))), ticks: within, format: plainNumber };
  }
  const [limits, ticks] = axisOf(values, most);
  return { to: scale(limits, pixels), ticks, format: is_share ? roundPercent : plainNumber };
}

/** One chart as it is put together. Side by side, two share their ticks and a column of names. */
class Chart {
  layers = { axes: [], bands: [], lines: [], stops: [], markers: [], names: [] };
  named = [];

  constructor({ data, points, shown }, side, { width, height }, isAlone) {
    Object.assign(this, { data, points, shown, side, hasTicks: isAlone || side === 0, hasNames: !isAlone && side === 1, isAlone });
    this.frame = { left: this.hasTicks ? 42 : 8, right: width - (this.hasNames ? NAMES_WIDTH : isAlone ? 10 : 22), top: 6, bottom: height - (isAlone ? 36 : 22) };
    this.isBySize = data.axes[0].name === "size";
    this.drawn = Object.keys(points).filter((name) => this.placeOf(name) && (points[name].marked || this.isOnCurve(name) || name === shown));
    if (!this.drawn.length) return;
    this.addAxes();
    const room = (name, pixels, weight) => ({ ...around(this.at(name), pixels, pixels), weight });
    this.taken = this.drawn.map((name) => (points[name].marked ? room(name, 24, 10) : room(name, 12, 1)));
    if (data.band?.[side].length) this.addBand(data.band[side]);
    for (const series of Object.keys(data.series)) this.addSeries(series);
    for (const name of this.drawn) this.addPoint(name);
    this.addNames();
  }

  get shapes() {
    return Object.values(this.layers).flat();
  }

  placeOf = (name) => this.points[name].places[this.side];
  isOnCurve = (name) => this.data.series[this.points[name].series].curve.includes(name);
  /** An even vote can tie, and a line through such sizes would be all teeth. */
  canTie = (size) => this.data.can_tie && size % 2 === 0 && size < this.data.members.names.length;
  at = (name) => [this.x(this.placeOf(name)[0]), this.y(this.placeOf(name)[1])];
  tint = (series, more = "") => ({ style: `--color: ${this.data.series[series].color};${more}` });

  /** Both charts take in the points of both, so that their axes are the same. */
  addAxes() {
    const { data, frame: { left, right, top, bottom } } = this;
    const places = Object.values(this.points).flatMap((point) => point.places).filter(Boolean);
    const widths = [...places.map(([x]) => x), ...(this.isBySize ? [1, data.members.names.length] : [])];
    // A few random members can be so poor that they would squeeze all else into a strip.
    const random = (data.band ?? []).flat().filter(([size]) => size >= 5).map(([, , mean]) => mean);
    const heights = [...places.flatMap(([, y, , sd]) => [y - sd, y + sd]), ...random];
    const across = axisFor(data.axes[0], widths, [left, right], (right - left) / 60);
    const up = axisFor(data.axes[1], heights, [bottom, top + 24], Math.max(bottom / 42, 5));
    this.x = across.to;
    this.y = (value) => Math.min(Math.max(up.to(value), top), bottom);
    this.layers.axes.push(
      ...up.ticks.map((tick, i) => shape(`grid ${i}`, `M${left} ${up.to(tick)}H${right}`, "grid")),
      ...(this.hasTicks ? up.ticks : []).map((tick, i) => label(`up ${i}`, left - 7, up.to(tick), up.format(tick), "end")),
      ...across.ticks.map((tick, i) => label(`across ${i}`, this.x(tick), bottom + 13, across.format(tick), "middle")),
      ...(this.hasNames ? [label("across", right + 18, bottom + 13, shortened(data.axes[0].title))] : []),
      ...(this.isAlone ? [label("across", (left + right) / 2, bottom + 28, data.axes[0].title, "middle")] : []),
    );
  }

  /** `edges` are [across, low, high]. */
  addArea(series, edges, style = "band") {
    const edge = (which) => edges.map((each) => [this.x(each[0]), this.y(each[which])]);
    this.layers.bands.push(shape(`${series} band`, `${through([...edge(1), ...edge(2).reverse()])}z`, style, this.tint(series)));
  }

  addBand(sizes) {
    const band = sizes.filter(([size]) => !this.canTie(size));
    this.addArea("random", band.map(([size, low, , high]) => [size, low, high]));
    const [size, low, mean, high] = band[Math.min(1, band.length - 1)];
    const lowerEdge = Math.max(this.y(low), this.y(high));
    this.named.push({ series: "random", text: "Random subsets", end: [this.x(size), (this.y(mean) + lowerEdge) / 2], reach: 0 });
  }

  addSeries(series) {
    const { points, layers, frame: { left, right } } = this;
    const { curve, level, dash } = this.data.series[series];
    if (level && this.isBySize && this.drawn.includes(series)) {
      const [, height] = this.at(series);
      layers.bands.push(shape(`${series} level`, `M${left} ${height}H${right}`, `level ${dash}`, this.tint(series)));
      const name = { series, pick: series, text: nameOf(points[series]) };
      this.keepClear([[left, height], [right, height]]);
      this.named.push(this.isAlone ? { ...name, end: [left + 30, height], reach: 11 } : { ...name, end: [right, height], order: height, isLast: true });
    }
    const along = curve.filter((name) => this.drawn.includes(name));
    const joined = along.filter((name) => !this.canTie(points[name].members?.length));
    if (!joined.length) return;
    const places = joined.map(this.placeOf);
    const state = points[this.shown]?.series === series ? "on" : "";
    if (places.some(([, , , sd]) => sd)) this.addArea(series, places.map(([x, y, , sd]) => [x, y - sd, y + sd]), `band spread ${state}`);
    const style = `curve ${series === "frontier" ? "thin" : ""} ${state}`;
    layers.lines.push(shape(`${series} curve`, through(joined.map(this.at)), style, this.tint(series)));
    for (const name of along) {
      const isJoined = joined.includes(name);
      layers.stops.push(dot(`stop ${name}`, ...this.at(name), isJoined ? 2.5 : 1.8, isJoined ? "stop" : "stop even", this.tint(series)));
    }
    // Curves meet at the whole pool, so their names stand in the order in which they come to it.
    const [end, late] = [this.at(joined.at(-1)), this.at(joined[Math.floor(0.85 * (joined.length - 1))])];
    const [text, isLast] = [nameOf(points[joined[0]]), this.isBySize && end[0] >= right];
    this.keepClear(joined.map(this.at));
    this.named.push(isLast && this.isAlone ? { series, text, end: late } : { series, text, end, order: late[1], isLast });
  }

  /** Keep names off a line through these places. */
  keepClear(places) {
    places.slice(1).forEach(([toX, toY], i) => {
      const [x, y] = places[i];
      const steps = Math.ceil(Math.hypot(toX - x, toY - y) / 8);
      for (const step of range(0, steps)) {
        this.taken.push({ ...around([x + ((toX - x) * step) / steps, y + ((toY - y) * step) / steps], 8, 4), weight: 1.5 });
      }
    });
  }

  addPoint(name) {
    const { layers, x, y } = this;
    const { series, marked, ringed } = this.points[name];
    const { symbol, level } = this.data.series[series];
    const [left, top] = this.at(name);
    const moved = this.tint(series, `transform: translate(${left}px, ${top}px)`);
    if (ringed) layers.stops.push(dot(`ring ${name}`, left, top, marked ? 10 : 5.5, "ring"));
    if (name === this.shown) {
      layers.bands.push(shape("cursor", `M${left} ${top}V${this.frame.bottom + 3}`, "cursor"));
      layers.markers.unshift(shape("halo", disc(12), "halo", moved));
    } else if (!marked) return;
    const [across, up, acrossSd, upSd] = this.placeOf(name);
    const cross = `M${left} ${y(up - upSd)}V${y(up + upSd)}M${x(across - acrossSd)} ${top}H${x(across + acrossSd)}`;
    layers.lines.push(shape(`whisker ${name}`, cross, "whisker", this.tint(series)));
    layers.markers.push(shape(`marker ${name}`, SYMBOLS[this.isOnCurve(name) ? "circle" : symbol], series === BY_HAND ? "marker by-hand" : "marker", moved));
    if (marked && !(level && this.isBySize)) this.named.unshift({ series, pick: name, text: nameOf(this.points[name]), end: [left, top] });
  }

  /** What runs to the right edge is named there, and all else where it lies. */
  addNames() {
    const { frame, layers } = this;
    const add = ({ series, pick, text, end }, [x, y], style, leadsTo) => {
      const key = `${series} ${pick}`;
      if (leadsTo) layers.lines.push(shape(`leader ${key}`, through([end, leadsTo]), "leader", this.tint(series)));
      layers.names.push([`name ${key}`, "text", { x, y, class: `name ${style}`, "data-pick": pick ?? "", ...this.tint(series) }, text]);
    };
    const last = this.named.filter(({ isLast }) => isLast && this.hasNames).sort((one, other) => one.end[1] - other.end[1] || one.order - other.order);
    const levels = spaced(last.map(({ end }) => end[1]), frame.top + 4, frame.bottom - 4);
    last.forEach((name, i) => add(name, [frame.right + 18, levels[i]], "", [frame.right + 15, levels[i]]));
    for (const name of this.named.filter(({ isLast }) => !isLast)) {
      const { middle, nearest } = besides(name, { ...frame, top: 0, right: frame.right + 10 }, this.taken);
      add(name, middle, name.reach === 0 ? "middle" : "middle note", nearest);
    }
  }
}
