"""Word codes made from the shared corpora: the texts of each task, and their encipherment."""

import lzma
import re
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uncipher.words.punctuation import is_mark

Lines = list[list[str]]


class Code(NamedTuple):
    cipher: Path
    corpus: Path
    reference: Path


def read(path: Path, characters: int = -1) -> str:
    """Return the text of a plain or xz file, or only its start."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        return file.read(characters)


def tokenised(text: str, apostrophes: bool = False) -> Lines:
    """Lower-case the text and set each mark apart. With `apostrophes`, one inside a word stays there."""
    token = re.compile(r"\w+(?:'\w+)*|[^\w\s]" if apostrophes else r"\w+|[^\w\s]")
    return [tokens for line in text.lower().split("\n") if (tokens := token.findall(line))]


def split(text: str) -> Lines:
    return [tokens for line in text.lower().split("\n") if (tokens := line.split())]


def cut(lines: Lines, first: int) -> tuple[Lines, Lines]:
    return lines[:first], lines[first:]


def excerpt(lines: Lines, tokens: float, random: np.random.Generator) -> Lines:
    """Return consecutive lines from a random place, with about this many tokens in all."""
    wanted = max(1, int(tokens * len(lines) / sum(map(len, lines))))
    start = random.integers(max(len(lines) - wanted, 1))
    return lines[start : start + wanted]


def dealt(lines: Lines, block: int) -> tuple[Lines, ...]:
    """Deal blocks of this many lines to two texts in turn."""
    return tuple([line for i, line in enumerate(lines) if i // block % 2 == side] for side in (0, 1))


def wrapped(lines: Lines, width: int) -> Lines:
    words = list(chain.from_iterable(lines))
    return [words[start : start + width] for start in range(0, len(words), width)]


def shuffled(lines: Lines, random: np.random.Generator) -> Lines:
    """Return lines of the same lengths, with all the tokens in random order."""
    words = iter(random.permutation(list(chain.from_iterable(lines))).tolist())
    return [[next(words) for _ in line] for line in lines]


def without_marks(lines: Lines) -> Lines:
    return [words for line in lines if (words := [word for word in line if not is_mark(word)])]


def commonest(lines: Lines, words: int) -> Lines:
    kept = {word for word, _ in Counter(chain.from_iterable(lines)).most_common(words)}
    return [[word if word in kept else "<unk>" for word in line] for line in lines]


def wiki(data: Path, every: int = 1) -> tuple[Lines, Lines]:
    files = sorted((data / "corpora/train/en").glob("wikipedia-*"))
    documents = [document for file in files for document in read(file).split("\n\n") if document.strip()]
    return tokenised("\n".join(documents[0 :: 2 * every])), tokenised("\n".join(documents[1 :: 2 * every]))


def brown_halves(data: Path, mixed: bool = False) -> tuple[Lines, Lines]:
    lines = tokenised(read(data / "corpora/brown.txt.xz"))
    if mixed:
        lines = [lines[i] for i in np.random.default_rng(0).permutation(len(lines))]
    return cut(lines, len(lines) // 2)


def brown_words(data: Path, words: int) -> tuple[Lines, Lines]:
    lines = commonest(split(read(data / "corpora/brown.txt.xz")), words)
    return lines[1::2], lines[0::2]


def brown_characters(data: Path) -> tuple[Lines, Lines]:
    lines = [list(line) for line in read(data / "corpora/brown.txt.xz").lower().split("\n") if line]
    return lines[1::2], lines[0::2]


# Each gives the lines to encipher and the lines of the plain corpus.
TEXTS: dict[str, Callable[[Path], tuple[Lines, Lines]]] = {
    "small": lambda data: cut(split(read(data / "translation/es-en-small/english.txt")), 1500),
    "chat": lambda data: cut(split(read(data / "translation/es-en/english.txt")), 13_000),
    "brown-w-10": lambda data: brown_words(data, 10),
    "brown-w-200": lambda data: brown_words(data, 200),
    "brown-c": brown_characters,
    "brown-halves": brown_halves,
    "brown-shuffled": lambda data: brown_halves(data, mixed=True),
    "wiki-tenth": lambda data: wiki(data, 10),
    "wiki": wiki,
}


def encipher(lines: Lines, kind: str, seed: int = 0) -> Lines:
    """Under random names: `simple`; `vigenere`, by 3, 4, 5 anew on each line; or `homophonic`, 1 to 4 groups a word."""
    random = np.random.default_rng(seed)
    words = list(dict.fromkeys(chain.from_iterable(lines)))
    number = dict(zip(words, random.permutation(len(words)).tolist(), strict=True))
    names = [f"g{name:x}" for name in random.permutation(4 * len(words)).tolist()]
    if kind == "vigenere":
        return [[names[(number[word] + 3 + i % 3) % len(words)] for i, word in enumerate(line)] for line in lines]
    if kind == "simple":
        return [[names[number[word]] for word in line] for line in lines]
    groups = random.integers(1, 5, len(words)).tolist()
    draws = iter(random.integers(12, size=sum(map(len, lines))).tolist())
    return [[names[4 * number[word] + next(draws) % groups[number[word]]] for word in line] for line in lines]


def written(lines: Lines) -> str:
    return "".join(" ".join(line) + "\n" for line in lines)


def write(folder: Path, hidden: Lines, plain: Lines, kind: str = "simple", seed: int = 0) -> Code:
    folder.mkdir(parents=True, exist_ok=True)
    code = Code(folder / "cipher.txt", folder / "corpus.txt", folder / "reference.txt")
    for path, lines in zip(code, (encipher(hidden, kind, seed), plain, hidden), strict=True):
        path.write_text(written(lines), encoding="utf-8")
    return code
