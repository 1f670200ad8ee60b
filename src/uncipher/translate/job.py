"""The input that every method of learning takes, and the form in which each gives its stages.

Counts are sparse matrices by source and target phrase. A phrase is a node of its language's trie, so row and column 0
are the empty phrase, and the word `w` is `w + 1`. A matrix "by word" has only those rows and columns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.checkpoint import State
from uncipher.core.parallel import Threads
from uncipher.core.stages import Report, Step, unpacked
from uncipher.lm.ngrams import FIRST_TOKEN, Ngrams
from uncipher.lm.stream import framed
from uncipher.lm.whole import whole_sentences
from uncipher.search.problem import FREE
from uncipher.translate import lexicon
from uncipher.translate.channel import Direction, with_null_pairs
from uncipher.translate.language import Language
from uncipher.translate.matching import CountedText, match_words
from uncipher.translate.options import Options
from uncipher.translate.steps import Pairs

KNOWN_SIMILARITY = 4.0  # of a pair that the user gave, on the scale where the same spelling has 1
_NEAREST = 20  # the target words of about the same rank that a uniform table lists for each source word


class Method(NamedTuple):
    steps: list[Step]
    learned: Callable[[State], tuple[Pairs, Floats]]  # gives the pairs and the swap costs of any stage's state


@dataclass
class Job:
    source: Language
    target: Language
    pairs: dict[str, str]  # the words that the user knows, each with its translation
    aligned: int  # how many of the first lines of the two texts are translations of each other
    options: Options
    executor: Threads

    @property
    def word_shape(self) -> tuple[int, int]:
        return self.source.size + 1, self.target.size + 1

    @property
    def phrase_shape(self) -> tuple[int, int]:
        return len(self.source.spelled), len(self.target.spelled)

    def word_counts(self, state: State) -> sparse.csr_array:
        return unpacked(state, "words", self.word_shape)

    def as_phrases(self, words: sparse.csr_array) -> sparse.csr_array:
        """Widen counts by word to the shape of counts by phrase."""
        phrases = words.tocsr(copy=True)
        phrases.resize(self.phrase_shape)
        return phrases

    @cached_property
    def known(self) -> sparse.csr_array:
        """Counts of the user's pairs, large enough to outweigh whatever else is learned of their source words."""
        numbers = [
            (self.source.numbers.get(one), self.target.numbers.get(other.lower())) for one, other in self.pairs.items()
        ]
        rows, columns = np.array([pair for pair in numbers if None not in pair], int).reshape(-1, 2).T
        return sparse.csr_array((5.0 + 3 * self.source.counts[rows], (rows + 1, columns + 1)), self.word_shape)

    @cached_property
    def known_words(self) -> Ints:
        """The target word that the user gave for each source word, or FREE. A last FREE is for the index FREE."""
        meanings, cells = np.full(self.source.size + 1, FREE), self.known.tocoo()
        meanings[cells.row - 1] = cells.col - 1
        return meanings

    @cached_property
    def alike(self) -> sparse.csr_array:
        return lexicon.spelling_similarity(self.source.vocabulary, self.target.vocabulary, self.executor.map)

    @cached_property
    def prior(self) -> sparse.csr_array:
        """Counts by word that don't depend on learning: the user's pairs, and words that are spelled alike."""
        if self.options.start == "uniform":
            return self.known
        return self.known + sparse.block_diag([[[0]], lexicon.spelling_counts(self.alike)], "csr")

    def first_counts(self, report: Report) -> sparse.csr_array:
        """Return the counts by word that learning starts from: those of the matched words, or a uniform table."""
        source, target = self.source, self.target
        if self.options.start == "lexicon":
            alike = self.alike + KNOWN_SIMILARITY * (self.known[1:, 1:] > 0)
            ours, theirs = (CountedText(side.sentences, side.counts) for side in (source, target))
            return with_null_pairs(source, target, match_words(ours, theirs, alike, self.executor.map, report))
        # A whole uniform table would be too large, so each word is listed only with those nearest to it in rank.
        words = np.arange(FIRST_TOKEN, source.size)
        columns = ((words - _NEAREST // 2).clip(FIRST_TOKEN)[:, None] + np.arange(_NEAREST)).ravel()
        rows, columns = np.repeat(words, _NEAREST), FIRST_TOKEN + (columns - FIRST_TOKEN) % (target.size - FIRST_TOKEN)
        counts = sparse.csr_array((source.counts[rows] / _NEAREST, (rows + 1, columns + 1)), self.word_shape)
        return with_null_pairs(source, target, counts)

    def model(self, language: Language) -> Ngrams:
        """Return the language model for learning word counts. The finished translator always has the 4-grams."""
        if self.options.lm == "sentence":
            return whole_sentences(language.trigrams, framed(*language.sentences))
        return language.trigrams

    def directions(self, work: int, stage: int, model: Callable[[Language], Ngrams]) -> tuple[Direction, Direction]:
        """Return the two directions, source to target first, each with a sample of sentences for this stage."""
        one, other = (
            Direction(source, target, source.sample(work, [self.options.seed, stage]), model(target))
            for source, target in ((self.source, self.target), (self.target, self.source))
        )
        return one, other
