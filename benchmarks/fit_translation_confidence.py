"""Fit the confidence of a translator's dictionary entries, and report its calibration on other languages.

An entry is right if a supervised translator, learned from the task's parallel text, has it too. No test line is read.
Each case's translator and signals are kept in the folder --runs, so fitting again takes seconds. After a change to
the signals delete the `.npz` files there, and after a change to learning delete the folder.
"""

import argparse
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

import uncipher
from benchmarks.translation_cases import FITTED, METHODS, REPORTED, Case, Texts, parallel_lines, texts_of
from uncipher.core.parallel import Threads
from uncipher.core.progress import quiet
from uncipher.search.problem import FREE
from uncipher.translate.confidence import WEIGHTS, probability_right, word_shares
from uncipher.translate.entries import dictionary_rows, first_translations
from uncipher.translate.inputs import read_language
from uncipher.translate.signals import entry_signals
from uncipher.translate.verdict import verdict_of

LEAST_SHARE = 0.05  # of a word's translations in the reference, for an entry to be right
LEAST_COUNT = 5  # of a word in the reference, for it to judge a supervised case, where rare words are often right
PENALTY = 1e-3  # on the squared weights, where each case's entries together weigh 1
BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
FEW_LINES = 20  # of text that is not parallel, for the supervised method

Weights = dict[str, dict[str, float]]


class Run(NamedTuple):
    """The dictionary entries of one case, apart from those of punctuation."""

    case: Case
    signals: dict[str, np.ndarray]
    right: np.ndarray
    judged: np.ndarray  # whether the reference can say if the entry is right
    counts: np.ndarray  # of the entry's word
    shares: np.ndarray  # the word's share of the text if this is its first translation, and otherwise 0

    def confidence(self, weights: Weights) -> np.ndarray:
        return probability_right(self.signals, weights[kind_of(self.case)])

    def scores(self, weights: Weights) -> tuple[float, float]:
        """Return the estimated share of the words that are right, and the true one among the words that are judged."""
        true = self.shares @ self.right / (1 - self.shares @ ~self.judged)
        return self.shares @ self.confidence(weights), true


def kind_of(case: Case) -> str:
    return "supervised" if case.method == "supervised" else "unsupervised"


def corpora(texts: Texts) -> list[io.StringIO]:
    foreign = texts.foreign[:FEW_LINES] if texts.parallel else texts.foreign
    return [io.StringIO("\n".join(lines)) for lines in (foreign, texts.english)]


def learned(path: Path, texts: Texts, method: str) -> uncipher.Translator:
    if not path.exists():
        options = dict(METHODS[method])
        if texts.parallel:
            options["parallel"] = path.with_name("parallel.tsv")
            options["parallel"].write_text("".join(f"{a}\t{b}\n" for a, b in texts.parallel), encoding="utf-8")
        uncipher.learn_translator(*corpora(texts), path, **options)
    return uncipher.load_translator(path)


