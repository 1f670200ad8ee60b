"""The texts on which the verdict is fitted and measured: what `choosing` has, and the kinds that have misled it."""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

import uncipher
from benchmarks import choosing
from benchmarks.cases import Case, enciphered, words_of
from benchmarks.tasks import Setup
from uncipher.text.alphabet import LATIN

NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "north",
    "west",
    "point",
]
PERIOD_LANGUAGES = ("de", "en", "es", "fr", "it", "la", "nl")


@cache
def _prose(path: Path) -> list[str]:
    """Words with their case and punctuation."""
    return [word for word in path.read_text(encoding="utf-8").split() if word.isascii() and re.search("[a-zA-Z]", word)]


class Maker:
    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, self.random = setup, np.random.default_rng([seed, 14])

    def passage(self, words: list[str], least: int, most: int) -> str:
        """Whole words with between so many letters, shorter being likelier."""
        length = np.exp(self.random.uniform(np.log(least), np.log(most)))
        start = self.random.integers(len(words) - most)
        sizes = np.cumsum([len(word) for word in words[start : start + most]])
        return " ".join(words[start : start + np.searchsorted(sizes, length) + 1])

    def english(self, least: int, most: int) -> str:
        return self.passage(_prose(self.setup.english), least, most)

    def dev(self, name: str, lang: str, least: int, most: int) -> str:
        return self.passage(words_of(self.setup.data / "corpora" / "dev" / f"{name}.txt", lang), least, most)

    def under(self, plain: str, *families: str, lang: str = "en", spaced: float = 0.5, **options) -> Case:
        family = str(self.random.choice(families))
        if family == "homophonic":
            options["symbols"] = max(34, int(len(plain) * self.random.uniform(0.06, 0.3)))
        options["word_breaks"] = bool(self.random.random() < spaced)
        return enciphered(plain, family, int(self.random.integers(2**32)), lang, **options)

    def cryptogram(self) -> Case:
        return self.under(self.english(20, 250), "simple", spaced=0.8)

    def homophonic(self) -> Case:
        return self.under(self.english(100, 600), "homophonic", spaced=0.15)

    def long_text(self) -> Case:
        """A long text has odd spots though every letter is right."""
        plain = self.english(500, 12_000)
        symbols = {"symbols": int(self.random.integers(40, 100))} if self.random.random() < 0.2 else {}
        family = "homophonic" if symbols else str(self.random.choice(["simple", "vigenere"]))
        word_breaks = bool(self.random.random() < 0.3)
        return enciphered(plain, family, int(self.random.integers(2**32)), "en", word_breaks=word_breaks, **symbols)

    def foreign(self) -> Case:
        lang = str(self.random.choice(["de", "es", "fr", "it", "la", "nl", "pl", "sv"]))
        return self.under(self.dev(lang, lang, 40, 400), "simple", "simple", "vigenere", "shift", lang=lang)

    def old_spelling(self) -> Case:
        lang = str(self.random.choice(PERIOD_LANGUAGES))
        plain = self.dev(f"{lang}-period", lang, 120, 1200)
        return self.under(plain, "simple", "simple", "homophonic", "homophonic", "vigenere", lang=lang, spaced=0.3)

    def code_words(self) -> Case:
        """A nomenclator: some words have a symbol of their own, which the solver takes for a letter."""
        words = self.dev("en-period", "en", 250, 1000).split()
        table = uncipher.encipher(
            " ".join(words), "homophonic", symbols=45, seed=int(self.random.integers(999))
        ).key.table
        share, groups = self.random.uniform(0.01, 0.2), []
        for word in words:
            if len(word) > 3 and self.random.random() < share:
                groups.append(str(100 + words.index(word)))
            else:
                groups += [self.random.choice([group for group in table if table[group] == c]) for c in word]
        return Case(" ".join(groups), " ".join(words), "code words")

    def number_words(self) -> Case:
        plain = " ".join(self.random.choice(NUMBER_WORDS, self.random.integers(4, 20)))
        return self.under(plain, "shift", "vigenere", "simple")

    def names(self) -> Case:
        names = [word for word in _prose(self.setup.english) if word.istitle() and len(word) > 4]
        words = self.english(40, 200).split()
        for place in self.random.integers(len(words), size=self.random.integers(1, 5)):
            words.insert(place, names[self.random.integers(len(names))])
        return self.under(" ".join(words), "simple", "simple", "vigenere", spaced=0.8)

    def miscopied(self) -> Case:
        """The answer is what the key gives, so the slips are in it."""
        share = self.random.uniform(0.005, 0.1)
        plain = self.english(80, 500)
        letters = [
            self.random.choice(list(LATIN)) if c.isalpha() and self.random.random() < share else c for c in plain
        ]
        return self.under("".join(letters), "simple", "homophonic", "vigenere")

    def dropped_letter(self) -> Case:
        case = self.under(self.english(120, 700), "vigenere", "beaufort", "porta", spaced=1)
        letters = [match.start() for match in re.finditer("[a-zA-Z]", case.text)]
        at = letters[self.random.integers(len(letters))]
        return Case(case.text[:at] + case.text[at + 1 :], case.plain[:at] + case.plain[at + 1 :], "dropped letter")

    def second_key(self) -> Case:
        first = self.under(self.english(100, 500), "shift", "simple", "vigenere", spaced=1)
        second = self.under(self.english(6, 150), "shift", "simple", spaced=1)
        return Case(f"{first.text} {second.text}", f"{first.plain} {second.plain}", "second key")

    def repeated(self) -> Case:
        return self.under(" ".join([self.english(10, 60)] * self.random.integers(2, 20)), "shift", "simple", spaced=0.8)

    def hint(self) -> Case:
        before, hidden = self.english(60, 400), self.english(6, 50)
        return Case(f"{before} Hint: {codecs.encode(hidden, 'rot13')}", f"{before} Hint: {hidden}", "hint")

    def plain(self) -> Case:
        return Case(text := self.english(20, 500), text, "plain")

    def numbers_in_prose(self) -> Case:
        before, inside, after = self.english(20, 200), self.english(20, 300), self.english(20, 200)
        case = self.under(re.sub(r"\d", "", inside), "homophonic", spaced=0)
        return Case(f"{before} {case.text} {after}", f"{before} {inside} {after}", "numbers in prose")

    def tilde(self) -> Case:
        letters = "abcdefghijklmnñopqrstuvwxyz"
        alphabet = uncipher.load_model("es-tilde").alphabet
        text = (self.setup.data / "corpora" / "dev" / "es.txt").read_text(encoding="utf-8")[:200_000]
        plain = self.passage(alphabet.decode(alphabet.encode(text)).split(), 60, 250)
        return self.under(plain, "simple", lang="es", spaced=0.9, alphabet=letters)

    def punctuation(self) -> Case:
        plain = re.sub("[^a-z,.-]", "", self.english(120, 500).lower())
        return self.under(plain, "simple", spaced=1, alphabet=LATIN + ",.-")

    def transposed(self) -> Case:
        return self.under(self.english(30, 300), "columnar", spaced=0)

    def playfair(self) -> Case:
        words = [word for word in words_of(self.setup.english, "en")[:50_000] if 5 <= len(word) <= 10]
        key = words[self.random.integers(len(words))] if self.random.random() < 0.7 else None
        text, key = uncipher.encipher(self.english(30, 400), "playfair", key, seed=int(self.random.integers(2**32)))
        return Case(text, uncipher.apply(key, text), "playfair")


