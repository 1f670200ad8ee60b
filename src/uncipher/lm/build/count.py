"""Counting n-grams: each shard of a corpus becomes a trie of counts, and the tries are merged.

Memory follows the number of distinct n-grams, not the length of the corpus.
"""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Array, Ints
from uncipher.core.cluster import Workers
from uncipher.core.errors import InputError
from uncipher.core.jit import kernel
from uncipher.core.parallel import ordered_map
from uncipher.lm.ngrams import END, FIRST_TOKEN
from uncipher.lm.trie import ROOT, levels, trimmed

MAX_TOKENS = 2**32 - 1
MAX_NGRAMS = 2**30
SHARDS_IN_HAND = 6  # how many are counted at once; reading the corpus can't keep more workers busy


class Counts(NamedTuple):
    """A trie of n-grams (see `trie`), with the number of times that each occurs."""

    token: Ints
    first_child: Ints
    times: Ints  # uint32; the root's is the number of tokens


def count_all(shards: Iterable[Ints], order: int, vocabulary_size: int, executor: Workers) -> Counts:
    """Count the n-grams of all shards, and give every token of the vocabulary a unigram."""
    return merge(count_shards(shards, order, executor), unseen(vocabulary_size))


def count_shards(shards: Iterable[Ints], order: int, executor: Workers) -> Counts:
    """Count the shards in parallel, and merge their counts."""
    in_hand = min(executor.width + 1, SHARDS_IN_HAND)
    return merge_all(ordered_map(executor, partial(count_shard, order=order), shards, in_hand))


def count_shard(tokens: Ints, order: int) -> Counts:
    """Count the n-grams of whole sentences, each from <s> to </s>."""
    padded = np.concatenate([tokens, np.full(order, END)], dtype=np.int32)
    places, spare = np.arange(len(tokens), dtype=np.int32), np.empty(len(tokens), np.int32)
    for offset in reversed(range(order)):  # a radix sort of the places by the n-gram that starts at each
        column = padded[offset : offset + len(tokens)]
        sizes = np.bincount(column)
        _distribute(places, column, np.cumsum(sizes) - sizes, spare)
        places, spare = spare, places
    shared, length = np.empty((2, len(tokens)), np.int8)
    _compare_neighbours(padded, places, order, shared, length)
    sizes = np.array([1] + [np.count_nonzero((shared <= k) & (k < length)) for k in range(order)])
    starts = np.cumsum(sizes) - sizes
    counts = Counts(
        np.zeros(sizes.sum(), np.int32), np.ones(starts[-1] + 1, np.int32), np.zeros(sizes.sum(), np.uint32)
    )
    _fill(padded, places, shared, length, starts, counts)
    counts.first_child[-1] = len(counts.token)
    counts.times[ROOT] = len(tokens)
    return counts._replace(first_child=trimmed(counts.first_child))


@kernel
def _distribute(places: Ints, column: Ints, cursor: Ints, out: Ints) -> None:
    """Do one pass of a radix sort: copy `places` to `out`, in the stable order of their tokens in `column`."""
    for i in range(len(places)):
        token = column[places[i]]
        out[cursor[token]] = places[i]
        cursor[token] += 1


@kernel
def _compare_neighbours(tokens: Ints, places: Ints, order: int, shared: Ints, length: Ints) -> None:
    """Find each sorted n-gram's `length`, up to </s>, and how many tokens it has `shared` with the one before."""
    for i in range(len(places)):
        size = 1
        while size < order and tokens[places[i] + size - 1] != END:
            size += 1
        same = 0
        while i and same < size and tokens[places[i] + same] == tokens[places[i - 1] + same]:
            same += 1
        shared[i], length[i] = same, size


@kernel
def _fill(tokens: Ints, places: Ints, shared: Ints, length: Ints, cursor: Ints, counts: Counts) -> None:
    """Write the trie from the sorted n-grams. `cursor` is the next free node of each level."""
    for i in range(len(places)):
        for k in range(1, length[i] + 1):
            if k > shared[i]:
                counts.token[cursor[k]] = tokens[places[i] + k - 1]
                if k + 1 < len(cursor):
                    counts.first_child[cursor[k]] = cursor[k + 1]
                cursor[k] += 1
            counts.times[cursor[k] - 1] += 1


def unseen(vocabulary_size: int) -> Counts:
    """Return counts of zero for every token. Merging them into other counts gives each token a unigram."""
    token = np.arange(-1, vocabulary_size, dtype=np.int32).clip(0)
    return Counts(token, np.array([1, len(token)], np.int32), np.zeros(len(token), np.uint32))


def merge_all(shards: Iterable[Counts]) -> Counts:
    """Merge tries of like size as they come, so that each n-gram is copied only a few times."""
    stack = [unseen(FIRST_TOKEN)]
    for shard in shards:
        stack.append(shard)
        while len(stack) > 1 and 2 * len(stack[-1].token) > len(stack[-2].token):
            stack.append(merge(stack.pop(), stack.pop()))
    while len(stack) > 1:
        stack.append(merge(stack.pop(), stack.pop()))
    return stack[0]


def merge(a: Counts, b: Counts) -> Counts:
    """Return the sum of two tries of counts."""
    room = len(a.token) + len(b.token)  # pages that are never written cost no memory
    if int(a.times[ROOT]) + int(b.times[ROOT]) > MAX_TOKENS or room > MAX_NGRAMS:
        raise InputError(
            f"the corpus is too large: the limits are {MAX_TOKENS:,} tokens and {MAX_NGRAMS:,} distinct n-grams"
        )
    out = Counts(np.zeros(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint32))
    order = max(len(levels(a.first_child)), len(levels(b.first_child))) - 1
    inner, size = _merge(a, b, order, np.empty(room, np.uint8), out)
    return Counts(out.token[:size], out.first_child[: inner + 1], out.times[:size])


@kernel
def _merge(a: Counts, b: Counts, order: int, source: Array, out: Counts) -> tuple[int, int]:
    """Walk both tries in node order. `source` has bit 1 set for a node that `a` has, and bit 2 for `b`."""
    source[ROOT] = 3
    out.times[ROOT] = a.times[ROOT] + b.times[ROOT]
    node, node_a, node_b, i, j, size = 0, 0, 0, 1, 1, 1
    for _ in range(order):
        level_end = size
        while node < level_end:
            out.first_child[node] = size
            node_a += source[node] & 1
            node_b += source[node] >> 1
            end_a = a.first_child[min(node_a, len(a.first_child) - 1)]
            end_b = b.first_child[min(node_b, len(b.first_child) - 1)]
            while i < end_a or j < end_b:
                token_a = a.token[i] if i < end_a else MAX_NGRAMS
                token_b = b.token[j] if j < end_b else MAX_NGRAMS
                in_a, in_b = token_a <= token_b, token_b <= token_a
                out.token[size] = min(token_a, token_b)
                out.times[size] = (a.times[i] if in_a else 0) + (b.times[j] if in_b else 0)
                source[size] = in_a + 2 * in_b
                i += in_a
                j += in_b
                size += 1
            node += 1
    out.first_child[node] = size
    return node, size
