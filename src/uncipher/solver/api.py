"""`solve`, the public function."""

import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from uncipher.ciphers.registry import FAMILIES
from uncipher.core.budget import Budget
from uncipher.core.cluster import Workers, workers
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.core.version import VERSION
from uncipher.lm.io.share import sharing
from uncipher.lm.model import Model
from uncipher.solver import schedule
from uncipher.solver.candidate import is_fluent
from uncipher.solver.cribs import CribError
from uncipher.solver.options import Options, with_options
from uncipher.solver.plan import Attempt, Plan
from uncipher.solver.rank import Winner, best_solution, draft, winner
from uncipher.solver.solution import Solution
from uncipher.study.hints import encoding_hint, statistics_hint
from uncipher.study.models import own_model
from uncipher.text.ciphertext import PAGE_BREAK
from uncipher.text.decode import check_text

_PROOF = {True: "proved: no key is likelier under this model", False: "not proved: a likelier key may exist"}
_SURELY_PLAIN = 0.9
_FINISHING = 0.03  # seconds kept back from the search for writing out the answer


def solve(
    text: str | Sequence[str],
    *,
    model: PathLike | Model | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    progress: ProgressCallback = quiet,
    stop: threading.Event | None = None,
    **options: Any,
) -> Solution:
    """Read a ciphertext, or a list of pages under one key, without the key. docs/solving.md has the options.

    At the time limit, on Ctrl-C, or when `stop` is set, the best plaintext so far is returned, and its
    `stopped` says why. Bad input raises InputError.
    """
    checked = Options(**options)
    own = own_model(model, checked.lang)
    with workers(threads, cluster, sharing(own)) as executor:
        return solve_with(text, checked, own, executor, progress, stop)


with_options(solve)


def solve_with(
    text: str | Sequence[str],
    options: Options,
    own: Model | None,
    executor: Workers,
    progress: ProgressCallback = quiet,
    stop: threading.Event | None = None,
) -> Solution:
    pages = text if isinstance(text, list | tuple) and text else [text]
    text = PAGE_BREAK.join(page if isinstance(page, str) else check_text(page) for page in pages)
    budget = Budget(options.time_limit, stop)
    drafted = lru_cache(1)(lambda candidate: partial(draft, candidate))

    def report(leader: Attempt) -> None:
        best, done = leader.candidates[0], min(budget.elapsed / options.time_limit, 1)
        if leader.effort > 1 or leader.evidence > 0:
            progress(Progress("solving", done, best.sample, drafted(best)))
        else:  # the quickest look comes first, and is mostly a miss
            progress(Progress("solving", done))

    with budget.stopped_by_ctrl_c():
        searching = budget.part(_FINISHING)
        plan = Plan(text, options, own, searching, executor)
        attempts = schedule.run(plan, searching, report)
        stopped = "interrupt" if budget.stopped else "time limit" if searching.cut_short else None
        if not any(attempt.candidates for attempt in attempts):
            raise _refusal(plan, "unsolved") or InputError("no key was found that honours the cribs")
        won = winner(attempts)
        solution = best_solution(attempts, won)
        if stopped != "interrupt" and (error := _refusal(plan, solution.verdict)):
            raise error
        solution = _with_notes(replace(solution, stopped=stopped), won, plan)
        settings = {
            "model": won.candidate.job.model.name,
            "model_digest": won.candidate.job.model.digest,
            "method": won.candidate.method,
            "seed": options.seed,
            "version": VERSION,
            "options": options.to_dict(),
        }
        return replace(solution, settings=settings, seconds=round(budget.elapsed, 4))


def _refusal(plan: Plan, verdict: str) -> InputError | None:
    """Why the likeliest attempts couldn't be made, unless some other attempt has made that moot."""
    layer, attempts = plan.likeliest.layer, plan.attempts
    likely = [attempt for attempt in attempts if attempt.likely]
    viable = any(attempt.candidates for attempt in likely)
    foreign = any(attempt.candidates and not attempt.reading.cost for attempt in attempts if attempt.language_cost)
    if verdict == "solved" or (verdict == "uncertain" and (foreign or viable)):
        return None
    likely = [attempt for attempt in likely if attempt.reading.layer is layer]
    if not likely:
        letters, name = layer.options.alphabet or plan.models[0].alphabet.letters, (layer.stack or ["given"])[-1]
        return InputError(f"the {name} cipher is written in its alphabet, {letters}, and this text isn't")
    # The widest family's reason comes first, since it holds for the narrower ones too.
    failed = sorted((attempt for attempt in likely if attempt.error), key=_breadth, reverse=True)
    if not viable:
        return failed[0].error if failed else None
    by_symbol = (one.error for one in failed if one.lead.symbol_cribs == "everywhere" and one.family_cost < math.inf)
    return next((error for error in by_symbol if isinstance(error, CribError)), None)


def _breadth(attempt: Attempt) -> tuple[bool, int, float]:
    narrower = max((len(FAMILIES[name].narrower) for name in attempt.lead.families), default=0)
    return attempt.lead.symbol_cribs == "everywhere", narrower, -attempt.family_cost


def _with_notes(solution: Solution, won: Winner, plan: Plan) -> Solution:
    reading, notes = plan.likeliest, []
    if solution.proved is not None:
        notes.append(_PROOF[solution.proved])
    if solution.verdict != "solved" and (hint := encoding_hint(reading.source.text)):
        return replace(solution, verdict="unsolved", notes=[*notes, hint])
    if won.signs.unread:
        notes.append("runs of numbers in the text were not read, and stand as they were")
    if solution.verdict == "unsolved":
        models = [plan.models[0], *dict.fromkeys(attempt.model for attempt in plan.attempts if attempt.rounds)]
        notes.append(statistics_hint(reading.ciphertext, models, solution.stopped == "time limit"))
    elif won.undone.stage.changes_nothing and not reading.layer.outer and not won.signs.unread:
        if reading.source.division:
            notes.append("the text is plain, but for a part that wasn't read")
        elif is_fluent(won.candidate) or solution.probability > _SURELY_PLAIN:
            notes.append("the text is already plain")
        else:
            notes.append("the letters are plain, but read badly: the words may be unusual, out of order, or in code")
    return replace(solution, notes=notes)
