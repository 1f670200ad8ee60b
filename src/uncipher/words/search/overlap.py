"""Find the words whose contexts are most like a symbol's, once its neighbours are read by the key so far.

An inverted index from contexts to words gives each symbol a short list of candidates. The overlap of the contexts is
then measured exactly, for each candidate and each kind of context.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.jit import inlined, kernel, wide
from uncipher.lm.trie import MISSING, find_child
from uncipher.search.learning.shortlist import offer
from uncipher.search.problem import FREE
from uncipher.words.search.code import Belief
from uncipher.words.search.contexts import KINDS, MOST_CONTEXTS, Contexts

CANDIDATES = 24
# For each kind of context: the Hellinger affinity of the counts, the cosine of the weights, and the shared weight.
MEASURES = 3
LONGEST_POSTING = 1000  # A context that more words have is skipped: it is slow to walk and tells them apart little.
_KINDS = len(KINDS)
_ROOM = _KINDS * MOST_CONTEXTS + 1


class Postings(NamedTuple):
    """The inverted index: the words that have each plain context, commonest first."""

    start: Ints
    word: Ints
    weight: Floats  # scaled so that the weights of each word make a unit vector


class ContextLinks(NamedTuple):
    """Which plain context each context of the cipher becomes under one key."""

    link: Ints  # for each context of the cipher, that of the plain text, or MISSING
    trust: Floats  # the product of the confidences in the context's two symbols
    norms: Floats  # by word and kind: the sums of the counts and of the squared weights that the key can match


class Query(NamedTuple):
    """A batch of symbols, and what narrows the search for their words."""

    symbols: Ints
    held: Ints  # each symbol's present word, which is always a candidate
    expected: Floats  # the log of the count that its word should have in the plain text
    rarest: Ints  # the number of the first word that is too rare for it
    log_counts: Floats  # of all words
    free: Floats  # each word's factor, from 0 to 1: lower if another symbol has it
    tolerance: float  # scales the log ratio of the counts, for a word that is commoner than expected


class Scratch(NamedTuple):
    """One thread's working arrays. They hold the plain contexts of the symbol at hand, each in a slot."""

    slot: Ints  # each plain context's index in the next five arrays, or 0 if the symbol lacks it
    context: Ints
    times: Floats
    weight: Floats
    trust: Floats
    last: Ints  # where the walk through the context's postings ends
    score: Floats  # of each word
    best: Floats  # the scores of the candidates so far

    @classmethod
    def empty(cls, plain: Contexts, words: int) -> "Scratch":
        times, weight, trust = np.zeros((3, _ROOM), np.float32)
        slot, context = np.zeros(len(plain.second), np.uint16), np.zeros(_ROOM, np.int32)
        last, score = np.zeros(_ROOM, np.int64), np.zeros(words, np.float32)
        return cls(slot, context, times, weight, trust, last, score, np.zeros(CANDIDATES, np.float32))


def postings(plain: Contexts) -> Postings:
    starts = plain.start[::_KINDS]
    matrix = sparse.csr_array(
        (plain.weight, plain.context, starts.astype(np.int32)), (len(starts) - 1, len(plain.second))
    )
    lengths = np.sqrt(matrix.power(2).sum(1) + 1)
    by_context = matrix.tocsc()
    by_context.data /= lengths[by_context.indices]
    return Postings(by_context.indptr.astype(np.int64), by_context.indices.astype(np.uint32), by_context.data)


def link_contexts(cipher: Contexts, plain: Contexts, belief: Belief, words: int) -> ContextLinks:
    """Link the cipher's contexts to the plain ones under `belief`. `words` is the size of the plain vocabulary."""
    read = belief.word != FREE
    cover = np.zeros(words, np.float32)
    np.maximum.at(cover, belief.word[read], belief.confidence[read])
    links = ContextLinks(
        np.full(len(cipher.second), MISSING, np.int32),
        np.zeros(len(cipher.second), np.float32),
        np.zeros((words, _KINDS, 2), np.float32),
    )
    _link(cipher, plain, belief, words, links)
    _norms(plain, cover, np.zeros(len(plain.second), np.float32), links.norms)
    return links


@kernel
def _link(cipher: Contexts, plain: Contexts, belief: Belief, words: int, out: ContextLinks) -> None:
    for head in range(len(cipher.first_context) - 1):
        kind, first = divmod(head, len(belief.word))
        if belief.word[first] != FREE:
            for context in range(cipher.first_context[head], cipher.first_context[head + 1]):
                second = cipher.second[context]
                if belief.word[second] != FREE:
                    node, child = kind * words + belief.word[first], wide(belief.word[second])
                    out.link[context] = find_child(plain.second, plain.first_context, node, child)
                    out.trust[context] = belief.confidence[first] * belief.confidence[second]


