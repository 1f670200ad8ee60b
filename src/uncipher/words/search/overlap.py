"""The words whose contexts are most like a symbol's, once its neighbours are read by the key so far."""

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
MEASURES = 3  # of each kind of context: the Hellinger affinity of the counts, the cosine of the weights, their sum
LONGEST_POSTING = 1000  # a context that more words have costs much and names none of them
_KINDS = len(KINDS)
_ROOM = _KINDS * MOST_CONTEXTS + 1


class Postings(NamedTuple):
    """The words that have each plain context, commonest first."""

    start: Ints
    word: Ints
    weight: Floats  # scaled so that each word's make a unit vector


class Reading(NamedTuple):
    """The two texts' contexts under one key."""

    link: Ints  # for each context of the cipher, that of the plain text, or MISSING
    trust: Floats  # in that link
    norms: Floats  # of each word and kind, over the contexts that the key can show: of the counts, of the weights


class Wanted(NamedTuple):
    """For a batch of symbols: the words worth trying."""

    symbols: Ints
    held: Ints  # each one's present word, which is always a candidate
    due: Floats  # the log of the count that its word should have in the plain text
    rarest: Ints  # the word at which its search ends
    log_counts: Floats  # of all words
    free: Floats  # how far each word is to be had, from 0 to 1
    sharing: float  # times the log ratio, for a word that is commoner than due


class Scratch(NamedTuple):
    slot: Ints  # of each plain context in the next five; nought if the symbol lacks it
    context: Ints
    times: Floats
    weight: Floats
    trust: Floats
    last: Ints  # where the walk of its posting ends
    score: Floats  # of each word
    best: Floats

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


def read_contexts(cipher: Contexts, plain: Contexts, belief: Belief, words: int) -> Reading:
    read = belief.word != FREE
    cover = np.zeros(words, np.float32)
    np.maximum.at(cover, belief.word[read], belief.confidence[read])
    reading = Reading(
        np.full(len(cipher.second), MISSING, np.int32),
        np.zeros(len(cipher.second), np.float32),
        np.zeros((words, _KINDS, 2), np.float32),
    )
    _link(cipher, plain, belief, words, reading)
    _norms(plain, cover, np.zeros(len(plain.second), np.float32), reading.norms)
    return reading


@kernel
def _link(cipher: Contexts, plain: Contexts, belief: Belief, words: int, out: Reading) -> None:
    for head in range(len(cipher.first_context) - 1):
        kind, first = divmod(head, len(belief.word))
        if belief.word[first] != FREE:
            for context in range(cipher.first_context[head], cipher.first_context[head + 1]):
                second = cipher.second[context]
                if belief.word[second] != FREE:
                    node, wanted = kind * words + belief.word[first], wide(belief.word[second])
                    out.link[context] = find_child(plain.second, plain.first_context, node, wanted)
                    out.trust[context] = belief.confidence[first] * belief.confidence[second]


@kernel
def _norms(plain: Contexts, cover: Floats, trust: Floats, out: Floats) -> None:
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
    reading: Reading,
    wanted: Wanted,
    scratch: Scratch,
    words: Ints,
    own_norms: Floats,
    overlaps: Array,
) -> None:
    """Fill in each symbol's candidate words (FREE where there are too few), its norms, and its overlap with each."""
    for row, symbol in enumerate(wanted.symbols):
        slots = _spread(cipher, reading, wide(symbol), scratch, own_norms[row])
        _shortlist(index, wanted, row, slots, scratch, words[row])
        for column, word in enumerate(words[row]):
            if word != FREE:
                _measure(plain, wide(word), scratch, own_norms[row], reading.norms[word], overlaps[row, column])
        for slot in range(1, slots):
            scratch.slot[scratch.context[slot]] = 0


@inlined
def _spread(cipher: Contexts, reading: Reading, symbol: int, scratch: Scratch, norms: Floats) -> int:
    """Give a slot to each plain context that the symbol has. Homophones lead to the same one."""
    slots = 1
    for kind in range(_KINDS):
        for entry in range(cipher.start[symbol * _KINDS + kind], cipher.start[symbol * _KINDS + kind + 1]):
            trust, context = reading.trust[cipher.context[entry]], reading.link[cipher.context[entry]]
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
def _shortlist(index: Postings, wanted: Wanted, row: int, slots: int, scratch: Scratch, words: Ints) -> None:
    """Sum each word's score from the postings. Then walk them again, to take the best and clear the sums."""
    score, best, rarest, held, due = scratch.score, scratch.best, wanted.rarest[row], wanted.held[row], wanted.due[row]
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
    cut, free = best[-1], wanted.free
    for slot in range(slots - 1, 0, -1):  # the likeliest first, so that the cut rises soon
        for word in index.word[index.start[scratch.context[slot]] : scratch.last[slot]][::-1]:
            value, score[word] = score[word] * free[word], 0
            if value > cut:
                ratio = wanted.log_counts[word] - due
                offer(words, best, wide(word), value / (1 + (ratio * (wanted.sharing if ratio > 0 else 1)) ** 2 / 16))
                cut = best[-1]


@inlined
def _measure(plain: Contexts, word: int, scratch: Scratch, own: Floats, other: Floats, out: Floats) -> None:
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
