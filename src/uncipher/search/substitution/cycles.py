"""Which symbols are homophones of one letter, from the order in which they come.

An encipherer tends to go round a letter's symbols in turn, as the Zodiac did. Each symbol is then followed by its
successor, at about the distance at which the letter recurs. That shows before any letter is known.
"""

import numpy as np

from uncipher.core.arrays import Floats, Ints

MOST_SYMBOLS = 1500  # the work grows with their square
_REACH = 70  # letters, within which a successor is sought
_LETTERS = ((0.115, 0.2), (0.075, 0.5), (0.04, 0.2), (0.018, 0.1))  # a frequency, and the share of symbols with it
_SOON = 0.25  # of a symbol's mean gap
_ALONE = 0.03  # the odds that a symbol has no homophone
# These were tuned on ciphers made from the development corpus. It pays to assume fewer jumps than there are.
_JUMPS, _FEWEST_JUMPS = 0.45, 0.1  # times the disorder
_BALANCING, _SECOND_STEP, _WEAKEST = 4, 0.3, 0.02


def _neighbours(text: Ints) -> tuple[Ints, Ints]:
    """Each two places in a row that have the same symbol."""
    places = np.argsort(text, kind="stable")
    same = text[places[1:]] == text[places[:-1]]
    return places[:-1][same], places[1:][same]


def disorder(text: Ints) -> float:
    """How often a symbol soon recurs, as a share of chance: 0 for strict turns, about 1 for a free choice."""
    earlier, later = _neighbours(text)
    counts = np.bincount(text)[text[later]]
    soon = np.floor(_SOON * len(text) / counts)
    return float(((later - earlier <= soon).sum() + 1) / ((1 - (1 - soon / len(text)) ** counts).sum() + 1))


def affinities(text: Ints, symbols: int) -> Floats:
    """For each two symbols, about the chance that they are neighbours in one letter's round; nought if slight."""
    length, counts = len(text), np.bincount(text, minlength=symbols).clip(1).astype(np.float32)
    jumps = np.clip(_JUMPS * disorder(text), _FEWEST_JUMPS, 0.9).item()
    earlier, later = _neighbours(text)
    following, preceding = np.full(length, length), np.full(length, -1)
    following[earlier], preceding[later] = later, earlier
    # One symbol and then another, with neither between them.
    places = np.arange(length)[:, None]
    ahead = places + np.arange(1, _REACH)
    start, gap = np.nonzero((ahead < following[:, None]) & (preceding[ahead.clip(max=length - 1)] < places))
    first, second = text[start], text[start + gap + 1]
    cells, pair = np.unique(first * symbols + second, return_inverse=True)
    # The odds that the second is the first's successor, against its standing at random places.
    rate = (counts[first] + counts[second]) / 2 / length
    mean = (counts[:, None] + counts) / 2
    odds = (2 * np.log(jumps) - jumps) * mean + counts * (1 + np.log(mean / counts))
    fits = [
        np.log(share) + np.bincount(pair, np.log1p((1 - jumps) * often * (1 - often) ** gap / (jumps**2 * rate)))
        for often, share in _LETTERS
    ]
    odds.ravel()[cells] += np.logaddexp.reduce(fits)
    np.fill_diagonal(odds, np.log(_ALONE * symbols))
    chances = np.exp((odds - odds.max(1, keepdims=True)).clip(-30))
    for _ in range(_BALANCING):  # each symbol has one successor, and is one's
        chances /= chances.sum(1, keepdims=True)
        chances /= chances.sum(0)
    np.fill_diagonal(chances, 0)
    chances += _SECOND_STEP * chances @ chances
    np.fill_diagonal(chances, 0)
    chances = np.minimum(chances + chances.T, 1)
    return chances * (chances >= _WEAKEST)
