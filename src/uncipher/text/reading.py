"""The plausible ways to read a text as cipher symbols, likeliest first. The language model has the last word."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from uncipher.core.errors import InputError
from uncipher.text.characters import Characters
from uncipher.text.ciphertext import JOINED, LINE_END, LONGEST_MEAN_WORD, PAGE_BREAK, SPACE, Ciphertext
from uncipher.text.decode import check_text
from uncipher.text.markup import PASSAGE, Marked, Plainness, never_plain, put_back, set_aside
from uncipher.text.tokens import WIDTHS, is_numeric, read_names, read_numbers

FORMATS = ("letters", "glyphs", "signs", "characters", "numbers", *WIDTHS, "names")
MAX_SYMBOLS = 5000  # distinct ones
_GROUPS = 0.8  # the share of runs that are of one length in a text written in groups
_FEW_RUNS = 6  # so few words may be of one length by chance
_BULK = 0.95
_SAMPLE = 20_000  # characters that decide which formats are plausible


class Source:
    """A text as the user gave it. Form feeds part its pages."""

    def __init__(self, text: str, plainness: Plainness = never_plain, alphabet: str = "") -> None:
        """All of `alphabet` counts as letters, be it digits, punctuation or combining marks."""
        check_text(text)
        self._alphabet = alphabet
        pages = [set_aside(page, plainness) for page in text.split(PAGE_BREAK)]
        self._marked = Marked(
            PAGE_BREAK.join(page.text for page in pages),
            [passage for page in pages for passage in page.passages],
            any(page.transcription for page in pages),
        )
        if not self._marked.text.replace(PASSAGE, "").strip():
            raise InputError("the input holds only headers and cleartext")

    @cached_property
    def _characters(self) -> Characters:
        return Characters(self._marked.text, self._marked.transcription, self._alphabet)

    def read(self, format: str) -> Ciphertext:
        """The text in one format, with its gaps not yet taken for word breaks."""
        if format == "names":
            ciphertext = read_names(self._marked.text)
        elif format == "numbers" or format in WIDTHS:
            ciphertext = read_numbers(self._marked.text, format)
        else:
            ciphertext = self._characters.read(format)
            _close_up(ciphertext)
        passages = iter(self._marked.passages)
        if self._marked.passages:
            for i, piece in enumerate(ciphertext.pieces):
                if PASSAGE in piece:
                    ciphertext.pieces[i] = put_back(piece, passages)
        return ciphertext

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
        sample = self._marked.text[:_SAMPLE].replace(PASSAGE, " ")
        if is_numeric(sample) and not set(self._alphabet) & set("0123456789"):
            runs = re.findall(r"\d+", sample)
            digits = len(re.sub(r"\D+", "", self._marked.text))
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
