"""Simulated annealing of the keyed alphabets of a Quagmire cipher.

The state is the two keywords, so every move gives alphabets of the kind that people make. A column's *slide* is how far
its cipher alphabet is shifted against the plain one. Slides are not searched: under given alphabets, each column takes
the slide that its letter frequencies fit best. For Quagmire IV the cipher alphabet can also be sought first, in a
*blind* phase that needs no plain alphabet. A *listed* phase tries the words of the language as keywords.
"""

import math
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel, wide
from uncipher.core.simd import LANES, least, load
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals

PLAIN, CIPHER = 0, 1
ORDER = 3  # of the letter model; a higher order gives the search more local optima
WORDS_A_RUN = 20_000  # keywords that one listed phase tries
# The search must recognise a key that is half right, so it uses a model of text in which only this share of the letters
# is right. That more than doubled the share of runs that find a long keyword.
_RIGHT_SHARE = 0.6
_BLURRED_STEPS = 4 * STEPS_PER_NAT  # that model's costs vary less, so its table has finer steps
_NOW, _PROPOSED, _BEST = range(3)
_BROKEN_CRIB_COST = 3.0  # for each letter that contradicts a crib
_PAIR_REWARD = 0.6  # in a blind phase, the nats for each earlier occurrence of a pair of letters, up to three
_LETTERS_A_CALL = 1_000_000  # the number of moves times the text's length, between two looks at the clock


class _Phase(NamedTuple):
    """One stretch of annealing, at a constant temperature."""

    sides: tuple[int, int]  # each move changes the keyword of one of these two alphabets
    moves: int
    heat: float = 0.04  # the temperature, for each letter of the text
    letter_cost: float = 1.3  # the cost of each letter of a keyword, as a multiple of the temperature
    same: bool = False  # whether both alphabets have the same keyword
    blind: bool = False  # whether the cipher alphabet is scored alone, by `_blind_cost`
    listed: bool = False  # whether each move is a word from a list, in place of an edit


# The recipes were tuned on 300-letter ciphers from the development corpus. Each is a list of phases, and each phase
# starts from the best state of the one before.
_BLIND = _Phase((CIPHER, CIPHER), 25_000, heat=0.016, letter_cost=1.5, blind=True)
_AFTER_BLIND = [_Phase((PLAIN, PLAIN), 6000), _Phase((PLAIN, CIPHER), 4000, heat=0.03)]
RECIPES = {
    "I": [_Phase((PLAIN, PLAIN), 6000)],
    "II": [_Phase((CIPHER, CIPHER), 8000)],
    "III": [_Phase((PLAIN, PLAIN), 20_000, same=True)],
    "IV": [_Phase((PLAIN, CIPHER), 60_000, heat=0.036)],
    "IV, blind": [_BLIND, *_AFTER_BLIND],
    "III, listed": [_Phase((PLAIN, PLAIN), WORDS_A_RUN, same=True, listed=True)],
    "IV, listed": [_BLIND._replace(moves=WORDS_A_RUN, listed=True), *_AFTER_BLIND],
}


class Slides(NamedTuple):
    """A ciphertext whose slides are to be found. Its letters are numbered along the straight alphabet."""

    text: Ints
    column: Ints  # each place's place in the period
    known: Ints  # each place's plain letter from a crib, in the model's code, or -1
    counts: Floats  # of each letter in each column
    code: Ints  # the model's code for each letter


class _State(NamedTuple):
    """The first three arrays are indexed by _NOW, _PROPOSED or _BEST. The others are scratch space."""

    orders: Ints  # the plain and the cipher alphabet
    lengths: Ints  # of their keywords
    costs: Floats
    used: Ints  # whether a keyword has each letter
    fit: Floats  # see `_best_slide`
    barred: Floats  # huge in the SIMD lanes past the alphabet's end, so that those are never chosen
    rows: Ints  # for each column, the plain letter of each cipher letter
    slides: Ints
    pairs: Ints  # the count of each pair of letters
    n_log_n: Floats  # a table of n ln n


def slides(text: Ints, column: Ints, known: Ints, code: Ints) -> Slides:
    """Count the letters of each column, and pack the text in the types that the kernel takes."""
    counts = np.zeros((column.max() + 1, len(code)), np.float32)
    np.add.at(counts, (column, text), 1)
    return Slides(text.astype(np.int32), column.astype(np.int32), known.astype(np.int32), counts, code.astype(np.int32))


