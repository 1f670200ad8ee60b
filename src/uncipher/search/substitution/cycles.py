"""Guess which symbols are homophones of one letter, from the order in which they occur.

An encipherer tends to cycle through a letter's symbols in turn, as the Zodiac did. Each symbol is then followed by its
successor in the cycle, at about the distance at which the letter recurs. That shows before any letter is known.
"""

import numpy as np

from uncipher.core.arrays import Floats, Ints

MOST_SYMBOLS = 1500  # the work grows with the square of the number of symbols
_REACH = 70  # a successor is sought within this many letters
# A symbol's letter is unknown. Each pair here is a frequency that it may have, and the share of symbols that have it.
_LETTER_FREQUENCIES = ((0.115, 0.2), (0.075, 0.5), (0.04, 0.2), (0.018, 0.1))
_SOON = 0.25  # a symbol recurs soon if it does so within this share of its mean gap
_NO_HOMOPHONE_ODDS = 0.03
# The rest were tuned on ciphers made from the development corpus. A jump is a choice of symbol that breaks the cycle.
# It pays to assume fewer jumps than there are.
_JUMPS_PER_DISORDER, _FEWEST_JUMPS = 0.45, 0.1
_BALANCING_ROUNDS = 4
_SECOND_STEP = 0.3  # the weight of a successor's successor
_LEAST_AFFINITY = 0.02


def _recurrences(text: Ints) -> tuple[Ints, Ints]:
    """Pair each occurrence of a symbol with its next one. Return the earlier places and the later ones."""
    places = np.argsort(text, kind="stable")
    same = text[places[1:]] == text[places[:-1]]
    return places[:-1][same], places[1:][same]


def disorder(text: Ints) -> float:
    """How often a symbol recurs soon, relative to chance: 0 for strict cycles, and about 1 for a free choice."""
    earlier, later = _recurrences(text)
    counts = np.bincount(text)[text[later]]
    soon = np.floor(_SOON * len(text) / counts)
    return float(((later - earlier <= soon).sum() + 1) / ((1 - (1 - soon / len(text)) ** counts).sum() + 1))


def affinities(text: Ints, symbols: int) -> Floats:
    """Return a symmetric matrix with about the probability that two symbols are neighbours in one letter's cycle.

    Small probabilities are set to zero.
    """
    length, counts = len(text), np.bincount(text, minlength=symbols).clip(1).astype(np.float32)
    jumps = np.clip(_JUMPS_PER_DISORDER * disorder(text), _FEWEST_JUMPS, 0.9).item()
    earlier, later = _recurrences(text)
    following, preceding = np.full(length, length), np.full(length, -1)
    following[earlier], preceding[later] = later, earlier
    # Find each place where one symbol is followed by another, with no occurrence of either between them.
    places = np.arange(length)[:, None]
    ahead = places + np.arange(1, _REACH)
    start, gap = np.nonzero((ahead < following[:, None]) & (preceding[ahead.clip(max=length - 1)] < places))
    first, second = text[start], text[start + gap + 1]
    cells, pair = np.unique(first * symbols + second, return_inverse=True)
    # Compute the log odds that the second is the first's successor, against its standing at random places.
    rate = (counts[first] + counts[second]) / 2 / length
    mean = (counts[:, None] + counts) / 2
    log_odds = (2 * np.log(jumps) - jumps) * mean + counts * (1 + np.log(mean / counts))
    fits = [
        np.log(share)
        + np.bincount(pair, np.log1p((1 - jumps) * frequency * (1 - frequency) ** gap / (jumps**2 * rate)))
        for frequency, share in _LETTER_FREQUENCIES
    ]
    log_odds.ravel()[cells] += np.logaddexp.reduce(fits)
    np.fill_diagonal(log_odds, np.log(_NO_HOMOPHONE_ODDS * symbols))
    chances = np.exp((log_odds - log_odds.max(1, keepdims=True)).clip(-30))
    # Sinkhorn balancing, because each symbol has one successor and one predecessor.
    for _ in range(_BALANCING_ROUNDS):
        chances /= chances.sum(1, keepdims=True)
        chances /= chances.sum(0)
    np.fill_diagonal(chances, 0)
    chances += _SECOND_STEP * chances @ chances
    np.fill_diagonal(chances, 0)
    chances = np.minimum(chances + chances.T, 1)
    chances[chances < _LEAST_AFFINITY] = 0
    return chances
