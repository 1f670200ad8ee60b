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
_LEAST_PUNCTUATION = 0.005  # the share of pieces that must end in a mark; in prose it is about a tenth
# A text with more attached marks than this for each mark that stands apart has prose mixed in. In tokenised text,
# abbreviations give about 0.03.
MIXED = 0.2
_MOST_PARTS = 4  # a group of a book code has up to four: volume, page, line and word


def split_piece(piece: str, split: str) -> list[str]:
    """Split one piece of text without spaces into tokens, by the rule `split`."""
    piece = unicodedata.normalize("NFC", piece)
    return [piece] if split == "spaces" else _PATTERNS[split].findall(piece.replace("’", "'"))


def choose_split(counted: Iterable[tuple[str, int]], code: bool) -> str:
    """Choose a rule from a text's pieces and their counts. `code` says that the text is a word code.

    A text whose punctuation stands apart is tokenised already, and is split only at its spaces.
    """
    total = attached = apart = parts = separators = 0
    for piece, count in counted:
        total += count
        if piece in _SEPARATORS:
            separators += count
        if piece.isalnum():
            parts += count
        elif _APART.fullmatch(piece):
            apart += count
        else:
            if _ATTACHED.search(piece):
                attached += count
            parts += count * len(_PATTERNS["marks"].findall(piece))
    if code and parts > _MOST_PARTS * total:
        return "marks"
    if code and (attached > 0.6 * total or 0.4 < separators / max(total, 1) < 0.55):
        return "commas"  # most groups end in a mark, or every other piece is a separator
    prose = attached > max(apart * (1 if code else MIXED), _LEAST_PUNCTUATION * total)
    if not prose:
        return "spaces"
    return "clear" if code else "words"
