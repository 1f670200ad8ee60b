"""The cost of a ciphertext given its plaintext: which of its homophones each letter took.

A letter's symbols have unknown frequencies under a Dirichlet prior, which is integrated out. A one-to-one
key costs nothing here. Keys of any shape can then be compared on one scale.
"""

import math
from functools import lru_cache

import numpy as np

from uncipher.core.arrays import Floats, Ints

EVENNESS = 2  # the prior's concentration for each symbol


@lru_cache(maxsize=4)
def _log_gamma(bits: int) -> Floats:
    return np.concatenate([[0.0, 0.0], np.cumsum(np.log(np.arange(1, 2**bits)))])


def channel_costs(counts: Ints, group: Ints, keys: Ints) -> Floats:
    """In nats, for each of the keys. Symbols are homophones only within a group."""
    keys, counts = (keys * (group.max() + 1) + group)[:, counts > 0], counts[counts > 0]
    log_gamma = _log_gamma(int(counts.sum() + EVENNESS * len(counts)).bit_length())
    letters = int(keys.max(initial=0)) + 1
    cells = (keys + letters * np.arange(len(keys))[:, None]).ravel()
    prior = EVENNESS * np.bincount(cells, minlength=letters * len(keys))
    uses = np.bincount(cells, np.tile(counts, len(keys)), len(prior)).astype(np.int64)
    by_letter: Floats = (log_gamma[prior + uses] - log_gamma[prior]).reshape(len(keys), letters).sum(1)
    return by_letter - float((log_gamma[EVENNESS + counts] - log_gamma[EVENNESS]).sum())


def chance_cost(counts: Ints) -> float:
    """The cost of the same symbols as independent draws, with whatever evenness suits them best."""
    tally = [(count, times) for count, times in enumerate(np.bincount(counts).tolist()) if count and times]
    symbols, length = int(np.count_nonzero(counts)), int(counts.sum())
    return min(
        math.lgamma(even * symbols + length)
        - math.lgamma(even * symbols)
        - sum(times * (math.lgamma(even + count) - math.lgamma(even)) for count, times in tally)
        for even in (0.5, 1, 2, 4, 8, 32, 1000)
    )
