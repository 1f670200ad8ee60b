"""Crib dragging: for a phrase that is somewhere, a search at each place where it fits, the likeliest first."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.solver.attack import Lead, Round, Search
from uncipher.solver.candidate import Candidate, best_first, is_clean, is_fluent
from uncipher.solver.cribs import CribError, contradiction, resolve
from uncipher.solver.job import Job
from uncipher.text.alphabet import code_points
from uncipher.text.ciphertext import CLEAR

_FIRST_PLACES = 3  # that the first round tries; each later round tries three times as many
_LONG = 300  # letters; the unaided search then shows the place, unless it is of the wrong family
_MISFIT = 0.1  # what a place that contradicts the crib counts for in a round; there may be thousands of those
_MISFIT_EFFORT = 1.0
_GRACE = 40_000  # places times letters that the first language may try, whatever the time, until one fits


def with_cribs(lead: Lead) -> Search:
    """Start a lead's search under the user's cribs."""
    job = lead.job
    if not job.options.cribs or not lead.symbol_cribs:
        return lead.start(job)
    known = resolve(job.options.parsed_cribs, job.ciphertext, job.model.alphabet, lead.symbol_cribs)
    return _dragged(replace(job, known=known), lead.start)


def _dragged(job: Job, start: Callable[[Job], Search]) -> Search:
    if not job.known.phrases:
        return start(job)
    return _rounds(job, start, start(replace(job, known=replace(job.known, phrases=[]))))


def _rounds(job: Job, start: Callable[[Job], Search], unaided: Search) -> Search:
    """The search without the phrase runs alongside, and the places where it nearly has the phrase are tried first."""
    crib, letters = job.known.phrases[0]
    places = np.flatnonzero(job.ciphertext.codes != CLEAR)
    untried = np.ones(len(places) - len(letters) + 1, bool)
    matches: Ints = np.zeros(len(untried), np.int64)
    latest: dict[Search, Round] = {}
    finished: set[Search] = set()

    def out_of_time() -> bool:
        return job.budget.spent and bool(latest or job.rough or np.count_nonzero(~untried) * len(places) > _GRACE)

    for number in count():
        effort = 1.0
        if hint := next(unaided, None):
            effort += hint.effort
            matches = _matches(hint.candidates[0], places, letters) if hint.candidates else matches
        waiting = np.flatnonzero(untried)[np.argsort(-matches[untried], kind="stable")]
        obvious = not number and (matches.max() == len(letters) or len(places) > _LONG)
        room: float = 1 if obvious else _FIRST_PLACES * 3 ** min(number, 20)
        for first in waiting:
            if room <= 0 or out_of_time():
                break
            untried[first] = False
            known = job.known.with_phrase_at(places[first : first + len(letters)])
            try:
                search = _dragged(replace(job, known=known, rough=job.rough or (number > 0 and bool(latest))), start)
                latest[search] = next(search)
            except CribError:
                effort, room = effort + _MISFIT_EFFORT, room - _MISFIT
            else:
                effort, room = effort + latest[search].effort, room - 1
        if not latest:
            if not untried.any():
                raise contradiction([crib], "it fits nowhere")
            if out_of_time():
                raise contradiction([crib], "it fits none of the places that there was time to try")
            yield Round([], False, effort)
            continue
        leader = max(latest, key=lambda search: _evidence(latest[search]))
        try:
            more = next(leader, None) if number else None
        except CribError:  # with the phrase there, the next one fits nowhere
            del latest[leader]
            yield Round([], False, effort)
            continue
        if more:
            latest[leader], effort = more, effort + more.effort
        elif number:
            finished.add(leader)
        ranked = best_first(one for some in latest.values() for one in some.candidates)
        good = bool(ranked) and (is_clean(ranked[0]) or (is_fluent(ranked[0]) and ranked[0].evidence > 0))
        yield Round(ranked[: 4 * job.options.wanted], latest[leader].settled and (good or not untried.any()), effort)
        if job.budget.spent or (leader in finished and not untried.any()):
            return


def _evidence(shown: Round) -> float:
    return shown.candidates[0].evidence if shown.candidates else -np.inf


def _matches(candidate: Candidate, places: Ints, letters: str) -> Ints:
    """For each start, how many of the crib's letters the candidate already has."""
    meanings, chosen = candidate.undone().deciphered[:2]
    plain = code_points("".join(meaning[:1] or " " for meaning in meanings))[chosen[places].clip(0)]
    matches = np.zeros(len(plain) - len(letters) + 1, np.int64)
    for offset, letter in enumerate(letters):
        matches += plain[offset : offset + len(matches)] == ord(letter)
    return matches