# How many of each kind stand beside one of each kind of `choosing`.
MIX = {
    Maker.cryptogram: 14,
    Maker.homophonic: 3,
    Maker.foreign: 2,
    Maker.old_spelling: 4,
    Maker.code_words: 1,
    Maker.number_words: 1,
    Maker.names: 3,
    Maker.miscopied: 2,
    Maker.dropped_letter: 1,
    Maker.second_key: 1,
    Maker.repeated: 1,
    Maker.hint: 1,
    Maker.plain: 1,
    Maker.numbers_in_prose: 1,
    Maker.tilde: 1,
    Maker.punctuation: 1,
    Maker.transposed: 1,
    Maker.playfair: 1,
}
LONG_TEXTS = 6  # a round


def cases(setup: Setup, rounds: int, seed: int) -> Iterator[tuple[str, Case]]:
    """Each case with the name of its kind."""
    maker, usual = Maker(setup, seed), choosing.cases(setup, rounds, seed)
    for _ in range(rounds):
        for _ in (*choosing.CIPHERS, *choosing.NOISE):
            case = next(usual)
            yield "noise" if case.kind in ("shuffled", "random") else "choosing", case
        for make, times in MIX.items():
            yield from ((make.__name__.replace("_", " "), make(maker)) for _ in range(times))
    for _ in range(rounds * LONG_TEXTS):
        yield "long text", maker.long_text()
