"""Following a periodic key past the places where a letter was dropped or added."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from uncipher.attacks.tableau_problem import Scheme, TableauProblem
from uncipher.ciphers.layout import letter_numbers
from uncipher.ciphers.stage import Cipher
from uncipher.core.arrays import Ints
from uncipher.lm.model import Model
from uncipher.lm.score.tables import conditionals
from uncipher.search.periodic.slips import LONG_SLIP, find_slips
from uncipher.solver.candidate import Candidate, best_first, is_clean
from uncipher.solver.job import ROUGH_ORDER
from uncipher.study.features import Period
from uncipher.text.ciphertext import CLEAR

_SLIP = 5.0  # nats for a slip, besides saying where it is
_FEWEST_LETTERS = 60
_LETTERS_A_SLIP = 40  # a key that slips more often than this is merely wrong
_BLURRED = 2  # letters to each side of a slip that may be on its other side
_PROBES, _PROBE = 24, 120  # stretches of a long text, and their letters, by which it is checked for later slips


def slip_cost(period: Period, length: int) -> float:
    return sum(_SLIP + math.log(length) + (LONG_SLIP if abs(steps) > 1 else 0) for _, steps in period.slips)


def slipped(period: Period, rows: Ints, symbols: Ints, moves: Ints, model: Model) -> Period:
    """The period with the slips under which a key reads best. `moves` are those of the period without any."""
    table = conditionals(model, "letters", ROUGH_ORDER)
    slips = find_slips(rows, symbols, moves, table, _SLIP + math.log(len(symbols)))
    if not any(at for at, _ in slips) or len(slips) > len(symbols) / _LETTERS_A_SLIP:
        return period._replace(slips=())
    # A key that fits a later part is out of step at the start. The new search will turn it round.
    return period._replace(slips=tuple((at + 1, steps) for at, steps in slips if at))


def may_have_slipped(candidate: Candidate) -> bool:
    """A long text can read cleanly as a whole though its end is noise."""
    return candidate.length >= (_FEWEST_LETTERS if not is_clean(candidate) else 5 * _FEWEST_LETTERS)


def near_slips(period: Period, length: int) -> list[int]:
    """The positions at which it is unsure whether the key has slipped yet."""
    return [
        at for position, _ in period.slips for at in range(position - 1 - _BLURRED, position + 1) if 0 <= at < length
    ]


def follow_slips(
    problem: TableauProblem, scheme: Scheme, found: list[Candidate], search: Callable[[Scheme], list[Candidate]]
) -> list[Candidate]:
    """The candidates, and better ones if the best reads well in parts that are out of step.

    `search` finds the candidates of a scheme.
    """
    period, steady = scheme.period, scheme.period._replace(slips=())
    for _ in range(2):  # a key that was found out of step may have a wrong letter, and so misplace a slip
        if not found or period.length == 1 or not may_have_slipped(found[0]):
            break
        stage: Any = found[0].stage()
        rows, moves = problem.code[stage.rows()], problem.columns.moves(steady)
        if period == (period := slipped(steady, rows, problem.letters, moves, problem.job.model)) or not period.slips:
            break
        more = search(scheme._replace(period=period))
        found = best_first([*found, *(replace(one, suspect=near_slips(period, len(moves))) for one in more)])
    return found


def with_later_slips(problem: TableauProblem, stage: Any) -> Cipher:
    """A tableau's key with the slips in the rest of a long text, of which the search saw only the start."""
    ciphertext, job = problem.job.ciphertext, problem.job
    if len(problem.columns.head) + _PROBE > len(ciphertext) or len(rows := problem.code[stage.rows()]) == 1:
        return stage
    letters = letter_numbers("".join(ciphertext.symbols), problem.alphabet)[ciphertext.codes[ciphertext.codes != CLEAR]]
    moves, table = stage.moves(ciphertext), conditionals(job.model, "letters", ROUGH_ORDER)
    starts = np.linspace(0, max(len(letters) - _PROBE, 0), _PROBES).astype(int)
    out_of_step = [
        bool(find_slips(rows, letters[at : at + _PROBE], moves[at : at + _PROBE], table, 15)) for at in starts
    ]
    if out_of_step[0] or not any(out_of_step):  # a key that is out of step from the start is simply wrong
        return stage
    steady = replace(stage, slips=[])
    period = slipped(Period(len(rows)), rows, letters, steady.moves(ciphertext), job.model)
    return replace(stage, slips=period.fields()["slips"])
