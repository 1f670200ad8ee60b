"""The chance that each entry of a word key is right, whichever method found it.

The match classifier weighs an entry on the assumption that its neighbours are read rightly. In a text that is short,
shuffled or in another language, wrong entries support each other, and its chances are far too high. A second network
corrects its log odds. That network sees how well the pairs of adjacent symbols agree with the plain side's bigrams,
around the entry and in the whole text. `make word-confidence` fits it, on readable and unreadable codes alike.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.search.problem import FREE
from uncipher.words.search.code import Belief, Code
from uncipher.words.search.network import Network, load_network

WEIGHTS = Path(__file__).with_name("confidence.npz")
CAUTION = WEIGHTS.with_suffix(".toml")
MOSTLY_RIGHT = 0.72  # Where this share of a text is right, the match classifier's chances need no correction.
_FADING = (0.6, MOSTLY_RIGHT)  # the shares between which the correction fades out
_POSSIBLE_MARK = 0.1  # the chance of being punctuation
_SMOOTHING = 0.3  # added to the observed and the expected count of a pair
_LEAST_CHANCE, _MOST_CHANCE = 1e-3, 1 - 1e-5  # of the match classifier's; beyond these its odds say no more
_COMMONEST = 20  # symbols at each place, whose entries anchor all the others
_TABLE = 2000  # the commonest symbols, whose whole rows of the bigram table are compared
_TABLE_NEIGHBOURS = 50  # the commonest at each place, which are the columns of those rows
_LARGE_COUNT, _LARGE_TEXT = 2000, 100_000  # Larger ones are treated as these, since the fitted codes had few.


class Outcome(NamedTuple):
    """A search's key, with all that is needed to say how far it can be trusted."""

    code: Code
    belief: Belief  # with the match classifier's chances
    marks: Floats  # each symbol's chance of being punctuation that the plain side lacks
    cipher_bigrams: sparse.csr_array
    plain_bigrams: sparse.csr_array
    plain_counts: Floats
    from_model: bool
    by_assignment: bool  # the default method, whose key is the one that the match classifier likes best


class Entries(NamedTuple):
    """The symbols to which the search gave a word, and what the network is told of each."""

    symbols: Ints
    log_odds: Floats  # the match classifier's
    features: Floats


def calibrated(outcome: Outcome, network: Network | None = None) -> Belief:
    """Return the same key, with each entry's chance of being right.

    The correction fades out where it agrees that most of the text is right. The match classifier's assumption holds
    there, and the classifier was fitted on many more large codes. A possible punctuation mark is always corrected.
    """
    symbols, log_odds, features = describe_entries(outcome)
    correction, counts = (network or load_network(WEIGHTS))(features), outcome.code.counts
    right = counts[symbols] @ special.expit(log_odds + correction) / counts[FIRST_TOKEN:].sum()
    weight = np.where(outcome.marks[symbols] > _POSSIBLE_MARK, 1, np.interp(right, _FADING, (1, 0)))
    confidence = outcome.belief.confidence.copy()
    confidence[symbols] = special.expit(log_odds + weight * correction)
    return Belief(outcome.belief.word, confidence)


def share_right(counts: Floats, confidence: Floats, caution: float | None = None) -> float:
    """Estimate the share of the tokens that are right, from each entry's count and confidence. It errs on the low side.

    With shares s and confidences p, the expected share is E = sum(s p). Doubtful entries rest on each other, and in a
    text that is mostly unread they fail together. So the estimate is E - caution (1 - E) sum(s p (1 - p)).
    """
    if caution is None:
        caution = tomllib.loads(CAUTION.read_text(encoding="utf-8"))["caution"]
    shares = counts / counts.sum()
    expected, doubt = shares @ confidence, shares @ (confidence * (1 - confidence))
    return float(np.clip(expected - caution * (1 - expected) * doubt, 0, 1))


def describe_entries(outcome: Outcome) -> Entries:
    """Each row of features has those of the entry, then those of the whole text. All are scaled to about 1."""
    code, belief = outcome.code, outcome.belief
    symbols = np.flatnonzero((code.locks == FREE) & (belief.word >= FIRST_TOKEN))
    counts, words, chances = code.counts[symbols], belief.word[symbols], belief.confidence[symbols].astype(float)
    tokens, plain_tokens = code.counts[FIRST_TOKEN:].sum(), outcome.plain_counts[FIRST_TOKEN:].sum(dtype=float)
    log_odds = special.logit(chances.clip(_LEAST_CHANCE, _MOST_CHANCE))
    due = outcome.plain_counts[words].clip(0.5) * tokens / plain_tokens / code.period
    slots = code.slots(symbols, words)
    with_homophones = np.bincount(slots, counts)[slots]
    before, after = (side[symbols] for side in _agreement(outcome))
    averaged = np.column_stack(
        [
            chances * 2 - 1,
            np.abs(np.log(with_homophones / due)).clip(max=4),
            np.log(with_homophones / counts).clip(max=4),
            (before + after) / 2,
            _table_fit(outcome, symbols),
        ]
    )
    own = [
        log_odds / 4,
        np.log(counts.clip(max=_LARGE_COUNT)) / 2 - 1,
        np.log(outcome.plain_counts[words].clip(1, 50 * _LARGE_COUNT)) / 3 - 1,
        np.log(counts / due).clip(-5, 5) / 2,
        np.log(counts / tokens * code.period).clip(-10) / 2 + 3,
        np.log(outcome.marks[symbols] + 0.01) / 2 + 2.3,
    ]
    commonest = counts * (symbols < FIRST_TOKEN + _COMMONEST * code.period)
    is_known = code.locks > UNKNOWN
    whole = [
        *(counts @ averaged / max(counts.sum(), 1)),
        *(commonest @ averaged / max(commonest.sum(), 1)),
        counts @ chances / tokens * 4 - 2,
        np.log(min(tokens, _LARGE_TEXT)) / 2 - 4,
        np.log(min(outcome.cipher_bigrams.nnz, _LARGE_TEXT)) / 2 - 3.5,  # a text that repeats itself has few
        np.log(min(plain_tokens, 30 * _LARGE_TEXT)) / 2 - 5,
        np.count_nonzero(code.counts == 1) / tokens * 4 - 1,
        code.counts[FIRST_TOKEN:] @ is_known[FIRST_TOKEN:] / tokens * 3,
        code.counts @ outcome.marks / tokens * 8,
        code.homophonic,
        code.period > 1,
        outcome.from_model,
        outcome.by_assignment,
    ]
    columns = [*own, averaged, (before - after)[:, :3], np.tile(np.array(whole, np.float32), (len(symbols), 1))]
    return Entries(symbols, log_odds, np.column_stack(columns).astype(np.float32))


