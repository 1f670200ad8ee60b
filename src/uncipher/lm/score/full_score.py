"""The full score of a candidate plaintext: a weighted mean of its costs under long letter n-grams and word n-grams.

For a text without spaces, the word model scores the best way that it finds to break the letters into words.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, kernel, wide
from uncipher.lm.lexicon import Lexicon, lexicon
from uncipher.lm.model import Model
from uncipher.lm.ngrams import FIRST_TOKEN, NO_HISTORY, UNKNOWN, Ngrams, advance
from uncipher.lm.trie import MISSING, ROOT, find_child

# Tuned on cryptograms and homophonic ciphers from the development corpus; the optimum is broad.
WORD_SHARE = 0.85  # the word model's weight in the cost; the letter model has the rest
UNKNOWN_WORD = 3.5  # nats for a word that the lexicon lacks, besides the cost of its letters
UNKNOWN_LETTER = 0.6  # extra nats for each letter of an unknown word, in a text without spaces
SECOND_SPACE = 5.0  # nats for a space after a space, which a cipher may have but the corpus never does
_RUNNER_UP = 4.0  # nats within which a second way of breaking the words is followed
NO_SPACE = -1
SILENT = -1  # a key's entry for a null


class FullModel(NamedTuple):
    """All that the kernels need to score a plaintext."""

    letters: Ngrams
    words: Ngrams
    lexicon: Lexicon
    space: int  # the code of the word break, or NO_SPACE
    word_share: float


def full_model(model: Model, unit: str) -> FullModel:
    """Gather the arrays for a unit of letters. A model that has no words is scored by its letters alone."""
    letters = model.ngrams(unit)
    space = model.alphabet.space if unit == "spaced" else NO_SPACE
    if "words" not in model.units:
        return FullModel(letters, letters, Lexicon(*np.zeros((3, 1), np.int32)), space, 0.0)
    return FullModel(letters, model.ngrams("words"), lexicon(model), space, WORD_SHARE)


class _Workspace(NamedTuple):
    """The kernels' scratch arrays.

    `plain` and `letter_cost` have an entry for each position. The others have two slots for each position, for the two
    best paths that end a word there.
    """

    plain: Ints
    letter_cost: Floats
    best: Floats
    state: Ints
    came_from: Ints  # the slot at the word's start

    @classmethod
    def for_length(cls, length: int) -> "_Workspace":
        slots = (np.zeros(2 * length + 2, kind) for kind in (float, np.int64, np.int32))
        return cls(np.zeros(length, np.int32), np.zeros(length), *slots)


def plaintext_costs(model: FullModel, text: Ints, keys: Ints) -> Floats:
    """Return the cost, in nats, of a text of symbols under each key. A key is a row with a letter for each symbol."""
    costs = np.empty(len(keys))
    text, keys = np.ascontiguousarray(text, np.int32), np.ascontiguousarray(keys, np.int32)
    _plaintext_costs(model, text, keys, _Workspace.for_length(len(text)), costs)
    return costs


def word_starts(model: FullModel, letters: Ints) -> list[int]:
    """Return the positions at which the words of a text without spaces begin."""
    work = _Workspace.for_length(len(letters))
    _plaintext_costs(
        model, letters.astype(np.int32), np.arange(letters.max() + 1, dtype=np.int32)[None], work, np.empty(1)
    )
    came_from, slots = work.came_from.tolist(), [2 * len(letters)]
    while slots[-1]:
        slots.append(came_from[slots[-1]])
    return [slot // 2 for slot in slots[:0:-1]]


@kernel
def _plaintext_costs(model: FullModel, text: Ints, keys: Ints, work: _Workspace, costs: Floats) -> None:
    for row in range(len(keys)):
        letters, length, state = 0.0, wide(0), wide(NO_HISTORY)
        for symbol in text:
            letter = keys[row, symbol]
            if letter == SILENT:
                continue
            if letter == model.space and length and work.plain[length - 1] == letter:
                cost = SECOND_SPACE
            else:
                cost, state = advance(model.letters, state, FIRST_TOKEN + letter)
            work.plain[length], work.letter_cost[length] = letter, cost
            letters += cost
            length += 1
        words = 0.0
        if model.word_share:
            words = (
                _unspaced_cost(model, work, length) if model.space == NO_SPACE else _spaced_cost(model, work, length)
            )
        costs[row] = letters + model.word_share * (words - letters)


@inlined
def _unknown_cost(model: FullModel, state: int) -> float:
    """The cost of backing off to a word that the lexicon lacks. How often <unk> was seen doesn't matter."""
    cost = UNKNOWN_WORD
    node = state >> 1
    while node != ROOT:
        cost += model.words.backoff[node]
        node = wide(model.words.suffix[node])
    return cost


