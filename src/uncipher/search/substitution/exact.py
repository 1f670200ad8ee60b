"""What the exact searches share: a one-to-one key's cost under bigrams or trigrams, in the table's whole steps."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Ints
from uncipher.lm.score.tables import Conditionals
from uncipher.search.problem import FREE, Problem


class Optimum(NamedTuple):
    key: Ints
    proved: bool  # that no key costs less


def key_cost(problem: Problem, table: Conditionals, key: Ints) -> int:
    return int(table.cost[table.places(key[problem.text])].sum())


def allowed_letters(problem: Problem, size: int, locks: Ints) -> Bools:
    """For each symbol, the letters that it may have, given those that are fixed."""
    allowed = np.tile(np.arange(size) < problem.letters, (len(locks), 1))
    fixed = locks != FREE
    allowed[np.ix_(~problem.loose, locks[fixed & (problem.uses > 0)])] = False
    allowed[fixed] = np.arange(size) == locks[fixed, None]
    return allowed
