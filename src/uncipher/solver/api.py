"""`solve`, the public function."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from uncipher.core.budget import Budget
from uncipher.core.cluster import Workers, workers
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.core.version import VERSION
from uncipher.lm.io.share import sharing
from uncipher.lm.model import Model, bundled_names, load_model
from uncipher.lm.score.quick_score import plainness
from uncipher.solver import plan, schedule
from uncipher.solver.candidate import Candidate
from uncipher.solver.cribs import CribError, Known
from uncipher.solver.job import Job
from uncipher.solver.options import EXACT, Options
from uncipher.solver.rank import best_solution, draft
from uncipher.solver.solution import Solution
from uncipher.study.hints import encoding_hint, statistics_hint
from uncipher.study.models import FIRST_LANGUAGE, own_model
from uncipher.text.ciphertext import PAGE_BREAK, Ciphertext
from uncipher.text.decode import check_text
from uncipher.text.reading import Source

_PROOF = {True: "proved: no key is likelier under this model", False: "not proved: a likelier key may exist"}
_FINISHING = 0.03  # seconds kept back from the search for writing out the answer


def solve(
    text: str | Sequence[str],
    *,
    cipher: str = "auto",
    lang: str = "auto",
    model: PathLike | Model | None = None,
    method: str = "auto",
    cribs: str | Iterable[str] | Mapping[str, str] | None = None,
    time_limit: float = 10.0,
    threads: int | None = None,
    seed: int = 0,
    top: int | None = None,
    format: str | None = None,
    word_breaks: bool | None = None,
    alphabet: str | None = None,
    beam: int | None = None,
    threshold: float | None = None,
    homophones: int | None = None,
    order: int | None = None,
    extension: str | None = None,
    scoring: str | None = None,
    cluster: str | None = None,
    progress: ProgressCallback = quiet,
    stop: threading.Event | None = None,
) -> Solution:
    """Read a ciphertext, or a list of pages under one key, without the key. docs/solving.md has the options.

    At the time limit, on Ctrl-C, or when `stop` is set, the best reading so far is returned, and its
    `stopped` says why. Bad input raises InputError.
    """
    options = Options.given(
        cipher=cipher,
        lang=lang,
        method=method,
        cribs=cribs,
        time_limit=time_limit,
        seed=seed,
        top=top,
        format=format,
        word_breaks=word_breaks,
        alphabet=alphabet,
        beam=beam,
        threshold=threshold,
        homophones=homophones,
        order=order,
        extension=extension,
        scoring=scoring,
    )
    own = own_model(model, lang)
    with workers(threads, cluster, sharing(own)) as executor:
        return solve_with(text, options, own, executor, progress, stop)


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
    with budget.stopped_by_ctrl_c():
        home, others = ([own], []) if own else _bundled(options.lang)
        first = home[0]
        searching = budget.part(_FINISHING)
        batches = Source(text, partial(plainness, first), options.alphabet or first.alphabet.letters).readings(
            options.format, options.word_breaks
        )
        likely = next(batches)
        base = Job(likely[0], first, "", Known(), options, searching, executor, False, {})

        def planned(readings: list[Ciphertext], model: Model) -> list[plan.Attempt]:
            jobs = (replace(base, ciphertext=reading, model=model) for reading in readings)
            return [attempt for job in jobs for attempt in plan.attempts(job, model.lang != first.lang, likely)]

        def widen() -> list[plan.Attempt]:
            if options.method in EXACT:  # each try may take all the time
                return []
            unlikely = next(batches, [])
            wider = [attempt for model in home for attempt in planned(unlikely, model)]
            for other in map(load_model, others):
                wider += planned(likely + unlikely, other)
            return wider

        drafted = lru_cache(1)(lambda candidate: partial(draft, candidate, text))

        def report(leader: plan.Attempt) -> None:
            worth_showing = leader.family != "fixed" or leader.evidence > 0  # the first look is mostly a miss
            preview = leader.candidates[0].sample * worth_showing
            best = drafted(leader.candidates[0]) if worth_showing else None
            progress(Progress("solving", min(budget.elapsed / options.time_limit, 1), preview, best))

        attempts = schedule.run([one for model in home for one in planned(likely, model)], widen, searching, report)
        stopped = "interrupt" if budget.stopped else "time limit" if searching.cut_short else None
        if not any(attempt.candidates for attempt in attempts):
            raise _refusal(attempts, options, first, "unsolved") or InputError(
                "no key was found that honours the cribs"
            )
        solution, best = best_solution(attempts, options, text)
        if stopped != "interrupt" and (error := _refusal(attempts, options, first, solution.verdict)):
            raise error
        models = [first, *{attempt.model for attempt in attempts if attempt.rounds}]
        solution = _with_notes(solution, text, likely[0], models)
        if solution.proved is not None:
            solution = replace(solution, notes=[_PROOF[solution.proved], *solution.notes])
        settings = _settings(options, best)
        return replace(solution, settings=settings, seconds=round(budget.elapsed, 4), stopped=stopped)


def _bundled(lang: str) -> tuple[list[Model], list[str]]:
    """The models to try first, and the names of the others."""
    first = FIRST_LANGUAGE if lang == "auto" else lang
    home = [name for name in bundled_names() if name.split("-")[0] == first]
    return list(map(load_model, home)), [name for name in bundled_names() if name not in home and lang == "auto"]


def _refusal(attempts: list[plan.Attempt], options: Options, first: Model, verdict: str) -> InputError | None:
    """Why the likeliest attempts couldn't be made, unless some other has made that moot."""
    main = [attempt for attempt in attempts if not attempt.foreign and not attempt.unlikely]
    errors = {attempt.family: attempt.error for attempt in main if attempt.error}
    viable = any(attempt.candidates for attempt in main)
    foreign = any(attempt.candidates and not attempt.unlikely for attempt in attempts if attempt.foreign)
    if verdict == "solved" or (verdict == "uncertain" and (foreign or viable)):
        return None
    if not main:
        letters = options.alphabet or first.alphabet.letters
        return InputError(f"the {options.cipher} cipher is written in its alphabet, {letters}, and this text isn't")
    if not viable:
        return errors.get("homophonic") or errors.get("simple") or next(iter(errors.values()), None)
    return next((errors[name] for name in ("homophonic", "simple") if isinstance(errors.get(name), CribError)), None)


def _with_notes(solution: Solution, text: str, reading: Ciphertext, models: list[Model]) -> Solution:
    if solution.verdict != "solved" and (hint := encoding_hint(text)):
        return replace(solution, verdict="unsolved", notes=[hint])
    if solution.verdict == "unsolved":
        return replace(solution, notes=[statistics_hint(reading, models)])
    if solution.key.cipher == "shift" and solution.key.shift == 0:
        return replace(solution, notes=["the text is already plain"])
    return solution


def _settings(options: Options, best: Candidate) -> dict[str, Any]:
    """Enough to repeat the run: `options` holds the arguments of `solve`."""
    given = {name: value for name, value in vars(options).items() if value is not None}
    given |= {"cribs": [crib.written for crib in options.cribs]}
    if options.time_limit == float("inf"):
        given["time_limit"] = 1e9  # JSON has no infinity
    if given.get("threshold") == float("inf"):
        given["threshold"] = 1e9
    return {
        "model": best.model.name,
        "model_digest": best.model.digest,
        "method": best.method,
        "seed": options.seed,
        "version": VERSION,
        "options": given,
    }