def blurred(table: Conditionals) -> Conditionals:
    """Turn a model of a language into a model of that language with some letters replaced by random ones."""
    joint: Floats = np.ones(())
    for order in range(1, len(table.start)):
        costs = table.cost[table.start[order] :][: table.size**order].reshape((table.size,) * order)
        joint = joint[..., None] * np.exp(costs / -STEPS_PER_NAT)
    for axis in range(joint.ndim):
        joint = _RIGHT_SHARE * joint + (1 - _RIGHT_SHARE) * joint.mean(axis, keepdims=True)
    marginals = (joint.sum(tuple(range(order, joint.ndim))) for order in range(1, joint.ndim + 1))
    costs = np.concatenate([np.log(part.sum(-1, keepdims=True) / part).ravel() for part in marginals])
    return table._replace(cost=np.rint(costs * _BLURRED_STEPS).clip(0, 255).astype(np.uint8))


def anneal_alphabets(
    text: Slides, recipe: str, table: Conditionals, words: Ints, random: np.random.Generator, budget: Budget
) -> tuple[float, Ints]:
    """Run one of the RECIPES. Return the least cost that it met, and the plain and cipher alphabets that gave it.

    `table` comes from `blurred`. `words` has the keywords for a listed phase, each as a row of letters padded with -1.
    """
    size, n = len(text.code), np.arange(len(text.text) + 1)
    state = _State(
        orders=np.tile(np.arange(size, dtype=np.int32), (3, 2, 1)),
        lengths=np.zeros((3, 2), np.int32),
        costs=np.full(3, np.inf),
        used=np.empty(size, np.int32),
        fit=np.zeros(2 * size + LANES, np.float32),
        barred=np.where(np.arange(size + LANES) < size, 1, 1e30).astype(np.float32),
        rows=np.empty(text.counts.shape, np.int32),
        slides=np.zeros(len(text.counts), np.int64),
        pairs=np.zeros(size * size, np.int32),
        n_log_n=n * np.log(n.clip(1)),
    )
    batch = _LETTERS_A_CALL // (len(text.text) + text.counts.size) + 1
    for phase in RECIPES[recipe]:
        state.orders[_NOW], state.lengths[_NOW], state.costs[:] = state.orders[_BEST], state.lengths[_BEST], np.inf
        draws = words if phase.listed else random.integers(2**30, size=(phase.moves, 2))
        for done in range(0, len(draws), batch):
            if not budget.spent:
                _anneal(text, table, state, phase, draws[done : done + batch].astype(np.int64))
    return float(state.costs[_BEST]), state.orders[_BEST]


@kernel
def _anneal(text: Slides, table: Conditionals, state: _State, phase: _Phase, draws: Ints) -> None:
    """Make a Metropolis move for each row of `draws`: two random numbers or, in a listed phase, a keyword."""
    heat = phase.heat * len(text.text)
    orders, lengths = state.orders[_PROPOSED], state.lengths[_PROPOSED]
    for move in range(len(draws)):
        _copy(state, wide(_NOW), wide(_PROPOSED))
        side = phase.sides[draws[move, 0] & 1]
        if phase.listed:
            lengths[side] = _fill(orders[side], draws[move], wide(draws.shape[1]), state.used)
        elif state.costs[_NOW] < np.inf:  # the first move only scores the start
            edited_length = _edit(orders[side], wide(lengths[side]), draws[move, 0] >> 1)
            lengths[side] = _fill(orders[side], orders[side], edited_length, state.used)
        if phase.same:
            for i in range(len(text.code)):
                orders[CIPHER, i] = orders[PLAIN, i]
        cost = _blind_cost(text, state) if phase.blind else _cost(text, table, state)
        if not phase.listed:
            cost += heat * phase.letter_cost * (lengths[PLAIN] + lengths[CIPHER])
        state.costs[_PROPOSED] = cost
        if cost < state.costs[_BEST]:
            _copy(state, wide(_PROPOSED), wide(_BEST))
        if not phase.listed and cost < state.costs[_NOW] - heat * math.log((draws[move, 1] + 1) / 2**30):
            _copy(state, wide(_PROPOSED), wide(_NOW))


@inlined
def _copy(state: _State, source: int, target: int) -> None:
    state.costs[target] = state.costs[source]
    for side in range(2):
        state.lengths[target, side] = state.lengths[source, side]
        for i in range(state.orders.shape[2]):
            state.orders[target, side, i] = state.orders[source, side, i]


@inlined
def _edit(order: Ints, length: int, draw: int) -> int:
    """Insert, delete, replace or move a letter of the keyword that starts `order`. Return the keyword's new length."""
    size = len(order)
    kind, draw = draw % 8, draw // 8
    at, other = draw % (length + 1), draw // size % size
    if kind == 0 and at < length:  # delete
        length, at, other = length - 1, length - 1, at
    elif kind < 4 or at == length:  # insert, or move within the keyword
        if other >= length:
            length += 1
        at = min(at, length - 1)
    else:  # replace, or swap within the keyword
        order[at], order[other] = order[other], order[at]
        other = at
    while other != at:  # carry the letter at `other` to `at`
        step = 1 if other < at else -1
        order[other], order[other + step] = order[other + step], order[other]
        other += step
    return length


