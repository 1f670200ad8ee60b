"""The bases of the families that are a tableau: shift, affine, Vigenère, Beaufort, Porta, autokey and Quagmire.

A tableau has a row for each alphabet, and the row deciphers: `plain = tableau[row, cipher]`. A key is a tableau and
the row at each place of its period.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from uncipher.ciphers.alphabets import AlphabetCipher
from uncipher.ciphers.layout import Plaintext, in_capitals, letter_numbers
from uncipher.ciphers.printing import match_printed
from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Deciphered, Setting
from uncipher.core.arrays import Ints
from uncipher.core.errors import check_choice
from uncipher.text.ciphertext import CLEAR, Ciphertext

# For each form, `a` and `b` in: plain = a * cipher + b * key
SIGNS = {"standard": (1, -1), "variant": (1, 1), "beaufort": (-1, 1)}
_FORM_WORDS = {"standard": "", "variant": "variant ", "beaufort": "Beaufort "}


def additive_tableau(form: str, size: int) -> Ints:
    row, cipher = np.ogrid[:size, :size]
    a, b = SIGNS[form]
    return (a * cipher + b * row) % size


@dataclass(frozen=True, kw_only=True)
class TableauCipher(AlphabetCipher):
    """An entry of the key is a place of its period."""

    @abstractmethod
    def rows(self) -> Ints:
        """The deciphering alphabet at each place of the period."""

    def moves(self, ciphertext: Ciphertext) -> Ints:
        """For each enciphered letter, how far the key has moved on."""
        return np.zeros(np.count_nonzero(ciphertext.codes != CLEAR), np.int64)

    def encipher_letters(self, plain: Plaintext) -> Ints:
        rows = self.rows()
        return np.argsort(rows, axis=1)[self.moves(plain.text) % len(rows), plain.letters]

    def decipher_letters(self, ciphertext: Ciphertext, letters: Ints) -> Deciphered:
        rows = self.rows()
        places = self.moves(ciphertext) % len(rows)
        return Deciphered(list(self.alphabet), rows[places, letters], places[:, None])

    def entry_names(self, ciphertext: Ciphertext) -> list[str]:
        return [str(place) for place in range(1, len(self.rows()) + 1)]

    def places(self, ciphertext: Ciphertext) -> Ints | None:
        return self.moves(ciphertext) % len(self.rows())


@dataclass(frozen=True, kw_only=True)
class KeywordCipher(TableauCipher):
    """Each letter of the keyword chooses a row of one fixed tableau."""

    keyword: str = ""

    title: ClassVar[str]
    typed: ClassVar[str] = "a keyword"
    letters_a_row: ClassVar[int] = 1  # how many letters of the keyword choose the same row

    @classmethod
    @abstractmethod
    def tableau(cls, size: int, form: str = "") -> Ints:
        """With a row for each letter of an alphabet of this size."""

    def check(self) -> None:
        super().check()
        self.check_words("keyword", needed="keyword")
        if self.forms:
            self.tidy(form=self._form or self.forms[0])
            check_choice("the key's form", self._form, self.forms)

    @property
    def _form(self) -> str:
        return vars(self).get("form", "")

    def rows(self) -> Ints:
        return self.tableau(len(self.alphabet), self._form)[letter_numbers(self.keyword, self.alphabet)]

    def heading(self) -> str:
        return f"{_FORM_WORDS.get(self._form, '')}{self.title}, keyword {in_capitals(self.keyword)}"

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        form: dict[str, Any] = {"form": setting.form} if cls.forms else {}
        return cls(keyword=typed, alphabet=setting.alphabet, **form)

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        title = cls.title.replace("è", "[eè]")
        head = rf"(?:(variant|beaufort) )?{title}, keyword (\S+?)(?: \(Gronsfeld [0-9]+\))?"
        if not (found := match_printed(head, printed, cls.field_names())):
            return None
        match, fields = found
        if match[1] and not cls.forms:
            return None
        return cls(keyword=match[2], **fields, **({"form": match[1].lower()} if match[1] else {}))

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        key = cls.parse(draw_parts(setting.alphabet, random).keywords[-1], setting)
        assert key
        return key

    def neighbours(self, ciphertext: Ciphertext, occurrence: int, letters: str) -> Iterator[Self]:
        place = self.decipher(ciphertext).entries[occurrence, 0]
        for letter in self.alphabet:
            yield replace(self, keyword=self.keyword[:place] + letter + self.keyword[place + 1 :])
