"""A* over partial keys: Corlett & Penn 2010, "An Exact A* Method for Deciphering Letter-Substitution Ciphers".

The bounds are those of `relaxation`. Where the paper fixes the symbols in a set order, here the one with the fewest
letters left goes next.
"""

import heapq
from contextlib import suppress

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.budget import Budget, OutOfTimeError
from uncipher.lm.score.tables import Conditionals
from uncipher.search.problem import FREE, Problem
from uncipher.search.substitution.exact import Optimum, key_cost
from uncipher.search.substitution.relaxation import Relaxation

MOST_WAITING = 5_000_000  # the search gives up if its queue has more partial keys, which take about a gigabyte


def astar(problem: Problem, table: Conditionals, key: Ints, budget: Budget) -> Optimum:
    """Return the cheapest key or, if time or memory runs out, the best found.

    `key` is any one-to-one key. The cheaper it is, the more of the search is pruned.
    """
    best, free, counts = key_cost(problem, table, key), problem.free, problem.counts
    waiting = [(-np.inf, problem.locks.astype(np.int16).tobytes())]  # a heap of bounds, each with its partial key
    with suppress(OutOfTimeError):
        relaxation = Relaxation(problem, table, best, budget)
        while len(waiting) <= MOST_WAITING:
            if not waiting or waiting[0][0] >= best:
                return Optimum(key, True)
            budget.check()
            locks = np.frombuffer(heapq.heappop(waiting)[1], np.int16).astype(np.int32)
            unfixed = free[locks[free] == FREE]
            if not len(unfixed):
                if (cost := key_cost(problem, table, locks.clip(0))) < best:
                    key, best = locks.clip(0), cost
                continue
            bounds = relaxation.bounds(locks)[unfixed]
            # Branch on the symbol with the fewest letters left, and among those on the commonest.
            chosen = np.lexsort((-counts[unfixed], (bounds < best).sum(1)))[0]
            for letter in np.flatnonzero(bounds[chosen] < best).tolist():
                locks[unfixed[chosen]] = letter
                heapq.heappush(waiting, (bounds[chosen, letter], locks.astype(np.int16).tobytes()))
    return Optimum(key, False)
