"""Sharing the time among the attempts, and knowing when to stop.

The next turn goes to the attempt whose effort, times the handicap that its prior gives it, is least. The search stops
when the leader is settled and reads as language, and no untried attempt has the odds to beat it.

Every decision rests on nominal effort and on results, never on the clock, so a run that ends before its limit
repeats exactly on any number of threads.
"""

import math
from collections.abc import Callable
from functools import partial

from uncipher.ciphers.registry import FAMILIES
from uncipher.core.budget import Budget
from uncipher.core.errors import MisfitError
from uncipher.solver.candidate import Candidate, is_clean, is_convincing, is_fluent, is_promising
from uncipher.solver.job import Reading
from uncipher.solver.plan import Attempt, Plan, handicap

_WIDEN_AT = 40.0  # the priority at which other readings and languages come in
_FAVOURED = 0.1  # the handicap of a leader that shows promise
_SAME_SEARCH = 0.15  # times the handicap, for a first look in another language at a search that does well
_CHEAP = 5.0  # the effort of a first look that is worth making in each language before the first language is done
_SECOND_LOOK = 8.0  # the handicap of a language whose rough first look was about the best
_SETTLED = 4.0  # times the handicap
_PATIENCE = 300.0  # the effort that is spent before a settled plaintext that reads badly is accepted
_UNLIKE_NOISE, _UNEXPLAINED = -10.0, -40.0  # nats of evidence
_SURE = 15.0  # nats
_CLOSE = 0.7  # of the leader's evidence
_LONG = 20_000  # symbols

# An untried attempt is a rival if its first turn's priority, times a factor for how it differs from the leader, is
# under a bar. The worse the leader reads, the likelier something near it is to read better, and the higher is the bar.
_NARROWER, _WIDER, _UNRELATED = 0.35, 1.0, 8.0  # for another family
_OTHER_READING, _OTHER_LANGUAGE, _LEAST_OTHER_LANGUAGE = 0.3, 0.5, 2.0
_BAR_IF_SURE, _BAR_IF_CONVINCING, _BAR_IF_FLUENT, _BAR_OTHERWISE = 6.0, 32.0, 70.0, 1500.0


def run(plan: Plan, budget: Budget, report: Callable[[Attempt], None]) -> list[Attempt]:
    """Give the attempts turns until the best candidate stands, or the time is up. Returns all the attempts."""
    while True:
        attempts = plan.attempts
        leader = max((one for one in attempts if one.candidates), key=lambda one: one.evidence, default=None)
        if leader:
            report(leader)
            if budget.spent:
                return attempts
        live = [one for one in attempts if not one.finished]
        rivals = _rivals(live, leader) if leader else []
        accepted = leader is not None and not rivals and _is_acceptable(leader, attempts)
        if accepted and leader and (plan.widened or _is_beyond_doubt(leader.candidates[0])):
            return attempts
        priority = partial(_priority, leader=leader, abroad=_worth_trying_abroad(attempts, leader))
        turn = min(rivals or live, key=priority, default=None)
        if not plan.widened and not rivals and (accepted or turn is None or priority(turn) > _WIDEN_AT):
            plan.widen()
        elif turn is None:
            return attempts
        else:
            _take_turn(turn, plan)


def _worth_trying_abroad(attempts: list[Attempt], leader: Attempt | None) -> set[tuple[str, Reading]]:
    """The searches that do about as well as any, and are settled or cheap. They may have only the wrong language."""
    return {
        (one.lead.name, one.reading)
        for one in attempts
        if leader and one.evidence > leader.evidence - _SURE
        if one.settled or (one.rounds > 1 and one.lead.first_effort <= _CHEAP)
    }


def _priority(attempt: Attempt, leader: Attempt | None, abroad: set[tuple[str, Reading]]) -> float:
    """The least goes next."""
    factor = attempt.handicap * (_SETTLED if attempt.settled else 1)
    if attempt is leader and attempt.evidence > 0 and not attempt.settled:
        factor = min(factor, _FAVOURED)
    elif leader and attempt.language_cost and attempt.rounds == 1 and attempt.evidence > leader.evidence - _SURE:
        factor = min(factor, _SECOND_LOOK)
    elif not attempt.rounds and (attempt.lead.name, attempt.reading) in abroad:
        factor *= _SAME_SEARCH
    return (attempt.effort + attempt.lead.first_effort) * factor


