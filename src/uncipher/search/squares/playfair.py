"""Searches for a Playfair square: every word of a list as its keyword, and annealing of the free square.

Letters are numbered along the square's alphabet. A square is the letter in each cell, by rows.
"""

import math
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel, next_random, wide
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals

ORDER = 4
_MOST_COST = 9 * STEPS_PER_NAT  # of a letter, so that a filler or a wrong cell doesn't hide what is right
_CRIB = 5 * STEPS_PER_NAT  # for each letter that is not as a crib has it
_FIRST_LOOK, _HOPELESS = (
    24,
    3.6 * STEPS_PER_NAT,
)  # letters, and the cost a letter at which a keyword is dropped after them
_MOVES_A_CALL = 5000
_HEAT, _HEAT_POWER = 0.08 * STEPS_PER_NAT, 0.75  # the temperature is the first times the text's length to this power


class Text(NamedTuple):
    letters: Ints  # a row for each pair
    known: Ints  # the letter that the cribs give each place, or -1
    costs: Ints  # of a letter after ORDER - 1 others
    pairs: Ints  # for two cells, the two cells that they decipher to
    side: int


class _Work(NamedTuple):
    square: Ints
    trial: Ints
    best: Ints
    cell: Ints  # of each letter
    state: Ints  # the random number, the square's cost and the best square's


def letter_table(table: Conditionals, code: Ints) -> Ints:
    """The cost of a letter after three others, numbered along the square's alphabet. `code` gives each the model's.

    It is the mean of the costs after none, one, two and three letters, which gives a square that is partly right some
    credit.
    """
    orders = range(1, len(table.start))
    total = np.zeros((len(code),) * ORDER, np.int32)
    for order in orders:
        costs = table.cost[table.start[order] :][: table.size**order].reshape((table.size,) * order)
        total += costs[np.ix_(*[code] * order)].clip(max=_MOST_COST)
    return (total.ravel() // len(orders)).astype(np.uint8)


def text_of(letters: Ints, known: Ints, costs: Ints, pairs: Ints) -> Text:
    """`pairs` has the deciphered pair for each pair of cells of a square that is in the alphabet's own order."""
    in_pairs, cells = letters.reshape(-1, 2).astype(np.uint8), pairs.reshape(-1, 2).astype(np.uint8)
    return Text(in_pairs, known.astype(np.int32), costs, cells, math.isqrt(len(pairs)))


def _work(text: Text) -> _Work:
    square, trial, best, cell = np.zeros((4, text.side**2), np.int32)
    return _Work(square, trial, best, cell, np.zeros(3, np.int64))


def keyword_costs(text: Text, words: Ints) -> Floats:
    """The nats that the text costs under each keyword; infinite where its start is hopeless. A word ends at -1."""
    costs = np.empty(len(words))
    _keyword_costs(text, np.ascontiguousarray(words, np.int32), _work(text), costs)
    return costs / STEPS_PER_NAT


def anneal_square(text: Text, moves: int, random: np.random.Generator, budget: Budget) -> tuple[float, Ints]:
    """The best square of one run at a fixed temperature, from a random start, and its cost in nats."""
    work = _work(text)
    work.square[:] = work.best[:] = random.permutation(text.side**2)
    work.state[:] = random.integers(2**62), 2**40, 2**40
    heat = _HEAT * text.letters.size**_HEAT_POWER
    for _ in range(0, moves, _MOVES_A_CALL):
        _anneal(text, work, _MOVES_A_CALL, heat)
        if budget.spent:
            break
    work.square[:], work.state[1] = work.best, work.state[2]
    _anneal(text, work, _MOVES_A_CALL, heat / 10)
    return work.state[2] / STEPS_PER_NAT, work.best


@inlined
def _cost(text: Text, square: Ints, cell: Ints, length: int) -> int:
    size = len(square)
    for place in range(size):
        cell[square[place]] = place
    cost, history, span = np.uint64(0), np.uint64(0), np.uint64(size)
    second = first = np.uint64(0)
    for place in range(np.uint64(length // 2)):
        pair = np.uint64(cell[text.letters[place, 0]]) * span + np.uint64(cell[text.letters[place, 1]])
        left, right = np.uint64(square[text.pairs[pair, 0]]), np.uint64(square[text.pairs[pair, 1]])
        cost += text.costs[history * span + left]
        history = (first * span + left) * span + right
        cost += text.costs[second * span * span * span + history]
        second, first = left, right
    for place in range(min(len(text.known), length)):
        pair = cell[text.letters[place // 2, 0]] * size + cell[text.letters[place // 2, 1]]
        if text.known[place] >= 0 and text.known[place] != square[text.pairs[pair, place % 2]]:
            cost += np.uint64(_CRIB)
    return wide(cost)


@kernel
def _keyword_costs(text: Text, words: Ints, work: _Work, costs: Floats) -> None:
    square, used, size = work.square, work.trial, len(work.square)
    first_look = min(_FIRST_LOOK, text.letters.size)
    for number in range(len(words)):
        filled = 0
        for letter in words[number]:
            if letter < 0:
                break
            if used[letter] != number + 1:
                square[filled], used[letter] = letter, number + 1
                filled += 1
        for letter in range(size):
            if used[letter] != number + 1:
                square[filled] = letter
                filled += 1
        costs[number] = np.inf
        if _cost(text, square, work.cell, first_look) < _HOPELESS * first_look:
            costs[number] = _cost(text, square, work.cell, text.letters.size)


@kernel
def _anneal(text: Text, work: _Work, moves: int, heat: float) -> None:
    """Most moves swap two letters. The others swap two rows or two columns, or reorder the cells of one of those."""
    square, trial, side = work.square, work.trial, text.side
    random, cost = work.state[0], work.state[1]
    for _ in range(moves):
        random = next_random(random)
        kind, one, other = (
            (random >> 56) & 63,
            ((random >> 40) & 0xFFFF) % len(square),
            ((random >> 24) & 0xFFFF) % len(square),
        )
        for place in range(len(square)):
            trial[place] = square[place]
        if kind > 7:
            trial[one], trial[other] = square[other], square[one]
        elif kind == 0:
            for place in range(len(square)):
                trial[place] = square[place % side * side + place // side]
        else:
            along, across = (1, side) if kind % 2 else (side, 1)
            line, other_line = one % side * across, other % side * across
            for step in range(side):
                if kind < 6:
                    trial[line + step * along] = square[other_line + step * along]
                    trial[other_line + step * along] = square[line + step * along]
                else:
                    trial[line + step * along] = square[line + (step + 1 + other % (side - 1)) % side * along]
        new = _cost(text, trial, work.cell, text.letters.size)
        random = next_random(random)
        if new <= cost or ((random >> 40) & 0xFFFFFF) / 0x1000000 < math.exp((cost - new) / heat):
            cost = new
            for place in range(len(square)):
                square[place] = trial[place]
            if cost < work.state[2]:
                work.state[2] = cost
                for place in range(len(square)):
                    work.best[place] = square[place]
    work.state[0], work.state[1] = random, cost
