"""Porta's cipher: each row swaps the two halves of the alphabet, slid one place further than in the row before."""

from dataclasses import dataclass

import numpy as np

from uncipher.ciphers.stepping import Stepping
from uncipher.ciphers.tableau import KeywordCipher
from uncipher.core.arrays import Ints
from uncipher.core.errors import MisfitError


@dataclass(frozen=True, kw_only=True)
class Porta(Stepping, KeywordCipher):
    name = "porta"
    title = "Porta"
    letters_a_row = 2

    def check(self) -> None:
        super().check()
        self.tableau(len(self.alphabet))

    @classmethod
    def tableau(cls, size: int, form: str = "") -> Ints:
        if size % 2:
            raise MisfitError(f"Porta needs an even number of letters; the alphabet has {size}")
        row, cipher = np.ogrid[:size, :size]
        half = size // 2
        return np.where(cipher < half, (cipher + row // 2) % half + half, (cipher - row // 2) % half)
