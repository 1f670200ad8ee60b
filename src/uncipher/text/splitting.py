"""How the pieces between a text's spaces become tokens: the words of a corpus, or the groups of a code."""

import unicodedata
from collections.abc import Iterable

import regex

# `spaces` takes each piece as it stands. `words` sets punctuation apart, but for apostrophes inside a word; `letters`
# sets those apart too. For a code, `clear` sets apart the marks around a group, `commas` drops them, and `marks`
# parts groups at every mark.
CORPUS_SPLITS, CODE_SPLITS = ("spaces", "words", "letters"), ("spaces", "clear", "commas", "marks")
NO_READING = "<?>"
_RUN = r"[\w\p{N}]+"
_GROUP = rf"{_RUN}(?:[^\w\p{{N}}]{_RUN})*"
_PATTERNS = {
    "words": regex.compile(rf"{_RUN}(?:(?<=\p{{L}})'(?=\p{{L}}){_RUN})*|\S"),
    "letters": regex.compile(rf"{_RUN}|\S"),
    "clear": regex.compile(rf"{_GROUP}|\S"),
    "commas": regex.compile(_GROUP),
    "marks": regex.compile(_RUN),
}
_ATTACHED = regex.compile(r"[^\p{Terminal_Punctuation}]\p{Terminal_Punctuation}+[\p{Pf}\p{Pe}\"']*$")
_APART = regex.compile(r"\p{Terminal_Punctuation}+")
_SEPARATORS = frozenset(",;|/-")
_LEAST_PUNCTUATION = 0.005  # of the pieces; prose has a tenth
MIXED = 0.2  # attached marks for each that is apart; abbreviations make 0.03, and any more is prose mixed in
_MOST_PARTS = 4  # a group of a book code has up to four: volume, page, line and word


def split_piece(piece: str, split: str) -> list[str]:
    piece = unicodedata.normalize("NFC", piece)
    return [piece] if split == "spaces" else _PATTERNS[split].findall(piece.replace("’", "'"))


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
    if code and parts > _MOST_PARTS * total:
        return "marks"
    if code and (attached > 0.6 * total or 0.4 < bars / max(total, 1) < 0.55):
        return "commas"
    prose = attached > max(apart * (1 if code else MIXED), _LEAST_PUNCTUATION * total)
    return ("clear" if code else "words") if prose else "spaces"
