"""Worker processes on this machine, for work that holds the GIL or that can be stopped only by killing it."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from uncipher.core.parallel import Setup, WorkerKilledError

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # loky would take the loading of more tables for a leak, and start anew
}
_daemon_lock = threading.Lock()


class Processes(Executor):
    """`count` processes, each of which runs `setup` first. They end at shutdown, whatever they are doing.

    If a process is killed, its task fails with WorkerKilledError, another process takes its place, and the other
    tasks go on. A loky pool fails as a whole, so each process here is a pool of one, fed by a thread of its own.
    """

    def __init__(self, count: int, setup: Setup | None = None) -> None:
        from loky import ProcessPoolExecutor  # a small batch never needs it

        self._new_pool = partial(
            ProcessPoolExecutor, 1, initializer=_start_worker, initargs=(os.getpid(), setup), env=_ENVIRONMENT
        )
        self._feeders = ThreadPoolExecutor(count)
        self._pools: dict[int, Any] = {}  # by the identifier of the thread that feeds it
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> "Future[Any]":
        return self._feeders.submit(self._run, partial(function, *arguments, **options))

    def _run(self, task: Callable[[], Any]) -> Any:
        thread = threading.get_ident()
        try:
            with self._lock, _children_allowed():
                if self._closed:
                    raise CancelledError
                if thread not in self._pools:
                    self._pools[thread] = self._new_pool()
                running = self._pools[thread].submit(task)
            return running.result()
        except BrokenExecutor as error:
            with self._lock:
                self._pools.pop(thread, None)  # a broken pool cleans up after itself
            raise WorkerKilledError from error

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            self._closed = True
            pools, self._pools = self._pools, {}
        self._feeders.shutdown(wait=False, cancel_futures=True)
        for pool in pools.values():
            pool.shutdown(kill_workers=True)


@contextmanager
def _children_allowed() -> Iterator[None]:
    """Let a daemonic process, such as a worker of Dask or of `multiprocessing.Pool`, start children.

    Python forbids that lest the children outlive it. Ours don't, because they watch their parent.
    """
    with _daemon_lock:
        process = multiprocessing.current_process()
        daemon, process.daemon = process.daemon, False
        try:
            yield
        finally:
            process.daemon = daemon


def _start_worker(parent: int, setup: Setup | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    if setup:
        setup()


def _exit_with_parent(parent: int) -> None:
    """A parent that is killed can't tell its children to stop, so each child watches for that."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
