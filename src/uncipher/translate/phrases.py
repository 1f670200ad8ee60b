"""Count a phrase table from sentence pairs, real or back-translated, and give its entries their costs."""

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

LINKED = 0.4  # two words count as linked if the alignment gives them a higher probability than this
MOST_PARTNERS = 30  # of a source phrase; its rarer translations are dropped
_NO_PARTNER_DISCOUNT = 0.2


class Weights(NamedTuple):
    """The weights of the log-linear model's features, where the language model's weight is 1."""

    direct: float  # -log P(target phrase | source phrase)
    inverse: float  # -log P(source phrase | target phrase)
    direct_words: float  # the same two, word by word: the lexical weights
    inverse_words: float
    word: float  # for each target word
    phrase: float  # for each phrase
    rare: float  # one over the pair's count
    dropped: float  # for a source phrase that is left out
    added: float  # for a target phrase that translates nothing
    swap: float  # the log odds that the two words keep their order
    any_swap: float  # for each swap


class Table(NamedTuple):
    phrases: sparse.csr_array  # counts by source and target phrase
    words: sparse.csr_array  # and by word, from the alignment
    # For each side's words, as the first of two and as the second: how often the two swap, and how often not.
    orders: tuple[Floats, Floats]

    @property
    def transposed(self) -> "Table":
        """The table of the other direction."""
        return Table(self.phrases.T.tocsr(), self.words.T.tocsr(), self.orders[::-1])


class _Lexicon(NamedTuple):
    """Counts by word as compressed sparse rows, with their smoothed totals."""

    first: Ints
    word: Ints
    counts: Floats
    by_source: Floats
    by_target: Floats


def tabulate(source: Language, target: Language, pairs: tuple[Sentences, Sentences], mapper: Mapper) -> Table:
    """Align the sentence pairs, and count their phrases, their words and their swaps."""
    aligned = align(*pairs, (source.size, target.size), mapper)
    linked = aligned.posterior > LINKED
    links = aligned.source_place[linked], aligned.target_place[linked]
    orders = _orders(pairs[0], links, source.size), _orders(pairs[1], links[::-1], target.size)
    words = aligned.counts.multiply(aligned.counts > 1e-3).tocsr()
    return Table(extract(pairs, (source.phrases, target.phrases), links), words, orders)


def _orders(source: Sentences, links: tuple[Ints, Ints], size: int) -> Floats:
    """Count how often each word, as the first and as the second of two neighbours, is swapped and is kept in order."""
    where = np.full(len(source.tokens), FREE)
    where[links[0]] = links[1]
    both = np.flatnonzero((where[:-1] != FREE) & (where[1:] != FREE) & (np.diff(source.owners) == 0))
    swapped = where[both] > where[both + 1]
    return np.array(
        [[np.bincount(source.tokens[both + k], kind, size) for kind in (swapped, ~swapped)] for k in (0, 1)]
    )


def scored_pairs(source: Language, target: Language, table: Table, weights: Weights) -> tuple[Pairs, Floats]:
    """Return the table's pairs with their costs, and each source word's costs of swapping."""
    cells, words = table.phrases.tocoo(), table.words.sorted_indices()
    kept = best_in_rows(cells.row, -cells.data, MOST_PARTNERS)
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
    costs = (  # in the order of Weights
        np.where(rows == ROOT, 0, np.log((by_source + 1) / counts)),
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
    """Add each pair's two lexical costs to `out`. Each word takes its likeliest partner, or none."""
    first, word, counts, by_source, by_target = lexicon
    for pair in range(len(sources)):
        for side in range(2):
            written, given = (sources[pair], targets[pair]) if side else (targets[pair], sources[pair])
            for one in written:
                if one == FREE:
                    break
                best = 1e-5
                for k in range(-1, len(given)):  # -1 is for no partner
                    other = given[k] if k >= 0 else FREE
                    if k >= 0 and other == FREE:
                        break
                    row, column = (one + 1, other + 1) if side else (other + 1, one + 1)
                    entry = find_child(word, first, wide(row), wide(column))
                    if entry != MISSING:
                        probability = counts[entry] / (by_target[column] if side else by_source[row])
                        best = max(best, probability if k >= 0 else probability * _NO_PARTNER_DISCOUNT)
                out[pair, side] -= np.log(best)
