"""EM for the channel of Ravi & Knight 2011, section 3.1: each word is translated, lost or made up, and some swap.

Both directions are learned at once, from one table of counts by source and target phrase, which may hold just words.
The text is taken in batches, each read without its own counts and then replacing them (Neal & Hinton 1998).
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
from uncipher.translate.search.lattice import Search, Steps, expect
from uncipher.translate.search.sentences import Sentences
from uncipher.translate.steps import Pairs, best_in_rows, make_steps

SWAP = 0.1  # the paper's
# The rest were chosen on lines of parallel Spanish.
OPTIONS = 20
SEARCH = Search(beam=12, threshold=7.0, longest_swap=1)
BATCHES = 8
UNPAIRED = 0.1  # of a word's occurrences, to start with
COMMON_WORDS = 200  # that may be lost
BONUS = 1.0  # nats for each step over source words, since a language model prefers few target words
_SMALL = 10_000  # sentences; so few are read twice
_SMOOTHING = 0.5
_SUCCESSORS = 8
_LEAST_COUNT = 0.02


class Reader(NamedTuple):
    """One direction: sentences of one language, to be explained by a model of the other."""

    source: Language
    target: Language
    text: Sentences
    model: Ngrams


def with_unpaired(source: Language, target: Language, counts: sparse.csr_array) -> sparse.csr_array:
    made_up, lost = np.arange(FIRST_TOKEN, source.size), np.arange(FIRST_TOKEN, target.size)
    made_up, lost = made_up[:COMMON_WORDS], lost[:COMMON_WORDS]
    times = UNPAIRED * np.append(source.counts[made_up], target.counts[lost])
    cells = np.append(made_up + 1, 0 * lost), np.append(0 * made_up, lost + 1)
    return counts + sparse.csr_array((times, cells), counts.shape)


def pruned(counts: sparse.csr_array) -> sparse.csr_array:
    return counts.multiply(counts > _LEAST_COUNT).tocsr()


def channel_pairs(target: Language, counts: sparse.csr_array, wanted: Bools | None = None) -> Pairs:
    """For all source phrases, or those wanted."""
    cells, by_source, by_target = counts.tocoo(), counts.sum(1), counts.sum(0) + _SMOOTHING
    by_target[trie.ROOT] = by_target.sum()
    kept = cells.data > 1e-4 * by_source[cells.row]
    kept &= wanted is None or wanted[cells.row]
    rows, columns, times = cells.row[kept], cells.col[kept], cells.data[kept]
    cost = np.log(by_target[columns] / times) - BONUS
    return Pairs(rows, columns, target.spelled[columns], cost, times / by_source[rows])


def plain_swaps(source: Language) -> Floats:
    return np.full((2, source.size), np.log((1 - SWAP) / SWAP) / 2)


def _steps(reader: Reader, counts: sparse.csr_array, straying: bool) -> Steps:
    source, phrases = reader.source, reader.target.phrases
    wanted = np.bincount(source.phrases_at(reader.text).ravel(), minlength=counts.shape[0]) > 0
    wanted[trie.ROOT] = True
    pairs = channel_pairs(reader.target, counts, wanted)
    steps = make_steps(
        source.phrases.token, source.phrases.first_child, pairs, reader.model, OPTIONS, plain_swaps(source)
    )
    if not straying:
        return steps
    spans = trie.levels(phrases.first_child)
    before, after = trie.parents(phrases.first_child, spans[1]) - 1, phrases.token[spans[2]]
    best = best_in_rows(before, -phrases.times[spans[2]].astype(float) * (after >= FIRST_TOKEN), _SUCCESSORS)
    successors = np.full((reader.target.size, _SUCCESSORS), FIRST_TOKEN, np.int32)
    rank = np.arange(len(best)) - np.searchsorted(before[best], before[best])
    successors[before[best], rank] = after[best].clip(FIRST_TOKEN)
    return steps._replace(successors=successors, stray=float(np.log(source.size)))


def train(
    readers: tuple[Reader, Reader],
    start: sparse.csr_array,
    prior: sparse.csr_array,
    mapper: Mapper,
    report: Report,
    straying: bool = False,
) -> sparse.csr_array:
    """If `straying`, any word may also be read as one of the likeliest to come next (Nuhn & Ney 2014)."""
    epochs = 2 if readers[0].text.size < _SMALL else 1
    total, batches = start, [start / BATCHES] * BATCHES
    for step in range(epochs * BATCHES):
        report(step / (epochs * BATCHES))
        number = step % BATCHES
        others = total - batches[number]
        others.data *= others.data > 1e-9  # rounding
        others.eliminate_zeros()
        counts = others + prior

        def read(reader: Reader, table: sparse.csr_array, number: int = number) -> sparse.csr_array:
            batch = reader.text.take(np.arange(number, reader.text.size, BATCHES))
            return expect(
                reader.model, _steps(reader._replace(text=batch), table, straying), SEARCH, batch, table.shape
            )[0]

        forth, back = mapper(read, readers, (counts, counts.T.tocsr()))
        batches[number] = (forth + back.T) / 2
        total = others + batches[number]
    return pruned(total + prior)
