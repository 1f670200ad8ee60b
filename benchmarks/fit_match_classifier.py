"""Fit the weights of the match classifier, on word codes made from corpora that no word benchmark uses.

Each round solves new codes with the classifier so far, keeps a sample of its decisions, and fits it to all those kept.
"""

import argparse
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import codes
from benchmarks.training import trained
from uncipher.core.cluster import workers
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import read_tokens
from uncipher.words.search.assign import NEVER, Assigner, Candidates, stages
from uncipher.words.search.code import Belief
from uncipher.words.search.match_classifier import WEIGHTS
from uncipher.words.search.matching import chances
from uncipher.words.search.network import Network
from uncipher.words.search.transport import transport
from uncipher.words.sides import CipherSide, PlainSide

CORPORA = {
    "en": ["classic-books", "commonvoice", "eltec", "openstax", "state-of-the-union", "wikinews"],
    "de": ["commonvoice", "eltec", "wikipedia"],
    "es": ["eltec", "tatoeba"],
    "fr": ["commonvoice", "eltec", "tatoeba"],
    "nl": ["gutenberg", "openboek", "tatoeba"],
}
ROUNDS = (30, 70, 90)  # the number of new codes in each round
LARGE = [("en/openstax", 700_000), ("de/wikipedia", 500_000), ("en/classic-books", 3_000_000)]  # one for each round
HIDDEN = [64, 32]
ROWS_A_PASS = 150
EPOCHS, DECAY = 8, 0.03
LEAST_AVAILABILITY = -5.0  # a floor, so that the classifier must still tell the right word from one that is taken


class Sample(NamedTuple):
    """Some decisions of one pass. Each array has a row for each symbol and a column for each candidate."""

    features: np.ndarray
    offsets: np.ndarray
    right: np.ndarray


class Recorder(Assigner):
    """An assigner that keeps a sample of each pass's decisions, with the right answers."""

    truth: np.ndarray
    samples: list[Sample]
    random: np.random.Generator

    def weigh(self, belief: Belief, symbols: np.ndarray) -> Candidates:
        candidates = super().weigh(belief, symbols)
        worth = self.code.counts[symbols] ** 0.4
        size = min(len(symbols), ROWS_A_PASS + len(symbols) // 50)
        rows = np.sort(self.random.choice(len(symbols), size, replace=False, p=worth / worth.sum()))
        words, features = self.describer(belief, symbols)(symbols[rows])
        offsets = np.where(
            candidates.log_odds[rows] == NEVER, NEVER, candidates.availability[rows].clip(LEAST_AVAILABILITY)
        )
        self.samples.append(Sample(features.astype(np.float16), offsets, words == self.truth[symbols[rows], None]))
        return candidates


@cache
def corpus(data: Path, name: str) -> codes.Lines:
    text = codes.read(data / "corpora/train" / f"{name}.txt.xz")
    return codes.tokenised(text[: 32_000_000 if "classic" in name else 7_000_000])


def random_texts(data: Path, random: np.random.Generator) -> tuple[codes.Lines, codes.Lines]:
    """Return a text to encipher and a corpus. They vary in size, likeness and vocabulary, and some have no solution."""
    lang = random.choice(list(CORPORA), p=[0.4, 0.15, 0.15, 0.2, 0.1])
    one, other = (corpus(data, f"{lang}/{name}") for name in random.choice(CORPORA[lang], 2, replace=False))
    sort = random.choice(
        ["same", "apart", "few words", "plain words", "foreign", "noise"], p=[0.5, 0.2, 0.08, 0.14, 0.04, 0.04]
    )
    if sort == "few words":
        one = codes.commonest(one[:20_000], int(np.exp(random.uniform(2, 7))))
    elif sort == "plain words":
        one = corpus(data, random.choice(["es/tatoeba", "fr/tatoeba"]))
        one = [line for line in codes.commonest(one, random.integers(300, 1500)) if "<unk>" not in line]
    hidden, plain = codes.dealt(one, min(random.choice([1, 1, 50, 10**6]), len(one) // 2))
    if sort == "apart":
        plain = other
    elif sort == "foreign":
        plain = corpus(data, "it/commonvoice")
    size = np.exp(random.uniform(np.log(1500), np.log(400_000)))
    hidden = codes.excerpt(hidden, size, random)
    if sort == "noise":
        hidden = codes.shuffled(hidden, random)
    return hidden, codes.excerpt(plain, np.clip(size * np.exp(random.uniform(-1, 3)), 15_000, 700_000), random)


def decisions(
    hidden: codes.Lines, plain: codes.Lines, kind: str, classifier, random: np.random.Generator
) -> list[Sample]:
    with tempfile.TemporaryDirectory() as folder, workers(None) as executor:
        files = codes.write(Path(folder), hidden, plain, kind, random.integers(2**31))
        source = PlainSide.of_corpus(read_tokens(files.corpus, "corpus", "spaces"), True, executor)
        text = read_tokens(files.cipher, "cipher", "spaces", code=True)
        cipher = CipherSide(text, 3 if kind == "vigenere" else 1, True, True, executor)
        code = cipher.code({}, source.numbers, kind == "homophonic")
        if random.random() < 0.15:  # a model has no stream, and so no nearby words
            source.stream = None
        assigner = Recorder(code, cipher.profile(), source.profile(), classifier, executor)
        reference, number = read_tokens(files.reference, "reference", "spaces"), source.numbers
        meanings = np.array([number.get(word, -2) for word in reference.vocabulary])
        assigner.truth, assigner.samples, assigner.random = np.zeros(len(code.counts), int), [], random
        assigner.truth[np.concatenate(list(cipher.stream))] = meanings[np.concatenate(list(reference.stream))]
        belief = transport(code, assigner.cipher, assigner.plain)
        for top, passes in stages(code, len(code.free(len(code.counts)))):
            belief = assigner.settle(belief, top, min(passes, 3))
    right = code.counts[FIRST_TOKEN:] @ (belief.word == assigner.truth)[FIRST_TOKEN:] / text.stream.tokens
    print(f"{kind}, {text.stream.tokens:,} groups: {right:.1%} right", flush=True)
    return assigner.samples


def fit(samples: list[Sample], random: np.random.Generator) -> Network:
    """Fit a network on the log loss of each symbol's choice among its candidates and none."""
    features, offsets, right = map(np.concatenate, zip(*samples, strict=True))

    def slope(rows: np.ndarray, output: np.ndarray) -> np.ndarray:
        return chances(output + offsets[rows]) - right[rows]

    return trained(features, slope, HIDDEN, EPOCHS, DECAY, random)


def first_classifier(features: np.ndarray) -> np.ndarray:
    """Stand in for the network in the first round: prefer overlaps near the best, and a frequency that fits."""
    return 6 + 0.55 * features[..., 27:54].sum(-1) - features[..., 57]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_match_classifier", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    data, random = parser.parse_args().data, np.random.default_rng(0)
    classifier, samples = first_classifier, []
    for count, (name, size) in zip(ROUNDS, LARGE, strict=True):
        for kind in random.choice(["simple", "homophonic", "vigenere"], count, p=[0.62, 0.26, 0.12]):
            samples += decisions(*random_texts(data, random), kind, classifier, random)
        hidden, plain = (codes.excerpt(lines, size, random) for lines in codes.dealt(corpus(data, name), 40))
        samples += decisions(hidden, plain, "simple", classifier, random)
        was_first = classifier is first_classifier
        classifier = fit(samples, random)
        if was_first:  # the stand-in's decisions are unlike a network's
            samples = []
        classifier.save(WEIGHTS)


if __name__ == "__main__":
    main()