@inlined
def _spaced_cost(model: FullModel, work: _Workspace, length: int) -> float:
    """Return the word model's cost of a text with spaces. An unknown word also pays for its letters."""
    total, spelling, node, state = 0.0, 0.0, wide(ROOT), wide(NO_HISTORY)
    for place in range(length + 1):
        letter = wide(work.plain[place] if place < length else model.space)
        spelling += work.letter_cost[place] if place < length else 0.0
        if letter != model.space:
            if node != MISSING:
                node = find_child(model.lexicon.letter, model.lexicon.first_child, node, letter)
            continue
        if node != ROOT:
            cost, after = _unknown_cost(model, state) + spelling, wide(2 * ROOT)
            if node != MISSING and model.lexicon.word[node] != UNKNOWN:
                listed, after = advance(model.words, state, wide(model.lexicon.word[node]))
                cost = min(cost, listed)
            total, state = total + cost, after
        elif 0 < place < length:
            total += spelling  # two breaks in a row
        spelling, node = 0.0, wide(ROOT)
    return total


@inlined
def _unspaced_cost(model: FullModel, work: _Workspace, length: int) -> float:
    """Return the word model's cost of the best word breaks, by a Viterbi search with two paths a position."""
    for slot in range(2 * length + 2):
        work.best[slot], work.state[slot] = np.inf, MISSING
    work.best[0], work.state[0] = 0.0, NO_HISTORY
    unknown, unknown_from = np.inf, wide(0)  # the best path that is inside an unknown word
    for start in range(length):
        first = 2 * start
        entering = work.best[first] + _unknown_cost(model, work.state[first])
        if entering < unknown:
            unknown, unknown_from = entering, first
        unknown += work.letter_cost[start] + UNKNOWN_LETTER
        _offer(work, first + 2, unknown, wide(2 * ROOT), unknown_from)
        last = first + (work.best[first + 1] < work.best[first] + _RUNNER_UP)
        node = wide(ROOT)
        for end in range(start + 1, length + 1):
            node = find_child(model.lexicon.letter, model.lexicon.first_child, node, wide(work.plain[end - 1]))
            if node == MISSING:
                break
            if model.lexicon.word[node] != UNKNOWN and work.best[first] < work.best[2 * end] + _RUNNER_UP:
                for slot in range(first, last + 1):
                    cost, after = advance(model.words, work.state[slot], wide(model.lexicon.word[node]))
                    _offer(work, 2 * end, work.best[slot] + cost, after, slot)
    return float(work.best[2 * length])


@inlined
def _offer(work: _Workspace, slot: int, cost: float, state: int, came_from: int) -> None:
    """Put a path into a position's two slots if it beats one of them. Of two paths in the same state, one is kept."""
    if state != work.state[slot]:
        if cost < work.best[slot]:
            work.best[slot + 1], work.state[slot + 1] = work.best[slot], work.state[slot]
            work.came_from[slot + 1] = work.came_from[slot]
        else:
            slot += 1
    if cost < work.best[slot]:
        work.best[slot], work.state[slot], work.came_from[slot] = cost, state, came_from
