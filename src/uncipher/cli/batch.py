"""`uncipher solve` on many files, or on many lines."""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from itertools import tee
from typing import TYPE_CHECKING, Any

import uncipher
from uncipher.cli import console
from uncipher.core.errors import InputError
from uncipher.core.progress import Progress, quiet

if TYPE_CHECKING:
    from uncipher import Solution

Item = tuple[str, str | InputError | None]  # a name; and its text, or why there is none, or None for a blank line


def _items(names: list[str], read: Callable[[str], str], lines: bool) -> Iterator[Item]:
    for name in names:
        try:
            text = read(name)
        except InputError as error:
            yield name, error
            continue
        if not (lines and text.strip()):
            yield name, text
            continue
        for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
            yield f"{name}:{number}", line if line.strip() else None


def run_batch(
    names: list[str],
    read: Callable[[str], str],
    show: Callable[[str, "Solution"], None],
    lines: bool,
    as_json: bool,
    options: dict[str, Any],
) -> int:
    """Show each result as soon as those before it are shown, and return the exit status."""
    started, tally = time.perf_counter(), Counter[str]()
    items, ahead = tee(_items(names, read, lines))
    results = uncipher.solve_many((text for _, text in ahead if text is not None), **options)
    # Results on a terminal are their own sign of progress.
    with closing(results), nullcontext(quiet) if sys.stdout.isatty() else console.showing_progress() as progress:
        for name, text in items:
            result = None if text is None else next(results)
            if not lines and not as_json:
                console.result(f"==> {name} <==")
            if isinstance(result, InputError):
                tally["bad"] += 1
                console.complain(str(result) if result is text else f"{name}: {result}")
                if as_json:
                    console.result(json.dumps({"input": name, "error": str(result)}, ensure_ascii=False))
            elif result is not None:
                tally[result.verdict] += 1
                show(name, result)
                if lines and not as_json and result.verdict != "solved":
                    console.note(f"{name}: {result.verdict}")
                if result.stopped == "interrupt":
                    return console.INTERRUPTED
            if lines and not as_json and (result is None or isinstance(result, InputError)):
                console.result("")
            progress(Progress(f"{tally.total():,} done"))
    counts = ", ".join(f"{count:,} {kind}" for kind, count in tally.most_common())
    console.note(f"{counts}; {time.perf_counter() - started:.1f} s")
    return console.BAD_INPUT if tally["bad"] else console.UNSOLVED * bool(tally["unsolved"])
