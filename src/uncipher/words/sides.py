"""The two texts of a word code, and what the methods need counted from each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uncipher.ciphers.token_key import with_places
from uncipher.ciphers.word_rows import entry_name
from uncipher.core.cluster import Workers
from uncipher.core.errors import InputError
from uncipher.core.setup import log
from uncipher.lm.build.count import Counts
from uncipher.lm.build.reshape import ORDER, reshaped
from uncipher.lm.build.smooth import estimated
from uncipher.lm.model import Model
from uncipher.lm.ngrams import END, FIRST_TOKEN, UNKNOWN, Ngrams
from uncipher.lm.stream import Stream, Text
from uncipher.search.problem import FREE
from uncipher.words.search.code import Code
from uncipher.words.search.contexts import Profile, count_nearby, profile

_MOST_LENGTH_RATIO = 3  # between the two texts' mean lines
_ENDINGS = 30  # the commonest tokens, by which line ends are judged
# The total variation distance between the tokens that end lines and all tokens, beyond what chance gives. Wrapped text
# has 0.05, and unpunctuated sentences have 0.25.
_LEAST_DISTANCE = 0.12


def lines_are_sentences(streams: list[Stream]) -> bool:
    """Return whether line ends mean the same in these texts: none is wrapped or unbroken, or has far longer lines."""
    lengths = []
    for stream in streams:
        tokens = next(stream.sentences())
        last, every = tokens[np.flatnonzero(tokens == END) - 1], tokens[tokens >= FIRST_TOKEN]
        at_end, usual = (
            np.bincount(some.clip(max=_ENDINGS), minlength=_ENDINGS + 1) / len(some) for some in (last, every)
        )
        if np.abs(at_end - usual).sum() / 2 < _LEAST_DISTANCE + 2 / np.sqrt(len(last)):
            return False
        lengths.append(len(every) / len(last))
    return max(lengths) < _MOST_LENGTH_RATIO * min(lengths)


@dataclass
class PlainSide:
    """What is known of the language, from a corpus or from a stored model. Words are numbered from the commonest."""

    vocabulary: list[str]
    grams: Counts
    digest: str
    stream: Stream | None = None  # only a corpus has one
    by_line: bool = True
    stored: Ngrams | None = None  # only a model has these
    lang: str = "und"

    @classmethod
    def of_corpus(cls, text: Text, by_line: bool, executor: Workers) -> "PlainSide":
        return cls(text.vocabulary, text.stream.count(ORDER, executor, by_line), text.digest, text.stream, by_line)

    @classmethod
    def of_model(cls, model: Model) -> "PlainSide":
        unit = "tokens" if "tokens" in model.units else "words"
        if unit not in model.units:
            raise InputError(f"the model {model.name} has no words; train one with --unit tokens")
        if len(model.units[unit].ngrams) < 2:
            raise InputError(f"the model {model.name} has only single words; a code needs bigrams or more")
        if unit == "words" and model.units[unit].tokens:
            log.info("the model has no punctuation or numbers; if the code has, train one with --unit tokens")
        ngrams, grams, vocabulary = reshaped(model.ngrams(unit), model.vocabulary(unit), model.units[unit].tokens)
        return cls(vocabulary, grams, model.digest, stored=ngrams, lang=model.lang)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary) if number >= FIRST_TOKEN}

    def model(self) -> Ngrams:
        return estimated(self.grams) if self.stored is None else self.stored

    def profile(self) -> Profile:
        return _profile(self.grams, self.stream, self.by_line)


class CipherSide:
    """The cipher as a stream of symbols. Symbol `s` is the group `group[s]` of the text at `place[s]` of the period."""

    def __init__(self, text: Text, period: int, restart: bool, by_line: bool, executor: Workers) -> None:
        self.text, self.period, self.restart, self.by_line = text, period, restart, by_line
        self.stream, self.group = text.stream, np.arange(len(text.vocabulary))
        self.place = np.zeros_like(self.group)
        if period > 1:
            placed = with_places(text.stream, restart)
            self.stream = Stream(np.where(shard == END, END, shard * period + at % period) for shard, at in placed)
            self.group, self.place = np.divmod(self.stream.original, period)
            self.group[:FIRST_TOKEN], self.place[:FIRST_TOKEN] = range(FIRST_TOKEN), 0
        self.grams = self.stream.count(ORDER, executor, by_line)

    @cached_property
    def names(self) -> list[str]:
        groups, placed = self.text.vocabulary, zip(self.group.tolist(), self.place.tolist(), strict=True)
        return [entry_name(groups[group], place, self.period > 1) for group, place in placed]

    def code(self, known: Mapping[int, str], numbers: Mapping[str, int], homophonic: bool) -> Code:
        """Return the code with the `known` symbols locked. A word that `numbers` lacks becomes the unknown word."""
        locks = np.full(len(self.group), FREE, np.int32)
        locks[:FIRST_TOKEN] = range(FIRST_TOKEN)
        locks[list(known)] = [numbers.get(word, numbers.get(word.lower(), UNKNOWN)) for word in known.values()]
        return Code(self.stream.counts, locks, self.place, self.period, homophonic)

    def profile(self) -> Profile:
        return _profile(self.grams, self.stream, self.by_line)


def _profile(grams: Counts, stream: Stream | None, by_line: bool) -> Profile:
    return profile(grams, None if stream is None else count_nearby(stream.sentences(by_line), stream.counts))
