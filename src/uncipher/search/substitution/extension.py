"""The order in which beam search fixes the symbols.

`frequency` and `ngrams` are HIGHEST_UNIGRAM_FREQUENCY and HIGHEST_NGRAM_COUNT of Nuhn et al. 2013, 4.4.
`searched` is from Nuhn et al. 2014: a small beam search for the order that fixes long n-grams soonest.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel, next_random
from uncipher.search.problem import FREE, Problem

EXTENSION_ORDERS = ("searched", "frequency", "ngrams")
WIDTH = 30
_MOST_STEPS = 3_000_000  # width times symbols times length; a long text makes do with a narrower search


def extension_order(problem: Problem, name: str, order: int, budget: Budget) -> Ints:
    by_frequency = problem.free[np.argsort(-problem.counts[problem.free], kind="stable")]
    if name == "frequency":
        return by_frequency
    if name == "ngrams":
        return _search(problem, by_frequency, (np.arange(order + 1) == order).astype(float), 1, budget)
    worth = (np.arange(order + 1.0) - 1).clip(0)  # a fixed place is worth as much as it has fixed letters of history
    width = _MOST_STEPS // (len(problem.text) * len(problem.locks))
    return _search(problem, by_frequency, worth, min(max(width, 1), WIDTH), budget)


class _Text(NamedTuple):
    text: Ints
    places: Ints
    starts: Ints
    symbols: Ints  # to be put in order
    worth: Floats


class _Orders(NamedTuple):
    """Beginnings of orders, the best first."""

    summed: Floats  # the text's worth over all the steps so far; minus infinity for a row not in use
    now: Floats
    name: Ints  # a hash of the set of symbols
    parent: Ints
    last: Ints
    fixed: Bools

    @classmethod
    def empty(cls, width: int, fixed: Bools) -> "_Orders":
        name, parent, last = np.zeros((3, width), np.int64)
        return cls(np.full(width, -np.inf), np.zeros(width), name, parent, last, np.tile(fixed, (width, 1)))


def _search(problem: Problem, symbols: Ints, worth: Floats, width: int, budget: Budget) -> Ints:
    """Maximise the text's worth, summed over all the steps. Ties go to the symbol that is listed first."""
    text = _Text(problem.text, *problem.places(), symbols, worth)
    old, new = (_Orders.empty(width, problem.locks != FREE) for _ in range(2))
    old.summed[0] = 0
    steps: list[tuple[list[int], list[int]]] = []
    while len(steps) < len(symbols) and not budget.spent:
        _extend(text, old, new)
        steps.append((new.parent.tolist(), new.last.tolist()))
        old, new = new, old
    row, order = 0, np.empty(len(steps), np.int64)
    for step, (parent, last) in reversed(list(enumerate(steps))):
        row, order[step] = parent[row], last[row]
    return np.concatenate([order, symbols[~old.fixed[0, symbols]]])


@kernel
def _extend(text: _Text, old: _Orders, new: _Orders) -> None:
    width = len(new.summed)
    for row in range(width):
        new.summed[row] = -np.inf
    for parent in range(width):
        for symbol in text.symbols:
            if old.fixed[parent, symbol] or old.summed[parent] == -np.inf:
                continue
            now = old.now[parent] + _gain(text, old.fixed[parent], symbol)
            summed, name, row = old.summed[parent] + now, old.name[parent] ^ _name(symbol), 0
            if summed <= new.summed[-1]:
                continue
            while row < width - 1 and new.name[row] != name:  # of two ways to one set of symbols, the better stays
                row += 1
            if summed > new.summed[row]:
                while row and summed > new.summed[row - 1]:
                    row -= 1
                    _put(new, row + 1, new.summed[row], new.now[row], new.name[row], new.parent[row], new.last[row])
                _put(new, row, summed, now, name, parent, symbol)
    for row in range(width):
        for symbol in text.symbols:
            new.fixed[row, symbol] = old.fixed[new.parent[row], symbol] or symbol == new.last[row]


@inlined
def _name(symbol: int) -> int:
    state = next_random(symbol + 1)
    return next_random(state ^ state >> 32)


@inlined
def _put(orders: _Orders, row: int, summed: float, now: float, name: int, parent: int, last: int) -> None:
    orders.summed[row], orders.now[row], orders.name[row] = summed, now, name
    orders.parent[row], orders.last[row] = parent, last


@inlined
def _gain(indexed: _Text, fixed: Bools, symbol: int) -> float:
    text, places, starts, _, worth = indexed
    top, gain, done = len(worth) - 1, 0.0, 0
    for k in range(starts[symbol], starts[symbol + 1]):
        place = places[k]
        if place < done:
            continue
        before, after = 0, 0  # the run of fixed symbols that ends here, without and with this one
        while after < min(top, place) and fixed[text[place - after - 1]]:
            after += 1
        while place < len(text) and (text[place] == symbol or (fixed[text[place]] and before < top)):
            before, after = 0 if text[place] == symbol else before + 1, min(after + 1, top)
            gain += worth[after] - worth[before]
            place += 1
        done = place
    return gain
