"""The two banks of text as the networks see them: token numbers, each at its place of the key."""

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

MAX_TOKENS = 10_000_000  # that are used, from the start of each bank; more would change no count by much
_WHOLE, _CUT = 500, 200  # a vocabulary larger than the first is cut to the second, which is the paper's


class Symbols(NamedTuple):
    """A way to take a text's tokens."""

    text: Text
    names: Sequence[str | None]  # of each kind of token, if it is a symbol
    strides: Ints  # how far each kind moves the key
    parts_lines: bool  # a line's last symbol is no neighbour of the next one's first

    def numbered(self) -> tuple[list[str], Ints]:
        """The distinct names, commonest first, and each kind of token's number among them, or -1."""
        numbers: dict[str, int] = {}
        kinds = [-1 if name is None else numbers.setdefault(name, len(numbers)) for name in self.names]
        return list(numbers), np.array(kinds, np.int32)

    def tokens(self) -> Ints:
        shards, count = [], 0
        for shard in self.text.stream:
            shards.append(shard)
            if (count := count + int(np.count_nonzero(shard != END))) > MAX_TOKENS:
                break
        whole = np.concatenate(shards)
        return whole[: np.flatnonzero(whole != END)[MAX_TOKENS]] if count > MAX_TOKENS else whole


@dataclass(frozen=True)
class Bank:
    tokens: Ints
    places: Ints
    joined: Bools  # whether each token follows the one before it, at the next place
    names: list[list[str]]  # for each place; NO_READING stands for all that were cut

    @classmethod
    def of(
        cls, symbols: Symbols, period: int = 1, restart: bool = False, keep: int | None = None, unknown: str = ""
    ) -> "Bank":
        """The `keep` commonest symbols at each place; the rest become one, which is `unknown` if there is such."""
        names, number = symbols.numbered()
        shard = symbols.tokens()
        used = number[shard] >= 0
        tokens, places = number[shard[used]], next(with_places([shard], restart, symbols.strides))[1][used] % period
        parts = (number < 0) & (symbols.strides > 0)
        parts[END] |= symbols.parts_lines
        joined = np.diff(np.cumsum(parts[shard])[used], prepend=-1) == 0
        other = unknown if unknown in names else NO_READING
        keep = keep or (_CUT if len(names) > _WHOLE else _WHOLE)
        counts = np.bincount(places * len(names) + tokens, minlength=period * len(names)).reshape(period, -1)
        kept, renumbered = [], np.zeros_like(counts)
        for place, row in enumerate(counts):
            order = (names[i] for i in np.argsort(-row, kind="stable")[: keep + 1].tolist())
            common = [name for name in order if name != other][:keep]
            # In order of name, since a number that showed the frequency would tell the networks too much.
            kept.append(sorted(common) + [other] * (len(common) < len(names)))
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
        """By place and token, for a vocabulary padded to `size`."""
        return np.bincount(self.places * size + self.tokens, minlength=self.period * size).reshape(-1, size)

    def pairs(self, size: int, lag: int) -> Floats:
        """How often each token at each place has each other `lag` places after it."""
        runs = np.cumsum(~self.joined)
        cells = ((self.places * size + self.tokens)[:-lag] * size + self.tokens[lag:])[runs[:-lag] == runs[lag:]]
        return np.bincount(cells, minlength=self.period * size * size).reshape(-1, size, size).astype(np.float32)

    def whole_periods(self) -> Ints:
        """The tokens less every period that is cut short, so that the key starts again at each multiple of it."""
        starts = np.flatnonzero(self.places[: len(self.places) - self.period + 1] == 0)
        spans = starts[:, None] + np.arange(self.period)
        return self.tokens[spans[(self.places[spans] == np.arange(self.period)).all(1)]].ravel()
