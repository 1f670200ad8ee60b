"""The features that no other report times, through Python and the command, on a usual input and on ten times that."""

import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import uncipher
from benchmarks import codes
from benchmarks.process import measured
from benchmarks.tasks import Setup

Task = tuple[Callable[[], object], list[object]]


def _tasks(text: str, scale: int, folder: Path) -> dict[str, Task]:
    """The same work as a call, and as the command's arguments."""

    def file(name: str, content: str) -> Path:
        (folder / name).write_text(content, encoding="utf-8")
        return folder / name

    plain, short, other = text[: 100_000 * scale], text[: 300 * scale], text[-100_000 * scale :]
    cipher, key = uncipher.encipher(plain, "vigenere", "lantern")
    note = uncipher.encipher(short, "simple", seed=0).ciphertext
    plains, ciphers, notes, others = (
        file("plain", plain),
        file("cipher", cipher),
        file("note", note),
        file("other", other),
    )
    keys, model, arpa, gan, out = (folder / name for name in ("key", "model", "arpa", "gan", "out"))
    key.save(keys)
    crib = " ".join(re.findall("[a-z]+", short[-60:])[1:3])
    tasks: dict[str, Task] = {
        "`encipher`": (lambda: uncipher.encipher(plain, "homophonic"), ["encipher", plains, "--cipher", "homophonic"]),
        "`apply`": (lambda: uncipher.apply(key, cipher), ["apply", keys, ciphers]),
        "`score`": (lambda: uncipher.score(plain, plain), ["score", plains, plains]),
        "`analyze`": (lambda: uncipher.analyze(cipher), ["analyze", ciphers]),
        "`analyze --plot`": (
            lambda: uncipher.analyze(cipher).plot(f"{out}.png"),
            ["analyze", ciphers, "-o", f"{out}.png"],
        ),
        "`solve --json`": (lambda: uncipher.solve(cipher).to_dict(), ["solve", ciphers, "--json"]),
        "`model train`": (lambda: uncipher.train_model(plains, model), ["model", "train", plains, "-o", model]),
        "`model export`": (
            lambda: uncipher.export_arpa(model, arpa, unit="spaced"),
            ["model", "export", model, "--unit", "spaced", "-o", arpa],
        ),
        "`model import`": (lambda: uncipher.import_arpa(arpa, out), ["model", "import", arpa, "-o", out]),
        "`gan train`": (
            lambda: uncipher.train_gan(ciphers, others, gan),
            ["gan", "train", ciphers, "--corpus", others, "-o", gan],
        ),
        "`gan apply`": (lambda: uncipher.load_gan(gan).apply(cipher), ["gan", "apply", gan, ciphers]),
        "`solve --crib`, short": (lambda: uncipher.solve(note, cribs=crib), ["solve", notes, "--crib", crib]),
    }
    for method in ("em", "bayes"):
        options = {"method": method, "cipher": "simple", "lang": "en"}
        arguments = ["solve", notes, *(f"--{name}={value}" for name, value in options.items())]
        tasks[f"`solve --method {method}`, short"] = (
            lambda options=options: uncipher.solve(note, **options),
            arguments,
        )
    return tasks


def report(setup: Setup) -> Iterator[str]:
    text, rows = codes.read(setup.data / "corpora/brown.txt.xz"), {}
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            for label, (call, arguments) in _tasks(text, scale, Path(folder)).items():
                if scale == 1:
                    call()  # to load and compile
                start = time.perf_counter()
                call()
                inside, (whole, peak, _) = time.perf_counter() - start, measured(arguments)
                rows.setdefault(label, []).append(f"{inside:.2f} | {whole:.2f} | {peak / 1e6:,.0f}")
    yield "| feature | Python | command | MB | ten times: Python | command | MB |\n" + "|---" * 7 + "|"
    yield from (f"| {' | '.join([label, *cells])} |" for label, cells in rows.items())
