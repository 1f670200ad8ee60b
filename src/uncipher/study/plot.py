"""An Analysis as one figure."""

from typing import Any

from uncipher.core.drawing import drawing, label
from uncipher.core.files import PathLike
from uncipher.study.repeats import joined
from uncipher.text.languages import language_name

_SYMBOLS, _REPEATS = 70, 12


def draw(analysis: dict[str, Any], path: PathLike) -> None:
    """`analysis` is as `Analysis.to_dict` gives it."""
    name = language_name(analysis["lang"])
    with drawing(path, 11, 9) as figure:
        figure.suptitle(analysis["reading"])
        frequencies, periods, repeats = figure.subplots(3)

        counts = dict(analysis["counts"][:_SYMBOLS])
        frequencies.bar(
            range(len(counts)), [100 * count / analysis["length"] for count in counts.values()], label="cipher"
        )
        letters = dict(analysis["language"][:_SYMBOLS])
        frequencies.plot([100 * share for share in letters.values()], "C1.-", label=name)
        for rank, (letter, share) in enumerate(letters.items()):
            frequencies.annotate(letter, (rank, 100 * share), (0, 4), textcoords="offset points", color="C1")
        upright = max(map(len, counts)) > 1
        frequencies.set_xticks(range(len(counts)), list(map(label, counts)), fontsize=8, rotation=90 if upright else 0)
        frequencies.set(title="Frequencies, commonest first", ylabel="%")
        frequencies.legend(frameon=False)

        periods.bar(range(1, len(analysis["periods"]) + 1), analysis["periods"])
        periods.axhline(analysis["language_coincidence"], color="C1", label=name)
        periods.axhline(analysis["random_coincidence"], color="grey", linestyle=":", label="random")
        periods.set(title="Index of coincidence by period")
        periods.locator_params("x", integer=True)
        periods.legend(frameon=False, ncols=2)

        shown = analysis["repeats"][:_REPEATS]
        for row, repeat in enumerate(shown):
            repeats.plot([position + 1 for position in repeat["positions"]], [row] * len(repeat["positions"]), "C0|")
        names = [f"{joined([label(symbol) for symbol in one['symbols']])[:24]} ×{one['times']}" for one in shown]
        repeats.set_yticks(range(len(shown)), names, fontsize=8)
        repeats.set(title="Repeated sequences", xlabel="position", ylim=(len(shown), -1))
