"""The word model's vocabulary, to be looked up by spelling or by pattern of repeated letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Array, Floats, Ints, row_hashes
from uncipher.lm import trie
from uncipher.lm.model import Model
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN

LONGEST = 24  # letters; a longer word is treated as unknown


class Lexicon(NamedTuple):
    """A trie of spellings. `word` is the token that each node spells, or UNKNOWN."""

    letter: Ints
    first_child: Ints
    word: Ints


class Patterns(NamedTuple):
    """The vocabulary, sorted by the hash of each word's pattern of repeated letters.

    `spelling` has a column of letter codes for each word, padded with -1. `probability` is the word's unigram
    probability.
    """

    pattern: Ints
    spelling: Ints
    probability: Floats

    def matching(self, words: Sequence[Sequence[int]]) -> Ints:
        """For each cipher word, return the start and end of the range of words that have the same pattern."""
        rows = np.array([[*word, *[-1] * (LONGEST - len(word))] for word in words]).reshape(-1, LONGEST)
        wanted = _pattern(rows)
        return np.column_stack([self.pattern.searchsorted(wanted), self.pattern.searchsorted(wanted, "right")])


def lexicon(model: Model) -> Lexicon:
    """Return the trie of the model's words."""

    def build() -> dict[str, Array]:
        tokens, spellings = _by_length(model)
        letter, first_child, nodes = trie.build(spellings)
        word = np.full(len(letter), UNKNOWN, np.int32)
        word[np.concatenate(nodes)] = np.concatenate(tokens)
        return Lexicon(letter, first_child, word)._asdict()

    return model.table("lexicon", build, Lexicon)


def patterns(model: Model) -> Patterns:
    """Return the model's words, indexed by pattern."""

    def build() -> dict[str, Array]:
        tokens, spellings = _by_length(model)
        words = model.ngrams("words")
        cost = (words.short_cost if words.order > 1 else words.cost)[np.concatenate(tokens) + 1]
        pattern = np.concatenate([_pattern(rows) for rows in spellings])
        spelling = np.concatenate(
            [np.pad(rows, ((0, 0), (0, LONGEST - rows.shape[1])), constant_values=-1) for rows in spellings]
        )
        order = np.argsort(pattern, kind="stable")
        return Patterns(pattern[order], spelling[order].T.copy(), np.exp(-cost[order]))._asdict()

    return model.table("patterns", build, Patterns)


def common_words(model: Model) -> Ints:
    """Return a row of letter codes, padded with -1, for each word. The commonest word comes first."""

    table = patterns(model)
    return model.once("common-words", lambda: table.spelling.T[np.argsort(-table.probability, kind="stable")])


def _by_length(model: Model) -> tuple[list[Ints], list[Ints]]:
    """For each length, return the tokens of the words that the alphabet can spell, and a matrix of their letters."""
    vocabulary, codes = model.vocabulary("words"), model.alphabet.codes
    groups: list[list[int]] = [[] for _ in range(LONGEST + 1)]
    for token, word in enumerate(vocabulary):
        if token >= FIRST_TOKEN and len(word) <= LONGEST and not word.strip(model.alphabet.letters):
            groups[len(word)].append(token)
    spellings: list[Ints] = [
        np.array([codes[letter] for token in group for letter in vocabulary[token]], np.int16).reshape(-1, length)
        for length, group in enumerate(groups[1:], 1)
    ]
    return [np.array(group, np.int32) for group in groups[1:]], spellings


def _pattern(rows: Ints) -> Ints:
    """Hash each row's pattern: the place where each of its letters first occurs. Padding with -1 is ignored."""
    first = (rows[:, :, None] == rows[:, None, :]).argmax(2).astype(np.uint64) + 1
    return row_hashes(first * (rows >= 0))
