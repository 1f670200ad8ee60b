"""The options of `solve_words` that decide its result, checked once."""

from dataclasses import dataclass
from numbers import Real

from uncipher.ciphers.names import WORD_CIPHERS
from uncipher.core.errors import InputError, check_choice, check_whole
from uncipher.text.splitting import CODE_SPLITS, CORPUS_SPLITS

METHODS = ("auto", "beam", "em", "iterative-em", "bayes")
MAX_PERIOD = 30
MIN_CONFIDENCE = 0.25
_OWNERS = {"beam": ("beam",), "order": ("bayes",), "iterations": ("em", "iterative-em", "bayes")}


@dataclass(frozen=True)
class Options:
    cipher: str
    period: int | None
    method: str
    vocabulary: int | None
    min_confidence: float
    tokens: str
    groups: str
    beam: int | None
    order: int | None
    iterations: int | None
    seed: int

    def __post_init__(self) -> None:
        check_choice("the cipher", self.cipher, ("auto", *WORD_CIPHERS))
        check_choice("the method", self.method, METHODS)
        check_choice("tokens", self.tokens, ("auto", *CORPUS_SPLITS))
        check_choice("groups", self.groups, ("auto", *CODE_SPLITS))
        check_whole("the period", self.period, 2, MAX_PERIOD)
        check_whole("the vocabulary", self.vocabulary, 1, 10**9)
        check_whole("the beam", self.beam, 1, 4096)
        check_whole("the order", self.order, 2, 3)
        check_whole("iterations", self.iterations, 1, 100_000)
        check_whole("the seed", self.seed, 0, 2**63 - 1)
        if not (isinstance(self.min_confidence, Real) and 0 <= self.min_confidence <= 1):
            raise InputError(f"the least confidence must be a number from 0 to 1; got {self.min_confidence!r}")
        if self.period and self.cipher not in ("auto", "periodic"):
            raise InputError(f"a {self.cipher} code has no period")
        for name, methods in _OWNERS.items():
            if getattr(self, name) is not None and self.method not in methods:
                raise InputError(f"--{name} goes with --method {' or '.join(methods)}")
