// The statistics: frequencies beside the language's, the index of coincidence by period, and repeated sequences.

import { counted, html, number, svg, visible } from "./dom.js";
import { note } from "./panels.js";

const [HEIGHT, TOP, LEFT, STEP] = [120, 18, 44, 22]; // pixels
const SYMBOLS = 150;

export function statisticsPanel(analysis, language, findSymbol, move) {
  return [
    html("h2", {}, `Frequencies, beside ${language} (line)`),
    frequencies(analysis, findSymbol),
    html("h2", {}, `Index of coincidence by period, beside ${language} (line) and chance (dashes)`),
    periods(analysis),
    note(
      `${analysis.coincidence.toFixed(4)} over all. ${analysis.period ? `A period of ${analysis.period} stands out.` : "No period stands out."}`,
    ),
    html("h2", {}, "Repeated sequences"),
    analysis.repeats.length
      ? html("div", { class: "repeats" }, ...analysis.repeats.map((one) => repeat(one, move)))
      : note("None beyond chance."),
  ];
}

// Columns are {name, value, title, class, onclick}. `overlay` is given the functions from a rank and a value to pixels.
function chart(title, columns, slots, most, format, overlay) {
  const x = (rank) => LEFT + STEP * (rank + 0.5);
  const y = (value) => TOP + HEIGHT * (1 - value / most);
  const longest = Math.max(...columns.map(({ name }) => [...name].length));
  const width = x(slots);
  const rules = [0, most / 2, most].flatMap((value) => [
    svg("line", { class: "rule", x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 5, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const marks = columns.flatMap(({ name, value, title, ...rest }, rank) => [
    svg(
      "rect",
      { class: "column", x: x(rank) - 8, y: y(value), width: 16, height: y(0) - y(value), rx: 2, ...rest },
      svg("title", {}, title),
    ),
    longest > 2
      ? svg("text", { transform: `translate(${x(rank) + 4} ${y(0) + 5}) rotate(-90)`, "text-anchor": "end" }, name)
      : svg("text", { x: x(rank), y: y(0) + 15, "text-anchor": "middle" }, name),
  ]);
  const height = y(0) + (longest > 2 ? 10 + 7 * Math.min(longest, 10) : 22);
  return html(
    "div",
    { class: "chart" },
    svg("svg", { width, height, role: "img", "aria-label": title }, ...rules, ...marks, ...overlay(x, y, width)),
  );
}

function frequencies({ counts, length, language }, findSymbol) {
  const columns = counts.slice(0, SYMBOLS).map(([symbol, count]) => ({
    name: visible(symbol),
    value: count / length,
    title: `${symbol}: ${counted(count, "place")}`,
    onclick: () => findSymbol(symbol),
  }));
  const letters = language.slice(0, SYMBOLS);
  const most = Math.max(columns[0].value, letters[0][1]);
  return chart(
    "Frequencies",
    columns,
    Math.max(columns.length, letters.length),
    most,
    (value) => `${(100 * value).toFixed(0)}%`,
    (x, y) => [
      svg("polyline", {
        class: "language",
        points: letters.map(([, share], rank) => `${x(rank)},${y(share)}`).join(" "),
      }),
      ...letters.map(([letter, share], rank) =>
        svg("text", { class: "letter", x: x(rank), y: y(share) - 5, "text-anchor": "middle" }, letter),
      ),
    ],
  );
}

function periods({ periods, period, language_coincidence: language, random_coincidence: random }) {
  const columns = periods.map((value, rank) => ({
    name: String(rank + 1),
    value,
    title: `Period ${rank + 1}: ${value.toFixed(4)}`,
    class: period && (rank + 1) % period === 0 ? "column peak" : "column",
  }));
  return chart(
    "Index of coincidence by period",
    columns,
    columns.length,
    Math.max(language, random, ...periods),
    (value) => value.toFixed(3),
    (x, y, width) =>
      Object.entries({ language, random }).map(([name, value]) =>
        svg("line", { class: name, x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
      ),
  );
}

// Each click goes to the next place.
function repeat({ symbols, times, positions, spacing }, move) {
  let next = 0;
  const text = symbols
    .map(visible)
    .join(symbols.some((symbol) => [...symbol].length > 1 || /\d/.test(symbol)) ? " " : "");
  const places =
    positions
      .slice(0, 6)
      .map((position) => position + 1)
      .join(", ") + (times > 6 ? ", …" : "");
  return html(
    "button",
    { class: "line repeat", onclick: () => move(positions[next++ % positions.length]) },
    html("b", {}, text),
    html("small", {}, `${number(times)} times, at ${places}${spacing > 1 ? ` · spacing ${spacing}` : ""}`),
  );
}
