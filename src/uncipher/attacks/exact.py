"""Simple ciphers by an exact search, which tells a search's errors from a model's. A beam gives it a key to beat."""

from collections.abc import Callable

import numpy as np

from uncipher.attacks.refine import second_opinion
from uncipher.attacks.table_problem import TableProblem
from uncipher.core.errors import MisfitError
from uncipher.lm.score.tables import conditionals
from uncipher.search.substitution.beam import BeamSettings, beam_search
from uncipher.search.substitution.exact import Optimum
from uncipher.solver.attack import Round, Search
from uncipher.solver.candidate import posterior
from uncipher.solver.job import Job

ORDER = 2
_WIDTH = 5000
_RIVALS = 200  # of the beam's keys, by which the confidence is judged
_RIVAL_LETTERS = 400_000  # a long text has fewer rivals, since each is scored in full after the time may be up


def by_exact_search(job: Job, family: str) -> Search:
    task = TableProblem(job, family)
    task.limit_homophones(1)
    return _rounds(task, job.options.order or ORDER)


def _search(method: str) -> Callable[..., Optimum]:
    if method == "astar":
        from uncipher.search.substitution.astar import astar

        return astar
    from uncipher.search.substitution.ilp import ilp  # SciPy's optimisers are slow to import

    return ilp


def _rounds(task: TableProblem, order: int) -> Search:
    job, problem, budget = task.job, task.problem, task.job.budget.part(0.03)
    table = conditionals(job.model, job.unit, order)
    if len(table.start) - 1 < order:
        raise MisfitError(f"the model {job.model.name} has no table of {order}-grams of letters")
    keys = beam_search(problem, job.model.ngrams(job.unit), table, BeamSettings(_WIDTH, np.inf, 1, order), budget)[0]
    optimum = _search(job.options.method)(problem, table, keys[0], budget)
    rivals = keys[: min(_RIVALS, _RIVAL_LETTERS // len(problem.text))]
    keys = np.vstack([optimum.key, rivals[(rivals != optimum.key).any(1)]])
    costs = task.costs(keys)
    candidate = task.candidate(keys[0], costs[0], posterior(keys, costs, np.zeros(1, int))[0], job.options.method)
    candidate.proved = optimum.proved and not task.excerpted
    yield Round([second_opinion(task, keys[0], candidate)], True, 1)
