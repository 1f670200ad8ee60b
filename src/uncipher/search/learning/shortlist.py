"""Shortlists of words for a gap in a text, ranked by their bigrams with the words on either side.

A search then scores only the shortlist with its full model.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined
from uncipher.lm.chain import Chain


class Bigrams(NamedTuple):
    """A bigram model as sparse rows. Row `w` has the words that follow `w`, and row `w + len(base)` those before it.

    The log probability of word b after word a is `backoff[a] + base[b]`, plus the pair's `lift` if it has an entry.
    """

    first: Ints  # where each row's entries start
    word: Ints  # of each entry, in rising order within a row
    lift: Floats  # of each entry
    base: Floats  # of each word
    backoff: Floats  # of each word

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
    """Set each word's back-off score for filling `gaps` gaps, of which `followed` have a known word after them."""
    for word in range(len(scores)):
        scores[word] = np.float32(gaps) * bigrams.base[word] + np.float32(followed) * bigrams.backoff[word]


@inlined
def add_neighbour(bigrams: Bigrams, row: int, times: float, scores: Floats) -> None:
    """Add to the scores the bigrams with a neighbouring word, which stands beside `times` of the gaps."""
    for entry in range(bigrams.first[row], bigrams.first[row + 1]):
        if bigrams.word[entry] >= len(scores):
            break
        scores[bigrams.word[entry]] += np.float32(times) * bigrams.lift[entry]


@inlined
def offer(words: Ints, best: Floats, word: int, score: float) -> None:
    """Insert a word into a shortlist that is sorted best first, if it beats the last entry, which then drops out."""
    place = len(words) - 1
    if best[place] < score:
        while place > 0 and best[place - 1] < score:
            words[place], best[place] = words[place - 1], best[place - 1]
            place -= 1
        words[place], best[place] = word, score
