"""Sharing the time among the attempts, and knowing when to stop.

Every decision rests on nominal effort and on results, never on the clock, so a run that ends before its limit
repeats exactly on any number of threads.
"""

from collections.abc import Callable
from dataclasses import replace

from uncipher.core.budget import Budget
from uncipher.core.errors import InputError
from uncipher.solver.plan import Attempt
from uncipher.solver.verdict import is_clean, is_fluent, is_promising

_FIRST_LOOK = 2.0  # the effort that an attempt is charged before it starts
_FAVOURED = 0.4  # the handicap of a leader that shows promise
_PATIENCE = 600.0  # effort, before a strained but settled reading is accepted
_SURE = 15.0  # nats
_CLOSE = 0.7  # of the leader's evidence


def run(
    attempts: list[Attempt],
    widen: Callable[[], list[Attempt]],
    budget: Budget,
    report: Callable[[Attempt], None],
) -> list[Attempt]:
    """Give the attempts turns until the best reading stands. `widen` gives those that can wait."""
    attempts, widened = list(attempts), False
    while True:
        leader = max((one for one in attempts if one.candidates), key=lambda one: one.evidence, default=None)
        if leader:
            report(leader)
            if budget.spent:
                return attempts
        live = [one for one in attempts if not one.finished]
        accepted = leader is not None and _is_acceptable(leader, attempts)
        owed = [one for one in live if leader and _is_owed(one, leader)]
        if accepted and leader and not owed and (widened or is_clean(leader.candidates[0])):
            return attempts
        due = owed or live
        turn = min(due, key=lambda one: _priority(one, leader), default=None)
        if not widened and not owed and (accepted or turn is None or _priority(turn, leader) > 4 * _FIRST_LOOK):
            attempts, widened = attempts + widen(), True
        elif turn is None:
            return attempts
        else:
            _take_turn(turn)


def _priority(attempt: Attempt, leader: Attempt | None) -> float:
    handicap = attempt.handicap
    if attempt is leader and (is_promising(attempt.candidates[0]) or attempt.evidence > 0):
        handicap = min(handicap, _FAVOURED)
    return (attempt.effort + _FIRST_LOOK) * handicap * (3 if attempt.settled else 1)


def _take_turn(attempt: Attempt) -> None:
    try:
        attempt.search = attempt.search or attempt.start()
        shown = next(attempt.search, None)
    except InputError as error:
        attempt.error, shown = error, None
    if shown is None:
        attempt.finished = attempt.settled = True
        return
    attempt.rounds, attempt.effort, attempt.settled = (
        attempt.rounds + 1,
        attempt.effort + shown.effort,
        shown.settled,
    )
    candidates = [replace(one, evidence=one.evidence - attempt.prior_cost) for one in shown.candidates]
    if candidates and candidates[0].evidence >= attempt.evidence - 1e-6:
        attempt.candidates = candidates


def _is_acceptable(leader: Attempt, attempts: list[Attempt]) -> bool:
    best = leader.candidates[0]
    patient = sum(one.effort for one in attempts) > _PATIENCE
    return leader.settled and (is_fluent(best) or (is_promising(best) and patient))


def _is_owed(attempt: Attempt, leader: Attempt) -> bool:
    """Whether an attempt must have a turn before the leader's reading can be accepted."""
    best = leader.candidates[0]
    if not (is_fluent(best) or is_promising(best)):
        return False
    if attempt.rounds:
        close = attempt.evidence > min(_CLOSE * leader.evidence, leader.evidence - 10)
        return attempt.foreign and attempt.rounds == 1 and close and attempt.family != "fixed"
    sure = is_clean(best) and best.evidence > _SURE
    at_home = not (leader.foreign or leader.unlikely)
    if (attempt.reading is leader.reading and attempt.model is leader.model) or not (
        attempt.foreign or attempt.unlikely
    ):
        # A simple key would mend a shift that is nearly right, and a shift is the better name for a simple key.
        if sure:
            return {attempt.family, leader.family} <= {
                "fixed",
                "simple",
            } or attempt.handicap < leader.handicap
        return attempt.family in ("fixed", "simple", "keyword", "homophonic") or not is_fluent(best)
    if attempt.family != leader.family or (sure and at_home):
        return False
    if attempt.reading is leader.reading:
        return not at_home or not is_fluent(best)
    return attempt.model is leader.model
