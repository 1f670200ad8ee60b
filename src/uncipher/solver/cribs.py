"""What the user knows of the plaintext.

Q=R  QWBYQ=RACER  12 5 7=the    these symbols read so
137=king   Z=_   X=             one symbol is a word or group, the space, or nothing
attack at dawn@21               the phrase starts at the 21st symbol
attack at dawn                  the phrase is somewhere
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import regex

from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError, MisfitError
from uncipher.text.alphabet import Alphabet, is_letter, small
from uncipher.text.ciphertext import CLEAR, Ciphertext
from uncipher.text.tokens import WIDTHS

_LONGEST = 10_000


class CribError(MisfitError):
    """The cribs can't hold under one reading and family."""


class Crib(NamedTuple):
    written: str
    symbols: str | None
    plain: str
    position: int | None


def written_cribs(cribs: str | Iterable[str] | Mapping[str, str]) -> list[str]:
    """The cribs as a list of texts, each of which is in one of the forms above."""
    if isinstance(cribs, Mapping):
        cribs = [f"{symbols}={plain}" for symbols, plain in cribs.items()]
    return [parse_crib(crib).written for crib in ([cribs] if isinstance(cribs, str) else cribs)]


def parse_crib(written: str) -> Crib:
    if not isinstance(written, str) or len(written) > _LONGEST:
        raise InputError(f"a crib is a text of up to {_LONGEST:,} characters, such as Q=R or a phrase")
    text = unicodedata.normalize("NFC", written)
    if "=" in text:
        symbols, _, plain = text.rpartition("=")
        if not symbols:
            raise InputError(f"the crib {written!r} has no symbol before its =")
        return Crib(written, symbols, plain, None)
    placed = re.fullmatch(r"(.*)@\s*([0-9]{1,9})\s*", text, re.DOTALL)
    phrase = placed[1] if placed else text
    if not any(map(is_letter, phrase)) or "@" in phrase:
        raise InputError(f"the crib {written!r} should be like Q=R, QWBYQ=RACER, a phrase, or phrase@21")
    return Crib(written, None, phrase, int(placed[2]) - 1 if placed else None)


class Pin(NamedTuple):
    """Letters of the plaintext that are known, and the occurrences at which they are written."""

    crib: str
    places: Ints
    letters: str


@dataclass(frozen=True)
class Known:
    """Cribs, set against one reading of the text."""

    pins: list[Pin] = field(default_factory=list)
    meanings: dict[int, tuple[str, str]] = field(default_factory=dict)  # symbol: its crib, and not one letter
    phrases: list[tuple[str, str]] = field(default_factory=list)  # crib and letters, still to be placed

    def with_phrase_at(self, places: Ints) -> "Known":
        (crib, letters), *rest = self.phrases
        return replace(self, pins=[*self.pins, Pin(crib, places, letters)], phrases=rest)

    def letters_of(self, entry: Ints) -> dict[int, tuple[str, str]]:
        """The crib and the letter for each entry that the pins touch, given each occurrence's entry."""
        found: dict[int, tuple[str, str]] = {}
        for pin in self.pins:
            for touched, letter in zip(entry[pin.places].tolist(), pin.letters, strict=True):
                other, other_letter = found.setdefault(touched, (pin.crib, letter))
                if other_letter != letter:
                    raise contradiction([other, pin.crib], f"one symbol would be both {other_letter!r} and {letter!r}")
        return found


def contradiction(cribs: Iterable[str], why: str) -> CribError:
    names = list(dict.fromkeys(cribs))
    if len(names) == 1:
        return CribError(f"the crib {names[0]!r} contradicts the cipher: {why}")
    return CribError(f"the cribs {' and '.join(map(repr, names))} contradict each other: {why}")


