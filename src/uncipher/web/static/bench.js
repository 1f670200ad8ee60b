// The workbench's state and all that can be done to it. It tells the page when to redraw, and touches no element.

import { ask, search } from "./api.js";
import { Shown } from "./model.js";
import { EMPTY, History, fromFile } from "./work.js";

const TYPING_PAUSE = 250; // milliseconds before a text that is being typed is read
const VIEWS_KEPT = 12;

export class Bench {
  history = new History();
  shown = null;
  cursor = Number(sessionStorage.getItem("cursor"));
  running = null; // {id, controller, fraction, draft}
  message = "";
  #views = []; // {text, reading, options, locks, view}, the newest first
  #wanted = null;
  #typing = false;
  #redraw;
  #limit;

  constructor(redraw, limit) {
    [this.#redraw, this.#limit] = [redraw, limit];
  }

  get state() {
    return this.history.state;
  }

  get reading() {
    const { result, chosen } = this.state;
    return this.running?.draft?.result.readings[0] ?? result?.readings[chosen] ?? null;
  }

  // What the server needs to set the text against the key.
  request(state = this.state, reading = this.reading) {
    const { format, word_breaks } = reading ? { format: null, ...reading } : state.options;
    const locks = state === this.state && this.ready ? this.shown.locks : state.locks;
    return { text: state.text, key: reading?.key, guesses: reading?.guesses, format, word_breaks, locks };
  }

  report(error) {
    this.message = error.message;
    this.#redraw();
  }

  change(changes, { amend = false, pause = 0 } = {}) {
    this.history.change(changes, amend);
    this.#typing = pause > 0;
    this.message = this.history.kept ? "" : "the browser has no room to keep this work through a reload; use Save";
    this.refresh(pause);
  }

  step(direction) {
    this.abandon();
    this.history.go(direction);
    [this.message, this.#typing] = ["", false];
    this.refresh();
  }

  move(position) {
    this.cursor = Math.min(Math.max(position, 0), this.shown.length - 1);
    sessionStorage.setItem("cursor", this.cursor);
    this.#redraw();
  }

  // Draw at once with the view at hand, and fetch a better one if the state calls for it.
  refresh(pause = 0) {
    const { text, options, locks } = this.state;
    const reading = this.reading;
    // Under a table a lock changes only its own entry, which the page can show by itself.
    const turning = reading && !reading.key.table && !reading.key.tables && this.state.edited && !this.running;
    const wanted = { text, reading, options: reading ? null : options, locks: turning ? locks : null };
    const fits = (one, names) => names.every((name) => one[name] === wanted[name]);
    const exact = this.#views.find((one) => fits(one, Object.keys(wanted)));
    const view = (exact ?? this.#views.find((one) => fits(one, ["text", "reading"])))?.view;
    this.#wanted = wanted;
    if (view || !text.trim()) this.shown = view ? new Shown(view, locks) : null;
    if (view) this.cursor = Math.min(this.cursor, this.shown.length - 1);
    this.#redraw();
    if (!exact && text.trim()) setTimeout(() => wanted === this.#wanted && this.#fetchView(wanted), pause);
  }

  // Whether what is drawn is this state's text, so that a position means the same in both.
  get ready() {
    return this.#views.some(
      (one) => one.view === this.shown?.view && one.text === this.state.text && one.reading === this.reading,
    );
  }

  async #fetchView(wanted) {
    const { confidence, doubtful } = wanted.reading ?? {};
    try {
      this.#keep({
        ...wanted,
        view: await ask("align", { ...this.request(), confidence, doubtful, ...(!wanted.locks && { locks: [] }) }),
      });
      if (wanted === this.#wanted) this.refresh();
    } catch (error) {
      if (wanted !== this.#wanted) return;
      if (!this.ready) this.shown = null;
      this.report(this.#typing ? { message: "" } : error);
    }
  }

  #keep(entry) {
    this.#views = [entry, ...this.#views].slice(0, VIEWS_KEPT);
  }

  // The text is "opened" as new work, "replaced" in its box, or "edited" there.
  setText(text, how = "opened") {
    if (text.length > this.#limit) {
      return this.report(
        new Error(
          `the workbench takes up to ${this.#limit.toLocaleString("en")} characters; for more, use \`uncipher solve\``,
        ),
      );
    }
    this.abandon();
    const { options, result } = this.state;
    const typing = { amend: how !== "opened" && this.#typing, pause: how === "opened" ? 0 : TYPING_PAUSE };
    if (how === "edited" && text.trim()) {
      // The key and the locks stay. What went by position doesn't.
      const readings = result?.readings.map((reading) => ({ ...reading, doubtful: [], guesses: {} }));
      this.change({ text, result: result && { ...result, readings }, edited: Boolean(result) }, typing);
    } else {
      const kept =
        how === "opened" ? { time_limit: options.time_limit } : { ...options, ...(this.state.text && { crib: "" }) };
      this.cursor = 0;
      this.change({ ...EMPTY, text, options: { ...EMPTY.options, ...kept } }, typing);
    }
    return true;
  }

  // A reading of other symbols or word breaks has no use for the old key.
  setOption(name, value) {
    const options = { ...this.state.options, [name]: value };
    const reread = (name === "format" || name === "word_breaks") && value !== this.shown?.view[name];
    const stale = reread && !(value === null && this.#wasAuto(name));
    if (stale) this.abandon();
    this.change({ options, ...(stale && { result: null, chosen: 0 }) });
  }

  // Whether the result was found with this option left open.
  #wasAuto(name) {
    return this.state.result?.options?.[name] === null;
  }

  async open(file) {
    const { text } = await ask("decode", file);
    const saved = fromFile(text);
    if (!text.trim()) throw new Error(`${file.name} is empty`);
    if (!saved) return this.setText(text) && this.solve();
    if (saved.text.trim()) await ask("align", this.request(saved, saved.result?.readings[saved.chosen] ?? null));
    this.abandon();
    this.cursor = 0;
    this.change(saved);
  }

  // Lock meanings from the cursor on. A null keeps what is shown.
  lock(meanings, advance = true) {
    if (!this.ready) return;
    if (this.shown.view.turning && meanings.some((meaning) => meaning !== null && !/^\p{L}$/u.test(meaning))) {
      return this.report(new Error("under this family a symbol is always one letter"));
    }
    const alone = this.state.options.cipher === "simple";
    let shown = this.shown;
    for (const [offset, meaning] of meanings.slice(0, shown.length - this.cursor).entries()) {
      const letter = meaning ?? shown.letter(this.cursor + offset);
      if (letter !== "_" && letter !== "?")
        shown = new Shown(shown.view, shown.with(this.cursor + offset, letter, alone));
    }
    if (advance) this.cursor = Math.min(this.cursor + meanings.length, shown.length - 1);
    sessionStorage.setItem("cursor", this.cursor);
    this.setLocks(shown.locks);
  }

  unlock() {
    if (this.ready && this.shown.lock(this.cursor)) this.setLocks(this.shown.without(this.cursor));
  }

  // A search that is running wouldn't honour the new locks, so it ends, and its reading so far stays.
  setLocks(locks) {
    const drafted = this.#drafted;
    this.abandon();
    this.change({ locks, edited: true, ...drafted });
  }

  get #drafted() {
    const draft = this.running?.draft;
    return draft && { result: { ...draft.result, stopped: "interrupt" }, chosen: 0 };
  }

  // The state with the reading that is on the screen, even in the middle of a search.
  get snapshot() {
    return { ...this.state, ...this.#drafted };
  }

  leave() {
    if (this.#drafted) this.history.change(this.#drafted);
    this.history.keepLatest();
  }

  stop() {
    if (this.running) ask("stop", { id: this.running.id }).catch((error) => this.report(error));
  }

  abandon() {
    this.running?.controller.abort();
    this.running = null;
  }

  async solve() {
    if (this.state.locks.length && !this.ready) await this.#fetchView(this.#wanted);
    const { text, options, result } = this.state;
    const locks = this.ready ? this.shown.locks : [];
    if (!text.trim()) return this.report(new Error("paste a cipher first, or pick an example"));
    const { crib, ...given } = options;
    // Without new locks, the same seed would only give the same answer.
    const seed = result ? (result.seed ?? 0) + 1 : 0;
    const format = locks.length && this.shown ? this.shown.view.format : given.format;
    this.abandon();
    const running = (this.running = { id: crypto.randomUUID(), controller: new AbortController(), fraction: 0 });
    [this.message, this.#typing] = ["", false];
    this.#redraw();
    try {
      const request = { id: running.id, text, ...given, format, locks, seed, cribs: crib.trim() ? [crib] : [] };
      for await (const line of search(request, running.controller.signal)) {
        if (running !== this.running) return;
        running.fraction = line.fraction ?? 0;
        if (line.view) {
          this.#keep({ text, reading: line.result.readings[0], options: null, locks: null, view: line.view });
          running.draft = line;
        }
        if (line.done) {
          this.running = null;
          this.change({ result: { ...line.result, seed, options }, chosen: 0, edited: false });
        } else this.refresh();
      }
    } catch (error) {
      if (running !== this.running) return;
      [this.running, this.message] = [null, error.message];
      this.refresh();
    }
  }
}
