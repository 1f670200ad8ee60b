"""Seeded ciphers whose results are pinned in pinned.json, so that a change to the search can't alter them unnoticed.

After a change that is meant to alter them, `python -m tests.solver.pinned` writes the file again. Read its diff.
"""

import json
from pathlib import Path
from unittest import mock

import numpy as np
from rapidfuzz.distance import Levenshtein

import uncipher
from tests.samples import FOREIGN, HARBOUR, LETTER, MIXED, bare, spaced, substitute
from uncipher.solver import schedule
from uncipher.text.alphabet import LATIN
from uncipher.text.languages import languages

PINS = Path(__file__).with_suffix(".json")
WORDS = f"{HARBOUR} {LETTER}".split()
# The lengths, in words, at which each family is pinned.
LENGTHS = {
    "shift": (3, 6, 12, 60),
    "affine": (5, 12, 40),
    "simple": (12, 16, 24, 40, 80, 200),
    "homophonic": (90, 130, 200, 300),
    "vigenere": (16, 24, 40, 120),
    "beaufort": (20, 40, 100),
    "porta": (20, 40, 100),
    "autokey": (20, 40, 100),
    "quagmire": (120, 200),
    "periodic": (340,),
}


def _generated():
    random = np.random.default_rng(14)
    for family, lengths in LENGTHS.items():
        for length in lengths:
            for word_breaks in (True, False):
                start = random.integers(len(WORDS) - length)
                plain, seed = " ".join(WORDS[start : start + length]), int(random.integers(1000))
                text = uncipher.encipher(plain, family, seed=seed, word_breaks=word_breaks).ciphertext
                yield f"{family}, {length} words, {'with' if word_breaks else 'no'} word breaks", (text, plain, {})


def _foreign():
    for lang in FOREIGN:
        plain = _folded(lang, accents=False)
        yield f"simple, {lang}", (uncipher.encipher(plain, "simple", seed=3, lang=lang).ciphertext, plain, {})
    for lang, family in (("de", "shift"), ("fr", "vigenere"), ("it", "affine"), ("nl", "beaufort"), ("ru", "shift")):
        plain = _folded(lang, accents=False)
        yield f"{family}, {lang}", (uncipher.encipher(plain, family, seed=3, lang=lang).ciphertext, plain, {})


def _folded(lang, accents):
    alphabet = languages()[lang].alphabet(accents)
    return alphabet.decode(alphabet.encode(FOREIGN[lang]))


def _rivals():
    """In each of these the first good reading is wrong or badly named, and a rival attempt must get its turn."""

    def made(plain, *arguments, solve=None, **options):
        return uncipher.encipher(plain, *arguments, **{"seed": 0, **options}).ciphertext, plain, solve or {}

    for lang in ("de", "sv", "pl"):
        plain, letters = _folded(lang, accents=True), languages()[lang].alphabet(True).letters
        yield (
            f"the model with accents reads {lang} better",
            made(plain, "simple", alphabet=letters, solve={"lang": lang}),
        )
    yield "a simple key mends a shift that is nearly right", made(HARBOUR, "simple", "defghijklnmopqrstuvwxyzabc")
    yield "a simple key mends a shift but for two rare letters", made(LETTER, "simple", "bcdefghijkwmnopqrstuvlxyza")
    yield "a one-to-one key in numbers is simple", (" ".join(str(MIXED.index(c)) for c in bare(LETTER)), LETTER, {})
    yield "a long key of plain alphabets is a Vigenère", made(HARBOUR + LETTER, "vigenere", "lighthousekeeper")
    yield "keyed alphabets that slide are a Quagmire", made(HARBOUR + LETTER, "quagmire", "wolf,cat", form="I")
    plain = bare(HARBOUR[:400])
    coins = np.random.default_rng(0).random(len(plain)) < 0.5
    text = "".join("u" if c == "e" and coin else substitute(c, MIXED) for c, coin in zip(plain, coins, strict=True))
    yield "a few homophones hide among a simple key's letters", (text, plain, {})
    plain = spaced(f"{HARBOUR} {LETTER}")
    table = uncipher.encipher(plain, "homophonic", symbols=40, seed=2).key.table | {"98": " ", "99": " "}
    random = np.random.default_rng(0)
    symbols = [random.choice([symbol for symbol in table if table[symbol] == letter]) for letter in plain]
    yield "symbols for the space would pass for nulls", (" ".join(symbols), plain, {})
    plain = spaced(HARBOUR[:300])
    yield "one symbol is the space", (substitute(plain, MIXED + "#", LATIN + " "), plain, {})
    yield "punctuation stands for three rare letters", (substitute(plain, "q,jzt.fkpwlsboxncryev-iadu"), plain, {})
    text = " ".join(substitute(bare(plain)[start : start + size], MIXED) for start, size in _cuts(len(bare(plain))))
    yield "the word breaks are false", (text, plain, {})
    plain = "stop that noise over here"
    yield (
        "five words of one length are still words",
        made("there might never again exist those happy times"[:29], "simple"),
    )
    yield "a short shift is not taken for another language", made(plain, "shift", "7")
    for lang in ("es", "pt", "la"):
        plain = _folded(lang, accents=False)
        yield f"a related language comes close to {lang}", made(plain, "simple", word_breaks=False)
    names = "the letter from zbigniew kowalczyk was read to ngozi and bjorn before they left for the station"
    yield "names leave a cryptogram in English", made(names, "simple")
    yield "word breaks that fit are not dropped", made(names, "simple", solve={"cipher": "simple", "lang": "en"})


def _cuts(length):
    random, start = np.random.default_rng(0), 0
    while start < length:
        size = int(random.integers(2, 9))
        yield start, size
        start += size


CASES = dict([*_generated(), *_foreign(), *_rivals()])


def solved_with_effort(text, **options):
    """A solution and the nominal effort that it took. The time limit is never reached, so it is the same anywhere."""
    efforts, run = [], schedule.run

    def measured(*arguments):
        attempts = run(*arguments)
        efforts.append(sum(attempt.effort for attempt in attempts))
        return attempts

    with mock.patch.object(schedule, "run", measured):
        return uncipher.solve(text, time_limit=120, threads=1, **options), round(efforts[0])


def outcome(name):
    """What is pinned of one case."""
    text, plain, options = CASES[name]
    solution, effort = solved_with_effort(text, **options)
    return {
        "cipher": solution.cipher,
        "lang": solution.lang,
        "key": str(solution.key).partition(":")[0],
        "wrong": Levenshtein.distance(bare(solution.plaintext), bare(plain)),
        "verdict": solution.verdict,
        "effort": effort,
    }


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name, ensure_ascii=False)}: {json.dumps(outcome(name), ensure_ascii=False)}" for name in CASES
    ]
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
