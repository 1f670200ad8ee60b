"""What each method of learning is handed, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats
from uncipher.core.checkpoint import State
from uncipher.core.parallel import Threads
from uncipher.core.stages import Report, Step, unpacked
from uncipher.lm.ngrams import FIRST_TOKEN, Ngrams
from uncipher.lm.stream import framed
from uncipher.lm.whole import whole_sentences
from uncipher.translate import lexicon
from uncipher.translate.channel import Reader, with_unpaired
from uncipher.translate.language import Language
from uncipher.translate.matching import match_words
from uncipher.translate.options import Options
from uncipher.translate.steps import Pairs

KNOWN_LIKENESS = 4.0  # where the same spelling has 1
_NEAREST = 20


class Method(NamedTuple):
    steps: list[Step]
    learned: Callable[[State], tuple[Pairs, Floats]]  # after any stage: the pairs, and the costs of swapping


@dataclass
class Job:
    source: Language
    target: Language
    pairs: dict[str, str]  # that the user knows
    aligned: int  # how many of the first lines of the two are translations of each other
    options: Options
    executor: Threads

    @property
    def by_word(self) -> tuple[int, int]:
        return self.source.size + 1, self.target.size + 1

    @property
    def by_phrase(self) -> tuple[int, int]:
        return len(self.source.spelled), len(self.target.spelled)

    def words(self, state: State) -> sparse.csr_array:
        return unpacked(state, "words", self.by_word)

    def as_phrases(self, words: sparse.csr_array) -> sparse.csr_array:
        phrases = words.tocsr(copy=True)
        phrases.resize(self.by_phrase)
        return phrases

    @cached_property
    def known(self) -> sparse.csr_array:
        """Counts of the user's pairs that outweigh whatever else is learned of their source words."""
        numbers = [
            (self.source.numbers.get(one), self.target.numbers.get(other.lower())) for one, other in self.pairs.items()
        ]
        rows, columns = np.array([pair for pair in numbers if all(pair)], int).reshape(-1, 2).T
        return sparse.csr_array((5.0 + 3 * self.source.counts[rows], (rows + 1, columns + 1)), self.by_word)

    @cached_property
    def alike(self) -> sparse.csr_array:
        return lexicon.likeness(self.source, self.target, self.executor.map)

    @cached_property
    def prior(self) -> sparse.csr_array:
        """Counts that hold whatever the texts say."""
        if self.options.start == "uniform":
            return self.known
        return self.known + sparse.block_diag([[[0]], lexicon.spelling_counts(self.alike)], "csr")

    def first_counts(self, report: Report) -> sparse.csr_array:
        """From the start that was asked for. Of a uniform table only the words nearest in rank are listed."""
        source, target = self.source, self.target
        if self.options.start == "lexicon":
            alike = self.alike + KNOWN_LIKENESS * (self.known[1:, 1:] > 0)
            return with_unpaired(source, target, match_words(source, target, alike, self.executor.map, report))
        words = np.arange(FIRST_TOKEN, source.size)
        columns = ((words - _NEAREST // 2).clip(FIRST_TOKEN)[:, None] + np.arange(_NEAREST)).ravel()
        rows, columns = np.repeat(words, _NEAREST), FIRST_TOKEN + (columns - FIRST_TOKEN) % (target.size - FIRST_TOKEN)
        counts = sparse.csr_array((source.counts[rows] / _NEAREST, (rows + 1, columns + 1)), self.by_word)
        return with_unpaired(source, target, counts)

    def model(self, language: Language) -> Ngrams:
        """For learning. A translator always has the 4-grams."""
        if self.options.lm == "sentence":
            return whole_sentences(language.trigrams, framed(*language.sentences))
        return language.trigrams

    def readers(self, work: int, stage: int, model: Callable[[Language], Ngrams]) -> tuple[Reader, Reader]:
        one, other = (
            Reader(source, target, source.sample(work, [self.options.seed, stage]), model(target))
            for source, target in ((self.source, self.target), (self.target, self.source))
        )
        return one, other
