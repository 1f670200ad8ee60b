"""`solve_many`: separate ciphers, on every core or on a cluster, with the results in order."""

import multiprocessing
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any, TypeAlias

from uncipher.core.cluster import Workers, workers
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.core.limits import available_memory
from uncipher.core.parallel import Threads, WorkerKilledError, ordered_futures
from uncipher.core.processes import Processes
from uncipher.lm.io.share import sharing
from uncipher.lm.model import Model
from uncipher.solver.api import solve_with
from uncipher.solver.options import Options
from uncipher.solver.solution import Solution
from uncipher.study.models import own_model

Item: TypeAlias = str | Sequence[str] | InputError
Result: TypeAlias = Solution | InputError

_WORTH_PROCESSES = 0.5  # seconds of searching; about what it takes to start them
_CHUNK_SECONDS, _MOST_CHUNK = 0.15, 64  # of one task, so that handing it over costs little
_AHEAD = 64  # tasks for each worker, so that the others go on while one has a hard cipher
_CHUNK_CHARACTERS = 1_000_000
_ONE_LANGUAGE, _ALL_TABLES = 700_000_000, 2_000_000_000  # bytes; an unsolved text is tried in every language


def solve_many(
    texts: Iterable[Item],
    *,
    model: PathLike | Model | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    **options: Any,
) -> Generator[Result, None, None]:
    """Yield for each text, in order, what `solve` would return or the InputError that it would raise.

    The options are those of `solve`, but for `progress` and `stop`. An InputError in place of a text is passed on.
    """
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InputError("solve_many takes a list of texts; for one text, use solve")
    checked = Options(**options)
    return _results(iter(texts), checked, own_model(model, checked.lang), threads, cluster)


def _results(
    texts: Iterator[Item], options: Options, own: Model | None, threads: int | None, cluster: str | None
) -> Generator[Result, None, None]:
    with workers(threads, cluster, sharing(own)) as executor:
        if cluster is not None:
            yield from _spread(texts, options, own, executor, executor.width)
            return
        # The first few run here. That is the quickest way for a small batch, and fills the caches for a large one.
        seconds = 0.0
        for text in texts:
            yield (result := _solve(text, options, own, executor))
            seconds += result.seconds if isinstance(result, Solution) else 0
            if seconds > _WORTH_PROCESSES and (width := threads or _affordable(executor.width, options)) > 1:
                more = list(islice(texts, width))
                if len(more) > 1:
                    # Short ciphers spend most of their time in Python, so threads would only take turns.
                    with Processes(len(more), sharing(own)) as pool:
                        yield from _spread(chain(more, texts), options, own, pool, len(more))
                else:
                    yield from (_solve(text, options, own, executor) for text in more)


def _affordable(cores: int, options: Options) -> int:
    """How many processes to use by default: as many as fit in memory, each with tables of its own."""
    if multiprocessing.current_process().daemon:  # this is a worker of the caller's pool, which uses the other cores
        return 1
    return min(cores, available_memory() // (_ALL_TABLES if options.lang == "auto" else _ONE_LANGUAGE))


def _solve(text: Item, options: Options, own: Model | None, executor: Workers) -> Result:
    try:
        return text if isinstance(text, InputError) else solve_with(text, options, own, executor)
    except InputError as error:
        return InputError(str(error))  # without the traceback, which holds the search
    except MemoryError:
        return InputError("there isn't enough memory for this input with these options")


def _solve_chunk(options: Options, own: Model | None, texts: list[Item]) -> list[Result]:
    with Threads(1) as executor:
        return [_solve(text, options, own, executor) for text in texts]


def _spread(
    texts: Iterator[Item], options: Options, own: Model | None, executor: Executor, width: int
) -> Iterator[Result]:
    done, seconds = 0, _CHUNK_SECONDS

    def chunks() -> Iterator[list[Item]]:
        while True:
            chunk, characters = [], 0
            for text in islice(texts, max(min(int(_CHUNK_SECONDS * done / seconds), _MOST_CHUNK), 1)):
                chunk.append(text)
                if (characters := characters + (len(text) if isinstance(text, str) else 0)) > _CHUNK_CHARACTERS:
                    break
            if not chunk:
                return
            yield chunk

    solve_chunk = partial(_solve_chunk, options, own)
    with closing(ordered_futures(executor, solve_chunk, chunks(), _AHEAD * width)) as futures:
        for chunk, future in futures:
            results: Iterable[Result]
            try:
                results = future.result()
            except WorkerKilledError:
                results = (_solve_alone(executor, solve_chunk, text) for text in chunk)
            for result in results:
                done, seconds = done + 1, seconds + (result.seconds if isinstance(result, Solution) else 0)
                yield result


def _solve_alone(executor: Executor, solve_chunk: Callable[[list[Item]], list[Result]], text: Item) -> Result:
    """Try again a text from a chunk whose worker was killed. Only a text that loses this worker too gets an error."""
    try:
        return executor.submit(solve_chunk, [text]).result()[0]
    except WorkerKilledError as error:
        return InputError(str(error))
