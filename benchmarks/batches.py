"""A large batch; and each task that a cluster can take, here and on a cluster of as many cores on this machine."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import codes
from benchmarks.cases import enciphered, real
from benchmarks.process import measured
from benchmarks.tasks import Setup
from uncipher.core.parallel import usable_cores


def report(setup: Setup) -> Iterator[str]:
    from benchmarks.dask import Dask

    yield "| task | target | here | on a cluster | result |\n" + "|---" * 5 + "|"
    with tempfile.TemporaryDirectory() as name, Dask(folder := Path(name)) as dask:
        dask.add_workers(usable_cores())
        cases = [enciphered(plain, "simple", i) for i, plain in enumerate(setup.passages(100, 10_000, True))]
        (folder / "many.txt").write_text("".join(case.text + "\n" for case in cases))
        (folder / "one.txt").write_text(real(setup.data)["zodiac-340-untransposed"].text)
        code = codes.write(folder, *codes.TEXTS["wiki-tenth"](setup.data))
        known = ["--lang", "en", "--json"]
        tasks = {
            "10,000 cryptograms of 100 letters": [
                "solve",
                folder / "many.txt",
                "--lines",
                "--cipher",
                "simple",
                *known,
            ],
            "Zodiac-340, untransposed": ["solve", folder / "one.txt", "--cipher", "homophonic", *known],
            "`model train` on 8 MB": ["model", "train", code.corpus, "-o", folder / "model"],
            "`words` on a tenth of `wiki`": ["words", code.cipher, "--corpus", code.corpus, "--vocabulary", 2000],
        }
        measured([*tasks["Zodiac-340, untransposed"], "--cluster", dask.address])  # the workers load their code
        for label, arguments in tasks.items():
            if re.search(setup.only, label):
                outputs = folder / "here", folder / "there"
                here = measured(arguments, outputs[0])[0]
                there = measured([*arguments, "--cluster", dask.address], outputs[1])[0]
                texts = [_plaintexts(output, "--json" in arguments) for output in outputs]
                same = sum(a == b for a, b in zip(*texts, strict=True))
                result = f"{same:,} of {len(texts[0]):,} lines the same" * bool(texts[0])
                if batch := "--lines" in arguments:
                    result += (
                        f"; SER {np.mean([case.error(text) for case, text in zip(cases, texts[0], strict=True)]):.2%}"
                    )
                yield f"| {label} | {'60 s' * batch} | {here:.1f} s | {there:.1f} s | {result} |"


def _plaintexts(output: Path, as_json: bool) -> list[str]:
    lines = output.read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["plaintext"] for line in lines] if as_json else lines
