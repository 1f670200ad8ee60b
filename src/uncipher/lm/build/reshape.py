"""Recovering counts from a stored word model.

The searches for word codes need n-gram counts, and words numbered by frequency, as a corpus gives them. A model file
has only probabilities.
"""

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm import trie
from uncipher.lm.build.count import MAX_TOKENS, Counts
from uncipher.lm.ngrams import END, FIRST_TOKEN, RESERVED, START, UNKNOWN, Ngrams

ORDER = 3
_STEPS = 12  # of the power iteration; a text forgets its start within these
_DISCOUNT = 0.75  # what smoothing usually takes from a count


def reshaped(model: Ngrams, vocabulary: list[str], tokens: int) -> tuple[Ngrams, Counts, list[str]]:
    """Return the model cut down to trigrams, its estimated counts, and its vocabulary, with the commonest word first.

    `tokens` is the size of the corpus, or 0 if that is unknown. `<unk>` becomes an ordinary word if the corpus had it.
    """
    model = _truncated(model)
    spans = trie.levels(model.first_child)
    shares = _shares(model, spans)
    times = shares * (tokens or _corpus_size(model, spans, shares))
    times[spans[-1]] += _DISCOUNT / 2  # undo the discount; backing off has given back about half of it
    times = np.rint(times).clip(1, MAX_TOKENS).astype(np.uint32)
    times[START + 1] = times[END + 1]
    unknown_is_word = model.first_child[UNKNOWN + 2] > model.first_child[UNKNOWN + 1]
    words = np.arange(FIRST_TOKEN, len(vocabulary))
    if unknown_is_word:
        words = np.append(UNKNOWN, words)
    order = np.append(np.arange(FIRST_TOKEN), words[np.argsort(-shares[words + 1], kind="stable")])
    renumbered, old = _renumbered(model, order)
    counts = Counts(renumbered.token, renumbered.first_child, times[old])
    counts.times[UNKNOWN + 1] = 0
    return renumbered, counts, [*RESERVED, *(vocabulary[i] for i in order[FIRST_TOKEN:].tolist())]


def _corpus_size(model: Ngrams, spans: list[slice], shares: Floats) -> float:
    """Estimate the corpus's size. A history's back-off weight is its n-grams' discounts divided by its count."""
    histories = spans[-2]
    fanout = np.diff(model.first_child[histories.start : histories.stop + 1])
    counts = _DISCOUNT * fanout * np.exp(model.backoff[histories].clip(0, 20))
    return float(np.median((counts / shares[histories].clip(1e-12))[fanout > 0]))


def _truncated(model: Ngrams) -> Ngrams:
    """Return the model without the orders above ORDER. The short model becomes the highest order."""
    spans = trie.levels(model.first_child)
    if len(spans) <= ORDER + 1:
        return model
    inner, size = spans[ORDER].start, spans[ORDER].stop
    cost, backoff = np.append(model.cost[:inner], model.short_cost[inner:size]), model.backoff[:inner].copy()
    backoff[spans[ORDER - 1]] = model.short_backoff[spans[ORDER - 1]]
    shape = model.token[:size], model.first_child[: inner + 1], model.suffix[:size]
    return Ngrams(*shape, cost, backoff, model.short_cost[:inner], model.short_backoff[:inner])


def _shares(model: Ngrams, spans: list[slice]) -> Floats:
    """Return the relative frequency of each n-gram in endless text drawn from the model, found by power iteration."""
    chance, backoff, suffix = np.exp(-model.cost.astype(float)), np.exp(-model.backoff.astype(float)), model.suffix
    inner, shares = len(backoff), np.zeros(len(chance))
    parent = np.concatenate([[0], *(trie.parents(model.first_child, span) for span in spans[:-1])])
    own = chance - backoff[parent] * chance[suffix]
    ended, state = model.token[:inner] == END, np.zeros(inner)
    state[spans[1]] = chance[spans[1]]
    for _ in range(_STEPS):
        state[START + 1], state[ended] = state[ended].sum(), 0
        reach = state / state.sum()  # the probability of being in each history, or of backing off to it
        for span in spans[-2:0:-1]:
            reach += np.bincount(suffix[span], reach[span] * backoff[span], inner)
        extra = np.zeros(len(chance))  # what longer histories give an n-gram beyond its own chance
        for span in spans[:1:-1]:
            extra[:inner] += np.bincount(suffix[span], reach[parent[span]] * own[span] + extra[span], inner)
        shares = (reach[parent] * chance + extra).clip(0)
        longer = slice(spans[2].start, inner)
        state = (shares[:inner] - np.bincount(suffix[longer], shares[longer], inner)).clip(0)
        state[trie.ROOT] = 0
    return shares


def _renumbered(model: Ngrams, order: Ints) -> tuple[Ngrams, Ints]:
    """Return the model in which token `t` is the old token `order[t]`, and the old node of each new node."""
    spans = trie.levels(model.first_child)
    number = np.zeros(spans[1].stop - 1, np.int32)
    number[order] = np.arange(len(order))
    every = trie.sequences(number[model.token], model.first_child, len(spans) - 1)
    rows = [every[span, :length] for length, span in enumerate(spans[1:], 1)]
    token, first_child, nodes = trie.build([*rows, np.arange(len(order), dtype=np.int32)[:, None]])
    old = np.zeros(len(token), np.int64)
    old[np.concatenate(nodes[:-1])] = np.arange(1, len(model.token))
    inner = old[: trie.levels(first_child)[-1].start]
    weights = model.cost[old], model.backoff[inner], model.short_cost[inner], model.short_backoff[inner]
    return Ngrams(token, first_child, trie.suffix_links(token, first_child), *weights), old
