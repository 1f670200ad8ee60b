"""`uncipher analyze`."""

import json
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

import uncipher
from uncipher.cli import console
from uncipher.core.drawing import check_drawing, label
from uncipher.core.outputs import FIGURE, check_outputs

if TYPE_CHECKING:
    from uncipher import Analysis

_BAR, _SYMBOLS, _PERIODS, _POSITIONS = 24, 60, 30, 6


def analyze(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Or - for standard input.")],
    lang: Annotated[str, typer.Option(metavar="CODE", help="The language to compare with.  [default: en]")] = "auto",
    model: console.OwnModel = None,
    format: console.Format = None,
    word_breaks: console.WordBreaks = None,
    plot: Annotated[
        str | None, typer.Option("--plot", "-o", metavar="FILE", help="Draw the charts instead: .png, .svg or .pdf.")
    ] = None,
    force: console.Force = False,
    encoding: console.Encoding = None,
    as_json: console.Json = False,
) -> None:
    """Print a cipher's frequencies, its index of coincidence by period, and its repeats."""
    if plot:
        check_outputs([(plot, FIGURE)], [console.path_of(file), model], force)
        check_drawing(plot)
    text, legacy = console.decode_input(file, encoding, lang)
    analysis = uncipher.analyze(text, lang=lang, model=model, format=format, word_breaks=word_breaks)
    if plot:
        analysis.plot(plot)
        console.note(f"wrote {plot}, from {file} read as {legacy}" if legacy else f"wrote {plot}")
    if as_json:
        console.result(json.dumps({**analysis.to_dict(), "encoding": legacy}, ensure_ascii=False))
    elif not plot:
        console.result("\n".join(_lines(analysis, legacy)))


def _bar(value: float, most: float) -> str:
    return ("█" * round(_BAR * value / (most or 1))).ljust(_BAR)


def _lines(analysis: "Analysis", encoding: str | None) -> Iterator[str]:
    from uncipher.study.repeats import joined
    from uncipher.text.languages import language_name

    name, counts = language_name(analysis.lang), dict(islice(analysis.counts.items(), _SYMBOLS))
    reading = f"{analysis.reading}, in {encoding}" if encoding else analysis.reading
    yield f"{reading}; {analysis.entropy:.2f} bits a symbol"
    yield f"\nFrequencies, beside {name}"
    width = max(len(label(symbol)) for symbol in counts)
    most = max(max(counts.values()) / analysis.length, *analysis.language.values())
    for own, other in zip_longest(counts.items(), islice(analysis.language.items(), _SYMBOLS)):
        share = own[1] / analysis.length if own else 0
        left = f"{label(own[0]):<{width}} {own[1]:>9,} {share:>6.1%} {_bar(share, most)}" if own else ""
        yield (
            left.ljust(width + _BAR + 20) + (f"{other[0]} {other[1]:>6.1%} {_bar(other[1], most)}" if other else "")
        ).rstrip()
    if len(counts) < len(analysis.counts):
        yield f"and {len(analysis.counts) - len(counts):,} rarer symbols; --json lists them all"
    yield (
        f"\nIndex of coincidence by period: {name} has {analysis.language_coincidence:.4f}, "
        f"and random symbols {analysis.random_coincidence:.4f}"
    )
    for period, index in enumerate(analysis.periods[: max(_PERIODS, analysis.period or 0)], 1):
        mark = " <- stands out" * (period == analysis.period)
        yield f"{period:>2} {index:.4f} {_bar(index, max(analysis.periods))}{mark}".rstrip()
    yield "\nRepeated sequences" + ": none beyond chance" * (not analysis.repeats)
    for repeat in analysis.repeats:
        positions = ", ".join(f"{position + 1}" for position in repeat.positions[:_POSITIONS])
        spacing = f"; spacing {repeat.spacing}" * (repeat.spacing > 1)
        sequence = joined([label(symbol) for symbol in repeat.symbols])
        yield f"{sequence:<12} {repeat.times:>4} times, at {positions}{', …' * (repeat.times > _POSITIONS)}{spacing}"
