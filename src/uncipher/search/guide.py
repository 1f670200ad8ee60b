"""A rest cost from the lexicon, for one-to-one ciphers with word breaks.

A partly fixed cipher word costs minus the log of the summed probability of the words that still fit it:
the same pattern of repeats, and the same letters where fixed. Unlike n-grams, this sees across gaps.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.lexicon import LONGEST, Patterns
from uncipher.search.problem import FREE, Problem

MOST_WORDS = 40  # in a longer text the n-grams are evidence enough
WEIGHT = 1.5  # against the letter n-grams
UNLISTED = 1e-3  # the chance of a word of one length that the lexicon lacks
UNLISTED_LETTER = 1 / 12  # and of each of its letters


@dataclass
class _Word:
    """Hypotheses that agree on a word's fixed letters are one group, with one list of candidates."""

    place: dict[int, int]  # where each symbol first occurs in the word
    candidates: Ints
    candidate_group: Ints
    hypothesis_group: Ints
    mass: Floats  # of each group
    unlisted: float = UNLISTED


class WordGuide:
    def __init__(self, problem: Problem, patterns: Patterns) -> None:
        self._patterns, self._letters = patterns, problem.letters
        breaks = np.flatnonzero(problem.locks[problem.text] == problem.letters)
        words = dict.fromkeys(tuple(word[1:].tolist()) for word in np.split(problem.text, breaks)[1:])
        whole = (word for word in words if 0 < len(word) <= LONGEST and not problem.loose[list(word)].any())
        self._words = [self._start(word, problem.locks) for word in islice(whole, MOST_WORDS)]
        self._active: list[tuple[_Word, Ints, Floats, Floats]] = []

    def _start(self, symbols: tuple[int, ...], locks: Ints) -> _Word:
        span = self._patterns.matching(np.array(symbols))
        candidates = np.arange(span.start, span.stop)
        for place, symbol in enumerate(symbols):
            if locks[symbol] != FREE:
                candidates = candidates[self._patterns.spelling[place, candidates] == locks[symbol]]
        place_of = {symbol: symbols.index(symbol) for symbol in symbols}
        mass = self._patterns.probability[candidates].sum(keepdims=True)
        return _Word(place_of, candidates, np.zeros_like(candidates), np.zeros(1, np.int64), mass)

    def begin(self, symbol: int) -> None:
        """Split each word's groups by the letter that `symbol` would take."""
        self._active = []
        for word in self._words:
            if symbol in word.place:
                letter = self._patterns.spelling[word.place[symbol]][word.candidates]
                cell = word.candidate_group * self._letters + letter
                summed = np.bincount(cell, self._patterns.probability[word.candidates], word.mass.size * self._letters)
                mass = summed.astype(np.float32)
                before = np.log(word.mass + word.unlisted)
                word.unlisted *= UNLISTED_LETTER
                cost = WEIGHT * (before[:, None] - np.log(mass + word.unlisted).reshape(-1, self._letters))
                self._active.append((word, cell, mass, cost))

    def add_costs(self, parents: slice, costs: Floats) -> None:
        """Add the change in rest cost for each of these hypotheses and each letter."""
        for word, _, _, cost in self._active:
            costs += cost[word.hypothesis_group[parents]]

    def keep(self, parent: Ints, letter: Ints) -> None:
        """Follow the extensions that survived pruning."""
        for word in self._words:
            word.hypothesis_group = word.hypothesis_group[parent]
        for word, cell, mass, _ in self._active:
            chosen = word.hypothesis_group * self._letters + letter
            alive = np.zeros(len(mass), bool)
            alive[chosen] = True
            cells = np.flatnonzero(alive & (mass > 0))
            group = np.zeros(len(mass), np.int64)  # group 0 is for those that no word fits
            group[cells] = np.arange(1, len(cells) + 1)
            word.candidates, word.candidate_group = word.candidates[alive[cell]], group[cell[alive[cell]]]
            word.hypothesis_group, word.mass = group[chosen], np.append(np.float32(0), mass[cells])