def resolve(cribs: list[Crib], ciphertext: Ciphertext, alphabet: Alphabet, symbol_cribs: str) -> Known:
    """Set cribs against a reading. A position counts the outputs of deciphering, so it is the plaintext's own.

    `symbol_cribs` says what a crib such as `Q=R` means for the family: see `Lead`.
    """
    known, by_symbol = Known(), symbol_cribs == "everywhere"
    places = np.flatnonzero(ciphertext.codes != CLEAR) if cribs else ciphertext.codes
    for crib in cribs:
        plain = alphabet.decode(alphabet.encode(crib.plain)).replace("\n", " ")
        letters = plain.replace(" ", "")
        if stray := next((c for c in crib.plain if is_letter(c) and alphabet.fold(c) == " "), None):
            raise CribError(f"the crib {crib.written!r} has {stray!r}, which isn't in the alphabet {alphabet.letters}")
        if crib.symbols is None:
            start = crib.position or 0
            if start < 0 or start + len(letters) > len(places):
                raise contradiction([crib.written], f"it doesn't fit within symbols 1 to {len(places):,}")
            if crib.position is None:
                known.phrases.append((crib.written, letters))
            else:
                known.pins.append(Pin(crib.written, places[start : start + len(letters)], letters))
            continue
        symbols = _symbols(crib, ciphertext)
        if symbol_cribs == "unchanged":
            if [ciphertext.symbols[symbol] for symbol in symbols] != list(letters):
                raise contradiction([crib.written], "it moves its letters and changes none; give a phrase")
        elif len(symbols) == len(letters):
            known.pins.append(
                Pin(crib.written, places[_find(crib, symbols, ciphertext.codes[places], by_symbol)], letters)
            )
        elif len(symbols) == 1 and by_symbol and (plain or crib.plain in ("", "_", " ")):
            meaning = plain or " " * len(crib.plain)
            other, other_meaning = known.meanings.setdefault(symbols[0], (crib.written, meaning))
            if other_meaning != meaning:
                raise contradiction([other, crib.written], "one symbol would have two meanings")
        elif not letters:
            raise CribError(f"the crib {crib.written!r} has no letters after its =")
        else:
            raise CribError(f"the crib {crib.written!r} has {len(symbols)} symbols for {len(letters)} letters")
    known.phrases.sort(key=lambda phrase: -len(phrase[1]))
    return known


def _symbols(crib: Crib, ciphertext: Ciphertext) -> list[int]:
    text, format = crib.symbols or "", ciphertext.format
    number = {symbol: i for i, symbol in enumerate(ciphertext.symbols)}
    if format == "names":
        names = text.split()
    elif format == "numbers" or format in WIDTHS:
        padded = {symbol.lstrip("0"): symbol for symbol in ciphertext.symbols}
        runs = re.findall(f"[0-9]{{1,{WIDTHS.get(format, '')}}}", text)
        names = [run if run in number else padded.get(run.lstrip("0"), run) for run in runs]
    else:
        characters = regex.findall(r"\X", text.replace("\ufe0f", ""))
        names = [small(c) for c in characters if is_letter(c[0])] if format == "letters" else characters
        names = [name for name in names if name in number or name.isalnum() or len(characters) == 1]
    missing = next((name for name in names if name not in number), None if names else text)
    if missing is not None:
        raise CribError(f"the crib {crib.written!r} has {missing!r}, which isn't a symbol of the cipher")
    return [number[name] for name in names]


def _find(crib: Crib, symbols: list[int], codes: Ints, by_symbol: bool) -> Ints:
    """An occurrence of each symbol; unless `by_symbol`, the first where they stand together."""
    if by_symbol:
        return np.array([np.argmax(codes == symbol) for symbol in symbols])
    starts = np.arange(max(0, len(codes) - len(symbols) + 1))
    for offset, symbol in enumerate(symbols):
        starts = starts[codes[starts + offset] == symbol]
    if not len(starts):
        raise contradiction([crib.written], "its symbols never stand together")
    return np.arange(starts[0], starts[0] + len(symbols))
