"""How far a plaintext can be trusted.

Three logistic regressions weigh the signs that `doubts` gathers. `make verdict` fits them, and verdict.json has them:

    mostly   the probability that nine letters in ten are right
    entry    if so, the probability that one entry of the key is wrong
    exactly  and the probability that every letter is right but for those marked doubtful

A plaintext is `solved` if the first is high, its product with the last is high too, and few letters are marked.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.solver.candidate import Candidate, is_fluent
from uncipher.solver.doubts import Signs, Whole, window_sums
from uncipher.study.aligned import DOUBTFUL

WEIGHTS = Path(__file__).with_name("verdict.json")
MOSTLY_RIGHT, EXACTLY_RIGHT = 0.98, 0.96  # the least probabilities of a `solved` plaintext
MOST_DOUBTFUL = 0.05  # of its letters
_LEAST_RISK = 0.004  # an entry that is less likely than this to be wrong is never marked
_TOLERATED_RISK = 0.008  # more entries are marked until the chance of a wrong one among the others is this small
_ONE_ALPHABET = 27  # entries; a key with more has homophones or several alphabets, and so more ways to be wrong
_RUNS = (4, 10)  # letters; a short run that reads badly is a slip, and a longer one may be under another key
_ROUGH, _VERY_ROUGH = 12.0, 15.0  # nats for a letter and the two after it
_BEARING_ON_EXACTNESS = set(Whole._fields) - {"evidence", "doubt", "noise", "confirmed"}
_FITTED_LENGTH = 2000  # symbols in the longest texts of the fit
_SELDOM, _OFTEN = 20, 60  # uses of an entry; one that is used more than seldom is marked only if plainly in doubt
_PARTLY_RIGHT = 0.5  # nats of evidence a letter
_MOSTLY_UNREAD = 0.5
_POSSIBLY_RIGHT = 0.1  # the probability from which a plaintext is at least `uncertain`
_LEAST_EVIDENCE = -20.0  # of a fluent plaintext that is `uncertain`; shuffled texts of 35 letters stayed below this


class Regression(NamedTuple):
    """A logistic regression on standardised features and their products in pairs."""

    mean: Floats
    spread: Floats
    weights: Floats

    def terms(self, features: Floats) -> Floats:
        padded = np.concatenate([np.ones((*features.shape[:-1], 1)), (features - self.mean) / self.spread], -1)
        first, second = _pairs(padded.shape[-1])
        return padded[..., first] * padded[..., second]

    def __call__(self, features: Floats) -> Floats:
        return 1 / (1 + np.exp(-(self.terms(features) @ self.weights).clip(-30, 30)))


@cache
def _pairs(count: int) -> tuple[Ints, Ints]:
    return np.triu_indices(count)


@cache
def fitted() -> dict[str, Regression]:
    data = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return {name: Regression(*map(np.array, parts)) for name, parts in data.items()}


class Judgement(NamedTuple):
    probability: float  # that nine letters in ten are right
    certainty: float  # that all are, but for the doubtful ones
    confidence: Floats  # in each entry
    doubtful: Bools  # the outputs to mark
    solved: bool


def judge(signs: Signs, share: float, models: Mapping[str, Regression] | None = None) -> Judgement:
    """`share` is the weight of this plaintext among those that rival families and languages gave."""
    models = models or fitted()
    probability = min(float(models["mostly"](whole_features(signs))), 0.999) * share
    if signs.unread > 0.1:
        probability *= 1 - min(5 * signs.unread, 1)
    risk = entry_risks(signs, models["entry"])
    marked, residual = mark(signs, risk)
    certainty = probability * float(models["exactly"](residual)) if not signs.unread else 0.0
    few = np.count_nonzero(marked & signs.letters) <= MOST_DOUBTFUL * np.count_nonzero(signs.letters)
    # The doubt in the whole falls on every entry, but for what risky entries and stretches of noise explain.
    trust = probability
    if probability > _POSSIBLY_RIGHT or signs.whole.evidence_a_letter > _PARTLY_RIGHT:
        share_at_risk, share_of_noise = float(risk @ signs.uses / max(signs.uses.sum(), 1)), signs.whole.noise**2
        trust += 5 * share_at_risk + 10 * share_of_noise  # a tenth of noise is enough to explain all the doubt
    confidence = (1 - risk) * min(trust, 1.0)
    if probability < MOSTLY_RIGHT:
        marked = marked | _resting_on(signs, confidence < DOUBTFUL)
    solved = probability >= MOSTLY_RIGHT and certainty >= EXACTLY_RIGHT and few
    return Judgement(probability, certainty, confidence, marked, bool(solved))


def whole_features(signs: Signs) -> Floats:
    """Those that bear on whether a plaintext is mostly right."""
    return np.array([value for name, value in signs.whole._asdict().items() if name != "unchanged"], float)


def entry_features(signs: Signs) -> Floats:
    """Each entry's own features, and those of the whole that bear on them."""
    whole, used = signs.whole, int(np.count_nonzero(signs.uses))
    shared = [whole.cost_ratio, whole.freedom, whole.spaced, np.log(min(max(used, 1), 100)), used > _ONE_ALPHABET]
    return np.hstack([signs.by_entry, np.tile(np.array(shared, float), (len(signs.uses), 1))])


