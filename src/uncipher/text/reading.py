"""The plausible ways to read a text as cipher symbols, likeliest first. The language model has the last word."""

import re
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.text.characters import Characters
from uncipher.text.ciphertext import JOINED, LINE_END, LONGEST_MEAN_WORD, SPACE, Ciphertext
from uncipher.text.clear import LONGEST as LONGEST_DIVIDED
from uncipher.text.clear import Division, divide
from uncipher.text.decode import check_text
from uncipher.text.markup import find_markup
from uncipher.text.spans import (
    CLEAR_TEXT,
    PASSAGE,
    Span,
    blanked,
    input_offsets,
    merged,
    put_back,
    with_cipher,
    without,
)
from uncipher.text.titles import find_titles
from uncipher.text.tokens import WIDTHS, is_numeric, read_names, read_numbers

NUMBER_FORMATS = ("numbers", *WIDTHS)
FORMATS = ("letters", "glyphs", "signs", "characters", *NUMBER_FORMATS, "names")
MAX_SYMBOLS = 5000  # distinct ones
_GROUPS = 0.8  # the share of runs that are of one length in a text written in groups
_FEW_RUNS = 6  # so few words may be of one length by chance
_BULK = 0.95
_SURELY_DIVIDED = 8.0  # nats
_SAMPLE = 20_000  # characters that decide which formats are plausible


class Source:
    """A text as the user gave it, less its markup and its titles. Form feeds part its pages."""

    def __init__(self, text: str, alphabet: str = "") -> None:
        """All of `alphabet` counts as letters, be it digits, punctuation or combining marks."""
        self.text, self._alphabet = check_text(text), alphabet
        self.division: Division | None = None
        markup = find_markup(text)
        self._transcription = markup.transcription
        self._aside = merged(markup.spans, find_titles(blanked(text, markup.spans)))
        if not self._body.replace(PASSAGE, "").strip():
            raise InputError("the input holds only headers and cleartext")

    @cached_property
    def alternatives(self) -> list["Source"]:
        """This source and, if clear words seem to stand in its cipher, one that sets those aside; likelier first."""
        division = divide(blanked(self.text, self._aside)) if len(self.text) <= LONGEST_DIVIDED else None
        if division is None:
            return [self]
        divided = self._divided(division)
        return [divided, self] if division.gain > _SURELY_DIVIDED else [self, divided]

    def divided_by(self, key: Mapping[int, str]) -> "Source | None":
        """With the words set aside that are plainer as they stand than under a key, a table for `str.translate`."""
        division = divide(blanked(self.text, self._aside), key)
        return self._divided(division) if division else None

    def _divided(self, division: Division) -> "Source":
        return self._with(division=division, _aside=merged(self._aside, division.clear))

    def with_letters(self, alphabet: str) -> "Source":
        """The same source, in which all of `alphabet` counts as letters too."""
        return self._with(_alphabet=self._alphabet + alphabet)

    def _with(self, **changes: object) -> "Source":
        source = copy(self)
        for cached in ("alternatives", "_body", "_characters"):
            vars(source).pop(cached, None)
        vars(source).update(changes)
        return source

    @cached_property
    def _body(self) -> str:
        return without(self.text, self._aside)

    @cached_property
    def _characters(self) -> Characters:
        return Characters(self._body, self._transcription, self._alphabet)

    def read(self, format: str) -> Ciphertext:
        """The text in one format, with its gaps not yet taken for word breaks."""
        ciphertext = self._split(format)
        if passages := [span.text for span in self._aside if span.kind == CLEAR_TEXT]:
            remaining = iter(passages)
            for i, piece in enumerate(ciphertext.pieces):
                if PASSAGE in piece:
                    ciphertext.pieces[i] = put_back(piece, remaining)
        return ciphertext

    def _split(self, format: str) -> Ciphertext:
        if format == "names":
            return read_names(self._body)
        if format in NUMBER_FORMATS:
            return read_numbers(self._body, format)
        ciphertext = self._characters.read(format)
        _close_up(ciphertext)
        return ciphertext

    def sample(self, format: str, characters: int) -> tuple[Ciphertext, float]:
        """The start of the text, with PASSAGE for each clear passage; and how many times as long the whole is."""
        start = self._with(_body=self._body[:characters])
        return start._split(format), len(self._body) / len(start._body)

    def offsets(self, ciphertext: Ciphertext) -> Ints:
        """Where in the input each occurrence of a symbol starts, for a ciphertext that `read` gave."""
        starts = np.cumsum(ciphertext.widths, dtype=np.int64) - ciphertext.widths
        return input_offsets(self.text, self._aside, starts[ciphertext.slots])

    def spans(self, format: str) -> list[Span]:
        """Which stretches of the input are cipher, clear text and markup. Among numbers, all words are clear."""
        aside = self._aside
        if format in NUMBER_FORMATS:
            words = re.finditer(r"[^\W\d_](?:[^\d\r\n\f]*[^\W\d_])?[.,;:!?]*", blanked(self.text, aside))
            aside = merged(aside, (Span(CLEAR_TEXT, *word.span(), word[0]) for word in words))
        return with_cipher(self.text, aside)

    def readings(self, format: str | None = None, word_breaks: bool | None = None) -> Iterator[list[Ciphertext]]:
        """The likely readings, then those to try if they fail. `format` and `word_breaks` overrule the guess."""
        seen: set[tuple[bytes, bytes]] = set()
        refused: list[Ciphertext] = []
        later: list[Ciphertext] = []

        def usable(ciphertext: Ciphertext) -> bool:
            if not 2 <= len(ciphertext.symbols) <= MAX_SYMBOLS:
                refused.append(ciphertext)
                return False
            mark = ciphertext.codes.tobytes(), ciphertext.word_starts.tobytes()
            new = mark not in seen
            seen.add(mark)
            return new

        for names in ([format], []) if format else self._formats():
            batch, earlier = [], later.copy()
            for name in names:
                ciphertext = self.read(name)
                likely, unlikely = break_guesses(ciphertext) if word_breaks is None else ([word_breaks], [])
                batch += [replace(ciphertext, word_breaks=guess) for guess in likely]
                later += [replace(ciphertext, word_breaks=guess) for guess in unlikely]
            if batch := list(filter(usable, earlier + batch)):
                yield batch
            elif not seen:
                raise InputError(_why_unusable(refused[0]))

    def _formats(self) -> tuple[list[str], list[str]]:
        sample = self._body[:_SAMPLE].replace(PASSAGE, " ")
        if is_numeric(sample) and not set(self._alphabet) & set("0123456789"):
            runs = re.findall(r"\d+", sample)
            digits = sum(map(self._body.count, filter(str.isdecimal, set(sample))))
            others = ["names"] if re.search(r"[^\W\d_]", sample) else ["signs"]
            fixed = [name for name, width in WIDTHS.items() if digits % width == 0]
            if (max(map(len, runs)) > 4 and 3 * len(runs) < len("".join(runs))) or max(map(len, runs)) == 1:
                return [*fixed, "numbers"], others
            return ["numbers"], [*fixed, *others]
        words = sample.split()
        mean = len("".join(words)) / max(len(words), 1)
        names = ["names"] if 1.05 < mean < 8 and len(set(words)) < 0.8 * len(words) else []
        spaces = ["characters"] if " " in sample.strip() else []
        if not self._characters.looks_like_prose():
            return [*names, "glyphs", "signs"] if spaces else ["signs"], ["letters", *spaces]
        if names and len(set(words)) < 0.3 * len(words):
            return ["letters", *names], ["glyphs", "signs", *spaces]
        return ["letters"], [*names, "glyphs", "signs", *spaces]


