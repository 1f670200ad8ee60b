"""Simple substitution: each letter has one symbol."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from uncipher.ciphers.keywords import find_keyword
from uncipher.ciphers.layout import in_capitals
from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Setting
from uncipher.ciphers.tables import OneTableCipher, keyed_table
from uncipher.text.alphabet import LATIN
from uncipher.text.languages import languages


@dataclass(frozen=True, kw_only=True)
class Simple(OneTableCipher):
    name = "simple"
    typed = "a keyword or a cipher alphabet"

    def describe(self, lang: str) -> str:
        """If the plain or the cipher alphabet was made from a keyword, the heading has the shorter such word."""
        alphabet = languages()[lang].letters if lang in languages() else LATIN
        if not {*self.table, *self.table.values()} <= set(alphabet):
            return self.printed("simple")
        inverse = {letter: symbol for symbol, letter in self.table.items()}
        keywords = {
            side: word
            for side, table in (("cipher", inverse), ("plain", self.table))
            if (word := find_keyword([table.get(letter) for letter in alphabet], alphabet))
        }
        if not keywords:
            return self.printed("simple")
        side = min(keywords, key=lambda side: len(keywords[side]))
        return self.printed(f"simple, {side} alphabet keyed by {in_capitals(keywords[side])}")

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        if "," in typed and "," not in setting.alphabet:
            return None
        return cls(table=keyed_table(typed, setting.alphabet))

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        return cls(table=keyed_table(draw_parts(setting.alphabet, random).mixed_alphabet, setting.alphabet))
