"""A Dask cluster as one more executor, so that the work has no second code path."""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, TypeAlias

from uncipher.core.errors import InputError, check_whole
from uncipher.core.extras import require
from uncipher.core.parallel import MAX_THREADS, Setup, Threads, WorkerKilledError
from uncipher.core.setup import log, setup_clock
from uncipher.core.version import VERSION

CONNECT_SECONDS = 3.0
WORKER_SECONDS = 5.0  # to wait for the first worker
DESERTED_SECONDS = 30.0  # to wait for another, if all have gone
_PROCESS = uuid.uuid4().hex
_CONFIG = {
    "distributed.admin.large-graph-warning-threshold": "2GB",  # the scheduler holds each task, to give it out again
    "distributed.comm.timeouts.connect": CONNECT_SECONDS,
}


def _call(task: bytes, version: str) -> tuple[Any, str, float, float]:
    """On a worker. With the result go this process's name, and its set-up clock before and after."""
    if version != VERSION:
        raise InputError(f"a worker has uncipher {VERSION}, and this is {version}; install the same on all")
    before = setup_clock.seconds()
    with setup_clock.counting():
        function = pickle.loads(task)
    return function(), _PROCESS, before, setup_clock.seconds()


class Cluster(Executor):
    """The scheduler runs a lost worker's tasks again. Their set-up doesn't count against the time limit here either."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.width: int = sum(client.nthreads().values())
        self._first_clocks: dict[str, float] = {}
        self._credited, self._lock, self._closing = 0.0, threading.Lock(), threading.Event()
        self._pending: set[Future[Any]] = set()
        self._failure: InputError | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> "Future[Any]":
        task = pickle.dumps(partial(function, *arguments, **options), 5)
        future: Future[Any] = Future()
        self._pending.add(future)
        if self._failure or self._client.status != "running":
            raise self._failure or self._lost("it can no longer be reached")
        remote = self._client.submit(_call, task, VERSION, pure=False)
        future.add_done_callback(self._pending.discard)
        future.add_done_callback(lambda _: remote.release())
        remote.add_done_callback(partial(self._deliver, future))
        return future

    def _deliver(self, future: "Future[Any]", remote: Any) -> None:
        from distributed import KilledWorker

        if future.done():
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
        """Dask itself would wait for ever."""
        seen = time.monotonic()
        while not self._failure and not self._closing.wait(1):
            try:
                if self._client.nthreads(callback_timeout=DESERTED_SECONDS):
                    seen = time.monotonic()
                elif time.monotonic() - seen > DESERTED_SECONDS:
                    self._failure = self._lost("all its workers have gone")
            except Exception:
                self._failure = self._lost("it can no longer be reached")
        for future in list(self._pending) if self._failure else ():
            _fail(future, self._failure)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closing.set()


def _fail(future: "Future[Any]", error: BaseException | None) -> None:
    with suppress(InvalidStateError):
        future.set_exception(error)


Workers: TypeAlias = Threads | Cluster


@contextmanager
def workers(threads: int | None, address: str | None = None, setup: Setup | None = None) -> Iterator[Workers]:
    """Local threads, or the cluster at `address`. `setup` runs once on each of its workers, late ones too."""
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
    for chatter in map(logging.getLogger, ("distributed", "distributed.client")):
        stack.callback(chatter.setLevel, chatter.level)
        chatter.setLevel(logging.CRITICAL + 1)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise InputError(f"can't reach a Dask scheduler at {address}: {' '.join(str(error).split())}") from error
    stack.callback(_quietly, client.close, CONNECT_SECONDS)
    try:
        client.wait_for_workers(1, WORKER_SECONDS)
    except (TimeoutError, OSError) as error:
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
    log.info(f"cluster: {cluster.width} thread{'s' * (cluster.width != 1)} at {address}")
    return cluster


def _quietly(function: Callable[..., Any], *arguments: Any) -> None:
    with suppress(Exception):  # the cluster may be gone
        function(*arguments)
