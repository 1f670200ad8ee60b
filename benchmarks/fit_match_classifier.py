"""Fit the weights of the match classifier, on word codes made from corpora that no word benchmark uses.

Each round solves new codes with the judge so far, keeps a sample of its decisions, and fits it to all those kept.
"""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import codes
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import read_tokens
from uncipher.words.search.assign import NEVER, Assigner, Verdicts, stages
from uncipher.words.search.code import Belief
from uncipher.words.search.match_classifier import WEIGHTS, MatchClassifier
from uncipher.words.search.matching import chances
from uncipher.words.search.transport import transport
from uncipher.words.sides import CipherSide, PlainSide

CORPORA = {
    "en": ["classic-books", "commonvoice", "eltec", "openstax", "state-of-the-union", "wikinews"],
    "de": ["commonvoice", "eltec", "wikipedia"],
    "es": ["eltec", "tatoeba"],
    "fr": ["commonvoice", "eltec", "tatoeba"],
    "nl": ["gutenberg", "openboek", "tatoeba"],
}
ROUNDS = (30, 70, 90)  # codes
LARGE = [("en/openstax", 700_000), ("de/wikipedia", 500_000), ("en/classic-books", 3_000_000)]  # one a round
HIDDEN = [64, 32]
ROWS_A_PASS = 150
EPOCHS = 8
LEAST_AVAILABILITY = -5.0  # so that the judge must still tell a word from one that another symbol holds


class Sample(NamedTuple):
    features: np.ndarray
    offsets: np.ndarray
    right: np.ndarray


class Watched(Assigner):
    truth: np.ndarray
    samples: list[Sample]
    random: np.random.Generator

    def weigh(self, belief: Belief, symbols: np.ndarray) -> Verdicts:
        verdicts = super().weigh(belief, symbols)
        worth = self.code.counts[symbols] ** 0.4
        size = min(len(symbols), ROWS_A_PASS + len(symbols) // 50)
        rows = np.sort(self.random.choice(len(symbols), size, replace=False, p=worth / worth.sum()))
        words, features = self.describer(belief, symbols)(symbols[rows])
        offsets = np.where(
            verdicts.log_odds[rows] == NEVER, NEVER, verdicts.availability[rows].clip(LEAST_AVAILABILITY)
        )
        self.samples.append(Sample(features.astype(np.float16), offsets, words == self.truth[symbols[rows], None]))
        return verdicts


@cache
def corpus(data: Path, name: str) -> codes.Lines:
    text = codes.read(data / "corpora/train" / f"{name}.txt.xz")
    return codes.tokenised(text[: 32_000_000 if "classic" in name else 7_000_000])


def _some(lines: codes.Lines, tokens: float, random: np.random.Generator) -> codes.Lines:
    wanted = max(1, int(tokens * len(lines) / sum(map(len, lines))))
    start = random.integers(max(len(lines) - wanted, 1))
    return lines[start : start + wanted]


def _dealt(lines: codes.Lines, block: int) -> tuple[codes.Lines, ...]:
    return tuple([line for i, line in enumerate(lines) if i // block % 2 == side] for side in (0, 1))


def random_texts(data: Path, random: np.random.Generator) -> tuple[codes.Lines, codes.Lines]:
    """Texts of many sizes, more and less alike; some of small vocabulary, and some that have no solution."""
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
    hidden, plain = _dealt(one, min(random.choice([1, 1, 50, 10**6]), len(one) // 2))
    plain = other if sort == "apart" else corpus(data, "it/commonvoice") if sort == "foreign" else plain
    size = np.exp(random.uniform(np.log(1500), np.log(400_000)))
    hidden = _some(hidden, size, random)
    if sort == "noise":
        words = iter(random.permutation([word for line in hidden for word in line]).tolist())
        hidden = [[next(words) for _ in line] for line in hidden]
    return hidden, _some(plain, np.clip(size * np.exp(random.uniform(-1, 3)), 15_000, 700_000), random)


def decisions(hidden: codes.Lines, plain: codes.Lines, kind: str, judge, random: np.random.Generator) -> list[Sample]:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as executor:
        files = codes.write(Path(folder), hidden, plain, kind, random.integers(2**31))
        source = PlainSide.of_corpus(read_tokens(files.corpus, "corpus", "spaces"), True, executor)
        text = read_tokens(files.cipher, "cipher", "spaces", code=True)
        cipher = CipherSide(text, 3 if kind == "vigenere" else 1, True, True, executor)
        code = cipher.code({}, source.numbers, kind == "homophonic")
        if random.random() < 0.15:  # as a model would give it
            source.stream = None
        assigner = Watched(code, cipher.profile(), source.profile(), judge, executor)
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


def fit(samples: list[Sample], random: np.random.Generator) -> MatchClassifier:
    """By Adam, on the log loss of each symbol's choice among its candidates and none."""
    features, offsets, right = map(np.concatenate, zip(*samples, strict=True))
    judge = MatchClassifier.untrained([features.shape[-1], *HIDDEN, 1], random)
    parameters = [*judge.weights, *judge.biases]
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    batches = [
        rows for _ in range(EPOCHS) for rows in np.array_split(random.permutation(len(right)), len(right) // 256)
    ]
    for step, rows in enumerate(batches, 1):
        *values, output = judge.layers(features[rows].reshape(-1, features.shape[-1]).astype(np.float32))
        error = (chances(output.reshape(len(rows), -1) + offsets[rows]) - right[rows]).reshape(-1, 1) / len(rows)
        error[np.abs(error) < 1e-12] = 0  # subnormal numbers are slow
        slopes, bias_slopes = [], []
        for value, weight in zip(values[::-1], judge.weights[::-1], strict=True):
            slopes.insert(0, value.T @ error)
            bias_slopes.insert(0, error.sum(0))
            if value is not values[0]:
                error = error @ weight.T * (value > 0)
        rate = 0.006 * min(step / 100, 1 - step / len(batches))
        for parameter, slope, mean, square in zip(parameters, slopes + bias_slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.005 * (slope**2 - square)
            parameter -= rate * (mean / (np.sqrt(square / (1 - 0.995**step)) + 1e-8) + 0.03 * parameter)
    return judge


def first_judge(features: np.ndarray) -> np.ndarray:
    """To start from: how far each candidate's overlaps are behind the best, and its ratio of frequencies."""
    return 6 + 0.55 * features[..., 27:54].sum(-1) - features[..., 57]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_match_classifier", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    data, random = parser.parse_args().data, np.random.default_rng(0)
    judge, samples = first_judge, []
    for count, (name, size) in zip(ROUNDS, LARGE, strict=True):
        for kind in random.choice(["simple", "homophonic", "vigenere"], count, p=[0.62, 0.26, 0.12]):
            samples += decisions(*random_texts(data, random), kind, judge, random)
        hidden, plain = (_some(lines, size, random) for lines in _dealt(corpus(data, name), 40))
        samples += decisions(hidden, plain, "simple", judge, random)
        judge, samples = fit(samples, random), [] if judge is first_judge else samples
        judge.save(WEIGHTS)


if __name__ == "__main__":
    main()
