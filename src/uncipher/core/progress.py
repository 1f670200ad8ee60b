"""The reports by which a long task tells its caller how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Progress:
    """One report, which is passed to the caller's `progress` function."""

    stage: str  # what is being done, in words
    fraction: float | None = None  # the share of the time limit or of the work that is used, if that is known
    preview: str = ""  # the start of the best plaintext so far
    # Only `solve` gives this. It returns the best candidate as a Solution, and is a new function when that changes.
    best: Callable[[], Any] | None = None


ProgressCallback: TypeAlias = Callable[[Progress], None]


def quiet(_progress: Progress) -> None:
    """Ignore a report. This is the default callback."""
