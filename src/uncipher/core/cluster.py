"""A Dask cluster behind the interface of an executor, so that the same code runs work locally or remotely."""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from uncipher.core.errors import InputError, check_whole
from uncipher.core.extras import require
from uncipher.core.parallel import MAX_THREADS, Setup, Threads, WorkerKilledError
from uncipher.core.setup import log, setup_clock
from uncipher.core.version import VERSION

CONNECT_SECONDS = 3.0
WORKER_SECONDS = 5.0  # to wait for the first worker
DESERTED_SECONDS = 30.0  # to wait for another, if all have gone
PAUSED_SECONDS = 15.0  # to wait for a worker to resume, if all are paused
_PROCESS = uuid.uuid4().hex
_CONFIG = {
    "distributed.admin.large-graph-warning-threshold": "2GB",  # the scheduler holds each task, to give it out again
    "distributed.comm.timeouts.connect": CONNECT_SECONDS,
}


def _call(task: bytes, version: str) -> tuple[Any, str, float, float]:
    """Run a pickled task on a worker. Return its result, the process's name, and its set-up clock before and after."""
    if version != VERSION:
        raise InputError(f"a worker has uncipher {VERSION}, and this is {version}; install the same on all")
    before = setup_clock.seconds()
    with setup_clock.counting():
        function = pickle.loads(task)
    return function(), _PROCESS, before, setup_clock.seconds()


class _Task(NamedTuple):
    pickled: bytes
    remote: Any  # Dask's future


