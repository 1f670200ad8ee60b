"""Homophonic and general periodic ciphers by annealing: restarts on all cores, until independent runs agree."""

from contextlib import closing
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from uncipher.attacks.refine import Annealing, as_found, is_sparse, refined
from uncipher.attacks.table_problem import TableProblem
from uncipher.core.arrays import Ints
from uncipher.core.budget import Budget
from uncipher.core.parallel import ordered_map
from uncipher.lm.model import Model
from uncipher.lm.score.tables import MOST_ORDER, gaps
from uncipher.search.problem import Problem
from uncipher.search.substitution.anneal import Bonds, Windows, anneal, energy, index_windows
from uncipher.search.substitution.cycles import MOST_SYMBOLS, affinities, disorder
from uncipher.solver.attack import Round, Search
from uncipher.solver.candidate import Candidate, is_convincing, is_fluent
from uncipher.solver.job import ROUGH_ORDER, Job
from uncipher.study.features import Period

# Many short runs solved as many tuning ciphers as a few long ones, and the easy ones sooner.
FIRST_SWEEPS, GROWTH = 130, 0.65  # times this power of the run's number
_USUAL_COUNT, _LEAST_SHARE = 5, 0.4  # where symbols occur more often, fewer sweeps will do
_ROUGH_SWEEPS = 3  # times as many in another language, whose first round decides whether it gets a second
_FIRST_RUNS = 6  # in a round, and half as many as have gone before
# The share of runs with bonds between likely homophones rises from none to most as the disorder falls between these.
_DISORDERS, _BONDED_SHARES, _STRENGTHS = (0.6, 0.95), (0.85, 0), (0.6, 1.3)
_STANDS_OUT = 2.5  # interquartile ranges below the median cost, at which a run has found something
_NOT_WORTH_REFINING = 1.5  # a cost ratio, unless the run stands out
_SHORT = 200  # letters; refining is then cheap, and the annealer's own model tells less
_MANY_SYMBOLS = 40  # with fewer, runs may agree or stand out by chance
_ENOUGH_RUNS = 33
_REFINING_SECONDS = 3e-5  # a letter
_POLISH_EFFORT, _REHEAT_EFFORT = 0.05, 0.4  # a letter


