"""Searches as streams of JSON lines: the reading as it improves, then the result. One that nobody reads is stopped."""

import asyncio
import json
import threading
import time
from collections.abc import AsyncGenerator, Callable
from typing import Any

import uncipher
from uncipher.web.requests import Solve

MAX_SEARCHES = 3
_TICK = 0.1  # seconds between lines
_DRAFT_SHARE = 0.1  # of the time, at most, goes on showing readings that aren't final
_PREVIEW = 300  # characters


class BusyError(Exception):
    """As many searches are running as may."""


def _reading(solution: uncipher.Solution) -> dict[str, Any]:
    """All that the page keeps of a reading. The rest follows from its key."""
    names = (
        "cipher",
        "lang",
        "score",
        "verdict",
        "probability",
        "assurance",
        "confidence",
        "doubtful",
        "guesses",
        "word_breaks",
    )
    preview = solution.segmented if len(solution.plaintext) < 10 * _PREVIEW else solution.plaintext
    return {name: getattr(solution, name) for name in names} | {
        "key": solution.key.to_dict(),
        "key_text": str(solution.key)[:_PREVIEW],
        "preview": " ".join(preview[:_PREVIEW].split()),
    }


def _shown(solution: uncipher.Solution) -> dict[str, Any]:
    result = {"readings": list(map(_reading, [solution, *solution.alternatives]))}
    facts = {"notes": solution.notes, "seconds": solution.seconds, "stopped": solution.stopped}
    return {"result": result | facts, "view": solution.aligned().to_dict()}


def _line(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")) + "\n"


class Searches:
    def __init__(self, model: uncipher.Model | None) -> None:
        self._model = model
        self._running: dict[threading.Event, str] = {}

    def stop(self, name: str) -> None:
        for stop in [stop for stop, own in self._running.items() if own == name]:
            stop.set()

    @property
    def count(self) -> int:
        return len(self._running)

    async def run(self, request: Solve) -> AsyncGenerator[str, None]:
        """Raises BusyError, if at all, before its first line. Bad input is a line."""
        if len(self._running) >= MAX_SEARCHES:
            raise BusyError(f"{MAX_SEARCHES} searches are running already; stop one, or wait")
        stop, latest = threading.Event(), [uncipher.Progress("starting")]
        self._running[stop] = request.id
        search = asyncio.get_running_loop().run_in_executor(None, self._solve, request, latest, stop)
        search.add_done_callback(lambda _: self._running.pop(stop))
        drafted: Callable[[], uncipher.Solution] | None = None
        next_draft = 0.0
        try:
            while not (await asyncio.wait([search], timeout=_TICK))[0]:
                progress, started = latest[0], time.perf_counter()
                line: dict[str, Any] = {"fraction": progress.fraction}
                if progress.best and progress.best is not drafted and started > next_draft:
                    drafted = progress.best
                    line |= await asyncio.to_thread(lambda best: _shown(best()), drafted)
                    next_draft = started + (time.perf_counter() - started) / _DRAFT_SHARE
                yield _line(line)
            yield _line(search.result())
        finally:
            stop.set()

    def _solve(self, request: Solve, latest: list[uncipher.Progress], stop: threading.Event) -> dict[str, Any]:
        try:
            solution = uncipher.solve(
                **request.model_dump(exclude={"id", "locks", "cribs"}),
                cribs=[*(lock.crib for lock in request.locks), *request.cribs],
                model=self._model,
                progress=lambda progress: latest.__setitem__(0, progress),
                stop=stop,
            )
            return {"done": True, **_shown(solution)}
        except uncipher.InputError as error:
            return {"done": True, "error": str(error)}