def _agreement(outcome: Outcome) -> tuple[Floats, Floats]:
    """Compare each symbol's pairs with the plain side's, once for the symbols before it and once for those after.

    A pair's attraction is the log of its count over the count that independent tokens would give. Under a right key,
    the pairs that attract in the cipher also attract in the plain text.
    """
    code, (word, chance) = outcome.code, outcome.belief
    counts, plain_counts = code.counts.clip(1).astype(np.float32), outcome.plain_counts.clip(1)
    pairs = outcome.cipher_bigrams.tocoo()
    read = (word[pairs.row] > UNKNOWN) & (word[pairs.col] > UNKNOWN)
    left, right, times = pairs.row[read], pairs.col[read], pairs.data[read]
    plain_times = outcome.plain_bigrams[word[left], word[right]] if read.any() else times
    by_chance = counts[left] * counts[right] * code.period / counts.sum()
    plain_by_chance = plain_counts[word[left]] * plain_counts[word[right]] / plain_counts.sum()
    # One occurrence is left out of the cipher's own count, or every pair that occurs once would seem to attract.
    attraction = np.log((times - 1 + _SMOOTHING) / (by_chance + _SMOOTHING))
    plain_attraction = np.log((plain_times + _SMOOTHING) / (plain_by_chance + _SMOOTHING))
    predicted = by_chance * np.exp(plain_attraction)

    def side(own: Ints, other: Ints) -> Floats:
        def mean(values: Floats | float) -> Floats:
            return np.bincount(own, times * values, len(counts)) / counts

        affinity = np.sqrt(plain_times / plain_counts[word[own]] * counts[own] / times)
        columns = [
            mean(plain_attraction),
            mean(affinity) * 3 - 1,
            mean(np.log(times / (predicted + 1)).clip(0)) * 2,
            mean(attraction),
            mean(np.abs(attraction - plain_attraction) * (times > 1)) * 2,
            mean(plain_attraction.clip(max=0)) * 4,
            mean(plain_times == 0) * 3,
            mean(chance[other]) * 2 - 1,
            mean(1.0) * 2 - 1,
        ]
        return np.column_stack(columns).clip(-5, 5)

    return side(right, left), side(left, right)


def _table_fit(outcome: Outcome, symbols: Ints) -> Floats:
    """Compare each symbol's counts beside the commonest symbols with the counts that the key predicts.

    Unlike `_agreement`, this sees the pairs that the key predicts and the cipher lacks. Square roots of counts all have
    a variance of about 1/4. The columns are the cosine between the observed and the predicted departures from
    independence, and the squared error beyond that variance, both against those departures and against the count.
    """
    code, word = outcome.code, outcome.belief.word
    read = np.flatnonzero(word > UNKNOWN)
    rows, columns = symbols[:_TABLE], read[: _TABLE_NEIGHBOURS * code.period]
    plain_counts = outcome.plain_counts.clip(1).astype(float)
    by_chance = np.outer(code.counts[rows], code.counts[columns]) / code.counts.sum()
    plain_by_chance = np.outer(plain_counts[word[rows]], plain_counts[word[columns]]) / plain_counts.sum()
    sums = np.zeros((5, len(rows)))
    for step in (1, -1):
        cipher, plain = outcome.cipher_bigrams, outcome.plain_bigrams
        if step == 1:
            seen, known = cipher[rows][:, columns], plain[word[rows]][:, word[columns]]
        else:
            seen, known = cipher[columns][:, rows].T, plain[word[columns]][:, word[rows]].T
        # Under a periodic key only the next place can follow. The reserved tokens can stand at any place.
        adjacent = (code.place[rows, None] + step - code.place[columns]) % code.period == 0
        independent = by_chance * np.where(columns < FIRST_TOKEN, 1, np.where(adjacent, code.period, 0))
        predicted = independent * (known.toarray() + _SMOOTHING) / (plain_by_chance + _SMOOTHING)
        base = np.sqrt(independent + 3 / 8)
        own, other = np.sqrt(seen.toarray() + 3 / 8) - base, np.sqrt(predicted + 3 / 8) - base
        variance = predicted / (predicted + 1) / 4
        sums += np.sum([own * other, own**2, other**2, (own - other) ** 2, variance], axis=2)
    products, own_squares, other_squares, errors, variances = sums
    excess = (errors - variances).clip(0)
    fit = np.zeros((len(symbols), 3))
    fit[: len(rows), 0] = 3 * products / np.sqrt(own_squares * other_squares + 0.1) - 1.5
    fit[: len(rows), 1] = np.log((excess + 0.3) / (own_squares + other_squares + 1)) + 1.5
    fit[: len(rows), 2] = 6 * np.sqrt(excess / code.counts[rows])
    return fit
