"""Match symbols to words one to one, where each has a few candidates and may have none.

Belief propagation gives each pair's chance among all matchings (Williams & Lau 2014).
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel
from uncipher.search.problem import FREE

_SWEEPS = 30
_MOST_ODDS = 25.0  # nats; a sum of larger odds would lose its small terms in 64 bits


def availability(log_odds: Floats, slots: Ints) -> Floats:
    """Return, for each symbol and candidate, the log of the chance that no other symbol takes its slot.

    The odds are against the symbol having no word. A slot is a word at a place of the period, or FREE.
    """
    odds = np.exp(log_odds.clip(max=_MOST_ODDS), dtype=np.float64)
    odds[slots == FREE] = 0
    claims, totals, slots = np.zeros_like(odds), np.zeros(slots.max(initial=0) + 1), slots.clip(0)
    _propagate(odds, slots, claims, totals, np.zeros(odds.shape[1]))
    return -np.log1p((totals[slots] - claims).clip(0)).astype(np.float32)


@kernel
def _propagate(odds: Floats, slots: Ints, claims: Floats, totals: Floats, open_odds: Floats) -> None:
    """Pass messages between symbols and slots. `claims` are those from the symbols, and `totals` their sums by slot."""
    for _ in range(_SWEEPS):
        for row in range(len(odds)):
            whole = 1.0
            for column, slot in enumerate(slots[row]):
                open_odds[column] = odds[row, column] / (1 + max(totals[slot] - claims[row, column], 0.0))
                whole += open_odds[column]
            for column, slot in enumerate(slots[row]):
                claim = odds[row, column] / max(whole - open_odds[column], 1.0)
                totals[slot] += claim - claims[row, column]
                claims[row, column] = claim


def chances(log_odds: Floats) -> Floats:
    """Turn each row's log odds into the chances of its candidates. What is left of 1 is the chance of none."""
    odds = np.exp(log_odds.clip(-80, _MOST_ODDS))
    return odds / (1 + odds.sum(-1, keepdims=True))


def best_matching(rows: Ints, slots: Ints, gains: Floats) -> Ints:
    """Return the indices of the pairs that make the matching with the greatest total gain. Gains must be positive."""
    if not len(rows):
        return np.zeros(0, np.int64)
    (_, row), (_, slot) = np.unique(rows, return_inverse=True), np.unique(slots, return_inverse=True)
    height, width = int(row.max()) + 1, int(slot.max()) + 1
    spare = np.arange(height)  # a slot for each row to stay unmatched in
    # The costs are whole numbers, because rounding errors can make SciPy's solver loop forever.
    costs = 1 + np.rint(1e4 * (1 - np.append(gains, np.zeros(height)) / gains.max()))
    graph = sparse.csr_array((costs, (np.append(row, spare), np.append(slot, width + spare))))
    return np.flatnonzero(min_weight_full_bipartite_matching(graph)[1][row] == slot)