@kernel
def _norms(plain: Contexts, cover: Floats, trust: Floats, out: Floats) -> None:
    """Fill in `ContextLinks.norms`. `cover` has the confidence with which some symbol is read as each word."""
    for head in range(len(plain.first_context) - 1):
        first = cover[head % len(cover)]
        if first:
            for context in range(plain.first_context[head], plain.first_context[head + 1]):
                trust[context] = first * cover[plain.second[context]]
    for row in range(len(plain.start) - 1):
        counts = weights = np.float32(0)
        for entry in range(plain.start[row], plain.start[row + 1]):
            counts += trust[plain.context[entry]] * plain.times[entry]
            weights += trust[plain.context[entry]] * plain.weight[entry] ** 2
        out[row // _KINDS, row % _KINDS, 0], out[row // _KINDS, row % _KINDS, 1] = counts, weights


@kernel
def compare(
    cipher: Contexts,
    plain: Contexts,
    index: Postings,
    links: ContextLinks,
    query: Query,
    scratch: Scratch,
    words: Ints,
    own_norms: Floats,
    overlaps: Array,
) -> None:
    """Fill in each symbol's candidate words (FREE where there are too few), its norms, and its overlap with each."""
    for row, symbol in enumerate(query.symbols):
        slots = _load_contexts(cipher, links, wide(symbol), scratch, own_norms[row])
        _shortlist(index, query, row, slots, scratch, words[row])
        for column, word in enumerate(words[row]):
            if word != FREE:
                _measure(plain, wide(word), scratch, own_norms[row], links.norms[word], overlaps[row, column])
        for slot in range(1, slots):
            scratch.slot[scratch.context[slot]] = 0


@inlined
def _load_contexts(cipher: Contexts, links: ContextLinks, symbol: int, scratch: Scratch, norms: Floats) -> int:
    """Give a slot to each plain context that the symbol has, and return the next free slot. Homophones share one."""
    slots = 1
    for kind in range(_KINDS):
        for entry in range(cipher.start[symbol * _KINDS + kind], cipher.start[symbol * _KINDS + kind + 1]):
            trust, context = links.trust[cipher.context[entry]], links.link[cipher.context[entry]]
            norms[kind, 0] += trust * cipher.times[entry]
            if context != MISSING and scratch.slot[context]:
                slot = scratch.slot[context]
                scratch.times[slot] += cipher.times[entry]
                continue
            norms[kind, 1] += trust * cipher.weight[entry] ** 2
            if context != MISSING:
                scratch.slot[context], scratch.context[slots], scratch.trust[slots] = slots, context, trust
                scratch.times[slots], scratch.weight[slots] = cipher.times[entry], cipher.weight[entry]
                slots += 1
    return slots


@inlined
def _shortlist(index: Postings, query: Query, row: int, slots: int, scratch: Scratch, words: Ints) -> None:
    """Sum each word's score from the postings. Then walk them again, to take the best and clear the sums."""
    score, best = scratch.score, scratch.best
    rarest, held, expected = query.rarest[row], query.held[row], query.expected[row]
    for slot in range(1, slots):
        first, last = index.start[scratch.context[slot]], index.start[scratch.context[slot] + 1]
        last = min(last, first + LONGEST_POSTING + 1)
        if last > first and index.word[last - 1] >= rarest:
            last = first + np.searchsorted(index.word[first:last], rarest)
        scratch.last[slot] = last = last if last - first <= LONGEST_POSTING else first
        weight = scratch.trust[slot] * scratch.weight[slot]
        for entry in range(np.uint32(first), np.uint32(last)):
            score[index.word[entry]] += weight * index.weight[entry]
    for column in range(len(words)):
        words[column], best[column] = FREE, 0
    if held != FREE:
        words[0], best[0], score[held] = held, np.inf, 0
    cut, free = best[-1], query.free
    for slot in range(slots - 1, 0, -1):  # the likeliest words come first, so that few others pass the cut
        for word in index.word[index.start[scratch.context[slot]] : scratch.last[slot]][::-1]:
            value, score[word] = score[word] * free[word], 0
            if value > cut:
                ratio = query.log_counts[word] - expected
                offer(words, best, wide(word), value / (1 + (ratio * (query.tolerance if ratio > 0 else 1)) ** 2 / 16))
                cut = best[-1]


@inlined
def _measure(plain: Contexts, word: int, scratch: Scratch, own: Floats, other: Floats, out: Floats) -> None:
    """Measure the overlap of the word's contexts with those in `scratch`. `own` and `other` are their norms."""
    for kind in range(_KINDS):
        roots = products = shared = np.float32(0)
        for entry in range(plain.start[word * _KINDS + kind], plain.start[word * _KINDS + kind + 1]):
            slot = scratch.slot[np.uint32(plain.context[entry])]
            if slot:
                trust, weight = scratch.trust[slot], scratch.weight[slot]
                roots += trust * math.sqrt(scratch.times[slot] * plain.times[entry])
                products += trust * weight * plain.weight[entry]
                shared += trust * min(weight, plain.weight[entry])
        out[kind] = roots / math.sqrt(own[kind, 0] * other[kind, 0] + 0.1)
        out[_KINDS + kind] = products / math.sqrt(own[kind, 1] * other[kind, 1] + 1)
        out[2 * _KINDS + kind] = shared
