"""Homophonic substitution: a letter may have several symbols, and the encipherer takes any of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from uncipher.ciphers.layout import read_plaintext
from uncipher.ciphers.stage import Setting
from uncipher.ciphers.tables import OneTableCipher


@dataclass(frozen=True, kw_only=True)
class Homophonic(OneTableCipher):
    name = "homophonic"
    typed = "a key file, or its table as `solve` prints it"

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        return cls.parse_printed(f"homophonic: {typed}") if "=" in typed else None

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        """The symbols are numbers, shared out among the letters by how often the plaintext has each."""
        alphabet = setting.alphabet
        counts = np.bincount(read_plaintext(plaintext, alphabet, setting.lang).letters, minlength=len(alphabet))
        shares = np.ones(len(alphabet), np.int64)
        for _ in range((setting.symbols or 2 * len(alphabet)) - len(alphabet)):
            shares[(counts / (shares + 0.5)).argmax()] += 1
        meanings = random.permutation(np.repeat(list(alphabet), shares)).tolist()
        return cls(symbols="numbers", table={str(number): letter for number, letter in enumerate(meanings, 1)})
