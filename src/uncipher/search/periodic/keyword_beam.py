"""Beam search for a periodic key, which fixes one column after another.

A column is all the letters at one place of the period. The search serves every cipher in which each column has a few
dozen alphabets to choose from. As in the beam search for simple ciphers, a letter is scored with the history that is
fixed so far, which here is the earlier part of its row.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.jit import kernel
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals

THRESHOLD = 40 * STEPS_PER_NAT  # a key is dropped if it costs this much more than the best


class _Columns(NamedTuple):
    choices: Ints  # for each place of the text, its letter under each alphabet
    column: Ints  # the column of each place of the text
    places: Ints  # column `c` has the places `places[starts[c] : starts[c + 1]]`
    starts: Ints
    allowed: Bools  # for each column, the alphabets that it may take


class _Beam(NamedTuple):
    keys: Ints  # two beams, which take turns as the old one and the new one
    costs: Ints
    extended: Ints  # the cost of each key with each alphabet in the next column
    histogram: Ints  # how many extensions cost 0, 1, 2... steps more than the best


def periodic_search(
    choices: Ints, column: Ints, allowed: Bools, table: Conditionals, width: int
) -> tuple[Ints, Floats]:
    """Return the keys of the last beam and their costs in nats, best first. A key has an alphabet for each column.

    `choices[place, alphabet]` is the plain letter at a place under an alphabet, and `column[place]` is its column.
    `allowed[column, alphabet]` says whether a column may take an alphabet.
    """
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
    """Run the whole search in `beam`, and return how many keys are left in it."""
    size, alphabets = 1, text.allowed.shape[1]
    for column in range(len(text.allowed)):
        old, new = beam.keys[column % 2], beam.keys[1 - column % 2]
        best = 2**30
        for row in range(size):
            cost = beam.extended[row]
            for choice in range(alphabets):
                cost[choice] = beam.costs[row] if text.allowed[column, choice] else 2**30
            for k in range(text.starts[column], text.starts[column + 1]):
                # The history runs back to `first`: the start of the row, or as far as the table's order allows.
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
        # Costs are small integers, so a histogram finds the cost at which the beam fills, with no need to sort.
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
                    if excess == cut:
                        room -= 1
                    for earlier in range(column):
                        new[kept, earlier] = old[row, earlier]
                    new[kept, column], beam.costs[kept] = choice, beam.extended[row, choice]
                    kept += 1
        size = kept
    return size
