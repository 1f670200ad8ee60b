"""The affine cipher: cipher = multiplier * plain + shift. Atbash is one."""

import math
import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from uncipher.ciphers.families.shift import Shift
from uncipher.ciphers.printing import match_printed
from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Setting
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Affine(Shift):
    multiplier: int = 1

    name = "affine"
    typed = "two numbers such as 5,8, or atbash"

    def check(self) -> None:
        super().check()
        if math.gcd(self.multiplier, size := len(self.alphabet)) != 1:
            raise InputError(f"an affine multiplier can share no factor with {size}; got {self.multiplier}")

    def rows(self) -> Ints:
        size = len(self.alphabet)
        return pow(self.multiplier, -1, size) * super().rows() % size

    def heading(self) -> str:
        size = len(self.alphabet)
        multiplier, shift = self.multiplier % size, self.shift % size
        heading = f"affine {multiplier}x + {shift}"
        return f"{heading} (Atbash)" if multiplier == shift == size - 1 else heading

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        typed = "-1,-1" if typed.lower() == "atbash" else typed
        if not (numbers := re.fullmatch(r"([-+]?[0-9]{1,9})\s*,\s*([-+]?[0-9]{1,9})", typed)):
            return None
        size = len(setting.alphabet)
        return cls(multiplier=int(numbers[1]) % size, shift=int(numbers[2]) % size, alphabet=setting.alphabet)

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        found = match_printed(r"affine ([0-9]{1,9})x \+ ([0-9]{1,9})(?: \(Atbash\))?", printed, cls.field_names())
        return cls(multiplier=int(found[0][1]), shift=int(found[0][2]), **found[1]) if found else None

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        parts = draw_parts(setting.alphabet, random)
        return cls(multiplier=parts.multiplier, shift=parts.shift, alphabet=setting.alphabet)
