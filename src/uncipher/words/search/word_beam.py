"""Iterative beam search for word codes: Nuhn, Schamper & Ney 2013, section 5.

A stage fixes the commonest symbols in turn, under a trigram model. A symbol that it hasn't reached yet reads as the
stage before left it. Two things depart from the paper, to save days: a place counts with the longest history that
is fixed (their 2014 rest cost), and only the words that are best by bigrams are tried.

`beam` holds whole keys, which would cost the square of the vocabulary here. This holds only where they differ.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, kernel, wide
from uncipher.lm.build.count import Counts
from uncipher.lm.chain import bigram_chain
from uncipher.lm.ngrams import END, FIRST_TOKEN, NO_HISTORY, START, UNKNOWN, Ngrams, advance
from uncipher.lm.trie import levels, parents
from uncipher.search.learning.shortlist import Bigrams, add_neighbour, begin_scores, offer
from uncipher.search.problem import FREE
from uncipher.words.search.code import Code

WIDTH = 128
STAGES = (1000, 2000, 5000, 10_000, 20_000, 50_000)
TRIED = 24  # words for each symbol
_WORDS_A_SYMBOL = 4  # a stage looks this much further down the plain vocabulary
_BITS = 21
MAX_SYMBOLS = 2**_BITS - FIRST_TOKEN - 1


class _Beam(NamedTuple):
    key: Ints  # of the best hypothesis
    column: Ints  # of each symbol in `values`; FREE if all hypotheses agree on it
    values: Ints  # by hypothesis and open symbol


class WordBeam:
    def __init__(self, code: Code, grams: Counts, model: Ngrams, width: int = WIDTH) -> None:
        self._code, self._model, self._width = code, model, width
        self._bigrams = Bigrams.of(bigram_chain(model))
        spans = levels(grams.first_child)
        pairs = np.column_stack([parents(grams.first_child, spans[1]) - 1, grams.token[spans[2]]])
        first = pairs[:, 0] == START
        # A term is a place of the text with its history, which is UNKNOWN where there is none.
        self._terms = np.concatenate(
            [
                np.insert(pairs[first], 0, UNKNOWN, 1),
                np.column_stack([pairs[parents(grams.first_child, spans[2]) - spans[2].start], grams.token[spans[3]]]),
            ]
        )
        self._times = np.append(grams.times[spans[2]][first], grams.times[spans[3]])
        cells = self._terms.ravel(), np.repeat(np.arange(len(self._terms), dtype=np.int32), 3)
        self._terms_of = sparse.csr_array((np.ones(self._terms.size, np.int8), cells))

    def stage(self, last: Ints, top: int, report: Callable[[float], None]) -> Ints:
        """The best key for the `top` commonest symbols, from that of the last stage."""
        code, symbols = self._code, self._code.free(top)
        key, column = np.where(last == UNKNOWN, FREE, last).astype(np.int32), np.full(len(last), FREE, np.int32)
        scores = np.zeros(min(len(self._bigrams.base), STAGES[0] + _WORDS_A_SYMBOL * top), np.float32)
        load = np.zeros((code.period, len(self._bigrams.base)))  # the occurrences of each word, where all agree
        np.add.at(load, (code.place, code.locks.clip(0)), code.counts * (code.locks != FREE))
        opened, values, costs = np.zeros(0, np.int32), np.zeros((1, 0), np.int32), np.zeros(1)
        for done, symbol in enumerate(symbols.tolist()):
            report(done / len(symbols))
            terms, times = self._newly_scored(key, symbol)
            place, count = code.place[symbol], float(code.counts[symbol])
            words = np.full(TRIED, FREE, np.int32)
            _shortlist(
                self._bigrams, key, symbol, terms, times, load[place], code.homophonic, scores, words, np.empty(TRIED)
            )
            words = words[words != FREE]
            changes, tried = np.zeros((len(costs), len(words) + 1)), np.append(words, key[symbol])
            scratch = np.zeros((len(costs), 3), np.int32), np.zeros((len(costs) + 1, len(tried)))
            _score(self._model, _Beam(key, column, values), symbol, terms, times, tried, *scratch, changes)
            taken = np.tile(load[place, words], (len(costs), 1))
            _add_open(values, code.counts[opened] * (code.place[opened] == place), words, taken)
            totals = costs[:, None] + changes[:, :-1] - changes[:, -1:] + _limit(taken, count, code.homophonic)
            best = np.argsort(totals, axis=None, kind="stable")[: min(self._width, np.isfinite(totals).sum())]
            if not len(best):  # there are more symbols than words
                key[symbol] = FREE
                continue
            parent, choice = np.divmod(best, len(words))
            opened, values = np.append(opened, np.int32(symbol)), np.column_stack([values[parent], words[choice]])
            key[opened], column[opened], costs = values[0], FREE, totals[parent, choice]
            agreed = (values == values[0]).all(0)
            np.add.at(load, (code.place[opened[agreed]], values[0, agreed]), code.counts[opened[agreed]])
            opened, values = opened[~agreed], np.ascontiguousarray(values[:, ~agreed])
            column[opened] = np.arange(len(opened))
        key[FIRST_TOKEN + top :] = FREE
        return np.where(code.locks == FREE, key, code.locks)

    def _newly_scored(self, key: Ints, symbol: int) -> tuple[Ints, Floats]:
        """The terms whose cost depends on the symbol, cut to what is fixed of them, with like ones summed."""
        rows = self._terms_of.indices[self._terms_of.indptr[symbol] : self._terms_of.indptr[symbol + 1]]
        terms = self._terms[rows].astype(np.int64)
        terms *= np.logical_and.accumulate(((key[terms] != FREE) | (terms == symbol))[:, ::-1], 1)[:, ::-1]
        kept, shifts = (terms == symbol).any(1), _BITS * np.arange(3)
        codes, inverse = np.unique(terms[kept] @ (1 << shifts), return_inverse=True)
        return codes[:, None] >> shifts & 2**_BITS - 1, 1.0 * np.bincount(inverse, self._times[rows[kept]])


def _limit(taken: Floats, count: float, homophonic: bool) -> Floats:
    """EXT_LIMITS: a word that is taken is barred or, among homophones, costs the choice between them."""
    if not homophonic:
        return np.where(taken > 0, np.inf, 0)
    return special.xlogy(taken + count, taken + count) - special.xlogy(taken, taken) - count * np.log(count)


@kernel
def _add_open(values: Ints, counts: Ints, words: Ints, taken: Floats) -> None:
    for row in range(len(values)):
        for column in range(len(counts)):
            for k in range(len(words)):
                taken[row, k] += counts[column] * (values[row, column] == words[k])


@kernel
def _shortlist(
    bigrams: Bigrams,
    key: Ints,
    symbol: int,
    terms: Ints,
    times: Floats,
    load: Floats,
    homophonic: bool,
    scores: Floats,
    words: Ints,
    best: Floats,
) -> None:
    gaps = followed = run = 0.0
    for k in range(len(terms)):
        gaps += times[k] * (terms[k, 2] == symbol)
        followed += times[k] * (terms[k, 1] == symbol)
    begin_scores(bigrams, gaps, followed, scores)
    for k in range(len(terms)):  # they are sorted by their last two symbols
        _, left, right = terms[k]
        run += times[k]
        if k + 1 == len(terms) or terms[k + 1, 1] != left or terms[k + 1, 2] != right:
            if left == symbol != right:
                add_neighbour(bigrams, key[right] + len(bigrams.base), run, scores)
            elif right == symbol != left and left != UNKNOWN:
                add_neighbour(bigrams, wide(END if left == START else key[left]), run, scores)
            run = 0.0
    for k in range(len(best)):
        best[k] = -np.inf
    for word in range(FIRST_TOKEN, len(scores)):
        if scores[word] > best[-1] and (homophonic or not load[word]):
            offer(words, best, wide(word), scores[word] - gaps * np.log1p(load[word] / gaps))


@kernel
def _score(
    model: Ngrams,
    beam: _Beam,
    symbol: int,
    terms: Ints,
    times: Floats,
    words: Ints,
    seen: Ints,
    rows: Floats,
    out: Floats,
) -> None:
    """The cost of the terms for each hypothesis and word. Hypotheses that agree on a term share its row of costs."""
    common = rows[len(out)]
    for term in range(len(terms)):
        first, second, third = terms[term]
        varies = max(beam.column[first], beam.column[second], beam.column[third]) != FREE
        distinct = 0
        for hypothesis in range(len(out) if varies else 1):
            read = seen[distinct]
            for k, other in enumerate((first, second, third)):
                read[k] = beam.key[other] if beam.column[other] == FREE else beam.values[hypothesis, beam.column[other]]
            row = 0
            while seen[row, 0] != read[0] or seen[row, 1] != read[1] or seen[row, 2] != read[2]:
                row += 1
            if row == distinct:
                distinct += 1
                for k in range(len(words)):
                    rows[row, k] = times[term] * _term_cost(model, terms[term], read, symbol, wide(words[k]))
            total = out[hypothesis] if varies else common
            for k in range(len(words)):
                total[k] += rows[row, k]
    for hypothesis in range(len(out)):
        for k in range(len(words)):
            out[hypothesis, k] += common[k]


@inlined
def _term_cost(model: Ngrams, term: Ints, read: Ints, symbol: int, word: int) -> float:
    cost, state = 0.0, wide(NO_HISTORY)
    for k in range(3):
        token = word if term[k] == symbol else wide(read[k])
        cost, state = (0.0, wide(NO_HISTORY)) if token == FREE else advance(model, state, token)
    return cost
