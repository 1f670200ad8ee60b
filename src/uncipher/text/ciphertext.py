"""One way of reading a text as cipher symbols, with all that is needed to write plaintext in its layout."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Array, Bools, Ints, row_hashes
from uncipher.text.alphabet import capital, code_points

# What parts a symbol from the one before. Where there are several, the greatest counts.
JOINED, APOSTROPHE, LINE_END, HYPHEN, SPACE = range(5)
UNREADABLE = "?"
PAGE_BREAK = "\f"
# Codes for occurrences that are no symbol: a sign that can't be read, and a letter left in clear.
SMUDGED, CLEAR = -1, -2
LONGEST_MEAN_WORD = 14  # gaps further apart than this are line ends or accidents
_PASSAGE = 10  # symbols that must recur together to count as a repeat
_REPETITIVE = 0.7  # in a page of prose, more than this share of the symbols is in no repeat


class Role(NamedTuple):
    """What a piece of the text is: a symbol, or something that the plaintext shows as `text`."""

    symbol: str | None = None
    capital: bool = False
    text: str = ""
    gap: int = JOINED
    unreadable: bool = False


@dataclass(frozen=True, eq=False)
class Ciphertext:
    format: str
    symbols: list[str]  # the distinct ones, in order of appearance
    codes: Ints  # each occurrence's number in `symbols`, or SMUDGED or CLEAR
    gaps: Ints  # before each occurrence
    capitals: Bools
    pieces: Array  # the whole text, in strings
    slots: Ints  # the piece that each occurrence is
    widths: Ints  # how many characters each piece took in the text that was read
    word_breaks: bool = False
    broken_words: bool = False  # lines were cut at a fixed width, so that their ends aren't word breaks

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def word_starts(self) -> Bools:
        """The occurrences, other than the first, that begin a word."""
        starts: Bools = (self.gaps >= (HYPHEN if self.broken_words else LINE_END)) & self.word_breaks
        starts[:1] = False
        return starts

    @cached_property
    def counts(self) -> Ints:
        """Of each symbol."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.symbols))

    @property
    def coincidence(self) -> float:
        """The index of coincidence: the chance that two occurrences are of one symbol."""
        length = int(self.counts.sum())
        return float(self.counts @ (self.counts - 1) / (length * (length - 1)))

    @cached_property
    def novel(self) -> Bools:
        """The occurrences that count as evidence: all, unless much of the text repeats earlier passages."""
        for codes in (self.codes[:3000], self.codes):  # the whole is looked at only if the start is repetitive
            if len(codes) <= _PASSAGE:
                return np.ones(len(self), bool)
            hashes = row_hashes(np.lib.stride_tricks.sliding_window_view(codes.astype(np.uint64), _PASSAGE))
            repeated = np.ones(len(hashes), np.float32)
            repeated[np.unique(hashes, return_index=True)[1]] = 0
            novel: Bools = np.convolve(repeated, np.ones(_PASSAGE, np.float32)) == 0
            if novel.mean() > _REPETITIVE:
                return np.ones(len(self), bool)
        return novel

    @cached_property
    def novel_length(self) -> int:
        return int(np.count_nonzero(self.novel))

    def page_starts(self) -> Ints:
        """The pieces at which each page's text begins, past any blank space and cleartext above it."""
        if not len(self):
            return self.slots
        breaks = np.flatnonzero(self.pieces == PAGE_BREAK)
        starts = []
        for first in np.unique(np.append(0, np.searchsorted(self.slots, breaks)).clip(max=len(self) - 1)):
            start = self.slots[first]
            while start and len(self.pieces[start - 1]) == 1 and not str(self.pieces[start - 1]).isspace():
                start -= 1
            starts.append(start)
        return np.array(starts)

    def only(self, letters: Collection[str]) -> "Ciphertext":
        """With all symbols but these taken for letters that the encipherer passed over."""
        kept = np.array([symbol in letters for symbol in self.symbols], bool)
        if kept.all():
            return self
        number = np.append(np.where(kept, np.cumsum(kept) - 1, CLEAR), [CLEAR, SMUDGED]).astype(np.int32)
        return replace(self, symbols=[s for s in self.symbols if s in letters], codes=number[self.codes])

    def select(self, occurrences: Ints) -> "Ciphertext":
        """With only these occurrences, which are in order. The symbols keep their numbers."""
        chosen = {name: getattr(self, name)[occurrences] for name in ("codes", "gaps", "capitals", "slots")}
        return replace(self, **chosen, pieces=self.pieces[: chosen["slots"][-1] + 1])

    def describe(self) -> str:
        breaks = "with word breaks" if self.word_breaks else "no word breaks"
        count = np.count_nonzero(self.codes != CLEAR)
        return f"{count:,} symbols, {len(self.symbols):,} distinct, read as {self.format}, {breaks}"

    def written(
        self, letters: Sequence[str], chosen: Ints, guesses: Mapping[int, str] | None = None, cased: bool = False
    ) -> Array:
        """The pieces with `letters[chosen[i]]` for occurrence `i`, in its case. A negative choice leaves it.

        `guesses` overrules that at some positions, which don't count letters in clear. If `cased`, the letters keep
        their own case.
        """
        cases = np.array([list(letters), ["".join(map(capital, letter)) for letter in letters]], object)
        pieces, changed = self.pieces.copy(), chosen >= 0
        capitals = np.zeros_like(self.capitals) if cased else self.capitals
        pieces[self.slots[changed]] = cases[capitals[changed].astype(np.intp), chosen[changed]]
        if guesses:
            for at, letter in zip(np.flatnonzero(self.codes != CLEAR)[list(guesses)], guesses.values(), strict=True):
                pieces[self.slots[at]] = "".join(map(capital, letter)) if capitals[at] else letter
        return pieces


