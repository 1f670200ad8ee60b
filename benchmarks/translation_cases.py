"""Pairs of texts from which a translator learns well, badly or not at all, for fitting and checking its confidence.

The Spanish and German cases are for fitting. The French and Swahili ones are only reported.
"""

import re
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import codes

METHODS = {
    "auto": {},
    "em": {"method": "em"},
    "em-sentence": {"method": "em", "lm": "sentence"},
    "em-uniform": {"method": "em", "start": "uniform"},
    "bayes": {"method": "bayes"},
    "bayes-uniform": {"method": "bayes", "start": "uniform"},
    "supervised": {"method": "supervised"},
}
INVENTED_WORDS = {"invented": 3000, "invented-small": 200}  # the vocabularies of languages that mean nothing


class Case(NamedTuple):
    """`change` is what is done to the foreign text, and `subject` says where the English text is from."""

    task: str
    method: str
    words: int  # of the foreign text, at most
    change: str = "none"
    subject: str = "same"
    scrambled: bool = False  # whether each foreign word is spelled with random letters
    ratio: float = 1.0  # of the English text's length to the foreign text's

    @property
    def name(self) -> str:
        return "_".join(map(str, self))


class Texts(NamedTuple):
    foreign: list[str]
    english: list[str]
    parallel: list[tuple[str, str]]
    true_words: dict[str, str]  # for each scrambled word, the word that it stands for


def _sentence_cases(task: str) -> list[Case]:
    """Cases of short everyday sentences."""
    rows = [
        ("auto", 300),
        ("auto", 1500),
        ("auto", 4000, "none", "same", True),
        ("auto", 8000),
        ("auto", 14_000, "none", "same", True),
        ("auto", 30_000),
        ("auto", 3000, "none", "same", False, 10),
        ("auto", 15_000, "shuffled"),
        ("auto", 2000, "shuffled"),
        ("auto", 10_000, "invented"),
        ("auto", 12_000, "reversed", "same", True),
        ("auto", 15_000, "none", "bible"),
        ("em", 3000),
        ("em", 20_000, "none", "same", True),
        ("em", 60_000, "none", "same", True),
        ("em", 50_000, "none", "same", False, 0.1),
        ("em", 60_000, "shuffled"),
        ("em", 40_000, "jumbled"),
        ("em", 40_000, "invented"),
        ("em", 40_000, "none", "news"),
        ("em", 40_000, "none", "novels", True),
        ("em-sentence", 10_000),
        ("em-uniform", 10_000),
        ("bayes", 6000, "none", "same", True),
        ("bayes", 30_000),
        ("bayes", 10_000, "shuffled", "same", True),
        ("bayes-uniform", 20_000),
        ("supervised", 500),
        ("supervised", 4000, "none", "same", True),
        ("supervised", 30_000),
        ("supervised", 10_000, "none", "news", False, 5),
        ("supervised", 2000, "misaligned"),
        ("supervised", 30_000, "misaligned"),
    ]
    return [Case(task, *row) for row in rows]


def _bible_cases(task: str) -> list[Case]:
    """Cases of long sentences in running text."""
    rows = [
        ("auto", 6000),
        ("auto", 20_000),
        ("auto", 100_000),
        ("auto", 12_000, "none", "other", True),
        ("em", 100_000, "none", "same", True),
        ("em", 35_000),
        ("em", 100_000, "none", "other"),
        ("em", 30_000, "shuffled"),
        ("em", 30_000, "none", "sentences"),
        ("bayes", 15_000),
        ("supervised", 3000),
        ("supervised", 30_000),
        ("supervised", 20_000, "misaligned"),
    ]
    return [Case(task, *row) for row in rows]


FITTED = [
    *_sentence_cases("es-en"),
    *_bible_cases("de-en-bible"),
    Case("es-en-small", "auto", 40_000),
    Case("es-en-small", "auto", 6000, scrambled=True),
    Case("es-en-small", "auto", 2000),
    Case("es-en-small", "auto", 40_000, "shuffled"),
    Case("es-en-small", "em", 12_000, "reversed"),
    Case("es-en-small", "em-uniform", 40_000),
    Case("es-en-small", "auto", 12_000),
    Case("es-en-small", "em", 20_000, scrambled=True),
    Case("es-en-small", "em", 40_000),
    Case("es-en-small", "bayes", 40_000),
    Case("es-en-small", "em", 40_000, "shuffled", scrambled=True),
    Case("es-en-small", "em", 30_000, "invented"),
    Case("es-en-small", "em", 10_000, "invented-small"),
    Case("es-en-small", "bayes", 20_000, "invented-small"),
    Case("es-en", "supervised", 200_000),
    Case("es-en", "auto", 100_000),
    Case("es-en", "bayes", 200_000, scrambled=True),
    Case("es-en", "em", 500_000),
    Case("es-en", "em", 200_000, "shuffled"),
    Case("es-en", "em", 150_000, subject="novels"),
]
REPORTED = [
    *_sentence_cases("fr-en"),
    *_bible_cases("sw-en-bible"),
    Case("fr-en", "auto", 150_000),
    Case("fr-en", "em", 700_000),
]


