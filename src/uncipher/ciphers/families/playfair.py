"""The Playfair cipher: pairs of letters, in a square that a keyword fills by rows.

Two letters in one row each move right, and two in one column each move down. Otherwise each takes the other's column.
A filler parts a doubled letter within a pair, and makes up the last pair. J is written as I.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from uncipher.ciphers.alphabets import AlphabetCipher
from uncipher.ciphers.keywords import keyed
from uncipher.ciphers.layout import Plaintext, folded, in_capitals, letter_numbers
from uncipher.ciphers.printing import match_printed
from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Deciphered, Setting
from uncipher.core.arrays import Bools, Ints
from uncipher.core.errors import InputError, MisfitError
from uncipher.text.alphabet import LATIN, small
from uncipher.text.ciphertext import Ciphertext

WITHOUT_J = LATIN.replace("j", "")
_J_AS_I = str.maketrans("jJ", "iI")


def moved_pairs(square: Ints, letters: Ints, step: int) -> Ints:
    """The letters, an even number, with each pair moved in the square: a step of 1 enciphers, and -1 deciphers."""
    side = math.isqrt(len(square))
    row, column = np.divmod(np.argsort(square)[letters].reshape(-1, 2), side)
    same_row, same_column = row[:, :1] == row[:, 1:], column[:, :1] == column[:, 1:]
    new_row = np.where(same_column & ~same_row, row + step, row) % side
    new_column = np.where(same_row, column + step, column[:, ::-1]) % side
    return square[new_row * side + new_column].ravel()


def find_fillers(plain: Ints, filler: int) -> Bools:
    """The second letters of pairs that are the filler, and that part a doubled letter or end the text."""
    fillers = np.zeros(len(plain), bool)
    fillers[1::2] = (plain[1::2] == filler) & (plain[::2] == np.append(plain[2::2], plain[-2:-1]))
    return fillers


@dataclass(frozen=True, kw_only=True)
class Playfair(AlphabetCipher):
    """An entry of the key is a letter's cell in the square."""

    alphabet: str = WITHOUT_J
    keyword: str = ""  # or the whole square, by rows

    name = "playfair"
    typed = "a keyword, or the whole square by rows"
    keeps_layout = False

    def check(self) -> None:
        super().check()
        if self.alphabet == LATIN:
            self.tidy(alphabet=WITHOUT_J)
        if math.isqrt(len(self.alphabet)) ** 2 != len(self.alphabet):
            raise InputError(f"Playfair needs an alphabet that fills a square; this has {len(self.alphabet)} letters")
        self.tidy(keyword=self.merged(self.keyword))
        self.check_words("keyword", needed="keyword")

    def merged(self, text: str) -> str:
        return text.translate(_J_AS_I) if "j" not in self.alphabet and "i" in self.alphabet else text

    @property
    def filler(self) -> str:
        return "x" if "x" in self.alphabet else self.alphabet[-1]

    def square(self) -> Ints:
        return letter_numbers(keyed(self.keyword, self.alphabet), self.alphabet)

    def heading(self) -> str:
        return f"Playfair, keyword {in_capitals(self.keyword)}"

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        return cls(keyword=typed, alphabet=setting.alphabet)

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        found = match_printed(r"Playfair, keyword (\S+?)", printed, cls.field_names())
        return cls(keyword=found[0][1], **found[1]) if found else None

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        return cls(keyword=draw_parts(setting.alphabet, random).keywords[0], alphabet=setting.alphabet)

    def encipher(self, plaintext: str, setting: Setting, random: np.random.Generator) -> str:
        text = folded(self.merged(plaintext), self.alphabet, setting.lang)
        return super().encipher(self.with_fillers(text), setting, random)

    def with_fillers(self, text: str, pad: bool = True) -> str:
        """The text with a filler after each letter that would be paired with itself or, if `pad`, with nothing."""
        characters, first = list(text), None  # `first` is where the pair that is open began

        def fill(place: int) -> None:
            letter = characters[place]
            filler = self.filler if small(letter) != self.filler else self.alphabet.replace(self.filler, "")[-1]
            characters[place] += filler if letter == small(letter) else in_capitals(filler)

        for place, character in enumerate(text):
            if small(character) not in self.alphabet:
                continue
            if first is not None and small(text[first]) != small(character):
                first = None
                continue
            if first is not None:
                fill(first)
            first = place
        if first is not None and pad:
            fill(first)
        return "".join(characters)

    def encipher_letters(self, plain: Plaintext) -> Ints:
        return moved_pairs(self.square(), plain.letters, 1)

    def decipher_letters(self, ciphertext: Ciphertext, letters: Ints) -> Deciphered:
        if len(letters) % 2:
            raise MisfitError(f"a Playfair cipher has an even number of letters; this has {len(letters):,}")
        plain = moved_pairs(self.square(), letters, -1)
        sources = np.arange(len(letters)).reshape(-1, 2).repeat(2, 0)
        fillers = find_fillers(plain, self.alphabet.index(self.filler))
        return Deciphered(list(self.alphabet), plain, np.column_stack([plain, letters[sources]]), sources, fillers)

    def entry_names(self, ciphertext: Ciphertext) -> list[str]:
        return list(self.alphabet)

    def neighbours(self, ciphertext: Ciphertext, occurrence: int, letters: str) -> Iterator[Self]:
        """The output's letter changes its cell with each other letter."""
        square, letter = keyed(self.keyword, self.alphabet), self.meaning_at(ciphertext, occurrence)
        for other in self.alphabet:
            yield replace(self, keyword=square.translate(str.maketrans(letter + other, other + letter)))
