"""The job that each method is given: the code, the two texts' statistics and the options."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.search.problem import FREE
from uncipher.words.options import Options
from uncipher.words.search import word_beam
from uncipher.words.search.assign import Assigner
from uncipher.words.search.code import Code
from uncipher.words.search.contexts import Profile
from uncipher.words.search.match_classifier import trained_classifier
from uncipher.words.sides import CipherSide, PlainSide


@dataclass
class Job:
    code: Code
    known: dict[int, str]  # the words that the user gave, by symbol
    marks: Floats  # each symbol's chance of being punctuation that the plain side lacks
    cipher: CipherSide
    plain: PlainSide
    profiles: tuple[Profile, Profile]  # of the cipher and of the plain side
    options: Options
    executor: Executor

    @property
    def top(self) -> int:
        """How many of the commonest symbols to read."""
        usual = word_beam.STAGES[-1] if self.options.method == "beam" else len(self.code.counts)
        return min((self.options.vocabulary or usual) * self.code.period, len(self.code.counts) - FIRST_TOKEN)

    @cached_property
    def assigner(self) -> Assigner:
        return Assigner(self.code, *self.profiles, trained_classifier(), self.executor)

    @cached_property
    def text(self) -> Ints:
        """All the symbols, from START to END for each line."""
        return np.concatenate(list(self.cipher.stream.sentences(self.cipher.by_line)))

    def locks(self, top: int) -> Ints:
        """Return the code's locks, with every free symbol beyond the `top` commonest locked to the unknown word."""
        beyond = np.arange(len(self.code.locks)) >= FIRST_TOKEN + top
        return np.where(beyond & (self.code.locks == FREE), UNKNOWN, self.code.locks).astype(np.int32)

    def key_of(self, symbols: Ints, words: Ints, times: Floats) -> Ints:
        """Return the key that agrees most with these counts: `symbols[i]` was read as `words[i]`, `times[i]` times."""
        kept = (self.code.locks[symbols] == FREE) & (words >= FIRST_TOKEN)
        chosen = np.flatnonzero(kept)[self.code.choose(symbols[kept], words[kept], times[kept])]
        key = self.code.locks.copy()
        key[symbols[chosen]] = words[chosen]
        return key
