"""The statistics from which attacks take their odds. They need no language, so each is worked out only once."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from uncipher.ciphers.layout import letter_numbers
from uncipher.ciphers.names import MAX_PERIOD
from uncipher.ciphers.stepping import key_places
from uncipher.core.arrays import Floats, Ints
from uncipher.search.problem import CONTEXT
from uncipher.text.ciphertext import CLEAR, Ciphertext

Value = TypeVar("Value")

HEAD = 2400  # letters in which periods are sought: 40 for each place of the longest
_FEWEST_ROWS = 5
_CLOSE = 6.0  # nats within which a period is worth trying
_MOST_PERIODS = 4
_EXCERPT, _PASSAGES, _ENOUGH = 200_000, 100, 30  # symbols, in so many passages; and occurrences of each rare symbol


class Period(NamedTuple):
    """How a periodic key moves."""

    length: int = 1
    steps: str = "letters"
    restart: bool = False
    slips: tuple[tuple[int, int], ...] = ()

    def fields(self) -> dict[str, Any]:
        """As a key has them."""
        return {"steps": self.steps, "restart": self.restart, "slips": list(map(list, self.slips))}


class Features:
    def __init__(self, ciphertext: Ciphertext) -> None:
        self._ciphertext = ciphertext
        self._memo: dict[Hashable, Any] = {}

    def once(self, name: Hashable, make: Callable[[], Value]) -> Value:
        """An attack's own statistic, which `name` identifies."""
        if name not in self._memo:
            self._memo[name] = make()
        return self._memo[name]

    @cached_property
    def unevenness(self) -> float:
        """The index of coincidence as a multiple of that of 26 random letters; or 0, if the text is too short."""
        return 26 * self._ciphertext.coincidence if self._ciphertext.counts.sum() >= 80 else 0.0

    def only(self, letters: str, word_breaks: bool) -> Ciphertext:
        """The text with all symbols but these taken to be in clear."""
        return self.once(
            ("only", letters, word_breaks),
            lambda: replace(self._ciphertext, word_breaks=word_breaks).only(set(letters)),
        )

    @cached_property
    def head_length(self) -> int:
        """How much of the text's start is searched for a short key. Mere repetition is left off its end."""
        return int(np.flatnonzero(self._ciphertext.novel[:HEAD])[-1]) + 1

    def columns(self, alphabet: str, length: int | None = None) -> "Columns":
        """The start of the text in an alphabet's letters."""
        length = length or self.head_length
        return self.once(("columns", alphabet, length), lambda: Columns(self._ciphertext, alphabet, length))

    def period_evidence(self) -> float:
        """The most evidence for a period, in any alphabet in which the text has been set in `columns`."""
        return max((one.period_evidence for one in self._memo.values() if isinstance(one, Columns)), default=-math.inf)

    @cached_property
    def excerpt(self) -> Ints | None:
        """The occurrences that are worth searching, or None for all.

        Repeated passages are left out. Of a very long text there are passages from all through it, and those around the
        occurrences of its rare symbols.
        """
        ciphertext = self._ciphertext
        if ciphertext.novel_length == len(ciphertext) <= _EXCERPT:
            return None
        novel = np.flatnonzero(ciphertext.novel)
        if len(novel) <= _EXCERPT:
            return novel
        size = _EXCERPT // _PASSAGES
        passages = np.linspace(0, len(novel) - size, _PASSAGES).astype(np.int64)[:, None] + np.arange(size)
        codes = ciphertext.codes[novel]
        seen = np.bincount(codes[passages.ravel()].clip(0), minlength=len(ciphertext.symbols))
        rare = np.flatnonzero(np.append(seen < _ENOUGH, [False, False])[codes])
        around = rare[:, None] + np.arange(-2 * CONTEXT, 2 * CONTEXT + 1)
        return novel[np.union1d(passages, around.clip(0, len(novel) - 1))]


class Columns:
    """The start of a text, written in columns for each period."""

    def __init__(self, whole: Ciphertext, alphabet: str, length: int) -> None:
        head = whole if length >= len(whole) else whole.select(np.arange(length))
        self.head, self.size = head.only(set(alphabet)), len(alphabet)
        codes = self.head.codes
        self.letters = letter_numbers("".join(self.head.symbols), alphabet)[codes[codes != CLEAR]]
        self._moves: dict[tuple[Any, ...], Ints] = {}
        self._counts: dict[Period, Floats] = {}

    def moves(self, period: Period) -> Ints:
        """How far the key has moved on at each letter."""
        if period[1:] not in self._moves:
            self._moves[period[1:]] = key_places(self.head, *period[1:])
        return self._moves[period[1:]]

    def column(self, period: Period) -> Ints:
        return self.moves(period) % period.length

    def counts(self, period: Period) -> Floats:
        """How often each letter stands in each column."""
        if period not in self._counts:
            cells = np.bincount(self.column(period) * self.size + self.letters, minlength=period.length * self.size)
            self._counts[period] = cells.reshape(-1, self.size).astype(np.float32)
        return self._counts[period]

    @cached_property
    def steppings(self) -> list[tuple[str, bool]]:
        """The ways of moving a key on that differ for this text."""
        slots, steps = self.head.slots, ["letters"]
        if slots[-1] - slots[0] >= len(slots):
            steps.append("characters")
        inside = self.head.pieces[slots[0] : slots[-1]]
        if ((inside == "\n") | (inside == "\r\n")).any():
            steps.append("crlf")
        restarts = [False, True] if len(self.head.page_starts()) > 1 else [False]
        return [(step, restart) for step in steps for restart in restarts]

    def likely_periods(self, known: int | None = None) -> list[Period]:
        """The likeliest periods above one, if each column has an alphabet of its own. Its length may be `known`."""
        costs = self._period_costs
        if known:
            costs = self._costs([Period(known, *stepping) for stepping in self.steppings])
        ranked = sorted((period for period in costs if period.length > 1 or known), key=costs.__getitem__)
        return [period for period in ranked if costs[period] < costs[ranked[0]] + _CLOSE][:_MOST_PERIODS]

    @cached_property
    def period_evidence(self) -> float:
        """The nats by which the likeliest period explains the text better than a single alphabet does."""
        return self._period_costs[Period()] - self._period_costs[self.likely_periods()[0]]

    @cached_property
    def _period_costs(self) -> dict[Period, float]:
        longest = max(min(MAX_PERIOD, len(self.letters) // _FEWEST_ROWS), 2)
        return self._costs([Period(length, *one) for one in self.steppings for length in range(1, longest + 1)])

    def _costs(self, periods: list[Period]) -> dict[Period, float]:
        """Each column's letters are drawn from frequencies of its own, under a prior as uneven as a language."""
        log_factorial = np.append(0, np.cumsum(np.log(np.arange(1, len(self.letters) + self.size + 1))))
        counts = np.vstack([self.counts(period) for period in periods]).astype(np.int64)
        by_column = log_factorial[counts.sum(1) + self.size - 1] - log_factorial[self.size - 1]
        by_column -= log_factorial[counts].sum(1)
        lengths = np.array([period.length for period in periods])
        totals = np.add.reduceat(by_column, np.cumsum(lengths) - lengths).tolist()
        return {period: total + period_cost(period) for period, total in zip(periods, totals, strict=True)}


def period_cost(period: Period) -> float:
    """The nats that it takes to say how long a key is and how it steps."""
    return math.log(period.length) + (0 if period.steps == "letters" else 2)
