"""Lower bounds on the cost of a one-to-one key, for the exact searches.

The bound of a partial key is the cost of the cheapest plaintext that agrees with it, found by the Viterbi algorithm.
The problem is relaxed in that an unfixed symbol may take a different letter at each place (Corlett & Penn 2010).

Two things go beyond the paper. A backward pass gives a bound for every symbol and letter at once. Lagrange multipliers
penalise a path that maps one symbol to two letters, or two symbols to one, which raises the bounds.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel
from uncipher.lm.score.tables import Conditionals
from uncipher.search.problem import Problem
from uncipher.search.substitution.exact import allowed_letters

_SUBGRADIENT_ROUNDS = 400
_PATIENCE = 12  # the step size is halved after so many rounds without a better bound
_ROUNDING = 0.01  # the allowance for floating-point error, in the table's steps
_ARCS_A_CALL = 4_000_000  # the kernel returns after at most so many arcs, so that Python can check the budget


class _Lattice(NamedTuple):
    text: Ints
    loose: Bools
    penalties: Floats  # what the Lagrange multipliers add to the cost, by place and letter
    letters: Ints  # for each symbol, a row that starts with its allowed letters
    choices: Ints  # for each symbol, the number of its allowed letters
    forward: Floats  # the least cost up to here, by place, previous letter (zero under bigrams) and letter
    backward: Floats  # the least cost of the rest of the text, indexed likewise
    through: Floats  # the least cost of a whole plaintext that has a letter at a place, by place and letter


class Relaxation:
    """Fits the multipliers once, and then gives bounds for any partial key."""

    def __init__(self, problem: Problem, table: Conditionals, target: int, budget: Budget) -> None:
        """`target` is the cost of some key. This and `bounds` raise OutOfTimeError once the budget is spent."""
        self._budget = budget
        length, size, symbols = len(problem.text), table.size, len(problem.locks)
        self._problem, self._table, (self._places, self._starts) = problem, table, problem.places()
        self._lattice = _Lattice(
            problem.text,
            problem.loose,
            np.zeros((length, size)),
            np.zeros((symbols, size), np.int64),
            np.zeros(symbols, np.int64),
            np.zeros((length, size, size)),
            np.zeros((length, size, size)),
            np.zeros((length, size)),
        )
        self._total_price = _fit_multipliers(problem, table, self._lattice, target, budget)

    def bounds(self, locks: Ints) -> Floats:
        """Return, by symbol and letter, an integer lower bound on the cost of any key with that pair and `locks`."""
        _relax(self._problem, self._table, self._lattice, locks, self._budget)
        bounds, occurring = np.zeros((len(locks), self._table.size)), np.flatnonzero(np.diff(self._starts))
        bounds[occurring] = np.maximum.reduceat(self._lattice.through[self._places], self._starts[occurring])
        return np.ceil(bounds - self._total_price - _ROUNDING)


def _relax(problem: Problem, table: Conditionals, lattice: _Lattice, locks: Ints, budget: Budget) -> None:
    """Fill the lattice for a partial key, by a forward and a backward pass."""
    allowed = allowed_letters(problem, table.size, locks)
    lattice.letters[:], lattice.choices[:] = np.argsort(~allowed, axis=1, kind="stable"), allowed.sum(1)
    _clear(table, lattice)
    turns, stride = 2 * (len(problem.text) - 1), max(_ARCS_A_CALL // table.size ** (len(table.start) - 1), 1)
    for start in range(0, turns, stride):
        budget.check()
        _viterbi(table, lattice, start, min(start + stride, turns))
    lattice.through[0] = lattice.forward[0, 0] + lattice.backward[0, 0]


def _fit_multipliers(problem: Problem, table: Conditionals, lattice: _Lattice, target: int, budget: Budget) -> float:
    """Fit the multipliers by subgradient ascent on the bound of the empty key, and store their penalties.

    `shifts` are the multipliers for giving a symbol one letter everywhere. They sum to zero over a symbol's places,
    so they add nothing to a real key's cost. `prices` are those for using a letter at most once. A real key pays
    each at most once, so their sum is returned, to be taken off every bound.
    """
    text, counts = problem.text, problem.counts.clip(1)
    share = (~problem.loose / counts)[text][:, None]
    shifts, prices = np.zeros_like(lattice.penalties), np.zeros(table.size)
    highest, kept, rate, waited = -np.inf, (lattice.penalties.copy(), 0.0), 1.0, 0
    for _ in range(_SUBGRADIENT_ROUNDS):
        lattice.penalties[:] = shifts + share * prices
        _relax(problem, table, lattice, problem.locks, budget)
        bound, waited = lattice.through[0].min() - prices.sum(), waited + 1
        if bound > highest:
            highest, kept, waited = bound, (lattice.penalties.copy(), prices.sum()), 0
        if highest > target - 1 + _ROUNDING:
            break
        if waited % _PATIENCE == _PATIENCE - 1:
            rate /= 2
        read = np.eye(table.size)[lattice.through.argmin(1)]  # the cheapest path, with a one-hot row for each place
        means = np.zeros((len(counts), table.size))
        np.add.at(means, text, read / counts[text, None])
        excess = (share * read).sum(0) - 1
        disagreement, excess = read - means[text], excess * ((prices > 0) | (excess > 0))
        step = rate * (target - bound) / max((disagreement**2).sum() + excess @ excess, 1e-9)
        shifts, prices = shifts + step * disagreement, (prices + step * excess).clip(0)
    lattice.penalties[:] = kept[0]
    return float(kept[1])


@inlined
def _fits(lattice: _Lattice, place: int, back: int, earlier: int, letter: int) -> bool:
    """Check a letter against the one `back` places earlier: they must be equal if and only if their symbols are."""
    one, other = lattice.text[place - back], lattice.text[place]
    return bool(lattice.loose[one] or lattice.loose[other] or (one == other) == (earlier == letter))


@kernel
def _clear(table: Conditionals, lattice: _Lattice) -> None:
    """Make every state unreached, apart from the allowed letters of the first place."""
    text, size, order = lattice.text, table.size, len(table.start) - 1
    trigrams = order == 3  # a state then holds the previous letter too
    for place in range(len(text)):
        before = text[place - 1] if place else text[0]
        for letter in range(size):
            lattice.through[place, letter] = np.inf
        for k in range(lattice.choices[before] if trigrams and place else 1):
            state = lattice.letters[before, k] if trigrams and place else 0
            for letter in range(size):
                lattice.forward[place, state, letter] = np.inf
                lattice.backward[place, state, letter] = np.inf if place < len(text) - 1 else 0.0
    for k in range(lattice.choices[text[0]]):
        letter = lattice.letters[text[0], k]
        lattice.forward[0, 0, letter] = table.cost[table.start[1] + letter] + lattice.penalties[0, letter]


@kernel
def _viterbi(table: Conditionals, lattice: _Lattice, start: int, stop: int) -> None:
    """Take the turns from `start` to `stop`. There is a turn for each place forwards, and then one backwards."""
    text, size, order = lattice.text, table.size, len(table.start) - 1
    trigrams = order == 3
    for turn in range(start, stop):
        back = turn >= len(text) - 1
        place = 2 * (len(text) - 1) - turn if back else turn + 1
        has_trigram = trigrams and place > 1
        for i in range(lattice.choices[text[place - 2]] if has_trigram else 1):
            first = lattice.letters[text[place - 2], i] if has_trigram else 0
            for j in range(lattice.choices[text[place - 1]]):
                second = lattice.letters[text[place - 1], j]
                so_far, rest = lattice.forward[place - 1, first, second], np.inf
                if so_far == np.inf:
                    continue
                row = table.start[3 if has_trigram else 2] + (first * size + second) * size
                for k in range(lattice.choices[text[place]]):
                    letter = lattice.letters[text[place], k]
                    if not _fits(lattice, place, 1, second, letter) or (
                        has_trigram and not _fits(lattice, place, 2, first, letter)
                    ):
                        continue
                    cost, state = table.cost[row + letter] + lattice.penalties[place, letter], second if trigrams else 0
                    if back:
                        cost += lattice.backward[place, state, letter]
                        rest = min(rest, cost)
                        lattice.through[place, letter] = min(lattice.through[place, letter], so_far + cost)
                    else:
                        lattice.forward[place, state, letter] = min(
                            lattice.forward[place, state, letter], so_far + cost
                        )
                if back:
                    lattice.backward[place - 1, first, second] = rest
