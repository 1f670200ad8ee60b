"""The base of the families whose key is a table from symbols to meanings, or one for each place of a period."""

import re
import unicodedata
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from uncipher.ciphers.keywords import keyed
from uncipher.ciphers.layout import in_capitals, read_plaintext, set_out
from uncipher.ciphers.names import UNKNOWN
from uncipher.ciphers.printing import CASED_NOTE, FORMAT_NOTE, noted_fields
from uncipher.ciphers.stage import Cipher, Deciphered, Setting
from uncipher.ciphers.word_rows import entry_name
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError, MisfitError
from uncipher.text.alphabet import LATIN, lowered
from uncipher.text.ciphertext import CLEAR, Ciphertext
from uncipher.text.reading import Source, without_strays

Table = dict[str, str]
_SPACE = "␣"  # in a printed key


def checked_table(table: object, format: str, meaning_of: Callable[[str, str], str], example: str) -> Table:
    """A table with its symbols in their usual form. `meaning_of` checks and tidies each symbol's meaning."""
    if not isinstance(table, dict) or not all(isinstance(part, str) for pair in table.items() for part in pair):
        raise InputError(f"a table of the key must give each meaning in quotes, as in {example}")
    tidy: Table = {}
    for symbol, written in table.items():
        name = lowered(symbol) if format == "letters" else unicodedata.normalize("NFC", symbol)
        meaning = meaning_of(symbol, written)
        if tidy.setdefault(name, meaning) != meaning:
            raise InputError(f"the key gives the symbol {symbol!r} two meanings")
    return tidy


def name_in(table: Table, symbol: str) -> str:
    """A table's name for a symbol: a number may be padded with zeros in one file and not in another."""
    if symbol in table or not (symbol.isascii() and symbol.isdigit()):
        return symbol
    return next((name for name in table if name.lstrip("0") == symbol.lstrip("0")), symbol)


def keyed_table(word: str, alphabet: str) -> Table:
    """The table whose cipher alphabet is this keyword and then the other letters, if there are any."""
    word = lowered("".join(word.split()))
    if not word:
        raise InputError("the key needs a keyword or a cipher alphabet")
    if stray := next((letter for letter in word if letter not in alphabet), None):
        raise InputError(f"the key has {stray!r} in {word!r}, and that isn't in its alphabet, {alphabet}")
    if len(word) == len(alphabet) and len(alphabet) - 3 <= len(set(word)) < len(word):
        raise InputError(f"the cipher alphabet {word} lacks {''.join(sorted(set(alphabet) - set(word)))}")
    return dict(zip(keyed(word, alphabet), alphabet, strict=True))


