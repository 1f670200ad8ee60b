"""Simulated annealing of a homophonic key, with heat-bath moves.

A move redraws one symbol's letter from all letters at once. The energy is the joint cost of every window of
the text, from a table whose rows hold all letters for a gap, plus the channel's own likelihood: the sum of
n ln n over the letters' counts, without which the key would collapse onto the commonest letters.
Symbols that seem to be homophones (`cycles`) may also be drawn to one letter.

The table is far larger than the cache, so the time goes in waiting for rows. Each place keeps the offsets of its
windows' rows side by side: they can then be fetched several symbols ahead, and a new letter moves all those around
it in one vector operation.
"""

import math
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints, row_hashes
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel, next_random, wide
from uncipher.core.simd import BLOCK, LANES, WINDOWS, add_block, least, load, prefetch, rough_log2, sum_rows
from uncipher.lm.score.tables import JOINT_STEPS, Gaps
from uncipher.search.problem import FREE, Problem

# These and the table's blur were tuned together, on a response surface, for ciphers of 100 to 680 letters made
# from the development corpus that one run in six solves. The optimum is broad.
CHANNEL_WEIGHT = 0.91
HOT, COLD = 1.15, 0.8  # nats, for a symbol that occurs USUAL_COUNT times
USUAL_COUNT = 4
# A common symbol's letter changes the energy so much that at one temperature it would freeze long before the
# rare ones. So each is heated in proportion to its count or, if that is below the usual, by a power of it. Proportion
# was chosen on ciphers with unevenly used homophones and on the Zodiac-340; it changed nothing for even ones.
RARE_POWER, MEAN_POWER = 0.66, 0.1
BOND, BONDED_HEAT = 3.6, 1.25  # nats for a sure affinity; and times the temperature, where there are bonds
_QUENCH = np.linspace(COLD, 0.15, 15, dtype=np.float32)
WARM, _SETTLING = 1.0, 0.7  # for a key that is partly right
_SAMPLES, _WANDER = 200, np.array([COLD, COLD, 0.6 * COLD], np.float32)
_PLACES_A_CALL = 100_000  # about two milliseconds between looks at the clock
_AHEAD = 12  # places between the fetching of rows and their use
_NOISE = 4096
_POSITIVE = 16.0  # more than any noise takes away
# Minus Gumbel noise: the least of energy plus this is a draw from the Boltzmann distribution.
_NOISES = np.log(-np.log((np.random.default_rng(0).permutation(_NOISE) + 0.5) / _NOISE)) + _POSITIVE
_MARGIN = (WINDOWS - 1) * WINDOWS  # offsets before the first place's, so that a block around any place fits


class Windows(NamedTuple):
    """Each place has WINDOWS offsets into the table. One that it doesn't need is that of a row of noughts."""

    symbols: Ints  # the free ones
    counts: Floats
    uses: Floats
    tally: Ints  # where each symbol's group starts in the counts of letters
    heat: Floats  # each symbol's temperature, as a multiple of the schedule's
    first: Ints  # of each symbol's occurrences, in the next three arrays
    block: Ints  # where the offsets start that an occurrence's letter moves
    pattern: Ints  # and where it says, in `strides`, how far
    ahead: Ints  # the offsets of a later occurrence
    strides: Ints
    base: Ints  # all offsets, if every symbol were letter 0
    noise: Floats
    unused: Floats  # the count of a letter that no symbol has: nought, or vast if none may


class Bonds(NamedTuple):
    """For each symbol, the others that are drawn to its letter."""

    first: Ints
    other: Ints
    strength: Floats

    @classmethod
    def of(cls, affinities: Floats) -> "Bonds":
        symbol, other = np.nonzero(affinities)
        strength = (affinities[symbol, other] * (BOND * JOINT_STEPS)).astype(np.float32)
        return cls(np.searchsorted(symbol, np.arange(len(affinities) + 1)), other.copy(), strength)

    def scaled(self, factor: float) -> "Bonds":
        return self._replace(strength=self.strength * np.float32(factor))

    @classmethod
    def none(cls, symbols: int) -> "Bonds":
        return cls(np.zeros(symbols + 1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))


class _Chain(NamedTuple):
    key: Ints
    offsets: Ints
    letter_counts: Floats
    pull: Floats  # for each symbol and letter, the strength of its bonds to symbols that have other letters
    random: Ints


