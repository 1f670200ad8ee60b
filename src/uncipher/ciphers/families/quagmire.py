"""The Quagmires: a keyed cipher alphabet slides along a keyed plain one, as the keyword says.

Form I keys the plain alphabet, II the cipher alphabet, III both with one word, and IV each with its own.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from uncipher.ciphers.keywords import keyed
from uncipher.ciphers.layout import in_capitals, letter_numbers
from uncipher.ciphers.printing import match_printed
from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Setting
from uncipher.ciphers.stepping import Stepping
from uncipher.ciphers.tableau import KeywordCipher
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError

_KEYED = {"II": ["cipher_keyword"], "IV": ["plain_keyword", "cipher_keyword"]}  # the others have a plain_keyword


def slide_tableau(plain_order: Ints, cipher_order: Ints) -> Ints:
    """In row `r` the cipher alphabet has been slid `r` places along the plain one."""
    size = len(plain_order)
    return plain_order[(np.argsort(cipher_order) - np.arange(size)[:, None]) % size]


@dataclass(frozen=True, kw_only=True)
class Quagmire(Stepping, KeywordCipher):
    form: str = ""
    plain_keyword: str = ""
    cipher_keyword: str = ""
    under: str = ""  # the plain letter beneath which the keyword stands; the alphabet's first unless given

    name = "quagmire"
    title = "Quagmire"
    typed = "ALPHABET_KEYWORD,KEYWORD or, for form IV, PLAIN_KEYWORD,CIPHER_KEYWORD,KEYWORD"
    forms = ("III", "I", "II", "IV")

    def check(self) -> None:
        super().check()
        self.check_words("plain_keyword", "cipher_keyword", "under")
        self.tidy(under=self.under or self.alphabet[0])
        allowed = _KEYED.get(self.form, ["plain_keyword"])
        if len(self.under) > 1 or any(getattr(self, name) for name in _KEYED["IV"] if name not in allowed):
            raise InputError(
                "Quagmire I and III take only a plain_keyword, II only a cipher_keyword; `under` is one letter"
            )

    @classmethod
    def tableau(cls, size: int, form: str = "") -> Ints:
        """With neither alphabet keyed."""
        return slide_tableau(np.arange(size), np.arange(size))

    def rows(self) -> Ints:
        plain = keyed(self.plain_keyword, self.alphabet)
        cipher = plain if self.form == "III" else keyed(self.cipher_keyword, self.alphabet)
        slides = (letter_numbers(self.keyword, cipher) - plain.index(self.under)) % len(plain)
        return slide_tableau(letter_numbers(plain, self.alphabet), letter_numbers(cipher, self.alphabet))[slides]

    def heading(self) -> str:
        words = {"plain alphabet": self.plain_keyword, "cipher alphabet": self.cipher_keyword}
        if self.form == "III":
            words = {"alphabets": self.plain_keyword}
        keyed_by = (f"{what} keyed by {in_capitals(word)}" for what, word in words.items() if word)
        keyword = f"keyword {in_capitals(self.keyword)} under {in_capitals(self.under)}"
        return ", ".join([f"Quagmire {self.form}", keyword, *keyed_by])

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        words = typed.split(",")
        form = setting.form or ("IV" if len(words) == 3 else "III")
        names = [*_KEYED.get(form, ["plain_keyword"]), "keyword"]
        if len(words) != len(names):
            return None
        fields: dict[str, Any] = dict(zip(names, words, strict=True))
        return cls(form=form, alphabet=setting.alphabet, **fields)

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        head = (
            r"Quagmire (I|II|III|IV), keyword (\S+) under (\S)"
            r"(?:, (?:plain alphabet|alphabets) keyed by (\S+?))?(?:, cipher alphabet keyed by (\S+?))?"
        )
        if not (found := match_printed(head, printed, cls.field_names())):
            return None
        form, keyword, under, plain, cipher = found[0].groups("")[:5]
        words: dict[str, Any] = {"keyword": keyword, "plain_keyword": plain, "cipher_keyword": cipher}
        return cls(form=form.upper(), under=under, **words, **found[1])

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        names = [*_KEYED.get(setting.form, ["plain_keyword"]), "keyword"]
        fields: dict[str, Any] = dict(zip(names, draw_parts(setting.alphabet, random).keywords, strict=False))
        return cls(form=setting.form, alphabet=setting.alphabet, **fields)
