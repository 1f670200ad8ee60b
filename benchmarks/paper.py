"""Table 1, Figure 3 and Table 2 of Nuhn, Schamper & Ney 2013, under their scoring and ours, beside their numbers."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import uncipher
from benchmarks.cases import Case, enciphered, letters, real
from benchmarks.tasks import Setup
from uncipher.core.drawing import drawing

FIGURE = Path(__file__).parent.parent / "docs" / "error-by-length.png"
CIPHERS, PROOF_SECONDS, ZODIAC_SECONDS = 50, 5, 600
# The paper names the order by n-grams only for the Zodiac, but its figures for cryptograms fit that order far better.
SCORINGS = {"paper": {"scoring": "paper", "extension": "ngrams"}, "full": {"scoring": "full"}}
# SER in percent, by order and beam.
TABLE_1 = {
    3: {10: 25.27, 100: 6.95, 1000: 3.06, 10_000: 1.42, 100_000: 1.31, None: 1.31},
    4: {10: 48.19, 100: 14.41, 1000: 3.42, 10_000: 1.00, 100_000: 0.06},
    5: {10: 60.13, 100: 29.02, 1000: 8.47, 10_000: 0.06, 100_000: 0.06},
    6: {10: 64.77, 100: 33.38, 1000: 10.08, 10_000: 1.28, 100_000: 0.05},
}
TABLE_2 = {
    10_000: {4: 67.16, 5: 96.57, 6: 84.80},
    100_000: {4: 61.52, 5: 5.39, 6: 94.61},
    1_000_000: {4: 34.80, 5: 3.19, 6: 2.70},
    10_000_000: {4: 16.18, 5: 3.19, 6: 1.96},
}
FIGURE_3 = {"3-grams, A*": 38.3, "6-grams": 4.1}  # at 32, the only points that its text gives
LENGTHS = (2, 4, 8, 16, 32, 64, 128, 256)
_PROOF = {"method": "astar", "time_limit": PROOF_SECONDS}


def report(setup: Setup) -> Iterator[str]:
    for name, part in {"Table 1": _table_1, "Figure 3": _figure_3, "Table 2": _table_2}.items():
        if re.search(setup.only, name):
            yield f"\n{name}\n"
            yield from part(setup)


def _cryptograms(setup: Setup, length: int) -> list[Case]:
    plains = setup.passages(length, CIPHERS, True)
    return [enciphered(plain, "simple", seed) for seed, plain in enumerate(plains) if len(set(letters(plain))) > 1]


def _solved(cases: list[Case], **options) -> list[uncipher.Solution]:
    """Each on one thread, as in the paper."""
    given = {"cipher": "simple", "lang": "en", "format": "letters", "word_breaks": True, "time_limit": 3600}
    return list(uncipher.solve_many([case.text for case in cases], **given | options))


def _cell(cases: list[Case], solutions: list[uncipher.Solution]) -> str:
    scores = [uncipher.score(one.plaintext, case.plain, case.text) for case, one in zip(cases, solutions, strict=True)]
    ser, mer = np.mean([[score.ser, score.mer] for score in scores], 0)
    return f"{ser:.2%} | {mer:.2%} | {np.mean([one.seconds for one in solutions]):.2f}"


def _head() -> str:
    columns = ["order", "beam", "published SER", *(f"`{name}`: SER | MER | seconds" for name in SCORINGS)]
    return f"| {' | '.join(columns)} |\n" + "|---" * 9 + "|"


def _table_1(setup: Setup) -> Iterator[str]:
    cases = _cryptograms(setup, 128)
    yield _head()
    for order, row in TABLE_1.items():
        for beam, published in row.items():
            if beam:
                cells = [_cell(cases, _solved(cases, order=order, beam=beam, **SCORINGS[name])) for name in SCORINGS]
                yield f"| {order} | {beam:,} | {published:.2f}% | {' | '.join(cells)} |"
            else:
                solutions = _solved(cases, order=order, **_PROOF)
                proved = f"A*, {sum(one.proved for one in solutions)} of {len(cases)} proved"
                yield f"| {order} | {proved} | {published:.2f}% | {_cell(cases, solutions)} | | | |"


def _figure_3(setup: Setup) -> Iterator[str]:
    rows = {f"{order}-grams, A*": {"order": order, **_PROOF} for order in (2, 3)}
    rows |= {f"{order}-grams": {"order": order, "beam": 100_000, **SCORINGS["paper"]} for order in (4, 5, 6)}
    rows["ours, by default"] = {"time_limit": 1}
    yield (f"| SER at length | {' | '.join(map(str, LENGTHS))} | published, 32 |\n" + "|---" * (len(LENGTHS) + 2) + "|")
    with drawing(FIGURE, 7, 4.2) as figure:
        axes = figure.subplots()
        for label, options in rows.items():
            errors = [
                [100 * case.error(one.plaintext) for case, one in zip(cases, _solved(cases, **options), strict=True)]
                for cases in (_cryptograms(setup, length) for length in LENGTHS)
            ]
            means, margins = list(map(np.mean, errors)), [1.96 * np.std(some) / len(some) ** 0.5 for some in errors]
            colour = axes.errorbar(LENGTHS, means, margins, label=label, marker=".", capsize=2)[0].get_color()
            if published := FIGURE_3.get(label):
                axes.plot(32, published, "x", color=colour, markersize=9, label=f"{label}, published")
            cells = [label, *(f"{mean:.2f}%" for mean in means), f"{published}%" * bool(published)]
            yield f"| {' | '.join(cells)} |"
        axes.set(xscale="log", xlabel="characters", ylabel="SER, %", ylim=(0, 100))
        axes.set_xticks(LENGTHS, map(str, LENGTHS))
        axes.minorticks_off()
        axes.legend(frameon=False)


def _table_2(setup: Setup) -> Iterator[str]:
    """Each wider beam is tried if it should fit in what is left of the time. SER counts all 408 letters."""
    case, left, last = real(setup.data)["zodiac-408"], ZODIAC_SECONDS, {}
    yield _head()
    for beam, row in TABLE_2.items():
        for order, published in row.items():
            cells = []
            for name in SCORINGS:
                if 11 * last.get((order, name), 0) > left:
                    cells.append("| |")
                    last[order, name] = np.inf
                    continue
                options = {"order": order, "beam": beam, "homophones": 8, "time_limit": left, **SCORINGS[name]}
                solution = uncipher.solve(case.text, cipher="homophonic", lang="en", format="signs", **options)
                last[order, name], left = solution.seconds, max(left - solution.seconds, 1)
                cells.append("| |" if solution.stopped else _cell([case], [solution]))
            yield f"| {order} | {beam:,} | {published:.2f}% | {' | '.join(cells)} |"