def _close_up(ciphertext: Ciphertext) -> None:
    """Where a space follows every symbol, only a wider gap can be a word break."""
    single = (ciphertext.gaps[1:] == SPACE) & (np.diff(ciphertext.slots) == 2)
    if len(single) > 3 and (ciphertext.gaps[1:] >= LINE_END).mean() > _GROUPS:
        ciphertext.gaps[1:][single] = JOINED
        if LONGEST_MEAN_WORD * np.count_nonzero(ciphertext.gaps == SPACE) < len(ciphertext):
            ciphertext.gaps[:] = JOINED  # a few stops and the ends of the lines don't part its words


def break_guesses(ciphertext: Ciphertext) -> tuple[list[bool], list[bool]]:
    """Whether the gaps are word breaks: the likely answers, and the unlikely."""
    starts = np.flatnonzero(ciphertext.gaps[1:] >= LINE_END) + 1
    runs = np.diff(starts, prepend=0)
    if not len(runs) or len(ciphertext) > LONGEST_MEAN_WORD * (len(runs) + 1):
        return [False], []
    if np.bincount(runs).max() < _GROUPS * len(runs) or len(ciphertext) - starts[-1] > runs.max():
        return [True], [False]
    return ([True, False], []) if len(runs) < _FEW_RUNS else ([False], [])


def _why_unusable(ciphertext: Ciphertext) -> str:
    if len(ciphertext.symbols) > MAX_SYMBOLS:
        return f"the input has {len(ciphertext.symbols):,} distinct symbols; the limit is {MAX_SYMBOLS:,}"
    if ciphertext.symbols:
        return f"the input has only one distinct symbol, {ciphertext.symbols[0]!r}; a cipher needs two or more"
    return f"the input has no symbols when read as {ciphertext.format}"


def without_strays(ciphertext: Ciphertext, alphabet: Collection[str]) -> Ciphertext:
    """Where nearly all letters are of one alphabet, the encipherer passed over the others: é, ß, a name in Greek."""
    own = np.array([symbol in alphabet for symbol in ciphertext.symbols] + [True, True])
    if ciphertext.format != "letters" or own.all() or own[ciphertext.codes].mean() < _BULK or own.sum() < 4:
        return ciphertext
    return ciphertext.only(alphabet)
