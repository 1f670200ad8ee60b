"""The cipher families, one row each. The command's help, the workbench's menus and the solver all come from here.

A row names its classes and doesn't import them, so that `--help` stays quick and `apply` loads no compiler.
"""

import importlib
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from uncipher.core.errors import InputError, check_choice

if TYPE_CHECKING:
    from uncipher.ciphers.stage import Cipher

MOST_STAGES = 5
UNCHANGED = "shift"  # the family whose key, with no field given, leaves a text as it is


class Family(NamedTuple):
    name: str  # for `--cipher`
    title: str  # for menus
    cipher: str  # its class, as MODULE:CLASS under `uncipher.ciphers.families`
    attack: str  # the class that searches for its keys, as MODULE:CLASS under `uncipher.attacks`
    cost: float  # minus the log of how often users bring it: a judgement, not a count
    narrower: tuple[str, ...] = ()  # families whose every key is also one of its own
    methods: tuple[str, ...] = ()  # the values of `--method` that serve it, besides `auto`
    options: tuple[str, ...] = ()  # the options of `solve` that only some families have
    peels: bool = False  # its attack can take it off another cipher


_BEAM = ("beam", "threshold", "homophones", "order", "extension", "scoring")
_KEYWORD = "keyword:KeywordAttack"
_SHIFTS, _SLIDES = ("shift", "affine"), ("vigenere", "beaufort", "porta")

# fmt: off
_ROWS = (
    Family("shift", "Shift", "shift:Shift", "affine:AffineAttack", 1.5, methods=("beam",)),
    Family("affine", "Affine", "affine:Affine", "affine:AffineAttack", 3.0, ("shift",), ("beam",)),
    Family("simple", "Simple substitution", "simple:Simple", "substitution:SubstitutionAttack", 1.0,
           _SHIFTS, ("beam", "em", "bayes", "astar", "ilp"), _BEAM),
    Family("homophonic", "Homophonic", "homophonic:Homophonic", "substitution:SubstitutionAttack", 2.5,
           (*_SHIFTS, "simple"), ("beam", "anneal", "em", "bayes"), _BEAM),
    Family("vigenere", "Vigenère", "vigenere:Vigenere", _KEYWORD, 1.5, (), ("beam",), ("period",)),
    Family("beaufort", "Beaufort", "beaufort:Beaufort", _KEYWORD, 3.5, (), ("beam",), ("period",)),
    Family("porta", "Porta", "porta:Porta", _KEYWORD, 4.0, (), ("beam",), ("period",)),
    Family("autokey", "Autokey", "autokey:Autokey", _KEYWORD, 3.5, (), ("beam",), ("period",)),
    Family("quagmire", "Quagmire", "quagmire:Quagmire", "quagmire:QuagmireAttack", 4.0,
           ("vigenere",), ("anneal",), ("period",)),
    Family("periodic", "Periodic, any alphabets", "periodic:Periodic", "periodic:PeriodicAttack", 4.5,
           (*_SLIDES, "quagmire"), ("anneal",), ("period",)),
    Family("columnar", "Columnar transposition", "columnar:Columnar", "columnar:ColumnarAttack", 3.0,
           methods=("beam",), options=("period",)),
    Family("playfair", "Playfair", "playfair:Playfair", "playfair:PlayfairAttack", 3.5, methods=("anneal",)),
    Family("base64", "Base64", "base64:Base64", "encoding:EncodingAttack", 2.0, peels=True),
)
# fmt: on
FAMILIES = {family.name: family for family in _ROWS}
METHODS = ("auto", *dict.fromkeys(method for family in _ROWS for method in family.methods))


@cache
def _imported(package: str, home: str) -> Any:
    module, _, name = home.partition(":")
    return getattr(importlib.import_module(f"uncipher.{package}.{module}"), name)


def cipher_class(name: str) -> "type[Cipher]":
    return _imported("ciphers.families", FAMILIES[name].cipher)


def attack_class(name: str) -> Any:
    return _imported("attacks", FAMILIES[name].attack)


def stack_of(written: object, what: str = "the cipher", also: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The families in a name such as `vigenere+base64`, in the order of enciphering. `also` has other valid names."""
    names = [name.strip() for name in written.split("+")] if isinstance(written, str) else [written]
    for name in names:
        check_choice(what, name, (*also, *FAMILIES) if len(names) == 1 else FAMILIES)
    if len(names) > MOST_STAGES:
        raise InputError(f"{what} has {len(names)} stages; the limit is {MOST_STAGES}")
    return tuple(map(str, names))
