"""Beam search over partial keys, as in Figure 1 of Nuhn, Schamper & Ney 2013.

Each step fixes one more symbol, tries every letter for it in every key of the beam, and keeps the cheapest keys.
The paper's score counts an n-gram only once all of it is fixed. The default score follows Nuhn et al. 2014: each
fixed place counts at once, with the longest fixed history that it has. A `RestCost` may add what the letter
frequencies or the word patterns say about the key.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.budget import Budget
from uncipher.lm.ngrams import Ngrams
from uncipher.lm.score.tables import Conditionals
from uncipher.search.problem import FREE, Problem
from uncipher.search.substitution.extension import extension_order
from uncipher.search.substitution.newly_fixed import LongNgrams, Step, add_newly_fixed
from uncipher.search.substitution.rest_cost import HomophoneChoice, RestCost, UnigramTies
from uncipher.search.substitution.word_patterns import WordPatterns

_FIRST_BLOCK = 256  # keys that are extended before the first pruning; each later block is twice as large
_BLOCK_TERMS = 200_000  # the most keys times n-grams in a block, which then takes a few milliseconds
_MANY_KEPT = 200_000  # past this many extensions, pruning is slow enough to wait until they fill two beams


class BeamSettings(NamedTuple):
    width: int  # for histogram pruning: the paper's n_keep
    threshold: float  # for threshold pruning, in nats: the paper's beta
    homophones: int  # the most symbols for one letter: the paper's n_max
    order: int  # of the n-grams
    extension: str | None = None  # one of EXTENSION_ORDERS, or None for the one that suits the score
    paper_score: bool = False
    states: Ints = np.zeros(0, np.int32)  # from `states_after`; needed if the order is above the table's


def beam_search(
    problem: Problem,
    model: Ngrams,
    table: Conditionals,
    settings: BeamSettings,
    budget: Budget,
    word_patterns: WordPatterns | None = None,
) -> tuple[Ints, Floats]:
    """Return the keys of the last beam and their costs in nats, best first.

    If time runs out, the best partial key is finished greedily. `word_patterns` serves only for a simple cipher under
    the default score.
    """
    # The paper names the order by n-grams only for the Zodiac-408, but its Table 1 is reproduced only with that order.
    extension = settings.extension or ("ngrams" if settings.paper_score else "searched")
    rest = _rest_cost(problem, table, settings, word_patterns)
    symbols = extension_order(problem, extension, settings.order, budget, word_patterns=rest is word_patterns)
    long, scratch = LongNgrams.of(model, table, settings.states), np.empty((2, table.size), np.uint32)
    keys, costs = problem.locks[None, :].clip(0).astype(np.int16), np.zeros(1, np.float32)

    def extend(parents: slice, cut: float) -> Floats:
        """The costs of these keys of the current beam, with each letter for the current step's symbol."""
        extended = np.repeat(costs[parents, None], problem.letters, axis=1)
        rest.add_costs(keys, parents, extended)
        add_newly_fixed(keys[parents], step, table, long, cut, scratch, extended)
        return extended

    for step in _steps(problem, symbols, settings):
        rest.begin(step.symbol, step.fixed)
        largest_block = max(1, _BLOCK_TERMS // (len(step.end) + problem.letters))
        kept, costs = _best_extensions(extend, len(keys), largest_block, settings, budget)
        parent, letter = np.divmod(kept, problem.letters)
        keys = keys.take(parent, axis=0)
        keys[:, step.symbol] = letter
        rest.keep(parent, letter)
    return keys.astype(np.int32), costs


def _rest_cost(
    problem: Problem, table: Conditionals, settings: BeamSettings, word_patterns: WordPatterns | None
) -> RestCost:
    if settings.paper_score:
        return UnigramTies(problem, table)
    if settings.homophones > 1:
        return HomophoneChoice(problem, table)
    return word_patterns or RestCost()


def _steps(problem: Problem, symbols: Ints, settings: BeamSettings) -> Iterator[Step]:
    """Describe the fixing of each of `symbols` in turn."""
    fixed, uses_a_letter = problem.locks != FREE, problem.uses > 0
    lengths = _counted_lengths(fixed[problem.text], settings)
    for symbol in symbols.tolist():
        earlier, before = np.flatnonzero(fixed & uses_a_letter), lengths
        fixed[symbol] = True
        lengths = _counted_lengths(fixed[problem.text], settings)
        end = np.flatnonzero(lengths != before)
        homophones = len(fixed) if problem.loose[symbol] else settings.homophones
        yield Step(symbol, problem.text, end, before[end], lengths[end], earlier, homophones)


def _counted_lengths(fixed: Bools, settings: BeamSettings) -> Ints:
    """Given which places are fixed, return the length of the n-gram that the score counts at each place, or 0."""
    places = np.arange(len(fixed))
    run = places - np.maximum.accumulate(np.where(fixed, -1, places))
    lengths: Ints = np.minimum(run, settings.order)
    if settings.paper_score:  # only a whole n-gram counts, or one that reaches back to the start of the text
        lengths[lengths < np.minimum(places + 1, settings.order)] = 0
    return lengths


def _best_extensions(
    extend: Callable[[slice, float], Floats], size: int, largest_block: int, settings: BeamSettings, budget: Budget
) -> tuple[Ints, Floats]:
    """Extend a beam of `size` keys and prune the result. Return the survivors and their costs, best first.

    A survivor is numbered as its parent times the number of letters, plus its letter. The parents are extended in
    blocks, the best first. Each block lowers the cost above which an extension is lost, so that `extend` can give up
    early on most of the later ones.
    """
    kept, kept_costs = np.zeros(0, np.int64), np.zeros(0, np.float32)
    cut, start, block = np.finfo(np.float32).max, 0, _FIRST_BLOCK
    while start < size:
        block = min(block, largest_block)
        extended = extend(slice(start, start + block), float(cut))
        found = np.flatnonzero(extended <= cut)
        kept = np.concatenate([kept, found + start * extended.shape[1]])
        kept_costs = np.concatenate([kept_costs, extended.take(found)])
        cut = min(cut, kept_costs.min() + settings.threshold)  # equation 9
        if len(kept) > (2 * settings.width if len(kept) > _MANY_KEPT else settings.width):
            best = kept_costs.argpartition(settings.width - 1)[: settings.width]
            kept, kept_costs = kept[best], kept_costs[best]
            cut = min(cut, kept_costs[-1])
        start, block = start + block, 2 * block
        if budget.spent:
            break
    best = kept_costs.argsort()[: 1 if budget.spent else settings.width]
    best = best[kept_costs[best] <= cut]
    return kept[best], kept_costs[best]
