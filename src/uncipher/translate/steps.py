"""The decoder's table for one direction, from pairs of phrases and their costs."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel, wide
from uncipher.lm.ngrams import NO_HISTORY, Ngrams, advance
from uncipher.search.problem import FREE
from uncipher.translate.search.lattice import Steps

_HOPE = 0.45  # of a phrase's cost with no history: about what it costs where it fits well


class Pairs(NamedTuple):
    source: Ints  # a node of the source's trie
    target: Ints
    words: Ints  # of the target
    cost: Floats
    chance: Floats  # of the target, given the source

    def take(self, chosen: Ints) -> "Pairs":
        return Pairs._make(column[chosen] for column in self)


def best_in_rows(rows: Ints, costs: Floats, most: int) -> Ints:
    """The places of the cheapest entries of each row, by row and then by cost."""
    order = np.argsort(rows + (costs.astype(float) - costs.min(initial=0)) / (np.ptp(costs) + 1 if len(costs) else 1))
    sorted_rows = rows[order]
    return order[
        np.append(np.ones(min(most, len(rows)), bool), sorted_rows[most:] != sorted_rows[: max(len(rows) - most, 0)])
    ]


def make_steps(token: Ints, first_child: Ints, pairs: Pairs, model: Ngrams, most: int, swaps: Floats) -> Steps:
    """`token` and `first_child` are the source's trie. Each source phrase keeps its `most` best steps."""
    alone = np.zeros(len(pairs.cost))
    _phrase_costs(model, pairs.words, alone)
    kept = best_in_rows(pairs.source, pairs.cost + alone, most)
    estimate = (pairs.cost + _HOPE * alone)[kept]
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
        put_off=swaps[0].astype(np.float32),
        brought_on=swaps[1].astype(np.float32),
        successors=np.zeros((1, 0), np.int32),
        stray=0.0,
    )


@kernel
def _phrase_costs(model: Ngrams, words: Ints, out: Floats) -> None:
    for row in range(len(words)):
        state = wide(NO_HISTORY)
        for word in words[row]:
            if word != FREE:
                cost, state = advance(model, state, wide(word))
                out[row] += cost
