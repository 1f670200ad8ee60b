"""Describe each word of a text by the contexts that it occurs in. A code group has the contexts of its word."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.build.count import Counts
from uncipher.lm.ngrams import END, FIRST_TOKEN, START
from uncipher.lm.trie import levels, parents, suffix_links

# A context is a kind and two words. Where the kind has one word, the second is START.
KINDS = ("before", "after", "two before", "two after", "around", "second before", "second after", "nearby")
BEFORE, AFTER, NEARBY = 0, 1, 7
MOST_CONTEXTS = 400  # kept of one kind for one word; a word that has more is easy to match by these
WINDOW = 6  # A word's nearby words are this many uncommon ones to each side.
_COMMON_SHARE = 0.5  # The commonest words, which make up this much of a text, say nothing of its subject.


class Contexts(NamedTuple):
    """A sparse table of words by contexts. The entries of word `w` and kind `k` are at `start[w * len(KINDS) + k]`."""

    start: Ints
    context: Ints  # the number of each entry's context
    times: Floats  # how often the word occurs in that context
    weight: Floats  # about their pointwise mutual information, scaled up with the count
    first_context: Ints  # the first context of each kind and first word, at `kind * words + word`
    second: Ints  # each context's second word


class Profile(NamedTuple):
    """All the statistics of one text. In the cipher's profile, the words are symbols."""

    counts: Floats  # of each word
    contexts: Contexts
    traits: Floats  # three for each word that no key changes: its neighbours' coincidence on each side, and burstiness
    bigrams: sparse.csr_array
    neighbours: list[sparse.csr_array]  # the weights of the words before, after and nearby

    @property
    def tokens(self) -> float:
        return float(self.counts[FIRST_TOKEN:].sum(dtype=np.float64))


def count_nearby(sentences: Iterable[Ints], counts: Ints) -> sparse.csr_array:
    """Count how often each two uncommon words stand near each other in a line."""
    share = np.cumsum(counts[FIRST_TOKEN:]) / counts[FIRST_TOKEN:].sum()
    common = FIRST_TOKEN + np.searchsorted(share, _COMMON_SHARE)
    stack = [_matrix(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0), len(counts), len(counts))]
    for shard in sentences:
        kept = shard >= common
        words, line = shard[kept], np.cumsum(shard == END)[kept]
        places = [np.flatnonzero(line[gap:] == line[:-gap]) for gap in range(1, WINDOW + 1)]
        one = words[np.concatenate(places)]
        other = words[np.concatenate([at + gap for gap, at in enumerate(places, 1)])]
        low, high = np.minimum(one, other), np.maximum(one, other)
        stack.append(_matrix(high, low, np.ones(len(low)), len(counts), len(counts)))
        # Adding matrices of like size, as a merge sort does, keeps the total work nearly linear.
        while len(stack) > 1 and 2 * stack[-1].nnz > stack[-2].nnz:
            stack.append(stack.pop() + stack.pop())
    half = sum(stack[1:], stack[0])
    return (half + half.T).tocsr()


def bigram_table(grams: Counts) -> sparse.csr_array:
    """Return how often each word, by row, is followed by each word, by column."""
    spans = [*levels(grams.first_child), slice(0, 0)]
    size = spans[1].stop - spans[1].start
    left = parents(grams.first_child, spans[1]) - 1 if spans[2].stop else np.zeros(0, np.int32)
    return _matrix(left, grams.token[spans[2]], grams.times[spans[2]], size, size)


