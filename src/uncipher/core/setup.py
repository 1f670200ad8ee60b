"""Set-up work (compiling, loading tables) is done once, is announced, and doesn't count as search time."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("uncipher")


class _SetupClock:
    """Measures the time during which at least one thread of this process was setting up."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._depth = 0  # how many `counting` blocks are open, in all threads
        self._since = 0.0
        self._total = 0.0

    def seconds(self) -> float:
        with self._lock:
            return self._total + (time.perf_counter() - self._since if self._depth else 0.0)

    def add(self, seconds: float) -> None:
        """Count set-up on another machine, for which this process has waited."""
        with self._lock:
            self._total += seconds

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Count the block as set-up. Blocks that overlap are counted once."""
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
    """Log why the user is waiting. Each message is logged only once in a process."""
    if message not in _announced:
        _announced.add(message)
        log.info(message)
