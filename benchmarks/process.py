"""Whole processes: start-up, the first run, long texts and training. Peak memory needs a Unix."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import uncipher
from benchmarks.cases import words_of
from benchmarks.tasks import Setup

EXAMPLE = Path(__file__).parent.parent / "examples" / "cryptogram.txt"
_HEAD = "| command | target | seconds | peak MB |\n|---|---|---|---|"
# A small process starts the command, because a child's peak memory starts from its parent's.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], "wb")).returncode
if status not in (0, 1):  # 1 is the verdict `unsolved`
    sys.exit(status)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(
    arguments: Iterable[object], output: Path | str = os.devnull, **environment: str
) -> tuple[float, float, str]:
    """Run the command. Returns its seconds, its peak bytes and its notes."""
    command = [sys.executable, "-c", _MEASURE, output, sys.executable, "-m", "uncipher", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024), done.stderr


def _row(label: str, target: str, *arguments: object, runs: int = 1, **environment: str) -> str:
    figures = [measured(arguments, **environment)[:2] for _ in range(runs)]
    seconds, peak = map(statistics.median, zip(*figures, strict=True))
    return f"| {label} | {target} | {seconds:.2f} | {peak / 1e6:,.0f} |"


def report(setup: Setup) -> Iterator[str]:
    yield _HEAD
    real = setup.data / "ciphers" / "real"
    with tempfile.TemporaryDirectory() as folder:
        fresh = {"UNCIPHER_CACHE": folder, "NUMBA_CACHE_DIR": folder}
        yield _row("`solve`, a cryptogram, the first run ever", "25 s", "solve", EXAMPLE, **fresh)
        yield _row("`solve`, a cryptogram", "1.0 s, 400 MB", "solve", EXAMPLE, runs=9, **fresh)
        yield _row("`solve`, Zodiac-408, its first run", "", "solve", real / "zodiac-408.txt", **fresh)
        yield _row("`solve`, Zodiac-408", "", "solve", real / "zodiac-408.txt", runs=5, **fresh)
        yield _row("`solve`, a French Vigenère, its first run", "", "solve", real / "singh-4.txt", **fresh)
        yield _row("`solve`, a French Vigenère", "", "solve", real / "singh-4.txt", runs=5, **fresh)
        key = Path(folder) / "key.toml"
        yield _row("`encipher`", "", "encipher", EXAMPLE, "--cipher", "simple", "--key-out", key, "--force", runs=5)
        yield _row("`apply`", "", "apply", key, EXAMPLE, runs=5)
    yield _row("`--help`", "0.2 s", "--help", runs=9)


def scale(setup: Setup) -> Iterator[str]:
    sizes = (100_000, 1_000_000, 4_000_000)
    yield f"| seconds for | {' | '.join(f'{size:,} letters' for size in sizes)} | 1,000,000, whole command |"
    yield "|---" * (len(sizes) + 2) + "|"
    text = " ".join(words_of(setup.data / "corpora" / "dev" / "en.txt", "en"))
    for cipher, breaks in (("simple", True), ("simple", False), ("homophonic", False), ("vigenere", False)):
        cells = [cipher + ("" if breaks else ", no spaces")]
        for size in (1000, *sizes):
            plain = (text * (size // len(text) + 2))[: int(size * len(text) / len(text.replace(" ", "")))]
            ciphertext = uncipher.encipher(plain, cipher, word_breaks=breaks, seed=0).ciphertext
            start = time.perf_counter()
            solution = uncipher.solve(ciphertext)
            seconds = time.perf_counter() - start
            if size in sizes:
                cells.append(f"{seconds:.2f}" + " (wrong)" * (uncipher.score(solution.plaintext, plain).ser > 0))
            if size == 1_000_000:
                with tempfile.TemporaryDirectory() as folder:
                    (Path(folder) / "long.txt").write_text(ciphertext, encoding="utf-8")
                    whole = _row("", "", "solve", Path(folder) / "long.txt").split("|")
        yield f"| {' | '.join(cells)} | {whole[3].strip()} ({whole[4].strip()} MB) |"


def train(setup: Setup) -> Iterator[str]:
    yield _HEAD
    with tempfile.TemporaryDirectory() as folder:
        command = "model", "train", setup.data / "corpora" / "train" / "en", "-o", Path(folder) / "en.model"
        for options in ("--order 8 --size 20MB", "--order 8 --word-order 5"):
            yield _row(f"`model train` on 300 MB, `{options}`", "300 s, 6,000 MB", *command, *options.split())
