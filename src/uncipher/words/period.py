"""Whether a code's key is periodic, from how often groups coincide at like places."""

import numpy as np

from uncipher.ciphers.word_key import with_places
from uncipher.core.arrays import Floats, Ints
from uncipher.lm.ngrams import END
from uncipher.lm.stream import Stream
from uncipher.words.options import MAX_PERIOD

_GROUPS = 2000  # the commonest, which make nearly all coincidences
_LINE_PLACES = 4 * MAX_PERIOD
_CLEARLY = 1.3  # a period of two doubles the rate of coincidence; language alone never raised it by a tenth
_NEARLY = 0.8  # of the highest rate, which a multiple of the period may have by chance
_ENOUGH = 300  # coincidences


def find_period(stream: Stream, period: int | None = None) -> tuple[int, bool]:
    """The period, unless it is given, and whether the key starts again on each line."""
    shard = next(shard for shard in stream if (shard != END).any())
    groups, in_line = shard[shard != END], next(with_places([shard], restart=True))[1][shard != END]
    periods = np.arange(1, MAX_PERIOD + 1) if period is None else np.array([1, period])
    running = np.array([_rate(groups, np.arange(len(groups)) % p) for p in periods])
    if period is not None:
        return period, _rate(groups, in_line % period) > running[1]
    starts = np.flatnonzero(in_line == 0)
    if len(starts) > 20:  # in lines of one length, the places differ by nature
        running[1:] *= (starts[:, None] % periods[1:] == 0).mean(0) < 0.9
    if (found := _first_peak(running)) > 1 and running[found - 1] > _CLEARLY * running[0]:
        return found, False
    lagged = _lagged_rates(groups, in_line)
    if (found := _first_peak(lagged)) > 1 and lagged[found - 1] > _CLEARLY * lagged[: found - 1].mean():
        return found, True
    return 1, False


def _first_peak(rates: Floats) -> int:
    return 1 + int(np.argmax(rates >= _NEARLY * rates.max()))


def _table(groups: Ints, columns: Ints) -> tuple[Floats, Floats]:
    """The counts of the common groups in each column, and of all."""
    width, common = int(columns.max(initial=0)) + 1, groups < _GROUPS
    cells = np.bincount(columns[common] * _GROUPS + groups[common], minlength=width * _GROUPS)
    return cells.reshape(width, _GROUPS).astype(float), np.bincount(columns, minlength=width).astype(float)


def _rate(groups: Ints, columns: Ints) -> float:
    """The chance that two groups of one column are the same; nought if too few are to say."""
    cells, sizes = _table(groups, columns)
    same = (cells * (cells - 1)).sum()
    return float(same / (sizes @ (sizes - 1))) if same > 2 * _ENOUGH else 0.0


def _lagged_rates(groups: Ints, in_line: Ints) -> Floats:
    """For each lag from 1, the same for groups of any two lines whose places differ by that lag."""
    inside = (in_line > 0) & (in_line < _LINE_PLACES)  # a line's first word is unlike the rest
    cells, sizes = _table(groups[inside], in_line[inside])
    products, pairs = cells @ cells.T, np.outer(sizes, sizes)
    same, tried = (np.array([np.trace(m, lag) for lag in range(1, MAX_PERIOD + 1)]) for m in (products, pairs))
    # Rare lags are drawn towards the mean, so that chance makes no peak of them.
    return (same + _ENOUGH) / (tried + _ENOUGH * (tried.sum() + 1) / (same.sum() + 1))
