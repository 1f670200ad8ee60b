"""Symbols that stand for nothing, or for a group of letters such as `sch`, found once most of a key is known.

A symbol around which the text reads badly tries silence, every letter and every pair; the best pairs then grow
by a letter. The letter model picks a few of these, and the full model decides. A silent symbol pays for saying
where it stands, and a group for each letter of it.
"""

import math

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.lm.ngrams import FIRST_TOKEN, token_costs
from uncipher.lm.score.full_score import SILENT, FullModel, plaintext_costs
from uncipher.search.problem import CONTEXT, Problem
from uncipher.search.substitution.channel import channel_costs

LONGEST = 3
FEWEST = 3  # occurrences; a rarer symbol would only be fitted to the text
UNUSUAL = 4.0  # nats for any meaning but one letter
_SUSPECT = 1.0  # nats above the usual, for each occurrence and the two letters after it
_OCCURRENCES = 24  # that are scored
_GLANCE = 5  # letters to each side, for the first choice
_PAIR_LETTERS = 30  # only the commonest make up groups
_SHORTLIST = 5  # of each length
_PASSES = 5


def find_groups(problem: Problem, key: Ints, model: FullModel, budget: Budget) -> tuple[Ints, float, Floats]:
    """Each symbol's letters, padded with SILENT; the text's cost under them; and the confidence in each."""
    spelled = _padded(key[:, None])
    confidence, uses = np.ones(len(key)), problem.uses
    places, starts = problem.places()
    for _ in range(_PASSES):
        before = spelled.copy()
        for symbol in _suspects(problem, spelled, model):
            if budget.spent:
                break
            own = places[starts[symbol] : starts[symbol + 1]]
            scored = own[np.unique(np.linspace(0, len(own) - 1, _OCCURRENCES).astype(int))]
            meanings = _shortlist(problem, spelled, symbol, problem.text[problem.around(scored[::2], _GLANCE)], model)
            keys = np.tile(spelled, (len(meanings), 1, 1))
            keys[:, symbol] = meanings
            context = problem.text[problem.around(scored, CONTEXT)]
            lengths = (meanings != SILENT).sum(1)
            costs = len(own) / np.count_nonzero(context == symbol) * _text_costs(model, context, keys)
            costs += _choice_costs(problem, uses, keys)
            costs += (lengths != 1) * UNUSUAL + lengths.clip(1) * math.log(problem.letters)
            spelled[symbol], confidence[symbol] = meanings[costs.argmin()], 1 / np.exp(costs.min() - costs).sum()
        if (spelled == before).all():
            break
    cost = _text_costs(model, problem.text, spelled[None]) + _choice_costs(problem, uses, spelled[None])
    return spelled, float(cost[0]), confidence


def _padded(meanings: Ints) -> Ints:
    return np.pad(meanings.astype(np.int32), ((0, 0), (0, LONGEST - meanings.shape[1])), constant_values=SILENT)


def _suspects(problem: Problem, spelled: Ints, model: FullModel) -> list[int]:
    """The symbols with an unusual meaning already, and those at which the text costs most; the worst first."""
    letters = spelled[problem.text]
    costs = np.zeros(letters.shape)
    costs[letters != SILENT] = token_costs(model.letters, FIRST_TOKEN + letters[letters != SILENT])
    stretch = np.convolve(costs.sum(1), np.ones(3))[2:]
    excess = np.bincount(problem.text, stretch - stretch.mean() - _SUSPECT, len(spelled))
    unusual = (spelled != SILENT).sum(1) != 1
    free = problem.free[problem.uses[problem.free] >= FEWEST]
    return sorted(free[(excess[free] > UNUSUAL) | unusual[free]].tolist(), key=lambda symbol: -excess[symbol])


def _shortlist(problem: Problem, spelled: Ints, symbol: int, context: Ints, model: FullModel) -> Ints:
    slots = spelled[context]
    slots[context == symbol] = problem.letters + 1 + np.arange(LONGEST)
    text, themselves = slots[slots != SILENT], np.arange(problem.letters + 1)

    def best(meanings: Ints) -> Ints:
        keys = np.hstack([np.tile(themselves, (len(meanings), 1)), _padded(meanings)])
        return meanings[np.argsort(plaintext_costs(model._replace(word_share=0.0), text, keys))[:_SHORTLIST]]

    def joined(heads: Ints, tails: Ints) -> Ints:
        return np.hstack([heads.repeat(len(tails), 0), np.tile(tails, (len(heads), 1))])

    letters = np.argsort(model.letters.cost[1 + FIRST_TOKEN :][: problem.letters])
    common = letters[letters != model.space][:_PAIR_LETTERS, None]
    pairs = best(joined(common, common))
    triples = best(np.vstack([joined(pairs, common), joined(common, pairs)]))
    found = [spelled[symbol][None], np.zeros((1, 0), np.int32), best(letters[:, None]), pairs, triples]
    return np.unique(np.vstack([_padded(meanings) for meanings in found]), axis=0)


def _text_costs(model: FullModel, text: Ints, keys: Ints) -> Floats:
    return plaintext_costs(model, (text[:, None] * LONGEST + np.arange(LONGEST)).ravel(), keys.reshape(len(keys), -1))


def _choice_costs(problem: Problem, uses: Ints, keys: Ints) -> Floats:
    """Which symbol each meaning took, and where the silent ones stand."""
    meanings = np.unique((keys + 1) @ (problem.letters + 2) ** np.arange(LONGEST), return_inverse=True)[1]
    share = ((keys[:, :, 0] == SILENT) @ uses / len(problem.text)).clip(1e-12, 1 - 1e-12)
    placing = -len(problem.text) * (share * np.log(share) + (1 - share) * np.log1p(-share))
    return placing + channel_costs(uses, problem.group, meanings.reshape(len(keys), -1))
