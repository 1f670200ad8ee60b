"""The exceptions for bad input, and the checks that several public functions share."""

from collections.abc import Collection
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """The input or an option can't be used. The message is one line that names the cause."""


class MisfitError(InputError):
    """The input can't be of the family, language or reading that is being tried, though it may be of another."""


class KeptError(InputError):
    """An existing file was kept, and the output was saved beside it. `result` is what the run would have returned."""

    result: Any = None


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that isn't one of the choices. `name` is what the message calls it."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}")


def check_whole(name: str, value: object, least: int, most: int) -> None:
    """Refuse a value that isn't a whole number in the range. None is accepted, and stands for the default."""
    if value is not None and not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}; got {value!r}")
