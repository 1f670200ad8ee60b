"""The phrase table of a finished translator, and the part of it that is the dictionary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.lm.ngrams import RESERVED
from uncipher.search.problem import FREE

LEAST_PROBABILITY = 0.01  # of a dictionary entry


class Entries(NamedTuple):
    """Pairs of a source phrase and its translation, as parallel arrays."""

    source: Ints  # a row of word numbers, padded with FREE
    target: Ints
    cost: Floats  # in nats, apart from the language model's
    probability: Floats  # of the target, given the source

    def take(self, chosen: Ints) -> "Entries":
        return Entries._make(column[chosen] for column in self)


def has_placeholder(phrases: Ints, vocabulary: Sequence[str]) -> Bools:
    """Return which phrases hold `<unk>` or a sentence marker, whether it is the language model's or the text's own."""
    placeholders = [number for number, word in enumerate(vocabulary) if word.lower() in RESERVED]
    return np.asarray(np.isin(phrases, placeholders).any(1))


def dictionary_rows(entries: Entries, source_words: Sequence[str], target_words: Sequence[str]) -> Ints:
    """Return the entries that translate a single word: the commonest word first, and its likeliest entry first."""
    source, target, _, probability = entries
    rows = np.flatnonzero((source[:, 0] != FREE) & (source[:, 1] == FREE) & (probability >= LEAST_PROBABILITY))
    rows = rows[~has_placeholder(source[rows], source_words) & ~has_placeholder(target[rows], target_words)]
    return rows[np.lexsort((-probability[rows], source[rows, 0]))]


def first_translations(dictionary: Entries) -> Bools:
    """Return which entries are their word's likeliest, apart from one that leaves the word out."""
    rows = np.flatnonzero(dictionary.target[:, 0] != FREE)
    first = np.zeros(len(dictionary.cost), bool)
    first[rows] = np.diff(dictionary.source[rows, 0], prepend=FREE) != 0
    return first
