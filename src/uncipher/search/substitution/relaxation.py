"""Lower bounds on the cost of a one-to-one key, for the exact searches.

The bound of a partial key is the cheapest plaintext that agrees with it, by Viterbi, where an unfixed symbol may read
differently at each place (Corlett & Penn 2010). Beyond the paper, a backward pass bounds every symbol and letter at
once; and tolls, which cancel for any real key, make such cheating dearer.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel
from uncipher.lm.score.tables import Conditionals
from uncipher.search.problem import Problem
from uncipher.search.substitution.exact import allowed_letters

_TOLL_ROUNDS, _PATIENCE = 400, 12  # the step is halved after so many rounds without a better bound
_ROUNDING = 0.01  # steps
_ARCS_A_CALL = 4_000_000  # the kernel returns after at most so many arcs, so that Python can check the budget


class _Lattice(NamedTuple):
    text: Ints
    loose: Bools
    tolls: Floats  # by place and letter
    letters: Ints  # those allowed, in a row for each symbol
    choices: Ints  # how many
    forward: Floats  # by place, the letter before (nought under bigrams), and letter
    backward: Floats
    through: Floats  # by place and letter: the cheapest plaintext that has it there


class Relaxation:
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
        self._rebate = _set_tolls(problem, table, self._lattice, target, budget)

    def bounds(self, locks: Ints) -> Floats:
        """For each symbol and letter, a whole number that no key with it and these locks costs less than."""
        _relax(self._problem, self._table, self._lattice, locks, self._budget)
        bounds, occurring = np.zeros((len(locks), self._table.size)), np.flatnonzero(np.diff(self._starts))
        bounds[occurring] = np.maximum.reduceat(self._lattice.through[self._places], self._starts[occurring])
        return np.ceil(bounds - self._rebate - _ROUNDING)


def _relax(problem: Problem, table: Conditionals, lattice: _Lattice, locks: Ints, budget: Budget) -> None:
    allowed = allowed_letters(problem, table.size, locks)
    lattice.letters[:], lattice.choices[:] = np.argsort(~allowed, axis=1, kind="stable"), allowed.sum(1)
    _clear(table, lattice)
    turns, stride = 2 * (len(problem.text) - 1), max(_ARCS_A_CALL // table.size ** (len(table.start) - 1), 1)
    for start in range(0, turns, stride):
        budget.check()
        _viterbi(table, lattice, start, min(start + stride, turns))
    lattice.through[0] = lattice.forward[0, 0] + lattice.backward[0, 0]


def _set_tolls(problem: Problem, table: Conditionals, lattice: _Lattice, target: int, budget: Budget) -> float:
    """Raise the first bound by subgradient steps. Returns the most that a real key can pay in tolls.

    One kind of toll sums to nought over a symbol's places. The other is a price on each letter, paid once a symbol.
    """
    text, counts = problem.text, problem.counts.clip(1)
    share = (~problem.loose / counts)[text][:, None]
    shifts, prices = np.zeros_like(lattice.tolls), np.zeros(table.size)
    highest, kept, rate, waited = -np.inf, (lattice.tolls.copy(), 0.0), 1.0, 0
    for _ in range(_TOLL_ROUNDS):
        lattice.tolls[:] = shifts + share * prices
        _relax(problem, table, lattice, problem.locks, budget)
        bound, waited = lattice.through[0].min() - prices.sum(), waited + 1
        if bound > highest:
            highest, kept, waited = bound, (lattice.tolls.copy(), prices.sum()), 0
        if highest > target - 1 + _ROUNDING:
            break
        rate /= 2 if waited % _PATIENCE == _PATIENCE - 1 else 1
        read = np.eye(table.size)[lattice.through.argmin(1)]
        means = np.zeros((len(counts), table.size))
        np.add.at(means, text, read / counts[text, None])
        excess = (share * read).sum(0) - 1
        disagreement, excess = read - means[text], excess * ((prices > 0) | (excess > 0))
        step = rate * (target - bound) / max((disagreement**2).sum() + excess @ excess, 1e-9)
        shifts, prices = shifts + step * disagreement, (prices + step * excess).clip(0)
    lattice.tolls[:] = kept[0]
    return float(kept[1])


@inlined
def _fits(lattice: _Lattice, place: int, back: int, earlier: int, letter: int) -> bool:
    """Two places have the same letter just if they have the same symbol."""
    one, other = lattice.text[place - back], lattice.text[place]
    return bool(lattice.loose[one] or lattice.loose[other] or (one == other) == (earlier == letter))


@kernel
def _clear(table: Conditionals, lattice: _Lattice) -> None:
    """Make every state unreached, apart from the allowed letters of the first place."""
    text, size, order = lattice.text, table.size, len(table.start) - 1
    deep = order - 2  # 1 if a state has the letter before, too
    for place in range(len(text)):
        before = text[place - 1] if place else text[0]
        for letter in range(size):
            lattice.through[place, letter] = np.inf
        for k in range(lattice.choices[before] if deep and place else 1):
            state = lattice.letters[before, k] if deep and place else 0
            for letter in range(size):
                lattice.forward[place, state, letter] = np.inf
                lattice.backward[place, state, letter] = np.inf if place < len(text) - 1 else 0.0
    for k in range(lattice.choices[text[0]]):
        letter = lattice.letters[text[0], k]
        lattice.forward[0, 0, letter] = table.cost[table.start[1] + letter] + lattice.tolls[0, letter]


@kernel
def _viterbi(table: Conditionals, lattice: _Lattice, start: int, stop: int) -> None:
    """Take the turns from `start` to `stop`. There is a turn for each place forwards, and then one backwards."""
    text, size, order = lattice.text, table.size, len(table.start) - 1
    deep = order - 2
    for turn in range(start, stop):
        back = turn >= len(text) - 1
        place = 2 * (len(text) - 1) - turn if back else turn + 1
        three = deep and place > 1
        for i in range(lattice.choices[text[place - 2]] if three else 1):
            first = lattice.letters[text[place - 2], i] if three else 0
            for j in range(lattice.choices[text[place - 1]]):
                second = lattice.letters[text[place - 1], j]
                so_far, rest = lattice.forward[place - 1, first, second], np.inf
                if so_far == np.inf:
                    continue
                row = table.start[3 if three else 2] + (first * size + second) * size
                for k in range(lattice.choices[text[place]]):
                    letter = lattice.letters[text[place], k]
                    if not _fits(lattice, place, 1, second, letter) or (
                        three and not _fits(lattice, place, 2, first, letter)
                    ):
                        continue
                    cost, state = table.cost[row + letter] + lattice.tolls[place, letter], second * deep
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
