"""A word code as the searches see it, and a key with the confidence in each entry."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.search.problem import FREE
from uncipher.words.search.matching import best_matching


class Code(NamedTuple):
    """Symbols and words are both numbered by falling frequency, after the reserved tokens, which are locked.

    A symbol is a code group or, under a periodic key, a group at one place of the period.
    """

    counts: Ints
    locks: Ints  # each symbol's known word; UNKNOWN if the plain side lacks it; FREE if it is to be found
    place: Ints  # in the period
    period: int
    homophonic: bool  # several symbols of one place may share a word

    def free(self, top: int) -> Ints:
        """Return those of the `top` commonest symbols that aren't locked."""
        return np.flatnonzero(self.locks[: FIRST_TOKEN + top] == FREE).astype(np.int32)

    def slots(self, symbols: Ints, words: Ints) -> Ints:
        """Number each word at its symbol's place of the period. Without homophones, such a slot has one symbol."""
        return np.where(words == FREE, FREE, words * self.period + self.place[symbols])

    def barred(self, symbols: Ints, words: Ints) -> Bools:
        """Return whether each symbol is barred from its word, because a known entry has that slot."""
        known = np.flatnonzero(self.locks >= FIRST_TOKEN)
        return np.isin(self.slots(symbols, words), [] if self.homophonic else self.slots(known, self.locks[known]))

    def choose(self, symbols: Ints, words: Ints, gains: Floats) -> Ints:
        """Return the indices of those pairs of a symbol and a word that make the key with the greatest total gain."""
        if self.homophonic:
            best = np.argsort(-gains, kind="stable")
            return best[np.unique(symbols[best], return_index=True)[1]]
        allowed = np.flatnonzero(~self.barred(symbols, words))
        return allowed[best_matching(symbols[allowed], self.slots(symbols, words)[allowed], gains[allowed])]


class Belief(NamedTuple):
    """A key: each symbol's word, and the chance that it is right."""

    word: Ints  # int32; FREE for a symbol with no reading
    confidence: Floats  # float32

    @classmethod
    def known(cls, code: Code) -> "Belief":
        """Return the key that has only the locked entries."""
        return cls(code.locks.copy(), (code.locks > UNKNOWN).astype(np.float32))