def _is_same_search(attempt: Attempt, leader: Attempt) -> bool:
    return attempt.lead.name == leader.lead.name and attempt.reading is leader.reading


def _take_turn(attempt: Attempt, plan: Plan) -> None:
    try:
        attempt.search = attempt.search or attempt.start()
        shown = next(attempt.search, None)
        for stage in shown.peeled if shown else ():
            plan.peel(attempt, stage)
    except MisfitError as error:
        attempt.error, shown = error, None
    if shown is None:
        attempt.finished = attempt.settled = True
        return
    attempt.rounds, attempt.effort, attempt.settled = attempt.rounds + 1, attempt.effort + shown.effort, shown.settled
    attempt.offer(shown.candidates)


def _is_acceptable(leader: Attempt, attempts: list[Attempt]) -> bool:
    """Whether the leader is settled and good enough. The worse it reads, the more is spent first on the others."""
    best = leader.candidates[0]
    fluent = is_fluent(best) and best.evidence > _UNEXPLAINED
    if not (leader.settled and (fluent or best.evidence > _UNLIKE_NOISE)):
        return False
    if fluent:
        return True
    one_family = all(one.lead.families == leader.lead.families and not one.language_cost for one in attempts)
    if one_family and best.evidence > 0 and leader.reading.ciphertext.word_breaks:
        return True  # all that is left to try is to drop word breaks that fit
    return sum(one.effort for one in attempts) > (_PATIENCE if is_promising(best) else 4 * _PATIENCE)


def _is_beyond_doubt(best: Candidate) -> bool:
    """Whether other readings and languages needn't even be listed."""
    return is_clean(best) or (is_convincing(best) and best.length > _LONG)


def _rivals(live: list[Attempt], leader: Attempt) -> list[Attempt]:
    """The attempts that have the odds to beat the leader, and so must have a turn before it is accepted."""
    best = leader.candidates[0]
    if is_clean(best) and best.evidence > _SURE:
        bar = _BAR_IF_SURE
    elif is_convincing(best) and is_promising(best):
        bar = _BAR_IF_CONVINCING
    elif is_fluent(best):
        bar = _BAR_IF_FLUENT
    elif is_promising(best):
        bar = _BAR_OTHERWISE
    else:
        return []  # it won't be accepted soon, and the priorities do better
    return [one for one in live if (_came_close(one, leader) if one.rounds else _rival_priority(one, leader) <= bar)]


def _came_close(attempt: Attempt, leader: Attempt) -> bool:
    """Whether a rough first look in another language did so well that a proper one may win."""
    if not attempt.language_cost or attempt.rounds > 1 or attempt.settled:
        return False
    close = attempt.evidence > min(_CLOSE * leader.evidence, leader.evidence - 10)
    return close and (attempt is leader or attempt.candidates[0].sample != leader.candidates[0].sample)


def _rival_priority(attempt: Attempt, leader: Attempt) -> float:
    """An untried attempt's priority as a rival. It is infinite if it differs from the leader in more than one way."""
    lead, same_lead = attempt.lead, attempt.lead.name == leader.lead.name
    priority = lead.first_effort * handicap(attempt.family_cost)
    if attempt.reading.layer is not leader.reading.layer:  # a text that was peeled from the leader's is owed a look
        return 0 if attempt.likely and attempt.source_shortfall < leader.source_shortfall else math.inf
    if attempt.model.lang != leader.model.lang:
        factor = _OTHER_LANGUAGE * handicap(attempt.language_cost - leader.language_cost)
        return priority * max(factor, _LEAST_OTHER_LANGUAGE) if _is_same_search(attempt, leader) else math.inf
    if attempt.reading is not leader.reading and attempt.reading.cost:
        factor = _OTHER_READING * handicap(attempt.reading.cost - leader.reading.cost)
        return priority * factor if same_lead and attempt.model is leader.model else math.inf
    if priority < math.inf and (same_lead or lead.name == leader.candidates[0].follow_up):
        return 0  # with accents or without, or on another likely reading
    if _is_narrower(attempt, leader):  # which is the better name for the same plaintext
        return priority * _NARROWER
    if attempt.model is not leader.model:
        return math.inf
    return priority * (_WIDER if _is_narrower(leader, attempt) else _UNRELATED)  # a wider key may mend a near miss


def _is_narrower(one: Attempt, other: Attempt) -> bool:
    return any(name in FAMILIES[wider].narrower for wider in other.lead.families for name in one.lead.families)
