"""Extract the phrase pairs that are consistent with a word alignment (Koehn, Och & Marcu 2003).

Only phrases in each language's trie are taken, so both sides of a pair occur in real text.
"""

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
    high: Ints  # and the last, or -1


def extract(
    sentences: tuple[Sentences, Sentences], phrases: tuple[Counts, Counts], links: tuple[Ints, Ints]
) -> sparse.csr_array:
    """Return counts by source and target phrase. A word with no link pairs with the empty phrase."""
    sides = []
    for k in (0, 1):
        low, high = np.full(len(sentences[k].tokens), _NONE), np.full(len(sentences[k].tokens), -1)
        np.minimum.at(low, links[k], links[1 - k].astype(np.int64))
        np.maximum.at(high, links[k], links[1 - k].astype(np.int64))
        sides.append(_Side(sentences[k], phrases[k], low, high))
    size = _extract(sides[0], sides[1], np.empty((0, 2), np.int32))  # a kernel can't allocate, so this only counts
    pairs = np.empty((size, 2), np.int32)
    _extract(sides[0], sides[1], pairs)
    unlinked = [side.sentences.tokens[side.low == _NONE] + 1 for side in sides]
    cells = (
        np.concatenate([pairs[:, 0], unlinked[0], np.full_like(unlinked[1], ROOT)]),
        np.concatenate([pairs[:, 1], np.full_like(unlinked[0], ROOT), unlinked[1]]),
    )
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(phrases[0].token), len(phrases[1].token)))


@inlined
def _extended(side: _Side, node: int, place: int) -> int:
    """Return the phrase `node` extended by the word at `place`, or MISSING."""
    return find_child(side.phrases.token, side.phrases.first_child, node, wide(side.sentences.tokens[place]))


@kernel
def _extract(source: _Side, target: _Side, out: Ints) -> int:
    """Write as many pairs of phrases as fit into `out`, and return how many there are in all."""
    found = 0
    for pair in range(len(source.sentences.first) - 1):
        first, stop = target.sentences.first[pair], target.sentences.first[pair + 1]
        for start in range(source.sentences.first[pair], source.sentences.first[pair + 1]):
            node, low, high = wide(ROOT), wide(_NONE), wide(-1)
            for last in range(start, min(start + LONGEST_PHRASE, source.sentences.first[pair + 1])):
                node, low, high = (
                    _extended(source, node, last),
                    min(low, source.low[last]),
                    max(high, source.high[last]),
                )
                if node == MISSING:
                    break
                if high < 0:  # no word of the source phrase is linked yet
                    continue
                # The target phrase covers the linked words from `low` to `high`, and may take in unlinked neighbours.
                for begin in range(low, max(first, high - LONGEST_PHRASE + 1) - 1, -1):
                    if begin < low and target.low[begin] != _NONE:
                        break
                    other = wide(ROOT)
                    for end in range(begin, min(begin + LONGEST_PHRASE, stop)):
                        other = _extended(target, other, end)
                        if other == MISSING or target.low[end] < start or target.high[end] > last:
                            break
                        if end >= high:
                            if found < len(out):
                                out[found, 0], out[found, 1] = node, other
                            found += 1
    return found