def index_windows(problem: Problem, table: Gaps) -> Windows:
    order, width, text = table.stride.shape[1], table.rows.shape[1], problem.text
    windows = text[np.arange(len(text) - order + 1)[:, None] + np.arange(order)]
    # A window counts for a symbol once, at its first place there.
    masks = (windows[:, :, None] == windows[:, None, :]) @ (1 << np.arange(order))
    window, slot = np.nonzero(masks & ((1 << np.arange(order)) - 1) == 0)
    mask = masks[window, slot]
    base = np.full(WINDOWS * len(text) + _MARGIN + BLOCK, table.rows.size - width, np.uint32)
    base[_MARGIN + WINDOWS * (window + slot) + slot] = table.start[mask] * width
    strides, other = np.zeros((len(text), BLOCK), np.uint32), np.arange(order)
    within = _MARGIN + (WINDOWS + 1) * slot[:, None] - WINDOWS * other
    strides[window[:, None] + other, within] = table.stride[mask] * width
    _, distinct, pattern = np.unique(row_hashes(strides.astype(np.uint64)), True, True)
    places, first = problem.places()
    moving = np.flatnonzero(problem.locks[text[places]] == FREE)
    ahead = places.copy()
    ahead[moving] = np.roll(places[moving], -_AHEAD)
    counts = problem.counts.clip(1).astype(np.float32)
    relative, mean_count = counts / USUAL_COUNT, len(text) / np.count_nonzero(problem.counts)
    barred = np.where(np.arange(width) < problem.letters, 0, 1e30).astype(np.float32)
    return Windows(
        symbols=problem.free,
        counts=counts,
        uses=problem.uses.astype(np.float32),
        tally=problem.group * width,
        heat=(np.maximum(relative, relative**RARE_POWER) * (mean_count / USUAL_COUNT) ** MEAN_POWER).astype(np.float32),
        first=first.astype(np.uint32),
        block=(WINDOWS * places).astype(np.uint32),
        pattern=(BLOCK * pattern[places]).astype(np.uint32),
        ahead=(_MARGIN + WINDOWS * ahead).astype(np.uint32),
        strides=strides[distinct].ravel(),
        base=base,
        noise=np.resize(_NOISES, _NOISE + width).astype(np.float32),
        unused=np.tile(barred, problem.group.max() + 1),
    )


