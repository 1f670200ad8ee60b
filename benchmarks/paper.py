"""Table 1, Figure 3 and Table 2 of Nuhn, Schamper & Ney 2013, under their scoring and ours, beside their numbers.

`--only` picks cells by their labels, which look like "Table 1, paper, order 3, beam 1000", "Table 1, A*", "Figure 3"
and "Table 2, full, order 6, beam 10000". Every cipher is solved on one thread, as in the paper.
"""

import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import uncipher
from benchmarks.cases import Case, enciphered, letters, real
from benchmarks.tasks import Setup
from uncipher.core.drawing import drawing

FIGURE = Path(__file__).parent.parent / "docs" / "error-by-length.png"
CIPHERS = 50
PROOF_SECONDS, FIGURE_SECONDS = 5, 1  # the limits for A* in Table 1, and for A* and the default search in Figure 3
ZODIAC_SECONDS = 600  # of CPU time, for all of Table 2
SCORINGS = ("paper", "full")
# The published SER in percent. Table 1 is by order and beam, and Table 2 by beam and order.
TABLE_1 = {
    3: {10: 25.27, 100: 6.95, 1000: 3.06, 10_000: 1.42, 100_000: 1.31},
    4: {10: 48.19, 100: 14.41, 1000: 3.42, 10_000: 1.00, 100_000: 0.06},
    5: {10: 60.13, 100: 29.02, 1000: 8.47, 10_000: 0.06, 100_000: 0.06},
    6: {10: 64.77, 100: 33.38, 1000: 10.08, 10_000: 1.28, 100_000: 0.05},
}
TABLE_1_ASTAR = 1.31  # under trigrams
TABLE_2 = {
    100: dict.fromkeys((4, 5, 6)),  # the paper has no beam this narrow
    1000: dict.fromkeys((4, 5, 6)),
    10_000: {4: 67.16, 5: 96.57, 6: 84.80},
    100_000: {4: 61.52, 5: 5.39, 6: 94.61},
    1_000_000: {4: 34.80, 5: 3.19, 6: 2.70},
    10_000_000: {4: 16.18, 5: 3.19, 6: 1.96},
}
FIGURE_3 = {"3-grams, A*": 38.3, "6-grams": 4.1}  # at length 32, the only points that the paper's text gives
LENGTHS = (2, 4, 8, 16, 32, 64, 128, 256)
_CRYPTOGRAM = {"cipher": "simple", "format": "letters", "word_breaks": True, "time_limit": 3600}
_ZODIAC = {"cipher": "homophonic", "format": "signs", "homophones": 8, "time_limit": 3600}
_NOT_RUN = "| |"


class _Run(NamedTuple):
    case: Case
    solution: uncipher.Solution
    cpu_seconds: float


def report(setup: Setup) -> Iterator[str]:
    uncipher.solve("qeb zxq pxq", lang="en", order=6, beam=10, **_CRYPTOGRAM)  # so that no cell pays for loading
    for name, part in {"Table 1": _table_1, "Figure 3": _figure_3, "Table 2": _table_2}.items():
        for number, row in enumerate(part(setup)):
            if number == 0:
                yield f"\n{name}\n\n{_figure_head() if part is _figure_3 else _table_head()}"
            yield row


def _cryptograms(setup: Setup, length: int) -> list[Case]:
    plains = setup.passages(length, CIPHERS, True)
    return [enciphered(plain, "simple", seed) for seed, plain in enumerate(plains) if len(set(letters(plain))) > 1]


def _run(case: Case, **options) -> _Run:
    start = time.process_time()
    solution = uncipher.solve(case.text, lang="en", threads=1, **options)
    return _Run(case, solution, time.process_time() - start)


def _cell(runs: list[_Run]) -> str:
    """The mean SER, MER and CPU seconds, as three columns."""
    scores = [uncipher.score(run.solution.plaintext, run.case.plain, run.case.text) for run in runs]
    ser, mer = np.mean([[score.ser, score.mer] for score in scores], 0)
    return f"{ser:.2%} | {mer:.2%} | {np.mean([run.cpu_seconds for run in runs]):.2f}"


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _table_head() -> str:
    scorings = (f"`{name}`: SER | MER | CPU seconds" for name in SCORINGS)
    return _row("order", "beam", "published SER", *scorings) + "\n" + "|---" * 9 + "|"


