"""The training curves and the learned mapping, as one figure."""

from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.drawing import drawing, label
from uncipher.core.files import PathLike
from uncipher.gan.measures import CONVERGED, Check

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SYMBOLS, _PLACES = 40, 3  # the figure shows so many of the commonest symbols, at so many places of the period
# For each chart, the fields of Check that it shows, with their labels.
_CURVES = {
    "Convergence": {"distance": "distance", "accuracy": "accuracy", "known_accuracy": "without the unknown word"},
    "Losses": {"discriminator": "discriminators", "generator": "generators", "cycle": "cycle"},
}


class PlaceMapping(NamedTuple):
    """What the model learned for one place of the period."""

    symbols: list[str]
    counts: Ints  # of each symbol in the cipher bank
    probabilities: Floats  # by symbol and meaning


def draw(path: PathLike, title: str, history: list[Check], mappings: list[PlaceMapping], meanings: list[str]) -> None:
    """Save a figure with the curves above, and below them a heat map for each of the first places of the period."""
    places = min(len(mappings), _PLACES)
    with drawing(path, max(11, 6 * places), 10) as figure:
        figure.suptitle(title)
        above, below = figure.subfigures(2, height_ratios=(3.5, 6.5), squeeze=False).flat
        for axes, chart in zip(above.subplots(1, 2), _CURVES, strict=True):
            _curves(axes, history, chart)
        for place, axes in enumerate(below.subplots(1, places, squeeze=False)[0]):
            where = f" at place {place + 1} of {len(mappings)}" if len(mappings) > 1 else ""
            _heat_map(axes, mappings[place], meanings, f"The commonest symbols{where}")


def _curves(axes: "Axes", history: list[Check], title: str) -> None:
    """Draw one chart, with the attempts one after another."""
    start = 0
    for _, group in groupby(history, lambda check: check.attempt):
        checks = list(group)
        for colour, (name, shown) in enumerate(_CURVES[title].items()):
            values = np.array([getattr(check, name) for check in checks], float)
            if not np.isnan(values).all():
                steps = [start + check.step for check in checks]
                axes.plot(steps, values, ".-", color=f"C{colour}", label=None if start else shown)
        start += checks[-1].step
    if title == "Convergence":
        axes.axhline(CONVERGED, color="C0", linestyle=":", label="converged below this")
        axes.set_ylim(bottom=0)
    axes.set(title=title, xlabel="steps, through all attempts")
    axes.legend(frameon=False)


def _heat_map(axes: "Axes", mapping: PlaceMapping, meanings: list[str], title: str) -> None:
    """Rows and columns are in order of frequency, so a one-to-one key that has been learned shows as a diagonal."""
    symbols, counts, probabilities = mapping
    rows = np.argsort(-counts[: len(symbols)], kind="stable")[:_SYMBOLS]
    columns = np.argsort(-counts @ probabilities, kind="stable")[: len(rows)]
    image = axes.imshow(probabilities[np.ix_(rows, columns)], cmap="Blues", vmin=0, vmax=1)
    axes.set_yticks(range(len(rows)), [label(symbols[row]) for row in rows], fontsize=7)
    labels = [label(meanings[column]) for column in columns]
    axes.set_xticks(range(len(columns)), labels, fontsize=7, rotation=90 if max(map(len, labels)) > 1 else 0)
    axes.set(title=title, xlabel="plain", ylabel="cipher")
    axes.figure.colorbar(image, ax=axes, shrink=0.6, label="probability")
