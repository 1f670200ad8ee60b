"""The time limit of a search, together with the user's request to stop it."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from uncipher.core.setup import setup_clock


def _now() -> float:
    """Return the time in seconds on a clock that stands still during set-up."""
    return time.perf_counter() - setup_clock.seconds()


class OutOfTimeError(Exception):
    """A long step was given up because the budget was spent. The search that called it keeps its best so far."""


class Budget:
    """A budget is spent once `seconds` have passed or `stop` is set. Searches poll it every few milliseconds.

    Time that goes on set-up, such as compiling, doesn't count.
    """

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
        """Whether this budget, or one that it is a part of, has been told to stop."""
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
        """Whether a search has polled this budget, or a part of it, after its time ran out."""
        return self._ran_out.is_set()

    def part(self, reserve: float = 0.0) -> "Budget":
        """Return a budget that ends `reserve` seconds earlier, to leave time for what must follow.

        The reserve is at most an eighth of the time. Stopping the part doesn't stop the whole.
        """
        part = Budget()
        vars(part).update(vars(self))
        part._end -= min(reserve, (self._end - self._start) / 8)
        part._stops = (*self._stops, threading.Event())
        return part

    def __reduce__(self) -> tuple[type["Budget"], tuple[float]]:
        """A budget that is sent to another process holds the time that is left when it is pickled."""
        return Budget, (self.left,)

    def stop(self) -> None:
        self._stops[-1].set()

    @contextmanager
    def stopped_by_ctrl_c(self) -> Iterator[None]:
        """Make Ctrl-C stop this budget, so that the search returns its best. A second Ctrl-C interrupts as usual."""

        def handle(*_: object) -> None:
            if self.stopped:
                raise KeyboardInterrupt
            self.stop()

        in_main_thread = threading.current_thread() is threading.main_thread()
        if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
