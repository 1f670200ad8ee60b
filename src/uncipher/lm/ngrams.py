"""A back-off n-gram model in memory, and how to score tokens with it.

Costs are negative natural logarithms. Every prefix and suffix of an n-gram is itself in the model, and token
`t` is the unigram at node `t + 1`.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, kernel, wide
from uncipher.lm.trie import MISSING, ROOT, find_child, levels

RESERVED = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(3)
FIRST_TOKEN = len(RESERVED)
NEVER = 99 * np.log(10)  # the cost of <s>, which ARPA files write as -99

# A state is 2 * node + short. The node is the longest end of the text so far that the model has. `short` is 1 while
# that node is the whole of the known history, so that the short models apply.
NO_HISTORY = 2 * ROOT + 1


class Ngrams(NamedTuple):
    """A trie of n-grams (see `trie`), with two sets of weights.

    `cost` and `backoff` are the Kneser-Ney model. Its lower orders are estimated for backing off, so they mislead where
    only a short history is known: at the start of a text, or after a gap in a partial key. For those places,
    `short_cost` and `short_backoff` estimate each order as if it were the model's highest. We call these the short
    models.

    `backoff`, `short_cost` and `short_backoff` have no entries for the highest order.
    """

    token: Ints
    first_child: Ints
    suffix: Ints
    cost: Floats
    backoff: Floats
    short_cost: Floats
    short_backoff: Floats

    @property
    def order(self) -> int:
        return len(levels(self.first_child)) - 1

    @property
    def after_start(self) -> int:
        """The state at the start of a sentence."""
        return 2 * (START + 1) if self.order > 1 else NO_HISTORY


@inlined
def advance(model: Ngrams, state: int, token: int) -> tuple[float, int]:
    """Return the cost of `token` in `state`, backing off as far as needed, and the state after it."""
    node, short = state >> 1, state & 1
    cost = 0.0
    while True:
        child = token + 1 if node == ROOT else find_child(model.token, model.first_child, node, token)
        if child != MISSING:
            break
        cost += model.short_backoff[node] if short else model.backoff[node]
        node, short = wide(model.suffix[node]), 0
    if child >= len(model.backoff):
        return cost + model.cost[child], 2 * model.suffix[child]
    return cost + (model.short_cost[child] if short else model.cost[child]), 2 * child + short


def token_costs(model: Ngrams, tokens: Ints, state: int = NO_HISTORY) -> Floats:
    """Return the cost of each token of a text that starts in `state`."""
    costs = np.empty(len(tokens))
    _token_costs(model, tokens.astype(np.int32), state, costs)
    return costs


@kernel
def _token_costs(model: Ngrams, tokens: Ints, state: int, costs: Floats) -> None:
    for i in range(len(tokens)):
        costs[i], state = advance(model, state, wide(tokens[i]))
