"""The time that a search may take, and the user's wish to stop it."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from uncipher.core.setup import setup_clock


def _now() -> float:
    return time.perf_counter() - setup_clock.seconds()


class OutOfTimeError(Exception):
    """A long step was given up because the budget was spent. The search that called it keeps its best so far."""


class Budget:
    """Searches poll `spent` every few milliseconds. The clock stands still during set-up."""

    def __init__(self, seconds: float = float("inf"), stop: threading.Event | None = None) -> None:
        self._start = _now()
        self._end = self._start + seconds
        self._stops: tuple[threading.Event, ...] = (stop or threading.Event(),)
        self._ran_out = threading.Event()  # shared with all parts

    @property
    def elapsed(self) -> float:
        return _now() - self._start

    @property
    def left(self) -> float:
        return 0.0 if self.stopped else self._end - _now()

    @property
    def stopped(self) -> bool:
        return any(stop.is_set() for stop in self._stops)

    @property
    def spent(self) -> bool:
        if self.stopped:
            return True
        if _now() < self._end:
            return False
        self._ran_out.set()
        return True

    def check(self) -> None:
        """Raise OutOfTimeError if the budget is spent."""
        if self.spent:
            raise OutOfTimeError

    @property
    def cut_short(self) -> bool:
        """Whether any search has found its time up."""
        return self._ran_out.is_set()

    def part(self, reserve: float = 0.0) -> "Budget":
        """The same time less a reserve, in seconds, for what must follow. Stopping it doesn't stop the whole."""
        part = Budget()
        vars(part).update(vars(self))
        part._end -= min(reserve, (self._end - self._start) / 8)
        part._stops = (*self._stops, threading.Event())
        return part

    def __reduce__(self) -> tuple[type["Budget"], tuple[float]]:
        """Another process gets the time that is left."""
        return Budget, (self.left,)

    def stop(self) -> None:
        self._stops[-1].set()

    @contextmanager
    def stopped_by_ctrl_c(self) -> Iterator[None]:
        """Let Ctrl-C end the search in good order. A second one interrupts as usual."""

        def handle(*_: object) -> None:
            if self.stopped:
                raise KeyboardInterrupt
            self.stop()

        ours = threading.current_thread() is threading.main_thread()
        if not ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
