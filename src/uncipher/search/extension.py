"""The order in which beam search fixes the symbols.

`frequency` and `ngrams` are HIGHEST_UNIGRAM_FREQUENCY and HIGHEST_NGRAM_COUNT of Nuhn et al. 2013, 4.4.
`searched` is from Nuhn et al. 2014: a small beam search for the order that fixes long n-grams soonest.
"""

import numpy as np

from uncipher.core.arrays import Array, Bools, Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import kernel
from uncipher.search.problem import FREE, Problem

EXTENSION_ORDERS = ("searched", "frequency", "ngrams")
# The worth of a place whose longest fixed n-gram has 0, 1, 2... symbols.
WORTH = np.array([0, 0.5, 1.5, 2.5, 3.2, 3.6, 3.8, 3.9, 4.0])
WIDTH = 30
_MOST_STEPS = 3_000_000  # width times symbols times length; a long text makes do with a narrower search


def extension_order(problem: Problem, name: str, order: int, budget: Budget) -> Ints:
    by_frequency = problem.free[np.argsort(-problem.counts[problem.free], kind="stable")]
    if name == "frequency":
        return by_frequency
    if name == "ngrams":
        return _search(problem, by_frequency, (np.arange(order + 1) == order).astype(float), 1, budget)
    width = _MOST_STEPS // (len(problem.text) * len(problem.locks))
    return _search(problem, by_frequency, WORTH[: order + 1], min(max(width, 1), WIDTH), budget)


def _search(problem: Problem, symbols: Ints, worth: Floats, width: int, budget: Budget) -> Ints:
    """Maximise the text's worth, summed over all the steps. Ties go to the symbol that is listed first."""
    places, starts = problem.places()
    fixed, orders = (problem.locks != FREE)[None, :], np.zeros((1, 0), np.int32)
    now, summed = np.zeros(1), np.zeros(1)
    names, name = np.random.default_rng(0).integers(2**62, size=len(fixed[0])), np.zeros(1, np.int64)
    while orders.shape[1] < len(symbols) and not budget.spent:
        gains = np.empty((len(fixed), len(symbols)))
        _gains(problem.text, places, starts, symbols, worth, fixed, gains)
        totals = (summed + now)[:, None] + gains
        best = np.argsort(-totals, axis=None, kind="stable")[: min(4 * width, np.isfinite(totals).sum())]
        parent, column = np.divmod(best, len(symbols))
        distinct = np.sort(np.unique(name[parent] ^ names[symbols[column]], return_index=True)[1])[:width]
        parent, column = parent[distinct], column[distinct]  # of two ways to one set of symbols, the better
        name, now, summed = (
            name[parent] ^ names[symbols[column]],
            now[parent] + gains[parent, column],
            totals[parent, column],
        )
        fixed, orders = fixed[parent], np.column_stack([orders[parent], symbols[column]])
        fixed[np.arange(len(fixed)), symbols[column]] = True
    return np.concatenate([orders[0], symbols[~fixed[0, symbols]]])


@kernel
def _gains(text: Ints, places: Ints, starts: Ints, symbols: Ints, worth: Floats, fixed: Bools, out: Array) -> None:
    top = len(worth) - 1
    for row in range(len(fixed)):
        for column in range(len(symbols)):
            symbol = symbols[column]
            if fixed[row, symbol]:
                out[row, column] = -np.inf
                continue
            gain, done = 0.0, 0
            for k in range(starts[symbol], starts[symbol + 1]):
                place = places[k]
                if place < done:
                    continue
                before, after = 0, 0  # the run of fixed symbols that ends here, without and with this one
                while after < min(top, place) and fixed[row, text[place - after - 1]]:
                    after += 1
                while place < len(text) and (text[place] == symbol or (fixed[row, text[place]] and before < top)):
                    before, after = 0 if text[place] == symbol else before + 1, min(after + 1, top)
                    gain += worth[after] - worth[before]
                    place += 1
                done = place
            out[row, column] = gain
