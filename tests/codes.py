"""A made-up language, and word codes of it, that share nothing with the library."""

from functools import cache

import numpy as np

from tests.samples import HARBOUR, LETTER

WORDS = [a + b + c for a in "bdklmnprst" for b in "aeiou" for c in ("", "n", "sh")]


@cache
def sentences(count, seed, language=0):
    """Each word has a few likely successors, which differ by language, and common words are likely for all."""
    grammar = np.random.default_rng(language)
    weights = grammar.gamma(0.08, size=(len(WORDS) + 1, len(WORDS) + 1)) / np.arange(3, len(WORDS) + 4)
    weights[:, -1] = weights[:, :-1].sum(1) * grammar.choice([0.01, 0.5], len(weights), p=[0.7, 0.3])
    weights[-1, -1] = 0
    bounds, random, lines = np.cumsum(weights / weights.sum(1, keepdims=True), 1), np.random.default_rng(seed), []
    for _ in range(count):
        line, word = [], len(WORDS)
        while (word := np.searchsorted(bounds[word], random.random())) < len(WORDS):
            line.append(WORDS[word])
        lines.append((*line, "."))
    return lines


PLAIN, HIDDEN = sentences(3000, 1), sentences(1200, 2)
NAMES = dict(zip([*WORDS, "."], (np.random.default_rng(3).permutation(900) + 100).tolist(), strict=False))


def text(lines):
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def simple(lines=HIDDEN):
    return [[str(NAMES.get(word, word.upper())) for word in line] for line in lines]


def homophonic(lines=HIDDEN):
    random = np.random.default_rng(4)
    return [[f"{NAMES[word]}{random.integers(1 + NAMES[word] % 3)}" for word in line] for line in lines]


def periodic(restart, lines=HIDDEN, shifts=(3, 4, 5)):
    words, names, coded, at = list(NAMES), list(NAMES.values()), [], 0
    for line in lines:
        at = 0 if restart else at
        coded.append([names[(words.index(w) + shifts[i % len(shifts)]) % len(words)] for i, w in enumerate(line, at)])
        at += len(line)
    return coded


def error_rate(output, lines=HIDDEN):
    """The output must have the same lines, of the same lengths."""
    rows = zip(output.splitlines(), lines, strict=True)
    return np.mean([a != b for row, line in rows for a, b in zip(row.split(), line, strict=True)])


CYRILLIC = str.maketrans("bdklmnprstaeiouh", "жцщчфюялгдвзбкшн")


def foreign(lines):
    """In another script. Some words change places with the next, one is left out, and one takes two."""
    result = []
    for line in lines:
        words, at = list(line), 0
        while at < len(words) - 2:
            if WORDS.index(words[at]) % 9 == 4:
                words[at], words[at + 1], at = words[at + 1], words[at], at + 1
            at += 1
        written = " ".join(word + " ma" * (word == "da") + "r" * (word == "da") for word in words if word != "ben")
        result.append(written.translate(CYRILLIC).split())
    return result


@cache
def prose(lines, seed):
    """Sentences of real words in random order, with capitals and punctuation."""
    random, words = np.random.default_rng(seed), f"{HARBOUR} {LETTER}".lower().replace(".", "").split()
    return "".join(
        " ".join(random.choice(words, random.integers(5, 15))).rstrip(",").capitalize() + ".\n" for _ in range(lines)
    )


def scrambled(plain, period=1, restart=False):
    """Every character but the line end, under an alphabet of its own at each place."""
    alphabet, random, at, written = sorted(set(prose(600, 1) + plain) - {"\n"}), np.random.default_rng(5), 0, []
    tables = [dict(zip(alphabet, random.permutation(alphabet), strict=True)) for _ in range(period)]
    for character in plain:
        written.append(tables[at % period].get(character, "\n"))
        at = at + 1 if character != "\n" else 0 if restart else at
    return "".join(written)
