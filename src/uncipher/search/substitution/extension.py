"""The order in which beam search fixes the symbols.

`frequency` and `ngrams` are HIGHEST_UNIGRAM_FREQUENCY and HIGHEST_NGRAM_COUNT from section 4.4 of Nuhn et al. 2013.
`searched` follows Nuhn et al. 2014: a small beam search of its own finds the order that fixes long n-grams soonest.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel, next_random
from uncipher.search.problem import FREE, Problem

EXTENSION_ORDERS = ("searched", "frequency", "ngrams")
# The worth of a place whose longest fixed n-gram has 0, 1, 2... symbols, if the score has word patterns. They draw
# evidence even from an isolated letter, and long n-grams add little to them.
WORTH_WITH_WORDS = np.array([0, 0.5, 1.5, 2.5, 3.2, 3.6, 3.8, 3.9, 4.0])
WIDTH = 30  # of the beam of orders
_MOST_STEPS = 3_000_000  # the most width times symbols times length; a long text gets a narrower beam


def extension_order(problem: Problem, name: str, order: int, budget: Budget, word_patterns: bool = False) -> Ints:
    """Return the free symbols in the order that `name` gives, for a score that uses n-grams of length `order`."""
    by_frequency = problem.free[np.argsort(-problem.counts[problem.free], kind="stable")]
    if name == "frequency":
        return by_frequency
    lengths = np.arange(order + 1.0)
    if name == "ngrams":
        return _search(problem, by_frequency, np.where(lengths == order, 1.0, 0.0), 1, budget)
    # Under n-grams alone, a place is worth the length of its fixed history. That did best on generated ciphers.
    worth = WORTH_WITH_WORDS[: order + 1] if word_patterns else (lengths - 1).clip(0)
    width = _MOST_STEPS // (len(problem.text) * len(problem.locks))
    return _search(problem, by_frequency, worth, min(max(width, 1), WIDTH), budget)


class _Text(NamedTuple):
    text: Ints
    places: Ints  # this and `starts` are from `Problem.places`
    starts: Ints
    symbols: Ints  # those that are to be put in order
    worth: Floats  # of a place whose longest fixed n-gram has 0, 1, 2... symbols


class _Orders(NamedTuple):
    """A beam of partial orders, with a row for each. The best is first."""

    summed: Floats  # the text's worth, summed over all steps so far; minus infinity in a row that is not in use
    now: Floats  # the text's worth after the latest step
    digest: Ints  # a hash of the set of fixed symbols
    parent: Ints  # the row that this one extends, in the beam of the step before
    last: Ints  # the symbol that the latest step fixed
    fixed: Bools  # has a column for each symbol

    @classmethod
    def empty(cls, width: int, fixed: Bools) -> "_Orders":
        digest, parent, last = np.zeros((3, width), np.int64)
        return cls(np.full(width, -np.inf), np.zeros(width), digest, parent, last, np.tile(fixed, (width, 1)))


def _search(problem: Problem, symbols: Ints, worth: Floats, width: int, budget: Budget) -> Ints:
    """Order `symbols` so as to maximise the text's worth, summed over all the steps.

    Ties go to the symbol that is listed first. If time runs out, the remaining symbols keep the order of the list.
    """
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
    """Fill `new` with the best extensions of the orders in `old` by one symbol, keeping it sorted by insertion."""
    width = len(new.summed)
    for row in range(width):
        new.summed[row] = -np.inf
    for parent in range(width):
        for symbol in text.symbols:
            if old.fixed[parent, symbol] or old.summed[parent] == -np.inf:
                continue
            now = old.now[parent] + _gain(text, old.fixed[parent], symbol)
            summed, digest, row = old.summed[parent] + now, old.digest[parent] ^ _symbol_digest(symbol), 0
            if summed <= new.summed[-1]:
                continue
            # The extension competes with an order that fixes the same set of symbols, or else with the worst one.
            while row < width - 1 and new.digest[row] != digest:
                row += 1
            if summed > new.summed[row]:
                while row and summed > new.summed[row - 1]:
                    row -= 1
                    _put(new, row + 1, new.summed[row], new.now[row], new.digest[row], new.parent[row], new.last[row])
                _put(new, row, summed, now, digest, parent, symbol)
    for row in range(width):
        for symbol in text.symbols:
            new.fixed[row, symbol] = old.fixed[new.parent[row], symbol] or symbol == new.last[row]


@inlined
def _symbol_digest(symbol: int) -> int:
    state = next_random(symbol + 1)
    return next_random(state ^ state >> 32)


@inlined
def _put(orders: _Orders, row: int, summed: float, now: float, digest: int, parent: int, last: int) -> None:
    orders.summed[row], orders.now[row], orders.digest[row] = summed, now, digest
    orders.parent[row], orders.last[row] = parent, last


@inlined
def _gain(indexed: _Text, fixed: Bools, symbol: int) -> float:
    """How much the text's worth grows if `symbol` is fixed as well."""
    text, places, starts, _, worth = indexed
    top, gain, done = len(worth) - 1, 0.0, 0
    for k in range(starts[symbol], starts[symbol + 1]):
        place = places[k]
        if place < done:
            continue
        before, after = 0, 0  # the length of the fixed run that ends here, without and with `symbol`
        while after < min(top, place) and fixed[text[place - after - 1]]:
            after += 1
        while place < len(text) and (text[place] == symbol or (fixed[text[place]] and before < top)):
            before, after = 0 if text[place] == symbol else before + 1, min(after + 1, top)
            gain += worth[after] - worth[before]
            place += 1
        done = place
    return gain
