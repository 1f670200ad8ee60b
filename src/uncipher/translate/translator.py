"""A learned translator: text in, text out, line for line."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from uncipher.core.arrays import Bools, Floats
from uncipher.core.errors import InputError, check_whole
from uncipher.core.files import PathLike
from uncipher.core.parallel import MAX_THREADS, ordered_map, usable_cores
from uncipher.lm import trie
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN, Ngrams
from uncipher.search.problem import FREE
from uncipher.text.corpus import MAX_LINE, write_text
from uncipher.text.prose import (
    Style,
    capitalised,
    ends_sentence,
    is_layout,
    is_tokenised,
    joined,
    names_among,
    tokens_of,
)
from uncipher.translate.entries import Entries, dictionary_rows
from uncipher.translate.search.lattice import LONGEST_PHRASE, Search, Steps, decode
from uncipher.translate.search.sentences import Sentences, segments
from uncipher.translate.steps import Pairs, make_steps
from uncipher.translate.verdict import Assessment, verdict_of

SEARCH, OPTIONS = Search(beam=16, threshold=7.0, longest_swap=2), 16
_BATCH_LINES, _BATCH_CHARACTERS = 500, 200_000  # a batch ends at whichever it reaches first
# A longer line is translated in parts, each cut at the end of a sentence if it has one, and else between words.
_PART = re.compile(rf".{{1,{_BATCH_CHARACTERS}}}(?:[.?!]\s|[。？！]|\Z)|.{{0,{_BATCH_CHARACTERS}}}\s|\S+", re.DOTALL)
_SAMPLE_BATCHES = 4  # the first ones, by which a text is seen to be tokenised


class DictionaryEntry(NamedTuple):
    source: str
    target: str  # empty for a word that is left out
    probability: float  # how often the translator expects the word to be translated so
    confidence: float | None  # the probability that this is a true translation; None if the translator has no verdict


class _Token(NamedTuple):
    text: str
    named: bool  # whether it is taken for a name, and so keeps its capitals
    glue: tuple[bool, bool] | None  # for layout: whether it touches the token before it, and the one after


@dataclass(frozen=True, repr=False, eq=False)
class Translator:
    """A phrase table with the target's language model. Get one from `learn_translator` or `load_translator`."""

    source_words: list[str]
    target_words: list[str]  # as they are usually written inside a sentence
    styles: tuple[Style, Style]
    entries: Entries
    swaps: Floats  # the cost of each source word as the first, and as the second, of two phrases that swap
    names: Bools  # the source words that are a name wherever they have a capital inside a sentence
    model: Ngrams
    glossary: dict[str, str]  # the user's pairs with a word that the corpora lack
    settings: dict[str, Any] = field(default_factory=dict)
    assessment: Assessment | None = None  # a file of format 1 has none

    def __repr__(self) -> str:
        verdict = f", {self.verdict}" if self.verdict else ""
        return f"<Translator: {self.settings.get('method')}, {len(self.entries.cost):,} entries{verdict}>"

    @property
    def score(self) -> float | None:
        """The share of the foreign corpus's words whose first translation is expected to be right, if it is known."""
        return self.assessment.score if self.assessment else None

    @property
    def verdict(self) -> str | None:
        """`solved`, `uncertain` or `unsolved`, by the score; or None if the translator's file has no score."""
        return verdict_of(self.assessment.score) if self.assessment else None

    def translate(self, text: str, *, tokenised: bool | None = None, threads: int | None = None) -> str:
        """Translate a text, line for line. Whether it is `tokenised` already is found, unless that is given."""
        if not isinstance(text, str):
            raise InputError(f"the text must be a str, not {type(text).__name__}")
        lines = text.replace("\r\n", "\n").split("\n")
        return "\n".join(self.translate_lines(lines, tokenised=tokenised, threads=threads))

    def translate_lines(
        self, lines: Iterable[str], *, tokenised: bool | None = None, threads: int | None = None
    ) -> Iterator[str]:
        """Translate a stream of lines, such as an open file. The results have no line ends."""
        check_whole("threads", threads, 1, MAX_THREADS)
        if isinstance(lines, str):
            raise InputError("translate_lines takes a list or a file of lines; for one text, use translate")
        batches, threads = _batches(lines), threads or usable_cores()
        first = list(islice(batches, _SAMPLE_BATCHES))
        if tokenised is None:
            tokenised = is_tokenised(Counter(piece for batch in first for line in batch for piece in line.split()))
        translate = partial(self._translate_batch, self._steps, tokenised)
        with ThreadPoolExecutor(threads) as executor:
            for translated in ordered_map(executor, translate, chain(first, batches), threads + 1):
                yield from translated

    def dictionary_entries(self) -> list[DictionaryEntry]:
        """Return each source word's translations, likeliest first, each with its probability and its confidence."""
        certain = 1.0 if self.assessment else None
        found = [DictionaryEntry(word, meaning, 1.0, certain) for word, meaning in self.glossary.items()]
        source, target, _, probability = self.entries
        for row in dictionary_rows(self.entries, self.source_words, self.target_words).tolist():
            word = self.source_words[source[row, 0]]
            if word in self.glossary:
                continue
            phrase = [self.target_words[number] for number in target[row].tolist() if number != FREE]
            confidence = round(float(self.assessment.confidence[row]), 3) if self.assessment else None
            meaning = joined(phrase, True, self.styles[1])
            found.append(DictionaryEntry(word, meaning, round(float(probability[row]), 4), confidence))
        return found

    def dictionary(self) -> list[tuple[str, str, float]]:
        """Return the same entries as plain tuples of source, target and probability."""
        return [(entry.source, entry.target, entry.probability) for entry in self.dictionary_entries()]

    def dictionary_lines(self) -> Iterator[str]:
        """Yield the entries as lines of tab-separated values, under a header."""
        for row in chain([DictionaryEntry._fields], self.dictionary_entries()):
            cells = row if self.assessment else row[:-1]
            yield "\t".join(_spreadsheet_text(str(cell)) for cell in cells) + "\n"

    def export_dictionary(self, path: PathLike) -> None:
        """Write the lines of `dictionary_lines` to a file."""
        write_text(path, self.dictionary_lines())

    @cached_property
    def _numbers(self) -> list[dict[str, int]]:
        """The number of each source word, and of each target word."""
        return [
            {word.lower(): i for i, word in enumerate(words) if i >= FIRST_TOKEN}
            for words in (self.source_words, self.target_words)
        ]

    @cached_property
    def _steps(self) -> Steps:
        """The decoder's table, over a trie of the entries' source phrases."""
        source, target, cost, probability = self.entries
        lengths, nodes = (source != FREE).sum(1), np.zeros(len(cost), np.int64)
        groups = [source[lengths == length, :length] for length in range(1, LONGEST_PHRASE + 1)]
        token, first_child, found = trie.build([*groups, np.zeros((1, 1), np.int32)])
        for length, some in enumerate(found[:-1], 1):
            nodes[lengths == length] = some
        return make_steps(
            token, first_child, Pairs(nodes, nodes, target, cost, probability), self.model, OPTIONS, self.swaps
        )

    def _translate_batch(self, steps: Steps, tokenised: bool, lines: list[str]) -> list[str]:
        """Translate one of `_batches`, in which only the last line can be long enough to need cutting into parts."""
        *short, last = lines
        if len(last) <= _BATCH_CHARACTERS:
            return self._decode_lines(steps, tokenised, lines)
        translated = self._decode_lines(steps, tokenised, short) if short else []
        parts = (self._decode_lines(steps, tokenised, [part])[0] for part in _PART.findall(last))
        return [*translated, " ".join(filter(None, parts))]

    def _decode_lines(self, steps: Steps, tokenised: bool, lines: list[str]) -> list[str]:
        """Split the lines into tokens and sentences, decode those, and write each line out again."""
        split = [_split(line, tokenised, self.styles[0]) for line in lines]
        tokens = list(chain.from_iterable(split))
        numbers = np.array([self._numbers[0].get(token.text.lower(), UNKNOWN) for token in tokens], np.int32)
        kept = list(map(self._kept, tokens, numbers.tolist()))
        copies = np.array([FREE if word is None else self._numbers[1].get(word.lower(), UNKNOWN) for word in kept])
        text = Sentences.of(numbers, np.array(list(map(len, split))))
        cut = segments(text, np.array([ends_sentence(token.text) for token in tokens], bool), 0)
        decoded = decode(self.model, steps, SEARCH, cut, copies=copies)
        words = []
        for word, origin in zip(decoded.sentences.tokens.tolist(), decoded.origin.tolist(), strict=True):
            if origin != FREE and (kept[origin] or word == UNKNOWN):  # it was copied, or had no entry
                words.append(tokens[origin]._replace(text=kept[origin] or tokens[origin].text, named=True))
            else:
                words.append(_Token(self.target_words[word], False, None))
        ends = decoded.sentences.first[np.searchsorted(cut.first, text.first)].tolist()
        return [self._written(line, words[a:b], tokenised) for line, (a, b) in zip(lines, pairwise(ends), strict=True)]

    def _kept(self, token: _Token, number: int) -> str | None:
        """Return the text of a token that passes through or is in the glossary, or None if it is to be decoded."""
        text = token.text
        if text.lower() in self.glossary:
            return self.glossary[text.lower()]
        unknown = number == UNKNOWN or (not text.isalpha() and any(map(str.isdigit, text)))
        return text if unknown or token.glue or (token.named and self.names[number]) else None

    def _written(self, line: str, words: list[_Token], tokenised: bool) -> str:
        """Join the translation's words, with the spacing and the capitals that suit the source `line`."""
        if not words:
            return " ".join(line.split())
        lower, all_capitals = line.islower(), line.isupper() and sum(word.text.isalpha() for word in words) > 1
        tokens = [word.text.lower() if lower and tokenised and not word.named else word.text for word in words]
        glue = {place: word.glue for place, word in enumerate(words) if word.glue}
        written = joined(tokens if lower else capitalised(tokens), tokenised, self.styles[1], glue)
        return written.upper() if all_capitals else written


def _spreadsheet_text(cell: str) -> str:
    """Put a space before what a spreadsheet would take for a formula or a quotation."""
    return " " + cell if cell.startswith(tuple('=+-@"')) else cell


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group lines into batches of bounded size, so that a text of long lines isn't held in memory whole."""
    batch, characters = [], 0
    for number, line in enumerate(lines, 1):
        if len(line.removesuffix("\n")) > MAX_LINE:
            raise InputError(f"line {number:,} is too long: the limit is {MAX_LINE:,} characters a line")
        batch.append(line.replace("\ufeff", ""))
        characters += len(line)
        if len(batch) == _BATCH_LINES or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _split(line: str, tokenised: bool, style: Style) -> list[_Token]:
    """Split a line into tokens, and mark which are names and which are layout, such as brackets."""
    texts, glue = [], []
    for piece in line.split():
        parts = tokens_of(piece, tokenised, style)
        for place, part in enumerate(parts):
            layout = not part.isalnum() and (is_layout(part) or (piece == "-" and not tokenised))
            texts.append(part)
            glue.append((place > 0, place < len(parts) - 1) if layout else None)
    return list(map(_Token, texts, names_among(texts), glue))
