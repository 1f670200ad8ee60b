"""The training curves and the learned mapping, as one figure."""

from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from uncipher.core.drawing import drawing, label
from uncipher.core.files import PathLike
from uncipher.gan.measures import CONVERGED
from uncipher.gan.model import GanModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SYMBOLS, _PLACES = 40, 3  # the commonest symbols, at the first places
_CURVES = {
    "Convergence": {"distance": "distance", "accuracy": "accuracy", "known_accuracy": "without the unknown word"},
    "Losses": {"discriminator": "discriminators", "generator": "generators", "cycle": "cycle"},
}


def draw(model: GanModel, path: PathLike) -> None:
    places = min(len(model.symbols), _PLACES)
    with drawing(path, max(11, 6 * places), 10) as figure:
        figure.suptitle(str(model))
        above, below = figure.subfigures(2, height_ratios=(3.5, 6.5), squeeze=False).flat
        for axes, title in zip(above.subplots(1, 2), _CURVES, strict=True):
            _curves(axes, model, title)
        for place, axes in enumerate(below.subplots(1, places, squeeze=False)[0]):
            _mapping(axes, model, place)


def _curves(axes: "Axes", model: GanModel, title: str) -> None:
    start = 0
    for _, group in groupby(model.history, lambda check: check.attempt):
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


def _mapping(axes: "Axes", model: GanModel, place: int) -> None:
    symbols, readings = model.symbols[place], model.readings[place]
    rows = np.argsort(-model.counts[place, : len(symbols)], kind="stable")[:_SYMBOLS]
    columns = np.argsort(-model.counts[place] @ readings, kind="stable")[: len(rows)]
    image = axes.imshow(readings[np.ix_(rows, columns)], cmap="Blues", vmin=0, vmax=1)
    axes.set_yticks(range(len(rows)), [label(symbols[row]) for row in rows], fontsize=7)
    meanings = [label(model.meanings[column]) for column in columns]
    axes.set_xticks(range(len(columns)), meanings, fontsize=7, rotation=90 * (max(map(len, meanings)) > 1))
    at = f" at place {place + 1} of {len(model.symbols)}" * (len(model.symbols) > 1)
    axes.set(title=f"The commonest symbols{at}", xlabel="plain", ylabel="cipher")
    axes.figure.colorbar(image, ax=axes, shrink=0.6, label="probability")