@inlined
def _fill(order: Ints, word: Ints, length: int, used: Ints) -> int:
    """Make `order` the alphabet keyed by `word[:length]`. Return the number of distinct letters in the keyword."""
    for letter in range(len(order)):
        used[letter] = 0
    end = 0
    for i in range(length):
        if word[i] >= 0 and not used[word[i]]:
            used[word[i]], order[end] = 1, word[i]
            end += 1
    distinct = end
    for letter in range(len(order)):
        if not used[letter]:
            order[end] = letter
            end += 1
    return distinct


@inlined
def _best_slide(text: Slides, column: int, cipher: Ints, fit: Floats, barred: Floats) -> int:
    """Return the slide at which a column's letters cost least. Each SIMD lane scores one slide.

    `fit` has the cost of each place of the plain alphabet. It is stored backwards and twice over, so that one load
    gives a cipher letter's cost under successive slides.
    """
    size, best, slide = len(cipher), 2**31, 0
    for first in range(0, size, LANES):
        even, odd = load(barred, first), load(barred, first)  # two sums, so that neither waits on the other
        for i in range(0, size - 1, 2):
            even = even + load(fit, size - i + first) * text.counts[column, cipher[i]]
            odd = odd + load(fit, size - i - 1 + first) * text.counts[column, cipher[i + 1]]
        if size % 2:
            even = even + load(fit, 1 + first) * text.counts[column, cipher[size - 1]]
        lowest = least(even + odd)
        if lowest < best:
            best, slide = lowest, first + lowest % LANES
    return slide


@inlined
def _blind_cost(text: Slides, state: _State) -> float:
    """Score a cipher alphabet with no plain alphabet.

    Each column is slid to match the merged letter counts of the others, in two rounds. Under the right alphabet the
    text is then a simple substitution, so the cost rewards uneven letter counts and repeated pairs.
    """
    cipher, size, period = state.orders[_PROPOSED, CIPHER], len(text.code), len(text.counts)
    for i in range(2 * size):
        state.fit[i] = len(text.text)  # `_merge` subtracts the counts, so that common letters cost least
    for turn in range(2 * period):
        column = turn % period
        if turn >= period:
            _merge(text, state, column, cipher, 1.0)
        state.slides[column] = _best_slide(text, column, cipher, state.fit, state.barred)
        _merge(text, state, column, cipher, -1.0)
    for column in range(period):
        for i in range(size):
            state.rows[column, cipher[i]] = i - state.slides[column] + size * (i < state.slides[column])
    reward = 0.0
    for i in range(size):
        reward += state.n_log_n[wide(len(text.text) - state.fit[i])]
    for i in range(size * size):
        state.pairs[i] = 0
    before, repeats = 0, 0
    for place in range(len(text.text)):
        letter = state.rows[text.column[place], text.text[place]]
        repeats += min(state.pairs[before + letter], 3)
        state.pairs[before + letter] += 1
        before = letter * size
    return -reward - _PAIR_REWARD * repeats


@inlined
def _merge(text: Slides, state: _State, column: int, cipher: Ints, sign: float) -> None:
    """Add a column's letter counts, at its present slide and times `sign`, to `state.fit`."""
    size, slide = len(cipher), state.slides[column]
    for i in range(size):
        at = slide - i + size * (slide < i)
        state.fit[at] = state.fit[at + size] = state.fit[at] + np.float32(sign) * text.counts[column, cipher[i]]


@inlined
def _cost(text: Slides, table: Conditionals, state: _State) -> float:
    """The n-gram cost of the text under the proposed alphabets, with each column at its best slide."""
    plain, cipher, size = state.orders[_PROPOSED, PLAIN], state.orders[_PROPOSED, CIPHER], len(text.code)
    for i in range(size):
        state.fit[size - i] = state.fit[(2 * size - i) if i else 0] = table.cost[text.code[plain[i]]]
    for column in range(len(text.counts)):
        slide = _best_slide(text, column, cipher, state.fit, state.barred)
        for i in range(size):
            state.rows[column, cipher[i]] = text.code[plain[i - slide + size * (i < slide)]]
    total, broken, two_back, one_back = 0, 0, 0, 0
    order = len(table.start) - 1
    for place in range(len(text.text)):
        letter = state.rows[text.column[place], text.text[place]]
        total += table.cost[table.start[order] + two_back + one_back + letter]
        two_back, one_back = one_back * table.size * (order > 2), letter * table.size * (order > 1)
        broken += text.known[place] >= 0 and text.known[place] != letter
    return total / STEPS_PER_NAT + _BROKEN_CRIB_COST * broken
