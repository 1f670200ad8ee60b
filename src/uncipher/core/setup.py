"""Set-up work (compiling, loading tables) is done once, is announced, and doesn't count as search time."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("uncipher")


class _SetupClock:
    """The time during which at least one thread of this process was setting up."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._depth = 0
        self._since = 0.0
        self._total = 0.0

    def seconds(self) -> float:
        with self._lock:
            return self._total + (time.perf_counter() - self._since if self._depth else 0.0)

    def add(self, seconds: float) -> None:
        """Of set-up on another machine, for which this process has waited."""
        with self._lock:
            self._total += seconds

    @contextmanager
    def counting(self) -> Iterator[None]:
        self._nest(1)
        try:
            yield
        finally:
            self._nest(-1)

    def _nest(self, change: int) -> None:
        with self._lock:
            self._total, self._since = self.seconds(), time.perf_counter()
            self._depth += change


setup_clock = _SetupClock()
_announced: set[str] = set()


def announce(message: str) -> None:
    """Say, once a process, why the user is waiting."""
    if message not in _announced:
        _announced.add(message)
        log.info(message)
