"""Periodic ciphers with any alphabet at each place: the period from repeats within columns, then annealing."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from uncipher.attacks.alphabets import on_each_alphabet
from uncipher.attacks.annealing import by_annealing
from uncipher.attacks.slips import may_have_slipped, slipped
from uncipher.ciphers.stepping import key_places
from uncipher.solver.attack import AGAINST_STATISTICS, Lead, Round, Search
from uncipher.solver.candidate import Candidate, best_first
from uncipher.solver.job import Job
from uncipher.study.features import Period
from uncipher.text.ciphertext import CLEAR

CLEAR_PERIOD = 12.0  # nats of evidence for a period
_FOR_A_PERIOD = 2.0  # the log odds, if there is any such evidence


def period_odds(job: Job, alphabet: str, if_periodic: float) -> float | None:
    """The log odds of a search for mixed alphabets, from the evidence for a period; None if there surely is none."""
    if job.named or job.options.period:
        return 0.0
    evidence = job.features.columns(alphabet).period_evidence
    if evidence < -3 * CLEAR_PERIOD:
        return None
    return if_periodic + float(np.interp(evidence, (-1, 4), (AGAINST_STATISTICS, 0)))  # a few nats may be chance


class PeriodicAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        for own, alphabet in on_each_alphabet(job):
            if (odds := period_odds(job, alphabet, _FOR_A_PERIOD)) is None:
                continue
            for rank, period in enumerate(job.features.columns(alphabet).likely_periods(job.options.period), 1):
                yield Lead("periodic", ("periodic",), own, partial(_start, period), 20, odds - 1.3 * np.log(rank))


def _start(period: Period, job: Job) -> Search:
    return _rounds(period, by_annealing(job, "periodic", period))


def _rounds(period: Period, search: Search) -> Search:
    """If the best key reads well in parts that are out of step, a search with those slips runs alongside."""
    searches, latest = {period: search}, {}
    while searches:
        effort = 0.0
        for own, running in list(searches.items()):
            if (shown := next(running, None)) is None:
                del searches[own]
            else:
                latest[own], effort = shown, effort + shown.effort
        if not effort:
            return
        leader = max(latest, key=lambda own: latest[own].candidates[0].evidence)
        best = latest[leader].candidates[0]
        searches = {own: running for own, running in searches.items() if own == leader or not own.slips}
        fresh = may_have_slipped(best) and (found := _with_slips(best, period)) not in latest
        if fresh:
            searches[found] = by_annealing(best.job, "periodic", found)
        candidates = best_first(one for shown in latest.values() for one in shown.candidates)
        yield Round(candidates[: best.job.options.wanted], latest[leader].settled and not fresh, effort)


def _with_slips(best: Candidate, period: Period) -> Period:
    ciphertext, alphabet = best.job.ciphertext, best.job.model.alphabet
    stage: Any = best.stage()
    rows = np.array(
        [[alphabet.codes.get(table.get(one, ""), 0) for one in ciphertext.symbols] for table in stage.tables]
    )
    symbols = ciphertext.codes[ciphertext.codes != CLEAR].clip(0)
    moves = best.job.features.once(("moves", period[1:], len(symbols)), lambda: key_places(ciphertext, *period[1:]))
    return slipped(period, rows % len(alphabet), symbols, moves, best.job.model)
