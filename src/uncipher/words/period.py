"""Find the period of a key: the one under which the groups are best predicted from their places.

A period is taken only if it predicts held-out groups clearly better than no period does. What is held out is a whole
column, that is, all the groups at one position in their lines. Language makes columns differ, since sentences begin and
end in their own ways. Only a periodic key makes a column resemble those a period away more than it does the others.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.token_key import with_places
from uncipher.core.arrays import Bools, Ints
from uncipher.lm.ngrams import END
from uncipher.lm.stream import Stream
from uncipher.words.options import MAX_PERIOD

_SAMPLE = 40_000  # groups from the start of the text, which is ample for the longest period
_COMMON_GROUPS = 500  # rarer groups are left out, since they say little about their places
_FOLDS = 61  # Columns this far apart are held out together. A prime above MAX_PERIOD shares no factor with a period.
_PRIOR = 2.0  # occurrences of each group that are spread over all places, as they would be with no period
_TRUST = 0.9  # the weight of the prediction from the period, in a mixture with that from no period
_PASSAGE = 12  # groups; a passage this long that comes again would match itself at some period, so it counts once
_EVEN_LINES = 0.9  # the share of the lines that have one width, in a text that was written in rows

# `python -m benchmarks.word_periods` counts the false and the missed periods that these give.
_LEAST_GAIN = 0.03  # nats a group
_LEAST_TOTAL_GAIN = 25.0  # nats
_NEARLY_BEST = 0.97  # A multiple of the period may gain a little more by chance.


class Period(NamedTuple):
    length: int
    restart: bool  # whether the key starts again on each line
    rate: float  # a lower bound on the chance that two groups at one place of the period are the same


def find_period(stream: Stream, period: int | None = None) -> Period:
    """Return the period of a code, or 1 if it has none. If `period` is given, find only whether the key restarts."""
    shard = next(shard for shard in stream if (shard != END).any())
    return period_of(shard, np.where(shard == END, -1, shard), period=period)


def period_of(shard: Ints, symbols: Ints, strides: Ints | None = None, period: int | None = None) -> Period:
    """Do the same for the tokens of `shard`, which stand for `symbols`.

    Symbols are numbered from the commonest, and a negative one is a token that isn't enciphered. `strides` has how far
    each kind of token moves the key, as in `with_places`.
    """
    used = np.flatnonzero(symbols >= 0)[:_SAMPLE]
    groups = symbols[used]
    positions = {restart: next(with_places([shard], restart, strides))[1][used] for restart in (False, True)}

    def measured(length: int, restart: bool) -> Period:
        return Period(length, restart, _coincidence_rate(groups, positions[restart] % length))

    if period is not None:
        return max(measured(period, False), measured(period, True), key=lambda one: one.rate)
    least = _LEAST_TOTAL_GAIN + _LEAST_GAIN * len(groups)
    for gains in _gains(groups, positions[False], positions[True]):
        best = max(gains.values(), default=0)
        if best >= least:
            length = next(length for (length, _), gain in gains.items() if gain >= _NEARLY_BEST * best)
            return measured(length, gains.get((length, True), 0) > gains[length, False])
    return measured(1, False)


def _gains(groups: Ints, in_text: Ints, in_line: Ints) -> Iterator[dict[tuple[int, bool], float]]:
    """Yield the gain in nats of each period and restart, from each group's position in the text and in its line.

    Where the lines have one width, a period that is a multiple of it has each place in a single column. A second table
    has the gains of those periods, for which lines are held out and compared within each column.
    """
    widths = np.diff(in_text[in_line == 0])
    kept = (groups < _COMMON_GROUPS) & ~_is_repeated(groups)
    groups, in_text, in_line = groups[kept].astype(np.int64), in_text[kept], in_line[kept]
    inner = in_line > 0  # a line's first word is unlike the rest, whatever the key
    by_column = _HeldOut(groups[inner], np.zeros_like(groups[inner]), in_line[inner] % _FOLDS)
    yield {
        (length, restart): by_column.gain((in_line if restart else in_text)[inner] % length)
        for length in range(2, MAX_PERIOD + 1)
        for restart in (False, True)
    }
    width = int(np.median(widths)) if len(widths) else 0
    if 0 < width <= MAX_PERIOD and np.mean(widths == width) >= _EVEN_LINES:
        by_line = _HeldOut(groups, in_text % width, in_text // width % _FOLDS)
        yield {(length, False): by_line.gain(in_text % length) for length in range(2 * width, MAX_PERIOD + 1, width)}


def _is_repeated(groups: Ints) -> Bools:
    """Mark the groups that end a passage which has occurred before."""
    hashes = np.zeros(len(groups), np.uint64)
    for back in range(_PASSAGE):
        hashes = hashes * np.uint64(1_000_003) + np.roll(groups, back).astype(np.uint64)
    repeated = np.ones(len(groups), bool)
    repeated[np.unique(hashes, return_index=True)[1]] = False
    return repeated


class _HeldOut:
    """Predicts the place of each group from the groups of its stratum that are in other folds."""

    def __init__(self, groups: Ints, strata: Ints, folds: Ints) -> None:
        self._groups, self._folds = groups, folds
        self._equal, self._all = self._counts(strata)

    def gain(self, places: Ints) -> float:
        """Return the sum of log P(place | group) - log P(place), which is also how much likelier the groups become."""
        equal_here, all_here = self._counts(places)
        seen = all_here > 0
        share = all_here[seen] / self._all[seen]
        ratio = (equal_here[seen] / share + _PRIOR) / (self._equal[seen] + _PRIOR)
        gains = np.log(_TRUST * ratio + 1 - _TRUST)
        # A fold counts for no more groups than predict it. Otherwise one coincidence in a few long lines would be
        # counted again for every line's first word.
        in_fold = (np.bincount(places)[places] - all_here)[seen]
        return float(gains @ np.minimum(all_here[seen] / in_fold, 1))

    def _counts(self, classes: Ints) -> tuple[Ints, Ints]:
        """For each group, count the equal groups and all the groups that are in its class but outside its fold."""
        return self._outside_fold(classes * _COMMON_GROUPS + self._groups), self._outside_fold(classes)

    def _outside_fold(self, keys: Ints) -> Ints:
        in_fold = keys * _FOLDS + self._folds
        return np.bincount(keys)[keys] - np.bincount(in_fold)[in_fold]


def _coincidence_rate(groups: Ints, places: Ints) -> float:
    """Return the rate less four standard errors, so that of two periods that fit alike the shorter has the higher."""
    counts = np.unique(groups.astype(np.int64) * (places.max(initial=0) + 1) + places, return_counts=True)[1]
    sizes = np.bincount(places)
    same = int(counts @ (counts - 1))
    return (same - 4 * math.sqrt(2 * same)) / max(int(sizes @ (sizes - 1)), 1)
