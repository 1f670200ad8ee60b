"""Pruning: the n-grams that are kept are those whose counts the next lower order predicts worst."""

import math

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel
from uncipher.lm.build.count import Counts
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.lm.trie import ROOT, trimmed

# This is subtracted from each count, because an n-gram seen once says little about new text.
DISCOUNT = 0.9
# The log-likelihood that is taken to be lost for each occurrence of a word that leaves the vocabulary.
WORD_WORTH = 6.0


def worth(counts: Counts, suffix: Ints, fixed_vocabulary: bool) -> Floats:
    """Return the log-likelihood that would be lost by dropping each n-gram.

    An n-gram is worth at least as much as any longer one that has it as a prefix or suffix, so that any threshold
    leaves a valid model. With a `fixed_vocabulary`, no unigram is dropped.
    """
    values = np.zeros(len(counts.token), np.float32)
    unigrams = slice(1, counts.first_child[1])
    values[unigrams] = np.inf if fixed_vocabulary else WORD_WORTH * (counts.times[unigrams] - DISCOUNT)
    values[: FIRST_TOKEN + 1] = np.inf
    _worth(counts, suffix, values)
    return values


@kernel
def _worth(counts: Counts, suffix: Ints, values: Floats) -> None:
    for history in range(len(counts.first_child) - 2, 0, -1):
        share = counts.times[history] / max(counts.times[suffix[history]], 1)
        for node in range(counts.first_child[history], counts.first_child[history + 1]):
            seen, expected = float(counts.times[node]), share * counts.times[suffix[node]]
            if seen > expected:
                seen = max(seen - DISCOUNT, expected)
            # Poisson deviance. The small last term breaks ties, so that any size can be met closely.
            own = (seen * math.log(seen / expected) - seen + expected + 1e-3) * (1 + node % 1009 * 1e-5)
            value = max(values[node], own)
            values[node] = value
            values[history] = max(values[history], value)
            values[suffix[node]] = max(values[suffix[node]], value)


def select(counts: Counts, suffix: Ints, kept: Ints) -> tuple[Counts, Ints, Ints]:
    """Keep only the nodes `kept`. Return their counts, their suffix links, and the tokens that remain.

    The occurrences of the tokens that are dropped go to <unk>.
    """
    vocabulary = kept[1 : np.searchsorted(kept, counts.first_child[1])] - 1
    token = np.zeros(counts.first_child[1], np.int32)
    token[vocabulary] = np.arange(len(vocabulary))
    node = np.zeros(len(counts.first_child), np.int32)
    inner = kept[: np.searchsorted(kept, len(counts.first_child) - 1)]
    node[inner] = np.arange(len(inner))
    first_child = np.append(np.searchsorted(kept, counts.first_child[inner]), len(kept)).astype(np.int32)
    times = counts.times[kept]
    times[UNKNOWN + 1] += times[ROOT] - times[1 : first_child[1]].sum(dtype=np.uint32)
    return Counts(token[counts.token[kept]], trimmed(first_child), times), node[suffix[kept]], vocabulary
