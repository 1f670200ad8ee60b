"""Many sentences of token numbers in one array, and the cutting of lines into sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Ints

LONGEST_SENTENCE = 40


class Sentences(NamedTuple):
    tokens: Ints  # int32
    first: Ints  # int64: where each sentence starts, and where the last ends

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
        """The number of the sentence that each token is in."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    def places(self, chosen: Ints) -> Ints:
        """Return the indices in `tokens` of all the tokens of the chosen sentences."""
        lengths = self.lengths[chosen]
        return np.repeat(self.first[chosen + 1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())

    def take(self, chosen: Ints) -> "Sentences":
        return Sentences.of(self.tokens[self.places(chosen)], self.lengths[chosen])


def segments(lines: Sentences, ends: Bools, whole: int = LONGEST_SENTENCE // 2) -> Sentences:
    """Cut lines into sentences that the decoder can take, and drop the empty lines.

    `ends` says which tokens end a sentence. A line of more than `whole` tokens is cut after each run of those.
    What is still longer than LONGEST_SENTENCE is cut into equal parts.
    """
    starts = np.zeros(len(lines.tokens) + 1, bool)
    starts[lines.first] = True
    starts[1:-1] |= ends[:-1] & ~ends[1:] & (lines.lengths > whole)[lines.owners[1:]]
    cut = Sentences(lines.tokens, np.flatnonzero(starts))
    lengths, within = cut.lengths[cut.owners], np.arange(len(lines.tokens)) - cut.first[cut.owners]
    parts = np.ceil(lengths / LONGEST_SENTENCE)
    starts[:-1] |= within % np.ceil(lengths / parts) == 0
    return Sentences(lines.tokens, np.flatnonzero(starts))
