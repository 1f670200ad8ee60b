// Drawing the workbench's state. Each part is redrawn only when what it shows has changed.

import { newest } from "./api.js";
import { statisticsPanel } from "./charts.js";
import { byId, counted } from "./dom.js";
import { showLetters, showSymbol } from "./inspector.js";
import { keyPanel, note, plaintextPanel, readingsPanel } from "./panels.js";
import { Sheet } from "./sheet.js";

const SETTLE = 90; // milliseconds without a change before the server is asked for more
const LETTERS = 6;

export const OPTIONS = {
  cipher: "cipher",
  lang: "lang",
  format: "format",
  word_breaks: "breaks",
  time_limit: "seconds",
  crib: "crib",
};
export const TABS = ["plaintext", "readings", "key", "statistics", "help"];
export const titled = (name) => name[0].toUpperCase() + name.slice(1);

export class Page {
  tab = sessionStorage.getItem("tab") ?? TABS[0];
  letters = [];
  #bench;
  #languages;
  #titles;
  #seen = new Map();
  #timers = new Map();
  #ask = { letters: newest("letters"), export: newest("export"), analyze: newest("analyze") };

  constructor(bench, about) {
    [this.#bench, this.#languages, this.#titles] = [bench, new Map(about.languages), about.titles];
    this.sheet = new Sheet(byId("sheet"), byId("rows"), byId("keys"), (position) => bench.move(position));
  }

  draw() {
    const bench = this.#bench;
    const { state, shown, cursor, running, message } = bench;
    if (this.#changed("text", state.text) || message) this.#setValue("text", state.text);
    if (this.#changed("options", state.options)) {
      for (const [name, id] of Object.entries(OPTIONS)) this.#setValue(id, String(state.options[name] ?? ""));
    }
    byId("message").hidden = !message;
    byId("message").textContent = message && `${message[0].toUpperCase()}${message.slice(1)}.`;
    byId("solve").textContent = running ? "Stop" : state.result ? "Solve again" : "Solve";
    byId("undo").disabled = !bench.history.can(-1);
    byId("redo").disabled = !bench.history.can(1);
    byId("save").disabled = !state.text;
    byId("desk").hidden = !shown;
    if (!shown) return;
    this.#status();
    if (this.#changed("sheet", shown.view, state.locks, cursor)) {
      this.sheet.show(shown, cursor);
      showSymbol(shown, cursor, this.#goTo);
      this.#letters();
    }
    if (this.#changed("panel", this.tab, ...this.#panelSources())) this.#panel();
  }

  #setValue(id, value) {
    if (byId(id).value !== value) byId(id).value = value;
  }

  #changed(part, ...sources) {
    const before = this.#seen.get(part);
    this.#seen.set(part, sources);
    return sources.length !== before?.length || sources.some((source, i) => source !== before[i]);
  }

  // Run `work` once things have been still for a moment, and hand its result on unless they have changed since.
  #later(part, work, then) {
    const sources = this.#seen.get(part);
    const current = () => sources.every((source, i) => source === this.#seen.get(part)[i]);
    const run = () =>
      work().then(
        (result) => current() && then(result),
        (error) => current() && this.#bench.report(error),
      );
    clearTimeout(this.#timers.get(part));
    this.#timers.set(
      part,
      setTimeout(() => current() && this.#bench.ready && run(), SETTLE),
    );
  }

  #goTo = (position) => {
    this.#bench.move(position);
    byId("keys").focus();
  };

  #language = (code) => this.#languages.get(code) ?? "the model's language";

  #cipher = (stack) => stack.split("+").map((name) => this.#titles[name] ?? titled(name)).join(" + ");

  #describe = (reading) => `${this.#cipher(reading.cipher)}, ${this.#language(reading.lang)}`;

  #status() {
    const { state, shown, reading, running } = this.#bench;
    const { result, locks } = state;
    const verdict = running ? "searching" : state.edited ? "edited" : (reading?.verdict ?? "not solved yet");
    const ended = { interrupt: ", stopped", "time limit": ", at the time limit" }[result?.stopped] ?? "";
    const time = result && !running ? `${result.seconds.toFixed(2)} s${ended}` : "";
    Object.assign(byId("verdict"), { textContent: titled(verdict), className: `badge ${verdict}` });
    const assurance = verdict === reading?.verdict && reading.assurance;
    byId("summary").textContent = reading ? [this.#describe(reading), assurance].filter(Boolean).join(" · ") : "";
    byId("reading").textContent = [shown.view.reading, locks.length && counted(locks.length, "lock"), time]
      .filter(Boolean)
      .join(" · ");
    byId("progress").value = running?.fraction ?? 0;
    byId("notes").hidden = running || !result?.notes.length;
    byId("notes").textContent = result?.notes.map((text) => `${titled(String(text))}.`).join(" ");
    byId("unlock-all").disabled = !locks.length;
    byId("copy").disabled = byId("download").disabled = !reading && !locks.length;
  }

  #letters() {
    const bench = this.#bench;
    const lock = (letter) => {
      bench.lock([letter], false);
      byId("keys").focus();
    };
    const show = (letters) => showLetters((this.letters = letters.slice(0, LETTERS)), lock);
    this.letters = [];
    byId("letters").inert = true; // they are the last symbol's, until the new ones come
    const work = async () => (bench.reading ? this.#ask.letters({ ...bench.request(), position: bench.cursor }) : []);
    this.#later("sheet", work, (letters) => {
      show(letters);
      byId("letters").inert = false;
    });
  }

