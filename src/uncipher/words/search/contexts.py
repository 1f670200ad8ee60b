"""Each word of a text as the contexts that it occurs in: what a code group and its word have in common."""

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
MOST_CONTEXTS = 400  # of one kind for one word; a word with more is easy
WINDOW = 6  # uncommon words to each side
_COMMON_SHARE = 0.5  # the commonest words, which make up this much of a text, say nothing of its subject


class Contexts(NamedTuple):
    """The entries of word `w` and kind `k` start at `start[w * len(KINDS) + k]`."""

    start: Ints
    context: Ints  # of each entry
    times: Floats
    weight: Floats  # how telling the entry is
    first_context: Ints  # of each kind and first word, at `kind * words + word`
    second: Ints  # of each context


class Profile(NamedTuple):
    counts: Floats  # of each word
    contexts: Contexts
    traits: Floats  # of each word, needing no key: how alike its left neighbours are, its right ones, how it bunches
    bigrams: sparse.csr_array
    neighbours: list[sparse.csr_array]  # the weights of the words before, after and nearby

    @property
    def tokens(self) -> float:
        return float(self.counts[FIRST_TOKEN:].sum(dtype=np.float64))


def count_nearby(sentences: Iterable[Ints], counts: Ints) -> sparse.csr_array:
    """How often each two uncommon words stand near each other in a line."""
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
        while len(stack) > 1 and 2 * stack[-1].nnz > stack[-2].nnz:
            stack.append(stack.pop() + stack.pop())
    half = sum(stack[1:], stack[0])
    return (half + half.T).tocsr()


def profile(grams: Counts, nearby: sparse.csr_array | None) -> Profile:
    """From the counts of up to three words, numbered by falling frequency."""
    spans = [*levels(grams.first_child), slice(0, 0), slice(0, 0)]
    counts = grams.times[spans[1]].astype(np.float32)
    size = len(counts)
    left = parents(grams.first_child, spans[1]) - 1 if spans[2].stop else np.zeros(0, np.int32)
    bigrams = _matrix(left, grams.token[spans[2]], grams.times[spans[2]], size, size)
    nearby = sparse.csr_array((size, size), dtype=np.float32) if nearby is None else nearby
    traits = np.column_stack(
        [_sameness(bigrams.T, counts), _sameness(bigrams, counts), np.log(0.05 + nearby.diagonal() / counts.clip(1))]
    )
    counted, weights, sizes, seconds = [], [], [], []
    for matrix, first, second in _kinds(grams, spans, bigrams, nearby):
        kept, weight = _telling(matrix, first, second)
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


def _sameness(neighbours: sparse.csr_array | sparse.csc_array, counts: Floats) -> Floats:
    """The log of the chance that two of a word's occurrences have the same neighbour."""
    return np.log(((neighbours.power(2) - neighbours).sum(1) + 0.3) / (counts * (counts - 1) + 3))


def _kinds(
    grams: Counts, spans: list[slice], bigrams: sparse.csr_array, nearby: sparse.csr_array
) -> Iterator[tuple[sparse.csr_array, Ints, Ints]]:
    """For each kind: the counts by word and context, and each context's two words."""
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


def _telling(matrix: sparse.csr_array, first: Ints, second: Ints) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The counts and weights of the entries worth keeping. A word is no context for itself: any key would agree."""
    by_word, by_context = matrix.sum(1), matrix.sum(0)
    word, context, count = _rows(matrix), matrix.indices, matrix.data
    surprise = np.log1p(count * (by_word.sum() / by_word.clip(1))[word] / (by_context + 1)[context])
    weight = surprise * np.sqrt(np.log1p(count))
    kept = (word >= FIRST_TOKEN) & (first[context] != word) & (second[context] != word)
    for row in np.flatnonzero(np.diff(matrix.indptr) > MOST_CONTEXTS).tolist():
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        # By count, and among equals by how likely the other text is to have the context too.
        worth = count[span] - 1 / (1 + np.log1p(by_context[context[span]]))
        kept[span][np.argpartition(-worth, MOST_CONTEXTS)[MOST_CONTEXTS:]] = False
    shape = context[kept], np.append(0, np.cumsum(np.bincount(word[kept], minlength=len(by_word)))).astype(np.int32)
    return sparse.csr_array((count[kept], *shape), matrix.shape), sparse.csr_array((weight[kept], *shape), matrix.shape)
