"""What `solve_words` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from uncipher.ciphers.key import Key
from uncipher.ciphers.token_key import decipher_words
from uncipher.core.files import PathLike
from uncipher.lm.stream import Text
from uncipher.text.corpus import write_text

SOLVED, UNCERTAIN = 0.9, 0.3  # the least scores for these verdicts


class Stage(NamedTuple):
    """A finished stage of the search. Its error rates count every guess, however doubtful."""

    name: str
    seconds: float  # since the run began
    ser: float | None  # if there is a reference
    mer: float | None

    def __str__(self) -> str:
        errors = "" if self.ser is None else f"SER {self.ser:.2%}, MER {self.mer:.2%}, "
        return f"{self.name}: {errors}{self.seconds:.1f} s"


@dataclass(frozen=True)
class WordSolution:
    """The key to a word code, the text that it reads, and how far they can be trusted."""

    key: Key
    lang: str
    score: float  # a cautious estimate of the share of the text that is right
    unread: float  # the share of the text that has no reading
    ser: float | None  # if there is a reference
    mer: float | None
    seconds: float
    stages: list[Stage] = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    _text: Text = field(repr=False, compare=False)

    @property
    def cipher(self) -> str:
        return self.key.cipher

    @property
    def verdict(self) -> str:
        """`solved`, `uncertain` or `unsolved`, by the score."""
        if self.score >= SOLVED:
            return "solved"
        return "uncertain" if self.score >= UNCERTAIN else "unsolved"

    def pieces(self) -> Iterator[str]:
        """Yield the plaintext, a few million characters at a time."""
        return decipher_words(self.key, self._text)

    @cached_property
    def plaintext(self) -> str:
        return "".join(self.pieces())

    def write(self, path: PathLike) -> None:
        """Write the plaintext without holding it all. A name that ends in .gz or .xz compresses it."""
        write_text(path, self.pieces())

    def to_dict(self, plaintext: bool = True) -> dict[str, Any]:
        """Return what `--json` prints."""
        names = ("cipher", "lang", "score", "verdict", "unread", "ser", "mer", "seconds", "settings")
        return {
            "plaintext": self.plaintext if plaintext else None,
            "key": self.key.to_dict(),
            **{name: getattr(self, name) for name in names},
            "stages": [stage._asdict() for stage in self.stages],
        }
