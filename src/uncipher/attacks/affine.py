"""Shift and affine ciphers, by trying every key."""

import math
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from uncipher.attacks.alphabets import on_each_alphabet
from uncipher.attacks.tableau_problem import Scheme, TableauProblem
from uncipher.ciphers.families.affine import Affine
from uncipher.ciphers.families.shift import Shift
from uncipher.ciphers.random_keys import multipliers
from uncipher.ciphers.registry import FAMILIES
from uncipher.core.arrays import Ints
from uncipher.solver.attack import Lead, Round, Search
from uncipher.solver.cribs import contradiction
from uncipher.solver.job import Job

_SURE = 40.0  # nats by which letter frequencies alone can rule a key out
_SCORED_LETTERS, _ROUGH_SCORED_LETTERS = 20_000, 2000  # keys times length
_ATBASH = 2.0  # nats for that key, which everybody knows


class AffineAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        families = tuple(name for name in ("shift", "affine") if name in job.families)
        for own, alphabet in on_each_alphabet(job):
            yield Lead("affine", families, own, partial(_search, families, alphabet), 1)


@cache
def _tableau(size: int) -> Ints:
    """The rows go through all shifts for each of the `multipliers` in turn."""
    shift, cipher = np.ogrid[:size, :size]
    return np.concatenate([pow(multiplier, -1, size) * (cipher - shift) % size for multiplier in multipliers(size)])


def _search(families: tuple[str, ...], alphabet: str, job: Job) -> Search:
    problem, size, scheme = TableauProblem(job, alphabet), len(alphabet), Scheme("shift")
    table = _tableau(size) if "affine" in families else _tableau(size)[:size]
    rows = np.flatnonzero(problem.allowed(scheme, table)[0])
    if not len(rows):
        raise contradiction((pin.crib for pin in job.known.pins), f"no {families[-1]} key fits")
    fit = problem.letter_costs()[table[rows]] @ np.bincount(problem.letters, minlength=size)
    most = max((_ROUGH_SCORED_LETTERS if job.rough else _SCORED_LETTERS) // len(problem.letters), 3)
    best = np.argsort(fit, kind="stable")[:most]
    rows = rows[best] if job.options.top else rows[best[fit[best] < fit.min() + _SURE]]
    rarer = FAMILIES["affine"].cost - FAMILIES["shift"].cost
    key_costs = np.where(rows < size, math.log(size), math.log(len(table)) + rarer)
    if len(table) > size:
        key_costs[rows == len(table) - 1] = _ATBASH + rarer

    def make(key: Ints) -> Shift:
        multiplier, shift = multipliers(size)[key[0] // size], int(key[0] % size)
        if multiplier == 1 and "shift" in families:
            return Shift(shift=shift, alphabet=alphabet)
        return Affine(multiplier=multiplier, shift=shift, alphabet=alphabet)

    yield Round(problem.best_keys(scheme, table, rows[:, None], key_costs, make, "trial"), True, 1)
