"""Translation, through the command: BLEU on each task's test lines, and the time and memory of learning."""

import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import uncipher
from benchmarks.process import measured
from benchmarks.tasks import Setup

TASKS = ("es-en-small", "es-en", "fr-en")
ROWS = {
    "default": ([], (35, 29, 28)),
    "default, spelling scrambled": ([], ()),
    "em": (["--method", "em"], (16, 19.3, 17)),
    "em, whole-sentence model": (["--method", "em", "--lm", "sentence"], ()),
    "em, uniform start": (["--method", "em", "--start", "uniform"], ()),
    "bayes": (["--method", "bayes"], (12, 15.1, 15.1)),
    "bayes, uniform start": (["--method", "bayes", "--start", "uniform"], ()),
    "supervised": (["--parallel"], (58, 47, 46)),
}


def report(setup: Setup) -> Iterator[str]:
    yield (
        "| method | task | BLEU to reach | BLEU | edit distance | verdict | learning | memory | lines a second |\n"
        + "|---" * 9
        + "|"
    )
    for label, (options, targets) in ROWS.items():
        for number, task in enumerate(TASKS):
            if re.search(setup.only, f"{label} | {task}"):
                with tempfile.TemporaryDirectory() as folder:
                    cells = _run(setup.data / "translation" / task, Path(folder), options, "scrambled" in label)
                yield f"| {label} | {task} | {targets[number] if targets else ''} | {cells} |"


def scrambled(texts: list[str]) -> list[str]:
    """Respell each word, name and number with random Cyrillic letters, so that spelling can't help."""
    random, names = np.random.default_rng(0), {}

    def name(match: re.Match[str]) -> str:
        if match[0] not in names:
            names[match[0]] = "".join(map(chr, random.integers(0x430, 0x450, 8)))
        return names[match[0]]

    return [re.sub(r"\S*\w\S*", name, text) for text in texts]


def _run(task: Path, folder: Path, options: list[str], scramble: bool) -> str:
    texts = [(task / name).read_text(encoding="utf-8") for name in ("foreign.txt", "test.foreign.txt")]
    foreign, test = scrambled(texts) if scramble else texts
    (folder / "foreign.txt").write_text(foreign, encoding="utf-8")
    if options == ["--parallel"]:
        options = [*options, str(task / "parallel.tsv")]
    seconds, peak, _ = measured(
        ["translate", "learn", folder / "foreign.txt", task / "english.txt", "-o", folder / "model", *options]
    )
    translator = uncipher.load_translator(folder / "model")
    translator.translate(foreign[:100])
    start = time.perf_counter()
    output = translator.translate(test)
    speed = test.count("\n") / (time.perf_counter() - start)
    quality = uncipher.score_translation(output, (task / "test.english.txt").read_text(encoding="utf-8"))
    scores = f"{quality.bleu:.1f} | {quality.edit_distance:.1f} | `{translator.verdict}`, {translator.score:.0%}"
    return f"{scores} | {seconds:.0f} s | {peak / 1e9:.2f} GB | {speed:,.0f}"
