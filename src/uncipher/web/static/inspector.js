// The symbol under the cursor: what it reads as, its likeliest letters, and its places.

import { byId, counted, html, number, percent, visible } from "./dom.js";

const CONTEXT = 8; // letters to each side
const LISTED = 15; // places to each side of the cursor's

export function showSymbol(shown, cursor, move) {
  const places = shown.places(cursor);
  const letter = shown.letter(cursor);
  const state = shown.lock(cursor) ? "locked" : letter === "_" ? "not read" : `${shown.view.confidence[cursor]}% sure`;
  byId("symbol").textContent = visible(shown.symbol(cursor));
  byId("meaning").textContent = visible(letter);
  byId("about-symbol").textContent =
    `${counted(places.length, "place")}, ${percent(places.length / shown.length)} · ${state}`;
  byId("spoken").textContent = `Position ${cursor + 1}: ${shown.symbol(cursor)} is ${visible(letter)}, ${state}`;
  byId("unlock").disabled = !shown.lock(cursor);

  const at = places.indexOf(cursor);
  const [first, end] = [Math.max(at - LISTED, 0), Math.min(at + LISTED + 1, places.length)];
  const more = (count, position, word) =>
    count
      ? [
          html(
            "button",
            { class: "line muted", tabindex: -1, onclick: () => move(position) },
            `${number(count)} ${word}…`,
          ),
        ]
      : [];
  const lines = places.slice(first, end).map((position) => place(shown, position, position === cursor, move));
  byId("places").replaceChildren(
    ...more(first, places[first - 1], "earlier"),
    ...lines,
    ...more(places.length - end, places[end], "later"),
  );
  byId("places").scrollTop = (at - first - 3) * 26;
}

function place(shown, position, current, move) {
  const space = (at) => (shown.view.word_breaks && /\s/.test(shown.gap(at)) ? " " : "");
  const read = (from, to) => {
    let text = "";
    for (let at = Math.max(from, 0); at < Math.min(to, shown.length); at++) text += space(at) + shown.letter(at);
    return text;
  };
  const before = (read(position - CONTEXT, position) + space(position)).slice(-CONTEXT).padStart(CONTEXT);
  const after = read(position + 1, position + CONTEXT + 1).slice(0, CONTEXT);
  return html(
    "button",
    { class: "line", tabindex: -1, "aria-current": current, onclick: () => move(position) },
    html("small", {}, number(position + 1)),
    html("code", {}, before, html("mark", {}, visible(shown.letter(position))), after),
  );
}

export function showLetters(letters, lock) {
  const lines = letters.map(([letter, share], rank) =>
    html(
      "button",
      { class: "line", title: `Lock as ${visible(letter)}`, onclick: () => lock(letter) },
      html("small", {}, rank + 1),
      html("b", {}, visible(letter)),
      html("span", { class: "meter", style: { "--share": `${100 * share}%` } }),
      html("small", { class: "figure" }, percent(share)),
    ),
  );
  byId("letters").replaceChildren(
    ...(lines.length ? lines : [html("span", { class: "muted" }, "None without a reading.")]),
  );
}
