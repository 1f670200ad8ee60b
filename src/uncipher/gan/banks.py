"""The cipher and the corpus as the networks see them: token numbers, each with its place in the key's period.

The CipherGAN paper calls each of the two unpaired texts a bank.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.token_key import with_places
from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.lm.ngrams import END
from uncipher.lm.stream import Text
from uncipher.text.splitting import NO_READING

MAX_TOKENS = 10_000_000  # Only so many are used from the start of each text. More would change no frequency by much.
_MOST_UNCUT = 500  # By default, a vocabulary of up to this many symbols is kept whole,
_CUT_VOCABULARY = 200  # and a larger one is cut to this many, as in the paper.


class Symbols(NamedTuple):
    """A reading of a text: which of its tokens are symbols, and how the key moves over them."""

    text: Text
    names: Sequence[str | None]  # the symbol that each distinct token is, or None if it is left in clear
    strides: Ints  # how many places each distinct token moves the key
    parts_lines: bool  # If true, a line's last symbol is no neighbour of the next line's first.

    def numbered(self) -> tuple[list[str], Ints]:
        """Return the distinct symbols, commonest first, and each distinct token's index among them, or -1."""
        numbers: dict[str, int] = {}
        kinds = [-1 if name is None else numbers.setdefault(name, len(numbers)) for name in self.names]
        return list(numbers), np.array(kinds, np.int32)

    def tokens(self) -> Ints:
        """Return the first MAX_TOKENS tokens of the text, with the line ends among them."""
        shards, count = [], 0
        for shard in self.text.stream:
            shards.append(shard)
            if (count := count + int(np.count_nonzero(shard != END))) > MAX_TOKENS:
                break
        whole = np.concatenate(shards)
        return whole[: np.flatnonzero(whole != END)[MAX_TOKENS]] if count > MAX_TOKENS else whole


@dataclass(frozen=True)
class Bank:
    """The symbols of one text in order. Each place of the period numbers its own vocabulary."""

    tokens: Ints
    places: Ints
    joined: Bools  # whether each token follows the one before it, at the next place
    names: list[list[str]]  # the vocabulary of each place; NO_READING stands for all the symbols that were cut

    @classmethod
    def of(
        cls, symbols: Symbols, period: int = 1, restart: bool = False, keep: int | None = None, unknown: str = ""
    ) -> "Bank":
        """Keep the `keep` commonest symbols at each place. The rest become `unknown`, if the text has that symbol."""
        names, number = symbols.numbered()
        shard = symbols.tokens()
        used = number[shard] >= 0
        tokens, places = number[shard[used]], next(with_places([shard], restart, symbols.strides))[1][used] % period
        # A token in clear that moves the key separates the symbols on its two sides.
        separates = (number < 0) & (symbols.strides > 0)
        separates[END] |= symbols.parts_lines
        joined = np.diff(np.cumsum(separates[shard])[used], prepend=-1) == 0
        other = unknown if unknown in names else NO_READING
        keep = keep or (_CUT_VOCABULARY if len(names) > _MOST_UNCUT else _MOST_UNCUT)
        counts = np.bincount(places * len(names) + tokens, minlength=period * len(names)).reshape(period, -1)
        kept, renumbered = [], np.zeros_like(counts)
        for place, row in enumerate(counts):
            order = (names[i] for i in np.argsort(-row, kind="stable")[: keep + 1].tolist())
            common = [name for name in order if name != other][:keep]
            # They are sorted by name, since numbers in order of frequency would give the networks much of the key.
            kept.append(sorted(common))
            if len(common) < len(names):
                kept[-1].append(other)
            own = {name: i for i, name in enumerate(kept[-1])}
            renumbered[place] = [own.get(name, len(own) - 1) for name in names]
        return cls(renumbered[places, tokens].astype(np.int32), places.astype(np.int32), joined, kept)

    @property
    def period(self) -> int:
        return len(self.names)

    @property
    def size(self) -> int:
        return max(map(len, self.names))

    @cached_property
    def digest(self) -> str:
        arrays = b"".join(array.tobytes() for array in (self.tokens, self.places, self.joined))
        return hashlib.sha256(arrays + ascii(self.names).encode()).hexdigest()

    def counts(self, size: int) -> Ints:
        """Count the tokens by place and number, for a vocabulary padded to `size`."""
        return np.bincount(self.places * size + self.tokens, minlength=self.period * size).reshape(-1, size)

    def pairs(self, size: int, lag: int) -> Floats:
        """Count the pairs of tokens `lag` apart with no break between, by the first one's place and both numbers."""
        runs = np.cumsum(~self.joined)
        cells = ((self.places * size + self.tokens)[:-lag] * size + self.tokens[lag:])[runs[:-lag] == runs[lag:]]
        return np.bincount(cells, minlength=self.period * size * size).reshape(-1, size, size).astype(np.float32)

    def whole_periods(self) -> Ints:
        """Return the tokens without any period that is cut short, so that token `i` is at place `i % period`."""
        starts = np.flatnonzero(self.places[: len(self.places) - self.period + 1] == 0)
        spans = starts[:, None] + np.arange(self.period)
        return self.tokens[spans[(self.places[spans] == np.arange(self.period)).all(1)]].ravel()