def numbered(items: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct items in order of appearance, and each item's number among them."""
    numbers: defaultdict[str, int] = defaultdict()
    numbers.default_factory = numbers.__len__
    codes = np.fromiter(map(numbers.__getitem__, items), np.int32, len(items))
    return list(numbers), codes


def numbered_characters(text: str) -> tuple[list[str], Ints]:
    """The same as `numbered` gives for the characters of a text, but many times as quickly."""
    points = code_points(text)
    kinds = sorted(map(chr, np.flatnonzero(np.bincount(points)).tolist()), key=text.index)
    number = np.zeros(points.max(initial=0) + 1, np.int32)
    number[list(map(ord, kinds))] = np.arange(len(kinds))
    return kinds, number[points]


def assemble(format: str, kinds: list[str], kind: Ints, role_of: Callable[[str], Role]) -> Ciphertext:
    """Read a text that has been cut into pieces and `numbered`, given the role of each kind of piece."""
    roles = [role_of(piece) for piece in kinds]
    symbols = list(dict.fromkeys(role.symbol for role in roles if role.symbol is not None))
    number = {symbol: i for i, symbol in enumerate(symbols)}
    slots = np.flatnonzero(np.array([role.symbol is not None or role.unreadable for role in roles], bool)[kind])
    gap = np.array([role.gap for role in roles], np.int8)[kind]
    gaps = np.maximum.reduceat(gap[: slots[-1] + 1], np.append(0, slots[:-1] + 1)) if len(slots) else gap[:0]
    widths = np.array(list(map(len, kinds)), np.int64)
    return Ciphertext(
        format=format,
        symbols=symbols,
        codes=np.array([SMUDGED if role.symbol is None else number[role.symbol] for role in roles], np.int32)[
            kind[slots]
        ],
        gaps=gaps,
        capitals=np.array([role.capital for role in roles], bool)[kind[slots]],
        pieces=np.array([role.text for role in roles], object)[kind],
        slots=slots,
        widths=widths.astype(np.min_scalar_type(widths.max(initial=0)))[kind],
    )
