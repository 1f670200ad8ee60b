"""Whole words of a homophonic key that `polish` can't reach, because several rare symbols must change at once.

The annealer, held near its coldest, offers other letters for the stretches that read worst. The full model chooses.
"""

import numpy as np

from uncipher.core.arrays import Ints, row_hashes
from uncipher.core.budget import Budget
from uncipher.lm.ngrams import FIRST_TOKEN, token_costs
from uncipher.lm.score.full_score import FullModel, plaintext_costs
from uncipher.search.problem import CONTEXT, Problem
from uncipher.search.substitution.channel import channel_costs

STRETCH = 6  # letters
_OFFERS = 8  # for each stretch
_WORST = 0.5  # the share of the stretches that is tried
_OVERLAP = 2  # a stretch is passed over if one that starts this near has been tried


def repair_words(problem: Problem, key: Ints, samples: Ints, model: FullModel, budget: Budget) -> Ints:
    """`samples` are keys near this one."""
    places, starts = problem.places()
    costs = np.convolve(token_costs(model.letters, FIRST_TOKEN + key[problem.text]), np.ones(STRETCH), "valid")
    tried, uses = np.zeros(len(costs), bool), problem.uses
    for start in np.argsort(-costs)[: int(_WORST * len(costs))].tolist():
        if tried[start] or budget.spent:
            continue
        tried[max(start - _OVERLAP, 0) : start + _OVERLAP + 1] = True
        symbols = np.unique(problem.text[start : start + STRETCH])
        _, rows, times = np.unique(row_hashes(samples[:, symbols].astype(np.uint64)), True, return_counts=True)
        offers = samples[rows[np.argsort(-times, kind="stable")]][:, symbols]
        offers = offers[(offers != key[symbols]).sum(1) > 1][:_OFFERS]
        if len(offers):
            keys = np.tile(key, (1 + len(offers), 1))
            keys[1:, symbols] = offers
            touched = [
                places[starts[symbol] : starts[symbol + 1]] for symbol in symbols[(offers != key[symbols]).any(0)]
            ]
            context = problem.text[problem.around(np.concatenate(touched), CONTEXT)]
            key = keys[(plaintext_costs(model, context, keys) + channel_costs(uses, problem.group, keys)).argmin()]
    return key