def anneal(
    problem: Problem,
    table: Gaps,
    windows: Windows,
    sweeps: int,
    random: np.random.Generator,
    budget: Budget,
    bonds: Bonds | None = None,
    key: Ints | None = None,
) -> Ints:
    """Cool a random key, or warm and cool the one given, over `sweeps` passes. Out of time, it quenches at once."""
    hot, cold = (HOT, COLD) if key is None else (WARM, _SETTLING)
    if key is None:
        key = np.where(problem.locks == FREE, random.integers(problem.letters, size=len(problem.locks)), problem.locks)
    temperatures = np.linspace(hot, cold, sweeps, dtype=np.float32) * (BONDED_HEAT if bonds else 1)
    bonds = bonds or Bonds.none(len(key))
    chain = _start(table, windows, bonds, key, random.integers(2**63, size=1))
    batch = max(1, _PLACES_A_CALL // len(problem.text))
    for start in range(0, sweeps, batch):
        if budget.spent:
            break
        _sweep(table.rows, windows, bonds, chain, temperatures[start : start + batch])
    _sweep(table.rows, windows, bonds, chain, _QUENCH)
    return chain.key


def keys_near(table: Gaps, windows: Windows, bonds: Bonds | None, key: Ints, random: np.random.Generator) -> Ints:
    """Where a key wanders at the end of cooling."""
    bonds, keys = bonds or Bonds.none(len(key)), np.empty((_SAMPLES, len(key)), np.int32)
    chain = _start(table, windows, bonds, key, random.integers(2**63, size=1))
    for row in keys:
        _sweep(table.rows, windows, bonds, chain, _WANDER)
        row[:] = chain.key
    return keys


def _start(table: Gaps, windows: Windows, bonds: Bonds, key: Ints, random: Ints) -> _Chain:
    letter_counts = windows.unused + np.bincount(windows.tally + key, windows.uses, len(windows.unused))
    pull = np.repeat(np.bincount(bonds.other, bonds.strength, len(key)), table.rows.shape[1]).astype(np.float32)
    pull[:: table.rows.shape[1]] = 0
    chain = _Chain(np.zeros(len(key), np.int32), windows.base.copy(), letter_counts.astype(np.float32), pull, random)
    _set_key(windows, bonds, chain, key.astype(np.int32), table.rows.shape[1])
    return chain


def energy(problem: Problem, table: Gaps, key: Ints) -> float:
    """What annealing lowers, in nats."""
    plain, order = key[problem.text], table.stride.shape[1]
    last = 1 << order - 1  # the mask of a window with a gap at its end
    rows = np.correlate(plain, table.stride[last])[: max(len(plain) - order + 1, 0)] + table.start[last]
    shared = np.bincount(problem.group * table.rows.shape[1] + key, problem.uses).clip(1)
    return float(table.rows[rows, plain[order - 1 :]].sum() / JOINT_STEPS + CHANNEL_WEIGHT * shared @ np.log(shared))


def letter_energies(table: Gaps, windows: Windows, key: Ints) -> Floats:
    """For each symbol and letter, the cost in nats of the symbol's windows if it alone took that letter."""
    offsets = _start(table, windows, Bonds.none(len(key)), key, np.zeros(1, np.int64)).offsets
    rows = table.rows[offsets[_MARGIN + windows.block[:, None] + np.arange(WINDOWS)] // table.rows.shape[1]]
    running = np.cumsum(rows.sum(1, dtype=np.int32), 0)
    return np.diff(np.concatenate([running[:1] * 0, running])[windows.first], axis=0) / JOINT_STEPS


@inlined
def _move(windows: Windows, bonds: Bonds, chain: _Chain, symbol: int, new: int, width: int) -> None:
    old = chain.key[symbol]
    chain.key[symbol] = new
    for at in range(windows.first[symbol], windows.first[symbol + 1]):
        add_block(chain.offsets, windows.block[at], windows.strides, windows.pattern[at], new - old)
    for bond in range(bonds.first[symbol], bonds.first[symbol + 1]):
        row = bonds.other[bond] * width
        chain.pull[np.uint64(row + old)] += bonds.strength[bond]
        chain.pull[np.uint64(row + new)] -= bonds.strength[bond]


@kernel
def _set_key(windows: Windows, bonds: Bonds, chain: _Chain, key: Ints, width: int) -> None:
    for symbol in range(len(key)):
        _move(windows, bonds, chain, symbol, wide(key[symbol]), width)


@kernel
def _sweep(rows: Ints, windows: Windows, bonds: Bonds, chain: _Chain, temperatures: Floats) -> None:
    random, width = chain.random[0], rows.shape[1]
    for temperature in temperatures:
        for symbol in windows.symbols:
            count, uses, tally = windows.counts[symbol], windows.uses[symbol], windows.tally[symbol]
            chain.letter_counts[tally + chain.key[symbol]] -= uses
            random = next_random(random)
            noise_at = random >> 40 & _NOISE - 1
            best, new = 2**31, 0
            for first in range(0, width, LANES):
                total = load(windows.noise, noise_at + first) * (temperature * windows.heat[symbol] * JOINT_STEPS)
                total = total + load(chain.pull, symbol * width + first)
                for at in range(windows.first[symbol], windows.first[symbol + 1]):
                    for window in range(WINDOWS):
                        prefetch(rows, chain.offsets[np.uint64(windows.ahead[at] + window)] + first)
                    total = total + sum_rows(rows, chain.offsets, windows.block[at] + _MARGIN, first)
                # (n + m) ln(n + m) - n ln n is close to m ln(n + 0.42 m), give or take what all letters share.
                shared = rough_log2(load(chain.letter_counts, tally + first) * (1 / (0.42 * count)) + 1)
                lowest = least(total + shared * (count * CHANNEL_WEIGHT * JOINT_STEPS * math.log(2)))
                if lowest < best:
                    best, new = lowest, first + lowest % LANES
            chain.letter_counts[tally + new] += uses
            if new != chain.key[symbol]:
                _move(windows, bonds, chain, wide(symbol), new, width)
    chain.random[0] = random
