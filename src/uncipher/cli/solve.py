"""`uncipher solve`."""

import json
import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

import uncipher
from uncipher.cli import console
from uncipher.cli.batch import run_batch
from uncipher.cli.console import Cluster, Encoding, Json, KeyOut, Threads, note
from uncipher.core.errors import InputError
from uncipher.core.outputs import KEY, check_outputs
from uncipher.solver.options import Option, with_options

if TYPE_CHECKING:
    from uncipher import Solution

_LONG = 100_000  # characters; restoring the word breaks of more is left until --segment asks
_PREVIEW = 400  # characters of a note


def solve(
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="Or - for standard input.")] = None,
    text: console.Text = None,
    model: console.OwnModel = None,
    threads: Threads = None,
    cluster: Cluster = None,
    key_out: KeyOut = None,
    force: console.Force = False,
    as_json: Json = False,
    pages: Annotated[bool, typer.Option("--pages", help="The files are pages under one key.")] = False,
    lines: Annotated[bool, typer.Option("--lines", help="Each line is a cipher of its own.")] = False,
    segment: Annotated[bool, typer.Option("--segment", help="Print with word breaks restored.")] = False,
    encoding: Encoding = None,
    **options: Any,
) -> None:
    """Find the key and print the plaintext.

    The exit status is 0 for solved or uncertain, 1 for unsolved, and 2 for bad input.
    """
    if files and text is not None:
        raise InputError("give a FILE or --text, not both")
    if not files and text is None and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("give a FILE, or --text, or pipe the ciphertext in")
    names = files or ["-" if text is None else "--text"]
    if pages and lines:
        raise InputError("give --pages or --lines, not both")
    batch = lines or (len(names) > 1 and not pages)
    if key_out:
        if batch:
            raise InputError("--key-out saves one key; give one file, or --pages if they share a key")
        check_outputs([(key_out, KEY)], [*map(console.path_of, names), model], force)
    options |= {"model": model, "threads": threads, "cluster": cluster}
    all_candidates = options["top"] is not None
    legacy: dict[str, str] = {}  # the encoding of each file that isn't ASCII or Unicode

    def read(name: str) -> str:
        if text is not None:
            return text
        decoded = console.decode_input(name, encoding, options["lang"])
        if decoded.encoding:
            legacy[name] = decoded.encoding
            if lines and not as_json:
                note(f"{name}: read as {decoded.encoding}")
        return decoded.text

    def show(name: str, solution: "Solution") -> None:
        sources = names if not batch else [name.rpartition(":")[0] if lines else name]
        taken = " and ".join(sorted({legacy[source] for source in sources if source in legacy})) or None
        if as_json:
            console.result(json.dumps({"input": name, "encoding": taken, **solution.to_dict()}, ensure_ascii=False))
        elif lines:
            shown = [solution, *solution.alternatives] if all_candidates else [solution]
            console.result("\t".join(one.segmented if segment else one.plaintext for one in shown))
        else:
            _show(solution, segment, all_candidates, taken)

    if batch:
        raise typer.Exit(run_batch(names, read, show, lines, as_json, options))
    texts = list(map(read, names))
    with console.showing_progress() as progress:
        solution = uncipher.solve(texts, progress=progress, **options)
    show(" ".join(names), solution)
    if key_out:
        from uncipher.ciphers.key_output import save_key

        save_key(solution.key, key_out, force)
    raise typer.Exit(console.UNSOLVED if solution.verdict == "unsolved" else 0)


def _flag(option: Option) -> Any:
    names = [option.flag] if option.flag else []
    return Annotated[option.kind, typer.Option(*names, metavar=option.metavar or None, help=option.help)]


with_options(solve, _flag)


def _show(solution: "Solution", segment: bool, all_candidates: bool, encoding: str | None) -> None:
    from uncipher.study.aligned import DOUBTFUL

    if solution.verdict == "unsolved":  # nobody should take the guess for the answer
        note(_verdict_line(solution))
        for line in [*solution.notes, "the best guess, which is probably wrong:"]:
            note(line)
    if segment or not (solution.doubtful and sys.stdout.isatty()):
        console.result(solution.segmented if segment else solution.plaintext)
    else:
        _show_marked(solution)
    for other in solution.alternatives if all_candidates else []:
        console.result("\n" + (other.segmented if segment else other.plaintext))
    if solution.verdict != "unsolved":
        note(_verdict_line(solution))
    note(f"input: {solution.reading}, in {encoding}" if encoding else f"input: {solution.reading}")
    note(f"key: {solution.key}")
    if kept := [span.text for span in solution.spans if span.kind == "clear"]:
        note(f"in clear: {_shortened(' | '.join(kept))}")
    if dropped := [span.text.strip() for span in solution.spans if span.kind == "markup" and span.text.strip("\ufeff")]:
        note(f"left out: {_shortened(' | '.join(dropped))}")
    if solution.verdict == "unsolved":
        return
    if not segment and len(solution.plaintext) < _LONG and solution.segmented.split() != solution.plaintext.split():
        note(f"words: {_shortened(solution.segmented)}")
    doubts = [name for name, confidence in solution.confidence.items() if confidence < DOUBTFUL]
    if doubts and len(solution.confidence) == 1:
        note("doubtful: the key")
    elif doubts:
        what = "symbols" if solution.key.table or solution.key.tables else "places of the key"
        note(f"doubtful {what}: {_shortened(' '.join(doubts))}")
    for other in solution.alternatives if solution.verdict == "uncertain" and not all_candidates else []:
        note(f"or: {_shortened(other.segmented)}")
    for line in solution.notes:
        note(line)


def _verdict_line(solution: "Solution") -> str:
    from uncipher.text.languages import language_name

    cut = {"interrupt": ", interrupted", "time limit": ", at the time limit"}.get(solution.stopped or "", "")
    what = f"{solution.verdict}: {solution.cipher}, {language_name(solution.lang)}, {solution.seconds:.2f} s{cut}"
    return f"{what}; {solution.assurance}"


def _shortened(text: str) -> str:
    return text if len(text) <= _PREVIEW else text[:_PREVIEW] + "…"


def _show_marked(solution: "Solution") -> None:
    """Underline the doubtful letters, and colour them unless NO_COLOR is set."""
    letters = list(console.harmless(solution.plaintext.removesuffix("\n")))
    for offset in solution.doubtful:
        letters[offset] = typer.style(
            letters[offset], underline=True, fg=None if os.environ.get("NO_COLOR") else "yellow"
        )
    print("".join(letters), flush=True)
