"""Running uncipher, or any other solver, on a case."""

import re
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import uncipher
from benchmarks.cases import SOLVED, Case, letters
from uncipher.core.parallel import usable_cores
from uncipher.text.reading import Source


@dataclass(frozen=True)
class Outcome:
    case: Case
    error: float
    seconds: float
    solution: uncipher.Solution | None = None

    @property
    def solved(self) -> bool:
        return self.error <= SOLVED


class Ours:
    name = "uncipher"

    def __call__(self, case: Case, **options) -> Outcome:
        start = time.perf_counter()
        solution = uncipher.solve(case.text, **options)
        seconds = time.perf_counter() - start
        return Outcome(case, case.error(solution.plaintext), seconds, solution)


class Peer:
    """A command that prints the plaintext. If it prints `seconds=0.12` to standard error, that is its time."""

    def __init__(self, written: str, seconds: float) -> None:
        self.name, _, template = written.partition("=")
        self._template, self._seconds = shlex.split(template), seconds

    def __call__(self, case: Case, **options) -> Outcome | None:
        """None if the command fails, as it may for a kind of cipher that it doesn't know."""
        limit = options.get("time_limit", self._seconds)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "cipher.txt"
            file.write_text(_clean(case), encoding="utf-8")
            fields = {
                "file": file,
                "kind": case.kind,
                "lang": case.lang,
                "seconds": limit,
                "threads": options.get("threads", usable_cores()),
                "seed": options.get("seed", 0),
            }
            command = [part.format(**fields) for part in self._template]
            start = time.perf_counter()
            try:
                done = subprocess.run(command, capture_output=True, text=True, timeout=60 + 2 * limit, check=True)
            except subprocess.SubprocessError:
                return None
            seconds = time.perf_counter() - start
        own = re.search(r"seconds=([0-9.]+)", done.stderr)
        return Outcome(case, case.error(letters(done.stdout)), float(own[1]) if own else seconds)


def _clean(case: Case) -> str:
    """Lower-case letters and spaces if the cipher is in those, otherwise numbers: what any solver can read."""
    if re.fullmatch(r"[a-z ]+", case.text):
        return case.text
    ciphertext = next(Source(case.text).readings())[0]
    if ciphertext.format == "letters":
        return letters(case.text)
    return " ".join(map(str, ciphertext.codes + 1))
