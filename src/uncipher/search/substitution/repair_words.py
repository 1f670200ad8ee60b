"""Correct whole words of a homophonic key that `polish` can't, because several rare symbols must change at once.

Keys sampled by the annealer at a low temperature propose other letters for the stretches of text that read worst.
The full model chooses among the proposals.
"""

import numpy as np

from uncipher.core.arrays import Ints, row_hashes
from uncipher.core.budget import Budget
from uncipher.lm.ngrams import FIRST_TOKEN, token_costs
from uncipher.lm.score.full_score import FullModel, plaintext_costs
from uncipher.search.problem import CONTEXT, Problem
from uncipher.search.substitution.channel import channel_costs

STRETCH = 6  # the length of a stretch, in letters
_MOST_PROPOSALS = 8  # for each stretch
_TRIED_SHARE = 0.5  # this share of the stretches is tried, the worst first
_OVERLAP = 2  # a stretch is passed over if one that starts this near has been tried


def repair_words(problem: Problem, key: Ints, samples: Ints, model: FullModel, budget: Budget) -> Ints:
    """Return `key` with each proposal applied that lowers its cost. `samples` are keys near it, from `keys_near`."""
    places, starts = problem.places()
    costs = np.convolve(token_costs(model.letters, FIRST_TOKEN + key[problem.text]), np.ones(STRETCH), "valid")
    tried, uses = np.zeros(len(costs), bool), problem.uses
    for start in np.argsort(-costs)[: int(_TRIED_SHARE * len(costs))].tolist():
        if tried[start] or budget.spent:
            continue
        tried[max(start - _OVERLAP, 0) : start + _OVERLAP + 1] = True
        symbols = np.unique(problem.text[start : start + STRETCH])
        # The proposals are the commonest ways in which the samples change two or more of these symbols.
        _, rows, times = np.unique(row_hashes(samples[:, symbols].astype(np.uint64)), True, return_counts=True)
        proposals = samples[rows[np.argsort(-times, kind="stable")]][:, symbols]
        proposals = proposals[(proposals != key[symbols]).sum(1) > 1][:_MOST_PROPOSALS]
        if len(proposals):
            keys = np.tile(key, (1 + len(proposals), 1))
            keys[1:, symbols] = proposals
            changed = symbols[(proposals != key[symbols]).any(0)]
            touched = [places[starts[symbol] : starts[symbol + 1]] for symbol in changed]
            context = problem.text[problem.around(np.concatenate(touched), CONTEXT)]
            key = keys[(plaintext_costs(model, context, keys) + channel_costs(uses, problem.group, keys)).argmin()]
    return key
