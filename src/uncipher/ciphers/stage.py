"""What a cipher family is: a frozen dataclass whose fields are its key, and which enciphers and deciphers with them.

A family subclasses `Cipher`, or one of the bases that share more: `AlphabetCipher`, `TableauCipher`, `TableCipher`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from uncipher.core.arrays import Array, Bools, Ints
from uncipher.core.errors import InputError, check_choice
from uncipher.text.alphabet import LATIN, lowered
from uncipher.text.ciphertext import Ciphertext
from uncipher.text.reading import FORMATS, Source

NO_LINK = -1  # pads the rows of `sources` and `entries`


class Deciphered(NamedTuple):
    """A decipherment that says where each letter came from. It has one output for each occurrence of a symbol.

    Output `i` is `meanings[chosen[i]]`, and is written where occurrence `i` stood. A negative choice leaves the
    occurrence as it is. A meaning may be a letter, a group or nothing, so a plaintext may have any length.
    """

    meanings: list[str]
    chosen: Ints
    entries: Ints  # a row for each output: the entries of the key that it rests on, numbered as `entry_names` lists
    sources: Ints | None = None  # a row for each output: the occurrences that it was read from. None if just its own
    fillers: Bools | None = None  # the outputs that the encipherer added to the message
    cased: bool = False  # the meanings have their own case, and don't take that of the ciphertext

    def pieces(self, ciphertext: Ciphertext, guesses: Mapping[int, str] | None = None) -> Array:
        """The plaintext in the layout of the ciphertext, as strings to be joined."""
        return ciphertext.written(self.meanings, self.chosen, guesses, self.cased)

    def without_fillers(self) -> "Deciphered":
        if self.fillers is None:
            return self
        chosen = np.where(self.fillers, len(self.meanings), self.chosen)
        return self._replace(meanings=[*self.meanings, ""], chosen=chosen, fillers=None)


class Setting(NamedTuple):
    """What `encipher` is told besides the key."""

    alphabet: str = LATIN
    lang: str = "en"
    form: str = ""
    symbols: int | None = None  # how many a homophonic key is to have
    word_breaks: bool | None = None  # None leaves it to the family


@dataclass(frozen=True, kw_only=True)
class Stage(ABC):
    """One stage of a key: its fields, and how they are printed. Each field has a default, which fixes its type."""

    name: ClassVar[str]

    def __post_init__(self) -> None:
        for field in fields(self):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if type(value := getattr(self, field.name)) is not type(default):
                raise InputError(f"the key's {field.name} must be of type {type(default).__name__}; got {value!r}")
        self.check()

    @abstractmethod
    def check(self) -> None:
        """Refuse fields that make no key, and put the others in their usual form by calling `tidy`."""

    def tidy(self, **values: Any) -> None:
        vars(self).update(values)

    @classmethod
    def field_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def to_dict(self) -> dict[str, Any]:
        """The fields as a key file has them. Empty ones are left out."""
        return {name: value for name in self.field_names() if (value := getattr(self, name)) not in ("", [])}

    @abstractmethod
    def describe(self, lang: str) -> str:
        """The key in one line, as people write it. `lang` is the plaintext's language."""


@dataclass(frozen=True, kw_only=True)
class Cipher(Stage):
    """A family that `encipher`, `apply` and `solve` know."""

    symbols: str = "letters"  # the format of its ciphertext

    typed: ClassVar[str] = ""  # what `parse` takes, for messages; empty if the family has no key
    forms: ClassVar[tuple[str, ...]] = ()  # the values of its field `form`; the first is the default

    def check(self) -> None:
        check_choice("the key's symbols", self.symbols, FORMATS)

    @classmethod
    @abstractmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        """The key from the short form that people type, such as `LEMON`; or None if that isn't its form."""

    @classmethod
    @abstractmethod
    def parse_printed(cls, printed: str) -> Self | None:
        """The key from what `describe` wrote; or None if that is another family's."""

    @classmethod
    @abstractmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        """A random key for this plaintext."""

    @abstractmethod
    def encipher(self, plaintext: str, setting: Setting, random: np.random.Generator) -> str: ...

    def for_layout(self, setting: Setting) -> Self:
        """The key as it works on a ciphertext that is laid out by this setting."""
        return self

    @property
    def letters(self) -> str:
        """The characters that count as letters in its ciphertext, even if they are digits or punctuation."""
        return ""

    @abstractmethod
    def read(self, source: Source) -> Ciphertext:
        """A text as this key's symbols. It raises MisfitError if the text can't be of this key."""

    @abstractmethod
    def decipher(self, ciphertext: Ciphertext) -> Deciphered: ...

    @abstractmethod
    def entry_names(self, ciphertext: Ciphertext) -> list[str]:
        """The parts of the key that can be right or wrong by themselves, as `Solution.confidence` names them."""

    @property
    def changes_nothing(self) -> bool:
        return False

    def places(self, ciphertext: Ciphertext) -> Ints | None:
        """Which alphabet each enciphered occurrence is in; or None, if that and its symbol don't fix its meaning."""
        return None

    def known_meanings(self, ciphertext: Ciphertext) -> dict[str, str] | None:
        """What the key has for the ciphertext's symbols, if each symbol has one meaning wherever it stands."""
        return None

    def neighbours(self, ciphertext: Ciphertext, occurrence: int, letters: str) -> Iterator[Self]:
        """The keys that differ from this one only where one output rests on it. `letters` are the language's."""
        return iter(())

    def with_meaning(self, ciphertext: Ciphertext, occurrence: int, meaning: str) -> Self:
        """The nearest key that reads an occurrence so; or this one, if there is none."""
        for key in (self, *self.neighbours(ciphertext, occurrence, meaning)):
            if key.meaning_at(ciphertext, occurrence) == lowered(meaning):
                return key
        return self

    def meaning_at(self, ciphertext: Ciphertext, occurrence: int) -> str:
        deciphered = self.decipher(ciphertext)
        return deciphered.meanings[deciphered.chosen[occurrence]]
