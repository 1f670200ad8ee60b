"""Simple and homophonic ciphers by the two methods of Ravi & Knight 2011, restarted until two runs agree.

Each run ends with counts of how often each symbol was read as each letter. The key is the one that fits them best.
"""

from contextlib import closing, suppress
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from uncipher.attacks.refine import second_opinion
from uncipher.attacks.table_problem import TableProblem
from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget, OutOfTimeError
from uncipher.core.parallel import ordered_map
from uncipher.lm.chain import bigram_chain, letter_chain
from uncipher.lm.model import Model
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.lm.score.tables import conditionals
from uncipher.search.learning import em, gibbs
from uncipher.search.learning.shortlist import Bigrams
from uncipher.search.problem import FREE, Problem
from uncipher.solver.attack import Round, Search
from uncipher.solver.candidate import is_convincing, posterior
from uncipher.solver.job import Job

ORDER = 3
ITERATIONS, PASSES = 150, 400
PRUNING = em.Pruning(width=2000, threshold=1e-4, smoothing=1e-4)
_CONVERGED = 1e-4  # nats a letter, gained in an iteration
_RUNS_A_ROUND = 4
_MOST_ROUNDS = 50


def by_learning(job: Job, family: str) -> Search:
    task = TableProblem(job, family)
    if family == "simple":
        task.limit_homophones(1)
    return _rounds(task)


def _rounds(task: TableProblem) -> Search:
    job, method = task.job, task.job.options.method
    learn = partial({"em": _em, "bayes": _bayes}[method], task.problem, job.model, job.unit, job.options.order or ORDER)
    keys, shares = [], []
    for number in range(_MOST_ROUNDS):
        randoms = [job.random(number, run) for run in range(_RUNS_A_ROUND)]
        # A task takes the time that is left to a cluster with it, so none is submitted before a worker is free.
        with closing(ordered_map(job.executor, partial(learn, job.budget), randoms, job.executor.width)) as runs:
            for counts in runs:
                keys.append(_key(task, counts))
                shares.append(np.take_along_axis(counts, keys[-1][:, None], 1)[:, 0] / counts.sum(1).clip(1e-9))
                if job.budget.spent:
                    break
        every = np.array(keys)
        costs = task.costs(every)
        best = np.unique(costs, return_index=True)[1][: job.options.wanted]
        candidates = [
            task.candidate(every[i], costs[i], np.minimum(shares[i], agreed), method)
            for i, agreed in zip(best, posterior(every, costs, best), strict=True)
        ]
        candidates[0] = second_opinion(task, every[best[0]], candidates[0])
        agreeing = sum(task.agree(key, every[best[0]]) for key in keys)
        settled = agreeing >= (2 if is_convincing(candidates[0]) else 8)
        yield Round(candidates, settled, 2 * len(task.problem.text))
        if settled or job.budget.spent:
            return


def _groups(problem: Problem) -> Ints:
    """What is known or lost in the text has a channel of its own, so that it takes no letter from the cipher."""
    return np.where(problem.loose, np.cumsum(problem.loose), 0)


def _em(problem: Problem, model: Model, unit: str, order: int, budget: Budget, random: np.random.Generator) -> Floats:
    table = conditionals(model, unit, order)
    chain = letter_chain(table, max(len(table.start) - 1, 1))
    allowed, pieces = 1.0 * (np.arange(table.size) < problem.letters), em.cut_up(problem.text, FREE)
    hidden = em.Task(chain, pieces, problem.locks, _groups(problem), allowed, PRUNING)
    chances = random.random((len(problem.locks), table.size)) * allowed
    counts, last = sparse.csr_array(chances * (problem.counts * (problem.locks == FREE))[:, None]), -np.inf
    with suppress(OutOfTimeError):  # the counts of the last whole iteration then stand
        for _ in range(ITERATIONS):
            counts, likelihood = em.expect(hidden, em.maximise(hidden, counts), budget=budget)
            if likelihood - last < _CONVERGED * len(problem.text):
                break
            last = likelihood
        counts, _ = em.expect(hidden, em.maximise(hidden, counts).to_the(em.DECODING_POWER), budget=budget)
    return counts.toarray()


def _bayes(
    problem: Problem, model: Model, unit: str, order: int, budget: Budget, random: np.random.Generator
) -> Floats:
    ngrams = model.ngrams(unit)
    symbols, group = len(problem.locks), _groups(problem)
    story = gibbs.Story(
        text=np.append(symbols, problem.text).astype(np.int32),  # after a symbol that stands for no history
        locks=np.append(np.where(problem.locks == FREE, FREE, problem.locks + FIRST_TOKEN), UNKNOWN).astype(np.int32),
        group=np.append(group, 0),
        base=np.append(1 / np.bincount(group)[group], 1),
        model=ngrams,
        bigrams=Bigrams.of(bigram_chain(ngrams)),
        order=order,
        words=FIRST_TOKEN + problem.letters,
    )
    key = np.where(story.locks == FREE, random.integers(FIRST_TOKEN, story.words, symbols + 1), story.locks)
    drawn: Ints
    drawn, counts = key.astype(np.int32)[story.text], np.zeros((symbols, problem.letters + 1))
    for number in range(PASSES):
        drawn = gibbs.sample(story, drawn, gibbs.scheduled_moves(story, number, PASSES, random), budget=budget)
        if not gibbs.is_kept(number, PASSES):
            counts[:] = 0
        np.add.at(counts, (problem.text, drawn[1:] - FIRST_TOKEN), 1)
        if budget.spent:
            break
    return counts


def _key(task: TableProblem, counts: Floats) -> Ints:
    problem = task.problem
    key = np.where(problem.locks == FREE, counts[:, : problem.letters].argmax(1), problem.locks).astype(np.int32)
    if task.family == "simple":
        free = np.flatnonzero((task.uses > 0) & (problem.locks == FREE))
        letters = np.setdiff1d(np.arange(problem.letters), problem.locks[task.uses > 0])
        rows, columns = linear_sum_assignment(counts[np.ix_(free, letters)], maximize=True)
        key[free[rows]] = letters[columns]
    return key
