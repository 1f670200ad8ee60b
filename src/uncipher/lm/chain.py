"""A language model as a Markov chain in which each state emits one token.

EM treats a cipher as a hidden Markov model. This chain gives its transitions, which stay fixed while the key is
learned.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.lm import trie
from uncipher.lm.ngrams import END, FIRST_TOKEN, START, UNKNOWN, Ngrams
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals


class Chain(NamedTuple):
    """A sparse transition matrix with back-off.

    The probability of a step from state `s` to state `t` is the weight of that arc, if there is one, plus `backoff[s] *
    base[t]`. The arcs are in compressed sparse row form. State `s` emits `token[s]`.
    """

    first_arc: Ints
    target: Ints
    weight: Floats
    backoff: Floats
    base: Floats
    token: Ints
    start: int

    @classmethod
    def of(cls, arcs: sparse.csr_array, backoff: Floats, base: Floats, token: Ints, start: int) -> "Chain":
        """Make a chain from a SciPy matrix, with the array types that the kernels are compiled for."""
        shape = arcs.indptr.astype(np.uint32), arcs.indices.astype(np.uint32)
        return cls(
            *shape, arcs.data.astype(float), backoff.astype(float), base.astype(float), token.astype(np.int32), start
        )

    @property
    def arcs(self) -> sparse.csr_array:
        shape = self.target.astype(np.int32), self.first_arc.astype(np.int32)
        return sparse.csr_array((self.weight, *shape), (len(self.base),) * 2)


def bigram_chain(model: Ngrams) -> Chain:
    """Return the chain of a model's bigrams, in which state `t` emits token `t`.

    END has the transitions of START, so that a text of many sentences is one path.
    """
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
    history_of = np.where(tokens == END, START, tokens)
    return Chain.of(arcs[history_of], backoff[history_of], base, tokens, END)


def narrowed(chain: Chain, counts: Floats | Ints, words: int) -> Chain:
    """Return a bigram chain over only the `words` commonest words, with all the others merged into UNKNOWN.

    The transitions out of UNKNOWN are the mean of the merged words' transitions, weighted by their `counts`.
    """
    every, size = np.arange(len(chain.base)), min(FIRST_TOKEN + words, len(chain.base))
    merged, weight = np.where(every < size, every, UNKNOWN), counts + 1e-9
    into = sparse.csr_array((np.ones(len(every)), (every, merged)))
    mean = sparse.csr_array((weight / np.bincount(merged, weight)[merged], (merged, every)))
    return Chain.of(mean @ chain.arcs @ into, mean @ chain.backoff, chain.base @ into, every[:size], END)


def letter_chain(table: Conditionals, order: int) -> Chain:
    """Return the chain of a letter model of this order.

    A state is the last `order - 1` letters, or fewer at the start of the text. It emits the code of its last letter.
    """
    size = table.size
    firsts = np.cumsum([0] + [size**length for length in range(order)])  # the first state of each length
    targets = [
        firsts[min(length + 1, order - 1)] + np.arange(size ** (length + 1)) % size ** (order - 1)
        for length in range(order)
    ]
    weight = np.exp(table.cost[: firsts[-1] * size] / -STEPS_PER_NAT)
    arcs = sparse.csr_array((weight, np.concatenate(targets), np.arange(firsts[-1] + 1) * size))
    no_backoff = np.zeros(firsts[-1])
    return Chain.of(arcs, no_backoff, no_backoff, (np.arange(firsts[-1]) - 1) % size, 0)
