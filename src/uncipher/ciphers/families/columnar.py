"""Columnar transposition: the letters are written in rows, and the columns are read off in the order of a keyword.

The last row may be short. Under the keyword ZEBRA the order is 5 3 2 4 1, so the last column is read first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from uncipher.ciphers.alphabets import AlphabetCipher
from uncipher.ciphers.layout import Plaintext, in_capitals, letter_numbers
from uncipher.ciphers.printing import match_printed
from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Deciphered, Setting
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.text.ciphertext import Ciphertext


def column_sources(order: Ints, length: int, first: int | None = None) -> Ints:
    """For each letter of the plaintext, or the `first` few, its position in the ciphertext.

    `order` has each column's turn, from 0.
    """
    width = len(order)
    heights = length // width + (np.arange(width) < length % width)
    in_turn = heights[np.argsort(order)]
    starts = (np.cumsum(in_turn) - in_turn)[order]
    wanted = length if first is None else first
    return (np.arange(-(-wanted // width))[:, None] + starts).ravel()[:wanted]


@dataclass(frozen=True, kw_only=True)
class Columnar(AlphabetCipher):
    """An entry of the key is a column of the plaintext."""

    order: list[int] = field(default_factory=list)  # each column's turn to be read, from 1
    keyword: str = ""  # that gives the order, if one is known

    name = "columnar"
    typed = "a keyword, or each column's turn, as in 3,1,2"
    keeps_layout = False

    def check(self) -> None:
        super().check()
        self.check_words("keyword")
        if self.keyword:
            order = (letter_numbers(self.keyword, self.alphabet).argsort(kind="stable").argsort() + 1).tolist()
            if self.order not in ([], order):
                raise InputError(f"the keyword {self.keyword} gives the order {order}, not {self.order}")
            self.tidy(order=order)
        whole = all(type(turn) is int for turn in self.order)
        if not (self.order and whole and sorted(self.order) == list(range(1, len(self.order) + 1))):
            raise InputError(f"a columnar key needs a keyword, or an order with each of 1 to N once; got {self.order}")

    def heading(self) -> str:
        heading = f"columnar, order {' '.join(map(str, self.order))}"
        return f"{heading}, keyword {in_capitals(self.keyword)}" if self.keyword else heading

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        if not re.fullmatch(r"[0-9][0-9,\s-]*", typed):
            return cls(keyword=typed, alphabet=setting.alphabet)
        turns = [int(turn) for turn in (typed if typed.isdigit() else re.findall("[0-9]{1,9}", typed))]
        return cls(order=[turn + 1 for turn in turns] if 0 in turns else turns, alphabet=setting.alphabet)

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        found = match_printed(r"columnar, order((?: [0-9]{1,9})+)(?:, keyword (\S+?))?", printed, cls.field_names())
        if not found:
            return None
        match, fields = found
        return cls(order=list(map(int, match[1].split())), keyword=match[2] or "", **fields)

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        return cls(keyword=draw_parts(setting.alphabet, random).keywords[0], alphabet=setting.alphabet)

    def encipher_letters(self, plain: Plaintext) -> Ints:
        cipher = np.empty_like(plain.letters)
        cipher[column_sources(np.array(self.order) - 1, len(cipher))] = plain.letters
        return cipher

    def decipher_letters(self, ciphertext: Ciphertext, letters: Ints) -> Deciphered:
        sources = column_sources(np.array(self.order) - 1, len(letters))
        columns = np.arange(len(letters)) % len(self.order)
        return Deciphered(list(self.alphabet), letters[sources], columns[:, None], sources[:, None])

    def entry_names(self, ciphertext: Ciphertext) -> list[str]:
        return [str(column) for column in range(1, len(self.order) + 1)]

    def neighbours(self, ciphertext: Ciphertext, occurrence: int, letters: str) -> Iterator[Self]:
        """The output's column changes its turn with each other column."""
        column = self.decipher(ciphertext).entries[occurrence, 0]
        for other in range(len(self.order)):
            order = self.order.copy()
            order[column], order[other] = order[other], order[column]
            yield replace(self, order=order, keyword="")
