"""Symbols that stand for nothing, or for a group of letters such as `sch`, found once most of a key is known.

Each symbol in turn tries being silent and being each letter; then its best meanings grow by a letter at
either end. A silent symbol pays for saying where it stands, and a group for each letter of it.
"""

import math

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.lm.fluency import SILENT, Fluency, reading_costs
from uncipher.search.channel import channel_costs
from uncipher.search.problem import CONTEXT, Problem

LONGEST = 3
FEWEST = 3  # occurrences; a rarer symbol would only be fitted to the text
UNUSUAL = 4.0  # nats for any meaning but one letter
_OCCURRENCES = 16  # that are scored
_SUSPECT = 6.0  # nats a letter above the text's mean: what a symbol's stretch of text costs if it is read wrongly
_STEMS = 2
_PASSES = 4


def find_groups(problem: Problem, key: Ints, model: Fluency, budget: Budget) -> tuple[Ints, float, Floats]:
    """Each symbol's letters, padded with SILENT; the text's cost under them; and the confidence in each."""
    spelled = np.full((len(key), LONGEST), SILENT, np.int32)
    spelled[:, 0] = key
    confidence, uses = np.ones(len(key)), problem.uses
    places, starts = problem.places()
    letters = [[letter] for letter in range(problem.letters)]
    for _ in range(_PASSES):
        before = spelled.copy()
        for symbol in sorted(problem.free[uses[problem.free] >= FEWEST].tolist(), key=lambda symbol: -uses[symbol]):
            if budget.spent:
                break
            own = places[starts[symbol] : starts[symbol + 1]]
            scored = own[np.unique(np.linspace(0, len(own) - 1, _OCCURRENCES).astype(int))]
            context = problem.text[problem.around(scored, CONTEXT)]
            scale = len(own) / np.count_nonzero(context == symbol)
            tried: dict[tuple[int, ...], float] = {}
            meanings = [spelled[symbol][spelled[symbol] != SILENT].tolist(), [], *letters]
            for length in range(1, LONGEST + 1):
                keys = np.tile(spelled, (len(meanings), 1, 1))
                keys[:, symbol] = [meaning + [SILENT] * (LONGEST - len(meaning)) for meaning in meanings]
                costs = scale * _text_costs(model, context, keys) + _choice_costs(problem, uses, keys)
                costs += [(len(m) != 1) * UNUSUAL + max(len(m), 1) * math.log(problem.letters) for m in meanings]
                tried |= zip(map(tuple, meanings), costs.tolist(), strict=True)
                ranked = sorted(tried, key=tried.__getitem__)
                stems = [list(meaning) for meaning in ranked if len(meaning) == length][:_STEMS]
                if length == 1:
                    clear = tried[ranked[1]] - tried[ranked[0]] > _SUSPECT * len(own) and len(ranked[0]) == 1
                if clear or (tried[tuple(stems[0])] > tried[ranked[0]] + len(own) * 2 and length > 1):
                    break
                meanings = [grown for stem in stems for letter in letters for grown in (stem + letter, letter + stem)]
            spelled[symbol] = [*ranked[0], *[SILENT] * (LONGEST - len(ranked[0]))]
            confidence[symbol] = 1 / sum(math.exp(tried[ranked[0]] - cost) for cost in tried.values())
        if (spelled == before).all():
            break
    cost = _text_costs(model, problem.text, spelled[None]) + _choice_costs(problem, uses, spelled[None])
    return spelled, float(cost[0]), confidence


def _text_costs(model: Fluency, text: Ints, keys: Ints) -> Floats:
    return reading_costs(model, (text[:, None] * LONGEST + np.arange(LONGEST)).ravel(), keys.reshape(len(keys), -1))


def _choice_costs(problem: Problem, uses: Ints, keys: Ints) -> Floats:
    """Which symbol each meaning took, and where the silent ones stand."""
    meanings = np.unique((keys + 1) @ (problem.letters + 2) ** np.arange(LONGEST), return_inverse=True)[1]
    share = ((keys[:, :, 0] == SILENT) @ uses / len(problem.text)).clip(1e-12, 1 - 1e-12)
    placing: Floats = -len(problem.text) * (share * np.log(share) + (1 - share) * np.log1p(-share))
    return placing + channel_costs(uses, problem.group, meanings.reshape(len(keys), -1))
