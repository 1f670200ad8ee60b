"""Words and phrases as vectors of the words that stand before them, after them and anywhere near."""

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Ints
from uncipher.lm.ngrams import END, FIRST_TOKEN, START
from uncipher.translate.search.sentences import Sentences

# Chosen by how many of the commonest words were then matched right, on Spanish and French.
WINDOW = 8
FADING = 0.7  # for each further word away. Order differs among languages, but which side a word is on mostly holds
_LIFT, _COUNT_POWER, _RARE_CONTEXT = 2.5, 0.4, 20
_LITTLE_KNOWN = 8  # a squared length


def company(
    text: Sentences, units: Ints, places: Ints, lengths: Ints, shape: tuple[int, int]
) -> list[sparse.csr_array]:
    """For occurrences of units in a text: three matrices of weights by unit and neighbour."""
    owners = text.owners[places]
    low, high = text.first[owners], text.first[owners + 1]
    sums = [sparse.csr_array(shape, dtype=np.float32)] * 3
    for offset in (*range(-WINDOW, 0), *range(1, WINDOW + 1)):
        at = places + offset + (lengths - 1) * (offset > 0)
        inside = np.flatnonzero((low - 1 <= at) & (at <= high))
        at = at[inside]
        others = np.where(at < low[inside], START, np.where(at < high[inside], text.tokens.take(at, mode="clip"), END))
        kept = others < shape[1]
        cells = units[inside[kept]].astype(np.int32), others[kept].astype(np.int32)
        counts = sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape)
        sums[offset > 0] = sums[offset > 0] + counts * np.float32(FADING ** (abs(offset) - 1))
        sums[2] = sums[2] + counts
    sums[2] = sums[2] @ sparse.diags_array(np.arange(shape[1]) >= FIRST_TOKEN, dtype=np.float32)
    return [_telling(counts) for counts in sums]


def _telling(counts: sparse.csr_array) -> sparse.csr_array:
    cells, by_unit, by_context = counts.tocoo(), counts.sum(1), counts.sum(0)
    lift = cells.data * by_unit.sum() / (by_unit[cells.row] * (by_context[cells.col] + _RARE_CONTEXT))
    weights = np.log1p(_LIFT * lift) * np.log1p(cells.data) ** _COUNT_POWER
    return sparse.csr_array((weights.astype(np.float32), cells.coords), counts.shape)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Shorter for a unit of which little is known."""
    return sparse.diags_array(1 / np.sqrt(matrix.power(2).sum(1) + _LITTLE_KNOWN), dtype=np.float32) @ matrix
