"""Ciphers to benchmark on: passages enciphered afresh, and the data folder's real ones."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

import uncipher
from uncipher.text.languages import languages

SOLVED = 0.1  # SER


@dataclass(frozen=True)
class Case:
    text: str
    plain: str
    kind: str
    lang: str = "en"
    name: str = ""
    scored: int | None = None  # only this many of the first letters count

    def error(self, output: str) -> float:
        """SER; or, where the lengths differ, edit distance over length. Accents count only if the answer has them."""
        truth, given = letters(self.plain), letters(output)
        if truth.isascii():
            given = letters(languages()[self.lang].alphabet().decode(languages()[self.lang].alphabet().encode(given)))
        if len(truth) != len(given):
            return min(Levenshtein.distance(truth, given) / len(truth), 1.0)
        return float(np.mean([a != b for a, b in zip(truth[: self.scored], given, strict=False)]))


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFC", text).lower()))


@cache
def words_of(path: Path, lang: str, accents: bool = False) -> list[str]:
    alphabet = languages()[lang].alphabet(accents)
    return alphabet.decode(alphabet.encode(path.read_text(encoding="utf-8"))).split()


def passages(words: list[str], length: int, count: int, spaces: bool) -> Iterator[str]:
    """Runs of whole words that are exactly `length` characters long, spaces included if they are kept."""
    random = np.random.default_rng([length, spaces])
    ends = np.cumsum([0, *(len(word) + spaces for word in words)])
    starts = np.flatnonzero(np.isin(ends + length + spaces, ends))
    for start in random.choice(starts, count, replace=len(starts) < count):
        yield (" " * spaces).join(words[start : np.searchsorted(ends, ends[start] + length + spaces)])


def enciphered(plain: str, cipher: str, seed: int, lang: str = "en", **options) -> Case:
    return Case(uncipher.encipher(plain, cipher, seed=seed, lang=lang, **options).ciphertext, plain, cipher, lang)


def homophonic_like_core(words: list[str], count: int) -> Iterator[Case]:
    """Up to one symbol for two letters. Each letter goes round its symbols, with jumps that are rare or constant."""
    random, text = np.random.default_rng(count), "".join(words)
    for _ in range(count):
        length, jumps = int(random.integers(60, 680)), random.random()
        plain = text[(start := random.integers(len(text) - length)) : start + length]
        counts = {letter: plain.count(letter) for letter in dict.fromkeys(plain)}
        sizes = dict.fromkeys(counts, 1)
        for _ in range(int(length * random.uniform(0.05, 0.48)) - len(counts)):
            sizes[max(counts, key=lambda letter: counts[letter] / sizes[letter] * random.uniform(0.7, 1.3))] += 1
        turn, symbols = dict.fromkeys(counts, 0), []
        for letter in plain:
            turn[letter] = (random.integers(sizes[letter]) if random.random() < jumps else turn[letter] + 1) % sizes[
                letter
            ]
            symbols.append((letter, turn[letter]))
        names = {symbol: str(number) for number, symbol in enumerate(dict.fromkeys(symbols))}
        yield Case(" ".join(map(names.get, symbols)), plain, "homophonic", name=f"{jumps:.2f}")


def real(data: Path) -> dict[str, Case]:
    folder, cases = data / "ciphers" / "real", {}
    for line in (folder / "index.jsonl").read_text(encoding="utf-8").splitlines():
        entry = json.loads(line)
        name = entry["id"]
        plain = re.sub(r"\*[^*\s]+\*", "", uncipher.read_text(folder / f"{name}.plain.txt"))  # Copiale's logograms
        scored = 390 if name.startswith("zodiac-408") else None
        cases[name] = Case(
            uncipher.read_text(folder / f"{name}.txt"), plain, entry["kind"], entry["lang"], name, scored
        )
    return cases


def homophonic_core(data: Path) -> list[Case]:
    lines = (data / "ciphers" / "homophonic-500.jsonl").read_text(encoding="utf-8").splitlines()
    return [Case(entry["cipher"], entry["plain"], "homophonic") for entry in map(json.loads, lines) if entry["core"]]
