"""Build the decoder's table for one direction from pairs of phrases and their costs."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel, wide
from uncipher.lm.ngrams import NO_HISTORY, Ngrams, advance
from uncipher.search.problem import FREE
from uncipher.translate.search.lattice import Steps

# Where a phrase fits well, the language model charges about this share of its cost with no history.
_IN_CONTEXT = 0.45


class Pairs(NamedTuple):
    """Pairs of a source phrase and its translation, as parallel arrays."""

    source: Ints  # a node of the source's trie
    target: Ints  # a node of the target's trie
    words: Ints  # the target phrase's words, padded with FREE
    cost: Floats  # in nats, apart from the language model's
    probability: Floats  # of the target, given the source

    def take(self, chosen: Ints) -> "Pairs":
        return Pairs._make(column[chosen] for column in self)


def best_in_rows(rows: Ints, costs: Floats, most: int) -> Ints:
    """Return the indices of the `most` cheapest entries of each row, sorted by row and then by cost."""
    if not len(rows):
        return np.zeros(0, np.int64)
    # With the costs scaled to below 1, one sort of the sums orders by both, which is quicker than lexsort.
    order = np.argsort(rows + (costs.astype(float) - costs.min(initial=0)) / (np.ptp(costs) + 1))
    sorted_rows = rows[order]
    # An entry is among the first of its row if the entry `most` places before it is of another row.
    kept = np.ones(len(rows), bool)
    kept[most:] = sorted_rows[most:] != sorted_rows[:-most]
    return order[kept]


def make_steps(token: Ints, first_child: Ints, pairs: Pairs, model: Ngrams, most: int, swaps: Floats) -> Steps:
    """Keep the `most` best pairs of each source phrase. `token` and `first_child` are the source's trie."""
    model_costs = np.zeros(len(pairs.cost))
    _phrase_costs(model, pairs.words, model_costs)
    kept = best_in_rows(pairs.source, pairs.cost + model_costs, most)
    estimate = (pairs.cost + _IN_CONTEXT * model_costs)[kept]
    order = best_in_rows(pairs.source[kept], estimate, most)
    kept, estimate = kept[order], estimate[order]
    return Steps(
        token=token,
        first_child=first_child,
        first=np.append(0, np.cumsum(np.bincount(pairs.source[kept], minlength=len(token)))),
        target=pairs.target[kept].astype(np.int32),
        words=pairs.words[kept],
        cost=pairs.cost[kept].astype(np.float32),
        estimate=estimate.astype(np.float32),
        swap_first=swaps[0].astype(np.float32),
        swap_second=swaps[1].astype(np.float32),
        successors=np.zeros((1, 0), np.int32),
        successor_cost=0.0,
    )


@kernel
def _phrase_costs(model: Ngrams, words: Ints, out: Floats) -> None:
    """Add to `out` the language model's cost of each phrase with no history."""
    for row in range(len(words)):
        state = wide(NO_HISTORY)
        for word in words[row]:
            if word != FREE:
                cost, state = advance(model, state, wide(word))
                out[row] += cost