@cache
def reference(data: Path, runs: Path, task: str, second_half: bool) -> dict[str, set[tuple[str, ...]]]:
    """Return each word's true translations. Leaving a word out is right only if that is its commonest translation."""
    pairs = parallel_lines(data, task)
    pairs = pairs[len(pairs) // 2 :] if second_half else pairs
    texts = Texts([a for a, _ in pairs], [b for _, b in pairs[:FEW_LINES]], pairs, {})
    path = runs / f"{task}_{'second-half' if second_half else 'reference'}.translator"
    translator = learned(path, texts, "supervised")
    entries = translator.entries.take(
        dictionary_rows(translator.entries, translator.source_words, translator.target_words)
    )
    words, empty = entries.source[:, 0], entries.target[:, 0] == FREE
    totals = np.bincount(words, np.where(empty, 0, entries.probability))
    is_commonest = np.diff(words, prepend=FREE) != 0
    true = np.where(empty, is_commonest, entries.probability >= LEAST_SHARE * totals[words])
    found: dict[str, set[tuple[str, ...]]] = {}
    for word, phrase in zip(words[true].tolist(), entries.target[true].tolist(), strict=True):
        found.setdefault(translator.source_words[word], set()).add(_phrase(translator, phrase))
    if second_half:
        counts = Counter(re.findall(r"\w+", " ".join(texts.foreign).lower()))
        return {word: meanings for word, meanings in found.items() if counts[word] >= LEAST_COUNT}
    return found


def _phrase(translator: uncipher.Translator, numbers: list[int]) -> tuple[str, ...]:
    return tuple(translator.target_words[number].lower() for number in numbers if number != FREE)


def measure(case: Case, data: Path, runs: Path) -> dict[str, np.ndarray]:
    """Learn the case, and return the signals and the truth of its entries."""
    texts = texts_of(case, data)
    translator = learned(runs / f"{case.name}.translator", texts, case.method)
    with Threads(1) as executor:
        source, target = (
            read_language([pair[side] for pair in texts.parallel], [corpus], "the text", None, executor, quiet)
            for side, corpus in enumerate(corpora(texts))
        )
    dictionary = translator.entries.take(dictionary_rows(translator.entries, source.vocabulary, target.vocabulary))
    signals = entry_signals(source, target, dictionary, len(texts.parallel))
    numbers, truth = dictionary.source[:, 0], reference(data, runs, case.task, bool(texts.parallel))
    words = [texts.true_words.get(source.vocabulary[number], source.vocabulary[number]) for number in numbers.tolist()]
    phrases = [_phrase(translator, phrase) for phrase in dictionary.target.tolist()]
    arrays = {f"signal {name}": values.astype(np.float32) for name, values in signals.items()} | {
        "right": np.array([phrase in truth.get(word, ()) for word, phrase in zip(words, phrases, strict=True)]),
        "judged": np.array([word in truth or not texts.parallel for word in words]),
        "counts": source.counts[numbers],
        "shares": np.where(first_translations(dictionary), word_shares(source)[numbers], 0),
    }
    return {name: values[source.is_word[numbers]] for name, values in arrays.items()}


def run_of(case: Case, data: Path, runs: Path) -> Run:
    path = runs / f"{case.name}.npz"
    if not path.exists():
        np.savez_compressed(path, **measure(case, data, runs))
    with np.load(path) as saved:
        signals = {name.removeprefix("signal "): saved[name] for name in saved.files if name.startswith("signal ")}
        return Run(case, signals, saved["right"], saved["judged"], saved["counts"], saved["shares"])


def fit(runs: list[Run]) -> dict[str, float]:
    """Fit a logistic regression by Newton's method. Each case weighs the same."""
    names = list(runs[0].signals)
    features = np.vstack([np.column_stack([run.signals[name] for name in names]) for run in runs]).astype(float)
    right = np.concatenate([run.right for run in runs])
    importance = np.concatenate([_importance(run) for run in runs])
    weights = np.zeros(len(names))
    for _ in range(12):
        predicted = expit(features @ weights)
        slope = features.T @ (importance * (right - predicted)) - PENALTY * weights
        curvature = (features.T * (importance * predicted * (1 - predicted))) @ features + PENALTY * np.eye(len(names))
        weights += np.linalg.solve(curvature, slope)
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def _importance(run: Run) -> np.ndarray:
    """Weigh the entries partly for a reader, to whom common and likely ones matter more, and partly for the score."""
    to_reader = np.where(run.judged, (run.counts * run.signals["probability"]) ** 0.25, 0)
    to_score = np.where(run.judged, run.shares, 0)
    return 0.7 * to_reader / to_reader.sum() + 0.3 * to_score / to_score.sum()


def report(runs: list[Run], weights: Weights) -> Iterator[str]:
    yield "| case | words right | estimated | verdict |\n|---|---|---|---|"
    scores = np.array([run.scores(weights) for run in runs])
    for run, (estimated, true) in zip(runs, scores, strict=True):
        yield f"| {run.case.name} | {true:.0%} | {estimated:.0%} | {verdict_of(estimated)} |"
    errors = 100 * (scores[:, 0] - scores[:, 1])
    yield f"\nMean error {np.abs(errors).mean():.1f} points, from {errors.min():+.0f} to {errors.max():+.0f}."
    yield "\n| verdict | cases | words right |\n|---|---|---|"
    for verdict in ("solved", "uncertain", "unsolved"):
        true = [true for estimated, true in scores if verdict_of(estimated) == verdict]
        yield f"| `{verdict}` | {len(true)} | {min(true, default=0):.0%} to {max(true, default=0):.0%} |"
    for kind in weights:
        yield f"\n| confidence, {kind} | entries | mean confidence | right |\n|---|---|---|---|"
        chosen = [run for run in runs if kind_of(run.case) == kind]
        confidence = np.concatenate([run.confidence(weights)[run.judged] for run in chosen])
        right = np.concatenate([run.right[run.judged] for run in chosen])
        bins = np.digitize(confidence, BINS[1:-1])
        for number in np.unique(bins):
            inside = bins == number
            cells = f"{inside.sum():,} | {confidence[inside].mean():.1%} | {right[inside].mean():.1%}"
            yield f"| {BINS[number]} to {BINS[number + 1]} | {cells} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_translation_confidence", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--runs", type=Path, default=Path(".translation_cache"))
    parser.add_argument("--tune", action="store_true", help="report on the fitted cases, not on the others")
    options = parser.parse_args()
    options.runs.mkdir(parents=True, exist_ok=True)
    fitted = [run_of(case, options.data, options.runs) for case in FITTED]
    weights = {
        kind: fit([run for run in fitted if kind_of(run.case) == kind]) for kind in ("unsupervised", "supervised")
    }
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    reported = fitted if options.tune else [run_of(case, options.data, options.runs) for case in REPORTED]
    print("\n".join(report(reported, weights)))


if __name__ == "__main__":
    main()
