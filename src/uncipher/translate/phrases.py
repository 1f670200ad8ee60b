"""A phrase table from sentence pairs, real or made by translation, and the costs of its entries."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel, wide
from uncipher.core.parallel import Mapper
from uncipher.lm.trie import MISSING, ROOT, find_child
from uncipher.search.problem import FREE
from uncipher.translate.language import Language
from uncipher.translate.search.align import align
from uncipher.translate.search.extract import extract
from uncipher.translate.search.sentences import Sentences
from uncipher.translate.steps import Pairs, best_in_rows

LINKED = 0.4  # the chance from which two words count as linked
WEIGHED = 30  # of a source phrase's commonest partners


class Weights(NamedTuple):
    """Of each cost, where the language model's is 1."""

    direct: float  # the target phrase, given the source
    inverse: float
    direct_words: float  # the same, word by word
    inverse_words: float
    word: float
    phrase: float
    rare: float  # over the pair's count
    dropped: float
    added: float
    swap: float
    any_swap: float


class Table(NamedTuple):
    phrases: sparse.csr_array  # counts by source and target phrase
    words: sparse.csr_array  # and by word, from the alignment
    # For each side's words, as the first of two and as the second: how often the two swap, and how often not.
    orders: tuple[Floats, Floats]

    @property
    def turned(self) -> "Table":
        return Table(self.phrases.T.tocsr(), self.words.T.tocsr(), self.orders[::-1])


class _Lexicon(NamedTuple):
    first: Ints
    word: Ints
    counts: Floats
    by_source: Floats
    by_target: Floats


def tabulate(source: Language, target: Language, pairs: tuple[Sentences, Sentences], mapper: Mapper) -> Table:
    aligned = align(*pairs, (source.size, target.size), mapper)
    linked = aligned.chance > LINKED
    links = aligned.source_place[linked], aligned.target_place[linked]
    orders = _orders(pairs[0], links, source.size), _orders(pairs[1], links[::-1], target.size)
    words = aligned.counts.multiply(aligned.counts > 1e-3).tocsr()
    return Table(extract(pairs, (source.phrases, target.phrases), links), words, orders)


def _orders(source: Sentences, links: tuple[Ints, Ints], size: int) -> Floats:
    where = np.full(len(source.tokens), FREE)
    where[links[0]] = links[1]
    both = np.flatnonzero((where[:-1] != FREE) & (where[1:] != FREE) & (np.diff(source.owners) == 0))
    swapped = where[both] > where[both + 1]
    return np.array(
        [[np.bincount(source.tokens[both + k], kind, size) for kind in (swapped, ~swapped)] for k in (0, 1)]
    )


def weighed(source: Language, target: Language, table: Table, weights: Weights) -> tuple[Pairs, Floats]:
    """The pairs with their costs, and each source word's costs of swapping."""
    cells, words = table.phrases.tocoo(), table.words.sorted_indices()
    kept = best_in_rows(cells.row, -cells.data, WEIGHED)
    rows, columns, counts = cells.row[kept], cells.col[kept], cells.data[kept]
    by_source, by_target = table.phrases.sum(1)[rows], table.phrases.sum(0)[columns]
    by_words, written = np.zeros((len(kept), 2)), target.spelled[columns]
    lexicon = _Lexicon(
        words.indptr.astype(np.int32),
        words.indices.astype(np.int32),
        words.data.astype(float),
        words.sum(1) + 0.3,
        words.sum(0) + 0.3,
    )
    _word_costs(source.spelled[rows], written, lexicon, by_words)
    costs = (
        np.log((by_source + 1) / counts) * (rows != ROOT),
        np.log(np.where(columns == ROOT, len(source.sentences.tokens), by_target + 1) / counts),
        *by_words.T,
        (written != FREE).sum(1),
        1,
        1 / counts.clip(0.5),
        columns == ROOT,
        rows == ROOT,
    )
    cost = sum(weight * values for weight, values in zip(weights, costs, strict=False))
    swapped, straight = table.orders[0].transpose(1, 0, 2)
    usual = (swapped[0].sum() + 1) / (straight[0].sum() + 10)
    swaps = weights.swap * np.log((straight + 5) / (swapped + 5 * usual) * np.sqrt(usual)) + weights.any_swap / 2
    return Pairs(rows, columns, written, np.asarray(cost), counts / by_source), swaps


@kernel
def _word_costs(sources: Ints, targets: Ints, lexicon: _Lexicon, out: Floats) -> None:
    """Each word is explained by its likeliest partner in the other phrase, or by none."""
    first, word, counts, by_source, by_target = lexicon
    for pair in range(len(sources)):
        for side in range(2):
            written, given = (sources[pair], targets[pair]) if side else (targets[pair], sources[pair])
            for one in written:
                best = 1e-5
                for k in range(len(given) + 1 if one != FREE else 0):
                    other = given[k - 1] if k else FREE
                    if k and other == FREE:
                        break
                    row, column = (one + 1, other + 1) if side else (other + 1, one + 1)
                    entry = find_child(word, first, wide(row), wide(column))
                    if entry != MISSING:
                        best = max(
                            best, counts[entry] / (by_target[column] if side else by_source[row]) * (1 if k else 0.2)
                        )
                out[pair, side] -= np.log(best) if one != FREE else 0.0
