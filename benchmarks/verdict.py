"""Fit the verdict's three regressions, or measure the verdict.

`python -m benchmarks.verdict` solves generated texts, keeps the signs of each result with its truth, and writes
src/uncipher/solver/verdict.json. The time limits are short, so that many keys are left half found. The task `verdict`
of `python -m benchmarks` measures it on other texts.
"""

import argparse
import json
import logging
import pickle
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

import uncipher
from benchmarks import verdict_cases
from benchmarks.cases import SOLVED, Case, letters
from benchmarks.tasks import Setup
from uncipher.core.budget import Budget
from uncipher.core.parallel import Threads
from uncipher.solver import schedule
from uncipher.solver.doubts import Signs
from uncipher.solver.options import Options
from uncipher.solver.plan import Plan
from uncipher.solver.rank import winner
from uncipher.solver.verdict import WEIGHTS, Regression, entry_features, entry_risks, judge, mark, whole_features
from uncipher.text.languages import languages

LIMITS = (0.1, 0.3, 0.8)  # seconds
RIDGE, PAIR_RIDGE = 0.1, 10.0  # the penalty on each weight of a feature, and of a product of two


class Record(NamedTuple):
    kind: str
    signs: Signs
    share: float
    error: float
    wrong: np.ndarray  # for each output
    elsewhere: bool  # something is wrong that is no output: cipher that was taken for clear text, or a lost letter


def wrong_offsets(case: Case, plaintext: str) -> tuple[list[int], bool]:
    """The offsets of a plaintext's wrong letters, and whether it lacks letters that aren't beside one of those."""
    truth, offsets = letters(case.plain), [at for at, c in enumerate(plaintext) if c.isalpha()]
    given = "".join(plaintext[at].lower()[0] for at in offsets)
    if case.scored:
        truth, offsets, given = truth[: case.scored], offsets[: case.scored], given[: case.scored]
    if truth.isascii():  # accents count only if the answer has them
        alphabet = languages()[case.lang].alphabet()
        given = "".join(alphabet.fold(letter)[:1] or letter for letter in given)
    if len(given) == len(truth):
        return [at for at, one, other in zip(offsets, given, truth, strict=True) if one != other], False
    edits = Levenshtein.editops(given, truth)
    return sorted({offsets[min(edit.src_pos, len(offsets) - 1)] for edit in edits if offsets}), not offsets


def record(kind: str, case: Case, number: int) -> Record | None:
    # Telling the language saves most of the time, which would go on the others. It is told for most foreign texts.
    options = Options(lang=case.lang if case.lang != "en" and number % 5 else "auto", time_limit=LIMITS[number % 3])
    budget = Budget(options.time_limit)
    with Threads(1) as executor:
        attempts = schedule.run(Plan(case.text, options, None, budget, executor), budget, lambda _: None)
    if not any(attempt.candidates for attempt in attempts):
        return None
    won = winner(attempts)
    pieces, slots = won.undone.pieces, won.undone.ciphertext.slots
    offsets, lost = wrong_offsets(case, won.undone.plaintext)
    wrong = np.isin(np.arange(len(pieces)), np.searchsorted(np.cumsum(list(map(len, pieces))), offsets, "right"))
    error = case.error(won.undone.plaintext)
    if won.undone.source.division:  # the clear text is not to its credit
        error = min(error * len(letters(case.plain)) / max(won.signs.letters.sum(), 1), 1)
    return Record(kind, won.signs, won.share, error, wrong[slots], lost or wrong.sum() > wrong[slots].sum())


def regression(features: np.ndarray, outcomes: np.ndarray, ridge: float = PAIR_RIDGE) -> Regression:
    """By Newton's method."""
    model = Regression(features.mean(0), features.std(0) + 1e-6, np.zeros(0))
    terms = model.terms(features)
    penalty, weights = np.full(terms.shape[1], ridge), np.zeros(terms.shape[1])
    penalty[: features.shape[1] + 1] = RIDGE
    for _ in range(40):
        chances = 1 / (1 + np.exp(-(terms @ weights).clip(-30, 30)))
        curvature = (terms.T * (chances * (1 - chances))) @ terms + np.diag(penalty)
        step = np.linalg.solve(curvature, terms.T @ (outcomes - chances) - penalty * weights)
        weights += step / max(1, np.abs(step).max())
    return model._replace(weights=weights)


