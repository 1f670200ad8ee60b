// What is shown at each position: the server's view of the text, with the locks laid over it.

const LEVELS = [90, 65, 35]; // percentages of confidence below which the shading deepens

export class Shown {
  constructor(view, locks) {
    this.view = view;
    this.length = view.codes.length;
    // If the text or its reading has changed, a lock follows its symbol where that has one meaning, or else lapses.
    const moved = (lock) => {
      if (lock.position < this.length && this.symbol(lock.position) === lock.symbol) return [lock];
      const code = view.period === 1 && !view.turning ? view.symbols.indexOf(lock.symbol) : -1;
      return code < 0 ? [] : [{ ...lock, position: view.codes.indexOf(code) }];
    };
    this.locks = locks.flatMap(moved);
    this.byEntry = new Map(this.locks.map((lock) => [this.#entry(lock.position), lock]));
  }

  // Positions that share one are locked together. Under a shift or keyword, only the server can tell which do.
  #entry(position) {
    return this.view.turning ? position : this.view.entries[position];
  }

  symbol(position) {
    return this.view.symbols[this.view.codes[position]] ?? "?";
  }

  lock(position) {
    return this.byEntry.get(this.#entry(position));
  }

  letter(position) {
    return this.lock(position)?.letter ?? this.view.meanings[this.view.letters[position]];
  }

  gap(position) {
    return this.view.gaps[this.view.before[position]];
  }

  // From 0, for a letter that is sure, locked or blank, to 3.
  doubt(position) {
    if (this.lock(position) || this.letter(position) === "_") return 0;
    return LEVELS.filter((level) => this.view.confidence[position] < level).length;
  }

  shading(position) {
    return this.lock(position) ? "locked" : `doubt-${this.doubt(position)}`;
  }

  // All positions of the symbol that is at this one.
  places(position) {
    const { codes } = this.view;
    const places = [];
    for (let i = codes.indexOf(codes[position]); i >= 0; i = codes.indexOf(codes[position], i + 1)) places.push(i);
    return places;
  }

  without(position) {
    return this.locks.filter((lock) => this.#entry(lock.position) !== this.#entry(position));
  }

  // The locks with this one added. If `alone`, no other symbol may keep the letter.
  with(position, letter, alone) {
    const others = this.without(position).filter((lock) => !alone || lock.letter !== letter);
    return [...others, { position, symbol: this.symbol(position), letter }];
  }
}
