"""Simulated annealing of a homophonic key, with heat-bath moves.

A move draws a new letter for one symbol, with all letters in the draw at once. The energy has two parts. The first is
the joint cost of every window of a few letters in the text, from a table in which one row has the cost of each letter
in a gap. The second is the cost of the choice among homophones, which is the sum of n ln n over the letters' counts.
Without it the key would collapse onto the commonest letters. Optionally, *bonds* attract the symbols that seem to be
homophones (see `cycles`) to one letter.

The table is far larger than the processor's cache, so most of the time goes in waiting for rows. Each place therefore
stores the offsets of its windows' rows side by side. The rows can then be prefetched several symbols ahead, and a new
letter updates all the offsets around it in one vector operation.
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

# These constants and the table's blur were tuned together, on a response surface. The ciphers had 100 to 680 letters,
# were made from the development corpus, and were hard enough that one run in six solved them. The optimum is broad.
CHANNEL_WEIGHT = 0.91  # of the choice among homophones, relative to the windows
HOT, COLD = 1.15, 0.8  # the first and last temperatures, in nats, for a symbol that occurs USUAL_COUNT times
USUAL_COUNT = 4
# A common symbol's letter changes the energy so much that, at one temperature for all, it would freeze long before the
# rare ones. So a symbol's temperature is proportional to its count or, below the usual count, to the RARE_POWER of it.
# Proportion was chosen on ciphers with unevenly used homophones and on the Zodiac-340; it changed nothing for even
# ones. All temperatures also grow with the MEAN_POWER of the symbols' mean count.
RARE_POWER, MEAN_POWER = 0.66, 0.1
BOND = 3.6  # the strength, in nats, of the bond between two symbols that are certainly homophones
BONDED_HEAT = 1.25  # the factor on all temperatures in a run with bonds
WARM, _WARM_END = 1.0, 0.7  # the first and last temperatures for a key that is already partly right
_QUENCH = np.linspace(COLD, 0.15, 15, dtype=np.float32)  # the temperatures of the sweeps that end every run
_SAMPLES = 200  # the number of keys that `keys_near` returns
_BETWEEN_SAMPLES = np.array([COLD, COLD, 0.6 * COLD], np.float32)  # the temperatures of the sweeps between them
_PLACES_A_CALL = 100_000  # this leaves about two milliseconds between looks at the clock
_AHEAD = 12  # a row is prefetched this many places before it is used
# The letter with the least sum of energy and negated Gumbel noise is a draw from the Boltzmann distribution. The noise
# is read from a fixed table, and shifted so that it is always positive, as `least` requires.
_NOISE_LENGTH, _NOISE_SHIFT = 4096, 16.0
_NOISES = np.log(-np.log((np.random.default_rng(0).permutation(_NOISE_LENGTH) + 0.5) / _NOISE_LENGTH)) + _NOISE_SHIFT
_MARGIN = (WINDOWS - 1) * WINDOWS  # spare offsets before the first place's, so that a block around any place fits


class Windows(NamedTuple):
    """A text, indexed for annealing.

    Each place has WINDOWS offsets into the table, one for each window that covers it. An offset that a place doesn't
    need points to a row of zeros.
    """

    symbols: Ints  # the free ones
    counts: Floats
    uses: Floats  # as in `Problem`
    alphabet_start: Ints  # for each symbol, where its cipher alphabet starts in the counts of letters
    heat: Floats  # each symbol's temperature, as a multiple of the schedule's
    first: Ints  # where each symbol's occurrences start in the next three arrays
    block: Ints  # where the block of offsets starts that depends on an occurrence's letter
    pattern: Ints  # where `strides` says how far each of those offsets moves for the next letter of the alphabet
    ahead: Ints  # where the offsets of a later occurrence start, for prefetching
    strides: Ints
    base: Ints  # all offsets, if every symbol were letter 0
    noise: Floats
    empty_counts: Floats  # the letters' counts under an empty key: zero, or huge for a code that no symbol may take


class Bonds(NamedTuple):
    """A sparse matrix of attractions. Symbol `s` attracts `other[first[s] : first[s + 1]]` to its own letter."""

    first: Ints
    other: Ints
    strength: Floats

    @classmethod
    def of(cls, affinities: Floats) -> "Bonds":
        """The bonds for a matrix from `cycles.affinities`."""
        symbol, other = np.nonzero(affinities)
        strength = (affinities[symbol, other] * (BOND * JOINT_STEPS)).astype(np.float32)
        return cls(np.searchsorted(symbol, np.arange(len(affinities) + 1)), other.copy(), strength)

    def scaled(self, factor: float) -> "Bonds":
        return self._replace(strength=self.strength * np.float32(factor))

    @classmethod
    def none(cls, symbols: int) -> "Bonds":
        return cls(np.zeros(symbols + 1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))


class _Chain(NamedTuple):
    """The state of one run: its key, and all that follows from the key."""

    key: Ints
    offsets: Ints
    letter_counts: Floats
    bond_costs: Floats  # for each symbol and letter, the summed strength of the bonds that the letter would break
    random: Ints  # the state of the random generator


def index_windows(problem: Problem, table: Gaps) -> Windows:
    """Index a text once, for any number of runs of `anneal`."""
    order, width, text = table.stride.shape[1], table.rows.shape[1], problem.text
    windows = text[np.arange(len(text) - order + 1)[:, None] + np.arange(order)]
    # A mask has a bit for each place of a window that holds the same symbol. The window counts once for that symbol,
    # at the first of those places.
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
        alphabet_start=problem.group * width,
        heat=(np.maximum(relative, relative**RARE_POWER) * (mean_count / USUAL_COUNT) ** MEAN_POWER).astype(np.float32),
        first=first.astype(np.uint32),
        block=(WINDOWS * places).astype(np.uint32),
        pattern=(BLOCK * pattern[places]).astype(np.uint32),
        ahead=(_MARGIN + WINDOWS * ahead).astype(np.uint32),
        strides=strides[distinct].ravel(),
        base=base,
        noise=np.resize(_NOISES, _NOISE_LENGTH + width).astype(np.float32),
        empty_counts=np.tile(barred, problem.group.max() + 1),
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
    """Anneal for `sweeps` passes over the symbols, and return the final key.

    The run starts hot from a random key, or warm from `key` if that is given. If time runs out, it quenches at once.
    """
    hot, cold = (HOT, COLD) if key is None else (WARM, _WARM_END)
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
    """Sample keys from a chain that starts at `key` and stays near the last temperature of annealing."""
    bonds, keys = bonds or Bonds.none(len(key)), np.empty((_SAMPLES, len(key)), np.int32)
    chain = _start(table, windows, bonds, key, random.integers(2**63, size=1))
    for row in keys:
        _sweep(table.rows, windows, bonds, chain, _BETWEEN_SAMPLES)
        row[:] = chain.key
    return keys


def _start(table: Gaps, windows: Windows, bonds: Bonds, key: Ints, random: Ints) -> _Chain:
    letter_counts = windows.empty_counts + np.bincount(
        windows.alphabet_start + key, windows.uses, len(windows.empty_counts)
    )
    bond_costs = np.repeat(np.bincount(bonds.other, bonds.strength, len(key)), table.rows.shape[1]).astype(np.float32)
    bond_costs[:: table.rows.shape[1]] = 0
    chain = _Chain(
        np.zeros(len(key), np.int32), windows.base.copy(), letter_counts.astype(np.float32), bond_costs, random
    )
    _set_key(windows, bonds, chain, key.astype(np.int32), table.rows.shape[1])
    return chain


def energy(problem: Problem, table: Gaps, key: Ints) -> float:
    """The energy of `key` in nats, which is what annealing lowers. Bonds are left out."""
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
    """Give `symbol` the letter `new`, and update the offsets and the bonds' costs."""
    old = chain.key[symbol]
    chain.key[symbol] = new
    for at in range(windows.first[symbol], windows.first[symbol + 1]):
        add_block(chain.offsets, windows.block[at], windows.strides, windows.pattern[at], new - old)
    for bond in range(bonds.first[symbol], bonds.first[symbol + 1]):
        row = bonds.other[bond] * width
        chain.bond_costs[np.uint64(row + old)] += bonds.strength[bond]
        chain.bond_costs[np.uint64(row + new)] -= bonds.strength[bond]


