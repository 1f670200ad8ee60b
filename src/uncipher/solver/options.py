"""The options of `solve`, checked once."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from uncipher.ciphers.names import CIPHERS, FIXED_CIPHERS, KEYWORD_CIPHERS, TABLE_CIPHERS
from uncipher.core.errors import InputError, check_choice, check_whole
from uncipher.search.substitution.extension import EXTENSION_ORDERS
from uncipher.solver.cribs import Crib, parse_cribs
from uncipher.text.alphabet import Alphabet, lowered
from uncipher.text.reading import FORMATS, MAX_SYMBOLS

METHODS = {
    "auto": CIPHERS,
    "beam": (*TABLE_CIPHERS, *FIXED_CIPHERS, *KEYWORD_CIPHERS),
    "anneal": ("homophonic", "quagmire", "periodic"),
    "em": TABLE_CIPHERS,
    "bayes": TABLE_CIPHERS,
    "astar": ("simple",),
    "ilp": ("simple",),
}
LEARNING, EXACT = ("em", "bayes"), ("astar", "ilp")
MAX_BEAM = 10_000_000
DEFAULT_TOP = 5
_BEAM_OPTIONS = ("beam", "threshold", "homophones", "order", "extension", "scoring")


@dataclass(frozen=True)
class Options:
    """All that decides the result, but for the model."""

    cipher: str = "auto"
    lang: str = "auto"
    method: str = "auto"
    cribs: list[Crib] = field(default_factory=list)
    time_limit: float = 10.0
    seed: int = 0
    top: int | None = None
    format: str | None = None
    word_breaks: bool | None = None
    alphabet: str | None = None
    beam: int | None = None
    threshold: float | None = None
    homophones: int | None = None
    order: int | None = None
    extension: str | None = None
    scoring: str | None = None

    @classmethod
    def given(cls, cribs: Any = None, seed: int | None = 0, alphabet: str | None = None, **others: Any) -> "Options":
        """From the arguments of `solve`."""
        letters = None if alphabet is None else Alphabet(lowered(alphabet)).letters
        return cls(cribs=parse_cribs(cribs or ()), seed=seed or 0, alphabet=letters, **others)

    def __post_init__(self) -> None:
        check_choice("the cipher", self.cipher, ("auto", *CIPHERS))
        check_choice("the method", self.method, METHODS)
        for name, value, choices in (
            ("the format", self.format, FORMATS),
            ("the extension order", self.extension, EXTENSION_ORDERS),
            ("the scoring", self.scoring, ("full", "paper")),
        ):
            if value is not None:
                check_choice(name, value, choices)
        check_whole("the seed", self.seed, 0, 2**63 - 1)
        check_whole("top", self.top, 1, 10_000)
        check_whole("the beam", self.beam, 1, MAX_BEAM)
        check_whole("homophones", self.homophones, 1, MAX_SYMBOLS)
        check_whole("the order", self.order, *((2, 3) if self.method in LEARNING + EXACT else (1, 8)))
        if not (isinstance(self.time_limit, Real) and self.time_limit > 0):
            raise InputError(f"the time limit must be a number of seconds above 0; got {self.time_limit!r}")
        if self.threshold is not None and not (isinstance(self.threshold, Real) and 0 <= self.threshold <= math.inf):
            raise InputError(f"the threshold must be a number of nats, 0 or more; got {self.threshold!r}")
        if self.tuned_beam and (self.method not in ("auto", "beam") or self.cipher not in ("auto", *TABLE_CIPHERS)):
            raise InputError(f"{self.tuned_beam[0]} is an option of beam search for simple and homophonic ciphers")
        if self.cipher not in ("auto", *METHODS[self.method]):
            raise InputError(f"the method {self.method} is for {', '.join(METHODS[self.method])}; not {self.cipher}")
        if self.cipher == "simple" and (self.homophones or 1) > 1:
            raise InputError("a simple cipher has one symbol a letter; with homophones, the cipher is homophonic")

    @property
    def tuned_beam(self) -> list[str]:
        """The options of beam search that were given. Any one of them chooses that method."""
        given = [name for name in _BEAM_OPTIONS if getattr(self, name) is not None]
        return [name for name in given if name != "order" or self.method not in LEARNING + EXACT]

    @property
    def ciphers(self) -> tuple[str, ...]:
        """The families to try."""
        if self.cipher != "auto":
            return (self.cipher,)
        if self.homophones is not None:
            return ("simple",) if self.homophones == 1 else ("homophonic",)
        return TABLE_CIPHERS if self.tuned_beam else METHODS[self.method]

    @property
    def readings(self) -> int:
        return self.top or DEFAULT_TOP
