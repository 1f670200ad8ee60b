"""Interpolated modified Kneser-Ney smoothing (Chen & Goodman 1998), stored in back-off form.

For pruned counts it follows Kneser (1996): a lower order counts one for each longer n-gram that is kept,
and all the occurrences of those that are not, since those will now be predicted by it.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel
from uncipher.lm.build.count import Counts
from uncipher.lm.ngrams import NEVER, START, Ngrams
from uncipher.lm.trie import ROOT, levels, suffix_links

# For orders with too few rare n-grams to estimate from, as the low orders of any letter model are.
PLAIN_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


class Discounts(NamedTuple):
    """A row for each order: what to take from counts of 0, 1, 2, and 3 or more."""

    adjusted: Floats
    raw: Floats


def estimate_discounts(counts: Counts, suffix: Ints) -> Discounts:
    """Estimate the discounts. Pass unpruned counts, because the estimate rests on the rare n-grams."""
    spans = levels(counts.first_child)
    return Discounts(
        *(np.array([_discounts(times[span]) for span in spans]) for times in (_adjust(counts, suffix), counts.times))
    )


def _discounts(times: Ints) -> tuple[float, ...]:
    """Return one order's discounts, from how many of its n-grams occur once, twice, three times and four times."""
    n = [np.count_nonzero(times == k) for k in range(5)]
    if min(n[1:]) == 0:
        return PLAIN_DISCOUNTS
    y = n[1] / (n[1] + 2 * n[2])
    discounts = [float(k - (k + 1) * y * n[k + 1] / n[k]) for k in (1, 2, 3)]  # Chen & Goodman, equation 26
    return (0.0, *discounts) if min(discounts) > 0 else PLAIN_DISCOUNTS


def _adjust(counts: Counts, suffix: Ints) -> Ints:
    """Return Kneser-Ney's adjusted counts, in which all occurrences after the same token count as one."""
    adjusted = counts.times.copy()
    _count_once(counts.times, suffix, int(counts.first_child[1]), adjusted)
    return adjusted


@kernel
def _count_once(times: Ints, suffix: Ints, first_bigram: int, adjusted: Ints) -> None:
    for node in range(first_bigram, len(times)):
        adjusted[suffix[node]] -= times[node] - 1


def estimated(counts: Counts) -> Ngrams:
    """Return the smoothed model of counts that aren't to be pruned."""
    suffix = suffix_links(counts.token, counts.first_child)
    return smooth(counts, suffix, estimate_discounts(counts, suffix))


def smooth(counts: Counts, suffix: Ints, discounts: Discounts) -> Ngrams:
    """Turn counts into a model, with both the Kneser-Ney weights and those of the short models (see `Ngrams`)."""
    spans = levels(counts.first_child)
    inner = spans[-1].start
    full = np.ones(len(counts.token), np.float32)
    backoff, short, short_backoff = (np.ones(inner, np.float32) for _ in range(3))
    full[ROOT] = 1 / (spans[1].stop - 2)  # below the unigrams lies the uniform distribution, without <s>
    adjusted = _adjust(counts, suffix)
    for order, span in enumerate(spans[:-1], 1):
        nodes = span.start, span.stop
        _interpolate(counts, suffix, adjusted, discounts.adjusted[order], nodes, full, full, backoff)
        if order + 1 < len(spans):
            _interpolate(counts, suffix, counts.times, discounts.raw[order], nodes, full, short, short_backoff)
        else:
            short_backoff[span] = backoff[span]
    for weights in (full, backoff, short, short_backoff):
        weights[ROOT] = 1
        np.negative(np.log(weights, out=weights), out=weights)
    full[START + 1] = short[START + 1 : START + 2] = NEVER
    return Ngrams(counts.token, counts.first_child, suffix, full, backoff, short, short_backoff)


@kernel
def _interpolate(
    counts: Counts,
    suffix: Ints,
    times: Ints,
    discount: Floats,
    histories: tuple[int, int],
    lower: Floats,
    probability: Floats,
    backoff: Floats,
) -> None:
    """Fill in `probability` for the children of a range of histories, and `backoff` for the histories.

    `lower` holds the probabilities of the next lower order.
    """
    for history in range(histories[0], histories[1]):
        first, last = counts.first_child[history], counts.first_child[history + 1]
        if first == last:
            continue
        pruned, total, taken, lower_kept = float(counts.times[history]), 0.0, 0.0, 0.0
        for node in range(first, last):
            pruned -= counts.times[node]
            if node != START + 1:
                total += times[node]
                taken += discount[min(int(times[node]), 3)]
                lower_kept += lower[suffix[node]]
        total += pruned
        for node in range(first, last):
            own = times[node] - discount[min(int(times[node]), 3)]
            probability[node] = min((own + taken * lower[suffix[node]]) / total, 1.0)
        # The occurrences of pruned n-grams are shared among the tokens that back off.
        backoff[history] = (taken + pruned / max(1 - lower_kept, 1e-6)) / total
