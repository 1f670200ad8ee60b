"""Sequences of tokens as a tree in flat arrays: the shape shared by counts, models and the lexicon.

Node 0 is the empty sequence. Nodes are numbered by length, then by parent, then by token, so the children
of node `n` are `first_child[n]` up to `first_child[n + 1]`. Nodes of the last level have no entry there.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.jit import inlined, kernel, wide

ROOT = 0
MISSING = -1


def levels(first_child: Ints) -> list[slice]:
    """Return a slice of the node numbers for each length of sequence, from 0 to the longest."""
    starts = [0, 1]
    while starts[-1] < len(first_child) and first_child[starts[-1]] > starts[-1]:
        starts.append(int(first_child[starts[-1]]))
    return [slice(start, stop) for start, stop in pairwise(starts)]


def level_sizes(first_child: Ints) -> list[int]:
    """Return how many sequences there are of each length, from length 1."""
    return [level.stop - level.start for level in levels(first_child)[1:]]


def trimmed(first_child: Ints) -> Ints:
    """Return `first_child` without the entries of the last level, whose nodes have no children."""
    return first_child[: levels(first_child)[-1].start + 1]


def parents(first_child: Ints, level: slice) -> Ints:
    """Return the parent of each node whose parent is in `level`, in the order of the nodes."""
    fanout = np.diff(first_child[level.start : level.stop + 1])
    return np.repeat(np.arange(level.start, level.stop, dtype=np.int32), fanout)


def sequences(token: Ints, first_child: Ints, width: int) -> Ints:
    """Return a row for each node: the tokens of its sequence, padded to `width` with MISSING."""
    rows = np.full((len(token), width), MISSING, np.int32)
    for length, (heads, span) in enumerate(pairwise(levels(first_child))):
        rows[span] = rows[parents(first_child, heads)]
        rows[span, length] = token[span]
    return rows


def build(groups: Sequence[Ints]) -> tuple[Ints, Ints, list[Ints]]:
    """Build the trie that holds every row of the given matrices, which may differ in width.

    Returns `token`, `first_child`, and for each matrix the node at which each of its rows ends.
    """
    nodes: list[Ints] = [np.zeros(len(rows), np.int64) for rows in groups]
    keys = [np.zeros(1, np.int64)]
    for column in range(max(rows.shape[1] for rows in groups)):
        pairs = {i: nodes[i] << 32 | rows[:, column] for i, rows in enumerate(groups) if rows.shape[1] > column}
        distinct, inverse = np.unique(np.concatenate(list(pairs.values())), return_inverse=True)
        inverse += sum(map(len, keys))
        for i, pair in pairs.items():
            nodes[i], inverse = inverse[: len(pair)], inverse[len(pair) :]
        keys.append(distinct)
    every = np.concatenate(keys)
    first_child = 1 + np.searchsorted(every[1:] >> 32, np.arange(len(every) + 1))
    return (every & 0xFFFFFFFF).astype(np.int32), trimmed(first_child.astype(np.int32)), nodes


@inlined
def find_child(token: Ints, first_child: Ints, node: int, wanted: int) -> int:
    """Return the child of `node` whose token is `wanted`, or MISSING."""
    if node + 1 >= len(first_child):
        return MISSING
    low = wide(first_child[node])
    span = first_child[node + 1] - low
    if span == 0:
        return MISSING
    while span > 1:  # a binary search with no branch to mispredict
        half = span >> 1
        low += half * (token[low + half] <= wanted)
        span -= half
    return low if token[low] == wanted else MISSING


def child_finder(token: Ints, first_child: Ints) -> Callable[[Ints, Ints], Ints]:
    """Return a function that does `find_child` for whole arrays of int64 nodes and of tokens.

    The trie must hold every child that is asked for.
    """
    codes = parents(first_child, slice(0, len(first_child) - 1)).astype(np.int64) << 32 | token[1:]
    return lambda nodes, wanted: 1 + np.searchsorted(codes, nodes << 32 | wanted)


def suffix_links(token: Ints, first_child: Ints) -> Ints:
    """Return, for each node, the node of the same sequence without its first token.

    The trie must hold all those shorter sequences, as a trie of n-gram counts does.
    """
    suffix = np.zeros(len(token), np.int32)
    _link(token, first_child, suffix)
    return suffix


@kernel
def _link(token: Ints, first_child: Ints, suffix: Ints) -> None:
    for node in range(1, len(first_child) - 1):
        for child in range(first_child[node], first_child[node + 1]):
            suffix[child] = find_child(token, first_child, wide(suffix[node]), wide(token[child]))
