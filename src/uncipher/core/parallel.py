"""Splitting work: a plain function mapped over an executor, with the results in a fixed order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from uncipher.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper: TypeAlias = Callable[..., Iterator[Any]]  # `map`, or an executor's

MAX_THREADS = 1024


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads(ThreadPoolExecutor):
    """Like a Cluster, it says how many tasks it can run at once."""

    def __init__(self, threads: int | None = None) -> None:
        self.width = threads or usable_cores()
        super().__init__(self.width)


def ordered_map(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int, cancel: bool = True
) -> Generator[Result, None, None]:
    """Like `executor.map`, but for endless or huge streams: at most `ahead` items are in hand at once."""
    if isinstance(executor, Threads) and executor.width == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending if cancel else ():
            future.cancel()


@contextmanager
def processes(count: int, setup: Callable[[], None] | None = None) -> Iterator[Executor]:
    """Each runs `setup` first. They end with the block, whatever they are doing."""
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(
        count, initializer=_start, initargs=(os.getpid(), setup), env={"OPENBLAS_NUM_THREADS": "1"}
    )
    try:
        yield executor
    except BrokenExecutor as error:
        raise InputError("a worker process was killed, perhaps for want of memory; try fewer --threads") from error
    finally:
        executor.shutdown(kill_workers=True)


def _start(parent: int, setup: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the process that started this one
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    if setup:
        setup()


def _end_with(parent: int) -> None:
    """A parent that is killed can't say so."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
