// The keys of the sheet. Text comes through a real input, so that phones, dead keys and pasting all work.

import { byId } from "./dom.js";

const MARKS = { _: " ", "*": "", "=": null }; // what each locks; null is the letter shown

export function listenToSheet(bench, page) {
  const input = byId("keys");
  const { sheet } = page;

  const cycle = (step) => {
    const places = bench.shown.places(bench.cursor);
    bench.move(places.at((places.indexOf(bench.cursor) + step) % places.length));
  };
  const nextDoubt = () => {
    const { shown, cursor } = bench;
    for (let step = 1; step < shown.length; step++) {
      if (shown.doubt((cursor + step) % shown.length)) return bench.move((cursor + step) % shown.length);
    }
  };
  const keys = {
    ArrowLeft: () => bench.move(bench.cursor - 1),
    ArrowRight: () => bench.move(bench.cursor + 1),
    ArrowUp: () => bench.move(sheet.below(-1)),
    ArrowDown: () => bench.move(sheet.below(1)),
    PageUp: () => bench.move(sheet.below(-sheet.rowsInSight)),
    PageDown: () => bench.move(sheet.below(sheet.rowsInSight)),
    Home: (far) => bench.move(far ? 0 : sheet.below(0, 0)),
    End: (far) => bench.move(far ? Infinity : sheet.below(0, Infinity)),
    Delete: () => bench.unlock(),
    Backspace: () => {
      // At the last position the cursor didn't move on.
      if (bench.cursor < bench.shown.length - 1 || !bench.shown.lock(bench.cursor)) bench.move(bench.cursor - 1);
      bench.unlock();
    },
    Enter: (far) => far || bench.solve(),
  };
  const commands = { "]": () => cycle(1), "[": () => cycle(-1), "?": nextDoubt };

  input.addEventListener("keydown", (event) => {
    if (event.isComposing || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key](event.ctrlKey || event.metaKey);
  });

  // Spaces and punctuation have no symbol, so they are passed over.
  const take = (event) => {
    if (event.isComposing) return;
    const text = input.value.normalize("NFC").toLowerCase();
    input.value = "";
    if (Object.hasOwn(commands, text)) return commands[text]();
    if (/^[1-9]$/.test(text)) return page.letters[text - 1] && bench.lock([page.letters[text - 1][0]], false);
    const meanings = Object.hasOwn(MARKS, text) ? [MARKS[text]] : (text.match(/\p{L}/gu) ?? []);
    if (meanings.length) bench.lock(meanings);
  };
  input.addEventListener("input", take);
  input.addEventListener("compositionend", take);
  input.addEventListener("focus", () => sheet.reveal());
}
