"""Find the two columns that matter in a table from a spreadsheet, among its header, ids, notes and empty columns."""

import csv
import re
from itertools import pairwise
from typing import NamedTuple

from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.text.languages import languages

_DELIMITERS = "\t;,|"
_MAX_TITLE_ROWS = 3
_SAMPLE_ROWS = 1000  # a column is judged by this many of its first cells
_MOSTLY = 0.9

# The words of a header, by where their column comes in a pair. `word` follows `group`, and precedes `translation`.
_HEADINGS = (
    {"group", "code", "codegroup", "cipher", "ciphertext", "symbol", "foreign", "source", "src", "original"},
    {"word", "phrase", "sentence", "text"},
    {"plain", "plaintext", "meaning", "translation", "target", "tgt", "gloss", "value"},
)
_ID_HEADINGS = {"id", "no"}  # which are also the codes of two languages
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+")
_ID = re.compile(r"\S*\d\S*")
_SINGLE = re.compile(r"[^\s=]+")


class Row(NamedTuple):
    line: int  # from 1
    cells: list[str]


def table_of(lines: list[tuple[int, str]]) -> list[Row] | None:
    """Split numbered lines into cells, or return None unless one delimiter parts them all. A title is dropped."""
    for delimiter in _DELIMITERS:
        start = next((at for at, (_, line) in enumerate(lines) if delimiter in line), len(lines))
        if start == len(lines) or not all(delimiter in line for _, line in lines[start:]):
            continue
        rows = [Row(number, _cells(line, delimiter)) for number, line in lines[start:]]
        # Lines above the table are a title only if a header follows. Otherwise they may be pairs in another form.
        if start > 0 and (start > _MAX_TITLE_ROWS or _named_columns(rows[0].cells) is None):
            continue
        # In `7 1,000` and `7=,` the comma is part of the word, and the first cell would be more than one name.
        firsts = [next((cell for cell in row.cells if cell), "") for row in rows]
        if delimiter == "\t" or 2 * sum(bool(_SINGLE.fullmatch(first)) for first in firsts) >= len(rows):
            return _with_unquoted_values(rows, delimiter)
    return None


def pair_columns(rows: list[Row], name: PathLike, form: str) -> list[tuple[str, str]]:
    """Return the pairs of a table, or raise an InputError if it isn't clear which two columns hold them."""
    rows, named = _below_header(rows)
    chosen = named or _unnamed_pair_columns(rows)
    if len(chosen) != 2:
        shown = max(rows, key=lambda row: sum(map(bool, row.cells)))
        headings = form.lower().replace("=", " and ")
        cure = f"; keep two columns, or head them {headings}" if len(chosen) > 2 else ""
        raise InputError(
            f"{name}, line {shown.line}: expected one pair, like {form}, but the table has "
            f"{len(chosen)} filled {'columns' if len(chosen) > 1 else 'column'}{cure}"
        )
    return _pairs(rows, chosen)


def sentence_columns(rows: list[Row], name: PathLike) -> list[tuple[str, str]]:
    """Return the first two columns of text, or the two that the header names."""
    rows, named = _below_header(rows)
    columns = _filled_columns(rows[:_SAMPLE_ROWS])
    chosen = named or [at for at, cells in columns.items() if not _holds_ids(cells)]
    if len(chosen) > 2:  # a column that never changes, such as a language's code, is no sentence
        chosen = [at for at in chosen if len(set(columns[at])) > 1] or chosen
    for row in rows:
        if len(chosen) < 2 or len(row.cells) <= max(chosen[:2]):
            raise InputError(f"{name}, line {row.line}: expected a foreign sentence, a tab, and its translation")
    return _pairs(rows, chosen)


