"""Beam search for a periodic key, one place of the period after another.

It serves every cipher in which each place has a few dozen alphabets to choose from. As in the beam search for
simple ciphers, a letter is scored with the history that is fixed so far: here, the start of its row.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.jit import kernel
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals

THRESHOLD = 40 * STEPS_PER_NAT  # keys this much worse than the best are dropped


class _Columns(NamedTuple):
    choices: Ints  # for each place of the text, its letter under each alphabet
    column: Ints  # each place's place in the period
    places: Ints  # sorted by column
    starts: Ints
    allowed: Bools  # for each column, the alphabets that it may take


class _Beam(NamedTuple):
    keys: Ints  # this step's and the next's
    costs: Ints
    extended: Ints
    histogram: Ints


def periodic_search(
    choices: Ints, column: Ints, allowed: Bools, table: Conditionals, width: int
) -> tuple[Ints, Floats]:
    """The last beam, best first: its keys, with an alphabet for each column, and their costs."""
    period, alphabets = allowed.shape
    starts = np.append(0, np.cumsum(np.bincount(column, minlength=period)))
    columns = _Columns(
        np.ascontiguousarray(choices, np.uint16),
        column.astype(np.int32),
        np.argsort(column, kind="stable"),
        starts,
        allowed,
    )
    beam = _Beam(
        np.empty((2, width, period), np.int32),
        np.zeros(width, np.int32),
        np.empty((width, alphabets), np.int32),
        np.empty(THRESHOLD, np.int32),
    )
    size = _search(columns, table, beam)
    order = np.argsort(beam.costs[:size], kind="stable")
    return beam.keys[period % 2, order], beam.costs[order] / STEPS_PER_NAT


@kernel
def _search(text: _Columns, table: Conditionals, beam: _Beam) -> int:
    size, alphabets = 1, text.allowed.shape[1]
    for column in range(len(text.allowed)):
        old, new = beam.keys[column % 2], beam.keys[1 - column % 2]
        best = 2**30
        for row in range(size):
            cost = beam.extended[row]
            for choice in range(alphabets):
                cost[choice] = beam.costs[row] if text.allowed[column, choice] else 2**30
            for k in range(text.starts[column], text.starts[column + 1]):
                place = first = text.places[k]
                while first and place - first + 2 < len(table.start) and text.column[first - 1] < text.column[first]:
                    first -= 1
                history = 0
                for before in range(first, place):
                    history = (history + text.choices[before, old[row, text.column[before]]]) * table.size
                after = np.uint64(history + table.start[place - first + 1])
                for choice in range(alphabets):
                    cost[choice] += table.cost[after + text.choices[place, choice]]
            for choice in range(alphabets):
                best = min(best, cost[choice])
        # Histogram pruning, with a real histogram: find the cost at which the beam fills.
        for excess in range(THRESHOLD):
            beam.histogram[excess] = 0
        for row in range(size):
            for choice in range(alphabets):
                if beam.extended[row, choice] - best < THRESHOLD:
                    beam.histogram[beam.extended[row, choice] - best] += 1
        cut, room = 0, len(beam.costs)
        while cut + 1 < THRESHOLD and beam.histogram[cut] < room:
            room -= beam.histogram[cut]
            cut += 1
        kept = 0
        for row in range(size):
            for choice in range(alphabets):
                excess = beam.extended[row, choice] - best
                if excess < cut or (excess == cut and room):
                    room -= excess == cut
                    for earlier in range(column):
                        new[kept, earlier] = old[row, earlier]
                    new[kept, column], beam.costs[kept] = choice, beam.extended[row, choice]
                    kept += 1
        size = kept
    return size
