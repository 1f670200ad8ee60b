"""Ciphers whose symbols are written with several characters.

    numbers          parted by spaces, commas, semicolons, dots or dashes
    pairs, triples   digits run together
    names            anything parted by spaces, such as `zzz`, `c.` or `S001`

A slash or a bar marks a word break, and a question mark on its own an unreadable sign.
"""

import re
import unicodedata
from collections import Counter

from uncipher.text.ciphertext import (
    JOINED,
    LINE_END,
    LONGEST_MEAN_WORD,
    SPACE,
    UNREADABLE,
    Ciphertext,
    Role,
    assemble,
    numbered,
)
from uncipher.text.spans import PASSAGE

WIDTHS = {"pairs": 2, "triples": 3}
_WORD_MARKS = "/|"
_CLEAR_WORD = r"(?<!\w)[^\W\d_]{2,}(?:[\s'’]+[^\W\d_]+)*(?!\w)"  # or a run of them
_NUMBER = r"[0-9]+|(?<![0-9?])\?"


def is_numeric(text: str) -> bool:
    """Whether a text is numbers and what parts them, with perhaps a few words in clear. A grid of signs isn't."""
    numbers = len(re.findall(r"\d+", text))
    text, words = re.subn(_CLEAR_WORD, " ", text)
    if not numbers or 2 * words > numbers or re.search(rf"[^\d\s,;:.\-–—_/|?!'\"()\[\]{{}}…{PASSAGE}]", text):
        return False
    runs = Counter(re.findall(r"\D+", re.sub(r"\s", " ", _tidy(text[:5000]).strip())))
    return 2 * max(runs.values(), default=0) >= runs.total() - 2 - 2 * words


def _tidy(text: str) -> str:
    """With ASCII digits, and without the `.0` that a spreadsheet may put on every number."""
    if not text.isascii():
        text = text.translate({ord(digit): str(int(digit)) for digit in set(text) if digit.isdecimal()})
    return text if re.search(r"(?<![0-9.])[0-9]++(?!\.0(?![0-9.]))", text) else text.replace(".0", "")


def read_numbers(text: str, format: str) -> Ciphertext:
    text = _tidy(text)
    if format in WIDTHS:
        width = WIDTHS[format]
        if any(len(run) % width for run in re.findall("[0-9]+", text)):  # groups and lines cut across symbols
            text = re.sub(r"(?<=[0-9])\s+(?=[0-9])", "", text)
        pieces = re.split(rf"([0-9]{{{width}}}|\?)", text)
    else:
        pieces = re.split(f"({_NUMBER})", text)
    names = {piece: piece.lstrip("0") or "0" for piece in set(pieces[1::2])}
    if len(set(names.values())) < len(names):  # 7 and 07 both occur, so the zeros aren't padding
        names = {piece: piece for piece in names}
    return _assemble(format, pieces, names)


def read_names(text: str) -> Ciphertext:
    pieces = re.split(rf"((?![{_WORD_MARKS}](?!\S))[^\s{PASSAGE}]+)", unicodedata.normalize("NFC", text))
    return _assemble("names", pieces, {piece: piece for piece in set(pieces[1::2])})


def _assemble(format: str, pieces: list[str], names: dict[str, str]) -> Ciphertext:
    """`pieces` has symbols at its odd places, and what parts them at the even ones."""
    gaps = Counter(pieces[2:-1:2])
    usual = next((gap for gap, _ in gaps.most_common() if not _line_ends(gap)), "")
    separator = usual.strip()
    marked = {gap for gap in gaps if set(gap.replace(separator, "", 1)) & set(_WORD_MARKS)}
    breaks = marked or _wider_gaps(pieces, gaps, usual)
    line_end = LINE_END if breaks and not any(map(_line_ends, marked)) else JOINED

    def kept_of(gap: str) -> str:
        return "".join(part for part in gap if part in ".,;:!'\r\n\f" and part not in separator)

    def spaced(kept: str) -> str:
        return kept if kept[-1:].isspace() else f"{kept} "

    def role(piece: str) -> Role:
        if piece in names:
            return Role(text=piece, unreadable=True) if piece == UNREADABLE else Role(names[piece])
        if clear := re.search(rf"(?:[^\W\d_]|{PASSAGE})(?:.*(?:[^\W\d_]|{PASSAGE}))?", piece, re.DOTALL):
            before, after = (kept_of(side) for side in (piece[: clear.start()], piece[clear.end() :]))
            return Role(text=spaced(before) + clear[0] + spaced(after), gap=SPACE)
        kept = kept_of(piece)
        if piece in breaks:
            return Role(text=spaced(kept), gap=SPACE)
        return Role(text=kept, gap=line_end if _line_ends(piece) else JOINED)

    ciphertext = assemble(format, *numbered(pieces), role)
    ciphertext.pieces[0] = ciphertext.pieces[0].lstrip(" ")
    ciphertext.pieces[-1] = ciphertext.pieces[-1].rstrip(" ")
    return ciphertext


def _line_ends(gap: str) -> bool:
    return "\n" in gap or "\r" in gap


def _wider_gaps(pieces: list[str], gaps: Counter[str], usual: str) -> set[str]:
    """The gaps that part words by their spacing, as in `8-5 23-15` or `8 5  23 15`, if any do."""
    for cells in (
        zip(pieces[1::2], pieces[2:-1:2], strict=False),
        zip(pieces[3::2], pieces[2:-1:2], strict=True),
    ):
        if usual.isspace() and len({len(symbol) + len(gap) for symbol, gap in cells if not _line_ends(gap)}) == 1:
            return set()  # the spaces pad columns
    separator = usual.strip()
    wider = {
        gap
        for gap in gaps
        if not _line_ends(gap)
        and sum(map(str.isspace, gap)) > len(usual) - len(separator)
        and not (separator and separator in gap)
    }
    return wider if LONGEST_MEAN_WORD * sum(gaps[gap] for gap in wider) >= gaps.total() else set()
