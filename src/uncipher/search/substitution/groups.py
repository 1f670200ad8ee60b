"""Find the nulls, and the symbols that stand for a group of letters such as `sch`, once most of a key is known.

A symbol around which the text reads badly is tried as a null, as every letter and as every pair of letters. The best
pairs are then tried with a third letter. The letter model shortlists these meanings, and the full model decides among
them. A null pays for saying where it stands, and a group pays for each of its letters.
"""

import math

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.lm.ngrams import FIRST_TOKEN, token_costs
from uncipher.lm.score.full_score import SILENT, FullModel, plaintext_costs
from uncipher.search.problem import CONTEXT, Problem
from uncipher.search.substitution.channel import channel_costs

LONGEST = 3  # the most letters in a group
FEWEST_OCCURRENCES = 3  # a rarer symbol's meaning would only be fitted to the text
UNUSUAL_COST = 4.0  # in nats, for any meaning other than one letter
# A symbol is suspect if its occurrences, each with the two letters after it, cost this many nats more than is usual.
_SUSPECT_COST = 1.0
_SCORED_OCCURRENCES = 24
_SHORTLIST_CONTEXT = 5  # the shortlist is scored on this many letters to each side
_GROUP_LETTERS = 30  # groups are made of this many of the commonest letters
_SHORTLIST = 5  # meanings of each length
_MOST_PASSES = 5


def find_groups(problem: Problem, key: Ints, model: FullModel, budget: Budget) -> tuple[Ints, float, Floats]:
    """Return a row of letters for each symbol, the text's cost under those rows, and the confidence in each row.

    Rows are padded with SILENT, so a null's row has nothing else.
    """
    spelled = _padded(key[:, None])
    confidence, uses = np.ones(len(key)), problem.uses
    places, starts = problem.places()
    for _ in range(_MOST_PASSES):
        before = spelled.copy()
        for symbol in _suspects(problem, spelled, model):
            if budget.spent:
                break
            own = places[starts[symbol] : starts[symbol + 1]]
            scored = own[np.unique(np.linspace(0, len(own) - 1, _SCORED_OCCURRENCES).astype(int))]
            nearby = problem.text[problem.around(scored[::2], _SHORTLIST_CONTEXT)]
            meanings = _shortlist(problem, spelled, symbol, nearby, model)
            keys = np.tile(spelled, (len(meanings), 1, 1))
            keys[:, symbol] = meanings
            context = problem.text[problem.around(scored, CONTEXT)]
            lengths = (meanings != SILENT).sum(1)
            # Only some occurrences are scored, so their cost is scaled up to stand for all of them.
            costs = len(own) / np.count_nonzero(context == symbol) * _text_costs(model, context, keys)
            costs += _choice_costs(problem, uses, keys)
            costs += np.where(lengths == 1, 0, UNUSUAL_COST) + lengths.clip(1) * math.log(problem.letters)
            spelled[symbol], confidence[symbol] = meanings[costs.argmin()], 1 / np.exp(costs.min() - costs).sum()
        if (spelled == before).all():
            break
    cost = _text_costs(model, problem.text, spelled[None]) + _choice_costs(problem, uses, spelled[None])
    return spelled, float(cost[0]), confidence


def _padded(meanings: Ints) -> Ints:
    return np.pad(meanings.astype(np.int32), ((0, 0), (0, LONGEST - meanings.shape[1])), constant_values=SILENT)


def _suspects(problem: Problem, spelled: Ints, model: FullModel) -> list[int]:
    """List the symbols that are already nulls or groups, and those at which the text costs most, worst first."""
    letters = spelled[problem.text]
    costs = np.zeros(letters.shape)
    costs[letters != SILENT] = token_costs(model.letters, FIRST_TOKEN + letters[letters != SILENT])
    stretch = np.convolve(costs.sum(1), np.ones(3))[2:]
    excess = np.bincount(problem.text, stretch - stretch.mean() - _SUSPECT_COST, len(spelled))
    unusual = (spelled != SILENT).sum(1) != 1
    free = problem.free[problem.uses[problem.free] >= FEWEST_OCCURRENCES]
    return sorted(free[(excess[free] > UNUSUAL_COST) | unusual[free]].tolist(), key=lambda symbol: -excess[symbol])


def _shortlist(problem: Problem, spelled: Ints, symbol: int, context: Ints, model: FullModel) -> Ints:
    """Return the meanings of `symbol` that read best in `context` under the letter model, and its present one."""
    # The symbol's letters get codes past the alphabet's end. A key that leaves all real letters as they are can then
    # try a meaning in those slots.
    slots = spelled[context]
    slots[context == symbol] = problem.letters + 1 + np.arange(LONGEST)
    text, identity = slots[slots != SILENT], np.arange(problem.letters + 1)

    def best(meanings: Ints) -> Ints:
        keys = np.hstack([np.tile(identity, (len(meanings), 1)), _padded(meanings)])
        return meanings[np.argsort(plaintext_costs(model._replace(word_share=0.0), text, keys))[:_SHORTLIST]]

    def joined(heads: Ints, tails: Ints) -> Ints:
        return np.hstack([heads.repeat(len(tails), 0), np.tile(tails, (len(heads), 1))])

    letters = np.argsort(model.letters.cost[1 + FIRST_TOKEN :][: problem.letters])
    common = letters[letters != model.space][:_GROUP_LETTERS, None]
    pairs = best(joined(common, common))
    triples = best(np.vstack([joined(pairs, common), joined(common, pairs)]))
    found = [spelled[symbol][None], np.zeros((1, 0), np.int32), best(letters[:, None]), pairs, triples]
    return np.unique(np.vstack([_padded(meanings) for meanings in found]), axis=0)


def _text_costs(model: FullModel, text: Ints, keys: Ints) -> Floats:
    """The cost of `text` under each key, where a key has a row of letters for each symbol."""
    return plaintext_costs(model, (text[:, None] * LONGEST + np.arange(LONGEST)).ravel(), keys.reshape(len(keys), -1))


def _choice_costs(problem: Problem, uses: Ints, keys: Ints) -> Floats:
    """For each key, the cost of saying which symbol each meaning took, and where the nulls stand."""
    meanings = np.unique((keys + 1) @ (problem.letters + 2) ** np.arange(LONGEST), return_inverse=True)[1]
    share = ((keys[:, :, 0] == SILENT) @ uses / len(problem.text)).clip(1e-12, 1 - 1e-12)
    null_places = -len(problem.text) * (share * np.log(share) + (1 - share) * np.log1p(-share))
    return null_places + channel_costs(uses, problem.group, meanings.reshape(len(keys), -1))
