"""Fit the confidence of a word key's entries and the caution of its score, and measure both on other codes."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.training import averaged, log_loss_slope, trained
from benchmarks.word_cases import FITTED, REPORTED, Solved, solved_cases
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.words.confidence import CAUTION, WEIGHTS, calibrated, describe_entries, share_right
from uncipher.words.options import MIN_CONFIDENCE
from uncipher.words.search.network import Network
from uncipher.words.solution import UNCERTAIN

FITTED_CASES, REPORTED_CASES = 480, 120
ROWS_A_CASE = 500  # for a code of up to 10,000 groups
HIDDEN, EPOCHS, DECAY, MEMBERS = [24], 6, 1.0, 4
FOLDS = 4
TOO_HIGH = 0.1  # the most by which a score may exceed the share that is right


class Result(NamedTuple):
    """What the user is told of one case, and what is true."""

    score: float
    right: float
    sure: int  # entries with a confidence of 0.99 or more
    sure_and_right: float


def rows_of(case: Solved, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Draw entries, the common ones more often. Return their features, their log odds and how right they are."""
    symbols, log_odds, features = describe_entries(case.outcome)
    counts = case.outcome.code.counts[symbols]
    size = min(int(ROWS_A_CASE * max(counts.sum() / 10_000, 1) ** 0.5), 4 * len(symbols))
    rows = random.choice(len(symbols), size, p=counts**0.6 / (counts**0.6).sum()) if size else []
    return features[rows], log_odds[rows], (case.right[symbols] / counts)[rows]


def fit(samples: list[tuple[np.ndarray, ...]], random: np.random.Generator) -> Network:
    features, log_odds, right = map(np.concatenate, zip(*samples, strict=True))
    slope = log_loss_slope(right, np.ones(len(right)), log_odds)
    return averaged([trained(features, slope, HIDDEN, EPOCHS, DECAY, random) for _ in range(MEMBERS)])


def result_of(case: Solved, confidence: np.ndarray, caution: float | None = None) -> Result:
    counts, right, confidence = (array[FIRST_TOKEN:] for array in (case.outcome.code.counts, case.right, confidence))
    written, found = confidence >= MIN_CONFIDENCE, case.outcome.code.locks[FIRST_TOKEN:] < 0
    # A known entry counts as right even where the plain side lacks its word, as it does in `solve_words`.
    known = ~found & (right > 0)
    score = share_right(counts, np.where(known, 1, np.where(written, confidence, 0)), caution)
    sure = found & (confidence >= 0.99)
    return Result(score, right[written | known].sum() / counts.sum(), sure.sum(), (right / counts)[sure].sum())


def least_caution(cases: list[Solved], samples: list[tuple[np.ndarray, ...]], random: np.random.Generator) -> float:
    """Return the least caution under which no score is too high, for networks that didn't see the case."""
    held_out = []
    for fold in range(FOLDS):
        network = fit([sample for at, sample in enumerate(samples) if at % FOLDS != fold], random)
        held_out += [(case, calibrated(case.outcome, network).confidence) for case in cases[fold::FOLDS]]
    for caution in np.arange(0, 10, 0.25).tolist():
        results = [result_of(case, confidence, caution) for case, confidence in held_out]
        if all(result.score <= result.right + TOO_HIGH for result in results):
            return caution
    raise SystemExit("no caution keeps the scores low enough")


def report(cases: list[Solved], results: list[Result]) -> Iterator[str]:
    yield "| codes | number | score | right | 10 points too high | most too high | unsolved | right at 0.99 |"
    yield "|---" * 8 + "|"
    rows: dict[str, list[Result]] = {"all": results}
    for case, result in zip(cases, results, strict=True):
        for name in (case.fault or case.source, f"`{case.method}`"):
            rows.setdefault(name, []).append(result)
    for name in sorted(rows):
        score, right, sure, sure_and_right = np.array(rows[name]).T
        at_99 = f"{sure_and_right.sum() / sure.sum():.1%} of {sure.sum():,.0f}" if sure.any() else "none"
        too_high = f"{np.sum(score > right + TOO_HIGH)} | {100 * (score - right).max():.1f}"
        means = f"{score.mean():.1%} | {right.mean():.1%}"
        yield f"| {name} | {len(score)} | {means} | {too_high} | {np.sum(score < UNCERTAIN)} | {at_99} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_word_confidence", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--cases", type=Path, default=Path(".word_cases_cache"), help="where the solved cases are kept")
    parser.add_argument("--report-only", action="store_true", help="measure the weights that ship, and fit nothing")
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    if not arguments.report_only:
        cases = list(solved_cases(arguments.data, FITTED, FITTED_CASES, arguments.cases))
        samples = [rows_of(case, random) for case in cases]
        fit(samples, random).save(WEIGHTS)
        CAUTION.write_text(f"# Fitted by `make word-confidence`.\ncaution = {least_caution(cases, samples, random)}\n")
    cases = list(solved_cases(arguments.data, REPORTED, REPORTED_CASES, arguments.cases))
    print("\n".join(report(cases, [result_of(case, calibrated(case.outcome).confidence) for case in cases])))


if __name__ == "__main__":
    main()
