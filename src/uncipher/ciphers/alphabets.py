"""The base of the families that work on the letters of one ordered alphabet, and leave all else as it stands."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from uncipher.ciphers.layout import Plaintext, letter_numbers, read_plaintext, set_out
from uncipher.ciphers.printing import ALPHABET_NOTE, FORMAT_NOTE
from uncipher.ciphers.stage import NO_LINK, Cipher, Deciphered, Setting
from uncipher.core.arrays import Array, Bools, Ints
from uncipher.core.errors import InputError, MisfitError
from uncipher.text.alphabet import LATIN, Alphabet, lowered
from uncipher.text.ciphertext import CLEAR, Ciphertext
from uncipher.text.reading import Source


@dataclass(frozen=True, kw_only=True)
class AlphabetCipher(Cipher):
    """A family gives `encipher_letters` and `decipher_letters`, in which letters are numbered along the alphabet."""

    alphabet: str = LATIN

    keeps_layout: ClassVar[bool] = True  # by default; otherwise it is written in groups of five

    def check(self) -> None:
        super().check()
        self.tidy(alphabet=Alphabet(lowered("".join(self.alphabet.split()))).letters)

    def check_words(self, *names: str, needed: str = "") -> None:
        """Tidy the fields that hold keywords, which must be of the alphabet. The field `needed` can't be empty."""
        for name in names:
            word = lowered("".join(getattr(self, name).split()))
            if name == needed and not word:
                raise InputError(f"a {self.name} key needs its {name}")
            if stray := next((letter for letter in word if letter not in self.alphabet), None):
                raise InputError(f"the key has {stray!r} in {word!r}, and that isn't in its alphabet, {self.alphabet}")
            self.tidy(**{name: word})

    @property
    def letters(self) -> str:
        return self.alphabet if self.symbols == "letters" else ""

    def describe(self, lang: str) -> str:
        notes = [self.heading()]
        if self.alphabet != type(self).alphabet:
            notes.append(ALPHABET_NOTE + self.alphabet)
        if self.symbols != "letters":
            notes.append(FORMAT_NOTE + self.symbols)
        return ", ".join([*notes, *self.notes()])

    @abstractmethod
    def heading(self) -> str:
        """The start of the printed key, such as `shift 3`."""

    def notes(self) -> list[str]:
        return []

    def encipher(self, plaintext: str, setting: Setting, random: np.random.Generator) -> str:
        plain = read_plaintext(plaintext, self.alphabet, setting.lang)
        spaced = self.keeps_layout if setting.word_breaks is None else setting.word_breaks
        return set_out(plain.text, list(self.alphabet), self.encipher_letters(plain), self.symbols, setting, spaced)

    @abstractmethod
    def encipher_letters(self, plain: Plaintext) -> Ints: ...

    def read(self, source: Source) -> Ciphertext:
        ciphertext = source.read(self.symbols).only(set(self.alphabet))
        if not ciphertext.symbols:
            raise MisfitError(f"the key has none of the text's symbols; its own are {' '.join(self.alphabet[:30])}")
        return ciphertext

    def decipher(self, ciphertext: Ciphertext) -> Deciphered:
        codes, enciphered = ciphertext.codes, ciphertext.codes != CLEAR
        letters = letter_numbers("".join(ciphertext.symbols), self.alphabet)[codes[enciphered]]
        found = self.decipher_letters(ciphertext, letters)
        if codes.min(initial=0) >= 0:
            return found
        # Put back the occurrences that are in clear, and leave those that were read from an unreadable sign.
        occurrences = np.flatnonzero(enciphered)
        sources = None if found.sources is None else _spread(occurrences[found.sources], enciphered, NO_LINK)
        unreadable = codes < 0 if sources is None else (codes[sources] < 0).any(1) | ~enciphered
        return found._replace(
            chosen=np.where(unreadable, np.minimum(codes, -1), _spread(found.chosen, enciphered, CLEAR)),
            entries=_spread(found.entries, enciphered, NO_LINK),
            sources=sources,
            fillers=None if found.fillers is None else _spread(found.fillers, enciphered, 0).astype(bool),
        )

    @abstractmethod
    def decipher_letters(self, ciphertext: Ciphertext, letters: Ints) -> Deciphered:
        """Of the enciphered letters alone: `sources` too counts only those."""


def _spread(rows: Array, enciphered: Bools, blank: int) -> Ints:
    """A row for each occurrence, from a row for each enciphered one."""
    every = np.full((len(enciphered), *rows.shape[1:]), blank, np.int64)
    every[enciphered] = rows
    return every
