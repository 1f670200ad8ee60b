// The tabs' contents, but for the statistics.

import { counted, html, number, percent, visible } from "./dom.js";

const SHOWN_CHARACTERS = 30_000;
const SHOWN_ENTRIES = 600;

export const note = (text) => html("p", { class: "muted" }, text);

export function plaintextPanel(text) {
  const cut = text.length > SHOWN_CHARACTERS;
  return [
    html("div", { class: "prose", dir: "auto" }, text.slice(0, SHOWN_CHARACTERS)),
    ...(cut ? [note("This is the start. Copy plaintext gives all.")] : []),
  ];
}

export function readingsPanel({ result, chosen }, describe, choose) {
  if (!result) return [note("Solve to see the readings, best first.")];
  const lines = result.readings.map((reading, rank) =>
    html(
      "button",
      { class: "line reading", "aria-current": rank === chosen, onclick: () => choose(rank) },
      html("small", {}, rank + 1),
      html(
        "span",
        {},
        ...differences(reading.preview, result.readings[0].preview),
        html(
          "small",
          {},
          `${describe(reading)} · score ${reading.score.toFixed(1)} · ${percent(reading.probability)} likely to be nine tenths right`,
        ),
      ),
    ),
  );
  return lines.length > 1 ? lines : [...lines, note("No other reading comes close.")];
}

// The words of a text, marked where the best reading lacks them.
function differences(text, best) {
  const known = new Set(best.split(" "));
  return text.split(/( )/).map((word) => (word === " " || known.has(word) ? word : html("mark", {}, word)));
}

// A button for each entry of the key. Under a periodic key, an entry is a symbol at one place of the period.
export function keyPanel(shown, line, move) {
  const { entries, symbols } = shown.view;
  const found = new Map();
  entries.forEach((entry, position) => {
    if (entry >= 0) (found.get(entry) ?? found.set(entry, { position, count: 0 }).get(entry)).count++;
  });
  const order = new Intl.Collator("en", { numeric: true }).compare;
  const places = Map.groupBy([...found].sort(([a], [b]) => a - b).slice(0, SHOWN_ENTRIES), ([entry]) =>
    Math.floor(entry / symbols.length),
  );
  const button = ([, { position, count }]) =>
    html(
      "button",
      { class: "entry", title: counted(count, "place"), onclick: () => move(position) },
      visible(shown.symbol(position)),
      html("b", { class: shown.shading(position) }, visible(shown.letter(position))),
      html("small", {}, `×${number(count)}`),
    );
  const tables = [...places].flatMap(([place, own]) => [
    ...(places.size > 1 ? [html("h2", {}, `Place ${place + 1} of the period`)] : []),
    html(
      "div",
      { class: "entries" },
      ...own.sort((a, b) => order(shown.symbol(a[1].position), shown.symbol(b[1].position))).map(button),
    ),
  ]);
  const rest =
    found.size > SHOWN_ENTRIES ? [note(`${number(found.size - SHOWN_ENTRIES)} more entries are in the key file.`)] : [];
  return [...(line ? [html("p", { id: "key-line" }, line)] : []), ...tables, ...rest];
}
