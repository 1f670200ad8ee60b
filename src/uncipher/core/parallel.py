"""Work is split by mapping a plain function over an executor, and the results are taken in a fixed order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeAlias, TypeVar

from uncipher.core.errors import InputError
from uncipher.core.limits import usable_cores as usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper: TypeAlias = Callable[..., Iterator[Any]]  # `map`, or an executor's
Setup: TypeAlias = Callable[[], None]  # what another process must run before its first task

MAX_THREADS = 1024


class WorkerKilledError(InputError):
    """The process that ran a task died. The executor's other tasks go on."""

    def __init__(self, message: str = "the process that worked on this was killed, perhaps for want of memory") -> None:
        super().__init__(message)


class Threads(ThreadPoolExecutor):
    """A thread pool whose `width` says, as a Cluster's does, how many tasks it can run at once."""

    def __init__(self, threads: int | None = None) -> None:
        self.width = threads or usable_cores()
        super().__init__(self.width)


def ordered_map(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result, None, None]:
    """Like `executor.map`, but for endless or huge streams: at most `ahead` items are submitted at once."""
    if isinstance(executor, Threads) and executor.width == 1:
        yield from map(function, items)
        return
    with closing(ordered_futures(executor, function, items, ahead)) as futures:
        for _, future in futures:
            yield future.result()


def ordered_futures(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[tuple[Item, Future[Result]], None, None]:
    """Yield each item with the future of its result, in order, keeping `ahead` items submitted.

    Closing the generator cancels the tasks that it hasn't yielded.
    """
    pending: deque[tuple[Item, Future[Result]]] = deque()
    try:
        for item in items:
            pending.append((item, executor.submit(function, item)))
            if len(pending) >= ahead:
                yield pending.popleft()
        while pending:
            yield pending.popleft()
    finally:
        for _, future in pending:
            future.cancel()