def entry_risks(signs: Signs, model: Regression) -> Floats:
    """The probability that each entry is wrong. It goes on falling with uses beyond those that its features show."""
    risk = model(entry_features(signs)) * np.minimum(_OFTEN / signs.uses.clip(1), 1) ** 2
    return np.where(signs.uses > 0, risk, 0)


def mark(signs: Signs, risk: Floats) -> tuple[Bools, Floats]:
    """The outputs to mark as doubtful, and the features of the risk that is left in the others.

    The entries that are plainly in doubt are marked. So are the next riskiest, as long as few letters are.
    """
    chosen = risk > 1 - DOUBTFUL
    room = MOST_DOUBTFUL * np.count_nonzero(signs.letters) - np.count_nonzero(signs.garbled) - signs.uses[chosen].sum()
    for entry in sorted(np.flatnonzero((risk > _LEAST_RISK) & ~chosen).tolist(), key=lambda entry: -risk[entry]):
        if risk[~chosen].sum() > _TOLERATED_RISK and signs.uses[entry] <= min(room, _SELDOM):
            chosen[entry], room = True, room - signs.uses[entry]
    marked = signs.garbled | _resting_on(signs, chosen)
    return marked, _residual_features(signs, marked, float(risk[~chosen].sum()))


def _residual_features(signs: Signs, marked: Bools, risk: float) -> Floats:
    """The signs that an unmarked letter is wrong. `risk` is the sum of that for the unmarked entries."""
    whole = signs.whole
    if len(marked) > _FITTED_LENGTH:  # a longer text has more odd spots, so it is judged by one ordinary stretch of it
        stretches = len(marked) // _FITTED_LENGTH
        costs = signs.roughness[: stretches * _FITTED_LENGTH].reshape(stretches, -1).sum(1)
        start = int(np.argsort(costs)[stretches // 2]) * _FITTED_LENGTH
        judged = slice(start, start + _FITTED_LENGTH)
        marked = marked[judged]
        signs = signs._replace(**{name: getattr(signs, name)[judged] for name in ("roughness", "garbled", "entries")})
    rough = np.where(marked, 0, signs.roughness.clip(max=30))
    short_runs, long_runs = (window_sums(rough, min(run, len(rough))) / run for run in _RUNS)
    garbled = np.count_nonzero(signs.garbled)
    of_the_text = [
        short_runs.max(),
        long_runs.max(),
        long_runs[-1],  # a slip near the end leaves too little for the key to be followed
        np.sqrt((rough > _ROUGH).mean()),
        np.log1p(np.count_nonzero(rough > _VERY_ROUGH)),
        np.sqrt(garbled / len(marked)),
        np.log1p(garbled),
        np.sqrt(marked.mean()),
    ]
    of_the_key = [
        np.log(risk + 1e-4),
        np.count_nonzero(signs.uses) > _ONE_ALPHABET,
        np.log1p(np.count_nonzero(signs.uses == 1)),
        min(rough[_resting_on(signs, signs.uses <= 2)].max(initial=0), 25),
    ]
    of_the_whole = [value for name, value in whole._asdict().items() if name in _BEARING_ON_EXACTNESS]
    return np.array([*of_the_text, *of_the_key, *of_the_whole], float)


def _resting_on(signs: Signs, chosen: Bools) -> Bools:
    """The outputs that rest on any of the chosen entries."""
    if not chosen.any():
        return np.zeros(len(signs.entries), bool)
    return np.asarray(np.append(chosen, False)[signs.entries].any(1))


def verdict(candidate: Candidate, signs: Signs, judgement: Judgement) -> str:
    if judgement.solved:
        return "solved"
    if signs.unread > _MOSTLY_UNREAD or (signs.unread and signs.whole.unchanged):
        return "unsolved"  # what it read is not the cipher
    least = _LEAST_EVIDENCE - 10 if candidate.length < 25 else _LEAST_EVIDENCE  # so few letters can't repay any key
    readable = candidate.confirmed or (is_fluent(candidate) and candidate.evidence > least)
    if readable or judgement.probability >= _POSSIBLY_RIGHT or candidate.evidence > _LEAST_EVIDENCE / 2:
        return "uncertain"
    return "unsolved"
