"""A ciphertext set against a key, symbol by symbol: what the workbench and Jupyter show, and what a person edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from uncipher.ciphers import tableau
from uncipher.ciphers.apply import UNKNOWN, Plain, decipher, name_in, read_for
from uncipher.ciphers.key import Key, load_key
from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.errors import InputError, check_choice, check_whole
from uncipher.core.files import PathLike
from uncipher.lm.model import Model, load_model
from uncipher.lm.score.full_score import full_model, plaintext_costs
from uncipher.lm.score.quick_score import plainness
from uncipher.search.problem import CONTEXT
from uncipher.study.models import FIRST_LANGUAGE, one_model
from uncipher.study.notebook import as_html
from uncipher.study.spelling import segmented, spelled
from uncipher.text.alphabet import capital, lowered
from uncipher.text.ciphertext import CLEAR, UNREADABLE, Ciphertext, numbered
from uncipher.text.reading import FORMATS, Source, break_guesses

DOUBTFUL = 0.9  # a letter with less confidence than this is marked
_GARBLED = 0.6  # the most confidence in a letter that reads as noise
_WEIGHED = 40  # occurrences, by which an entry's letters are weighed


def first_reading(text: str, model: Model, format: str | None, word_breaks: bool | None) -> Ciphertext:
    """The reading that `solve` would try first."""
    if format is not None:
        check_choice("the format", format, FORMATS)
    return next(Source(text, partial(plainness, model), model.alphabet.letters).readings(format, word_breaks))[0]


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
        return Aligned(first_reading(text, load_model(FIRST_LANGUAGE), format, word_breaks), None)
    key = load_key(key)
    if key.unit != "letters":
        raise InputError(f"only a key for letters can be aligned; this one is for {key.unit}")
    ciphertext = read_for(key, text)
    breaks = break_guesses(ciphertext)[0][0] if word_breaks is None else word_breaks
    return Aligned(replace(ciphertext, word_breaks=breaks), key, confidence, doubtful, guesses or {})


@dataclass(frozen=True, eq=False, repr=False)
class Aligned:
    """A position counts the symbols from 0; the crib `e@1` is at position 0."""

    _ciphertext: Ciphertext
    key: Key | None
    _confidence: Mapping[str, float] | None = None
    _doubtful: Sequence[int] = ()
    _guesses: Mapping[int, str] = field(default_factory=dict)  # letters by position, whatever the key says

    @cached_property
    def _occurrences(self) -> Ints:
        return np.flatnonzero(self._ciphertext.codes != CLEAR)

    @cached_property
    def _codes(self) -> Ints:
        return self._ciphertext.codes[self._occurrences]

    @cached_property
    def _pieces(self) -> Array:
        ciphertext = self._ciphertext
        blank = Plain([UNKNOWN] * len(ciphertext.symbols), ciphertext.codes)
        plain = decipher(self.key, ciphertext) if self.key else blank
        return ciphertext.written(*plain, {at: letter for at, letter in self._guesses.items() if 0 <= at < len(self)})

    @cached_property
    def _places(self) -> Ints:
        """In the key's period."""
        key = self.key or Key("shift")
        period = len(key.tables) or len(key.keyword) or 1
        return tableau.key_places(self._ciphertext, key.steps, key.restart) % period

    @property
    def _by_table(self) -> bool:
        return self.key is None or bool(self.key.table or self.key.tables)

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
    def confidence(self) -> Floats:
        """At each position, from 0 to 1."""
        given, symbols = self._confidence, self._ciphertext.symbols
        if given is None or self.key is None:
            return (self._codes >= 0) * float(self.key is not None)
        places = range(1, int(self._places.max()) + 2)
        if self._by_table:
            names = [f"{place}:{symbol}" if self.key.tables else symbol for place in places for symbol in symbols]
        else:
            names = [str(place) for place in places for _ in symbols]
        confidence = np.array([given.get(name, 0.0) for name in names])[self._entries] * (self._codes >= 0)
        if len(self._doubtful):
            ends = np.cumsum(np.fromiter(map(len, self._pieces), np.int64, len(self._pieces)))
            marked = np.isin(self._ciphertext.slots[self._occurrences], np.searchsorted(ends, self._doubtful, "right"))
            confidence[marked & (confidence >= DOUBTFUL)] = _GARBLED
        return confidence

    @property
    def _entries(self) -> Ints:
        return self._places * len(self._ciphertext.symbols) + self._codes.clip(0)

    def segmented(self, model: PathLike | Model | None = None) -> str:
        """The plaintext with word breaks restored, if the cipher hid them."""
        if self.key is None or self._ciphertext.word_breaks or "words" not in (found := self._model(model)).units:
            return self.plaintext
        return segmented(self._ciphertext, self._pieces, found, "spaced" if self._has_spaces else "letters")

    def _model(self, model: PathLike | Model | None) -> Model:
        return one_model(model, self.key.lang if self.key else "auto", lowered("".join(set(self.letters))))

    @property
    def _has_spaces(self) -> bool:
        return self._ciphertext.word_breaks or (self.key is not None and " " in self.key.table.values())

    def edited(self, letters: Mapping[int, str]) -> "Aligned":
        """With these letters at these positions, and the key changed to fit as far as a key of its family can."""
        key = self.key
        for position, letter in letters.items():
            self._check(position)
            if key is None:
                table = dict.fromkeys(self._ciphertext.symbols, UNKNOWN)
                key = Key("homophonic", table, symbols=self._ciphertext.format)
            if self._by_table:
                key = self._with_entry(key, position, letter)
            elif self._letter(key, position) != lowered(letter):
                key = self._turned(key, position).get(lowered(letter), key)
        unguessed = replace(self, key=key, _guesses={})
        read = unguessed.letters if letters else []
        beyond = {at: lowered(letter) for at, letter in letters.items() if lowered(read[at]) != lowered(letter)}
        return replace(unguessed, _guesses={at: c for at, c in self._guesses.items() if at not in letters} | beyond)

    def _check(self, position: int) -> None:
        check_whole("the position", position, 0, len(self) - 1)

    def _letter(self, key: Key, position: int) -> str:
        meanings, chosen = decipher(key, self._ciphertext)
        return meanings[chosen[self._occurrences[position]]] if self._codes[position] >= 0 else UNREADABLE

    def _with_entry(self, key: Key, position: int, letter: str) -> Key:
        if self._codes[position] < 0:
            return key
        entry = {name_in(key, self._ciphertext.symbols[self._codes[position]]): letter}
        tables = [table | entry if place == self._places[position] else table for place, table in enumerate(key.tables)]
        return replace(key, tables=tables) if tables else replace(key, table=key.table | entry)

    def _turned(self, key: Key, position: int) -> dict[str, Key]:
        """The keys that differ only in the shift at this position, by the letter that each gives it."""
        if key.keyword:
            place = self._places[position]
            keys = [replace(key, keyword=key.keyword[:place] + c + key.keyword[place + 1 :]) for c in key.alphabet]
        else:
            keys = [replace(key, shift=shift) for shift in range(len(key.alphabet))]
        return {self._letter(one, position): one for one in [*keys, key]}

    def likely_letters(self, position: int, model: PathLike | Model | None = None) -> dict[str, float]:
        """The probability of each letter at a position, likeliest first, if the rest of the key is right."""
        self._check(position)
        if self.key is None or self._codes[position] < 0:
            return {}
        found, ciphertext = self._model(model), self._ciphertext
        unit = "spaced" if self._has_spaces and "spaced" in found.units else "letters"
        column = self._occurrences[(self._places == self._places[position]) & (self._codes >= 0)]
        if self._by_table:
            letters = dict.fromkeys([*found.alphabet.letters, self._letter(self.key, position)])
            keys = {letter: self._with_entry(self.key, position, letter) for letter in letters if letter != UNKNOWN}
            touched = self._occurrences[(self._entries == self._entries[position]) & (self._codes >= 0)]
        else:
            keys, touched = self._turned(self.key, position), column
        weighed = touched[:: -(-len(touched) // _WEIGHED)]
        around = np.unique((weighed[:, None] + np.arange(-CONTEXT, CONTEXT + 1)).clip(0, len(ciphertext) - 1))
        starts = ciphertext.word_starts[around] if unit == "spaced" else None
        costs, identity = [], np.arange(len(found.alphabet) + 1)[None]
        for key in keys.values():
            meanings, chosen = decipher(key, ciphertext)
            codes = spelled(Plain(meanings, chosen[around]), found.alphabet, starts)[0]
            if unit == "spaced" and ciphertext.word_breaks:
                codes = np.pad(codes, 1, constant_values=found.alphabet.space)
            cost = plaintext_costs(full_model(found, unit), codes, identity)[0]
            if self._by_table:  # a letter that other symbols have must also pay for the choice among them
                counts = np.bincount(numbered(meanings)[1][chosen[column]])
                cost += counts @ np.log(counts.clip(1)) * len(weighed) / len(touched)
            costs.append(cost)
        chances = np.exp(min(costs) - np.array(costs))
        return dict(sorted(zip(keys, (chances / chances.sum()).tolist(), strict=True), key=lambda pair: -pair[1]))

    def to_dict(self) -> dict[str, Any]:
        """Compact JSON data: each list by position holds numbers into a list of the distinct values."""
        ciphertext = self._ciphertext
        (meanings, letters), (gaps, before) = numbered(self.letters), numbered(self.gaps)
        alone = (self._codes < 0) | (self.key is not None and self.key.cipher == "autokey")
        return {
            "reading": ciphertext.describe(),
            "format": ciphertext.format,
            "word_breaks": ciphertext.word_breaks,
            "period": int(self._places.max()) + 1,
            "turning": not self._by_table,  # one letter moves a whole alphabet
            "symbols": shown_symbols(ciphertext),
            "codes": self._codes.tolist(),
            "meanings": list(map(lowered, meanings)),
            "letters": letters.tolist(),
            "gaps": gaps,
            "before": before.tolist(),
            "entries": np.where(alone, -1 - np.arange(len(self)), self._entries).tolist(),  # those alike read alike
            "confidence": (100 * self.confidence).astype(int).tolist(),
        }

    def __repr__(self) -> str:
        return f"<Aligned: {self._ciphertext.describe()}>"

    def _repr_html_(self) -> str:
        return as_html(self.gaps, self.symbols, self.letters, self.confidence, DOUBTFUL)