class Cluster(Executor):
    """Runs tasks on a Dask cluster, whose scheduler gives a lost worker's tasks to another.

    The time that workers spend on set-up is added to this process's set-up clock, so that it doesn't count against
    the time limit.
    """

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.width: int = sum(client.nthreads().values())
        self._first_clocks: dict[str, float] = {}
        self._credited = 0.0  # the longest that any worker has spent on set-up since its first task from here
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._pending: dict[Future[Any], _Task] = {}
        self._failure: InputError | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> "Future[Any]":
        pickled = pickle.dumps(partial(function, *arguments, **options), 5)
        future: Future[Any] = Future()
        future.add_done_callback(self._forget)
        with self._lock:
            if self._failure or self._client.status != "running":
                raise self._failure or self._lost("it can no longer be reached")
            self._send(future, pickled)
        return future

    def _send(self, future: "Future[Any]", pickled: bytes) -> None:
        remote = self._client.submit(_call, pickled, VERSION, pure=False)
        self._pending[future] = _Task(pickled, remote)
        remote.add_done_callback(partial(self._deliver, future))

    def _forget(self, future: "Future[Any]") -> None:
        with self._lock:
            task = self._pending.pop(future)
        task.remote.release()

    def _deliver(self, future: "Future[Any]", remote: Any) -> None:
        """Pass the outcome of Dask's future on to ours, unless that is cancelled or has been sent again since."""
        from distributed import KilledWorker

        task = self._pending.get(future)
        if task is None or task.remote.key != remote.key:
            return
        try:
            result, process, before, after = remote.result()
        except (InputError, MemoryError) as error:
            _fail(future, error)
        except KilledWorker:  # the scheduler has tried the task on several workers, and each has died
            _fail(future, WorkerKilledError())
        except BaseException as error:  # Dask's cancellations are of several kinds
            _fail(future, self._lost(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"))
        else:
            with self._lock:
                owed = max(after - self._first_clocks.setdefault(process, before) - self._credited, 0)
                self._credited += owed
            setup_clock.add(owed)
            with suppress(InvalidStateError):
                future.set_result(result)

    def _lost(self, reason: str) -> InputError:
        return InputError(f"the cluster at {self._address} failed: {reason}")

    def _watch(self) -> None:
        """Fail all tasks if no worker can run them any more, since Dask itself would wait for ever."""
        failure, last_working = None, time.monotonic()
        while not failure and not self._closing.wait(1):
            try:
                known = _known_workers(self._client)
                stalled = [address for address, worker in known.items() if _is_stalled(worker)]
                if len(stalled) < len(known):
                    self._move_tasks_from(stalled)
                    last_working = time.monotonic()
                elif time.monotonic() - last_working > (PAUSED_SECONDS if known else DESERTED_SECONDS):
                    failure = self._lost(_why_paused(known) if known else "all its workers have gone")
            except Exception:  # a broken connection surfaces as many kinds
                failure = self._lost("it can no longer be reached")
        with self._lock:
            self._failure = failure
            pending = list(self._pending)
        if failure:
            for future in pending:
                _fail(future, failure)

    def _move_tasks_from(self, stalled: list[str]) -> None:
        """Submit again the tasks that wait on these workers. Dask leaves them there, even while others are idle."""
        if not stalled:
            return
        waiting = {key for keys in self._client.processing(stalled).values() for key in keys}
        with self._lock:
            for future, task in list(self._pending.items()):
                if task.remote.key in waiting:
                    self._send(future, task.pickled)
                    task.remote.release()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closing.set()


def _known_workers(client: Any) -> dict[str, Any]:
    """Return the scheduler's description of each worker, by its address."""
    return client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=DESERTED_SECONDS)["workers"]


def _is_stalled(worker: dict[str, Any]) -> bool:
    """Dask pauses a worker that nears its memory limit. The worker finishes its running tasks, and starts no more."""
    return worker["status"] == "paused" and not worker["metrics"]["task_counts"].get("executing")


def _why_paused(known: dict[str, Any]) -> str:
    limit = max(worker["memory_limit"] or 0 for worker in known.values())
    return (
        f"all its workers are paused for want of memory, at a limit of {limit / 2**20:,.0f} MiB; "
        "restart them with a higher --memory-limit"
    )


def _fail(future: "Future[Any]", error: BaseException) -> None:
    with suppress(InvalidStateError):  # it has been cancelled
        future.set_exception(error)


Workers: TypeAlias = Threads | Cluster


@contextmanager
def workers(threads: int | None, address: str | None = None, setup: Setup | None = None) -> Iterator[Workers]:
    """Yield local threads, or the cluster at `address`. `setup` runs once on each worker, even one that joins later."""
    check_whole("threads", threads, 1, MAX_THREADS)
    with ExitStack() as stack:
        executor: Workers = Threads(threads) if address is None else _connect(address, setup, stack)
        with executor:
            yield executor


def _connect(address: str, setup: Setup | None, stack: ExitStack) -> Cluster:
    require("cluster")
    import dask
    import distributed

    from uncipher.core.plugin import RunOnce

    if not isinstance(address, str) or not address.strip():
        raise InputError("the cluster must be a scheduler's address, such as tcp://HOST:8786")
    stack.enter_context(dask.config.set(_CONFIG))
    # Dask logs a traceback for each failure that is reported here in one line, so it is silenced for the run.
    for logger in map(logging.getLogger, ("distributed", "distributed.client")):
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise InputError(f"can't reach a Dask scheduler at {address}: {' '.join(str(error).split())}") from error
    stack.callback(_quietly, client.close, CONNECT_SECONDS)
    try:
        client.wait_for_workers(1, WORKER_SECONDS)
    except (TimeoutError, OSError) as error:
        if isinstance(error, TimeoutError) and (paused := _known_workers(client)):
            raise InputError(f"the cluster at {address} can't run anything: {_why_paused(paused)}") from error
        raise InputError(f"the cluster at {address} has no workers; start some with: dask worker {address}") from error
    name = f"uncipher-{uuid.uuid4().hex}"
    stack.callback(_quietly, lambda: client.status == "running" and client.unregister_worker_plugin(name))
    try:
        client.register_plugin(RunOnce(setup), name=name)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the cluster at {address} can't run uncipher ({error}); install it on every machine"
        ) from error
    cluster = Cluster(client, address)
    log.info(f"cluster: {cluster.width} {'thread' if cluster.width == 1 else 'threads'} at {address}")
    return cluster


def _quietly(function: Callable[..., Any], *arguments: Any) -> None:
    with suppress(Exception):  # the cluster may be gone
        function(*arguments)
