"""`uncipher solve`."""

import json
import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

import uncipher
from uncipher.ciphers.names import CIPHERS
from uncipher.cli import console
from uncipher.cli.batch import run_batch
from uncipher.cli.console import Cluster, Encoding, Json, KeyOut, Threads, note
from uncipher.core.errors import InputError
from uncipher.core.outputs import KEY, check_outputs

if TYPE_CHECKING:
    from uncipher import Solution

_LONG = 100_000  # characters; restoring the word breaks of more is left until --segment asks
_PREVIEW = 400  # characters of a note


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def solve(
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="Or - for standard input.")] = None,
    text: Annotated[str | None, _option("TEXT", "The ciphertext itself.", "--text")] = None,
    cipher: Annotated[str, _option("NAME", f"auto, {', '.join(CIPHERS)}.")] = "auto",
    lang: Annotated[str, _option("CODE", "The plaintext's language; see `model list`.")] = "auto",
    model: console.OwnModel = None,
    method: Annotated[str, _option("NAME", "auto, beam, anneal, em, bayes, astar or ilp.")] = "auto",
    crib: Annotated[
        list[str] | None, _option("CRIB", "Q=R, QWBYQ=RACER, a phrase, or phrase@21. Repeatable.", "--crib")
    ] = None,
    time_limit: Annotated[float, _option("SECONDS", "The most that each search may take.")] = 10.0,
    threads: Threads = None,
    cluster: Cluster = None,
    seed: Annotated[int, _option("N", "The same seed gives the same result.")] = 0,
    top: Annotated[int | None, _option("N", "Show the N best readings.")] = None,
    key_out: KeyOut = None,
    force: console.Force = False,
    as_json: Json = False,
    pages: Annotated[bool, typer.Option("--pages", help="The files are pages under one key.")] = False,
    lines: Annotated[bool, typer.Option("--lines", help="Each line is a cipher of its own.")] = False,
    segment: Annotated[bool, typer.Option("--segment", help="Print with word breaks restored.")] = False,
    format: console.Format = None,
    word_breaks: console.WordBreaks = None,
    alphabet: Annotated[str | None, _option("LETTERS", "The alphabet that a shift or keyword turns on.")] = None,
    encoding: Encoding = None,
    beam: Annotated[int | None, _option("N", "Beam search: keep N keys (histogram pruning).")] = None,
    threshold: Annotated[float | None, _option("NATS", "Beam search: keep keys this near the best.")] = None,
    homophones: Annotated[int | None, _option("N", "Beam search: at most N symbols a letter (n_max).")] = None,
    order: Annotated[int | None, _option("N", "The order of the n-grams, for a method that has one.")] = None,
    extension: Annotated[str | None, _option("NAME", "Beam search: searched, frequency or ngrams.")] = None,
    scoring: Annotated[str | None, _option("NAME", "Beam search: full, or paper for Nuhn et al. 2013.")] = None,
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
    options: dict[str, Any] = {
        "cipher": cipher,
        "lang": lang,
        "model": model,
        "method": method,
        "cribs": crib,
        "time_limit": time_limit,
        "threads": threads,
        "cluster": cluster,
        "seed": seed,
        "top": top,
        "format": format,
        "word_breaks": word_breaks,
        "alphabet": alphabet,
        "beam": beam,
        "threshold": threshold,
        "homophones": homophones,
        "order": order,
        "extension": extension,
        "scoring": scoring,
    }

    legacy: dict[str, str] = {}  # the encoding of each file that isn't ASCII or Unicode

    def read(name: str) -> str:
        if text is not None:
            return text
        decoded = console.decode_input(name, encoding, lang)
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
            readings = [solution, *solution.alternatives * (top is not None)]
            console.result("\t".join(one.segmented if segment else one.plaintext for one in readings))
        else:
            _show(solution, segment, top is not None, taken)

    if batch:
        raise typer.Exit(run_batch(names, read, show, lines, as_json, options))
    texts = list(map(read, names))
    with console.showing_progress() as progress:
        solution = uncipher.solve(texts, progress=progress, **options)
    show(" ".join(names), solution)
    if key_out:
        from uncipher.ciphers.key_output import save_key

        save_key(solution.key, key_out, force)
    raise typer.Exit(console.UNSOLVED * (solution.verdict == "unsolved"))


def _show(solution: "Solution", segment: bool, all_readings: bool, encoding: str | None) -> None:
    from uncipher.study.aligned import DOUBTFUL
    from uncipher.text.languages import language_name

    if segment or not (solution.doubtful and sys.stdout.isatty()):
        console.result(solution.segmented if segment else solution.plaintext)
    else:
        _show_marked(solution)
    for other in solution.alternatives if all_readings else []:
        console.result("\n" + (other.segmented if segment else other.plaintext))
    cut = {"interrupt": ", interrupted", "time limit": ", at the time limit"}.get(solution.stopped or "", "")
    note(f"{solution.verdict}: {solution.cipher}, {language_name(solution.lang)}, {solution.seconds:.2f} s{cut}")
    note(f"input: {solution.reading}, in {encoding}" if encoding else f"input: {solution.reading}")
    note(f"key: {_shortened(str(solution.key))}")
    if solution.verdict != "unsolved":
        if not segment and len(solution.plaintext) < _LONG and solution.segmented.split() != solution.plaintext.split():
            note(f"words: {_shortened(solution.segmented)}")
        if doubts := [name for name, confidence in solution.confidence.items() if confidence < DOUBTFUL]:
            what = "places of the key" if solution.key.keyword else "symbols"
            note(
                f"doubtful {what}: {_shortened(' '.join(doubts))}"
                if len(solution.confidence) > 1
                else "doubtful: the key"
            )
    for other in solution.alternatives if solution.verdict == "uncertain" and not all_readings else []:
        note(f"or: {_shortened(other.segmented)}")
    for line in solution.notes:
        note(line)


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