def _figure_head() -> str:
    return _row("SER at length", *LENGTHS, "published, 32") + "\n" + "|---" * (len(LENGTHS) + 2) + "|"


def _chosen(setup: Setup, table: str, order: int, beam: int) -> list[str]:
    """The scorings that `--only` asks for in one row of a table."""
    return [name for name in SCORINGS if re.search(setup.only, f"{table}, {name}, order {order}, beam {beam}")]


def _table_1(setup: Setup) -> Iterator[str]:
    cases = _cryptograms(setup, 128)
    for order, row in TABLE_1.items():
        for beam, published in row.items():
            cells = {
                name: _cell([_run(case, order=order, beam=beam, scoring=name, **_CRYPTOGRAM) for case in cases])
                for name in _chosen(setup, "Table 1", order, beam)
            }
            if cells:
                yield _row(order, f"{beam:,}", f"{published:.2f}%", *(cells.get(name, _NOT_RUN) for name in SCORINGS))
    if re.search(setup.only, "Table 1, A*"):
        options = _CRYPTOGRAM | {"order": 3, "method": "astar", "time_limit": PROOF_SECONDS}
        runs = [_run(case, **options) for case in cases]
        proved = f"A*, {sum(run.solution.proved for run in runs)} of {len(runs)} proved"
        yield _row(3, proved, f"{TABLE_1_ASTAR:.2f}%", _cell(runs), _NOT_RUN)


def _figure_3(setup: Setup) -> Iterator[str]:
    if not re.search(setup.only, "Figure 3"):
        return
    lines = {
        f"{order}-grams, A*": {"order": order, "method": "astar", "time_limit": FIGURE_SECONDS} for order in (2, 3)
    }
    lines |= {f"{order}-grams": {"order": order, "beam": 100_000, "scoring": "paper"} for order in (4, 5, 6)}
    lines["ours, by default"] = {"time_limit": FIGURE_SECONDS}
    with drawing(FIGURE, 7, 4.2) as figure:
        axes = figure.subplots()
        for label, options in lines.items():
            means, margins = zip(*(_point(setup, length, options) for length in LENGTHS), strict=True)
            colour = axes.errorbar(LENGTHS, means, margins, label=label, marker=".", capsize=2)[0].get_color()
            if published := FIGURE_3.get(label):
                axes.plot(32, published, "x", color=colour, markersize=9, label=f"{label}, published")
            yield _row(label, *(f"{mean:.2f}%" for mean in means), f"{published}%" if published else "")
        axes.set(xscale="log", xlabel="characters", ylabel="SER, %", ylim=(0, 100))
        axes.set_xticks(LENGTHS, map(str, LENGTHS))
        axes.minorticks_off()
        axes.legend(frameon=False)


def _point(setup: Setup, length: int, options: dict) -> tuple[float, float]:
    """The mean SER in percent on cryptograms of one length, and the margin of its 95% confidence interval."""
    runs = [_run(case, **_CRYPTOGRAM | options) for case in _cryptograms(setup, length)]
    errors = [100 * run.case.error(run.solution.plaintext) for run in runs]
    return np.mean(errors), 1.96 * np.std(errors) / len(errors) ** 0.5


def _table_2(setup: Setup) -> Iterator[str]:
    """A cell is run only if it should fit in the time that is left. SER counts all 408 letters, as in the paper."""
    case, left = real(setup.data)["zodiac-408"], ZODIAC_SECONDS
    expected_seconds = Counter()  # for the next beam of each order and scoring, which is ten times as wide
    for beam, row in TABLE_2.items():
        for order, published in row.items():
            cells = {}
            for name in _chosen(setup, "Table 2", order, beam):
                if expected_seconds[order, name] <= left:
                    run = _run(case, order=order, beam=beam, scoring=name, **_ZODIAC)
                    expected_seconds[order, name], left = 11 * run.cpu_seconds, left - run.cpu_seconds
                    cells[name] = _cell([run])
            if cells:
                shown = f"{published:.2f}%" if published else ""
                yield _row(order, f"{beam:,}", shown, *(cells.get(name, _NOT_RUN) for name in SCORINGS))
