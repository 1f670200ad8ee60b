"""A rest cost from the lexicon, for one-to-one ciphers with word breaks.

A partly fixed cipher word costs minus the log of the summed probability of the words that still fit it:
the same pattern of repeats, and the same letters where fixed. Unlike n-grams, this sees across gaps.
"""

import math
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel
from uncipher.lm.lexicon import LONGEST, Patterns
from uncipher.search.problem import FREE, Problem
from uncipher.search.substitution.rest_cost import RestCost

MOST_WORDS = 40  # in a longer text the n-grams are evidence enough
WEIGHT = 1.5  # against the letter n-grams
UNLISTED = 1e-3  # the chance of a word of one length that the lexicon lacks
UNLISTED_LETTER = 1 / 12  # and of each of its letters
_ABSENT = -1
_HOPELESS, _UNCLAIMED = 0, -1  # the group that no word fits; and a cell that some word fits, but no hypothesis yet


class _Words(NamedTuple):
    """Hypotheses that agree on a word's fixed letters are one group. Each of the word's candidates is in one too."""

    start: Ints  # of each word's candidates
    end: Ints
    groups: Ints
    unlisted: Floats
    candidate: Ints
    group: Ints


class _Cells(NamedTuple):
    """For the words that have one symbol: a row for each group, and a column for each letter that it may take."""

    place: Ints  # of the symbol in each word
    first: Ints  # each word's row
    cost: Floats
    group: Ints  # what the cell will be


class WordPatterns(RestCost):
    def __init__(self, problem: Problem, patterns: Patterns) -> None:
        self._patterns, self._letters = patterns, problem.letters
        text, loose = problem.text.tolist(), set(np.flatnonzero(problem.loose).tolist())
        breaks = np.flatnonzero(problem.locks[problem.text] == problem.letters).tolist()
        distinct = dict.fromkeys(tuple(text[start + 1 : end]) for start, end in pairwise([*breaks, len(text)]))
        words = list(islice((one for one in distinct if 0 < len(one) <= LONGEST and loose.isdisjoint(one)), MOST_WORDS))
        self._place = np.full((len(problem.locks), len(words)), _ABSENT)
        fitting, locks = [np.zeros(0, np.int32)], problem.locks.tolist()
        for number, (word, span) in enumerate(zip(words, patterns.matching(words), strict=True)):
            fitting.append(np.arange(*span, dtype=np.int32))
            for place, symbol in enumerate(word):
                self._place[symbol, number] = place
                if locks[symbol] != FREE:
                    fitting[-1] = fitting[-1][patterns.spelling[place, fitting[-1]] == locks[symbol]]
        edges, candidates = np.cumsum([len(some) for some in fitting]), np.concatenate(fitting)
        groups, unlisted = np.full(len(words), 2), np.full(len(words), UNLISTED)
        self._words = _Words(edges[:-1].copy(), edges[1:], groups, unlisted, candidates, np.ones_like(candidates))
        self._members = np.ones((1, len(words)), np.int32)  # each hypothesis's group, for each word

    def begin(self, symbol: int, fixed: Ints) -> None:
        """Split each word's groups by the letter that `symbol` would take."""
        rows = self._words.groups * (self._place[symbol] != _ABSENT)
        shape = rows.sum(), self._letters
        self._cells = _Cells(
            self._place[symbol], rows.cumsum() - rows, np.zeros(shape, np.float32), np.zeros(shape, np.int32)
        )
        _split(self._patterns, self._words, self._cells)

    def add_costs(self, keys: Ints, parents: slice, costs: Floats) -> None:
        """Add the change in rest cost for each of these hypotheses and each letter."""
        _add_costs(self._cells, self._members[parents], costs)

    def keep(self, parent: Ints, letter: Ints) -> None:
        """Follow the extensions that survived pruning."""
        self._members = self._members.take(parent, 0)
        _regroup(self._words, self._cells, self._members, letter)


@kernel
def _split(patterns: Patterns, words: _Words, cells: _Cells) -> None:
    """Until `_regroup`, a candidate's `group` is its cell."""
    letters, masses = cells.cost.shape[1], cells.cost.flat
    for word, place in enumerate(cells.place):
        if place == _ABSENT:
            continue
        for at in range(words.start[word], words.end[word]):
            candidate = np.uint32(words.candidate[at])
            cell = np.uint32((cells.first[word] + words.group[at]) * letters + patterns.spelling[place, candidate])
            words.group[at] = cell
            masses[cell] += patterns.probability[candidate]
        unlisted = words.unlisted[word] * UNLISTED_LETTER
        for row in range(cells.first[word], cells.first[word] + words.groups[word]):
            before = words.unlisted[word]
            for mass in cells.cost[row]:
                before += mass
            hopeless = WEIGHT * math.log(before / unlisted)
            for letter, mass in enumerate(cells.cost[row]):
                cells.cost[row, letter] = WEIGHT * math.log(before / (mass + unlisted)) if mass else hopeless
                cells.group[row, letter] = _UNCLAIMED if mass else _HOPELESS
        words.unlisted[word] = unlisted


@kernel
def _add_costs(cells: _Cells, members: Ints, costs: Floats) -> None:
    for word, place in enumerate(cells.place):
        if place == _ABSENT:
            continue
        for hypothesis in range(len(costs)):
            row = np.uint32(cells.first[word] + members[hypothesis, word])
            for letter in range(costs.shape[1]):
                costs[hypothesis, letter] += cells.cost[row, letter]


@kernel
def _regroup(words: _Words, cells: _Cells, members: Ints, letters: Ints) -> None:
    for word, place in enumerate(cells.place):
        if place == _ABSENT:
            continue
        groups = 1
        for hypothesis, letter in enumerate(letters):
            row = cells.first[word] + members[hypothesis, word]
            if cells.group[row, letter] == _UNCLAIMED:
                cells.group[row, letter] = groups
                groups += 1
            members[hypothesis, word] = cells.group[row, letter]
        end = words.start[word]
        for at in range(words.start[word], words.end[word]):
            group = cells.group.flat[words.group[at]]
            words.candidate[end], words.group[end] = words.candidate[at], group
            end += group > _HOPELESS
        words.groups[word], words.end[word] = groups, end
