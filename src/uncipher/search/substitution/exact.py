"""What the exact searches for a one-to-one key share.

They minimise the plaintext's cost under a table of bigrams or trigrams. The table's costs are integers, so a proof
doesn't depend on rounding.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Ints
from uncipher.lm.score.tables import Conditionals
from uncipher.search.problem import FREE, Problem


class Optimum(NamedTuple):
    key: Ints
    proved: bool  # whether the search has shown that no key costs less


def key_cost(problem: Problem, table: Conditionals, key: Ints) -> int:
    """Return the cost of the text deciphered with this key, in the table's integer steps."""
    return int(table.cost[table.places(key[problem.text])].sum())


def allowed_letters(problem: Problem, size: int, locks: Ints) -> Bools:
    """Return, by symbol and letter, whether a one-to-one key that agrees with `locks` may pair them."""
    allowed = np.tile(np.arange(size) < problem.letters, (len(locks), 1))
    fixed = locks != FREE
    allowed[np.ix_(~problem.loose, locks[fixed & (problem.uses > 0)])] = False
    allowed[fixed] = np.arange(size) == locks[fixed, None]
    return allowed
