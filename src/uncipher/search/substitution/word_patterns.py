"""A rest cost from the lexicon, for simple ciphers with word breaks.

A lexicon word fits a cipher word if it has the same pattern of repeated letters, and the same letters wherever the
key is fixed. A cipher word costs minus the log of the summed probability of the words that fit it. Unlike an n-gram,
this cost links letters across the places that are still open.

The keys of a beam that agree on a cipher word's fixed letters form a *group*, and the lexicon words that fit them
belong to that group too. Fixing a symbol splits each group into *cells*, one for each letter. The cells that keep a key
after pruning are the next step's groups. So each step looks once at each lexicon word, however wide the beam is.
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

MOST_WORDS = 40  # only this many distinct cipher words are used; in a longer text the n-grams are evidence enough
WEIGHT = 1.5  # relative to the cost of the letter n-grams
UNLISTED = 1e-3  # the probability that a word of a given length isn't in the lexicon
UNLISTED_LETTER = 1 / 12  # the probability of each fixed letter in such a word
_ABSENT = -1  # the place of a symbol in a word that doesn't have it
_NO_FIT = 0  # the group of the keys that no lexicon word fits
_NO_KEY_YET = -1  # the group of a cell that some lexicon word fits, until a key of the beam is found in it


class _Words(NamedTuple):
    """The first four arrays have an entry for each cipher word, and the last two for each lexicon word that fits."""

    start: Ints  # the lexicon words that still fit are `candidate[start:end]`
    end: Ints
    groups: Ints  # how many groups there are
    unlisted: Floats  # the probability of an unlisted word with the letters that are fixed so far
    candidate: Ints  # an index into `Patterns`
    group: Ints


class _Cells(NamedTuple):
    """The cells of one step. `cost` and `group` have a column a letter, and a row for each group of each word."""

    place: Ints  # of the step's symbol in each cipher word
    first: Ints  # each cipher word's first row; a word without the symbol has no rows
    cost: Floats  # the change in rest cost
    group: Ints  # the cell's group in the next step


class WordPatterns(RestCost):
    """The rest cost for one run of beam search. It starts with all lexicon words that fit the locked symbols."""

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
        self._members = np.ones((1, len(words)), np.int32)  # each key's group, for each cipher word

    def begin(self, symbol: int, fixed: Ints) -> None:
        """Split each word's groups by the letter that `symbol` would take."""
        rows = np.where(self._place[symbol] == _ABSENT, 0, self._words.groups)
        shape = rows.sum(), self._letters
        self._cells = _Cells(
            self._place[symbol], rows.cumsum() - rows, np.zeros(shape, np.float32), np.zeros(shape, np.int32)
        )
        _split(self._patterns, self._words, self._cells)

    def add_costs(self, keys: Ints, parents: slice, costs: Floats) -> None:
        _add_costs(self._cells, self._members[parents], costs)

    def keep(self, parent: Ints, letter: Ints) -> None:
        self._members = self._members.take(parent, 0)
        _regroup(self._words, self._cells, self._members, letter)


@kernel
def _split(patterns: Patterns, words: _Words, cells: _Cells) -> None:
    """Sum the probability of the lexicon words in each cell, and turn the sums into costs.

    From here until `_regroup`, `words.group` holds each lexicon word's cell in place of its group.
    """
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
            no_fit_cost = WEIGHT * math.log(before / unlisted)
            for letter, mass in enumerate(cells.cost[row]):
                cells.cost[row, letter] = WEIGHT * math.log(before / (mass + unlisted)) if mass else no_fit_cost
                cells.group[row, letter] = _NO_KEY_YET if mass else _NO_FIT
        words.unlisted[word] = unlisted


@kernel
def _add_costs(cells: _Cells, members: Ints, costs: Floats) -> None:
    for word, place in enumerate(cells.place):
        if place == _ABSENT:
            continue
        for key in range(len(costs)):
            row = np.uint32(cells.first[word] + members[key, word])
            for letter in range(costs.shape[1]):
                costs[key, letter] += cells.cost[row, letter]


@kernel
def _regroup(words: _Words, cells: _Cells, members: Ints, letters: Ints) -> None:
    """Make a group of each cell that has a surviving key, and drop the lexicon words of all other cells."""
    for word, place in enumerate(cells.place):
        if place == _ABSENT:
            continue
        groups = 1
        for key, letter in enumerate(letters):
            row = cells.first[word] + members[key, word]
            if cells.group[row, letter] == _NO_KEY_YET:
                cells.group[row, letter] = groups
                groups += 1
            members[key, word] = cells.group[row, letter]
        end = words.start[word]
        for at in range(words.start[word], words.end[word]):
            group = cells.group.flat[words.group[at]]
            words.candidate[end], words.group[end] = words.candidate[at], group
            end += group > _NO_FIT
        words.groups[word], words.end[word] = groups, end
