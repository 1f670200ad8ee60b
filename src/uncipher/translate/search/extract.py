"""The phrase pairs that agree with a word alignment (Koehn, Och & Marcu 2003), among phrases that real text has."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Ints
from uncipher.core.jit import inlined, kernel, wide
from uncipher.lm.build.count import Counts
from uncipher.lm.trie import MISSING, ROOT, find_child
from uncipher.translate.search.lattice import LONGEST_PHRASE
from uncipher.translate.search.sentences import Sentences

_NONE = 2**31 - 1


class _Side(NamedTuple):
    sentences: Sentences
    phrases: Counts
    low: Ints  # for each word, the first place that it is linked to, or _NONE
    high: Ints


def extract(
    sentences: tuple[Sentences, Sentences], phrases: tuple[Counts, Counts], links: tuple[Ints, Ints]
) -> sparse.csr_array:
    """The counts by source and target phrase. A word with no link pairs with the empty phrase."""
    sides = []
    for k in (0, 1):
        low, high = np.full(len(sentences[k].tokens), _NONE), np.full(len(sentences[k].tokens), -1)
        np.minimum.at(low, links[k], links[1 - k].astype(np.int64))
        np.maximum.at(high, links[k], links[1 - k].astype(np.int64))
        sides.append(_Side(sentences[k], phrases[k], low, high))
    pairs = np.empty((_extract(sides[0], sides[1], np.empty((0, 2), np.int32)), 2), np.int32)
    _extract(sides[0], sides[1], pairs)
    unlinked = [side.sentences.tokens[side.low == _NONE] + 1 for side in sides]
    cells = (
        np.concatenate([pairs[:, 0], unlinked[0], 0 * unlinked[1]]),
        np.concatenate([pairs[:, 1], 0 * unlinked[0], unlinked[1]]),
    )
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(phrases[0].token), len(phrases[1].token)))


@inlined
def _longer(side: _Side, node: int, place: int) -> int:
    return find_child(side.phrases.token, side.phrases.first_child, node, wide(side.sentences.tokens[place]))


@kernel
def _extract(source: _Side, target: _Side, out: Ints) -> int:
    """Returns how many there are, and writes as many as fit."""
    found = 0
    for pair in range(len(source.sentences.first) - 1):
        first, stop = target.sentences.first[pair], target.sentences.first[pair + 1]
        for start in range(source.sentences.first[pair], source.sentences.first[pair + 1]):
            node, low, high = wide(ROOT), wide(_NONE), wide(-1)
            for last in range(start, min(start + LONGEST_PHRASE, source.sentences.first[pair + 1])):
                node, low, high = _longer(source, node, last), min(low, source.low[last]), max(high, source.high[last])
                if node == MISSING:
                    break
                for begin in (
                    range(low, max(first, high - LONGEST_PHRASE + 1) - 1, -1) if high >= 0 else range(0, 0, -1)
                ):
                    if begin < low and target.low[begin] != _NONE:
                        break
                    other = wide(ROOT)
                    for end in range(begin, min(begin + LONGEST_PHRASE, stop)):
                        other = _longer(target, other, end)
                        if other == MISSING or target.low[end] < start or target.high[end] > last:
                            break
                        if end >= high:
                            if found < len(out):
                                out[found, 0], out[found, 1] = node, other
                            found += 1
    return found
