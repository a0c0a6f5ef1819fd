// The controls and keys of every player. Playing costs the server nothing: it hears only where
// the player rests.

const KEYS = {
  " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", Home: "rewind", End: "end",
  i: "improvement", b: "birth", ArrowUp: "previousPick", ArrowDown: "nextPick", Escape: "release",
};
const DETAIL_INTERVAL_MS = 120; // at speed, tables and words change no faster than this
const REPORT_DELAY_MS = 300;

/**
 * A timeline from 0 to `total`, known as far as `last`, and one picked thing. A subclass gives
 * those two, `load`, `seek`, `position`, `choices`, `improvesAt`, `view`, `words` and `clock`.
 */
class Playback {
  t = 0;
  picked = null;
  playing = false;
  startsWhenSeen = false;
  sizes = new Map();

  /** `panels` has a function of shapes for each picture; the `lively` ones are drawn on every step. */
  constructor(root, panels, lively = Object.keys(panels)) {
    Object.assign(this, { root, panels, lively, find: (selector) => root.querySelector(selector) });
    root.addEventListener("click", ({ target }) => this.act(target.closest("[data-action]")?.dataset.action));
    // Not on click: a moving shape is gone from under the pointer before the button comes up.
    root.addEventListener("pointerdown", ({ target }) => {
      if (target.dataset.pick) this.rest(this.now, target.dataset.pick);
    });
    root.addEventListener("keydown", (event) => this.press(event));
    this.find("input").addEventListener("input", ({ target }) => this.rest(Number(target.value)));
    onSlide(this.find(".track"), (clientX) => {
      const { left, right } = this.find(".track").getBoundingClientRect();
      this.rest(Math.min(Math.max(Math.round(scale([left, right], [0, this.total])(clientX)), 0), this.total));
    });

    const resizes = new ResizeObserver((entries) => {
      for (const { target, contentRect } of entries) this.sizes.set(target, contentRect);
      this.draw();
    });
    for (const selector of Object.keys(panels)) resizes.observe(this.find(selector));
    new IntersectionObserver(
      (entries) => {
        this.seen = entries.at(-1).isIntersecting;
        this.startIfSeen();
      },
      { threshold: 0.3 },
    ).observe(this.find(lively[0]));
  }

  /** Take what Python sent: a trace, perhaps longer than before, and perhaps a new place to be. */
  receive(data, report) {
    this.report = report;
    for (const [name, color] of Object.entries(data.colors)) this.root.style.setProperty(`--${name}`, color);
    this.load(data);
    if (data.cue.serial !== this.serial) {
      clearTimeout(this.reportTimer);
      Object.assign(this, { serial: data.cue.serial, playing: false });
      this.seek(data.cue.position);
      this.startsWhenSeen &&= !matchMedia("(prefers-reduced-motion: reduce)").matches;
    }
    this.startIfSeen();
    this.draw();
  }

  /** The step on show. A link can name one that the search has yet to reach. */
  get now() {
    return Math.min(this.t, this.last);
  }

  /** Where each jump would lead, or undefined if nowhere. */
  get jumps() {
    const { now, last } = this;
    return {
      rewind: 0,
      back: now > 0 ? now - 1 : undefined,
      forward: now < last ? now + 1 : undefined,
      end: last,
      improvement: this.next((t) => this.improvesAt(t)),
    };
  }

  /** The first later step that passes the test, if any does. */
  next(test) {
    return range(this.now + 1, this.last + 1).find(test);
  }

  act(action) {
    const { jumps, now } = this;
    if (jumps[action] !== undefined) this.rest(jumps[action]);
    else if (action === "toggle") this.playing ? this.rest(now) : this.play();
    else if (action === "release") this.rest(now, null);
    else if (action === "previousPick") this.pickNeighbour(-1);
    else if (action === "nextPick") this.pickNeighbour(1);
  }

