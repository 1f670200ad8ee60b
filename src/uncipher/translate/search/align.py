"""Word alignment of sentence pairs: IBM Model 1, then the HMM of Vogel, Ney & Tillmann 1996.

The two directions are trained by agreement: a link counts as the product of its two posteriors (Liang, Taskar & Klein
2006).
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.jit import kernel
from uncipher.core.parallel import Mapper
from uncipher.translate.search.sentences import Sentences

MODEL_1_STEPS, HMM_STEPS = 2, 3
NULL = 0.15  # the probability that a word is aligned to no word
SMOOTHING = 0.3  # added to each word's count, so that a rare one doesn't collect whatever stands near it
_FARTHEST = 6  # longer jumps share one probability


class Alignment(NamedTuple):
    """The first three arrays have an entry for each cell, which is a source word and a target word of one pair.

    A pair's cells are in order of source word, and then of target word.
    """

    source_place: Ints
    target_place: Ints
    posterior: Floats  # that the two words are linked
    counts: sparse.csr_array  # by source and target word, each plus one; row and column 0 are for no word


class _Expected(NamedTuple):
    links: Floats  # the posterior of each cell
    nulls: Floats  # for each emitted word, the posterior that it is aligned to no word
    jumps: Floats  # the expected count of each distance


def align(source: Sentences, target: Sentences, sizes: tuple[int, int], mapper: Mapper = map) -> Alignment:
    """Align each source sentence with the target sentence of its number. `sizes` are those of the vocabularies."""
    owners = source.owners
    counts: Array
    unaligned: list[Array]
    places = (
        np.repeat(np.arange(len(owners), dtype=np.int32), target.lengths[owners]),
        target.places(owners).astype(np.int32),
    )
    # Each distinct pair of words has one count. `pair` says which that is for each cell.
    codes, pair = np.unique(
        source.tokens[places[0]].astype(np.int64) * sizes[1] + target.tokens[places[1]], return_inverse=True
    )
    words, sides, pair = np.divmod(codes, sizes[1]), (source, target), pair.astype(np.int32)
    counts = np.ones(len(codes))
    unaligned = [np.bincount(side.tokens, None, size) * NULL for side, size in zip(sides, sizes, strict=True)]
    jumps = [np.ones(2 * _FARTHEST + 1)] * 2  # with uniform jumps, the HMM is Model 1
    for step in range(MODEL_1_STEPS + HMM_STEPS):
        totals = [np.bincount(words[k], counts, sizes[k]) + unaligned[k] + SMOOTHING for k in (0, 1)]
        tables = [(counts / totals[1 - k][words[1 - k]]).astype(np.float32) + 1e-9 for k in (0, 1)]
        nulls = [(unaligned[k] + 1e-3) / (unaligned[k].sum() + 1) for k in (0, 1)]
        one, other = mapper(partial(_expect, source, target, pair), (0, 1), tables, nulls, jumps)
        agreed = one.links * other.links
        probability = agreed if step >= MODEL_1_STEPS else (one.links + other.links) / 2
        counts = np.bincount(pair, probability, len(codes))
        unaligned = [np.bincount(sides[k].tokens, found.nulls, sizes[k]) for k, found in enumerate((one, other))]
        if step == MODEL_1_STEPS - 1:
            jumps = [0.5 ** np.abs(np.arange(-_FARTHEST, _FARTHEST + 1) - 1)] * 2
        elif step >= MODEL_1_STEPS:
            jumps = [one.jumps + 1, other.jumps + 1]
    rows = np.concatenate([words[0] + 1, np.arange(sizes[0]) + 1, np.zeros(sizes[1], int)])
    columns = np.concatenate([words[1] + 1, np.zeros(sizes[0], int), np.arange(sizes[1]) + 1])
    table = sparse.csr_array((np.concatenate([counts, *unaligned]), (rows, columns)))
    return Alignment(*places, np.sqrt(agreed), table)


def _expect(
    source: Sentences, target: Sentences, pair: Ints, side: int, table: Floats, null: Floats, jumps: Floats
) -> _Expected:
    """Run the E-step of one direction, in which the HMM emits the source's words (`side` 0) or the target's (1)."""
    emitting, given = (target, source) if side else (source, target)
    probability, unaligned, counted = table[pair], null[emitting.tokens] * NULL / (1 - NULL), np.zeros(len(jumps))
    size = max(source.lengths.max(initial=0), target.lengths.max(initial=0)) + 2
    _forward_backward(
        emitting.first, given.first, side, jumps, probability, unaligned, counted, np.zeros((5, size, size))
    )
    return _Expected(probability, unaligned, counted)


@kernel
def _forward_backward(
    emitting: Ints,
    given: Ints,
    side: int,
    jumps: Floats,
    probability: Floats,
    unaligned: Floats,
    counted: Floats,
    scratch: Floats,
) -> None:
    """Turn the emission probabilities in `probability` and `unaligned` into posteriors, and add the jumps to `counted`.

    State `k` is the `k`th word of the given sentence, and state 0 is before its first. A word that is aligned to no
    word leaves the state as it was.
    """
    transition, forward, arrive, backward, scale = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4, 0]
    cell = 0
    for pair in range(len(emitting) - 1):
        length, states = emitting[pair + 1] - emitting[pair], given[pair + 1] - given[pair] + 1
        none = unaligned[emitting[pair] :]
        down, across = (1, length) if side else (states - 1, 1)  # the strides of the cells, by word and by state
        for i in range(states):
            total = 1e-30
            for k in range(1, states):
                transition[i, k] = jumps[min(max(k - i, -_FARTHEST), _FARTHEST) + _FARTHEST]
                total += transition[i, k]
            for k in range(1, states):
                transition[i, k] /= total
            forward[0, i], backward[length, i] = 0.0, 1.0
        forward[0, 0] = 1.0
        for j in range(length):
            total = 0.0
            for k in range(states):
                coming = 0.0
                for i in range(states if k else 0):
                    coming += forward[j, i] * transition[i, k]
                arrive[j, k] = coming
                emitted = coming * probability[cell + j * down + (k - 1) * across] if k else 0.0
                forward[j + 1, k] = emitted + forward[j, k] * none[j]
                total += forward[j + 1, k]
            scale[j] = 1 / total
            for k in range(states):
                forward[j + 1, k] *= scale[j]
        for j in range(length - 1, -1, -1):
            staying = 0.0
            for i in range(states):
                backward[j, i] = backward[j + 1, i] * none[j] * scale[j]
                staying += forward[j, i] * backward[j, i]
            none[j] = staying
            for k in range(1, states):
                at = cell + j * down + (k - 1) * across
                onward = probability[at] * backward[j + 1, k] * scale[j]
                probability[at] = arrive[j, k] * onward
                if probability[at] > 1e-4:
                    for i in range(states):
                        counted[min(max(k - i, -_FARTHEST), _FARTHEST) + _FARTHEST] += (
                            forward[j, i] * transition[i, k] * onward
                        )
                for i in range(states):
                    backward[j, i] += transition[i, k] * onward
        cell += length * (states - 1)