  #panelSources() {
    const { state, shown, reading, running } = this.#bench;
    if (this.tab === "statistics")
      return [state.text, shown.view.reading, reading?.lang ?? state.options.lang, this.#bench.ready];
    if (this.tab === "readings") return [state.result, state.chosen];
    return this.tab === "help" ? [] : [shown.view, state.locks, !running];
  }

  #panel() {
    const bench = this.#bench;
    const { state, shown, reading } = bench;
    const panel = byId("panel");
    const fill = (nodes) => panel.replaceChildren(...nodes);
    const later = (work, then) => this.#later("panel", work, (result) => fill(then(result)));
    for (const name of TABS)
      Object.assign(byId(`tab-${name}`), { ariaSelected: name === this.tab, tabIndex: name === this.tab ? 0 : -1 });
    panel.setAttribute("aria-labelledby", `tab-${this.tab}`);
    if (this.#changed("tab", this.tab, state.text)) fill([note("…")]);
    if (this.tab === "help") fill([byId("help").content.cloneNode(true)]);
    else if (this.tab === "readings") {
      const focused = panel.contains(document.activeElement);
      fill(readingsPanel(state, this.#describe, (chosen) => (bench.abandon(), bench.change({ chosen }))));
      if (focused) panel.querySelector("[aria-current=true]")?.focus();
    } else if (this.tab === "statistics") {
      const { format, word_breaks, symbols, codes } = shown.view;
      const lang = reading?.lang ?? state.options.lang;
      const find = (symbol) => this.#goTo(codes.indexOf(symbols.indexOf(symbol)));
      later(
        () => this.#ask.analyze({ text: state.text, format, word_breaks, lang }),
        (analysis) => statisticsPanel(analysis, this.#language(analysis.lang), find, this.#goTo),
      );
    } else if (this.tab === "key") {
      const tabled = !reading || reading.key.table || reading.key.tables;
      later(
        async () => (tabled ? {} : this.#ask.export(bench.request())),
        ({ key_text }) => keyPanel(bench.shown, key_text, this.#goTo),
      );
    } else if (bench.running) fill(reading ? plaintextPanel(`${reading.preview}…`) : [note("…")]);
    else if (!reading && !state.locks.length) fill([note("Solve, or type letters under the symbols.")]);
    else
      later(
        () => this.#ask.export(bench.request()),
        ({ segmented }) => plaintextPanel(segmented),
      );
  }
}