  press(event) {
    const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const isOwnKey = event.target.matches("select") || (event.key === " " && event.target.matches("button"));
    if (!action || isOwnKey || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.act(action);
  }

  pickNeighbour(direction) {
    const { choices } = this;
    const at = choices.indexOf(this.picked);
    this.rest(this.now, choices.at(at < 0 ? Math.min(direction, 0) : (at + direction) % choices.length));
  }

  /** `asked` is false where playing ran to its end, which the Back button should not undo. */
  rest(t, picked = this.picked, asked = true) {
    Object.assign(this, { t, picked, playing: false, startsWhenSeen: false });
    this.draw();
    this.tell(asked);
  }

  tell(asked) {
    clearTimeout(this.reportTimer);
    const message = { position: this.position, serial: this.serial, asked };
    this.reportTimer = setTimeout(() => this.root.isConnected && this.report?.(message), REPORT_DELAY_MS);
  }

  startIfSeen() {
    if (this.startsWhenSeen && this.seen) this.play({ quietly: true });
  }

  play({ quietly = false } = {}) {
    const restarts = this.t >= this.total;
    Object.assign(this, { t: restarts ? 0 : this.now, playing: true, startsWhenSeen: false });
    if (!quietly) this.tell(true);
    let [then, due] = [performance.now(), quietly || restarts ? 0 : 0.9];
    const tick = (time) => {
      if (!this.playing || !this.root.isConnected) return;
      due += (Math.min(Math.max(time - then, 0), 250) / 1000) * this.rate;
      then = time;
      this.request = requestAnimationFrame(tick);
      if (due >= 1) this.advance(Math.floor(due));
      due %= 1;
    };
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(tick);
    this.draw();
  }

  /** Steps a second. */
  get rate() {
    return Number(this.find(".speed").value);
  }

  /** Where playing ends. */
  get stop() {
    return this.total;
  }

  /** How long a shape takes to reach its new place. At speed, gliding would only blur. */
  get glideSeconds() {
    if (!this.playing) return 0.3;
    return this.rate > 12 ? 0 : 0.8 / Math.ceil(this.rate);
  }

  advance(steps) {
    const { stop } = this;
    this.t = Math.min(this.t + steps, this.last, stop);
    if (this.t === stop) this.rest(stop, this.picked, false);
    else this.draw({ details: performance.now() - this.detailsDrawn > DETAIL_INTERVAL_MS });
  }

  draw({ details = true } = {}) {
    const { root, find, playing } = this;
    if (!this.trace) return;
    const { view } = this;
    root.classList.toggle("playing", playing);
    root.dataset.step = this.now;
    find(this.lively[0]).style.setProperty("--glide", `${this.glideSeconds}s`);
    for (const selector of details ? Object.keys(this.panels) : this.lively) {
      const svg = find(selector);
      const size = this.sizes.get(svg);
      if (size?.width) paint(svg, this.panels[selector](view, size.width, size.height));
    }
    if (!details) return;
    this.detailsDrawn = performance.now();
    this.drawControls(view);
    find(".story").ariaLive = playing ? "off" : "polite";
    for (const [slot, text] of Object.entries(this.words(view))) write(find(`[data-slot=${slot}]`), text);
  }

  drawControls() {
    // Not `disabled`, which would drop the keyboard's focus.
    for (const [action, goal] of Object.entries(this.jumps)) {
      this.button(action)?.setAttribute("aria-disabled", goal === undefined);
    }
    this.button("toggle").ariaLabel = this.playing ? "Pause" : "Play";
    this.button("release").hidden = this.picked === null;
    Object.assign(this.find("input"), { max: this.total, value: this.now });
    write(this.find(".clock"), this.clock);
  }

  button(action) {
    return this.find(`[data-action=${action}]`);
  }
}

/** Call `follow` as a pointer slides along the element, or taps it. One that scrolls past is ignored. */
function onSlide(element, follow, end = () => {}) {
  let start = null;
  let isSliding = false;
  element.addEventListener("pointerdown", (event) => {
    if (event.target.matches("input")) return; // a slider follows a mouse by itself
    [start, isSliding] = [event, false];
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (!element.hasPointerCapture(pointerId)) return;
    isSliding ||= Math.abs(clientX - start.clientX) > Math.max(Math.abs(clientY - start.clientY), 6);
    if (isSliding) follow(clientX);
  });
  element.addEventListener("pointerup", ({ pointerId, clientX }) => {
    if (!element.hasPointerCapture(pointerId)) return;
    follow(clientX);
    end();
  });
  element.addEventListener("pointercancel", () => start && isSliding && end());
}

/** Streamlit calls this whenever the data changes. A saved page calls it once, with no listener. */
export default function show({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".player");
  root.player ??= new Player(root);
  root.player.receive(data, setStateValue && ((message) => setStateValue("report", message)));
}
