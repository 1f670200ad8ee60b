"""What the page may ask. No field is a path, and any other field is refused."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

import uncipher
from uncipher.ciphers.key import key_from_dict
from uncipher.solver.options import OPTIONS, Options

MAX_CHARACTERS = 1_000_000
MAX_SECONDS = 600
MAX_LOCKS = 10_000

Name = Annotated[str, Field(max_length=100)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Lock(_Strict):
    position: Annotated[int, Field(ge=0, lt=MAX_CHARACTERS)]
    symbol: Name
    letter: Name  # or a group, a space, or nothing

    @property
    def crib(self) -> str:
        """A letter is given by its position, which holds for every family."""
        if len(self.letter) == 1 and self.letter != " ":
            return f"{self.letter}@{self.position + 1}"
        return f"{self.symbol}={'_' if self.letter == ' ' else self.letter}"


class Cipher(_Strict):
    text: Annotated[str, Field(max_length=MAX_CHARACTERS)]
    format: Name | None = None
    word_breaks: bool | None = None


class Analyze(Cipher):
    lang: Name = "auto"


_WEB_OPTIONS: dict[str, Any] = {
    option.name: (Annotated[option.kind, Field(max_length=100)] if option.kind is str else option.kind, option.default)
    for option in OPTIONS
    if option.web and option.name not in Analyze.model_fields
}
_Options: Any = create_model("_Options", __base__=Analyze, **_WEB_OPTIONS)


class Solve(_Options):  # type: ignore[misc]
    """The options of `solve` that the page may set, two of them with limits of the server's own."""

    id: Name = ""  # by which the search can be stopped
    time_limit: Annotated[float, Field(gt=0, le=MAX_SECONDS)] = Options.time_limit
    locks: Annotated[list[Lock], Field(max_length=MAX_LOCKS)] = []  # noqa: RUF012 (Pydantic copies it)
    cribs: Annotated[list[str], Field(max_length=10)] = []  # noqa: RUF012


class Stop(_Strict):
    id: Name


class Align(Cipher):
    key: dict[str, Any] | None = None
    confidence: dict[str, Annotated[float, Field(ge=0, le=1)]] | None = None
    guesses: dict[int, Name] = {}
    doubtful: list[Annotated[int, Field(ge=0, lt=2**40)]] = []
    locks: Annotated[list[Lock], Field(max_length=MAX_LOCKS)] = []

    def aligned(self) -> uncipher.Aligned:
        """With the locks worked into the key, but for any whose symbol is no longer at its position."""
        key = key_from_dict(self.key) if self.key else None
        aligned = uncipher.align(
            self.text, key, self.format, self.word_breaks, self.confidence, self.doubtful, self.guesses
        )
        symbols = aligned.symbols if self.locks else []
        held = (lock for lock in self.locks if symbols[lock.position : lock.position + 1] == [lock.symbol])
        return aligned.edited({lock.position: lock.letter for lock in held})


class Letters(Align):
    position: int
