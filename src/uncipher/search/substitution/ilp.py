"""The cheapest one-to-one key as an integer program, on HiGHS: Ravi & Knight 2008, "Attacking Decipherment Problems
Optimally with Low-Order N-gram Models".

The paper has a binary variable for each symbol and letter, and a link variable for each pair of letters at each two
neighbouring places. Here each distinct n-gram of symbols has one set of link variables, weighted by its count, and
they need not be declared integers. A letter is left out if its lower bound is above the cost of a known key.
"""

import math
from collections import Counter
from concurrent.futures import wait

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from uncipher.core.arrays import Bools, Ints
from uncipher.core.budget import Budget, OutOfTimeError
from uncipher.core.errors import MisfitError
from uncipher.core.processes import Processes
from uncipher.core.setup import setup_clock
from uncipher.lm.score.tables import Conditionals
from uncipher.search.problem import Problem
from uncipher.search.substitution.exact import Optimum, allowed_letters, key_cost
from uncipher.search.substitution.relaxation import Relaxation

MOST_VARIABLES = 2_000_000  # a program of this size takes about 3 GB


def ilp(problem: Problem, table: Conditionals, key: Ints, budget: Budget) -> Optimum:
    """Return the cheapest key or, if the time runs out, the better of `key` and the solver's best."""
    cost, allowed = key_cost(problem, table, key), allowed_letters(problem, table.size, problem.locks)
    try:
        allowed &= Relaxation(problem, table, cost, budget).bounds(problem.locks) <= cost
    except OutOfTimeError:
        return Optimum(key, False)
    choices = allowed.sum(1).tolist()
    variables = sum(math.prod(choices[symbol] for symbol in gram) for gram in _grams(problem, table))
    if variables > MOST_VARIABLES:
        raise MisfitError(f"ilp would need {variables:,} variables, of {MOST_VARIABLES:,}; try --order 2, or astar")
    # HiGHS looks at its clock seldom, and never at Ctrl-C, so it gets a process that can be killed.
    with Processes(1) as process:
        with setup_clock.counting():
            process.submit(_import_solver).result()
        solving = process.submit(solve_program, problem, table, allowed, 0.9 * budget.left)
        while not budget.spent and not wait([solving], 0.01).done:
            pass
        found = solving.result() if solving.done() else None
    if found is None or key_cost(problem, table, found.key) > cost:
        return Optimum(key, False)
    return found


def _import_solver() -> None:
    """Do nothing. A new process must import this module to run it, and that import counts as set-up."""


def _grams(problem: Problem, table: Conditionals) -> Counter[tuple[int, ...]]:
    """Count how often each n-gram of symbols is scored. The shorter n-grams that link them get a count of zero."""
    text, order = problem.text.tolist(), len(table.start) - 1
    grams = Counter(tuple(text[max(end - order, 0) : end]) for end in range(1, len(text) + 1))
    for length in range(1, order):
        grams.update({tuple(text[start : start + length]): 0 for start in range(len(text) - length + 1)})
    return grams


def solve_program(problem: Problem, table: Conditionals, allowed: Bools, seconds: float) -> Optimum | None:
    """Build the integer program and solve it. Return None if HiGHS finds no key in `seconds`.

    There is a variable for each n-gram of symbols and each plaintext that `allowed` leaves it. Those of the single
    symbols come first, and are the key.
    """
    size, grams = table.size, _grams(problem, table)
    plaintexts: dict[tuple[int, ...], Ints] = {}  # of each n-gram, as numbers in base `size`, in rising order
    first: dict[tuple[int, ...], int] = {}  # the index of each n-gram's first variable
    costs, entries, variables, rows = [], [], 0, 0
    for gram in sorted(grams, key=len):
        letters = np.stack(np.meshgrid(*map(np.flatnonzero, allowed[list(gram)]), indexing="ij")).reshape(len(gram), -1)
        # Keep the plaintexts that repeat a letter just where the n-gram repeats a symbol.
        for i, j in zip(*np.triu_indices(len(gram), 1), strict=True):
            if gram[i] == gram[j] or not problem.loose[[gram[i], gram[j]]].any():
                letters = letters[:, (letters[i] == letters[j]) == (gram[i] == gram[j])]
        plaintexts[gram] = own = size ** np.arange(len(gram))[::-1] @ letters
        first[gram], variables = variables, variables + len(own)
        costs.append(grams[gram] * table.cost[table.start[len(gram)] + own].astype(float))
        if len(gram) == 1:
            continue
        # Summed over its last letter, an n-gram's variables must equal its prefix's; over its first, its suffix's.
        for part, theirs in ((gram[:-1], own // size), (gram[1:], own % size ** (len(gram) - 1))):
            each = np.arange(len(plaintexts[part]))
            entries.append(
                (np.ones(len(own)), rows + np.searchsorted(plaintexts[part], theirs), first[gram] + np.arange(len(own)))
            )
            entries.append((-np.ones(len(each)), rows + each, first[part] + each))
            rows += len(each)
    symbols = [gram[0] for gram in first if len(gram) == 1]
    owner = np.repeat(symbols, [len(plaintexts[symbol,]) for symbol in symbols])
    letter, own = np.concatenate([plaintexts[symbol,] for symbol in symbols]), np.flatnonzero(~problem.loose[owner])

    def matrix(values: Ints, row: Ints, column: Ints) -> sparse.csr_array:
        return sparse.csr_array((values, (row, column)), (row.max(initial=0) + 1, variables))

    # Each symbol has exactly one letter, and each letter at most one of the cipher's symbols.
    constraints = [
        LinearConstraint(
            matrix(np.ones_like(owner), np.unique(owner, return_inverse=True)[1], np.arange(len(owner))), 1, 1
        ),
        LinearConstraint(matrix(np.ones_like(own), letter[own], own), 0, 1),
    ]
    if entries:
        constraints.append(LinearConstraint(matrix(*map(np.concatenate, zip(*entries, strict=True))), 0, 0))
    result = milp(
        np.concatenate(costs),
        constraints=constraints,
        integrality=np.arange(variables) < len(owner),
        bounds=Bounds(0, 1),
        options={"time_limit": max(seconds, 0), "mip_rel_gap": 0, "presolve": False},
    )
    if result.x is None:
        return None
    key, taken = problem.locks.clip(0), result.x[: len(owner)] > 0.5
    key[owner[taken]] = letter[taken]
    return Optimum(key, result.status == 0)