@dataclass(frozen=True, kw_only=True)
class TableCipher(Cipher):
    """An entry of the key is a symbol at one place of the period."""

    cased: bool = False  # the meanings keep their case, as a transliteration needs

    @abstractmethod
    def all_tables(self) -> list[Table]: ...

    @abstractmethod
    def with_tables(self, tables: list[Table]) -> Self: ...

    @abstractmethod
    def places(self, ciphertext: Ciphertext) -> Ints: ...

    def checked(self, table: object) -> Table:
        return checked_table(table, self.symbols, lambda _, text: text if self.cased else lowered(text), 'Q = "e"')

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_dict().items() if name != "cased" or value}

    @property
    def letters(self) -> str:
        symbols = {symbol for table in self.all_tables() for symbol in table if len(symbol) == 1}
        return "".join(sorted(symbols)) if self.symbols == "letters" else ""

    def printed(self, heading: str) -> str:
        """The heading, any notes, and then each symbol with its meaning."""
        name = in_capitals if self.symbols == "letters" else str
        tables = [{name(symbol): meaning for symbol, meaning in table.items()} for table in self.all_tables()]
        if _usual_format(tables) != self.symbols:
            heading += f", {FORMAT_NOTE}{self.symbols}"
        if self.cased:
            heading += f", {CASED_NOTE}"
        rows = (" ".join("=".join(pair).replace(" ", _SPACE) for pair in table.items()) for table in tables)
        return f"{heading}: {' | '.join(rows)}"

    @classmethod
    def read_printed(cls, heading: str, printed: str) -> tuple[list[Table], dict[str, Any]] | None:
        """The tables and the other fields of what `printed` wrote, if its heading matches this pattern."""
        if not (match := re.fullmatch(f"(?:{heading})(?P<notes>, [^:]*)?: (?P<pairs>.*)", printed, re.IGNORECASE)):
            return None
        tables: list[Table] = [{}]
        for pair in match["pairs"].split():
            symbol, equals, meaning = pair.replace(_SPACE, " ").rpartition("=")
            if pair == "|":
                tables.append({})
            elif not equals:
                raise InputError(f"the key has {pair!r} where a symbol and its meaning should be, as in Q=e")
            elif tables[-1].setdefault(symbol, meaning) != meaning:
                raise InputError(f"the key gives the symbol {symbol!r} two meanings")
        return tables, {"symbols": _usual_format(tables), **noted_fields(match["notes"] or "", cls.field_names())}

    def encipher(self, plaintext: str, setting: Setting, random: np.random.Generator) -> str:
        """Each letter takes one of the symbols that stand for it, at random."""
        tables = self.all_tables()
        meanings = (meaning for table in tables for meaning in table.values() if len(meaning) == 1 and meaning.strip())
        alphabet = "".join(dict.fromkeys([*setting.alphabet, *meanings]))
        plain = read_plaintext(plaintext, alphabet, setting.lang)
        homophones: dict[tuple[int, str], list[str]] = {(i, c): [] for i in range(len(tables)) for c in alphabet}
        for place, table in enumerate(tables):
            for symbol, meaning in table.items():
                homophones.get((place, meaning), []).append(symbol)
        sizes = np.array(list(map(len, homophones.values())))
        cells = self.places(plain.text) * len(alphabet) + plain.letters
        if not sizes[cells].all():
            raise InputError(f"the key has no symbol for the letter {alphabet[plain.letters[sizes[cells].argmin()]]!r}")
        names = [symbol for symbols in homophones.values() for symbol in symbols]
        chosen = (np.cumsum(sizes) - sizes)[cells] + random.integers(sizes[cells])
        spaced = self.symbols == "letters" if setting.word_breaks is None else setting.word_breaks
        return set_out(plain.text, names, chosen, self.symbols, setting, spaced)

    def read(self, source: Source) -> Ciphertext:
        tables = self.all_tables()
        known = {symbol for table in tables for symbol in table}
        ciphertext = without_strays(source.read(self.symbols), known | set(LATIN))
        if not any(name_in(table, symbol) in table for table in tables for symbol in ciphertext.symbols):
            raise MisfitError(f"the key has none of the text's symbols; its own are {' '.join(sorted(known)[:30])}")
        return ciphertext

    def decipher(self, ciphertext: Ciphertext) -> Deciphered:
        tables, symbols, codes = self.all_tables(), ciphertext.symbols, ciphertext.codes
        meanings = [table.get(name_in(table, symbol), UNKNOWN) for table in tables for symbol in symbols]
        chosen = codes
        if len(tables) > 1:
            chosen = codes.astype(np.int64)
            chosen[codes != CLEAR] += self.places(ciphertext) * len(symbols)
            chosen = np.where(codes < 0, codes, chosen)
        return Deciphered(meanings, chosen, chosen.clip(-1)[:, None], cased=self.cased)

    def entry_names(self, ciphertext: Ciphertext) -> list[str]:
        period = len(self.all_tables())
        return [entry_name(symbol, place, period > 1) for place in range(period) for symbol in ciphertext.symbols]

    def neighbours(self, ciphertext: Ciphertext, occurrence: int, letters: str) -> Iterator[Self]:
        for letter in letters:
            yield self.with_meaning(ciphertext, occurrence, letter)

    def with_meaning(self, ciphertext: Ciphertext, occurrence: int, meaning: str) -> Self:
        tables, symbol = self.all_tables().copy(), ciphertext.symbols[ciphertext.codes[occurrence]]
        place = 0
        if len(tables) > 1:
            place = self.places(ciphertext)[np.count_nonzero(ciphertext.codes[:occurrence] != CLEAR)]
        tables[place] = tables[place] | {name_in(tables[place], symbol): meaning}
        return self.with_tables(tables)


def _usual_format(tables: list[Table]) -> str:
    """The format that a printed key has unless it says otherwise."""
    symbols = [symbol for table in tables for symbol in table]
    if all(symbol.isdecimal() for symbol in symbols):
        return "numbers"
    if all(len(symbol) == 1 for symbol in symbols):
        one_case = len(set(map(lowered, symbols))) == len(set(symbols))
        return "letters" if one_case and all(symbol.isalpha() for symbol in symbols) else "signs"
    return "names"


@dataclass(frozen=True, kw_only=True)
class OneTableCipher(TableCipher):
    """Each symbol has one meaning wherever it stands: a letter, a group, a space or nothing."""

    table: Table = field(default_factory=dict)

    def check(self) -> None:
        super().check()
        if not self.table:
            raise InputError(f"a {self.name} key needs its table")
        self.tidy(table=self.checked(self.table))

    def all_tables(self) -> list[Table]:
        return [self.table]

    def with_tables(self, tables: list[Table]) -> Self:
        return replace(self, table=tables[0])

    def places(self, ciphertext: Ciphertext) -> Ints:
        return np.zeros(np.count_nonzero(ciphertext.codes != CLEAR), np.int64)

    def known_meanings(self, ciphertext: Ciphertext) -> dict[str, str]:
        meanings = {symbol: self.table.get(name_in(self.table, symbol), UNKNOWN) for symbol in ciphertext.symbols}
        return {symbol: meaning for symbol, meaning in meanings.items() if meaning != UNKNOWN}

    def describe(self, lang: str) -> str:
        return self.printed(self.name)

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        found = cls.read_printed(rf"{cls.name}(?:, (?:plain|cipher) alphabet keyed by [^\s:,]+)?", printed)
        if found and len(found[0]) > 1:
            raise InputError(f"a {cls.name} key has one table, with no | in it")
        return cls(table=found[0][0], **found[1]) if found else None
