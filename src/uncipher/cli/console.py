"""The terminal: results to standard output; notes, errors and progress to standard error."""

import io
import logging
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from uncipher.core.errors import InputError
from uncipher.core.files import STANDARD_INPUT
from uncipher.core.progress import Progress, ProgressCallback
from uncipher.core.setup import log

if TYPE_CHECKING:
    from uncipher.text.decode import Decoded

UNSOLVED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_STARTING = Progress("starting")
_QUIET_SECONDS = 1.0  # a shorter run shows no progress
_SECONDS_A_LINE = 10.0  # between lines of progress, where there is no terminal to redraw

Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoding of the files, if it isn't found by itself.")
]
Text = Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The ciphertext itself.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="How many threads to use.  [default: all cores]")]
TextsEncoding = Annotated[str | None, typer.Option(metavar="NAME", help="Of the texts.  [default: UTF-8]")]
Checkpoint = Annotated[
    str | None, typer.Option(metavar="FILE", help="Where to save the run as it goes.  [default: the cache folder]")
]
Output = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="[default: standard output]")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on a Dask cluster, such as HOST:8786.")]
Format = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="What a symbol is: letters, glyphs, signs, characters, numbers, pairs, triples or names."
    ),
]
WordBreaks = Annotated[bool | None, typer.Option(help="Whether the spaces are word breaks.")]
OwnModel = Annotated[str | None, typer.Option(metavar="FILE", help="A model of your own.")]
KeyOut = Annotated[str | None, typer.Option(metavar="FILE", help="Save the key, for `apply`.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a key, or a file that uncipher can't make again.")]


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def open_streams() -> Iterator[None]:
    """Write UTF-8 to both streams, and show the library's log as notes, for the length of the block."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    handler, level = _Notes(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
        sys.stdout.flush()
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def harmless(text: str) -> str:
    """Replace the control characters by which a user's file could drive the terminal. The length stays the same."""
    return re.sub(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]", "\ufffd", text)


def result(text: str, whole: bool = True) -> None:
    """Print to standard output. Unless the text is only part of a result, it is made to end with a line end."""
    end = "\n" if whole and not text.endswith("\n") else ""
    print(harmless(text) if sys.stdout.isatty() else text, end=end, flush=True)


def note(text: str) -> None:
    """Print one line to standard error."""
    print(harmless(" ".join(text.splitlines())), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    note(f"uncipher: {text}")


def read_input(name: str, encoding: str | None, lang: str | None = None) -> str:
    """The text of a file, or of standard input for `-`. A note names any legacy encoding that was taken."""
    from uncipher.text.decode import noted

    return noted(decode_input(name, encoding, lang), "standard input" if name == "-" else name)


def decode_input(name: str, encoding: str | None, lang: str | None) -> "Decoded":
    """As `read_input`, for a command that names the encoding in its own report."""
    from uncipher.text.decode import decode_file

    if name != "-":
        return decode_file(name, name, encoding, lang)
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return decode_file(sys.stdin.buffer, "standard input", encoding, lang)


def path_of(name: str) -> str:
    """Turn `-` into the path of standard input, so that it is decompressed and guarded as any input file is."""
    return STANDARD_INPUT if name == "-" else name


@contextmanager
def showing_progress() -> Iterator[ProgressCallback]:
    """Show the latest report once the work has taken a second: as a bar on a terminal, else as plain lines."""
    latest, done = [_STARTING], threading.Event()

    def show() -> None:
        if done.wait(_QUIET_SECONDS):
            return
        if sys.stderr.isatty():
            _draw_bar(latest, done)
        while not done.is_set():
            if latest[0] is not _STARTING:
                note(f"{latest[0].stage}... {latest[0].preview[:60]}".rstrip())
                done.wait(_SECONDS_A_LINE)
            done.wait(0.1)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield lambda progress: latest.__setitem__(0, progress)
    finally:
        done.set()
        thread.join()


def _draw_bar(latest: list[Progress], done: threading.Event) -> None:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=16),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[preview]}", style="dim", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None, preview="")
        while not done.wait(0.1):
            now = latest[0]
            bar.tasks[0].total = None if now.fraction is None else 1
            bar.update(task, description=now.stage, completed=now.fraction or 0, preview=harmless(now.preview[:40]))
