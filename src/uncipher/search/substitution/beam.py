"""Beam search over partial keys: Nuhn, Schamper & Ney 2013, Figure 1.

The paper's score counts an n-gram once all of it is fixed. The default is the rest cost of Nuhn et al. 2014:
each fixed place counts at once, with the longest fixed history that it has. Where a letter may have several
symbols, the default also charges for the choice among them, or the key would collapse onto common letters.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel, wide
from uncipher.lm.ngrams import FIRST_TOKEN, Ngrams, advance
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals
from uncipher.search.problem import FREE, Problem
from uncipher.search.substitution.extension import extension_order
from uncipher.search.substitution.rest_cost import HomophoneChoice, RestCost, UnigramTies, UnusedLetters
from uncipher.search.substitution.word_patterns import WordPatterns

_FIRST_BLOCK = 256  # hypotheses extended before the first cut; the blocks then double
_BLOCK_TERMS = 200_000  # hypotheses times n-grams in a block: a few milliseconds


class BeamSettings(NamedTuple):
    width: int  # histogram pruning: the paper's n_keep
    threshold: float  # threshold pruning, in nats: the paper's beta
    homophones: int  # the most symbols for one letter: the paper's n_max
    order: int
    extension: str | None = None  # one of EXTENSION_ORDERS; None for the one that suits the score
    paper_score: bool = False
    states: Ints = np.zeros(0, np.int32)  # from `states_after`, if the order is above the table's


class _Step(NamedTuple):
    """What fixing one symbol changes: for each place `end`, the n-gram it counted before and counts now."""

    symbol: int
    text: Ints
    end: Ints
    before: Ints  # the n-gram's length; 0 for none
    after: Ints
    fixed: Ints  # the symbols fixed so far
    homophones: int
    states: Ints


def beam_search(
    problem: Problem,
    model: Ngrams,
    table: Conditionals,
    settings: BeamSettings,
    budget: Budget,
    word_patterns: WordPatterns | None = None,
) -> tuple[Ints, Floats]:
    """The last beam, best first: its keys and their costs. Out of time, it finishes the best key greedily."""
    extension = settings.extension or ("ngrams" if settings.paper_score else "searched")
    symbols = extension_order(problem, extension, settings.order, budget)
    rest = _rest_cost(problem, table, settings, word_patterns)
    fixed = problem.locks != FREE
    lengths = _counted_lengths(fixed[problem.text], settings)
    keys, costs = problem.locks[None, :].clip(0).astype(np.int16), np.zeros(1, np.float32)
    counts = problem.uses
    for symbol in symbols.tolist():
        earlier, before = np.flatnonzero(fixed & (counts > 0)), lengths
        fixed[symbol] = True
        lengths = _counted_lengths(fixed[problem.text], settings)
        end = np.flatnonzero(lengths != before)
        most = len(fixed) if problem.loose[symbol] else settings.homophones
        changes = end, before[end], lengths[end]
        step = _Step(symbol, problem.text, *changes, earlier, most, settings.states)
        rest.begin(symbol, earlier)
        kept, costs = _extend_and_prune(keys, costs, step, problem.letters, model, table, settings, budget, rest)
        parent, letter = np.divmod(kept, problem.letters)
        keys = keys[parent]
        keys[:, symbol] = letter
        rest.keep(parent, letter)
    return keys.astype(np.int32), costs


def _rest_cost(
    problem: Problem, table: Conditionals, settings: BeamSettings, word_patterns: WordPatterns | None
) -> RestCost:
    if settings.paper_score:
        return UnigramTies(problem, table)
    if settings.homophones > 1:
        return HomophoneChoice(problem, table)
    return word_patterns or UnusedLetters(problem, table)


def _counted_lengths(fixed: Bools, settings: BeamSettings) -> Ints:
    """At each place, the length of the n-gram that the score counts."""
    places = np.arange(len(fixed))
    run = places - np.maximum.accumulate(np.where(fixed, -1, places))
    lengths: Ints = np.minimum(run, settings.order)
    return lengths * (lengths == np.minimum(places + 1, settings.order)) if settings.paper_score else lengths


def _extend_and_prune(
    keys: Ints,
    costs: Floats,
    step: _Step,
    letters: int,
    model: Ngrams,
    table: Conditionals,
    settings: BeamSettings,
    budget: Budget,
    rest: RestCost,
) -> tuple[Ints, Floats]:
    """The best extensions, as parent times `letters` plus letter, and their costs, in order.

    The best parents go first, so that the cut they set can end the scoring of the others early.
    """
    kept, kept_costs = np.zeros(0, np.int64), np.zeros(0, np.float32)
    scratch = np.empty((2, table.size), np.int64)
    cut, start, block = np.finfo(np.float32).max, 0, _FIRST_BLOCK
    while start < len(keys) and not (start and budget.spent):
        parents = slice(start, start + max(1, min(block, _BLOCK_TERMS // (len(step.end) + letters))))
        extended = np.repeat(costs[parents, None], letters, axis=1)
        rest.add_costs(keys, parents, extended)
        _extend(keys[parents], step, model, table, float(cut), scratch, extended)
        found = np.flatnonzero(extended <= cut)
        kept, kept_costs = (
            np.append(kept, found + start * letters),
            np.append(kept_costs, extended.ravel()[found]),
        )
        cut = min(cut, kept_costs.min() + settings.threshold)  # equation 9
        if len(kept) > settings.width * (1 + (len(kept) > _BLOCK_TERMS)):
            best = np.argpartition(kept_costs, settings.width - 1)[: settings.width]
            kept, kept_costs = kept[best], kept_costs[best]
            cut = min(cut, kept_costs[-1])
        start, block = parents.stop, min(2 * block, _BLOCK_TERMS)
    best = np.argsort(kept_costs)[: 1 if budget.spent else settings.width]
    best = best[kept_costs[best] <= cut]
    return kept[best], kept_costs[best]


@kernel
def _extend(
    keys: Ints, step: _Step, model: Ngrams, table: Conditionals, cut: float, scratch: Ints, out: Floats
) -> None:
    """Add to `out` the change in cost for each key and letter (equation 8); infinity if barred or cut."""
    symbols_of, alive = scratch[0], scratch[1]
    for row in range(len(keys)):
        key, cost = keys[row], out[row]
        for letter in range(table.size):
            symbols_of[letter] = 0
        for symbol in step.fixed:
            symbols_of[key[symbol]] += 1
        withdrawn = 0.0
        for term in range(len(step.end)):
            length = step.before[term]
            if length >= len(table.start):
                withdrawn += _long_cost(model, table, step, key, step.end[term], length, wide(0))
            elif length:
                withdrawn += table.cost[_locate(table, step, key, step.end[term], length)[0]] / STEPS_PER_NAT
        living = 0
        for letter in range(len(cost)):
            cost[letter] = cost[letter] - withdrawn if symbols_of[letter] < step.homophones else np.inf
            alive[living] = letter
            living += cost[letter] <= cut
        for term in range(len(step.end)):
            length = step.after[term]
            index, stride = _locate(table, step, key, step.end[term], min(length, len(table.start) - 1))
            tried, living = living, 0
            for k in range(tried):
                letter = alive[k]
                if length < len(table.start):
                    cost[letter] += table.cost[index + letter * stride] * np.float32(1 / STEPS_PER_NAT)
                else:
                    cost[letter] += _long_cost(model, table, step, key, step.end[term], length, letter)
                alive[living] = letter
                living += cost[letter] <= cut  # costs only grow from here
            if not living:
                break


@inlined
def _locate(table: Conditionals, step: _Step, key: Ints, end: int, length: int) -> tuple[int, int]:
    """An n-gram's place in the table with the new symbol as letter 0, and the distance to the next letter."""
    index, stride = 0, 0
    for place in range(end - length + 1, end + 1):
        new = step.text[place] == step.symbol
        index = index * table.size + (0 if new else key[step.text[place]])
        stride = stride * table.size + new
    return table.start[length] + index, stride


@inlined
def _long_cost(model: Ngrams, table: Conditionals, step: _Step, key: Ints, end: int, length: int, letter: int) -> float:
    """The cost of an n-gram too long for the dense table."""
    head = len(table.start) - 1
    index, stride = _locate(table, step, key, end - length + head, head)
    cost, state = 0.0, wide(step.states[index - table.start[head] + letter * stride])
    for place in range(end - length + head + 1, end + 1):
        symbol = step.text[place]
        cost, state = advance(model, state, FIRST_TOKEN + (letter if symbol == step.symbol else key[symbol]))
    return max(cost, 0.0)