def wrong_entries(one: Record) -> np.ndarray:
    """An entry is wrong if most of the letters that rest on it are."""
    entries = one.signs.entries + 1
    wrong = np.bincount(entries.ravel(), one.wrong.repeat(entries.shape[1]), len(one.signs.uses) + 1)[1:]
    return 2 * wrong > one.signs.uses


def fit(records: list[Record]) -> dict[str, Regression]:
    # Where a rival has much of the weight, that decides, and not these signs.
    alone = [one for one in records if one.share > 0.9 and not one.signs.unread]
    right = [one for one in alone if one.error <= SOLVED]
    models = {
        "mostly": regression(
            np.array([whole_features(one.signs) for one in alone]), np.array([one.error <= SOLVED for one in alone])
        )
    }
    models["entry"] = regression(
        np.vstack([entry_features(one.signs)[one.signs.uses > 0] for one in right]),
        np.concatenate([wrong_entries(one)[one.signs.uses > 0] for one in right]),
    )
    marks = [mark(one.signs, entry_risks(one.signs, models["entry"])) for one in right]
    exact = [not (one.elsewhere or (one.wrong & ~marked).any()) for one, (marked, _) in zip(right, marks, strict=True)]
    models["exactly"] = regression(np.array([residual for _, residual in marks]), np.array(exact), 3 * PAIR_RIDGE)
    return models


def is_true(case: Case, solution: uncipher.Solution) -> bool:
    """Whether what `solved` claims holds: every wrong letter is marked doubtful."""
    offsets, lost = wrong_offsets(case, solution.plaintext)
    return not lost and set(offsets) <= set(solution.doubtful)


def report(setup: Setup) -> Iterator[str]:
    """Each text has 2 s and no other option."""
    tally: dict[str, Counter[str]] = {}
    for kind, case in verdict_cases.cases(setup, setup.count(20), seed=0):
        solution = uncipher.solve(case.text, time_limit=2)
        error, solved = case.error(solution.plaintext), solution.verdict == "solved"
        long_and_exact = error == 0 and len(letters(case.plain)) >= 60
        for row in (kind, "all"):
            tally.setdefault(row, Counter()).update(
                {
                    "texts": 1,
                    "read": error <= SOLVED,
                    "read, but `unsolved`": error <= SOLVED and solution.verdict == "unsolved",
                    "`solved`": solved,
                    "untruly": solved and not is_true(case, solution),
                    "exact, 60 letters or more": long_and_exact,
                    "of those, `solved`": long_and_exact and solved,
                }
            )
    yield f"| kind | {' | '.join(tally['all'])} |\n" + "|---" * (1 + len(tally["all"])) + "|"
    for kind in sorted(tally, key=lambda kind: kind == "all"):
        yield f"| {kind} | {' | '.join(str(int(count)) for count in tally[kind].values())} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verdict", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--rounds", type=int, default=100, help="each has about 50 texts")
    parser.add_argument("--records", type=Path, help="keep the solved texts' signs here, and use those already there")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    setup = Setup(options.data, options.data / "corpora" / "dev" / "en.txt", 1.0)
    records = pickle.loads(options.records.read_bytes()) if options.records and options.records.exists() else []
    for number, (kind, case) in enumerate(verdict_cases.cases(setup, options.rounds, seed=1)):
        if number >= len(records):
            records.append(record(kind, case, number))
            if options.records and number % 100 == 0:
                options.records.write_bytes(pickle.dumps(records))
    if options.records:
        options.records.write_bytes(pickle.dumps(records))
    records = [one for one in records if one]
    models = fit(records)
    rounded = {name: [part.round(5).tolist() for part in model] for name, model in models.items()}
    WEIGHTS.write_text(json.dumps(rounded) + "\n", encoding="utf-8")
    solved = [(one, judged) for one in records if (judged := judge(one.signs, one.share, models)).solved]
    untrue = sum(one.elsewhere or (one.wrong & ~judged.doubtful).any() for one, judged in solved)
    print(f"{len(records):,} texts; {len(solved):,} would be solved, {untrue} of them untruly")


if __name__ == "__main__":
    main()
