"""Expectation maximisation of a substitution channel under a fixed language model: Ravi & Knight 2011, section 2.

Forward-backward is exact if every state is kept. With large vocabularies it keeps the likeliest states at each
place, and smooths the channel so that a pair which was dropped can come back (Nuhn & Ney 2014).
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel
from uncipher.core.parallel import Mapper
from uncipher.lm.chain import Chain
from uncipher.search.problem import FREE

PIECE = 2048  # the most symbols in one lattice
DECODING_POWER = 3  # the paper decodes with the channel cubed
_PIECES_A_SUM = 64  # the counts of so many pieces are held at once, and then added to the total
_PLACES_A_CALL = 128  # a kernel returns after so many places, so that Python can check the budget


class Pruning(NamedTuple):
    width: int  # the most states that are kept at a place
    threshold: float  # a state is dropped below this share of the likeliest, and so is an expected count below this
    smoothing: float  # the weight of the uniform channel that is added to the learned one


EXACT = Pruning(2**31 - 1, 0.0, 0.0)


class Channel(NamedTuple):
    """The probability that a plain token is written as a symbol, as a sparse row for each symbol.

    It is `chance` of the token's entry in the symbol's row, if it has one, plus `open[symbol] * floor[token]`.
    """

    first: Ints  # where each symbol's entries start
    token: Ints  # of each entry
    chance: Floats  # of each entry
    open: Floats  # of each symbol: 1, or 0 if it is locked
    floor: Floats  # of each token: its probability from smoothing

    def to_the(self, power: float) -> "Channel":
        """Return the channel with each probability raised to a power, which weights it against the language model."""
        return self._replace(chance=self.chance**power, floor=self.floor**power)


class Task(NamedTuple):
    """What stays the same through the iterations."""

    chain: Chain  # the language model
    pieces: list[Ints]  # the ciphertext; each piece is read from the chain's start state
    locks: Ints  # each symbol's known token, or FREE
    group: Ints  # of each symbol; a token's probabilities sum to one over the symbols of each group
    allowed: Floats  # of each token: 1 if a free symbol may stand for it, or else 0
    pruning: Pruning


class _Lattice(NamedTuple):
    """An entry is a state that was kept at a place. Place 0 is the start, before the first symbol."""

    first: Ints  # where each place's entries start
    state: Ints  # of each entry
    forward: Floats  # of each entry: its scaled forward probability, which the backward pass turns into its posterior
    emitted: Floats  # of each entry: the channel's probability, divided by the place's scaling factor
    value: Floats  # scratch: a sum for each state, which is zero between uses
    touched: Ints  # scratch: the states whose `value` isn't zero
    row: Floats  # scratch: the current symbol's row of the channel, by token


def cut_up(text: Ints, boundary: int) -> list[Ints]:
    """Cut the text into pieces of at most PIECE symbols, each ending with the symbol `boundary` if it has one."""
    pieces: list[Ints] = []
    start = 0
    while start < len(text):
        ends = np.flatnonzero(text[start : start + PIECE] == boundary)
        stop = start + (ends[-1] + 1 if len(ends) and start + PIECE < len(text) else PIECE)
        pieces.append(text[start:stop].astype(np.int32))
        start = stop
    return pieces


def maximise(task: Task, counts: sparse.csr_array | None) -> Channel:
    """The M-step: return the channel for the expected counts by symbol and token, or the uniform one for None."""
    symbols, tokens = len(task.locks), len(task.allowed)
    locked, smoothing = np.flatnonzero(task.locks != FREE), 1.0 if counts is None else task.pruning.smoothing
    table = sparse.csr_array((np.full(len(locked), 1e-9), (locked, task.locks[locked])), (symbols, tokens))
    table = table if counts is None else table + counts
    slot = np.repeat(task.group.astype(np.int64), np.diff(table.indptr)) * tokens + table.indices
    chance = table.data / np.bincount(slot, table.data)[slot]
    floor = task.allowed * smoothing / np.bincount(task.group).max()
    return Channel(
        table.indptr.astype(np.int64), table.indices.astype(np.int32), chance, 1.0 * (task.locks == FREE), floor
    )


def expect(
    task: Task, channel: Channel, mapper: Mapper = map, budget: Budget | None = None
) -> tuple[sparse.csr_array, float]:
    """The E-step: return the expected counts by symbol and token, and the log likelihood of the text.

    It raises OutOfTimeError if the budget is spent before it ends.
    """
    expect_piece = partial(_expect_piece, task, channel, budget or Budget())
    counts, likelihood = sparse.csr_array((len(task.locks), len(task.allowed))), 0.0
    for start in range(0, len(task.pieces), _PIECES_A_SUM):
        found = mapper(expect_piece, task.pieces[start : start + _PIECES_A_SUM])
        symbols, tokens, times, likelihoods = zip(*found, strict=True)
        cells = np.concatenate(symbols), np.concatenate(tokens)
        counts += sparse.csr_array((np.concatenate(times), cells), counts.shape)
        likelihood += sum(likelihoods)
    return counts, likelihood


def _expect_piece(task: Task, channel: Channel, budget: Budget, text: Ints) -> tuple[Ints, Ints, Floats, float]:
    """Run forward-backward on one piece. Return symbols, tokens and their expected counts, and the log likelihood."""
    states = len(task.chain.base)
    room = 1 + len(text) * min(task.pruning.width, states)
    lattice = _Lattice(
        np.zeros(len(text) + 2, np.int64),
        np.empty(room, np.uint32),
        np.empty(room),
        np.empty(room),
        np.zeros(states),
        np.zeros(states + 1, np.uint32),
        np.zeros(len(task.allowed)),
    )
    lattice.state[0], lattice.forward[0], lattice.first[1] = task.chain.start, 1.0, 1
    spans = [(start, min(start + _PLACES_A_CALL, len(text))) for start in range(0, len(text), _PLACES_A_CALL)]
    likelihood = 0.0
    for start, stop in spans:
        budget.check()
        likelihood = _forward(task.chain, channel, task.pruning, text, start, stop, likelihood, lattice)
    for start, stop in reversed(spans):
        budget.check()
        _backward(task.chain, max(start, 1), stop, lattice)
    symbols, tokens, times = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    size = _collect(
        task.chain, text, np.argsort(text, kind="stable"), task.pruning.threshold, lattice, symbols, tokens, times
    )
    return symbols[:size].copy(), tokens[:size].copy(), times[:size].copy(), likelihood


@inlined
def _touch(lattice: _Lattice, size: int, state: np.uint32, amount: float) -> int:
    """Add to a state's value, list the state if it is new, and return the new number of touched states."""
    # This has no branch, for speed. The tiny constant keeps a touched state's value from being zero.
    lattice.touched[size] = state
    size += lattice.value[state] == 0
    lattice.value[state] += amount + 1e-200
    return size


