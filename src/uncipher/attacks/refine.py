"""From the annealer's best key to candidates: the rest of a key that is partly right, and then its last letters."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uncipher.attacks.punctuation import with_punctuation
from uncipher.attacks.table_problem import TableProblem
from uncipher.core.arrays import Floats, Ints
from uncipher.lm.score.tables import Gaps, gaps
from uncipher.search.problem import FREE
from uncipher.search.substitution.anneal import Bonds, Windows, anneal, index_windows, keys_near, letter_energies
from uncipher.search.substitution.groups import find_groups
from uncipher.search.substitution.polish import polish
from uncipher.search.substitution.repair_words import STRETCH, repair_words
from uncipher.solver.candidate import TEMPERATURE, Candidate, best_first, is_clean, is_promising
from uncipher.solver.job import ROUGH_ORDER

# Of 45 tuning keys that were 40% to 92% right, polish alone finished 12; with reheating 29; with repaired words too 33.
_REHEATS, _REHEAT_SWEEPS, _MOST_HEATS, _WORTH_MORE = 6, 300, 6, 5.0  # the last in nats
_MOST_REPAIRS = 5
_FEW_USES = 5  # of a symbol, on average; with more, a fresh run is as good as either


class Annealing(NamedTuple):
    task: TableProblem
    table: Gaps
    windows: Windows
    bonds: Bonds | None


def as_found(task: TableProblem, key: Ints, cost: float) -> Candidate:
    return task.candidate(key, cost, np.full(len(key), 0.5), "anneal")


def is_sparse(task: TableProblem) -> bool:
    return task.family == "homophonic" and STRETCH < len(task.problem.text) < _FEW_USES * len(task.problem.free)


def refined(annealing: Annealing, key: Ints, cost: float, random: np.random.Generator, reheat: bool) -> list[Candidate]:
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
    if task.family == "periodic":
        key = _one_to_one(task, key, np.minimum(regrets, 100 + energies[:, : problem.letters]))
    chances = _chances(task, key, regrets, letter_energies(table, windows, key))
    keys = [key]
    regrets[np.arange(len(key)), key.clip(max=problem.letters - 1)] = np.inf
    alternatives = job.options.wanted - 1 if task.period == 1 else 0
    for cell in np.argsort(regrets, axis=None)[:alternatives]:
        if np.isfinite(regrets.flat[cell]):
            keys.append(key.copy())
            keys[-1][cell // problem.letters] = cell % problem.letters
    candidates = [
        task.candidate(one, cost, chances[np.arange(len(key)), one.clip(max=problem.letters - 1)], "anneal")
        for one, cost in zip(keys, task.costs(np.array(keys)), strict=True)
    ]
    if (
        task.family == "homophonic"
        and is_promising(candidates[0])
        and not (is_clean(candidates[0]) or job.budget.spent)
    ):
        spelled, cost, confidence = find_groups(problem, key, task.full_model, job.budget)
        confidence = np.minimum(confidence, np.where(spelled[:, 0] == key, candidates[0].confidence, 1))
        if (spelled[:, 0] != key).any() or spelled[:, 1:].max() >= 0:
            candidates.append(task.candidate(spelled[:, 0].clip(0), cost, confidence, "anneal", spelled))
    if task.period == 1:
        candidates += with_punctuation(task, key, candidates[0])
    return best_first(candidates)


def _chances(task: TableProblem, key: Ints, regrets: Floats, energies: Floats) -> Floats:
    """The probability of each letter for each symbol. Where `polish` didn't weigh one, the annealer's energy does."""
    letters = task.problem.letters
    rough = energies[:, :letters] - energies[np.arange(len(key)), key.clip(max=letters - 1), None]
    costs = np.where(np.isfinite(regrets), regrets, rough)
    chances = np.exp((costs.min(1, keepdims=True) - costs) / TEMPERATURE)
    return chances / chances.sum(1, keepdims=True)


def second_opinion(task: TableProblem, key: Ints, candidate: Candidate) -> Candidate:
    """The candidate with no more confidence in any entry than the full model has.

    The papers' methods judge by weaker models, or by few rival keys, and are often sure of a wrong rare letter.
    """
    problem, table = task.problem, gaps(task.job.model, task.job.unit, ROUGH_ORDER)
    energies = letter_energies(table, index_windows(problem, table), key)
    chances = _chances(task, *polish(problem, key, energies, task.full_model, task.job.budget), energies)
    own = np.where(problem.locks == FREE, chances[np.arange(len(key)), key.clip(max=problem.letters - 1)], 1)
    return replace(candidate, confidence=np.minimum(candidate.confidence, own))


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


def _one_to_one(task: TableProblem, key: Ints, costs: Floats) -> Ints:
    """Where symbols of one alphabet share a letter, the commoner keeps it and the other takes its next best."""
    key, problem = key.copy(), task.problem
    taken = np.zeros((task.period, problem.letters), bool)
    used = np.flatnonzero(task.uses)
    losers = []
    for entry in used[np.lexsort((-task.uses[used], problem.locks[used] == FREE))]:
        if taken[problem.group[entry], key[entry]]:
            losers.append(entry)
        taken[problem.group[entry], key[entry]] = True
    for entry in losers:
        key[entry] = np.where(taken[problem.group[entry]], np.inf, costs[entry]).argmin()
        taken[problem.group[entry], key[entry]] = True
    return key
