"""How long work tells its caller where it stands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float | None = None  # of the most that the work may take, where that is known
    preview: str = ""  # the start of the best reading so far
    best: Callable[[], Any] | None = None  # from `solve`: makes a Solution of it. A new one means a new reading


ProgressCallback: TypeAlias = Callable[[Progress], None]


def quiet(_progress: Progress) -> None:
    """The callback for a caller who gave none."""