@kernel
def _forward(
    chain: Chain,
    channel: Channel,
    pruning: Pruning,
    text: Ints,
    start: int,
    stop: int,
    likelihood: float,
    lattice: _Lattice,
) -> float:
    """Extend the lattice by `text[start:stop]`. Take the log likelihood of the text before, and return it with this."""
    first, value, touched, row = lattice.first, lattice.value, lattice.touched, lattice.row
    for place in range(start, stop):
        symbol = text[place]
        size, backed_off = 0, 0.0
        for entry in range(first[place], first[place + 1]):
            state, forward = lattice.state[entry], lattice.forward[entry]
            backed_off += forward * chain.backoff[state]
            for arc in range(chain.first_arc[state], chain.first_arc[state + 1]):
                size = _touch(lattice, size, chain.target[arc], forward * chain.weight[arc])
        for entry in range(channel.first[symbol], channel.first[symbol + 1]):
            row[channel.token[entry]] = channel.chance[entry]
            size = _touch(lattice, size, np.uint32(channel.token[entry]), 0.0)
        for state in range(min(pruning.width, len(value)) if channel.open[symbol] else 0):
            size = _touch(lattice, size, np.uint32(state), 0.0)
        best = 0.0
        for state in touched[:size]:
            token = chain.token[state]
            value[state] += backed_off * chain.base[state]
            value[state] *= row[token] + channel.open[symbol] * channel.floor[token]
            best = max(best, value[state])
        size, total = _prune(lattice, size, best, pruning)
        for entry, state in enumerate(touched[:size], first[place + 1]):
            token = chain.token[state]
            lattice.state[entry], lattice.forward[entry], value[state] = state, value[state] / total, 0
            lattice.emitted[entry] = (row[token] + channel.open[symbol] * channel.floor[token]) / total
        first[place + 2] = first[place + 1] + size
        for entry in range(channel.first[symbol], channel.first[symbol + 1]):
            row[channel.token[entry]] = 0
        likelihood += math.log(total)
    return likelihood


@inlined
def _prune(lattice: _Lattice, size: int, best: float, pruning: Pruning) -> tuple[int, float]:
    """Double the cut until at most `width` of the touched states are above it. Return their number and their sum."""
    cut = best * max(pruning.threshold, 1e-30)
    while True:
        tried, size, total = size, 0, 0.0
        for state in lattice.touched[:tried]:
            if lattice.value[state] > cut or (lattice.value[state] == best > 0 and size < pruning.width):
                lattice.touched[size] = state
                size, total = size + 1, total + lattice.value[state]
            else:
                lattice.value[state] = 0
        if size <= pruning.width:
            return size, total
        cut *= 2


@kernel
def _backward(chain: Chain, start: int, stop: int, lattice: _Lattice) -> None:
    """Turn the forward probabilities into posteriors, from place `stop - 1` down to `start`.

    On the way, `emitted` is multiplied by the backward probability, ready for the place before.
    """
    first, value = lattice.first, lattice.value
    for place in range(stop - 1, start - 1, -1):
        backed_off = 0.0
        for entry in range(first[place + 1], first[place + 2]):
            value[lattice.state[entry]] = lattice.emitted[entry]
            backed_off += chain.base[lattice.state[entry]] * lattice.emitted[entry]
        for entry in range(first[place], first[place + 1]):
            state = lattice.state[entry]
            backward = chain.backoff[state] * backed_off
            for arc in range(chain.first_arc[state], chain.first_arc[state + 1]):
                backward += chain.weight[arc] * value[chain.target[arc]]
            lattice.forward[entry] *= backward
            lattice.emitted[entry] *= backward
        for entry in range(first[place + 1], first[place + 2]):
            value[lattice.state[entry]] = 0


@kernel
def _collect(
    chain: Chain, text: Ints, places: Ints, least: float, lattice: _Lattice, symbols: Ints, tokens: Ints, times: Floats
) -> int:
    """Sum the posteriors by symbol and token into the last three arrays, and return how many sums are above `least`.

    `places` must be sorted by symbol.
    """
    size = filled = 0
    for k, place in enumerate(places):
        for entry in range(lattice.first[place + 1], lattice.first[place + 2]):
            size = _touch(lattice, size, np.uint32(chain.token[lattice.state[entry]]), lattice.forward[entry])
        if k + 1 == len(places) or text[places[k + 1]] != text[place]:
            for token in lattice.touched[:size]:
                if lattice.value[token] > max(least, 1e-100):
                    symbols[filled], tokens[filled], times[filled] = text[place], token, lattice.value[token]
                    filled += 1
                lattice.value[token] = 0
            size = 0
    return filled
