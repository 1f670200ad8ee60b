"""Fit the network that picks out a code's punctuation marks, and measure it on other texts. Nothing is solved."""

import argparse
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special

from benchmarks import codes
from benchmarks.training import averaged, log_loss_slope, trained
from uncipher.core.parallel import Threads
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import read_tokens
from uncipher.words.punctuation import LIKELY_MARK, WEIGHTS, is_mark, mark_features
from uncipher.words.search.contexts import bigram_table
from uncipher.words.search.network import Network
from uncipher.words.sides import CipherSide, lines_are_sentences

FITTED = {
    "en": ["classic-books", "commonvoice", "eltec", "openstax", "state-of-the-union", "wikinews"],
    "de": ["commonvoice", "eltec", "wikipedia"],
    "es": ["eltec", "tatoeba"],
    "fr": ["commonvoice", "eltec", "tatoeba"],
    "nl": ["gutenberg", "openboek", "tatoeba"],
    **{lang: ["eltec"] for lang in ("it", "pt", "sv", "pl", "cs")},
    "ru": ["ruslit"],
    "la": ["latin-library"],
}
REPORTED = [
    *(f"translation/{name}.txt" for name in ("de-en-bible/english", "de-en-bible/foreign", "es-en/english")),
    *(f"corpora/{name}" for name in ("brown.txt.xz", "dev/en-history.txt", "dev/da.txt", "dev/ro.txt")),
]
CODES, REPORTED_CODES = 2500, 300
HIDDEN, EPOCHS, DECAY, MEMBERS = [32, 16], 6, 0.1, 3


class Sample(NamedTuple):
    """The commonest symbols of one code."""

    features: np.ndarray
    marks: np.ndarray
    counts: np.ndarray


def texts_of(paths: list[Path]) -> list[codes.Lines]:
    """Tokenise each file in two ways: with an apostrophe as a mark, and with it inside its word."""
    texts = [codes.read(path, 1_500_000) for path in paths]
    return [codes.tokenised(form) for text in texts for form in (text, re.sub(r"(?<=\w)['’](?=\w)", "", text))]


def samples_of(texts: list[codes.Lines], count: int, random: np.random.Generator) -> Iterator[Sample]:
    """Make codes of many sizes and layouts, half of them without punctuation."""
    with Threads(1) as executor:
        for _ in range(count):
            size = np.exp(random.uniform(np.log(300), np.log(40_000)))
            text = texts[random.integers(len(texts))]
            start = random.integers(len(text))
            lines = codes.excerpt(text[max(start - 6000, 0) : start + 6000], size, random)
            if random.random() < 0.5:
                lines = codes.without_marks(lines)
            if random.random() < 0.05:
                lines = codes.commonest(lines, random.integers(10, 500))
            elif random.random() < 0.04:
                lines = codes.excerpt([list("".join(line)) for line in lines], size, random)
            if random.random() < 0.25:
                lines = codes.wrapped(lines, random.choice([10, 10**6]))
            if not lines:
                continue
            kind = random.choice(["simple", "homophonic", "vigenere"], p=[0.75, 0.18, 0.07])
            groups = codes.written(codes.encipher(lines, kind, random.integers(2**31)))
            cipher = read_tokens(io.StringIO(groups), "the cipher", "spaces", code=True)
            by_line = lines_are_sentences([cipher.stream])
            side = CipherSide(cipher, 3 if kind == "vigenere" else 1, True, by_line, executor)
            code = side.code({}, {}, False)
            features = mark_features(code, bigram_table(side.grams))
            symbols = np.concatenate(list(side.stream))
            marks = np.zeros(len(code.counts), bool)
            marks[symbols[symbols >= FIRST_TOKEN]] = [is_mark(word) for line in lines for word in line]
            rows = slice(FIRST_TOKEN, FIRST_TOKEN + len(features))
            yield Sample(features, marks[rows], code.counts[rows])


def fit(samples: list[Sample], random: np.random.Generator) -> Network:
    """A common symbol weighs more than a rare one, since a mistake about it spoils more of the text."""
    features, marks, _ = map(np.concatenate, zip(*samples, strict=True))
    weights = np.concatenate([np.sqrt(sample.counts / sample.counts.sum()) for sample in samples])
    slope = log_loss_slope(marks, weights / weights.mean(), np.zeros(len(marks)))
    return averaged([trained(features, slope, HIDDEN, EPOCHS, DECAY, random) for _ in range(MEMBERS)])


def report(network: Network, samples: list[Sample]) -> Iterator[str]:
    yield "| groups | marks that are found | words taken for marks |\n|---|---|---|"
    for least, most in ((0, 1000), (1000, 5000), (5000, 10**6)):
        chosen = [sample for sample in samples if least <= sample.counts.sum() < most]
        features, marks, counts = map(np.concatenate, zip(*chosen, strict=True))
        taken = special.expit(network(features)) >= LIKELY_MARK
        found, mistaken = (np.average(taken[rows], weights=counts[rows]) for rows in (marks, ~marks))
        yield f"| {least:,} to {most:,} | {found:.1%} | {mistaken:.2%} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_punctuation", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    data, random = parser.parse_args().data, np.random.default_rng(0)
    fitted = texts_of([data / f"corpora/train/{lang}/{name}.txt.xz" for lang in FITTED for name in FITTED[lang]])
    network = fit(list(samples_of(fitted, CODES, random)), random)
    network.save(WEIGHTS)
    others = samples_of(texts_of([data / name for name in REPORTED]), REPORTED_CODES, random)
    print("\n".join(report(network, list(others))))


if __name__ == "__main__":
    main()
