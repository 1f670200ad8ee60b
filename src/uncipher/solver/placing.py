"""A crib that is somewhere in the text: a search for each place where it fits, the likeliest places first."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from uncipher.ciphers.apply import decipher
from uncipher.core.arrays import Ints
from uncipher.solver.candidate import Candidate, Round, Search
from uncipher.solver.cribs import CribError, contradiction
from uncipher.solver.job import Job
from uncipher.solver.verdict import is_clean, is_fluent
from uncipher.text.alphabet import code_points
from uncipher.text.ciphertext import CLEAR

_FIRST_PLACES = 3  # in a round; each has three times as many
_LONG = 300  # letters; the unaided search then shows the place, unless it is of the wrong family
_MISFIT = 0.1  # of a place in the round, for one that contradicts the crib; there may be thousands of those
_MISFIT_EFFORT = 1.0
_GRACE = 40_000  # places times letters that the first language may try, whatever the time, until one fits


def placing(job: Job, start: Callable[[Job], Search]) -> Search:
    if not job.known.phrases:
        return start(job)
    return _rounds(job, start, start(replace(job, known=replace(job.known, phrases=[]))))


def _rounds(job: Job, start: Callable[[Job], Search], unaided: Search) -> Search:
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
                search = placing(replace(job, known=known, rough=job.rough or (number > 0 and bool(latest))), start)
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
        ranked = sorted((one for some in latest.values() for one in some.candidates), key=lambda one: -one.evidence)
        good = bool(ranked) and (is_clean(ranked[0]) or (is_fluent(ranked[0]) and ranked[0].evidence > 0))
        yield Round(ranked[: 4 * job.options.readings], latest[leader].settled and (good or not untried.any()), effort)
        if job.budget.spent or (leader in finished and not untried.any()):
            return


def _evidence(shown: Round) -> float:
    return shown.candidates[0].evidence if shown.candidates else -np.inf


def _matches(candidate: Candidate, places: Ints, letters: str) -> Ints:
    """For each start, how many of the crib's letters the candidate already has."""
    meanings, chosen = decipher(candidate.key(), candidate.ciphertext)
    plain = code_points("".join(meaning[:1] or " " for meaning in meanings))[chosen[places].clip(0)]
    matches = np.zeros(len(plain) - len(letters) + 1, np.int64)
    for offset, letter in enumerate(letters):
        matches += plain[offset : offset + len(matches)] == ord(letter)
    return matches
