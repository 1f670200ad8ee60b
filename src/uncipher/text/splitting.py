"""How the pieces between a text's spaces become tokens: the words of a corpus, or the groups of a code."""

import unicodedata
from collections.abc import Iterable

import regex

# `spaces` takes each piece as it stands. `words` sets punctuation apart. `marks` drops it, as a separator.
SPLITS = ("spaces", "words", "marks")
NO_READING = "<?>"
_PATTERNS = {
    "words": regex.compile(r"[\w\p{N}]+|\S"),
    "marks": regex.compile(r"[\w\p{N}]+"),
}
_ATTACHED = regex.compile(r"[^\p{Terminal_Punctuation}]\p{Terminal_Punctuation}+[\p{Pf}\p{Pe}\"']*$")
_APART = regex.compile(r"\p{Terminal_Punctuation}+")
_SEPARATORS = frozenset(",;|/-")
_LEAST_PUNCTUATION = 0.005  # of the pieces; prose has a tenth
_MOST_PARTS = 4  # a group of a book code has up to four: volume, page, line and word


def split_piece(piece: str, split: str) -> list[str]:
    piece = unicodedata.normalize("NFC", piece)
    return [piece] if split == "spaces" else _PATTERNS[split].findall(piece)


def choose_split(counted: Iterable[tuple[str, int]], code: bool) -> str:
    """From a text's pieces and their counts. One whose punctuation stands apart is tokenised already."""
    total = attached = apart = parts = bars = 0
    for piece, count in counted:
        total += count
        bars += count * (piece in _SEPARATORS)
        if piece.isalnum():
            parts += count
        elif _APART.fullmatch(piece):
            apart += count
        else:
            attached += count * bool(_ATTACHED.search(piece))
            parts += count * len(_PATTERNS["marks"].findall(piece))
    if code and (attached > 0.6 * total or 0.4 < bars / max(total, 1) < 0.55 or parts > _MOST_PARTS * total):
        return "marks"
    return "words" if attached > max(apart, _LEAST_PUNCTUATION * total) else "spaces"
