"""Sharing the time among the attempts, and knowing when to stop.

Every decision rests on nominal effort and on results, never on the clock, so a run that ends before its limit
repeats exactly on any number of threads.
"""

from collections.abc import Callable
from dataclasses import replace

from uncipher.core.budget import Budget
from uncipher.core.errors import MisfitError
from uncipher.solver.candidate import Candidate
from uncipher.solver.plan import FAMILIES, Attempt
from uncipher.solver.verdict import is_clean, is_convincing, is_fluent, is_promising

_WIDEN_AT = 40.0  # the priority at which other readings and languages come in
_FAVOURED = 0.1  # the handicap of a leader that shows promise
_KINDRED = 0.15  # times the handicap, for a first look in another language at what the leader is trying
_SECOND_LOOK = 8.0  # the handicap of a language whose rough first look was about the best
_SETTLED = 4.0  # times the handicap
_PATIENCE = 300.0  # effort, before a strained but settled reading is accepted
_UNLIKE_NOISE = -10.0  # nats of evidence
_SURE = 15.0  # nats
_CLOSE = 0.7  # of the leader's evidence
_LONG = 20_000  # symbols
_COMMON = ("fixed", "simple", "keyword", "homophonic")


def run(
    attempts: list[Attempt], widen: Callable[[], list[Attempt]], budget: Budget, report: Callable[[Attempt], None]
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
        owed = [one for one in live if leader and _is_owed(one, leader)]
        accepted = leader is not None and not owed and _is_acceptable(leader, attempts)
        if accepted and leader and (widened or _is_beyond_doubt(leader.candidates[0])):
            return attempts
        turn = min(owed or live, key=lambda one: _priority(one, leader), default=None)
        if not widened and not owed and (accepted or turn is None or _priority(turn, leader) > _WIDEN_AT):
            attempts, widened = attempts + widen(), True
        elif turn is None:
            return attempts
        else:
            _take_turn(turn)


def _priority(attempt: Attempt, leader: Attempt | None) -> float:
    """The least goes next."""
    handicap = attempt.handicap * (_SETTLED if attempt.settled else 1)
    if attempt is leader and attempt.evidence > 0 and not attempt.settled:
        handicap = min(handicap, _FAVOURED)
    elif leader and attempt.foreign and attempt.rounds == 1 and attempt.evidence > leader.evidence - _SURE:
        handicap = min(handicap, _SECOND_LOOK)
    elif leader and leader.settled and not attempt.rounds and _is_kindred(attempt, leader):
        handicap *= _KINDRED
    return (attempt.effort + FAMILIES[attempt.family].first_effort) * handicap


def _take_turn(attempt: Attempt) -> None:
    try:
        attempt.search = attempt.search or attempt.start()
        shown = next(attempt.search, None)
    except MisfitError as error:
        attempt.error, shown = error, None
    if shown is None:
        attempt.finished = attempt.settled = True
        return
    attempt.rounds, attempt.effort, attempt.settled = attempt.rounds + 1, attempt.effort + shown.effort, shown.settled
    candidates = [replace(one, evidence=one.evidence - attempt.prior_cost) for one in shown.candidates]
    if candidates and candidates[0].evidence >= attempt.evidence - 1e-6:
        attempt.candidates = candidates


def _is_acceptable(leader: Attempt, attempts: list[Attempt]) -> bool:
    best = leader.candidates[0]
    patience = 0 if is_fluent(best) else _PATIENCE if is_promising(best) else 4 * _PATIENCE
    if best.evidence > 0 and leader.reading.word_breaks and all(map(_is_simple_at_home, attempts)):
        patience = 0  # all that is left to try is to drop word breaks that fit
    hopeful = is_fluent(best) or best.evidence > _UNLIKE_NOISE
    return leader.settled and hopeful and sum(one.effort for one in attempts) > patience


def _is_simple_at_home(attempt: Attempt) -> bool:
    return attempt.family.startswith("simple") and not attempt.foreign


def _is_beyond_doubt(best: Candidate) -> bool:
    """Whether other readings and languages needn't even be listed."""
    return is_clean(best) or (is_convincing(best) and best.length > _LONG)


def _is_kindred(attempt: Attempt, leader: Attempt) -> bool:
    """The same cipher in another language."""
    return attempt.family == leader.family and attempt.reading is leader.reading


def _is_owed(attempt: Attempt, leader: Attempt) -> bool:
    """Whether an attempt must have a turn before the leader's reading can be accepted."""
    best = leader.candidates[0]
    if not (is_fluent(best) or is_promising(best)):
        return False
    if attempt.rounds:  # a rough first look that came close is owed a proper one
        close = attempt.evidence > min(_CLOSE * leader.evidence, leader.evidence - 10)
        return attempt.foreign and attempt.rounds == 1 and close and attempt.family != "fixed"
    sure = is_clean(best) and best.evidence > _SURE
    at_home = not (leader.foreign or leader.unlikely)
    alike = attempt.family == leader.family or (attempt.family, leader.family) == ("simple", "homophonic")
    if alike and attempt.model.lang == leader.model.lang and not attempt.unlikely:
        return True  # with accents or without; and on the likely reading, if the leader's is another
    if attempt.model is leader.model and (attempt.reading is leader.reading or not attempt.unlikely):
        if best.has_nulls and attempt.family == "homophonic with spaces":  # spaces would pass for nulls
            return True
        if sure:  # a simple key may mend a shift that is nearly right; a narrower family is the better name
            return attempt.family in FAMILIES[leader.family].checked_by
        if (
            is_convincing(best) and is_promising(best) and leader.family in ("fixed", "simple")
        ):  # a few homophones may be missing
            return attempt.family in ("fixed", "simple", "homophonic")
        return attempt.family in (*_COMMON, *FAMILIES[leader.family].checked_by) or not is_fluent(best)
    if attempt.family != leader.family or (sure and at_home):
        return False
    if attempt.reading is not leader.reading:
        breaks_in_doubt = not is_convincing(best) or attempt.reading.word_breaks == leader.reading.word_breaks
        return attempt.model is leader.model and breaks_in_doubt
    if attempt.model.lang == leader.model.lang:
        return True
    return (not at_home or not is_fluent(best)) and (attempt.family == "simple" or not attempt.model.accented)
