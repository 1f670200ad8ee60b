"""The last letters of a homophonic key: one symbol at a time, under the full model of letters and words."""

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.lm.score.full_score import FullModel, plaintext_costs
from uncipher.search.problem import CONTEXT, Problem
from uncipher.search.substitution.channel import channel_costs

RIVALS = 10  # letters tried for a symbol
MARGIN = 8.0  # nats of the annealer's energy, beyond which a letter is no rival
_MOST_PASSES = 6


def polish(problem: Problem, key: Ints, energies: Floats, model: FullModel, budget: Budget) -> tuple[Ints, Floats]:
    """A key that no change of one letter improves, and for each symbol and letter what the change would cost.

    `energies` is a rough cost for each symbol and letter, which picks the changes to try.
    """
    key, counts, free = key.copy(), problem.uses, problem.free
    places, starts = problem.places()
    energies = energies[:, : problem.letters]
    rivals = np.argsort(energies, axis=1)[:, :RIVALS]
    regrets = np.full(energies.shape, np.inf)
    regrets[free, key[free]] = 0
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
            regrets[symbol, letters] = costs - costs.min()
            if costs.argmin():
                key[symbol] = letters[costs.argmin()]
                waiting[contexts[symbol]] = True
                waiting[symbol] = False
    return key, regrets
