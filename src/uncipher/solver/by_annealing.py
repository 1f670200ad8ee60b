"""Homophonic and general periodic ciphers by annealing: restarts on all cores, until independent runs agree."""

import math
from contextlib import closing
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.parallel import ordered_map
from uncipher.lm.model import Model
from uncipher.lm.tables import MOST_ORDER, Gaps, gaps
from uncipher.search.anneal import Windows, anneal, index_windows, letter_energies
from uncipher.search.groups import find_groups
from uncipher.search.polish import polish
from uncipher.search.problem import FREE, Problem
from uncipher.solver.candidate import TEMPERATURE, Candidate, Round, Scheme, Search
from uncipher.solver.job import ROUGH_ORDER, Job
from uncipher.solver.substitution import Substitution
from uncipher.solver.verdict import is_clean, is_convincing, is_promising

# Many short runs solved as many tuning ciphers as a few long ones, and the easy ones sooner.
FIRST_SWEEPS = 300  # times the square root of the run's number
_FIRST_RUNS = 4  # in a round; each has half as many again
_NOT_WORTH_POLISH = 1.9  # strain
_ENOUGH_RUNS = 19
_POLISH_SECONDS = 3e-5  # a letter


class _Run(NamedTuple):
    cost: float
    key: Ints


def by_annealing(job: Job, cipher: str, scheme: Scheme | None = None) -> Search:
    task = Substitution(job, cipher, scheme)
    if cipher == "periodic":
        task.limit_homophones(1)
    return _rounds(task)


def _rounds(task: Substitution) -> Search:
    job, problem = task.job, task.problem
    # The large table takes a while to load, so a long shot makes do without it at first.
    long_shot = job.rough or (np.count_nonzero(task.uses) <= problem.letters and job.options.cipher == "auto")
    runs: list[_Run] = []
    polished: _Run | None = None
    order = 0
    for number in count():
        if order != (order := ROUGH_ORDER if long_shot else MOST_ORDER):
            table = gaps(job.model, job.unit, order)
            windows = index_windows(problem, table)
        first = len(runs)
        searching = job.budget.part(reserve=0.005 + _POLISH_SECONDS * len(problem.text))
        numbers = range(first, first + round(_FIRST_RUNS * 1.5**number))
        run = partial(_run, problem, job.model, job.unit, order, windows, job.options.seed, searching)
        with closing(ordered_map(job.executor, run, numbers, job.executor.width + 1)) as keys:
            for key in keys:
                runs.append(_Run(task.costs(key[None])[0], key))
                best = min(runs, key=lambda run: run.cost)
                if searching.spent or (task.agree(key, best.key) and _agreeing(task, runs, best) in (2, 4)):
                    break
            ran_out = searching.spent
            searching.stop()
        if polished is not best:
            polished, candidates = best, _finish(task, best.key, table, windows)
        long_shot = job.rough and candidates[0].evidence < 0
        agreeing = _agreeing(task, runs, best)
        settled = agreeing >= (2 if is_convincing(candidates[0]) else 4) or not len(problem.free)
        effort = sum(map(_sweeps, range(first, len(runs)))) * len(problem.text) / 40_000
        yield Round(candidates, settled, 2 + effort)
        # With so much text for each symbol, a few runs find the key if there is one.
        hopeless = len(runs) >= _ENOUGH_RUNS and len(problem.text) > 20 * len(problem.free)
        if ran_out or settled or hopeless:
            return


def _sweeps(number: int) -> int:
    return int(FIRST_SWEEPS * math.sqrt(number + 1))


def _run(
    problem: Problem, model: Model, unit: str, order: int, windows: Windows, seed: int, budget: Budget, number: int
) -> Ints:
    table = gaps(model, unit, order)  # here, so that only the model's name travels to a cluster
    return anneal(problem, table, windows, _sweeps(number), np.random.default_rng([seed, number]), budget)


def _agreeing(task: Substitution, runs: list[_Run], best: _Run) -> int:
    return sum(task.agree(run.key, best.key) for run in runs)


def _finish(task: Substitution, key: Ints, table: Gaps, windows: Windows) -> list[Candidate]:
    """Polish the best run, and offer with it the changes of one letter that cost least."""
    job, problem = task.job, task.problem
    as_found = task.candidate(key, task.costs(key[None])[0], np.full(len(key), 0.5), "anneal")
    if as_found.strain > _NOT_WORTH_POLISH and not is_promising(as_found) and task.period == 1:
        return [as_found]
    energies = letter_energies(table, windows, key)
    key, regrets = polish(problem, key, energies, task.fluency, job.budget)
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
    if task.cipher == "homophonic" and is_promising(candidates[0]) and not is_clean(candidates[0]):
        spelled, cost, confidence = find_groups(problem, key, task.fluency, job.budget)
        confidence = np.minimum(confidence, np.where(spelled[:, 0] == key, candidates[0].confidence, 1))
        if (spelled[:, 0] != key).any() or spelled[:, 1:].max() >= 0:
            candidates.append(task.candidate(spelled[:, 0].clip(0), cost, confidence, "anneal", spelled))
    return sorted(candidates, key=lambda candidate: -candidate.evidence)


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
