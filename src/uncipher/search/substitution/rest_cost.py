"""What the letter frequencies say about a partial key, beyond the n-grams that it fixes.

Beam search compares keys that have read only part of the text. Each class here adds a term to that comparison, for
one kind of search. The terms depend only on which letters a key has used, and at how many places.
"""

import math
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, kernel
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals
from uncipher.search.problem import Problem


class RestCost:
    """A term of a partial key's cost, which in this base class is zero.

    For each symbol the search calls `begin`, then `add_costs` for each block of the beam, then `keep`.
    """

    def begin(self, symbol: int, fixed: Ints) -> None:
        """Prepare for `symbol` to be fixed after those in `fixed`."""

    def add_costs(self, keys: Ints, parents: slice, costs: Floats) -> None:
        """Add the change in this term to `costs`, which has a row for each of `keys[parents]` and a column a letter."""

    def keep(self, parent: Ints, letter: Ints) -> None:
        """Follow the extensions that survived pruning. Only a term that holds something for each key needs to."""


def letter_shares(problem: Problem, table: Conditionals) -> Floats:
    """The unigram probabilities of the letters that a symbol may take, scaled to add up to one."""
    chances: Floats = np.exp(table.cost[: problem.letters] / -STEPS_PER_NAT)
    return chances / chances.sum()


class UnigramTies(RestCost):
    """Breaks the ties of the 2013 score, which can't tell keys apart until they fix a whole n-gram.

    The term is the unigram cost of the fixed places, scaled so that in all it is under half a step of the table.
    """

    def __init__(self, problem: Problem, table: Conditionals) -> None:
        shares, self._counts = letter_shares(problem, table), problem.counts
        costs = np.log(shares.max() / shares)
        self._costs = (costs / (2 * STEPS_PER_NAT * len(problem.text) * max(costs.max(), 1))).astype(np.float32)

    def begin(self, symbol: int, fixed: Ints) -> None:
        self._change = self._costs * np.float32(self._counts[symbol])

    def add_costs(self, keys: Ints, parents: slice, costs: Floats) -> None:
        costs += self._change


class _Estimate(NamedTuple):
    """For each letter, what `HomophoneChoice` needs at one step of the search."""

    expected: Floats  # places in the whole text
    log_expected: Floats
    prior: Floats  # the cost of each symbol that takes the letter


class HomophoneChoice(RestCost):
    """For a homophonic cipher: the cost of each letter's choice among its symbols.

    Under a whole key, a symbol with n of its letter's c places costs n ln(c / n). Without that cost the key would
    collapse onto the commonest letters. A partial key doesn't know c, because open symbols may add to it, so it takes
    the count m that the language leads us to expect. A letter that has c places so far then costs c ln m, which cancels
    their unigram cost and leaves only the evidence of their neighbours. Once c passes m, the letter costs
    c ln c - (c - m), the likelihood of a Poisson count. Each symbol also pays its letter's unigram cost once, since
    common letters have more symbols.
    """

    def __init__(self, problem: Problem, table: Conditionals) -> None:
        self._shares, self._uses = letter_shares(problem, table), problem.uses
        self._tally = np.empty((2, problem.letters), np.int64)

    def _estimate(self, open_places: int) -> _Estimate:
        """With no open places nothing more is expected, so a whole key has its exact cost."""
        if not open_places:
            return _Estimate(*np.zeros((3, len(self._shares))))
        expected = self._uses.sum() * self._shares
        return _Estimate(expected, np.log(expected), -np.log(self._shares))

    def begin(self, symbol: int, fixed: Ints) -> None:
        self._fixed, self._taken = fixed, int(self._uses[symbol])
        open_places = int(self._uses.sum() - self._uses[fixed].sum())
        self._estimates = self._estimate(open_places), self._estimate(open_places - self._taken)

    def add_costs(self, keys: Ints, parents: slice, costs: Floats) -> None:
        if self._taken:  # a loose symbol uses no letter
            _add_choice_costs(keys[parents], self._fixed, self._uses, self._taken, *self._estimates, self._tally, costs)


@kernel
def _add_choice_costs(
    keys: Ints, fixed: Ints, uses: Ints, taken: int, before: _Estimate, after: _Estimate, tally: Ints, costs: Floats
) -> None:
    """Add the change in `HomophoneChoice` if a symbol with `taken` places takes each letter. `tally` is scratch."""
    symbols_of, places_of = tally[0], tally[1]
    for row in range(len(keys)):
        for letter in range(len(places_of)):
            symbols_of[letter] = places_of[letter] = 0
        for symbol in fixed:
            symbols_of[keys[row, symbol]] += 1
            places_of[keys[row, symbol]] += uses[symbol]
        change = taken * (1 - math.log(taken))  # the same for all keys; it makes a whole key's total n ln(c / n)
        for letter in range(len(places_of)):
            symbols, places = symbols_of[letter], places_of[letter]
            kept = _letter_cost(after, letter, symbols, places)
            change += kept - _letter_cost(before, letter, symbols, places)
            costs[row, letter] += _letter_cost(after, letter, symbols + 1, places + taken) - kept
        for letter in range(len(places_of)):
            costs[row, letter] += change


@inlined
def _letter_cost(estimate: _Estimate, letter: int, symbols: int, places: int) -> float:
    prior: float = symbols * estimate.prior[letter]
    excess: float = places - estimate.expected[letter]
    if excess > 0:
        return prior + places * math.log(places) - excess
    return prior + places * estimate.log_expected[letter]
