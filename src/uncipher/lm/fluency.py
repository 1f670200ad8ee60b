"""The cost of a whole reading under all that a model knows: long letter n-grams and word n-grams together.

Without spaces, the word model scores the best way found to break the letters into words.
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
WORD_SHARE = 0.85  # of the cost; the rest is the letters'
UNKNOWN_WORD = 3.5  # nats, besides its spelling
UNKNOWN_LETTER = 0.3  # more for each of its letters, where there are no breaks to show that it is one word
SECOND_SPACE = 5.0  # the corpus has none, but a cipher with symbols for the space does
NO_SPACE = -1
SILENT = -1  # in a key: the symbol stands for nothing


class Fluency(NamedTuple):
    letters: Ngrams
    words: Ngrams
    lexicon: Lexicon
    space: int  # the code of the word break, or NO_SPACE
    word_share: float


def fluency(model: Model, unit: str) -> Fluency:
    letters = model.ngrams(unit)
    space = model.alphabet.space if unit == "spaced" else NO_SPACE
    if "words" not in model.units:
        return Fluency(letters, letters, Lexicon(*np.zeros((3, 1), np.int32)), space, 0.0)
    return Fluency(letters, model.ngrams("words"), lexicon(model), space, WORD_SHARE)


class _Workspace(NamedTuple):
    """For each place: its letter and that letter's cost; the best words up to it, and where the last began."""

    plain: Ints
    letter_cost: Floats
    best: Floats
    state: Ints
    word_start: Ints

    @classmethod
    def for_length(cls, length: int) -> "_Workspace":
        return cls(*(np.zeros(length + 1, kind) for kind in (np.int32, float, float, np.int64, np.int32)))


def reading_costs(model: Fluency, text: Ints, keys: Ints) -> Floats:
    """The cost, in nats, of a text of symbols under each of the keys."""
    costs = np.empty(len(keys))
    text, keys = np.ascontiguousarray(text, np.int32), np.ascontiguousarray(keys, np.int32)
    _reading_costs(model, text, keys, _Workspace.for_length(len(text)), costs)
    return costs


def word_starts(model: Fluency, letters: Ints) -> list[int]:
    """Where the words of a text without spaces begin."""
    work = _Workspace.for_length(len(letters))
    _reading_costs(
        model, letters.astype(np.int32), np.arange(letters.max() + 1, dtype=np.int32)[None], work, np.empty(1)
    )
    back, starts = work.word_start.tolist(), [len(letters)]
    while starts[-1]:
        starts.append(back[starts[-1]])
    return starts[:0:-1]


@kernel
def _reading_costs(model: Fluency, text: Ints, keys: Ints, work: _Workspace, costs: Floats) -> None:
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
def _unknown_cost(model: Fluency, state: int) -> float:
    """The cost of backing off to a word that the lexicon lacks. How often <unk> was seen doesn't matter."""
    cost = UNKNOWN_WORD
    node = state >> 1
    while node != ROOT:
        cost += model.words.backoff[node]
        node = wide(model.words.suffix[node])
    return cost


@inlined
def _spaced_cost(model: Fluency, work: _Workspace, length: int) -> float:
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
def _unspaced_cost(model: Fluency, work: _Workspace, length: int) -> float:
    """Viterbi over word breaks, keeping one history at each place."""
    for place in range(length + 1):
        work.best[place] = np.inf
    work.best[0], work.state[0] = 0.0, NO_HISTORY
    unknown, unknown_start = np.inf, 0  # the best path that is inside an unknown word
    for start in range(length):
        here, state = work.best[start], work.state[start]
        entering = here + _unknown_cost(model, state)
        if entering < unknown:
            unknown, unknown_start = entering, start
        unknown += work.letter_cost[start] + UNKNOWN_LETTER
        if unknown < work.best[start + 1]:
            work.best[start + 1], work.state[start + 1], work.word_start[start + 1] = (
                unknown,
                2 * ROOT,
                unknown_start,
            )
        node = wide(ROOT)
        for end in range(start, length):
            node = find_child(model.lexicon.letter, model.lexicon.first_child, node, wide(work.plain[end]))
            if node == MISSING:
                break
            if model.lexicon.word[node] != UNKNOWN and here < work.best[end + 1]:
                cost, after = advance(model.words, state, wide(model.lexicon.word[node]))
                if here + cost < work.best[end + 1]:
                    work.best[end + 1], work.state[end + 1], work.word_start[end + 1] = (
                        here + cost,
                        after,
                        start,
                    )
    return float(work.best[length])
