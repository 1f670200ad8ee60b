"""Where a periodic key falls out of step with its text, because a letter was dropped or added.

Viterbi's algorithm over the key's phase: each letter is read at some offset from its expected place in the period, and
a change of offset has a price. Each offset keeps the letters of its own best path as the history for the next one.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.jit import kernel, wide
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals

LONG_SLIP = 3.0  # nats more for a change of offset by more than one place


class _Paths(NamedTuple):
    """The best path to each offset; and for each letter, the path that was best before it, which others may leave."""

    cost: Ints
    history: Ints
    changed_at: Ints  # the letter at which the path took its offset
    best_offset: Ints
    best_changed_at: Ints


def find_slips(rows: Ints, symbols: Ints, moves: Ints, table: Conditionals, price: float) -> list[tuple[int, int]]:
    """Each slip's letter, from 0, and its steps. The first may be at 0, if the key starts out of step.

    `rows` has the model's letter for each symbol at each place of the period, and `moves` how far the key should
    have moved at each letter. `price` is in nats.
    """
    period, length = len(rows), len(symbols)
    paths = _Paths(*np.zeros((3, period), np.int64), *np.zeros((2, length + 1), np.int32))
    rows, symbols, places = (np.ascontiguousarray(array, np.int32) for array in (rows, symbols, moves % period))
    _viterbi(rows, symbols, places, table, int(price * STEPS_PER_NAT), int(LONG_SLIP * STEPS_PER_NAT), paths)
    offsets, at = [], length
    while at:
        at, offset = int(paths.best_changed_at[at]), int(paths.best_offset[at])
        offsets.append((at, offset))
    slips, before = [], 0
    for at, offset in reversed(offsets):
        if steps := (offset - before + (period - 1) // 2) % period - (period - 1) // 2:
            slips.append((at, steps))
        before = offset
    return slips


@kernel
def _viterbi(
    rows: Ints, symbols: Ints, places: Ints, table: Conditionals, price: int, long: int, paths: _Paths
) -> None:
    period, order = len(rows), len(table.start) - 1
    span = table.size ** (order - 1)
    for at in range(len(symbols) + 1):
        best = 0
        for offset in range(period):
            if paths.cost[offset] < paths.cost[best]:
                best = offset
        paths.best_offset[at], paths.best_changed_at[at] = best, paths.changed_at[best]
        if at == len(symbols):
            return
        least, history, start = paths.cost[best], paths.history[best], table.start[min(at + 1, order)]
        for offset in range(period):
            apart = abs(offset - best)
            leaving = least + price + (0 if apart == 1 or apart == period - 1 else long)
            if leaving < paths.cost[offset]:
                paths.cost[offset], paths.history[offset], paths.changed_at[offset] = leaving, history, at
            gram = paths.history[offset] * table.size + wide(rows[(places[at] + offset) % period, symbols[at]])
            paths.cost[offset] += table.cost[start + gram]
            paths.history[offset] = gram % span
