"""A language's letters, and the rules that fold any text into them."""

import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError

LATIN = string.ascii_lowercase
MAX_LETTERS = 2000
APOSTROPHES = "'’‘ʼ`´"
# An accented or foreign letter rarer than this occurs only in loanwords: in English é is at 0.005%, and z at 0.09%.
NATIVE_SHARE = 2e-4
# Latin letters that Unicode doesn't decompose.
_SPELLED_OUT = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i"})
_EMOJI_STYLES = "\ufe0e\ufe0f"  # variation selectors, which Unicode classes as marks
# In `Alphabet._table`: a character that hasn't been met yet, one that folds to nothing, and one that folds to several.
_UNSEEN, _SILENT, _SEVERAL = -1, -2, -3


def code_points(text: str) -> Ints:
    """Return the Unicode code point of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@lru_cache(4096)
def small(letter: str) -> str:
    """Return the lower-case form that all cases of a letter share. It is never longer than the letter."""
    return next((form for form in (letter.casefold(), letter.lower()) if len(form) == len(letter)), letter)


def composed(text: str) -> str:
    """The text with each letter and its accents as one character, where Unicode has one."""
    return unicodedata.normalize("NFC", text)


def lowered(text: str) -> str:
    """The composed text in small letters, each of which keeps its position."""
    return text.lower() if text.isascii() else "".join(map(small, composed(text)))


@lru_cache(4096)
def capital(letter: str) -> str:
    """Return the upper-case form of a letter if `small` gives the letter back from it, and otherwise the letter."""
    return letter.upper() if small(letter.upper()) == letter else letter


def is_letter(character: str) -> bool:
    """Whether a character is a letter or a combining mark, other than an apostrophe."""
    return unicodedata.category(character)[0] in "LM" and character not in APOSTROPHES + _EMOJI_STYLES


class Alphabet:
    """Letters are coded from 0; the word break and the line break take the next two codes.

    A letter may be any character but a space. An alphabet with a capital is `cased`: it keeps `H` apart from `h`.
    """

    def __init__(self, letters: str, spell: Mapping[str, str] | None = None) -> None:
        if not 2 <= len(letters) <= MAX_LETTERS:
            raise InputError(f"an alphabet needs 2 to {MAX_LETTERS:,} letters; this has {len(letters):,}")
        if len(set(letters)) < len(letters) or any(letter.isspace() for letter in letters):
            raise InputError("an alphabet can't hold a space, or a letter twice")
        self.letters = letters
        self.cased = any(small(letter) != letter and letter != letter.lower() for letter in letters)
        self.spell = dict(spell or {})  # how to spell out letters that it lacks, such as ä as ae
        self.space = len(letters)
        self.newline = len(letters) + 1
        self.codes = {letter: code for code, letter in enumerate(letters + " \n")}

    def __len__(self) -> int:
        return len(self.letters)

    @classmethod
    def discover(cls, chunks: Iterable[str]) -> "Alphabet":
        """Return the small letters that a corpus uses, with all of a to z if it is in the Latin script."""
        counts: Counter[str] = Counter()
        for chunk in chunks:
            tally = np.bincount(code_points(composed(chunk)))
            for point in np.flatnonzero(tally):
                if is_letter(chr(point)):
                    counts[small(chr(point))] += int(tally[point])
        total = counts.total()
        letters = {letter for letter, count in counts.most_common(MAX_LETTERS) if count >= NATIVE_SHARE * total}
        if 2 * sum(counts[letter] for letter in LATIN) > total:
            letters |= set(LATIN)
        if len(letters) < 2:
            raise InputError("the corpus holds fewer than two different letters")
        return cls("".join(sorted(letters)))

    def fold(self, character: str) -> str:
        """Return what a character stands for: letters of this alphabet, a space for a word break, or nothing."""
        if self.cased:
            unaccented = unicodedata.normalize("NFD", character)[0]
            for form in (character, small(character), unaccented, capital(character)):
                if form in self.codes:
                    return form
        elif small(character) in self.codes:
            return small(character)
        if character in APOSTROPHES or unicodedata.category(character) in ("Mn", "Cf"):
            return ""
        spelled = self.spell.get(small(character), character).casefold().translate(_SPELLED_OUT)
        plain = unicodedata.normalize("NFKD", spelled).casefold()
        return "".join(part for part in plain if part in self.codes and is_letter(character)) or " "

    def encode(self, text: str) -> Ints:
        """Fold a text into int32 codes.

        Each run of breaks becomes one break, which is a line break if the run holds one. There is no break at either
        end.
        """
        text = composed(text)
        points = code_points(text)
        codes = self._table[points]
        for point in np.unique(points[(codes == _UNSEEN) | (codes == _SEVERAL)]):
            folded = self.fold(chr(point))
            self._table[point] = self.codes.get(folded, _SEVERAL if folded else _SILENT)
            if len(folded) > 1:
                text = text.replace(chr(point), folded)
                self._table[code_points(folded)] = [self.codes[letter] for letter in folded]
        codes = self._table[code_points(text)]
        codes = codes[codes != _SILENT]
        breaks = codes >= self.space
        first = breaks.copy()  # true for the first break of each run
        first[1:] &= ~breaks[:-1]
        starts = np.flatnonzero(first)
        codes[starts[np.searchsorted(starts, np.flatnonzero(codes == self.newline), "right") - 1]] = self.newline
        codes = codes[first | ~breaks]
        start = 1 if breaks[:1].any() else 0
        return codes[start:-1] if breaks[-1:].any() else codes[start:]

    def decode(self, codes: Ints) -> str:
        """Return the text of an array of codes."""
        return code_points(self.letters + " \n")[codes].tobytes().decode("utf-32-le", "surrogatepass")

    @cached_property
    def _table(self) -> Ints:
        """The code for each Unicode code point, filled in as they are met."""
        return np.full(0x110000, _UNSEEN, np.int32)
