"""The few words worth a closer look at a gap: the best by bigrams with the words on either side of it."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined
from uncipher.lm.chain import Chain


class Bigrams(NamedTuple):
    """Row `w` has the words that follow `w`, and row `w + len(base)` those that lead to it."""

    first: Ints
    word: Ints
    lift: Floats  # how much more likely the bigram is than by backing off, as a log
    base: Floats  # logs
    backoff: Floats

    @classmethod
    def of(cls, chain: Chain) -> "Bigrams":
        after = chain.arcs.tocoo()
        after.data = np.log1p((after.data / (chain.backoff[after.row] * chain.base[after.col])).clip(-0.999))
        rows, columns = after.tocsr(), after.tocsc()
        return cls(
            np.append(rows.indptr, rows.nnz + columns.indptr[1:]).astype(np.uint32),
            np.append(rows.indices, columns.indices).astype(np.uint32),
            np.append(rows.data, columns.data).astype(np.float32),
            np.log(chain.base).astype(np.float32),
            np.log(chain.backoff).astype(np.float32),
        )


@inlined
def begin_scores(bigrams: Bigrams, gaps: float, followed: float, scores: Floats) -> None:
    """For so many gaps, so many of which have a known word after them."""
    for word in range(len(scores)):
        scores[word] = np.float32(gaps) * bigrams.base[word] + np.float32(followed) * bigrams.backoff[word]


@inlined
def add_neighbour(bigrams: Bigrams, row: int, times: float, scores: Floats) -> None:
    for entry in range(bigrams.first[row], bigrams.first[row + 1]):
        if bigrams.word[entry] >= len(scores):
            break
        scores[bigrams.word[entry]] += np.float32(times) * bigrams.lift[entry]


@inlined
def offer(words: Ints, best: Floats, word: int, score: float) -> None:
    """Put a word in its place in a list that is kept best first, if it is better than the last."""
    place = len(words) - 1
    if best[place] < score:
        while place > 0 and best[place - 1] < score:
            words[place], best[place] = words[place - 1], best[place - 1]
            place -= 1
        words[place], best[place] = word, score
