"""Accuracy and speed in a warm process. Each task yields rows: a label, the target, and outcomes to sum up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import uncipher
from benchmarks.cases import Case, enciphered, homophonic_core, homophonic_like_core, passages, real, words_of
from benchmarks.solvers import Outcome
from uncipher.ciphers.registry import cipher_class
from uncipher.text.alphabet import LATIN
from uncipher.text.languages import languages


@dataclass(frozen=True)
class Setup:
    data: Path
    english: Path  # the text that passages are taken from
    share: float  # of each task's cases
    only: str = ""  # what a row's label must have

    def count(self, whole: int) -> int:
        return max(1, round(whole * self.share))

    def passages(self, length: int, whole: int, spaces: bool) -> list[str]:
        return list(passages(words_of(self.english, "en"), length, self.count(whole), spaces))


def error_rate(outcomes: list[Outcome]) -> str:
    return f"SER {np.mean([one.error for one in outcomes]):.2%}"


def solved(outcomes: list[Outcome]) -> str:
    return f"{sum(one.solved for one in outcomes)} of {len(outcomes)} solved"


def wrong_letters(outcomes: list[Outcome]) -> str:
    wrong = [round(one.error * (one.case.scored or 0)) for one in outcomes]
    return f"{np.median(wrong):.0f} wrong, at worst {max(wrong)}"


def language_and_text(outcomes: list[Outcome]) -> str:
    right = [one.solved and (one.solution is None or one.solution.lang == one.case.lang) for one in outcomes]
    return f"{sum(right)} of {len(right)} right"


@dataclass(frozen=True)
class Row:
    label: str
    target: str
    cases: list[Case]
    summary: Callable[[list[Outcome]], str]
    options: dict = field(default_factory=dict)  # each case has the next seed
    peers: bool = True


def cryptograms(setup: Setup) -> Iterator[Row]:
    targets = {(16, True): "10%", (32, True): "0.7%", (64, True): "0.03%", (128, True): "0.05%", (64, False): "3.9%"}
    for length, spaces in [*((n, True) for n in (16, 32, 64, 128, 256)), *((n, False) for n in (32, 64, 128, 256))]:
        cases = [enciphered(plain, "simple", i) for i, plain in enumerate(setup.passages(length, 200, spaces))]
        target = f"SER {targets[length, spaces]}" if (length, spaces) in targets else ""
        yield Row(
            f"cryptograms, {length}{'' if spaces else ', no spaces'}",
            target,
            cases,
            error_rate,
            {"cipher": "simple", "time_limit": 1},
        )


def famous(setup: Setup) -> Iterator[Row]:
    cases, seeds, given = real(setup.data), setup.count(20), {"cipher": "homophonic"}
    yield Row("Zodiac-408", "4 wrong, 100 ms", [cases["zodiac-408"]] * seeds, wrong_letters, given)
    yield Row("Zodiac-340, untransposed", "19 of 20, 500 ms", [cases["zodiac-340-untransposed"]] * seeds, solved, given)
    yield Row("Beale 2", "SER 4.98%, 10 s", [cases["beale-2"]] * seeds, error_rate, given)


def race(setup: Setup) -> Iterator[Row]:
    """Each time limit is about twice the last, to show how much longer a peer needs for the same share of solves."""
    cases, given = real(setup.data), {"cipher": "homophonic", "lang": "en", "threads": 1}
    for label, name, target, limits in (
        ("Zodiac-408", "zodiac-408", "92%", (6, 12, 24)),
        ("Zodiac-340, untransposed", "zodiac-340-untransposed", "59%", (25, 50, 100)),
    ):
        for limit in limits:
            runs, options = [cases[name]] * setup.count(200), given | {"time_limit": limit / 1000}
            yield Row(f"{label}, {limit} ms, one thread", target, runs, solved, options)


def core(setup: Setup) -> Iterator[Row]:
    made = setup.english.name == "en.txt"  # tuning
    cases = list(homophonic_like_core(words_of(setup.english, "en"), 100)) if made else homophonic_core(setup.data)
    for seconds, threads, target in ((0.4, 1, 58), (2, 2, 70)):
        options = {"cipher": "homophonic", "lang": "en", "time_limit": seconds, "threads": threads}
        label = f"homophonic-500 core, {seconds} s, {'one thread' if threads == 1 else 'two threads'}"
        yield Row(label, f"{target} of 100", cases[: setup.count(100)], solved, options)


def real_ciphers(setup: Setup) -> Iterator[Row]:
    cases = real(setup.data)
    copiale = cases.pop("copiale-full")
    transposed = [case for case in cases.values() if "transposition" in case.kind]
    others = [case for case in cases.values() if case not in transposed]
    yield Row("real ciphers", "95%, 500 ms", others[: setup.count(len(others))], solved, peers=False)
    yield Row("real transpositions", "none called solved", transposed, _called_solved, peers=False)
    yield Row("Copiale, language given", "85% right, 60 s", [copiale], _right, {"lang": "de"}, peers=False)


def _called_solved(outcomes: list[Outcome]) -> str:
    return f"{sum(one.solution.verdict == 'solved' for one in outcomes)} of {len(outcomes)} called solved"


def _right(outcomes: list[Outcome]) -> str:
    return f"{1 - outcomes[0].error:.1%} right"


def many_languages(setup: Setup) -> Iterator[Row]:
    for accents in (False, True):
        for spaces in (True, False):
            cases = []
            for code, language in languages().items():
                words = words_of(setup.data / "corpora" / "dev" / f"{code}.txt", code, accents)
                alphabet = language.alphabet(accents).letters
                for plain in passages(words, 150, setup.count(10), spaces):
                    cases.append(enciphered(plain, "simple", len(cases), code, alphabet=alphabet))
            label = f"13 languages, 150{', accents kept' * accents}{'' if spaces else ', no spaces'}"
            yield Row(label, "95%", cases, language_and_text, peers=False)


def vigenere(setup: Setup) -> Iterator[Row]:
    random = np.random.default_rng(0)
    for length, target in ((60, "90%, 50 ms"), (120, "99%, 50 ms")):
        cases = [
            enciphered(plain, "vigenere", 0, key="".join(random.choice(list(LATIN), random.integers(5, 13))))
            for plain in setup.passages(length, 200, False)
        ]
        yield Row(f"Vigenère, {length}", target, cases, solved, {"cipher": "vigenere"})


def quagmire(setup: Setup) -> Iterator[Row]:
    """The keywords have 5 to 10 letters: words of the development text, or random letters."""
    random = np.random.default_rng(0)
    words = sorted({word for word in words_of(setup.data / "corpora" / "dev" / "en.txt", "en") if 5 <= len(word) <= 10})
    for keywords in ("words", "random letters"):
        for form in sorted(cipher_class("quagmire").forms):
            cases = []
            for seed, plain in enumerate(setup.passages(300, 40, False)):
                key = ",".join(random.choice(words, 2 + (form == "IV"))) if keywords == "words" else None
                cases.append(enciphered(plain, "quagmire", seed, form=form, key=key))
            yield Row(f"Quagmire {form}, 300, {keywords}", "90%, 700 ms", cases, solved, {"cipher": "quagmire"})


def transposed_and_encoded(setup: Setup) -> Iterator[Row]:
    """With no options. The keywords are words of 5 to 12 letters from the development text, or random letters."""
    random = np.random.default_rng(0)
    words = sorted({word for word in words_of(setup.data / "corpora" / "dev" / "en.txt", "en") if 5 <= len(word) <= 12})
    for cipher, length, keywords in (
        ("columnar", 100, "words"),
        ("columnar", 100, "random letters"),
        ("playfair", 100, "words"),
        ("playfair", 300, "random letters"),
        ("vigenere+base64", 100, "words"),
    ):
        cases = []
        for seed, plain in enumerate(setup.passages(length, 30, False)):
            key = str(random.choice(words)) if keywords == "words" else "".join(random.permutation(list(LATIN)))
            text, key = uncipher.encipher(plain, cipher, key[:15] if cipher == "columnar" else key, seed=seed)
            cases.append(Case(text, uncipher.apply(key, text), cipher))
        yield Row(f"{cipher}, {length}, {keywords}", "", cases, solved, peers=False)


TASKS = {
    "cryptograms": cryptograms,
    "famous": famous,
    "race": race,
    "core": core,
    "real": real_ciphers,
    "languages": many_languages,
    "vigenere": vigenere,
    "quagmire": quagmire,
    "grids": transposed_and_encoded,
}