@cache
def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def parallel_lines(data: Path, task: str) -> list[tuple[str, str]]:
    rows = (line.split("\t") for line in lines_of(data / "translation" / task / "parallel.tsv"))
    return [(row[0], row[1]) for row in rows]


def texts_of(case: Case, data: Path) -> Texts:
    random = np.random.default_rng(zlib.crc32(case.name.encode()))
    english = _passage(_english(case, data), case.words * case.ratio, random)
    translations: list[str] = []
    if case.method == "supervised":
        # The first half of the parallel text is for learning, so that the second half can check the result.
        pairs = parallel_lines(data, case.task)
        foreign = _first_words([pair[0] for pair in pairs[: len(pairs) // 2]], case.words)
        translations = [pair[1] for pair in pairs[: len(foreign)]]
        if case.change == "misaligned":
            translations = random.permutation(translations).tolist()
    else:
        passage = _passage(lines_of(data / "translation" / case.task / "foreign.txt"), case.words, random)
        foreign = _changed(passage, case.change, random)
    true_words: dict[str, str] = {}
    if case.scrambled or case.change in INVENTED_WORDS:
        foreign, true_words = _scrambled(foreign, random)
    return Texts(foreign, english, list(zip(foreign, translations, strict=False)), true_words)


def _english(case: Case, data: Path) -> list[str]:
    folder = data / "translation"
    if case.subject in ("news", "novels"):
        name = "wikinews" if case.subject == "news" else "eltec"
        return codes.read(data / "corpora/train/en" / f"{name}.txt.xz")[:3_000_000].split("\n")
    paths = {
        "same": folder / case.task / "english.txt",
        "other": folder / "de-en-bible/english-other.txt",
        "bible": folder / "de-en-bible/english.txt",
        "sentences": folder / "es-en/english.txt",
    }
    return lines_of(paths[case.subject])


def _first_words(lines: list[str], words: float) -> list[str]:
    return lines[: 1 + np.searchsorted(np.cumsum([len(line.split()) for line in lines]), words)]


def _passage(lines: list[str], words: float, random: np.random.Generator) -> list[str]:
    """Consecutive lines from a random start, or all of them in order if there are too few."""
    if len(_first_words(lines, words)) == len(lines):
        return lines
    start = random.integers(len(lines))
    return _first_words(lines[start:] + lines[:start], words)


def _changed(lines: list[str], change: str, random: np.random.Generator) -> list[str]:
    """Reorder the words: over the whole text (shuffled), within each line (jumbled), or from right to left."""
    rows = [line.split() for line in lines]
    if change == "shuffled":
        words = iter(random.permutation([word for row in rows for word in row]).tolist())
        rows = [[next(words) for _ in row] for row in rows]
    elif change == "jumbled":
        rows = [[*random.permutation(row[:-1]).tolist(), row[-1]] for row in rows]
    elif change == "reversed":
        rows = [[*row[-2::-1], row[-1]] for row in rows]
    elif change in INVENTED_WORDS:
        rows = _invented([len(row) for row in rows], INVENTED_WORDS[change], random)
    return [" ".join(row) for row in rows]


def _invented(lengths: list[int], size: int, random: np.random.Generator) -> list[list[str]]:
    """Sentences of a language that has word order and no meaning: each word has a dozen likely successors."""
    choices = 12
    zipf = 1 / np.arange(2, size + 2)
    successors = random.choice(size, (size, choices), p=zipf / zipf.sum())
    rows = []
    for length in lengths:
        word, row = 0, []
        for choice in random.geometric(0.25, length - 1) % choices:
            word = successors[word, choice]
            row.append(f"w{word}")
        rows.append([*row, "."])
    return rows


def _scrambled(lines: list[str], random: np.random.Generator) -> tuple[list[str], dict[str, str]]:
    names: dict[str, str] = {}

    def name(match: re.Match[str]) -> str:
        return names.setdefault(match[0].lower(), "".join(map(chr, random.integers(0x430, 0x450, 8))))

    written = [re.sub(r"\w+(?:'(?= ))?", name, line) for line in lines]
    return written, {scrambled: word for word, scrambled in names.items()}
