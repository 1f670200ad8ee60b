"""The cost of a ciphertext given its plaintext, which is that of saying which homophone each letter took.

A letter's symbols have unknown frequencies under a Dirichlet prior, which is integrated out. A one-to-one key costs
nothing here. Adding this cost to the plaintext's puts simple and homophonic keys on one scale.
"""

import math
from functools import lru_cache

import numpy as np

from uncipher.core.arrays import Floats, Ints

EVENNESS = 2  # the prior's concentration for each symbol; a higher one expects homophones to be used more evenly


@lru_cache(maxsize=4)
def _log_gamma(bits: int) -> Floats:
    """A table of ln Gamma(n) for n up to 2 ** bits. Its entry for 0 is 0."""
    return np.concatenate([[0.0, 0.0], np.cumsum(np.log(np.arange(1, 2**bits)))])


def channel_costs(counts: Ints, group: Ints, keys: Ints) -> Floats:
    """Return the cost in nats of the choice among homophones, for each row of `keys`.

    `counts` and `group` have each symbol's count and cipher alphabet. Symbols are homophones only within one alphabet.
    """
    keys, counts = (keys * (group.max() + 1) + group)[:, counts > 0], counts[counts > 0]
    log_gamma = _log_gamma(int(counts.sum() + EVENNESS * len(counts)).bit_length())
    letters = int(keys.max(initial=0)) + 1
    cells = (keys + letters * np.arange(len(keys))[:, None]).ravel()
    prior = EVENNESS * np.bincount(cells, minlength=letters * len(keys))
    uses = np.bincount(cells, np.tile(counts, len(keys)), len(prior)).astype(np.int64)
    by_letter: Floats = (log_gamma[prior + uses] - log_gamma[prior]).reshape(len(keys), letters).sum(1)
    return by_letter - float((log_gamma[EVENNESS + counts] - log_gamma[EVENNESS]).sum())


def chance_cost(counts: Ints) -> float:
    """Return the cost in nats of symbols with these counts as independent draws, which is the cost of them as noise.

    Their frequencies have a Dirichlet prior, with the concentration that gives the lowest cost.
    """
    tally = [(count, times) for count, times in enumerate(np.bincount(counts).tolist()) if count and times]
    symbols, length = int(np.count_nonzero(counts)), int(counts.sum())
    return min(
        math.lgamma(evenness * symbols + length)
        - math.lgamma(evenness * symbols)
        - sum(times * (math.lgamma(evenness + count) - math.lgamma(evenness)) for count, times in tally)
        for evenness in (0.5, 1, 2, 4, 8, 32, 1000)
    )
