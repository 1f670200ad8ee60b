"""Simulated annealing of a homophonic key, with heat-bath moves.

A move redraws one symbol's letter from all letters at once. The energy is the joint cost of every window of
the text, from a table whose rows hold all letters for a gap, plus the channel's own likelihood: the sum of
n ln n over the letters' counts, without which the key would collapse onto the commonest letters.
"""

import math
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import kernel
from uncipher.core.lanes import LANES, least, load, rough_log2
from uncipher.lm.tables import JOINT_STEPS, Gaps
from uncipher.search.problem import FREE, Problem

# These and the table's floor were tuned together, by an evolution strategy, on ciphers of 80 to 680 letters
# made from the development corpus. The optimum is broad.
CHANNEL_WEIGHT = 0.85
HOT, COLD = 1.6, 1.05  # nats, for a symbol that occurs USUAL_COUNT times
USUAL_COUNT = 4
# A common symbol's letter changes the energy so much that at one temperature it would freeze long before the
# rare ones. Heating each by a power of its count solved a third more of the tuning ciphers.
OWN_POWER, MEAN_POWER = 0.7, 0.1
_QUENCH = np.linspace(COLD, 0.1, 8, dtype=np.float32)
_WINDOWS_A_CALL = 1_000_000  # about two milliseconds between looks at the clock
_NOISE = 4096
_POSITIVE = 16.0  # more than any noise takes away
# Minus Gumbel noise: the least of energy plus this is a draw from the Boltzmann distribution.
_NOISES = np.log(-np.log((np.random.default_rng(0).permutation(_NOISE) + 0.5) / _NOISE)) + _POSITIVE


class Windows(NamedTuple):
    """For each free symbol, an entry for each window that holds it; and what its letter adds to others' rows."""

    symbols: Ints  # the free ones
    counts: Floats
    uses: Floats
    tally: Ints  # where each symbol's group starts in the counts of letters
    heat: Floats  # each symbol's temperature, as a multiple of the schedule's
    first_entry: Ints
    first_link: Ints
    links: Ints  # pairs: another symbol's entry, and the stride of this symbol's letter in it
    base_row: Ints  # each entry's row if every free symbol were letter 0
    noise: Floats
    unused: Floats  # the count of a letter that no symbol has: nought, or vast if none may


class _Chain(NamedTuple):
    key: Ints
    row: Ints  # of each entry, under the key
    letter_counts: Floats
    random: Ints


def index_windows(problem: Problem, table: Gaps) -> Windows:
    order, width = table.stride.shape[1], table.rows.shape[1]
    text, free = problem.text, problem.locks == FREE
    windows = np.lib.stride_tricks.sliding_window_view(text, order) if len(text) >= order else np.zeros((0, order), int)
    same = windows[:, :, None] == windows[:, None, :]
    window, place = np.nonzero((same.argmax(2) == np.arange(order)) & free[windows])
    by_symbol = np.argsort(windows[window, place], kind="stable")
    window, place = window[by_symbol], place[by_symbol]
    mask = same[window, place] @ (1 << np.arange(order))
    neighbours, strides = windows[window], table.stride[mask] * width
    base_row = table.start[mask] * width + (problem.locks.clip(0)[neighbours] * strides).sum(1)
    entry, slot = np.nonzero((strides > 0) & free[neighbours])
    by_symbol = np.argsort(neighbours[entry, slot], kind="stable")
    entry, slot = entry[by_symbol], slot[by_symbol]
    every = np.arange(len(free) + 1)
    counts = problem.counts.clip(1).astype(np.float32)
    return Windows(
        symbols=problem.free,
        counts=counts,
        uses=problem.uses.astype(np.float32),
        tally=problem.group * width,
        heat=(
            (counts / USUAL_COUNT) ** OWN_POWER
            * (len(text) / np.count_nonzero(problem.counts) / USUAL_COUNT) ** MEAN_POWER
        ).astype(np.float32),
        first_entry=np.searchsorted(windows[window, place], every).astype(np.uint32),
        first_link=np.searchsorted(neighbours[entry, slot], every).astype(np.uint32),
        links=np.column_stack([entry, strides[entry, slot]]).astype(np.uint32),
        base_row=base_row.astype(np.uint32),
        noise=np.resize(_NOISES, _NOISE + width).astype(np.float32),
        unused=np.tile(np.where(np.arange(width) < problem.letters, 0, 1e30), problem.group.max() + 1).astype(
            np.float32
        ),
    )


