// The work: a text, its options, locks and result. Each change is a new state, so undo only steps back.

const FORMAT = 1;
const MOST_STATES = 500;
const PARTS = ["text", "options", "locks", "result"];

export const EMPTY = {
  text: "",
  options: { cipher: "auto", lang: "auto", format: null, word_breaks: null, time_limit: 10, crib: "" },
  locks: [], // {position, symbol, letter}; a later one overrules an earlier
  result: null, // {readings, notes, seconds, stopped}
  chosen: 0, // which of the readings is shown
  edited: false, // the locks have changed since the result
};

export const toFile = (state) => JSON.stringify({ uncipher_work: FORMAT, ...state });

// The state in a saved file, or null if the text isn't one.
export function fromFile(text) {
  if (!/^\s*\{[^]*"uncipher_work"\s*:/.test(text)) return null;
  const damaged = new Error("this saved work is damaged");
  let saved;
  try {
    saved = JSON.parse(text);
  } catch {
    throw damaged;
  }
  if (saved.uncipher_work > FORMAT)
    throw new Error(`this work has format ${saved.uncipher_work}; upgrade uncipher to open it`);
  const state = Object.fromEntries(Object.keys(EMPTY).map((name) => [name, saved[name] ?? EMPTY[name]]));
  const has = (object, kinds) => Object.entries(kinds).every(([name, kind]) => object?.[name]?.constructor === kind);
  const all = (list, kinds) => Array.isArray(list) && list.every((item) => has(item, kinds));
  const { options, locks, result, chosen } = state;
  const sound =
    has(state, { text: String, chosen: Number }) &&
    has(options, { cipher: String, lang: String, time_limit: Number, crib: String }) &&
    all(locks, { position: Number, symbol: String, letter: String }) &&
    (!result ||
      (has(result, { notes: Array, seconds: Number }) &&
        all(result.readings, {
          key: Object,
          cipher: String,
          lang: String,
          verdict: String,
          score: Number,
          preview: String,
        }) &&
        chosen in result.readings));
  if (!sound) throw damaged;
  return state;
}

// The states live in the tab's storage, each part once, so that a keystroke writes only what it changed.
// The latest is also kept for the next tab.
export class History {
  #states = [EMPTY];
  #at = 0;
  #names = new Map(); // of the stored parts
  #next = Date.now();
  #timer;
  kept = true; // whether the browser had room

  constructor() {
    try {
      this.#load();
    } catch {
      this.#states = [EMPTY]; // storage is switched off, or was damaged
      this.#at = 0;
    }
  }

  get state() {
    return this.#states[this.#at];
  }

  can(step) {
    return this.#at + step in this.#states;
  }

  go(step) {
    if (this.can(step)) this.#at += step;
    this.#store();
  }

  // With `amend`, the change joins the last one.
  change(changes, amend = false) {
    const state = { ...this.state, ...changes };
    this.#states = [...this.#states.slice(0, this.#at + !amend), state].slice(-MOST_STATES);
    this.#at = this.#states.length - 1;
    this.#store();
  }

  #load() {
    const index = JSON.parse(sessionStorage.getItem("history"));
    if (!index) {
      this.#states = [fromFile(localStorage.getItem("work") ?? "") ?? EMPTY];
      return this.#store();
    }
    const parts = new Map();
    const part = (name) => {
      if (!parts.has(name)) parts.set(name, JSON.parse(sessionStorage.getItem(name) ?? ""));
      this.#names.set(parts.get(name), name);
      return parts.get(name);
    };
    this.#states = index.states.map((state) => ({
      ...state,
      ...Object.fromEntries(PARTS.map((name) => [name, part(state[name])])),
    }));
    this.#at = index.at;
  }

  #store() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.keepLatest(), 1000);
    // Where there is too little room, the states furthest from this one are left out.
    for (let reach = MOST_STATES; ; reach >>= 2) {
      try {
        const first = Math.max(this.#at - reach, 0);
        this.#write(this.#states.slice(first, this.#at + reach + 1), this.#at - first);
        return (this.kept = true);
      } catch {
        if (!reach) return (this.kept = false);
      }
    }
  }

  #write(states, at) {
    const used = new Set(states.flatMap((state) => PARTS.map((name) => state[name])));
    for (const [part, name] of this.#names) {
      if (!used.has(part) && this.#names.delete(part)) sessionStorage.removeItem(name);
    }
    for (const part of used) {
      if (this.#names.has(part)) continue;
      sessionStorage.setItem(++this.#next, JSON.stringify(part));
      this.#names.set(part, this.#next);
    }
    const named = (state) => ({
      ...state,
      ...Object.fromEntries(PARTS.map((name) => [name, this.#names.get(state[name])])),
    });
    sessionStorage.setItem("history", JSON.stringify({ at, states: states.map(named) }));
  }

  keepLatest() {
    if (!this.#timer) return; // another tab may have newer work
    this.#timer = null;
    try {
      localStorage.setItem("work", toFile(this.state));
    } catch {
      // This tab still has it.
    }
  }
}
