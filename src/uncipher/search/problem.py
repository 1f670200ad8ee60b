"""A substitution cipher as the searches see it."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Ints

FREE = -1  # in a key or in `locks`: the symbol has no letter yet
CONTEXT = 10  # a letter is taken to affect the cost of this many letters on each side
_EXCERPT_LENGTH, _EXCERPT_LENGTH_PER_SYMBOL = 1000, 30  # an excerpt has at least both of these lengths
_PASSAGE_LENGTH = 200
_ENOUGH_OCCURRENCES = 20  # to settle a symbol's letter


class Problem(NamedTuple):
    """A ciphertext as an array of symbols, with all that is known about its key.

    A key is an int32 array that gives each symbol a letter's code.

    Some symbols are `loose`, which means that they are no part of the cipher and don't use up their letter. A word
    break or a letter in clear is loose and locked. An unreadable sign is loose and free.
    """

    text: Ints  # the symbol at each place
    locks: Ints  # each symbol's known letter, or FREE
    letters: int  # a free symbol takes a code below this, and a word break is locked to this code
    loose: Bools
    group: Ints  # each symbol's cipher alphabet: its place in the period, or 0 if there is no period

    @classmethod
    def plain(cls, text: Ints, symbols: int, letters: int) -> "Problem":
        """A problem with one cipher alphabet, in which nothing is known."""
        locks = np.full(symbols, FREE, np.int32)
        return cls(text.astype(np.int32), locks, letters, np.zeros(symbols, bool), np.zeros(symbols, np.int32))

    @property
    def counts(self) -> Ints:
        """How often each symbol occurs."""
        return np.bincount(self.text, minlength=len(self.locks))

    @property
    def uses(self) -> Ints:
        """How often each symbol uses its letter: its count, or zero if it is loose."""
        return np.where(self.loose, 0, self.counts)

    @property
    def free(self) -> Ints:
        """The symbols that occur and have no letter yet."""
        return np.flatnonzero((self.locks == FREE) & (self.counts > 0)).astype(np.int32)

    def places(self) -> tuple[Ints, Ints]:
        """Return `places` and `starts`, so that symbol `s` occurs at `places[starts[s] : starts[s + 1]]`."""
        narrow = self.text.astype(np.min_scalar_type(len(self.locks)))  # NumPy sorts narrow integers by radix
        return np.argsort(narrow, kind="stable"), np.append(0, np.cumsum(self.counts))

    def around(self, places: Ints, reach: int) -> Ints:
        """Return, in order, every place that is within `reach` of one of `places`."""
        return np.unique((places[:, None] + np.arange(-reach, reach + 1)).clip(0, len(self.text) - 1))

    def excerpt(self) -> "Problem":
        """Shorten a long text to as much as settles the key. A short text is returned as it is.

        The excerpt has passages from all through the text, and the surroundings of each symbol that is rare in those.
        """
        length = max(_EXCERPT_LENGTH, _EXCERPT_LENGTH_PER_SYMBOL * int(np.count_nonzero(~self.loose)))
        if len(self.text) <= 2 * length:
            return self
        half = _PASSAGE_LENGTH // 2
        centres = np.linspace(half, len(self.text) - half, length // _PASSAGE_LENGTH).astype(np.int64)
        taken = np.zeros(len(self.text), bool)
        taken[self.around(centres, half)] = True
        rare = (np.bincount(self.text[taken], minlength=len(self.locks)) < _ENOUGH_OCCURRENCES) & (self.uses > 0)
        places, starts = self.places()
        evenly_spread = starts[:-1, None] + np.arange(_ENOUGH_OCCURRENCES) * self.counts[:, None] // _ENOUGH_OCCURRENCES
        taken[self.around(places[evenly_spread[rare].ravel()], CONTEXT)] = True
        breaks = (self.locks == self.letters)[self.text]
        if breaks.sum() * _PASSAGE_LENGTH > len(breaks):
            # The text is divided into words, so take whole ones, each with the break before it.
            word = np.cumsum(breaks)
            taken = (np.bincount(word, taken) > 0)[word]
        return self._replace(text=self.text[taken])