def anneal(
    problem: Problem, table: Gaps, windows: Windows, sweeps: int, random: np.random.Generator, budget: Budget
) -> Ints:
    """Cool a random key over `sweeps` passes through the symbols. Out of time, it quenches at once."""
    key = np.where(problem.locks == FREE, random.integers(problem.letters, size=len(problem.locks)), problem.locks)
    chain = _Chain(
        key.astype(np.int32),
        _rows(windows, key),
        (windows.unused + np.bincount(windows.tally + key, windows.uses, len(windows.unused))).astype(np.float32),
        random.integers(2**63, size=1, dtype=np.uint64),
    )
    temperatures = np.linspace(HOT, COLD, sweeps, dtype=np.float32)
    batch = max(1, _WINDOWS_A_CALL // (1 + len(chain.row)))
    for start in range(0, sweeps, batch):
        if budget.spent:
            break
        _sweep(table.rows, windows, chain, temperatures[start : start + batch])
    _sweep(table.rows, windows, chain, _QUENCH)
    return chain.key


def _rows(windows: Windows, key: Ints) -> Ints:
    moved = windows.links[:, 1] * np.repeat(key, np.diff(windows.first_link))
    return windows.base_row + np.bincount(windows.links[:, 0], moved, len(windows.base_row)).astype(np.uint32)


def letter_energies(table: Gaps, windows: Windows, key: Ints) -> Floats:
    """For each symbol and letter, the cost in nats of the symbol's windows if it alone took that letter."""
    rows = table.rows[_rows(windows, key) // table.rows.shape[1]]
    running = np.concatenate([np.zeros((1, rows.shape[1]), np.int32), np.cumsum(rows, 0, dtype=np.int32)])
    return np.diff(running[windows.first_entry], axis=0) / JOINT_STEPS


@kernel
def _sweep(rows: Ints, windows: Windows, chain: _Chain, temperatures: Floats) -> None:
    random = chain.random[0]
    for temperature in temperatures:
        for symbol in windows.symbols:
            old, count, uses, tally = (
                chain.key[symbol],
                windows.counts[symbol],
                windows.uses[symbol],
                windows.tally[symbol],
            )
            chain.letter_counts[tally + old] -= uses
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            noise_at = np.int64(random >> np.uint64(40)) % _NOISE
            best, new = 2**31, 0
            for first in range(0, rows.shape[1], LANES):
                # (n + m) ln(n + m) - n ln n is close to m ln(n + 0.42 m), give or take what all letters share.
                energy = rough_log2(load(chain.letter_counts, tally + first) * (1 / (0.42 * count)) + 1)
                energy = energy * (count * CHANNEL_WEIGHT * JOINT_STEPS * math.log(2))
                energy = energy + load(windows.noise, noise_at + first) * (
                    temperature * windows.heat[symbol] * JOINT_STEPS
                )
                for entry in range(windows.first_entry[symbol], windows.first_entry[symbol + 1]):
                    energy = energy + load(rows, chain.row[entry] + first)
                lowest = least(energy)
                if lowest < best:
                    best, new = lowest, first + lowest % LANES
            chain.letter_counts[tally + new] += uses
            if new != old:
                chain.key[symbol] = new
                for link in range(windows.first_link[symbol], windows.first_link[symbol + 1]):
                    chain.row[windows.links[link, 0]] += (new - old) * windows.links[link, 1]
    chain.random[0] = random
