"""The options of `solve`. Each is declared once, here; the function, the command and the web request follow from that.

This module imports little, since the command's help is made from it.
"""

import inspect
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from uncipher.ciphers.registry import FAMILIES, METHODS, stack_of
from uncipher.core.errors import InputError, check_choice, check_whole

if TYPE_CHECKING:
    from uncipher.ciphers.key import Key
    from uncipher.solver.cribs import Crib

LEARNING, EXACT = ("em", "bayes"), ("astar", "ilp")
MAX_BEAM = 10_000_000
DEFAULT_TOP = 5
_MOST_PERIOD = 1000
_BEAM_OPTIONS = ("beam", "threshold", "homophones", "order", "extension", "scoring")


class Option(NamedTuple):
    name: str
    default: Any
    kind: Any  # the type that the command and the web request take
    metavar: str
    help: str
    flag: str  # the command's name for it, if that isn't its own
    web: bool  # the workbench may set it. It may set nothing that names a file or takes much memory


def _option(default: Any, kind: Any, metavar: str, help: str, flag: str = "", web: bool = False) -> Any:
    return field(default=default, metadata={"option": (default, kind, metavar, help, flag, web)})


@dataclass(frozen=True)
class Options:
    """All that decides the result, but for the model."""

    cipher: str = _option("auto", str, "NAME", f"auto, {', '.join(FAMILIES)}; or a stack: vigenere+base64.", web=True)
    lang: str = _option("auto", str, "CODE", "The plaintext's language; see `model list`.", web=True)
    method: str = _option("auto", str, "NAME", f"{', '.join(METHODS)}.")
    cribs: Any = _option(  # noqa: RUF009 (it gives a field)
        None, list[str] | None, "CRIB", "Q=R, QWBYQ=RACER, a phrase, or phrase@21. Repeatable.", "--crib", web=True
    )
    key: Any = _option(None, str | None, "KEY", "A key as printed, or a key file. A table may have gaps.", "--key")  # noqa: RUF009
    period: int | None = _option(None, int | None, "N", "The period, or the number of columns, if known.", web=True)
    time_limit: float = _option(10.0, float, "SECONDS", "The most that each search may take.", web=True)
    seed: int = _option(0, int, "N", "The same seed gives the same result.", web=True)
    top: int | None = _option(None, int | None, "N", "Show the N best plaintexts.")
    format: str | None = _option(
        None,
        str | None,
        "NAME",
        "What a symbol is: letters, glyphs, signs, characters, numbers, pairs, triples or names.",
        web=True,
    )
    word_breaks: bool | None = _option(None, bool | None, "", "Whether the spaces are word breaks.", web=True)
    alphabet: str | None = _option(None, str | None, "LETTERS", "The alphabet that a shift or keyword turns on.")
    beam: int | None = _option(None, int | None, "N", "Beam search: keep N keys (histogram pruning).")
    threshold: float | None = _option(None, float | None, "NATS", "Beam search: keep keys this near the best.")
    homophones: int | None = _option(None, int | None, "N", "Beam search: at most N symbols a letter (n_max).")
    order: int | None = _option(None, int | None, "N", "The order of the n-grams, for a method that has one.")
    extension: str | None = _option(None, str | None, "NAME", "Beam search: searched, frequency or ngrams.")
    scoring: str | None = _option(None, str | None, "NAME", "Beam search: full, or paper for Nuhn et al. 2013.")

    def __post_init__(self) -> None:
        from uncipher.solver.cribs import written_cribs
        from uncipher.text.alphabet import Alphabet, lowered

        letters = None if self.alphabet is None else Alphabet(lowered(self.alphabet)).letters
        vars(self).update(cribs=written_cribs(self.cribs or ()), seed=self.seed or 0, alphabet=letters)
        self._check_values()
        if self.key is not None:
            vars(self)["key"] = self._loaded_key()
        self._check_families()

    def _check_values(self) -> None:
        from uncipher.search.substitution.extension import EXTENSION_ORDERS
        from uncipher.text.reading import FORMATS, MAX_SYMBOLS

        stack_of(self.cipher, also=("auto",))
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
        check_whole("the period", self.period, 1, _MOST_PERIOD)
        check_whole("the beam", self.beam, 1, MAX_BEAM)
        check_whole("homophones", self.homophones, 1, MAX_SYMBOLS)
        check_whole("the order", self.order, *((2, 3) if self.method in LEARNING + EXACT else (1, 8)))
        if not (isinstance(self.time_limit, Real) and self.time_limit > 0):
            raise InputError(f"the time limit must be a number of seconds above 0; got {self.time_limit!r}")
        if self.threshold is not None and not (isinstance(self.threshold, Real) and 0 <= self.threshold <= math.inf):
            raise InputError(f"the threshold must be a number of nats, 0 or more; got {self.threshold!r}")

    def _loaded_key(self) -> "Key":
        from uncipher.ciphers.key import Key
        from uncipher.ciphers.written_key import given_key, setting_for
        from uncipher.text.languages import languages

        if not isinstance(self.key, str | os.PathLike | Key):
            raise InputError(f"the key must be a Key, a path or a key as printed, not {type(self.key).__name__}")
        setting = setting_for(self.lang if self.lang in languages() else "en", self.alphabet)
        key = given_key(self.key, None if self.cipher == "auto" else self.cipher, setting)
        key.ciphers("`solve`")
        return key

    def _check_families(self) -> None:
        """Refuse options that leave no family to try."""
        innermost, *outer = self.stack or (None,)
        if self.tuned_beam and self.method not in ("auto", "beam"):
            raise InputError(f"{self.tuned_beam[0]} is an option of beam search; not of the method {self.method}")
        if stuck := [name for name in outer if not FAMILIES[name].peels and self.key is None]:
            raise InputError(f"`solve` can't take {stuck[0]} off another cipher without its key")
        named = [FAMILIES[innermost]] if innermost else list(FAMILIES.values())
        if self.method != "auto" and not any(self.method in family.methods for family in named):
            served = [name for name, family in FAMILIES.items() if self.method in family.methods]
            raise InputError(f"the method {self.method} is for {', '.join(served)}; not {innermost}")
        for option in self._family_options:
            if not any(option in family.options for family in named):
                served = [name for name, family in FAMILIES.items() if option in family.options]
                raise InputError(f"{option} is an option for {', '.join(served)}; not {innermost}")
        if not self.families:
            raise InputError(f"no cipher has the method {self.method} with {' and '.join(self._family_options)}")

    @cached_property
    def _family_options(self) -> list[str]:
        """The options given that only some families have."""
        special = dict.fromkeys(option for family in FAMILIES.values() for option in family.options)
        return [option for option in special if getattr(self, option) is not None]

    @cached_property
    def stack(self) -> tuple[str, ...] | None:
        """The families that were named, in the order of enciphering."""
        if self.key is not None:
            return stack_of(self.key.cipher)
        return None if self.cipher == "auto" else stack_of(self.cipher)

    @cached_property
    def families(self) -> tuple[str, ...]:
        """Those that the method and the other options leave for the innermost cipher."""
        return tuple(
            name
            for name, family in FAMILIES.items()
            if self.method in ("auto", *family.methods) and set(self._family_options) <= set(family.options)
        )

    @cached_property
    def parsed_cribs(self) -> "list[Crib]":
        from uncipher.solver.cribs import parse_crib

        return [parse_crib(crib) for crib in self.cribs]

    @cached_property
    def tuned_beam(self) -> list[str]:
        """The options of beam search that were given. Any one of them chooses that method."""
        given = [name for name in _BEAM_OPTIONS if getattr(self, name) is not None]
        return [name for name in given if name != "order" or self.method not in LEARNING + EXACT]

    @property
    def wanted(self) -> int:
        """How many candidates the result may list."""
        return self.top or DEFAULT_TOP

    def to_dict(self) -> dict[str, Any]:
        """JSON data that `solve` takes back as its arguments."""
        given = {option.name: value for option in OPTIONS if (value := getattr(self, option.name)) is not None}
        if self.key is not None:
            given["key"] = str(self.key)
        return {name: 1e9 if value == math.inf else value for name, value in given.items()}  # JSON has no infinity


OPTIONS = tuple(Option(declared.name, *declared.metadata["option"]) for declared in fields(Options))


def with_options(function: Callable[..., Any], annotate: Callable[[Option], Any] = lambda option: option.kind) -> None:
    """Name each option in the signature of a function that takes `**options`, for `help`, for editors and for Typer."""
    signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    *own, _ = signature.parameters.values()
    named = [inspect.Parameter(one.name, keyword, default=one.default, annotation=annotate(one)) for one in OPTIONS]
    later = [parameter.replace(kind=keyword) for parameter in own[1:]]
    vars(function)["__signature__"] = signature.replace(parameters=[own[0], *named, *later])
    function.__annotations__ |= {parameter.name: parameter.annotation for parameter in named}
