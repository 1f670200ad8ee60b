"""The Vigenère cipher: cipher = plain + key. Its variant subtracts the key, and Gronsfeld's has a key of digits."""

import re
from dataclasses import dataclass
from typing import Self

from uncipher.ciphers.layout import letter_numbers
from uncipher.ciphers.stage import Setting
from uncipher.ciphers.stepping import Stepping
from uncipher.ciphers.tableau import KeywordCipher, additive_tableau
from uncipher.core.arrays import Ints


@dataclass(frozen=True, kw_only=True)
class Vigenere(Stepping, KeywordCipher):
    form: str = ""

    name = "vigenere"
    title = "Vigenère"
    typed = "a keyword, or digits for Gronsfeld"
    forms = ("standard", "variant")

    @classmethod
    def tableau(cls, size: int, form: str = "") -> Ints:
        return additive_tableau(form or "standard", size)

    def heading(self) -> str:
        digits = letter_numbers(self.keyword, self.alphabet)
        if self.form == "standard" and len(digits) > 2 and digits.max() <= 9:
            return f"{super().heading()} (Gronsfeld {''.join(map(str, digits))})"
        return super().heading()

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        if re.fullmatch("[0-9]+", typed):
            typed = "".join(setting.alphabet[int(digit) % len(setting.alphabet)] for digit in typed)
        return super().parse(typed, setting)
