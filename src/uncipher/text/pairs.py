"""Pairs that the user knows, such as a code group and its word: typed as options, or listed in a file."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.text.columns import Row, counts_up, pair_columns, sentence_columns, table_of

Given: TypeAlias = str | Iterable[str | tuple[str, str]] | Mapping[str, str]

# The forms are tried in order, so that either half may hold any separator but the one that parts them.
_FORMS = [
    re.compile(form)
    for form in (
        r'"(?P<name>[^"]+)"\s*[\t,;=:]\s*"(?P<value>(?:[^"]|"")+)"[,;]*',
        r"(?P<name>[^\t]+?)\s*\t\s*(?P<value>[^\t]+)",
        r"(?P<name>.+?)\s+(?:=|->|→|[-–—])\s+(?P<value>.+)",
        r"(?P<name>[^=]+?)\s*=\s*(?P<value>\S.*)",
        r"(?P<name>[^\s,;]+?)(?P<delimiter>[,;])\s*(?P<value>\S.*?)(?P=delimiter)*",
        r"(?P<name>[^\s,;]+?):\s+(?P<value>.+)",
        r"(?P<name>\S+)\s+(?P<value>.+)",
    )
]
_SECOND_PAIR = re.compile(r"\w=\w|\t|[^\W\d][,;]\w|\w[,;][^\W\d]")  # but 1,000 is one value
_COMMENT = re.compile(r"# \S+ \S|sep=.\s*$")  # `#` and one word is a pair; Excel writes `sep=;`
_OPEN_CELL = re.compile(r'[^"]*[\t,;]"\w[^"]*')
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')
_NUMBERED = re.compile(r"\s*(\d+)[.)]?\s+(\S*\d\S*\s.*\w.*|\w+\s*=.+)")


def given_pairs(given: Given, form: str) -> list[tuple[str, str]]:
    """Parse pairs that were given as options. `form` shows, in error messages, how to write one: GROUP=WORD."""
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
    """Parse the text of the file `name`: a pair on each line, or a table saved from a spreadsheet.

    A table's header, and its columns of row numbers and notes, are left out. So is a row with an empty half.
    """
    lines = [
        (number, line)
        for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1)
        if line.strip(" \t\r,;") and not _COMMENT.match(line)
    ]
    for number, line in lines:
        if _OPEN_CELL.fullmatch(line):
            raise InputError(f"{name}, line {number}: a cell in quotes goes on past the line's end; remove its break")
    table = table_of(lines)
    if table is not None:
        return [(first, " ".join(second.split())) for first, second in pair_columns(table, name, form)]
    return [
        _pair(line, f"{name}, line {number}: expected one pair, like {form}") for number, line in _unnumbered(lines)
    ]


def parallel_pairs(lines: Iterable[str], name: PathLike) -> list[tuple[str, str]]:
    """Parse the lines of the file `name`, each a foreign sentence, a tab and its translation.

    A header and columns of ids are left out, as are columns after the two sentences, such as a credit.
    """
    rows = [Row(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    pairs = sentence_columns(rows, name)
    all_quoted = all(_QUOTED_CELL.fullmatch(cell) for pair in pairs for cell in pair)
    return [(_unquoted(first, all_quoted), _unquoted(second, all_quoted)) for first, second in pairs]


def _unquoted(cell: str, all_quoted: bool) -> str:
    """Undo a spreadsheet's quoting, which shows in doubled marks or in every cell. Other quotation marks stay."""
    if _QUOTED_CELL.fullmatch(cell) and (all_quoted or '""' in cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _unnumbered(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Drop the numbers of a list such as `1. 4288 house`, where they count up and a whole pair follows each."""
    matches = [match for _, line in lines if (match := _NUMBERED.fullmatch(line.rstrip()))]
    if len(matches) < len(lines) or not counts_up([match[1] for match in matches]):
        return lines
    return [(number, match[2]) for (number, _), match in zip(lines, matches, strict=True)]


def _pair(written: str, complaint: str) -> tuple[str, str]:
    written = unicodedata.normalize("NFC", written.strip())
    match = next(filter(None, (form.fullmatch(written) for form in _FORMS)), None)
    if match is None or _SECOND_PAIR.search(match["value"]):
        raise InputError(complaint)
    return match["name"], " ".join(match["value"].replace('""', '"').split())