def counts_up(cells: list[str]) -> bool:
    """Whether these are row numbers: at least two, each one more than the last."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    return all(int(later) == int(earlier) + 1 for earlier, later in pairwise(cells))


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line.rstrip()], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:  # a quotation mark that stands alone is itself a word
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _with_unquoted_values(rows: list[Row], delimiter: str) -> list[Row]:
    """In a list of two columns that was typed by hand, `7,,` and `7,1,000` each have one value."""
    if 2 * sum(len(row.cells) == 2 for row in rows) < len(rows):
        return rows
    mended = []
    for row in rows:
        value = delimiter.join(row.cells[1:])
        is_one_value = value in (",", ";", "|") or _THOUSANDS.fullmatch(value)
        mended.append(Row(row.line, [row.cells[0], value]) if is_one_value else row)
    return mended


def _named_columns(cells: list[str]) -> list[int] | None:
    """If these cells are a header, return the columns that it names for the two halves of a pair, in order."""
    ranks = {at: rank for at, cell in enumerate(cells) if (rank := _heading_rank(cell)) is not None}
    if len(ranks) < 2:
        return None
    return sorted(list(ranks)[:2], key=ranks.__getitem__)


def _heading_rank(cell: str) -> int | None:
    """Return the index in _HEADINGS of a cell such as `Code group` or `English`, or None if it is no heading."""
    names = {*languages(), *(language.name.lower() for language in languages().values())} - _ID_HEADINGS
    ranks = []
    for word in re.findall(r"[^\W_]+", cell.lower()):
        found = [rank for rank, words in enumerate(_HEADINGS) if word.removesuffix("s") in words]
        if not found and word not in names:
            return None
        ranks.append(found[0] if found else 1)
    if not ranks:
        return None
    return next((rank for rank in ranks if rank != 1), 1)  # `plain text` ranks as `plain`


def _below_header(rows: list[Row]) -> tuple[list[Row], list[int] | None]:
    """Return the rows under the header, if there is one, and the two columns that it names, if it does."""
    for at, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        named = _named_columns(row.cells)
        if named is not None:
            return rows[at + 1 :], named
        if sum(bool(cell.strip()) for cell in row.cells) > 1:
            break
    return rows, None


def _unnamed_pair_columns(rows: list[Row]) -> list[int]:
    """Return the columns that may be halves of the pairs: all that are not empty, row numbers, counts or notes."""
    # The first row may be a header in another language, so it isn't judged where others can be.
    columns = _filled_columns(rows[1:] if len(rows) > 2 else rows)
    if len(columns) < 2:
        columns = _filled_columns(rows)
    cells, chosen = list(columns.values()), list(columns)
    # A code book's groups may count up too. Then words follow them, and any further column has gaps or numbers.
    if len(chosen) > 2 and counts_up(cells[0]) and (_holds_ids(cells[1]) or not _is_remark(cells[2])):
        cells, chosen = cells[1:], chosen[1:]
    if len(chosen) > 2 and not _holds_ids(cells[1]) and all(_is_remark(column) for column in cells[2:]):
        return chosen[:2]
    return chosen


def _filled_columns(rows: list[Row]) -> dict[int, list[str]]:
    width = max((len(row.cells) for row in rows), default=0)
    columns = {at: [_cell(row, at) for row in rows] for at in range(width)}
    return {at: cells for at, cells in columns.items() if any(cells)}


def _holds_ids(cells: list[str]) -> bool:
    filled = [cell for cell in cells[1:] or cells if cell]  # the first may be a heading
    return bool(filled) and sum(bool(_ID.fullmatch(cell)) for cell in filled) >= _MOSTLY * len(filled)


def _is_remark(cells: list[str]) -> bool:
    """Whether a column looks like notes, which only some rows have, or like counts."""
    return not all(cells) or _holds_ids(cells)


def _cell(row: Row, at: int) -> str:
    return row.cells[at].strip() if at < len(row.cells) else ""


def _pairs(rows: list[Row], columns: list[int]) -> list[tuple[str, str]]:
    pairs = ((_cell(row, columns[0]), _cell(row, columns[1])) for row in rows)
    return [pair for pair in pairs if all(pair)]
