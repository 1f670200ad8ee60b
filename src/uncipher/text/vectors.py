"""Recognise word vectors in the text formats of word2vec, fastText and GloVe, which would pass for a corpus."""

import re

from uncipher.core.errors import InputError
from uncipher.core.files import PathLike

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_HEADER = re.compile(r"\d+[ \t]+\d+\s*")  # word2vec and fastText begin with the numbers of words and of dimensions
_SAMPLE_CHARACTERS = 200_000  # enough for several rows of the longest vectors in use
_SAMPLE_ROWS = 8
_LEAST_DIMENSIONS = 2
_LONGEST_NUMBER = 40  # characters


def check_not_vectors(start: str, name: PathLike) -> None:
    """Refuse a text whose first lines are each a word and a vector. `start` is the beginning of the text.

    The vectors must be of one length and hold negative fractions, which tells them from a code in numbers.
    """
    lines = start[:_SAMPLE_CHARACTERS].removeprefix("\ufeff").split("\n")
    if len(start) > _SAMPLE_CHARACTERS:
        lines.pop()  # the sample ends in the middle of this line
    lines = [line for line in lines if line.strip()]
    if lines and _HEADER.fullmatch(lines[0]):
        lines = lines[1:]
    rows = [line.split()[1:] for line in lines[:_SAMPLE_ROWS]]
    if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows) or len(rows[0]) < _LEAST_DIMENSIONS:
        return
    cells = [cell for row in rows for cell in row]
    if not all(len(cell) <= _LONGEST_NUMBER and _NUMBER.fullmatch(cell) for cell in cells):
        return
    if any(cell.startswith("-") and "." in cell for cell in cells):
        raise InputError(
            f"{name} holds word vectors (word2vec, fastText or GloVe), not text; "
            "give sentences instead, such as the corpus that the vectors were trained on"
        )
