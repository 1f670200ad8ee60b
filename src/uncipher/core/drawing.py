"""Figures as files, through Matplotlib, with no window and no global state."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from uncipher.core.errors import InputError
from uncipher.core.extras import require
from uncipher.core.files import PathLike, replacing
from uncipher.core.outputs import check_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".svg", ".pdf")


def check_drawing(path: PathLike) -> None:
    """Refuse, before any long work, a figure that couldn't be made."""
    require("plot")
    check_writable(path)
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"a figure's name must end in {', '.join(_SUFFIXES)}; got {path}")


@contextmanager
def drawing(path: PathLike, width: float, height: float) -> Iterator["Figure"]:
    """Yield a figure of that size in inches, which is saved if the block succeeds."""
    check_drawing(path)
    import matplotlib
    from matplotlib.figure import Figure

    style: Any = {"text.parse_math": False, "text.usetex": False, "axes.spines.top": False, "axes.spines.right": False}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
        figure = Figure((width, height), dpi=130, layout="constrained")
        yield figure
        with replacing(path) as temporary:
            figure.savefig(temporary, format=Path(path).suffix.lower()[1:])


def label(symbol: str) -> str:
    """Return a symbol in a form that a chart can show: short, printable, and with a visible space."""
    return "".join(c if c.isprintable() else "\ufffd" for c in symbol[:12].replace(" ", "␣"))
