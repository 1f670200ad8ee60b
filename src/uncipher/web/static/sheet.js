// The plaintext under the cipher symbols. Only the rows in sight exist, so a redraw costs the same at any length.

import { html, visible } from "./dom.js";

const ROW = 54; // pixels, as in style.css
const SYMBOL_WIDTH = 7.7; // of one character
const CLEAR_WIDTH = 10.9;
const SPARE_ROWS = 3;
const LONGEST_WORD = 20; // symbols; a longer run wraps anywhere
const LONGEST_NAME = 8;

export class Sheet {
  #box;
  #rows;
  #keys;
  #shown = null;
  #cursor = 0;
  #layout = null;

  constructor(box, rows, keys, onPick) {
    [this.#box, this.#rows, this.#keys] = [box, rows, keys];
    box.addEventListener("scroll", () => this.#draw(), { passive: true });
    rows.addEventListener("mousedown", (event) => event.preventDefault());
    rows.addEventListener("click", (event) => {
      const { left, top } = rows.getBoundingClientRect();
      onPick(this.#nearest(Math.floor((event.clientY - top) / ROW), event.clientX - left, 1));
      keys.focus({ preventScroll: true });
    });
    new ResizeObserver(() => this.#draw()).observe(box);
  }

  show(shown, cursor) {
    const moved = cursor !== this.#cursor || !this.#shown;
    [this.#shown, this.#cursor] = [shown, cursor];
    this.#draw();
    if (moved) this.reveal();
  }

  reveal() {
    const top = this.#layout.row[this.#cursor] * ROW;
    const box = this.#box;
    box.scrollTop = Math.min(Math.max(box.scrollTop, top + ROW - box.clientHeight), top);
    this.#draw();
  }

  get rowsInSight() {
    return Math.max(Math.floor(this.#box.clientHeight / ROW), 1);
  }

  // The position so many rows below the cursor, at `x` or else in its column.
  below(rows, x = this.#layout.x[this.#cursor] + 1) {
    return this.#nearest(this.#layout.row[this.#cursor] + rows, x, rows);
  }

  #nearest(row, x, direction) {
    const { first, x: lefts } = this.#layout;
    row = Math.min(Math.max(row, 0), first.length - 2);
    let position = first[row];
    if (position === first[row + 1] && direction < 0) position--; // the row has only cleartext
    while (position + 1 < first[row + 1] && lefts[position + 1] <= x) position++;
    return Math.min(Math.max(position, 0), this.#shown.length - 1);
  }

  #draw() {
    if (!this.#shown) return;
    const shown = this.#shown;
    const width = this.#box.clientWidth;
    if (this.#layout?.view !== shown.view || this.#layout.width !== width) this.#layout = layOut(shown, width);
    const { first, x, row, clear, cell } = this.#layout;
    this.#rows.style.height = `${(first.length - 1) * ROW}px`;
    this.#rows.style.setProperty("--cell", `${cell}px`);
    const top = Math.max(Math.floor(this.#box.scrollTop / ROW) - SPARE_ROWS, 0);
    const end = Math.min(top + this.rowsInSight + 2 * SPARE_ROWS + 1, first.length - 1);
    const drawn = [];
    for (let number = top; number < end; number++) {
      const line = html("div", { class: "row", style: { top: `${number * ROW}px` } });
      for (let position = first[number]; position < first[number + 1]; position++) line.append(this.#cell(position));
      for (const [left, text] of clear.get(number) ?? [])
        line.append(html("span", { class: "clear", style: { left: `${left}px` } }, text));
      drawn.push(line);
    }
    this.#rows.replaceChildren(...drawn);
    Object.assign(this.#keys.style, { left: `${x[this.#cursor]}px`, top: `${row[this.#cursor] * ROW}px` });
  }

  #cell(position) {
    const shown = this.#shown;
    const letter = shown.letter(position);
    const same = shown.view.codes[position] === shown.view.codes[this.#cursor];
    const small = letter.length * CLEAR_WIDTH > this.#layout.cell + 2;
    return html(
      "span",
      {
        class: `cell${same ? " same" : ""}${position === this.#cursor ? " cursor" : ""}`,
        "data-position": position,
        style: { left: `${this.#layout.x[position]}px` },
      },
      html("i", {}, visible(shown.symbol(position))),
      html("b", { class: shown.shading(position) + (small ? " small" : "") }, letter === "_" ? "·" : visible(letter)),
    );
  }
}

// Each position's row and left edge, each row's first position, and the cleartext. Lines wrap between words.
function layOut(shown, width) {
  const { view, length } = shown;
  const lengths = view.symbols.map((symbol) => (/\p{Extended_Pictographic}/u.test(symbol) ? 2 : [...symbol].length));
  const cell = Math.max(21, Math.ceil(Math.min(Math.max(...lengths), LONGEST_NAME) * SYMBOL_WIDTH) + 7);
  const layout = {
    view,
    width,
    cell,
    x: new Float32Array(length),
    row: new Int32Array(length),
    first: [0],
    clear: new Map(),
  };
  const tokens = view.gaps.map((gap) => gap.match(/[\n\f]|[^\S\n\f]+|\S{1,24}/gu) ?? []);
  const opens = view.gaps.map((gap) => /\s/.test(gap));
  let left = 0;
  const newRow = (position) => {
    layout.first.push(position);
    left = 0;
  };
  const wordWidth = (position) => {
    let end = position + 1;
    while (end < length && end < position + LONGEST_WORD && !opens[view.before[end]]) end++;
    return (end - position) * cell + CLEAR_WIDTH;
  };
  for (let position = 0; position <= length; position++) {
    for (const token of tokens[view.before[position]]) {
      if (token === "\n" || token === "\f") {
        if (left && position < length) newRow(position);
      } else if (/\s/.test(token)) {
        left += left && 0.6 * cell;
        const word = position < length ? wordWidth(position) : 0;
        if (left && left + word > width && word < Math.min(width, LONGEST_WORD * cell)) newRow(position);
      } else {
        const size = token.length * CLEAR_WIDTH;
        if (left && left + size > width) newRow(position);
        const row = layout.first.length - 1;
        if (!layout.clear.has(row)) layout.clear.set(row, []);
        layout.clear.get(row).push([left, token]);
        left += size;
      }
    }
    if (position === length) break;
    if (left && left + cell > width) newRow(position);
    layout.x[position] = left;
    layout.row[position] = layout.first.length - 1;
    left += cell;
  }
  layout.first.push(length);
  return layout;
}
