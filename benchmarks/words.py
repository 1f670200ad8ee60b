"""Word codes, through the command: error rates of the text that it writes, and the whole process's time and memory."""

import re
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import codes
from benchmarks.process import measured
from benchmarks.tasks import Setup


class Row(NamedTuple):
    texts: str
    target: str = ""
    method: str = "auto"
    kind: str = "simple"
    vocabulary: int | None = None

    @property
    def label(self) -> str:
        parts = [self.texts]
        if self.kind != "simple":
            parts.append(self.kind)
        if self.vocabulary:
            parts.append(f"commonest {self.vocabulary:,}")
        return ", ".join(parts) + f" | {self.method}"


ROWS = [
    Row("small", "5% in 60 s"),
    Row("small", "11.4% in 60 s", "bayes"),
    Row("small", "12.2% in 60 s", "em"),
    Row("small", "12.2% in 60 s", "iterative-em"),
    Row("small", "", "beam"),
    Row("chat", "8% in 10 s"),
    Row("chat", "17.5% in 300 s", "bayes"),
    Row("chat", "28.2% in 300 s", "iterative-em"),
    Row("chat", "", "em"),
    Row("chat", "", "beam"),
    Row("chat", kind="homophonic"),
    Row("chat", kind="vigenere"),
    Row("brown-w-200", "0.5% in 5 s"),
    Row("brown-w-200", "0.5% in 5 s", kind="vigenere"),
    Row("brown-w-200", kind="homophonic"),
    Row("brown-halves", "27%", vocabulary=4000),
    Row("brown-halves"),
    Row("brown-shuffled", vocabulary=4000),
    Row("wiki-tenth"),
    Row("wiki", "5.96% in 600 s and 8 GB"),
    Row("wiki", "12% in 1,200 s", "beam", vocabulary=10_000),
    Row("wiki", "", "beam"),
]


def report(setup: Setup) -> Iterator[str]:
    yield (
        "| task | method | SER to reach | SER | MER | written `<?>` | SER expected | time | memory |\n"
        + "|---" * 9
        + "|"
    )
    for name, rows in groupby((row for row in ROWS if re.search(setup.only, row.label)), lambda row: row.texts):
        hidden, plain = codes.TEXTS[name](setup.data)
        for row in rows:
            with tempfile.TemporaryDirectory() as folder:
                yield from _run(row, codes.write(Path(folder), hidden, plain, row.kind), hidden)


def _run(row: Row, code: codes.Code, hidden: codes.Lines) -> Iterator[str]:
    output = code.cipher.with_name("output.txt")
    arguments = ["words", code.cipher, "--corpus", code.corpus, "-o", output, "--key-out", output.with_name("key")]
    arguments += ["--method", row.method]
    if row.vocabulary:
        arguments += ["--vocabulary", row.vocabulary]
    if row.method == "beam" and row.texts == "wiki":  # for the error rates after each stage
        arguments += ["--reference", code.reference]
    seconds, peak, notes = measured(arguments)
    period = 3 if row.kind == "vigenere" else 1
    entries, tokens, wrong, unread = {}, 0, 0, 0
    with output.open(encoding="utf-8") as written, code.cipher.open(encoding="utf-8") as cipher:
        for line, groups, truth in zip(written, cipher, hidden, strict=True):
            for place, (word, group, right) in enumerate(zip(line.split(), groups.split(), truth, strict=True)):
                entries[group, place % period] = word != right
                tokens, wrong, unread = tokens + 1, wrong + (word != right), unread + (word == "<?>")
    expected = 100 - float(notes.split("about ")[-1].split("%")[0])
    figures = [wrong / tokens, np.mean(list(entries.values())), unread / tokens]
    cells = [row.label, row.target, *(f"{figure:.2%}" for figure in figures), f"{expected:.0f}%"]
    yield f"| {' | '.join(cells)} | {seconds:.1f} s | {peak / 1e9:.2f} GB |"
    yield from (f"    {line}" for line in notes.splitlines() if ": SER " in line)
