"""Sequences of symbols that recur, the least likely by chance first."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints

_REPEATS = 20  # that are listed
_LONGEST_REPEAT = 60


class Repeat(NamedTuple):
    symbols: list[str]
    times: int
    positions: list[int]  # the first few, from 0
    spacing: int  # the greatest number that divides all the distances between them: Kasiski's test


def find_repeats(codes: Ints, shares: Floats) -> list[tuple[int, Ints]]:
    """The length and starts of sequences that recur, and can't be made longer without losing an occurrence."""
    size = len(shares)
    # Each unreadable sign, and each end of the text, is unlike all else.
    padded = np.concatenate([[-1], codes, [-1]]).astype(np.int64)
    padded[padded < 0] = size + np.arange(np.count_nonzero(padded < 0))
    surprise = np.append(0, np.cumsum(np.append(-np.log(shares), 0)[padded.clip(max=size)]))
    starts = np.arange(1, len(codes) + 1)
    group = np.zeros(len(codes), np.int64)
    found: list[tuple[float, int, Ints]] = []
    for length in range(1, _LONGEST_REPEAT + 1):
        longer = group * (len(padded) + size) + padded[starts + length - 1]
        order = np.argsort(longer, kind="stable")
        starts, group = starts[order], np.cumsum(np.diff(longer[order], prepend=-1) != 0)
        recurs = np.bincount(group)[group] > 1
        starts, group = starts[recurs], group[recurs]
        if not len(starts):
            break
        first = np.flatnonzero(np.diff(group, prepend=-1))
        times = np.diff(first, append=len(starts))
        before, after = (
            np.minimum.reduceat(side, first) != np.maximum.reduceat(side, first)
            for side in (padded[starts - 1], padded[starts + length])
        )
        expected = np.log(len(codes)) - (surprise[starts[first] + length] - surprise[starts[first]])
        worth = (
            (times - 1) * (np.log(times) - expected) * (before & (after | (length == _LONGEST_REPEAT)) & (length > 1))
        )
        best = np.argsort(-worth, kind="stable")[:_REPEATS]
        found += [(worth[i], length, starts[first[i] :][: times[i]] - 1) for i in best if worth[i] > 0]
    return [(length, starts) for _, length, starts in sorted(found, key=lambda one: -one[0])[:_REPEATS]]


def joined(symbols: list[str]) -> str:
    """A sequence as people write it."""
    return (" " if any(len(symbol) > 1 or symbol.isdigit() for symbol in symbols) else "").join(symbols)
