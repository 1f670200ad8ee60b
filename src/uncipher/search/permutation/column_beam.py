"""Beam search for the order of a columnar transposition, one column of the plaintext after another.

With a short last row, where a piece of the ciphertext starts depends on how many long columns were read before it. So
each step chooses a column's turn together with that count, among the counts that agree with the choices so far.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel, wide
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals

ROWS = 30  # that are scored
_NEVER = 2**30
_UNKNOWN = -1


class _Grid(NamedTuple):
    letters: Ints  # the ciphertext, as the model's codes
    known: Ints  # the letters that cribs give the start of the plaintext, or _UNKNOWN
    width: int
    height: int  # of a short column
    long: int  # how many columns are one longer: the first so many of the plaintext


class _Beam(NamedTuple):
    turns: Ints  # a row for each partial key: the turn of each column so far
    before: Ints  # and how many long columns are read before that turn
    costs: Ints


def column_search(letters: Ints, known: Ints, width: int, table: Conditionals, beam_width: int) -> tuple[Ints, Floats]:
    """The last beam, best first: each column's turn, from 0, and the cost of the rows. The cribs may leave it empty."""
    height, long = divmod(len(letters), width)
    grid = _Grid(np.ascontiguousarray(letters, np.int32), np.ascontiguousarray(known, np.int32), width, height, long)
    beam = _Beam(np.zeros((1, width), np.int32), np.zeros((1, width), np.int32), np.zeros(1, np.int32))
    for column in range(width):
        extended = np.full((len(beam.costs), width, long + 1), _NEVER, np.int32)
        _extend(grid, table, beam, column, np.empty(ROWS + 1, np.int64), np.empty((2, width + 1), np.int32), extended)
        cells = np.flatnonzero(extended.ravel() < _NEVER)
        if len(cells) > beam_width:
            cells = cells[np.argpartition(extended.ravel()[cells], beam_width)[:beam_width]]
        parent, turn, before = np.unravel_index(cells, extended.shape)
        beam = _Beam(beam.turns[parent], beam.before[parent], extended.ravel()[cells])
        beam.turns[:, column], beam.before[:, column] = turn, before
    order = np.argsort(beam.costs, kind="stable")
    return beam.turns[order], beam.costs[order] / STEPS_PER_NAT


@kernel
def _extend(
    grid: _Grid, table: Conditionals, beam: _Beam, column: int, histories: Ints, taken: Ints, extended: Ints
) -> None:
    """Fill `extended` with the cost of each partial key with each turn and count that this column could have."""
    order = min(column + 1, len(table.start) - 1)
    is_long = 1 if column < grid.long else 0
    rows = min(grid.height + is_long, ROWS)
    for key in range(len(beam.costs)):
        for row in range(rows):
            history = wide(0)
            for earlier in range(column - order + 1, column):
                start = beam.turns[key, earlier] * grid.height + beam.before[key, earlier]
                history = (history + grid.letters[start + row]) * table.size
            histories[row] = history + table.start[order]
        # For each turn that is taken: the long columns before it, and those up to and including it.
        for turn in range(grid.width):
            taken[0, turn] = _UNKNOWN
        taken[0, grid.width] = grid.long
        for earlier in range(column):
            turn, before = beam.turns[key, earlier], beam.before[key, earlier]
            taken[0, turn], taken[1, turn] = before, before + (1 if earlier < grid.long else 0)
        last, longs = -1, 0  # the last turn that is taken, and the long columns up to it
        for following in range(grid.width + 1):
            if taken[0, following] == _UNKNOWN:
                continue
            for turn in range(last + 1, following):
                most = min(longs + turn - last - 1, taken[0, following] - is_long)
                for before in range(max(longs, taken[0, following] - is_long - (following - turn - 1)), most + 1):
                    cost, start = beam.costs[key], turn * grid.height + before
                    for row in range(rows):
                        cost += table.cost[histories[row] + grid.letters[start + row]]
                    for place in range(column, len(grid.known), grid.width):
                        if (
                            grid.known[place] != _UNKNOWN
                            and grid.known[place] != grid.letters[start + place // grid.width]
                        ):
                            cost = _NEVER
                    extended[key, turn, before] = cost
            last, longs = following, taken[1, following]
