"""The plaintext autokey: a Vigenère whose key is a primer and then the plaintext itself."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from uncipher.ciphers.layout import Plaintext, letter_numbers
from uncipher.ciphers.stage import Deciphered, Setting
from uncipher.ciphers.stepping import key_places, stepping_notes
from uncipher.ciphers.tableau import SIGNS, KeywordCipher, additive_tableau
from uncipher.core.arrays import Ints
from uncipher.text.ciphertext import Ciphertext


def running_sums(letters: Ints, moves: Ints, period: int, form: str, size: int) -> Ints:
    """Each plain letter is a sum of the cipher letters above it in its column, plus or minus the primer's letter.

    This gives that sum for each letter, with `size` added where the primer's letter is to be subtracted. The sums then
    behave as the letters of a periodic cipher do, under `Autokey.tableau`.
    """
    a, b = SIGNS[form]
    sums = []
    for page in _pages(letters, moves):
        grid = np.resize(page, (-(-len(page) // period), period))
        sign = b ** np.arange(len(grid))[:, None]
        sums.append((sign * np.cumsum(a * sign * grid, 0) % size + size * (b * sign < 0)).ravel()[: len(page)])
    return np.concatenate(sums)


def _pages(letters: Ints, moves: Ints) -> list[Ints]:
    return np.split(letters, np.flatnonzero(moves == 0)[1:])


@dataclass(frozen=True, kw_only=True)
class Autokey(KeywordCipher):
    form: str = ""
    restart: bool = False  # the primer is used again on each page

    name = "autokey"
    title = "autokey"
    forms = ("standard", "variant", "beaufort")

    @classmethod
    def tableau(cls, size: int, form: str = "") -> Ints:
        """It is indexed by `running_sums`, and not by cipher letters."""
        return np.hstack([additive_tableau("variant", size), additive_tableau("standard", size)])

    def moves(self, ciphertext: Ciphertext) -> Ints:
        return key_places(ciphertext, "letters", self.restart)

    def for_layout(self, setting: Setting) -> Self:
        return replace(self, restart=False) if setting.word_breaks is False else self

    def notes(self) -> list[str]:
        return stepping_notes("letters", self.restart)

    def encipher_letters(self, plain: Plaintext) -> Ints:
        primer = letter_numbers(self.keyword, self.alphabet)
        pages = _pages(plain.letters, self.moves(plain.text))
        key = np.concatenate([np.append(primer, page)[: len(page)] for page in pages])
        return np.argsort(additive_tableau(self.form, len(self.alphabet)), axis=1)[key, plain.letters]

    def decipher_letters(self, ciphertext: Ciphertext, letters: Ints) -> Deciphered:
        sums = running_sums(letters, self.moves(ciphertext), len(self.keyword), self.form, len(self.alphabet))
        return super().decipher_letters(ciphertext, sums)

    def places(self, ciphertext: Ciphertext) -> None:
        """A symbol's meaning depends on the text before it."""
