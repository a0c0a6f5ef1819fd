// The lattice's player, which plays a trace of lattice_trace.py. The thing picked is a subset,
// known by its members' indices, as in "0 2 4".

class Player extends Playback {
  hovered = null;

  constructor(root) {
    super(root, { ".lattice": latticeShapes, ".ring": ringShapes, ".counts": countShapes });
    this.find(".ring").addEventListener("click", ({ target }) => {
      // Only a server can score a subset that the trace does not hold.
      if (target.dataset.member && this.report) this.toggle(Number(target.dataset.member));
    });
    const hover = (key) => {
      this.hovered = key;
      this.draw();
    };
    this.find(".lattice").addEventListener("pointerover", ({ target }) => hover(target.dataset.pick ?? null));
    this.find(".lattice").addEventListener("pointerleave", () => hover(null));
  }

  /** `linked` is the picked subset with its ancestors, which a large lattice's trace may lack. */
  load({ trace, linked = [] }) {
    if (trace !== this.json) [this.json, this.trace] = [trace, JSON.parse(trace)];
    this.nodes = new Map([...this.trace.nodes, ...linked].map((node) => [node.key, node]));
    this.last = this.total = this.trace.steps.length - 1;
  }

  seek({ level = "1", phase = null, node = null }) {
    const at = (wanted) => this.trace.steps.findIndex((step) => step.level === level && step.phase === wanted);
    this.t = Math.max(at(phase) < 0 ? at(null) : at(phase), 0);
    this.picked = node?.join(" ") ?? null;
  }

  get position() {
    const { level, phase } = this.trace.steps[this.now];
    return { level, phase, node: this.picked?.split(" ") ?? null };
  }

  get choices() {
    const { size } = this.trace.steps[this.now];
    const built = this.trace.nodes.filter((node) => node.members.length === size && node.fate !== "skipped");
    return built.sort((a, b) => b.hits - a.hits).map((node) => node.key);
  }

  improvesAt(t) {
    return this.trace.steps[t].best !== this.trace.steps[t - 1].best;
  }

  /** A subset is picked for one step. */
  rest(t, picked = t === this.now ? this.picked : null, asked = true) {
    super.rest(t, picked, asked);
  }

  play() {
    this.picked = null;
    super.play();
  }

  toggle(member) {
    const members = new Set(this.picked?.split(" ").map(Number) ?? this.view.best.at(-1).members);
    if (!members.delete(member)) members.add(member);
    this.rest(this.now, [...members].sort((a, b) => a - b).join(" ") || null);
  }

  /** A subset, after its most accurate parent, after that one's, down to a single member. */
  ancestry(key) {
    const node = this.nodes.get(key);
    return node ? [...this.ancestry(node.parents[0]), node] : [];
  }

  get view() {
    const { trace, nodes } = this;
    const step = trace.steps[this.now];
    return { trace, nodes, step, best: this.ancestry(step.best), shown: this.ancestry(this.hovered ?? this.picked) };
  }

  words({ trace, step, best, shown }) {
    const ancestry = shown.length ? shown : best;
    const { members, hits, test_accuracy: onTest, about } = ancestry.at(-1);
    const [whole, wholeOnTest] = trace.whole_pool;
    const accuracy = (rowsRight) => percent(rowsRight / trace.selection_rows);
    const joined = additions(ancestry).map((added, i) => `${added.map((m) => trace.members[m]).join(", ")} (${accuracy(ancestry[i].hits)})`);
    return {
      story: step.story,
      title: trace.is_whole ? "The whole lattice" : "The climb",
      optimumName: step.level === "result" ? `★ ${trace.optimum_name}` : "",
      barsNote: trace.is_whole ? "" : "Bars count subsets; dots are a sample.",
      pairsNote: trace.pairs.length < trace.n_pairs ? `the first ${trace.pairs.length}` : "",
      countsTitle: step.level === "result" ? "The whole search" : step.title,
      name: `${shown.length ? count(members.length, "member") : "Best so far"}: ${accuracy(hits)}${onTestRows(onTest)}`,
      about: shown.length ? about : `All ${trace.members.length}: ${percent(whole)}${onTestRows(wholeOnTest)}. Click a subset to light its ancestry.`,
      ancestry: joined.join(" → add "),
    };
  }

  get clock() {
    return this.trace.steps[this.now].title;
  }
}
