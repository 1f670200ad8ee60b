"""Pairs that the user knows, such as a code group and its word: typed as options, or listed in a file."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from uncipher.core.errors import InputError
from uncipher.core.files import PathLike

Given: TypeAlias = str | Iterable[str | tuple[str, str]] | Mapping[str, str]

# In order, so that either half may hold any separator but the one that parts them.
_FORMS = [
    re.compile(form)
    for form in (
        r'"([^"]+)"\s*[\t,;=:]\s*"((?:[^"]|"")+)"',
        r"([^\t]+?)\s*\t\s*([^\t]+)",
        r"(.+?)\s+(?:=|->|→|[-–—])\s+(.+)",
        r"([^=]+?)\s*=\s*(\S.*)",
        r"([^\s,;]+?)(?:[,;]|:\s)\s*(\S.*)",
        r"(\S+)\s+(.+)",
    )
]
_COMMENT = re.compile(r"# \S+ \S")  # `#` and one word is a pair


def given_pairs(given: Given, form: str) -> list[tuple[str, str]]:
    """`form` shows how to write one, as in GROUP=WORD."""
    if isinstance(given, Mapping):
        if not all(isinstance(value, str) for value in given.values()):
            raise InputError(f"each value of a dict of {form} pairs must be a str")
        given = [f"{name}\t{value}" for name, value in given.items()]
    written = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return [
        _pair(
            "\t".join(map(str, one)) if isinstance(one, tuple) else str(one), f"{one!r} must be one pair, like {form}"
        )
        for one in written
    ]


def listed_pairs(text: str, name: PathLike, form: str) -> list[tuple[str, str]]:
    lines = [
        (number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip() and not _COMMENT.match(line)
    ]
    return [_pair(line, f"{name}, line {number}: expected one pair, like {form}") for number, line in lines]


def _pair(written: str, complaint: str) -> tuple[str, str]:
    written = unicodedata.normalize("NFC", written.strip())
    match = next(filter(None, (form.fullmatch(written) for form in _FORMS)), None)
    if match is None or re.search(r"\w=\w|\t|[^\W\d][,;][^\W\d]", match[2]):
        raise InputError(complaint)
    return match[1], " ".join(match[2].replace('""', '"').split())
