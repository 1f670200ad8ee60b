"""A cipher that is a tableau, whose key is a row of it for each place of a period."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uncipher.attacks.letter_problem import UNKNOWN, LetterProblem
from uncipher.ciphers.families.autokey import running_sums
from uncipher.ciphers.stage import Cipher
from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.search.periodic.keyword_beam import periodic_search
from uncipher.solver.candidate import Candidate
from uncipher.study.features import Period

_ROWS = 40  # of each column, that the beam looks at
_RESCORED_LETTERS = 250  # keys times length, for each unit of the root of the beam's width


class Scheme(NamedTuple):
    """All of a tableau's key but its rows."""

    family: str
    form: str = ""
    period: Period = Period()


class TableauProblem(LetterProblem):
    def data(self, scheme: Scheme) -> Ints:
        """What a tableau is indexed by at each letter: the cipher letter or, for autokey, a sum of those above it."""
        if scheme.family != "autokey":
            return self.letters
        return running_sums(
            self.letters, self.columns.moves(scheme.period), scheme.period.length, scheme.form, self.size
        )

    def counts(self, scheme: Scheme) -> Floats:
        """How often each datum stands in each column."""
        if scheme.family != "autokey":
            return self.columns.counts(scheme.period)

        def count() -> Floats:
            kinds, length = 2 * self.size, scheme.period.length
            cells = np.bincount(
                self.columns.column(scheme.period) * kinds + self.data(scheme), minlength=length * kinds
            )
            return cells.reshape(-1, kinds).astype(np.float32)

        return self.job.features.once((self.columns, scheme), count)

    def allowed(self, scheme: Scheme, table: Ints) -> Bools:
        """For each place of the period, the rows of a tableau that honour the cribs."""
        allowed = np.ones((scheme.period.length, len(table)), bool)
        pinned = np.flatnonzero(self.known != UNKNOWN)
        if len(pinned):
            fits = self.known[pinned, None] == self.code[table[:, self.data(scheme)[pinned]]].T
            np.logical_and.at(allowed, self.columns.column(scheme.period)[pinned], fits)
        return allowed

    def search(self, scheme: Scheme, table: Ints, width: int) -> Ints:
        """The likeliest keys, as rows of the tableau; or none, if the cribs allow none."""
        length, allowed = _ROWS * scheme.period.length, self.allowed(scheme, table)
        if not allowed.any(1).all():
            return np.zeros((0, scheme.period.length), np.int32)
        choices = self.code[table[:, self.data(scheme)[:length]]].T
        keys, costs = periodic_search(
            choices, self.columns.column(scheme.period)[:length], allowed, self.table(), width
        )
        return keys[costs < costs[0] + 20][: max(_RESCORED_LETTERS * math.isqrt(width) // len(self.letters), 3)]

    def best_keys(
        self, scheme: Scheme, table: Ints, keys: Ints, key_costs: Floats, make: Callable[[Ints], Cipher], method: str
    ) -> list[Candidate]:
        """The best of some keys, as candidates. `make` turns one into a Cipher."""
        if not len(keys):
            return []
        column, length = self.columns.column(scheme.period), scheme.period.length
        plain = self.code[table[keys[:, column], self.data(scheme)]]
        names, weights = [str(place) for place in range(1, length + 1)], np.bincount(column, minlength=length)
        return self.candidates(scheme.family, method, keys, plain, key_costs, make, names, weights)
