"""CipherGAN on the tasks of its paper's Table 2, beside the n-gram solver; and what each departure is worth."""

import re
import tempfile
import time
from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path

import numpy as np

import uncipher
from benchmarks import codes
from benchmarks.process import measured
from benchmarks.tasks import Setup

TARGETS = {"brown-w-10": (100, 99.7), "brown-w-200": (99, 88), "brown-c": (99.8, 99.5)}  # and under Vigenère
KINDS = ("shift", "permutation", "vigenere")
SEEDS = 5
DEPARTURES = {
    "none": {},
    "samples, not all pairs": {"batch": 64},
    "samples, for ten times the steps": {"batch": 64, "steps": 4000, "check": 200},
    "the network as generator": {"generator": "network"},
    "L1 cycle loss": {"cycle": "l1", "cycle_weight": 1},
    "no curriculum": {"curriculum": 0},
    "no balance": {"balance": 0},
    "neighbours only": {"reach": 1},
    "the gradient penalty": {"penalty": 10},
    "the paper's Adam": {"rate": 2e-4, "beta1": 0, "beta2": 0.9},
    "256 wide": {"width": 256},
    "raw softmax": {"embeddings": False},
    "Transformer timing": {"timing": "transformer"},
    "no timing": {"timing": "none"},
}


def enciphered(lines: codes.Lines, kind: str, seed: int) -> codes.Lines:
    """The vocabulary's order is random. Words get random names, and characters each other's."""
    random = np.random.default_rng(seed)
    tokens = [str(token) for token in random.permutation(sorted(set(chain.from_iterable(lines))))]
    names = tokens if max(map(len, tokens)) == 1 else [f"g{n}" for n in random.permutation(len(tokens))]
    names = [str(name) for name in random.permutation(names)] if kind == "permutation" else names
    shifts = (3, 4, 5) if kind == "vigenere" else (3,)
    tables = [dict(zip(tokens, names[shift:] + names[:shift], strict=True)) for shift in shifts]
    return [[tables[i % len(tables)][token] for i, token in enumerate(line)] for line in lines]


def write(folder: Path, texts: tuple[codes.Lines, ...], as_words: bool) -> codes.Code:
    code = codes.Code(folder / "cipher.txt", folder / "corpus.txt", folder / "reference.txt")
    for path, lines in zip(code, texts, strict=True):
        path.write_text("".join(_line(line, as_words) + "\n" for line in lines), encoding="utf-8")
    return code


def _line(tokens: list[str], as_words: bool) -> str:
    return " ".join(token.replace(" ", "_") for token in tokens) if as_words else "".join(tokens)


def _accuracy(output: Path, hidden: codes.Lines, as_words: bool) -> tuple[float, float]:
    """Of the written text, with the unknown word and without."""
    text, truth = output.read_text(encoding="utf-8"), "\n".join(_line(line, as_words) for line in hidden)
    got, wanted = (np.array(one.split() if as_words else list(one.replace("\n", ""))) for one in (text, truth))
    return (got == wanted).mean(), (got == wanted)[wanted != "<unk>"].mean()


def report(setup: Setup) -> Iterator[str]:
    yield "| task | cipher | to reach | worst | without `<unk>` | best | slowest | memory | `words` | its time |"
    yield "|---" * 10 + "|"
    for (name, targets), kind in product(TARGETS.items(), KINDS):
        if not re.search(setup.only, f"{name} {kind}"):
            continue
        (hidden, plain), words, runs = codes.TEXTS[name](setup.data), name != "brown-c", []
        with tempfile.TemporaryDirectory() as folder:
            model, output = Path(folder, "model"), Path(folder, "output")
            for seed in range(max(round(SEEDS * setup.share), 1)):
                cipher = enciphered(hidden, kind, seed)
                code = write(Path(folder), (cipher, plain, hidden), words)
                train = ["gan", "train", code.cipher, "--corpus", code.corpus, "-o", model, "--seed", seed]
                seconds, peak, _ = measured([*train, "--tokens", "words" if words else "chars"])
                measured(["gan", "apply", model, code.cipher, "-o", output])
                runs.append((*_accuracy(output, hidden, words), seconds, peak))
            code = write(Path(folder), (cipher, plain, hidden), True)
            as_given = ["--tokens", "spaces", "--groups", "spaces"]
            other, _, _ = measured(["words", code.cipher, "--corpus", code.corpus, "-o", output, *as_given])
            (worst, known, _, _), (best, _, seconds, peak) = np.min(runs, 0), np.max(runs, 0)
            cells = [
                name,
                kind,
                f"{targets[kind == 'vigenere']}%",
                f"{worst:.2%}",
                f"{known:.2%}" * words,
                f"{best:.2%}",
            ]
            cells += [f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB", f"{_accuracy(output, hidden, True)[0]:.2%}"]
            yield f"| {' | '.join(cells)} | {other:.1f} s |"


def departures(setup: Setup) -> Iterator[str]:
    """One attempt of the default preset under Vigenère, with one thing at a time as the paper has it."""
    names = ("brown-w-200", "brown-c")
    yield f"| changed | {' | '.join(f'{name} | seconds' for name in names)} |\n" + "|---" * 5 + "|"
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        tasks = []
        for name, folder in zip(names, (one, other), strict=True):
            hidden, plain = codes.TEXTS[name](setup.data)
            tasks.append(write(Path(folder), (enciphered(hidden, "vigenere", 0), plain, hidden), name != "brown-c"))
        for label, changes in DEPARTURES.items():
            cells = [label]
            for code, tokens in zip(tasks, ("words", "chars"), strict=True) if re.search(setup.only, label) else ():
                started, options = time.perf_counter(), {"tokens": tokens, "settings": changes | {"attempts": 1}}
                model = uncipher.train_gan(code.cipher, code.corpus, reference=code.reference, threads=1, **options)
                cells += [f"{model.check.accuracy:.2%}", f"{time.perf_counter() - started:.0f}"]
            if cells[1:]:
                yield f"| {' | '.join(cells)} |"
