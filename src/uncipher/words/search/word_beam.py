"""Iterative beam search for word codes: Nuhn, Schamper & Ney 2013, section 5.

A stage fixes the commonest symbols in turn, under a trigram model. A symbol that it hasn't reached yet reads as the
stage before left it. Two things depart from the paper, to save days: a place counts with the longest history that
is fixed (their 2014 rest cost), and only the words that are best by bigrams are tried.

The beam search for letters holds a whole key for each hypothesis, which would cost the square of the vocabulary here.
This one holds the best key, and the other hypotheses only at the open symbols, on which they differ.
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
_WORDS_A_SYMBOL = 4  # A stage considers this many more plain words for each symbol that it reads.
_BITS = 21  # for each symbol, so that a trigram fits in one integer
MAX_SYMBOLS = 2**_BITS - FIRST_TOKEN - 1


class _Beam(NamedTuple):
    key: Ints  # of the best hypothesis
    column: Ints  # each symbol's column in `values`; FREE if all hypotheses agree on it
    values: Ints  # the words, by hypothesis and open symbol


class WordBeam:
    def __init__(self, code: Code, grams: Counts, model: Ngrams, width: int = WIDTH) -> None:
        self._code, self._model, self._width = code, model, width
        self._bigrams = Bigrams.of(bigram_chain(model))
        spans = levels(grams.first_child)
        pairs = np.column_stack([parents(grams.first_child, spans[1]) - 1, grams.token[spans[2]]])
        first = pairs[:, 0] == START
        # A term is a distinct trigram of the cipher. At the start of a line, its first symbol is UNKNOWN.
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
        """Return the best key for the `top` commonest symbols, starting from the `last` stage's key."""
        code, symbols = self._code, self._code.free(top)
        key, column = np.where(last == UNKNOWN, FREE, last).astype(np.int32), np.full(len(last), FREE, np.int32)
        scores = np.zeros(min(len(self._bigrams.base), STAGES[0] + _WORDS_A_SYMBOL * top), np.float32)
        assigned = np.zeros((code.period, len(self._bigrams.base)))  # each word's tokens, where all hypotheses agree
        np.add.at(assigned, (code.place, code.locks.clip(0)), np.where(code.locks != FREE, code.counts, 0))
        opened, values, costs = np.zeros(0, np.int32), np.zeros((1, 0), np.int32), np.zeros(1)
        for done, symbol in enumerate(symbols.tolist()):
            report(done / len(symbols))
            terms, times = self._newly_scored(key, symbol)
            place, count = code.place[symbol], float(code.counts[symbol])
            words = np.full(TRIED, FREE, np.int32)
            _shortlist(
                self._bigrams,
                key,
                symbol,
                terms,
                times,
                assigned[place],
                code.homophonic,
                scores,
                words,
                np.empty(TRIED),
            )
            words = words[words != FREE]
            changes, tried = np.zeros((len(costs), len(words) + 1)), np.append(words, key[symbol])
            scratch = np.zeros((len(costs), 3), np.int32), np.zeros((len(costs) + 1, len(tried)))
            _score(self._model, _Beam(key, column, values), symbol, terms, times, tried, *scratch, changes)
            taken = np.tile(assigned[place, words], (len(costs), 1))
            _add_open(values, np.where(code.place[opened] == place, code.counts[opened], 0), words, taken)
            totals = costs[:, None] + changes[:, :-1] - changes[:, -1:] + _sharing_cost(taken, count, code.homophonic)
            best = np.argsort(totals, axis=None, kind="stable")[: min(self._width, np.isfinite(totals).sum())]
            if not len(best):  # there are more symbols than words
                key[symbol] = FREE
                continue
            parent, choice = np.divmod(best, len(words))
            opened, values = np.append(opened, np.int32(symbol)), np.column_stack([values[parent], words[choice]])
            key[opened], column[opened], costs = values[0], FREE, totals[parent, choice]
            agreed = (values == values[0]).all(0)
            np.add.at(assigned, (code.place[opened[agreed]], values[0, agreed]), code.counts[opened[agreed]])
            opened, values = opened[~agreed], np.ascontiguousarray(values[:, ~agreed])
            column[opened] = np.arange(len(opened))
        key[FIRST_TOKEN + top :] = FREE
        return np.where(code.locks == FREE, key, code.locks)

    def _newly_scored(self, key: Ints, symbol: int) -> tuple[Ints, Floats]:
        """Return the distinct terms whose cost depends on the symbol, and their counts.

        Each term is cut to its longest suffix whose symbols all have words. UNKNOWN fills the rest.
        """
        rows = self._terms_of.indices[self._terms_of.indptr[symbol] : self._terms_of.indptr[symbol + 1]]
        terms = self._terms[rows].astype(np.int64)
        has_word = (key[terms] != FREE) | (terms == symbol)
        terms[~np.logical_and.accumulate(has_word[:, ::-1], 1)[:, ::-1]] = UNKNOWN
        kept, shifts = (terms == symbol).any(1), _BITS * np.arange(3)
        codes, inverse = np.unique(terms[kept] @ (1 << shifts), return_inverse=True)
        return codes[:, None] >> shifts & 2**_BITS - 1, np.bincount(inverse, self._times[rows[kept]]).astype(float)


def _sharing_cost(taken: Floats, count: float, homophonic: bool) -> Floats:
    """Return the cost of giving `count` tokens to words that have `taken` already: the paper's EXT_LIMITS.

    Without homophones, a word that is taken is barred. With them, the cost is the entropy of the choice among them.
    """
    if not homophonic:
        return np.where(taken > 0, np.inf, 0)
    return special.xlogy(taken + count, taken + count) - special.xlogy(taken, taken) - count * np.log(count)


@kernel
def _add_open(values: Ints, counts: Ints, words: Ints, taken: Floats) -> None:
    """Add to `taken`, by hypothesis and word, the tokens of the open symbols that are read as the word."""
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
    assigned: Floats,
    homophonic: bool,
    scores: Floats,
    words: Ints,
    best: Floats,
) -> None:
    """Fill `words` with those that fit the symbol's neighbours best under the bigram model."""
    occurrences = followed = run = 0.0
    for k in range(len(terms)):
        occurrences += times[k] * (terms[k, 2] == symbol)
        followed += times[k] * (terms[k, 1] == symbol)
    begin_scores(bigrams, occurrences, followed, scores)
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
        if scores[word] > best[-1] and (homophonic or not assigned[word]):
            offer(words, best, wide(word), scores[word] - occurrences * np.log1p(assigned[word] / occurrences))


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
    """Add up the terms' costs for each hypothesis and word. Hypotheses that agree on a term share its row of costs."""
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