def profile(grams: Counts, nearby: sparse.csr_array | None) -> Profile:
    """Build a profile from the counts of n-grams up to trigrams, whose words are numbered by falling frequency."""
    spans = [*levels(grams.first_child), slice(0, 0), slice(0, 0)]
    counts = grams.times[spans[1]].astype(np.float32)
    size = len(counts)
    bigrams = bigram_table(grams)
    nearby = sparse.csr_array((size, size), dtype=np.float32) if nearby is None else nearby
    traits = np.column_stack(
        [
            _coincidence(bigrams.T, counts),
            _coincidence(bigrams, counts),
            np.log(0.05 + nearby.diagonal() / counts.clip(1)),
        ]
    )
    counted, weights, sizes, seconds = [], [], [], []
    for matrix, first, second in _kinds(grams, spans, bigrams, nearby):
        kept, weight = _weighted(matrix, first, second)
        counted.append(kept)
        weights.append(weight)
        sizes.append(np.bincount(first, minlength=size))
        seconds.append(second)
    lengths = np.column_stack([np.diff(matrix.indptr) for matrix in counted])
    every = sparse.hstack(counted, format="csr")
    contexts = Contexts(
        start=np.append(0, np.cumsum(lengths)),
        context=every.indices.astype(np.int32, copy=False),
        times=every.data,
        weight=sparse.hstack(weights, format="csr").data,
        first_context=np.append(0, np.cumsum(sizes)),
        second=np.concatenate(seconds, dtype=np.int32),
    )
    return Profile(counts, contexts, traits.astype(np.float32), bigrams, [weights[k] for k in (BEFORE, AFTER, NEARBY)])


def _matrix(rows: Ints, columns: Ints, values: Floats | Ints, height: int, width: int) -> sparse.csr_array:
    cells = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return sparse.csr_array((values.astype(np.float32), cells), shape=(height, width))


def _coincidence(neighbours: sparse.csr_array | sparse.csc_array, counts: Floats) -> Floats:
    """Return the log of the chance that two of a word's occurrences have the same neighbour."""
    return np.log(((neighbours.power(2) - neighbours).sum(1) + 0.3) / (counts * (counts - 1) + 3))


def _kinds(
    grams: Counts, spans: list[slice], bigrams: sparse.csr_array, nearby: sparse.csr_array
) -> Iterator[tuple[sparse.csr_array, Ints, Ints]]:
    """Yield, for each of KINDS, the counts by word and context, and each context's first and second word."""
    size = bigrams.shape[0]
    alone = np.arange(size, dtype=np.int32), np.full(size, START, np.int32)
    yield bigrams.T.tocsr(), *alone
    yield bigrams, *alone
    pairs = _rows(bigrams), bigrams.indices
    head = parents(grams.first_child, spans[2]) - spans[2].start if spans[3].stop else np.zeros(0, np.int32)
    tail = suffix_links(grams.token, grams.first_child)[spans[3]] - spans[2].start
    left, middle, right, times = pairs[0][head], pairs[1][head], grams.token[spans[3]], grams.times[spans[3]]
    yield _matrix(right, head, times, size, bigrams.nnz), *pairs
    yield _matrix(left, tail, times, size, bigrams.nnz), *pairs
    ends, around = np.unique(left.astype(np.int64) * size + right, return_inverse=True)
    yield _matrix(middle, around, times, size, len(ends)), *np.divmod(ends, size)
    skips = _matrix(left, right, times, size, size)
    yield skips.T.tocsr(), *alone
    yield skips, *alone
    yield nearby, *alone


def _rows(matrix: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def _weighted(matrix: sparse.csr_array, first: Ints, second: Ints) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return the counts and the weights of the entries worth keeping.

    A context that holds the word itself is dropped, since it would agree with any key.
    """
    by_word, by_context = matrix.sum(1), matrix.sum(0)
    word, context, count = _rows(matrix), matrix.indices, matrix.data
    information = np.log1p(count * (by_word.sum() / by_word.clip(1))[word] / (by_context + 1)[context])
    weight = information * np.sqrt(np.log1p(count))
    kept = (word >= FIRST_TOKEN) & (first[context] != word) & (second[context] != word)
    for row in np.flatnonzero(np.diff(matrix.indptr) > MOST_CONTEXTS).tolist():
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        # Keep the highest counts. Among equal ones, keep common contexts, which the other text is likely to have.
        priority = count[span] - 1 / (1 + np.log1p(by_context[context[span]]))
        kept[span][np.argpartition(-priority, MOST_CONTEXTS)[MOST_CONTEXTS:]] = False
    shape = context[kept], np.append(0, np.cumsum(np.bincount(word[kept], minlength=len(by_word)))).astype(np.int32)
    return sparse.csr_array((count[kept], *shape), matrix.shape), sparse.csr_array((weight[kept], *shape), matrix.shape)
