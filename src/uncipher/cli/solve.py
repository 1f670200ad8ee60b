"""`uncipher solve`."""

import json
import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

import uncipher
from uncipher.ciphers.names import CIPHERS
from uncipher.cli import console
from uncipher.cli.console import Encoding, Json, KeyOut, Threads, note
from uncipher.core.errors import InputError
from uncipher.core.files import check_output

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
    model: Annotated[str | None, _option("FILE", "A model of your own.")] = None,
    method: Annotated[str, _option("NAME", "auto, beam, anneal, em or bayes.")] = "auto",
    crib: Annotated[
        list[str] | None, _option("CRIB", "Q=R, QWBYQ=RACER, a phrase, or phrase@21. Repeatable.", "--crib")
    ] = None,
    time_limit: Annotated[float, _option("SECONDS", "The most that each search may take.")] = 10.0,
    threads: Threads = None,
    seed: Annotated[int, _option("N", "The same seed gives the same result.")] = 0,
    top: Annotated[int | None, _option("N", "Show the N best readings.")] = None,
    key_out: KeyOut = None,
    as_json: Json = False,
    pages: Annotated[bool, typer.Option("--pages", help="The files are pages under one key.")] = False,
    segment: Annotated[bool, typer.Option("--segment", help="Print with word breaks restored.")] = False,
    format: Annotated[
        str | None,
        _option("NAME", "What a symbol is: letters, glyphs, signs, characters, numbers, pairs, triples or names."),
    ] = None,
    word_breaks: Annotated[bool | None, typer.Option(help="Whether the spaces are word breaks.")] = None,
    alphabet: Annotated[str | None, _option("LETTERS", "The alphabet that a shift or keyword turns on.")] = None,
    encoding: Encoding = None,
    beam: Annotated[int | None, _option("N", "Beam search: keep N keys (histogram pruning).")] = None,
    threshold: Annotated[float | None, _option("NATS", "Beam search: keep keys this near the best.")] = None,
    homophones: Annotated[int | None, _option("N", "Beam search: at most N symbols a letter (n_max).")] = None,
    order: Annotated[int | None, _option("N", "Beam search: the order of the n-grams.")] = None,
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
    inputs = [names] if pages else [[name] for name in names]
    if key_out:
        if len(inputs) > 1:
            raise InputError("--key-out saves one key; give one file, or --pages if they share a key")
        check_output(key_out, *names, *[model] if model else [])
    status = 0
    for group in inputs:
        if len(inputs) > 1 and not as_json:
            console.result(f"==> {group[0]} <==")
        try:
            texts = [console.read_input(name, encoding) if text is None else text for name in group]
            with console.showing_progress() as progress:
                solution = uncipher.solve(
                    texts,
                    cipher=cipher,
                    lang=lang,
                    model=model,
                    method=method,
                    cribs=crib,
                    time_limit=time_limit,
                    threads=threads,
                    seed=seed,
                    top=top,
                    format=format,
                    word_breaks=word_breaks,
                    alphabet=alphabet,
                    beam=beam,
                    threshold=threshold,
                    homophones=homophones,
                    order=order,
                    extension=extension,
                    scoring=scoring,
                    progress=progress,
                )
        except InputError as error:
            if len(inputs) == 1:
                raise
            console.complain(str(error) if group[0] in str(error) else f"{group[0]}: {error}")
            if as_json:
                console.result(json.dumps({"input": group[0], "error": str(error)}, ensure_ascii=False))
            status = console.BAD_INPUT
            continue
        if as_json:
            console.result(json.dumps({"input": " ".join(group), **solution.to_dict()}, ensure_ascii=False))
        else:
            _show(solution, segment, top is not None)
        if key_out:
            solution.key.save(key_out)
        status = max(status, console.UNSOLVED * (solution.verdict == "unsolved"))
        if solution.stopped == "interrupt" and group is not inputs[-1]:
            raise typer.Exit(console.INTERRUPTED)
    raise typer.Exit(status)


def _show(solution: "Solution", segment: bool, all_readings: bool) -> None:
    from uncipher.solver.solution import DOUBTFUL
    from uncipher.text.languages import language_name

    if segment or not (solution.doubtful and sys.stdout.isatty()):
        console.result(solution.segmented if segment else solution.plaintext)
    else:
        _show_marked(solution)
    for other in solution.alternatives if all_readings else []:
        console.result("\n" + (other.segmented if segment else other.plaintext))
    cut = {"interrupt": ", interrupted", "time limit": ", at the time limit"}.get(solution.stopped or "", "")
    note(f"{solution.verdict}: {solution.cipher}, {language_name(solution.lang)}, {solution.seconds:.2f} s{cut}")
    note(f"input: {solution.reading}")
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
