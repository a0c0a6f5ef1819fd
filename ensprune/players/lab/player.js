// The lab. The whole sweep is in the browser, so turning the dial costs the server nothing.

const CHARTS = { ".errors": errorShapes, ".terms": termShapes, ".path": pathShapes };
const MAP_PIXELS = 288;
const ONWARD = "st-key-lab_onward";

class Player {
  sizes = new Map();

  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    for (const [side, pixels] of Object.entries(MARGIN)) root.style.setProperty(`--${side}`, `${pixels}px`);
    root.addEventListener("input", ({ target: { name, value } }) => {
      this.turn({ [name]: name === "value" ? this.data.values[value] : value });
    });
    root.addEventListener("change", () => this.tell());

    const follow = (clientX) => {
      const { left, right } = this.find(".errors").getBoundingClientRect();
      const last = this.data.ticks.length - 1;
      const place = scale([left + MARGIN.left, right - MARGIN.right], [0, last])(clientX);
      this.turn({ value: this.data.values[Math.min(Math.max(Math.round(place), 0), last)] });
    };
    for (const part of [".errors", ".track"]) onSlide(this.find(part), follow, () => this.tell());
    addEventListener("click", (event) => this.holdLink(event), { capture: true });

    const resizes = new ResizeObserver((entries) => {
      for (const { target, contentRect } of entries) this.sizes.set(target, contentRect);
      this.draw();
    });
    for (const selector of Object.keys(CHARTS)) resizes.observe(this.find(selector));
  }

  /** Take what the server sent: more trials, another sweep, or a new place to be. */
  receive({ lab, cue }, report) {
    this.report = report;
    if (lab !== this.json) {
      [this.json, this.data] = [lab, JSON.parse(lab)];
      this.furnish();
    }
    if (cue.serial !== this.serial) {
      clearTimeout(this.reportTimer);
      Object.assign(this, cue);
    }
    this.draw();
  }

  turn(change) {
    this.position = { ...this.position, ...change };
    this.draw();
  }

  /** At once after a pointer, since a click on a button may follow; keys come in runs. */
  tell() {
    clearTimeout(this.reportTimer);
    const delay = this.root.matches(":has(.dial:focus-visible)") ? REPORT_DELAY_MS : 0;
    this.reportTimer = setTimeout(() => this.report?.({ position: this.position, serial: this.serial, asked: true }), delay);
  }

  /** The server makes the link to Overview. A click waits until it is made for the dial as it is now. */
  holdLink(event) {
    if (!this.root.isConnected || !event.target.closest(`[class*=${ONWARD}] a`)) return;
    const current = () => {
      const link = document.querySelector(`.${ONWARD}_${this.position.loss}_${this.position.measure} a`);
      const value = link && new URL(link.href).searchParams.get(this.data.parameter);
      return value === this.data.values[this.place].toLowerCase() ? link : null;
    };
    if (current()) return;
    event.preventDefault();
    event.stopPropagation();
    this.waiting?.disconnect();
    this.waiting = new MutationObserver(() => {
      if (this.root.isConnected && !current()) return;
      this.waiting.disconnect();
      if (!current()?.hasAttribute("disabled")) current()?.click();
    });
    this.waiting.observe(document.body, { subtree: true, childList: true, attributeFilter: ["class", "href"] });
  }

  /** Until it is turned, the dial rests on the best value so far. */
  get place() {
    const chosen = this.data.values.indexOf(this.position.value);
    return chosen < 0 ? (this.data.sweep?.best ?? 0) : chosen;
  }

  /** Set up what does not move with the dial. */
  furnish() {
    const { data, find } = this;
    for (const [name, color] of Object.entries(data.colors)) this.root.style.setProperty(`--${name}`, color);
    Object.assign(find(".dial"), { max: data.ticks.length - 1, ariaLabel: data.title });
    write(find(".legend"), data.legend);
    const picker = find("[name=measure]");
    if (!picker.length) picker.append(...Object.entries(data.measures).map(([name, { title }]) => new Option(title, name)));

    const { kind = "", title = "", note = "", names = [] } = data.pictures ?? {};
    write(find(".pictures b"), title);
    write(find(".pictures figcaption span"), note);
    find(".pictures .panel").className = `panel ${kind}`;
    find(".pictures .panel").replaceChildren(
      ...names.map((name) => {
        const picture = make("div", { className: "picture" });
        picture.append(make("canvas", { role: "img", ariaLabel: `${title}: ${name}` }), make("span", { textContent: name }));
        return picture;
      }),
    );
  }

  draw() {
    const { data, find } = this;
    if (!data) return;
    const view = { ...this.position, place: this.place };
    const { place, loss, measure } = view;
    for (const [selector, shapes] of Object.entries(CHARTS)) {
      const size = this.sizes.get(find(selector));
      if (size?.width) paint(find(selector), shapes(data, view, size.width, size.height));
    }
    Object.assign(find(".dial"), { value: place, ariaValueText: data.ticks[place] });
    find("[name=loss]").value = loss;
    find("[name=measure]").value = measure;
    write(find(".dial-title"), `${data.title}: ${data.ticks[place]}${place === data.sweep?.best ? " (best)" : ""}`);
    write(find(".story"), data.sweep?.stories[place] ?? "");
    const { test, pinned } = data;
    write(find(".others .test"), test ? `Test rows: members ${percent(test.member_loss[place])}, vote ${percent(test.loss[place])}` : "");
    write(find(".others .pinned"), pinned ? pinned.name + (pinned.shares_dial ? "" : " (on the path)") : "");
    for (const [box, name] of [[".sum", "zero_one"], [".account", loss]]) {
      for (const term of find(box).querySelectorAll("p")) {
        write(term.querySelector("b"), data.sweep?.words[name][term.className][place] ?? "–");
      }
    }
    this.root.querySelectorAll("canvas").forEach((canvas, i) => {
      drawPicture(canvas, data.pictures, data.pictures.frames[place][i], i === data.pictures.names.length - 1);
    });
    this.root.dataset.trials = data.sweep?.n_trials ?? 0;
  }
}

/** A frame is a grid, as a string for each line, whose characters index the palette from "0". */
function drawPicture(canvas, { palette, points }, lines, isVote) {
  const grid = new OffscreenCanvas(lines[0].length, lines.length);
  const pixels = new ImageData(grid.width, grid.height);
  const cells = lines.join("");
  const colors = new Uint32Array(Uint8Array.from(palette.flat()).buffer);
  new Uint32Array(pixels.data.buffer).set(Uint32Array.from(cells, (cell) => colors[cell.charCodeAt(0) - 48]));
  grid.getContext("2d").putImageData(pixels, 0, 0);

  [canvas.width, canvas.height] = points ? [MAP_PIXELS, MAP_PIXELS] : [grid.width, grid.height];
  const context = canvas.getContext("2d");
  context.imageSmoothingEnabled = false;
  context.drawImage(grid, 0, 0, canvas.width, canvas.height);
  for (const [x, y, code] of (isVote && points) || []) {
    context.fillStyle = `rgb(${palette[code].slice(0, 3)})`;
    context.beginPath();
    context.arc(x * MAP_PIXELS, y * MAP_PIXELS, 4.5, 0, 2 * Math.PI);
    context.fill();
  }
}
