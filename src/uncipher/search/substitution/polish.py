"""Correct the last letters of a homophonic key by hill climbing, under the full model of letters and words."""

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.lm.score.full_score import FullModel, plaintext_costs
from uncipher.search.problem import CONTEXT, Problem
from uncipher.search.substitution.channel import channel_costs

RIVALS = 10  # the most letters that are tried for a symbol
MARGIN = 8.0  # a letter isn't tried if its energy is this many nats above that of the symbol's best letter
_MOST_PASSES = 6


def polish(problem: Problem, key: Ints, energies: Floats, model: FullModel, budget: Budget) -> tuple[Ints, Floats]:
    """Change one symbol's letter at a time, for as long as that improves the key.

    `energies` has a rough cost for each symbol and letter, and picks the changes to try. The result is the new key, and
    for each symbol and letter how many nats that change would add, or infinity if it wasn't tried.
    """
    key, counts, free = key.copy(), problem.uses, problem.free
    places, starts = problem.places()
    energies = energies[:, : problem.letters]
    rivals = np.argsort(energies, axis=1)[:, :RIVALS]
    extra_costs = np.full(energies.shape, np.inf)
    extra_costs[free, key[free]] = 0
    contexts: dict[int, Ints] = {}
    waiting = np.zeros(len(key), bool)
    waiting[free] = True
    for _ in range(_MOST_PASSES):
        for symbol in free[waiting[free]].tolist():
            waiting[symbol] = False
            close = rivals[symbol][energies[symbol, rivals[symbol]] <= energies[symbol].min() + MARGIN]
            letters = np.array([key[symbol], *close[close != key[symbol]]])
            if len(letters) == 1 or budget.spent:
                continue
            if symbol not in contexts:
                contexts[symbol] = problem.text[problem.around(places[starts[symbol] : starts[symbol + 1]], CONTEXT)]
            keys = np.tile(key, (len(letters), 1))
            keys[:, symbol] = letters
            costs = plaintext_costs(model, contexts[symbol], keys) + channel_costs(counts, problem.group, keys)
            extra_costs[symbol, letters] = costs - costs.min()
            if costs.argmin() > 0:  # the letter changes, so the symbols around it must be tried again
                key[symbol] = letters[costs.argmin()]
                waiting[contexts[symbol]] = True
                waiting[symbol] = False
    return key, extra_costs
