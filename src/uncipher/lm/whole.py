"""The whole-sentence language model of Ravi & Knight 2011.

It expects the sentences of the corpus itself, and at each word has a small probability of escaping to a trigram model.
"""

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.lm import trie
from uncipher.lm.ngrams import END, START, Ngrams, token_costs

ESCAPE = 0.1  # the probability at each word; without it, most foreign sentences would have no translation


def whole_sentences(trigrams: Ngrams, text: Ints) -> Ngrams:
    """Extend a trigram model with a node for every longer prefix of a sentence.

    `text` holds the sentences that the trigrams were counted from, each from START to END.
    """
    spans, size = trie.levels(trigrams.first_child), len(trigrams.token)
    parents = [np.zeros(1, np.int64), *(trie.parents(trigrams.first_child, span) for span in spans[:-1])]
    child = trie.child_finder(trigrams.token, trigrams.first_child)
    escaping = ESCAPE * np.exp(-token_costs(trigrams, text))
    tokens, suffixes, costs = [trigrams.token], [trigrams.suffix], [trigrams.cost]

    # Walk along all sentences at once. `at` is the position reached in each, and `node` is the prefix that ends there.
    at = np.flatnonzero((text[:-1] == START) & (text[1:] != END)) + 2
    node = child(child(np.full(len(at), START + 1), text[at - 1]), text[at])
    while (going := text[at] != END).any():
        at, node = at[going] + 1, node[going]
        before = np.bincount(node)
        found, one, node, times = np.unique(
            node << 32 | text[at], return_index=True, return_inverse=True, return_counts=True
        )
        node, size, place = node + size, size + len(found), at[one]
        parents.append(found >> 32)
        tokens.append(text[place])
        suffixes.append(child(text[place - 1].astype(np.int64) + 1, text[place]))
        costs.append(-np.log((1 - ESCAPE) * times / before[found >> 32] + escaping[place]))
    first_child = trie.trimmed(1 + np.searchsorted(np.concatenate(parents)[1:], np.arange(size + 1))).astype(np.int32)
    cost, known = np.concatenate(costs, dtype=np.float32), len(trigrams.backoff)
    leaving = np.where(np.diff(first_child)[known:] > 0, -np.log(ESCAPE), 0).astype(np.float32)
    return Ngrams(
        np.concatenate(tokens, dtype=np.int32),
        first_child,
        np.concatenate(suffixes, dtype=np.int32),
        cost,
        np.append(trigrams.backoff, leaving),
        np.append(trigrams.short_cost, cost[known : known + len(leaving)]),
        np.append(trigrams.short_backoff, leaving),
    )
