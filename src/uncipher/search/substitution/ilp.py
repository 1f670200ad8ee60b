"""The cheapest one-to-one key as an integer program, on HiGHS: Ravi & Knight 2008, "Attacking Decipherment Problems
Optimally with Low-Order N-gram Models".

The paper has a binary variable for each symbol and letter, and links between the letters of each two places. Here
the links are once for each distinct n-gram of symbols, weighted by its count, and need not be declared whole.
Letters whose bound is above the cost of a known key are left out.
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

MOST_VARIABLES = 2_000_000  # some 3 GB


def ilp(problem: Problem, table: Conditionals, key: Ints, budget: Budget) -> Optimum:
    """The cheapest key or, if the time runs out, the better of `key` and the solver's best."""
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
            process.submit(_ready).result()
        solving = process.submit(solve_program, problem, table, allowed, 0.9 * budget.left)
        while not budget.spent and not wait([solving], 0.01).done:
            pass
        found = solving.result() if solving.done() else None
    if found is None or key_cost(problem, table, found.key) > cost:
        return Optimum(key, False)
    return found


def _ready() -> None:
    """Naming this makes a new process import the module."""


def _grams(problem: Problem, table: Conditionals) -> Counter[tuple[int, ...]]:
    """How often each n-gram of symbols is scored; with nought, the shorter ones that tie them together."""
    text, order = problem.text.tolist(), len(table.start) - 1
    grams = Counter(tuple(text[max(end - order, 0) : end]) for end in range(1, len(text) + 1))
    for length in range(1, order):
        grams.update({tuple(text[start : start + length]): 0 for start in range(len(text) - length + 1)})
    return grams


def solve_program(problem: Problem, table: Conditionals, allowed: Bools, seconds: float) -> Optimum | None:
    size, grams = table.size, _grams(problem, table)
    readings: dict[tuple[int, ...], Ints] = {}  # of each n-gram, as rising numbers in base `size`
    first: dict[tuple[int, ...], int] = {}  # its first variable
    costs, entries, variables, rows = [], [], 0, 0
    for gram in sorted(grams, key=len):
        letters = np.stack(np.meshgrid(*map(np.flatnonzero, allowed[list(gram)]), indexing="ij")).reshape(len(gram), -1)
        for i, j in zip(*np.triu_indices(len(gram), 1), strict=True):
            if gram[i] == gram[j] or not problem.loose[[gram[i], gram[j]]].any():
                letters = letters[:, (letters[i] == letters[j]) == (gram[i] == gram[j])]
        readings[gram] = own = size ** np.arange(len(gram))[::-1] @ letters
        first[gram], variables = variables, variables + len(own)
        costs.append(grams[gram] * table.cost[table.start[len(gram)] + own].astype(float))
        # Its readings sum to those of its head, and of its tail.
        for part, theirs in ((gram[:-1], own // size), (gram[1:], own % size ** (len(gram) - 1))) * (len(gram) > 1):
            each = np.arange(len(readings[part]))
            entries.append(
                (np.ones(len(own)), rows + np.searchsorted(readings[part], theirs), first[gram] + np.arange(len(own)))
            )
            entries.append((-np.ones(len(each)), rows + each, first[part] + each))
            rows += len(each)
    symbols = [gram[0] for gram in first if len(gram) == 1]
    owner = np.repeat(symbols, [len(readings[symbol,]) for symbol in symbols])
    letter, own = np.concatenate([readings[symbol,] for symbol in symbols]), np.flatnonzero(~problem.loose[owner])

    def sums(values: Ints, row: Ints, column: Ints) -> sparse.csr_array:
        return sparse.csr_array((values, (row, column)), (row.max(initial=0) + 1, variables))

    constraints = [
        LinearConstraint(
            sums(np.ones_like(owner), np.unique(owner, return_inverse=True)[1], np.arange(len(owner))), 1, 1
        ),
        LinearConstraint(sums(np.ones_like(own), letter[own], own), 0, 1),
    ]
    if entries:
        constraints.append(LinearConstraint(sums(*map(np.concatenate, zip(*entries, strict=True))), 0, 0))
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
