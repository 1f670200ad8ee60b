"""Many short sequences in one array."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Ints

LONGEST_SENTENCE = 40


class Sentences(NamedTuple):
    tokens: Ints  # int32
    first: Ints  # int64: where each starts, and where the last ends

    @classmethod
    def of(cls, tokens: Ints, lengths: Ints) -> "Sentences":
        return cls(tokens.astype(np.int32, copy=False), np.append(0, np.cumsum(lengths, dtype=np.int64)))

    @classmethod
    def join(cls, parts: Sequence["Sentences"]) -> "Sentences":
        return cls.of(np.concatenate([part.tokens for part in parts]), np.concatenate([part.lengths for part in parts]))

    @property
    def size(self) -> int:
        return len(self.first) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.first)

    @property
    def owners(self) -> Ints:
        """Each token's sentence."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    def places(self, chosen: Ints) -> Ints:
        """Of the tokens of these sentences."""
        lengths = self.lengths[chosen]
        return np.repeat(self.first[chosen + 1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())

    def take(self, chosen: Ints) -> "Sentences":
        return Sentences.of(self.tokens[self.places(chosen)], self.lengths[chosen])


def segments(lines: Sentences, ends: Bools, whole: int = LONGEST_SENTENCE // 2) -> Sentences:
    """Without empty lines, and with those longer than `whole` cut after each sentence, and where they must be."""
    starts = np.zeros(len(lines.tokens) + 1, bool)
    starts[lines.first] = True
    starts[1:-1] |= ends[:-1] & ~ends[1:] & (lines.lengths > whole)[lines.owners[1:]]
    cut = Sentences(lines.tokens, np.flatnonzero(starts))
    lengths, within = cut.lengths[cut.owners], np.arange(len(lines.tokens)) - cut.first[cut.owners]
    parts = -(-lengths // LONGEST_SENTENCE)
    starts[:-1] |= within % -(-lengths // parts) == 0
    return Sentences(lines.tokens, np.flatnonzero(starts))
