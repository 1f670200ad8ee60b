"""Whether a code's key is periodic, from how often groups coincide at like places."""

from typing import NamedTuple

import numpy as np

from uncipher.ciphers.token_key import with_places
from uncipher.core.arrays import Floats, Ints
from uncipher.lm.ngrams import END
from uncipher.lm.stream import Stream
from uncipher.words.options import MAX_PERIOD

_GROUPS = 2000  # the commonest, which make nearly all coincidences
_LINE_PLACES = 4 * MAX_PERIOD
# A period of two raises the rate of coincidence by a quarter for letters, and doubles it for words. Language alone
# never raised it by a tenth.
_CLEARLY, _CLEARLY_IN_LINES = 1.12, 1.25
_NEARLY = 0.8  # of the highest rate's lead, which a multiple of the period may have by chance
_ENOUGH = 300  # coincidences


class Period(NamedTuple):
    length: int
    restart: bool  # on each line
    rate: float  # of coincidence within its places


def find_period(stream: Stream, period: int | None = None) -> Period:
    """The period, unless it is given, and whether the key starts again on each line."""
    shard = next(shard for shard in stream if (shard != END).any())
    return period_of(shard, np.where(shard == END, -1, shard), period=period)


def period_of(shard: Ints, symbols: Ints, strides: Ints | None = None, period: int | None = None) -> Period:
    """The same for tokens that are these symbols, commonest first, or none if negative. See `with_places`."""
    groups = symbols[symbols >= 0]
    in_text, in_line = (next(with_places([shard], restart, strides))[1][symbols >= 0] for restart in (False, True))

    def found(length: int, restart: bool) -> Period:
        return Period(length, restart, _rate(groups, (in_line if restart else in_text) % length))

    if period is not None:
        return max(found(period, False), found(period, True), key=lambda one: one.rate)
    periods = np.arange(1, MAX_PERIOD + 1)
    running = np.array([found(length, False).rate for length in periods.tolist()])
    # In lines of one length the places may differ by nature, so only a period that cuts across them is proof.
    starts = in_text[in_line == 0]
    across = ((starts[:, None] % periods == 0).sum(0) < 0.9 * len(starts)) | (len(starts) <= 20)
    length = _first_peak(running, running[0])
    by_chance = 4 * np.sqrt(2 * length / max(running[0] * len(groups) ** 2, 1))  # four standard errors
    if length > 1 and (running * across)[length - 1 :: length].max() > (_CLEARLY + by_chance) * running[0]:
        return found(length, False)
    lagged = _lagged_rates(groups, in_line)
    length = _first_peak(lagged, lagged.min())
    if length > 1 and lagged[length - 1] > _CLEARLY_IN_LINES * lagged[: length - 1].mean():
        return found(length, True)
    return found(1, False)


def _first_peak(rates: Floats, floor: float) -> int:
    return 1 + int(np.argmax(rates - floor >= _NEARLY * (rates.max() - floor)))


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
