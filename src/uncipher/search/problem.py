"""A substitution cipher as the searches see it."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Ints

FREE = -1
CONTEXT = 10  # letters to each side that bear on a letter
_EXCERPT, _EXCERPT_A_SYMBOL, _PASSAGE = 1000, 30, 200
_ENOUGH = 20  # occurrences to settle a symbol


class Problem(NamedTuple):
    """A key is an int32 array that gives each symbol a letter's code.

    What is known or lost in the text is a `loose` symbol: a word break or a letter in clear (locked), or an
    unreadable sign (free). These are no part of the cipher, so they don't use up their letter.
    """

    text: Ints  # the symbol at each place
    locks: Ints  # each symbol's known letter, or FREE
    letters: int  # a free symbol takes a code below this; a locked word break has this code
    loose: Bools
    group: Ints  # the cipher alphabet that each symbol is in: its place in the period, if there is one

    @classmethod
    def plain(cls, text: Ints, symbols: int, letters: int) -> "Problem":
        """With nothing known, and one alphabet."""
        nothing = np.zeros(symbols, np.int32)
        return cls(text.astype(np.int32), nothing + FREE, letters, nothing > 0, nothing)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.text, minlength=len(self.locks))

    @property
    def uses(self) -> Ints:
        """The counts of the cipher's own symbols; nought for loose ones."""
        return self.counts * ~self.loose

    @property
    def free(self) -> Ints:
        """The symbols to find a letter for."""
        return np.flatnonzero((self.locks == FREE) & (self.counts > 0)).astype(np.int32)

    def places(self) -> tuple[Ints, Ints]:
        """The places sorted by symbol, and where each symbol's run of them starts."""
        return np.argsort(self.text.astype(np.min_scalar_type(len(self.locks))), kind="stable"), np.append(
            0, np.cumsum(self.counts)
        )

    def around(self, places: Ints, reach: int) -> Ints:
        """The places within `reach` of these, in order."""
        return np.unique((places[:, None] + np.arange(-reach, reach + 1)).clip(0, len(self.text) - 1))

    def excerpt(self) -> "Problem":
        """As much of a long text as settles the key: passages from all through it, and each rare symbol's."""
        length = max(_EXCERPT, _EXCERPT_A_SYMBOL * int(np.count_nonzero(~self.loose)))
        if len(self.text) <= 2 * length:
            return self
        centres = np.linspace(_PASSAGE // 2, len(self.text) - _PASSAGE // 2, length // _PASSAGE).astype(np.int64)
        mask = np.zeros(len(self.text), bool)
        mask[self.around(centres, _PASSAGE // 2)] = True
        rare = (np.bincount(self.text[mask], minlength=len(self.locks)) < _ENOUGH) & (self.uses > 0)
        places, starts = self.places()
        spread = starts[:-1, None] + np.arange(_ENOUGH) * self.counts[:, None] // _ENOUGH
        mask[self.around(places[spread[rare].ravel()], CONTEXT)] = True
        breaks = (self.locks == self.letters)[self.text]
        if breaks.sum() * _PASSAGE > len(breaks):  # widen to whole words, each with the break before it
            word = np.cumsum(breaks)
            mask = (np.bincount(word, mask) > 0)[word]
        return self._replace(text=self.text[mask])
