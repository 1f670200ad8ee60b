"""The shift, or Caesar, cipher: cipher = plain + shift."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from uncipher.ciphers.printing import match_printed
from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Setting
from uncipher.ciphers.tableau import TableauCipher
from uncipher.core.arrays import Ints
from uncipher.text.ciphertext import Ciphertext


@dataclass(frozen=True, kw_only=True)
class Shift(TableauCipher):
    shift: int = 0

    name = "shift"
    typed = "a number, a letter or rot13"

    def rows(self) -> Ints:
        size = len(self.alphabet)
        return (np.arange(size)[None] - self.shift % size) % size

    @property
    def changes_nothing(self) -> bool:
        return bool((self.rows() == np.arange(len(self.alphabet))).all())

    def heading(self) -> str:
        shift = self.shift % len(self.alphabet)
        if shift == 0:
            return "shift 0 (plain text)"
        return "shift 13 (ROT13)" if (shift, len(self.alphabet)) == (13, 26) else f"shift {shift}"

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        alphabet, typed = setting.alphabet, typed.lower()
        if number := re.fullmatch(r"(?:rot)?([-+]?[0-9]{1,9})", typed):
            return cls(shift=int(number[1]) % len(alphabet), alphabet=alphabet)
        return cls(shift=alphabet.index(typed), alphabet=alphabet) if len(typed) == 1 and typed in alphabet else None

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        found = match_printed(r"shift (-?[0-9]{1,9})(?: \([\w ]+\))?", printed, cls.field_names())
        return cls(shift=int(found[0][1]), **found[1]) if found else None

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        return cls(shift=draw_parts(setting.alphabet, random).shift, alphabet=setting.alphabet)

    def neighbours(self, ciphertext: Ciphertext, occurrence: int, letters: str) -> Iterator[Self]:
        for shift in range(len(self.alphabet)):
            yield replace(self, shift=shift)
