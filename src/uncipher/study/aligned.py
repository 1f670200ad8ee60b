"""A ciphertext set against a key, symbol by symbol: what the workbench and Jupyter show, and what a person edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from uncipher.ciphers.apply import Undone, input_sources, undo_all
from uncipher.ciphers.families.homophonic import Homophonic
from uncipher.ciphers.key import Key, load_key
from uncipher.ciphers.names import UNKNOWN
from uncipher.ciphers.stage import NO_LINK, Cipher
from uncipher.ciphers.tables import TableCipher
from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.errors import check_choice, check_whole
from uncipher.core.files import PathLike
from uncipher.lm.model import Model
from uncipher.study.likely import likely_letters
from uncipher.study.models import one_model
from uncipher.study.notebook import as_html
from uncipher.study.spelling import segmented
from uncipher.text.alphabet import LATIN, capital, lowered
from uncipher.text.ciphertext import CLEAR, UNREADABLE, Ciphertext, numbered
from uncipher.text.reading import FORMATS, Source, break_guesses

DOUBTFUL = 0.9  # a letter with less confidence than this is always marked
_MARKED = 0.6  # the most confidence that is shown for a letter that is marked for any other reason


def first_reading(text: str, letters: str, format: str | None, word_breaks: bool | None) -> tuple[Source, Ciphertext]:
    """The reading that `solve` would try first, under a model with these letters."""
    if format is not None:
        check_choice("the format", format, FORMATS)
    source = Source(text, letters).alternatives[0]
    return source, next(source.readings(format, word_breaks))[0]


def shown_symbols(ciphertext: Ciphertext) -> list[str]:
    """Cipher letters are capitals, as the custom is."""
    return list(map(capital, ciphertext.symbols)) if ciphertext.format == "letters" else ciphertext.symbols


def align(
    text: str,
    key: "PathLike | Key | None" = None,
    format: str | None = None,
    word_breaks: bool | None = None,
    confidence: Mapping[str, float] | None = None,
    doubtful: Sequence[int] = (),
    guesses: Mapping[int, str] | None = None,
) -> "Aligned":
    """Set a text against a key for letters, or against none. The last three are as a Solution has them."""
    if key is None:
        source, ciphertext = first_reading(text, LATIN, format, word_breaks)
        blank = Homophonic(table=dict.fromkeys(ciphertext.symbols, UNKNOWN), symbols=ciphertext.format)
        return Aligned((Undone.of(blank, source, ciphertext),), None)
    key = load_key(key)
    *outer, inner = undo_all(key.ciphers("`align`"), text)
    breaks = break_guesses(inner.ciphertext)[0][0] if word_breaks is None else word_breaks
    inner = replace(inner, ciphertext=replace(inner.ciphertext, word_breaks=breaks))
    return Aligned((*outer, inner), key, confidence, doubtful, guesses or {})


@dataclass(frozen=True, eq=False, repr=False)
class Aligned:
    """A position counts the symbols from 0; the crib `e@1` is at position 0.

    Under a stack of ciphers the symbols are those of the innermost. Under a transposition a position has the
    plaintext's letter there, and `sources` says where that came from.
    """

    _chain: tuple[Undone, ...]  # the stages as they were taken off, the innermost last
    key: Key | None
    _confidence: Mapping[str, float] | None = None
    _doubtful: Sequence[int] = ()
    _guesses: Mapping[int, str] = field(default_factory=dict)  # letters by position, whatever the key says

    @property
    def _inner(self) -> Undone:
        return self._chain[-1]

    @property
    def _ciphertext(self) -> Ciphertext:
        return self._inner.ciphertext

    @cached_property
    def _occurrences(self) -> Ints:
        return np.flatnonzero(self._ciphertext.codes != CLEAR)

    @cached_property
    def _codes(self) -> Ints:
        return self._ciphertext.codes[self._occurrences]

    @cached_property
    def _pieces(self) -> Array:
        guesses = {at: letter for at, letter in self._guesses.items() if 0 <= at < len(self)}
        return self._inner.deciphered.pieces(self._ciphertext, guesses)

    def __len__(self) -> int:
        return len(self._codes)

    @property
    def plaintext(self) -> str:
        return "".join(self._pieces)

    @property
    def symbols(self) -> list[str]:
        """At each position."""
        return np.array([*shown_symbols(self._ciphertext), UNREADABLE], object)[self._codes].tolist()

    @property
    def letters(self) -> list[str]:
        """At each position: a letter, a group, a space, nothing for a null, or `_` if the key lacks the symbol."""
        return self._pieces[self._ciphertext.slots[self._occurrences]].tolist()

    @property
    def gaps(self) -> list[str]:
        """What stands in clear before each position, and after the last."""
        pieces, edges = self._pieces.tolist(), [-1, *self._ciphertext.slots[self._occurrences].tolist(), None]
        return ["".join(pieces[(start or 0) + 1 : end]) for start, end in pairwise(edges)]

    @property
    def sources(self) -> list[list[int]]:
        """For each position, the offsets in the input of the symbols that its letter was read from."""
        rows = input_sources(self._chain)[self._occurrences].tolist()
        return [sorted(set(row) - {NO_LINK}) for row in rows]

    @property
    def confidence(self) -> Floats:
        """At each position, from 0 to 1: that of the least sure entry of the key that its letter rests on."""
        readable = self._inner.deciphered.chosen[self._occurrences] >= 0
        if self._confidence is None or self.key is None:
            return np.where(readable & (self.key is not None), 1.0, 0.0)
        by_entry = [self._confidence.get(name, 0.0) for name in self._inner.stage.entry_names(self._ciphertext)]
        entries = self._inner.deciphered.entries[self._occurrences]
        confidence = np.where(readable, np.array([*by_entry, 1.0])[entries].min(1, initial=1.0), 0.0)
        if len(self._doubtful):
            ends = np.cumsum(np.fromiter(map(len, self._pieces), np.int64, len(self._pieces)))
            marked = np.isin(self._ciphertext.slots[self._occurrences], np.searchsorted(ends, self._doubtful, "right"))
            confidence[marked & (confidence >= DOUBTFUL)] = _MARKED
        return confidence

    def segmented(self, model: PathLike | Model | None = None) -> str:
        """The plaintext with word breaks restored, if the cipher hid them, and without its fillers."""
        if self.key is None or self._ciphertext.word_breaks or "words" not in (found := self._model(model)).units:
            return self.plaintext
        pieces, fillers = self._pieces.copy(), self._inner.deciphered.fillers
        if fillers is not None:
            pieces[self._ciphertext.slots[fillers]] = ""
        return segmented(self._ciphertext, pieces, found, "spaced" if self._has_spaces else "letters")

    def _model(self, model: PathLike | Model | None) -> Model:
        return one_model(model, self.key.lang if self.key else "auto", lowered("".join(set(self.letters))))

    @property
    def _has_spaces(self) -> bool:
        return self._ciphertext.word_breaks or " " in self._inner.deciphered.meanings

    def edited(self, letters: Mapping[int, str]) -> "Aligned":
        """With these letters at these positions, and the key changed to fit as far as a key of its family can."""
        if not letters:
            return self
        stage = self._inner.stage
        for position, letter in letters.items():
            self._check(position)
            if self._codes[position] >= 0:
                stage = stage.with_meaning(self._ciphertext, self._occurrences[position], letter)
        unguessed = self._under(stage)
        read = unguessed.letters
        beyond = {at: lowered(letter) for at, letter in letters.items() if lowered(read[at]) != lowered(letter)}
        return replace(unguessed, _guesses={at: c for at, c in self._guesses.items() if at not in letters} | beyond)

    def _under(self, stage: Cipher) -> "Aligned":
        """With another key for the innermost stage, and no guesses."""
        key = Key.of([stage, *self.key.stages[1:]], self.key.lang) if self.key else Key.of([stage])
        chain = (*self._chain[:-1], Undone.of(stage, self._inner.source, self._ciphertext))
        return replace(self, _chain=chain, key=key, _guesses={})

    def _check(self, position: int) -> None:
        check_whole("the position", position, 0, len(self) - 1)

    def likely_letters(self, position: int, model: PathLike | Model | None = None) -> dict[str, float]:
        """The probability of each letter at a position, likeliest first, if the rest of the key is right."""
        self._check(position)
        if self.key is None or self._inner.deciphered.chosen[self._occurrences[position]] < 0:
            return {}
        found = self._model(model)
        unit = "spaced" if self._has_spaces and "spaced" in found.units else "letters"
        return likely_letters(self._inner, self._occurrences[position], found, unit)

    def to_dict(self) -> dict[str, Any]:
        """Compact JSON data: each list by position holds numbers into a list of the distinct values."""
        ciphertext = self._ciphertext
        (meanings, letters), (gaps, before) = numbered(self.letters), numbered(self.gaps)
        places = self._inner.stage.places(ciphertext)
        entries = -1 - np.arange(len(self))  # positions that have the same entry read alike
        if places is not None:
            entries = np.where(self._codes < 0, entries, places * len(ciphertext.symbols) + self._codes)
        return {
            "reading": ciphertext.describe(),
            "format": ciphertext.format,
            "word_breaks": ciphertext.word_breaks,
            "period": 1 if places is None else int(places.max()) + 1,
            "turning": not isinstance(self._inner.stage, TableCipher),  # one letter moves others
            "symbols": shown_symbols(ciphertext),
            "codes": self._codes.tolist(),
            "meanings": list(map(lowered, meanings)),
            "letters": letters.tolist(),
            "gaps": gaps,
            "before": before.tolist(),
            "entries": entries.tolist(),
            "confidence": (100 * self.confidence).astype(int).tolist(),
        }

    def __repr__(self) -> str:
        return f"<Aligned: {self._ciphertext.describe()}>"

    def _repr_html_(self) -> str:
        return as_html(self.gaps, self.symbols, self.letters, self.confidence, DOUBTFUL)
