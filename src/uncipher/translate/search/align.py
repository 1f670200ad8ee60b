"""Word alignment of sentence pairs: IBM Model 1, then the HMM of Vogel, Ney & Tillmann 1996.

The two directions are trained together and count a link by the product of its chances (Liang, Taskar & Klein 2006).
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
NULL = 0.15  # the chance that a word comes from no word
SMOOTHING = 0.3  # added to each word's count, so that a rare one doesn't collect whatever stands near it
_FARTHEST = 6  # longer jumps share one chance


class Alignment(NamedTuple):
    """A cell is a source word and a target word of one pair. A pair's cells go by source word, then by target word."""

    source_place: Ints
    target_place: Ints
    chance: Floats
    counts: sparse.csr_array  # by source and target word, each plus one; row and column nought are for no word


def align(source: Sentences, target: Sentences, sizes: tuple[int, int], mapper: Mapper = map) -> Alignment:
    """`sizes` are those of the two vocabularies."""
    owners = source.owners
    counts: Array
    alone: list[Array]
    places = (
        np.repeat(np.arange(len(owners), dtype=np.int32), target.lengths[owners]),
        target.places(owners).astype(np.int32),
    )
    codes, pair = np.unique(
        source.tokens[places[0]].astype(np.int64) * sizes[1] + target.tokens[places[1]], return_inverse=True
    )
    words, sides, pair = np.divmod(codes, sizes[1]), (source, target), pair.astype(np.int32)
    counts, alone = (
        np.ones(len(codes)),
        [np.bincount(side.tokens, None, size) * NULL for side, size in zip(sides, sizes, strict=True)],
    )
    jumps = [np.ones(2 * _FARTHEST + 1)] * 2
    for step in range(MODEL_1_STEPS + HMM_STEPS):
        totals = [np.bincount(words[k], counts, sizes[k]) + alone[k] + SMOOTHING for k in (0, 1)]
        tables = [(counts / totals[1 - k][words[1 - k]]).astype(np.float32) + 1e-9 for k in (0, 1)]
        nulls = [(alone[k] + 1e-3) / (alone[k].sum() + 1) for k in (0, 1)]
        one, other = mapper(partial(_direction, source, target, pair), (0, 1), tables, nulls, jumps)
        agreed = one[0] * other[0]
        chance = agreed if step >= MODEL_1_STEPS else (one[0] + other[0]) / 2
        counts = np.bincount(pair, chance, len(codes))
        alone = [np.bincount(sides[k].tokens, found[1], sizes[k]) for k, found in enumerate((one, other))]
        if step == MODEL_1_STEPS - 1:
            jumps = [0.5 ** np.abs(np.arange(-_FARTHEST, _FARTHEST + 1) - 1)] * 2
        elif step >= MODEL_1_STEPS:
            jumps = [one[2] + 1, other[2] + 1]
    rows = np.concatenate([words[0] + 1, np.arange(sizes[0]) + 1, np.zeros(sizes[1], int)])
    columns = np.concatenate([words[1] + 1, np.zeros(sizes[0], int), np.arange(sizes[1]) + 1])
    table = sparse.csr_array((np.concatenate([counts, *alone]), (rows, columns)))
    return Alignment(*places, np.sqrt(agreed), table)


def _direction(
    source: Sentences, target: Sentences, pair: Ints, side: int, table: Floats, null: Floats, jumps: Floats
) -> tuple[Floats, Floats, Floats]:
    """With `side` as the words that are written: each cell's chance, each word's of none, and the counts of jumps."""
    written, read = (target, source) if side else (source, target)
    chance, alone, counted = table[pair], null[written.tokens] * NULL / (1 - NULL), np.zeros(len(jumps))
    size = max(source.lengths.max(initial=0), target.lengths.max(initial=0)) + 2
    _forward_backward(written.first, read.first, side, jumps, chance, alone, counted, np.zeros((5, size, size)))
    return chance, alone, counted


@kernel
def _forward_backward(
    written: Ints, read: Ints, side: int, jumps: Floats, chance: Floats, alone: Floats, counted: Floats, scratch: Floats
) -> None:
    """Turn the chances of writing each word into posteriors. State 0 is before the first word that is read.

    A word that comes from none leaves the state as it was.
    """
    move, forward, arrive, backward, scale = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4, 0]
    cell = 0
    for pair in range(len(written) - 1):
        length, states, none = (
            written[pair + 1] - written[pair],
            read[pair + 1] - read[pair] + 1,
            alone[written[pair] :],
        )
        down, across = (1, length) if side else (states - 1, 1)
        for i in range(states):
            total = 1e-30
            for k in range(1, states):
                move[i, k] = jumps[min(max(k - i, -_FARTHEST), _FARTHEST) + _FARTHEST]
                total += move[i, k]
            for k in range(1, states):
                move[i, k] /= total
            forward[0, i], backward[length, i] = i == 0, 1.0
        for j in range(length):
            total = 0.0
            for k in range(states):
                coming = 0.0
                for i in range(states if k else 0):
                    coming += forward[j, i] * move[i, k]
                arrive[j, k] = coming
                emitted = coming * chance[cell + j * down + (k - 1) * across] if k else 0.0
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
                onward = chance[at] * backward[j + 1, k] * scale[j]
                chance[at] = arrive[j, k] * onward
                if chance[at] > 1e-4:
                    for i in range(states):
                        counted[min(max(k - i, -_FARTHEST), _FARTHEST) + _FARTHEST] += (
                            forward[j, i] * move[i, k] * onward
                        )
                for i in range(states):
                    backward[j, i] += move[i, k] * onward
        cell += length * (states - 1)
