"""From the annealer's best key to candidates: the rest of a key that is partly right, and then its last letters."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.score.tables import Gaps
from uncipher.search.problem import FREE
from uncipher.search.substitution.anneal import Bonds, Windows, anneal, keys_near, letter_energies
from uncipher.search.substitution.groups import find_groups
from uncipher.search.substitution.polish import polish
from uncipher.search.substitution.repair_words import STRETCH, repair_words
from uncipher.solver.candidate import TEMPERATURE, Candidate
from uncipher.solver.substitution import Substitution
from uncipher.solver.verdict import is_clean, is_promising

# Of 45 tuning keys that were 40% to 92% right, polish alone finished 12; with reheating 29; with grafts too 33.
_REHEATS, _REHEAT_SWEEPS, _MOST_HEATS, _WORTH_MORE = 6, 300, 6, 5.0  # the last in nats
_MOST_REPAIRS = 5
_FEW_USES = 5  # of a symbol, on average; with more, a fresh run is as good as either


class Annealing(NamedTuple):
    task: Substitution
    table: Gaps
    windows: Windows
    bonds: Bonds | None


def as_found(task: Substitution, key: Ints, cost: float) -> Candidate:
    return task.candidate(key, cost, np.full(len(key), 0.5), "anneal")


def is_sparse(task: Substitution) -> bool:
    return task.cipher == "homophonic" and STRETCH < len(task.problem.text) < _FEW_USES * len(task.problem.free)


def finished(
    annealing: Annealing, key: Ints, cost: float, random: np.random.Generator, reheat: bool
) -> list[Candidate]:
    """The best that can be made of a key, and with it the changes of one letter that cost least."""
    task, table, windows, bonds = annealing
    job, problem = task.job, task.problem
    if reheat:
        key = _reheated(annealing, key, cost, random)
        for _ in range(_MOST_REPAIRS):
            before = key
            key = repair_words(problem, key, keys_near(table, windows, bonds, key, random), task.full_model, job.budget)
            if job.budget.spent or (key == before).all():
                break
    energies = letter_energies(table, windows, key)
    key, regrets = polish(problem, key, energies, task.full_model, job.budget)
    if task.cipher == "periodic":
        key = _one_to_one(task, key, np.minimum(regrets, 100 + energies[:, : problem.letters]))
    chances = np.exp(-regrets * min(task.scale, 1) / TEMPERATURE)
    chances /= chances.sum(1, keepdims=True).clip(1e-30)
    keys = [key]
    regrets[np.arange(len(key)), key.clip(max=problem.letters - 1)] = np.inf
    for cell in np.argsort(regrets, axis=None)[: (job.options.readings - 1) * (task.period == 1)]:
        if np.isfinite(regrets.flat[cell]):
            keys.append(key.copy())
            keys[-1][cell // problem.letters] = cell % problem.letters
    candidates = [
        task.candidate(one, cost, chances[np.arange(len(key)), one.clip(max=problem.letters - 1)], "anneal")
        for one, cost in zip(keys, task.costs(np.array(keys)), strict=True)
    ]
    if (
        task.cipher == "homophonic"
        and is_promising(candidates[0])
        and not (is_clean(candidates[0]) or job.budget.spent)
    ):
        spelled, cost, confidence = find_groups(problem, key, task.full_model, job.budget)
        confidence = np.minimum(confidence, np.where(spelled[:, 0] == key, candidates[0].confidence, 1))
        if (spelled[:, 0] != key).any() or spelled[:, 1:].max() >= 0:
            candidates.append(task.candidate(spelled[:, 0].clip(0), cost, confidence, "anneal", spelled))
    return sorted(candidates, key=lambda candidate: -candidate.evidence)


def _reheated(annealing: Annealing, key: Ints, cost: float, random: np.random.Generator) -> Ints:
    task, table, windows, bonds = annealing
    for _ in range(_MOST_HEATS):
        arguments = task.problem, table, windows, _REHEAT_SWEEPS, random, task.job.budget, bonds, key
        keys = np.array([anneal(*arguments) for _ in range(_REHEATS)])
        costs = task.costs(keys)
        gain = cost - costs.min()
        if gain > 0:
            key, cost = keys[costs.argmin()], costs.min()
        if gain < _WORTH_MORE or task.job.budget.spent:
            break
    return key


def _one_to_one(task: Substitution, key: Ints, costs: Floats) -> Ints:
    """Where symbols of one alphabet share a letter, the commoner keeps it and the other takes its next best."""
    key, problem = key.copy(), task.problem
    taken = np.zeros((task.period, problem.letters), bool)
    used = np.flatnonzero(task.uses)
    losers = []
    for entry in used[np.lexsort((-task.uses[used], problem.locks[used] == FREE))]:
        losers += [entry] * bool(taken[problem.group[entry], key[entry]])
        taken[problem.group[entry], key[entry]] = True
    for entry in losers:
        key[entry] = np.where(taken[problem.group[entry]], np.inf, costs[entry]).argmin()
        taken[problem.group[entry], key[entry]] = True
    return key