class _Runs:
    """The keys that independent runs have ended on, and the cost of each under the full model."""

    def __init__(self, task: TableProblem) -> None:
        self._task = task
        self.keys: list[Ints] = []
        self.costs: list[float] = []

    def add(self, key: Ints, scored: bool = True) -> None:
        self.keys.append(key)
        self.costs.append(self._task.costs(key[None])[0] if scored else np.inf)

    def best(self, first: int = 0) -> int:
        return first + int(np.argmin(self.costs[first:]))

    def agreeing(self, key: Ints) -> int:
        return sum(self._task.agree(other, key) for other in self.keys)

    def stands_out(self, run: int) -> bool:
        costs = sorted(filter(np.isfinite, self.costs))
        median, upper = costs[len(costs) // 2], costs[3 * len(costs) // 4]
        spread = max(2 * (upper - median), len(self._task.problem.text) ** 0.5)
        return len(costs) > 4 and self.costs[run] < median - _STANDS_OUT * spread


class _Plan(NamedTuple):
    """What a run needs. It finds its table by the model, so that only the model's name need travel to a cluster."""

    problem: Problem
    model: Model
    unit: str
    order: int
    windows: Windows
    bonds: Bonds | None
    share: float  # of the runs that have the bonds
    seed: int
    rough: bool


def by_annealing(job: Job, family: str, period: Period | None = None) -> Search:
    task = TableProblem(job, family, period)
    if family == "periodic":
        task.limit_homophones(1)
    return _rounds(task)


def _rounds(task: TableProblem) -> Search:
    job, problem = task.job, task.problem
    # The large table takes a while to load, so a long shot makes do without it at first.
    long_shot = job.rough or (np.count_nonzero(task.uses) <= problem.letters and not job.named)
    runs, order, share, bonds = _Runs(task), 0, 0.0, None
    candidates: list[Candidate] = []
    for number in count():
        if order != (wanted := ROUGH_ORDER if long_shot else MOST_ORDER):
            order = wanted
            table = gaps(job.model, job.unit, order)
            windows = index_windows(problem, table)
        if number == 1 and not job.rough:  # an easy cipher is done by now
            share, bonds = _bonds(task)
        first = len(runs.keys)
        plan = _Plan(problem, job.model, job.unit, order, windows, bonds, share, job.options.seed, job.rough)
        ran_out = _round(task, plan, runs, first // 2 + _FIRST_RUNS)
        new, best = runs.best(first), runs.best()
        effort = 2 + sum(_sweeps(plan, run) for run in range(first, len(runs.keys))) * len(problem.text) / 100_000
        short = len(problem.text) < _SHORT and not job.rough
        if new == best or short:
            found = [as_found(task, runs.keys[new], runs.costs[new])]
            hopeful = found[0].cost_ratio < _NOT_WORTH_REFINING or found[0].evidence > 0 or runs.stands_out(new)
            if task.period > 1 or ((hopeful or (short and number)) and not job.budget.spent):
                annealing = Annealing(task, table, windows, bonds if share > 0.5 else None)
                quick_look = job.rough and not number and found[0].evidence < 0 and runs.agreeing(runs.keys[new]) == 1
                reheat = is_sparse(task) and not quick_look
                found = refined(annealing, runs.keys[new], runs.costs[new], job.random(number, 1), reheat)
                effort += len(problem.text) * (_REHEAT_EFFORT if reheat else _POLISH_EFFORT)
            if not candidates or found[0].evidence > candidates[0].evidence:
                candidates = found
        long_shot = job.rough and candidates[0].evidence < 0
        agreeing = runs.agreeing(runs.keys[best])
        found_something = len(problem.free) >= _MANY_SYMBOLS and (agreeing > 1 or runs.stands_out(best))
        for candidate in candidates:
            candidate.confirmed = found_something and is_fluent(candidate)
        settled = agreeing >= (2 if is_convincing(candidates[0]) else 4) or not len(problem.free)
        yield Round(candidates, settled, effort)
        # With so much text for each symbol, a few runs find the key if there is one.
        hopeless = len(runs.keys) >= _ENOUGH_RUNS and len(problem.text) > 20 * len(problem.free)
        if ran_out or settled or hopeless:
            return


def _round(task: TableProblem, plan: _Plan, runs: _Runs, size: int) -> bool:
    """Add runs until one has found something, or there are `size` more. Returns whether the time ran out."""
    job, first = task.job, len(runs.keys)
    searching = job.budget.part(reserve=0.005 + _REFINING_SECONDS * len(plan.problem.text))
    table, energies = gaps(plan.model, plan.unit, plan.order), []
    work = partial(_run, plan, searching)
    with closing(ordered_map(job.executor, work, range(first, first + size), job.executor.width + 1)) as keys:
        for key in keys:
            # The first runs take no longer than scoring them would, so the annealer's own energy ranks those.
            runs.add(key, scored=first > 0)
            if not first:
                energies.append(energy(plan.problem, table, key))
            best = runs.best() if first else int(np.argmin(energies))
            leads = first and best == len(runs.keys) - 1 and runs.stands_out(best)
            if (
                searching.spent
                or leads
                or (task.agree(key, runs.keys[best]) and runs.agreeing(runs.keys[best]) in (2, 4))
            ):
                break
        ran_out = searching.spent
        searching.stop()
    if not first:
        runs.costs[best] = task.costs(runs.keys[best][None])[0]
    return ran_out


def _sweeps(plan: _Plan, number: int) -> int:
    share = max((_USUAL_COUNT * len(plan.problem.locks) / len(plan.problem.text)) ** 2, _LEAST_SHARE)
    share = min(share * (_ROUGH_SWEEPS if plan.rough else 1), 2)
    return int(FIRST_SWEEPS * share * (number + 1) ** GROWTH)


def _bonds(task: TableProblem) -> tuple[float, Bonds | None]:
    problem = task.problem
    text = problem.text[~problem.loose[problem.text]]
    if task.family != "homophonic" or task.scale != 1 or len(problem.locks) > MOST_SYMBOLS:
        return 0, None  # an excerpt has lost the order
    share = float(np.interp(disorder(text), _DISORDERS, _BONDED_SHARES))
    return share, Bonds.of(affinities(text, len(problem.locks)) * np.outer(*[task.uses > 0] * 2)) if share else None


def _run(plan: _Plan, budget: Budget, number: int) -> Ints:
    random, table = np.random.default_rng([plan.seed, number]), gaps(plan.model, plan.unit, plan.order)
    bonds = plan.bonds.scaled(random.uniform(*_STRENGTHS)) if plan.bonds and random.random() < plan.share else None
    return anneal(plan.problem, table, plan.windows, _sweeps(plan, number), random, budget, bonds)