@kernel
def _set_key(windows: Windows, bonds: Bonds, chain: _Chain, key: Ints, width: int) -> None:
    for symbol in range(len(key)):
        _move(windows, bonds, chain, symbol, wide(key[symbol]), width)


@kernel
def _sweep(rows: Ints, windows: Windows, bonds: Bonds, chain: _Chain, temperatures: Floats) -> None:
    """At each temperature, draw a new letter for every free symbol. Each SIMD lane scores one letter."""
    random, width = chain.random[0], rows.shape[1]
    for temperature in temperatures:
        for symbol in windows.symbols:
            count, uses, alphabet_start = windows.counts[symbol], windows.uses[symbol], windows.alphabet_start[symbol]
            chain.letter_counts[alphabet_start + chain.key[symbol]] -= uses
            random = next_random(random)
            noise_at = random >> 40 & _NOISE_LENGTH - 1
            best, new = 2**31, 0
            for first in range(0, width, LANES):
                total = load(windows.noise, noise_at + first) * (temperature * windows.heat[symbol] * JOINT_STEPS)
                total = total + load(chain.bond_costs, symbol * width + first)
                for at in range(windows.first[symbol], windows.first[symbol + 1]):
                    for window in range(WINDOWS):
                        prefetch(rows, chain.offsets[np.uint64(windows.ahead[at] + window)] + first)
                    total = total + sum_rows(rows, chain.offsets, windows.block[at] + _MARGIN, first)
                # A letter with n places gains m. Then (n + m) ln(n + m) - n ln n is close to m ln(n + 0.42 m), apart
                # from a term that is the same for all letters.
                shared = rough_log2(load(chain.letter_counts, alphabet_start + first) * (1 / (0.42 * count)) + 1)
                lowest = least(total + shared * (count * CHANNEL_WEIGHT * JOINT_STEPS * math.log(2)))
                if lowest < best:
                    best, new = lowest, first + lowest % LANES
            chain.letter_counts[alphabet_start + new] += uses
            if new != chain.key[symbol]:
                _move(windows, bonds, chain, wide(symbol), new, width)
    chain.random[0] = random
