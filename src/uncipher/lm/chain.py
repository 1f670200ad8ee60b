"""A language model as a Markov chain whose states each write one token: the fixed part of EM's hidden model."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.lm import trie
from uncipher.lm.ngrams import END, FIRST_TOKEN, START, UNKNOWN, Ngrams
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals


class Chain(NamedTuple):
    """The chance of a step from `s` to `t` is the weight of that arc, if there is one, plus `backoff[s] * base[t]`."""

    first_arc: Ints
    target: Ints
    weight: Floats
    backoff: Floats
    base: Floats
    token: Ints
    start: int

    @classmethod
    def of(cls, arcs: sparse.csr_array, backoff: Floats, base: Floats, token: Ints, start: int) -> "Chain":
        shape = arcs.indptr.astype(np.uint32), arcs.indices.astype(np.uint32)
        return cls(
            *shape, arcs.data.astype(float), backoff.astype(float), base.astype(float), token.astype(np.int32), start
        )

    @property
    def arcs(self) -> sparse.csr_array:
        shape = self.target.astype(np.int32), self.first_arc.astype(np.int32)
        return sparse.csr_array((self.weight, *shape), (len(self.base),) * 2)


def bigram_chain(model: Ngrams) -> Chain:
    """State `t` writes token `t`. After END comes what follows START, so a text is one walk."""
    spans = trie.levels(model.first_child)
    base = np.exp(-model.cost[spans[1]].astype(float))
    size = len(base)
    arcs, backoff = sparse.csr_array((size, size)), np.ones(size)
    if len(spans) > 2:
        history, token = trie.parents(model.first_child, spans[1]) - 1, model.token[spans[2]]
        backoff = np.exp(-model.short_backoff[spans[1]].astype(float))
        cost = (model.short_cost if len(spans) > 3 else model.cost)[spans[2]]
        arcs = sparse.csr_array((np.exp(-cost) - backoff[history] * base[token], (history, token)), (size, size))
    tokens = np.arange(size)
    like = np.where(tokens == END, START, tokens)
    return Chain.of(arcs[like], backoff[like], base, tokens, END)


def narrowed(chain: Chain, counts: Floats | Ints, words: int) -> Chain:
    """A bigram chain over the commonest words, with all the others as one: UNKNOWN."""
    every, size = np.arange(len(chain.base)), min(FIRST_TOKEN + words, len(chain.base))
    merged, weight = np.where(every < size, every, UNKNOWN), counts + 1e-9
    into = sparse.csr_array((np.ones(len(every)), (every, merged)))
    mean = sparse.csr_array((weight / np.bincount(merged, weight)[merged], (merged, every)))
    return Chain.of(mean @ chain.arcs @ into, mean @ chain.backoff, chain.base @ into, every[:size], END)


def letter_chain(table: Conditionals, order: int) -> Chain:
    """A state is the last `order - 1` letters, or fewer at the start. Its token is the last letter's code."""
    size = table.size
    firsts = np.cumsum([0] + [size**length for length in range(order)])  # of the states of each length
    targets = [
        firsts[min(length + 1, order - 1)] + np.arange(size ** (length + 1)) % size ** (order - 1)
        for length in range(order)
    ]
    weight = np.exp(table.cost[: firsts[-1] * size] / -STEPS_PER_NAT)
    arcs = sparse.csr_array((weight, np.concatenate(targets), np.arange(firsts[-1] + 1) * size))
    nothing = np.zeros(firsts[-1])
    return Chain.of(arcs, nothing, nothing, (np.arange(firsts[-1]) - 1) % size, 0)
