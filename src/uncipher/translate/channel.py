"""EM for the channel of Ravi & Knight 2011, section 3.1: each word is translated, deleted or inserted, and some swap.

Both directions are learned at once, from one table of counts by source and target phrase, which may hold just words.
This is incremental EM (Neal & Hinton 1998). The text is taken in batches, and each batch is translated under the
counts of the others, after which its new counts replace its old ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Bools, Floats
from uncipher.core.parallel import Mapper
from uncipher.core.stages import Report
from uncipher.lm import trie
from uncipher.lm.ngrams import FIRST_TOKEN, Ngrams
from uncipher.translate.language import Language
from uncipher.translate.search.lattice import Search, Steps, expected_counts
from uncipher.translate.search.sentences import Sentences
from uncipher.translate.steps import Pairs, best_in_rows, make_steps

SWAP = 0.1  # the probability that two neighbours swap, as in the paper
# The rest were chosen on lines of parallel Spanish.
OPTIONS = 20  # the translations of a phrase that the search tries
SEARCH = Search(beam=12, threshold=7.0, longest_swap=1)
BATCHES = 8
NULL_SHARE = 0.1  # of a common word's occurrences, which at the start are paired with no word
COMMON_WORDS = 200  # only this many of the commonest words may be paired with no word
BONUS = 1.0  # nats for each step over source words, since a language model prefers few target words
_SMALL_TEXT = 10_000  # a text of fewer sentences is read twice
_SMOOTHING = 0.5
_SUCCESSORS = 8
_LEAST_COUNT = 0.02


class Direction(NamedTuple):
    """One direction of translation: sentences of the source, and the model of the target that is to explain them."""

    source: Language
    target: Language
    text: Sentences
    model: Ngrams


def with_null_pairs(source: Language, target: Language, counts: sparse.csr_array) -> sparse.csr_array:
    """Add counts that pair each side's commonest words with the empty phrase, so that EM can learn to drop them."""
    ours, theirs = (np.arange(FIRST_TOKEN, side.size)[:COMMON_WORDS] for side in (source, target))
    times = NULL_SHARE * np.append(source.counts[ours], target.counts[theirs])
    cells = np.append(ours + 1, np.full_like(theirs, trie.ROOT)), np.append(np.full_like(ours, trie.ROOT), theirs + 1)
    return counts + sparse.csr_array((times, cells), counts.shape)


def pruned(counts: sparse.csr_array) -> sparse.csr_array:
    return counts.multiply(counts > _LEAST_COUNT).tocsr()


def channel_pairs(target: Language, counts: sparse.csr_array, wanted: Bools | None = None) -> Pairs:
    """Return the pairs of all source phrases, or of those `wanted`. The cost is -log P(source | target), less BONUS."""
    cells, by_source, by_target = counts.tocoo(), counts.sum(1), counts.sum(0) + _SMOOTHING
    by_target[trie.ROOT] = by_target.sum()  # the empty phrase can stand beside any word
    kept = cells.data > 1e-4 * by_source[cells.row]
    if wanted is not None:
        kept &= wanted[cells.row]
    rows, columns, times = cells.row[kept], cells.col[kept], cells.data[kept]
    cost = np.log(by_target[columns] / times) - BONUS
    return Pairs(rows, columns, target.spelled[columns], cost, times / by_source[rows])


def uniform_swap_costs(source: Language) -> Floats:
    """Return the same cost for every word, as the first and as the second of a swap. Each pays half."""
    return np.full((2, source.size), np.log((1 - SWAP) / SWAP) / 2)


def _steps(direction: Direction, counts: sparse.csr_array, try_successors: bool) -> Steps:
    """Return the decoder's table for the phrases of this direction's text."""
    source, phrases = direction.source, direction.target.phrases
    wanted = np.bincount(source.phrases_at(direction.text).ravel(), minlength=counts.shape[0]) > 0
    wanted[trie.ROOT] = True
    pairs = channel_pairs(direction.target, counts, wanted)
    steps = make_steps(
        source.phrases.token, source.phrases.first_child, pairs, direction.model, OPTIONS, uniform_swap_costs(source)
    )
    if not try_successors:
        return steps
    levels = trie.levels(phrases.first_child)
    before, after = trie.parents(phrases.first_child, levels[1]) - 1, phrases.token[levels[2]]
    bigram_counts = np.where(after >= FIRST_TOKEN, phrases.times[levels[2]].astype(float), 0)
    best = best_in_rows(before, -bigram_counts, _SUCCESSORS)
    successors = np.full((direction.target.size, _SUCCESSORS), FIRST_TOKEN, np.int32)
    rank = np.arange(len(best)) - np.searchsorted(before[best], before[best])
    successors[before[best], rank] = after[best].clip(FIRST_TOKEN)
    return steps._replace(successors=successors, successor_cost=float(np.log(source.size)))


def train(
    directions: tuple[Direction, Direction],
    start: sparse.csr_array,
    prior: sparse.csr_array,
    mapper: Mapper,
    report: Report,
    try_successors: bool = False,
) -> sparse.csr_array:
    """Run EM from the counts `start`, and return the new counts. `prior` is added to the counts throughout.

    With `try_successors`, any word may also be translated as one of the target words that are likeliest to come next
    (Nuhn & Ney 2014). That lets EM find pairs that `start` doesn't list.
    """
    epochs = 2 if directions[0].text.size < _SMALL_TEXT else 1
    total, batches = start, [start / BATCHES] * BATCHES
    for step in range(epochs * BATCHES):
        report(step / (epochs * BATCHES))
        number = step % BATCHES
        others = total - batches[number]
        others.data[others.data <= 1e-9] = 0  # rounding errors of the subtraction
        others.eliminate_zeros()
        counts = others + prior

        def expect(direction: Direction, table: sparse.csr_array, number: int = number) -> sparse.csr_array:
            batch = direction.text.take(np.arange(number, direction.text.size, BATCHES))
            steps = _steps(direction._replace(text=batch), table, try_successors)
            return expected_counts(direction.model, steps, SEARCH, batch, table.shape)[0]

        forward, backward = mapper(expect, directions, (counts, counts.T.tocsr()))
        batches[number] = (forward + backward.T) / 2
        total = others + batches[number]
    return pruned(total + prior)
