"""Describe each word or phrase by the words that stand before it, after it and anywhere near it."""

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Ints
from uncipher.lm.ngrams import END, FIRST_TOKEN, START
from uncipher.translate.search.sentences import Sentences

BEFORE, AFTER, NEAR = range(3)  # the kinds of context

# These were chosen by how many of the commonest Spanish and French words were then matched right.
WINDOW = 8  # words to each side
DECAY = 0.7  # for each further word away. Word order differs among languages, but which side a word is on mostly holds
_ASSOCIATION_SCALE, _COUNT_POWER, _CONTEXT_SMOOTHING = 2.5, 0.4, 20
_NORM_SMOOTHING = 8  # added to a vector's squared length


def context_vectors(
    text: Sentences, units: Ints, places: Ints, lengths: Ints, shape: tuple[int, int]
) -> list[sparse.csr_array]:
    """Return a matrix for each kind of context, with a row for each unit and a column for each neighbouring word.

    A unit is a word or a phrase. Its occurrence `i` is of `units[i]`, and covers `lengths[i]` tokens from `places[i]`.
    The start and end of a sentence count as neighbours, except in the NEAR matrix.
    """
    owners = text.owners[places]
    start, stop = text.first[owners], text.first[owners + 1]
    sums = [sparse.csr_array(shape, dtype=np.float32)] * 3
    for offset in (*range(-WINDOW, 0), *range(1, WINDOW + 1)):
        if offset < 0:
            side, at = BEFORE, places + offset
        else:
            side, at = AFTER, places + lengths - 1 + offset
        inside = np.flatnonzero((start - 1 <= at) & (at <= stop))
        at = at[inside]
        neighbours = text.tokens.take(at, mode="clip")
        neighbours[at < start[inside]] = START
        neighbours[at == stop[inside]] = END
        kept = neighbours < shape[1]
        cells = units[inside[kept]].astype(np.int32), neighbours[kept].astype(np.int32)
        counts = sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape)
        sums[side] = sums[side] + counts * np.float32(DECAY ** (abs(offset) - 1))
        sums[NEAR] = sums[NEAR] + counts
    sums[NEAR] = sums[NEAR] @ sparse.diags_array(np.arange(shape[1]) >= FIRST_TOKEN, dtype=np.float32)
    return [_association_weights(counts) for counts in sums]


def word_context_vectors(text: Sentences, size: int) -> list[sparse.csr_array]:
    """Return the context vectors of the `size` commonest words, over those same words."""
    places = np.flatnonzero(text.tokens < size)
    return context_vectors(text, text.tokens[places], places, np.ones_like(places), (size, size))


def _association_weights(counts: sparse.csr_array) -> sparse.csr_array:
    """Turn counts into a smoothed pointwise mutual information, which is discounted where the count is small."""
    cells, by_unit, by_context = counts.tocoo(), counts.sum(1), counts.sum(0)
    over_expected = cells.data * by_unit.sum() / (by_unit[cells.row] * (by_context[cells.col] + _CONTEXT_SMOOTHING))
    weights = np.log1p(_ASSOCIATION_SCALE * over_expected) * np.log1p(cells.data) ** _COUNT_POWER
    return sparse.csr_array((weights.astype(np.float32), cells.coords), counts.shape)


def normalised_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to a length of nearly 1. A row with few contexts stays shorter, so that it counts for less."""
    return sparse.diags_array(1 / np.sqrt(matrix.power(2).sum(1) + _NORM_SMOOTHING), dtype=np.float32) @ matrix
