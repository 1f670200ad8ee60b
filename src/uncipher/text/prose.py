"""Splitting running text into tokens for translation, and joining tokens into running text again.

A piece is whatever stands between two spaces.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from uncipher.text.splitting import MIXED

_WORD = r"(?:(?![\p{Han}\p{Hiragana}])[\w\p{N}]|(?<=\p{L})'(?=\p{L}))+"
_TOKEN = regex.compile(rf"\.{{2,}}|{_WORD}|\X")  # a script without spaces has a token for each character
# A number, an address, a path or the like is one token, but for the punctuation around it.
_AROUND = regex.compile(r"([\p{Ps}\p{Pi}\"'¿¡—]*)(.*?)([\p{Terminal_Punctuation}\p{Pe}\p{Pf}\"'…—]*)")
_TECHNICAL = regex.compile(r"(?!.*[\p{Han}\p{Hiragana}—]).*(?:\d|[@\\/_#=]\w|\w\w\.\p{Ll}\w)")
_LONGEST_PIECE = 2000
_TRANSLATED_MARKS = regex.compile(r"[,，、،¿¡\p{Sentence_Terminal}-]")
_ELLIPSIS = regex.compile(r"\.{2,}|…")
# Where to split a word that has an apostrophe, by `Style.elides`.
_APOSTROPHES = {
    True: regex.compile(r"(?<=\p{L}')(?=\p{L})"),
    False: regex.compile(r"(?<=\p{L})(?='(?!\p{Lu}\p{Ll})\p{L})"),
}
_CURLY = regex.compile(r"(?<=\p{L})’")
_STOP_APART, _STOP_ATTACHED = regex.compile(r"[.,]"), regex.compile(r".*\p{L}[.,?!]\W*")
_MARK_APART = regex.compile(r"[\p{Terminal_Punctuation}¿¡]")
_CLOSING = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}%…]+|'\p{L}+")
_OPENING = regex.compile(r"[\p{Ps}\p{Pi}\p{Sc}¿¡#]|\p{L}+'")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uffef]")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}")
_QUOTING = frozenset(':"“«„¿¡')


class Style(NamedTuple):
    """How a corpus writes its language."""

    elides: bool = False  # an apostrophe belongs to the word before it, as in l'eau, and not after, as in it's
    spaced: tuple[str, ...] = ()  # marks that have a space where one wouldn't expect it, as French has before ?
    elisions_apart: bool = False  # its tokenised text has "l' eau"


def is_tokenised(counts: Mapping[str, int]) -> bool:
    """Judge from the counts of a text's pieces whether its punctuation has been set apart already.

    Commas and full stops decide, because some languages put a space before other marks even in prose.
    """
    apart, attached = (_total(counts, form) for form in (_STOP_APART, _STOP_ATTACHED))
    if apart or attached:
        return attached < MIXED * apart
    return _total(counts, _MARK_APART) > 0 and all(piece == piece.lower() for piece in counts)


def _total(counts: Mapping[str, int], form: regex.Pattern[str]) -> int:
    return sum(count for piece, count in counts.items() if form.fullmatch(piece))


def find_style(counts: Mapping[str, int], tokenised: bool) -> Style:
    """Learn a corpus's habits with apostrophes and spaces from the counts of its pieces."""
    votes = 0  # positive if apostrophes go with the word before them
    marks = Counter[str]()  # how much more often each character stands alone than at the edge of a piece
    for piece, count in counts.items():
        if piece.isalnum():
            continue
        head, apostrophe, tail = _CURLY.sub("'", piece.lower()).partition("'")
        if apostrophe and head.isalpha() and (tail.isalpha() or not tail):
            # The apostrophe goes with the side that isn't a word by itself: `l'` in l'eau, and `'s` in it's.
            tail_is_word = counts.get(tail, 0) > max(counts.get(head, 0), count / 10)
            votes += count if tail_is_word or not tail else -count
        for mark in {piece[0], piece[-1]}:
            marks[mark] += count if piece == mark else -count
    spaced = () if tokenised else tuple(sorted(mark for mark, lead in marks.items() if lead > 0 and mark in "?!:;"))
    return Style(votes > 0, spaced, tokenised and votes > 0 and _elisions_apart(counts))


def _elisions_apart(counts: Mapping[str, int]) -> bool:
    """Whether more apostrophes end a piece, as in `l' eau`, than stand inside one."""
    return sum(count if piece.endswith("'") else -count for piece, count in counts.items() if "'" in piece[1:]) > 0


def tokens_of(piece: str, tokenised: bool, style: Style) -> list[str]:
    """Split one piece into tokens. An apostrophe goes with the word before or after it, as the style says."""
    if piece.isascii() and piece.isalnum():
        return [piece]
    piece = _CURLY.sub("'", unicodedata.normalize("NFC", piece)).replace("\u00ad", "")
    around = None if tokenised or len(piece) > _LONGEST_PIECE else _AROUND.fullmatch(piece)
    if around and _TECHNICAL.match(around[2]):
        return [*_TOKEN.findall(around[1]), around[2], *_TOKEN.findall(around[3])]
    words = [piece] if tokenised and piece else _TOKEN.findall(piece)
    return [part for word in words for part in _APOSTROPHES[style.elides].split(word)]


def is_layout(token: str) -> bool:
    """Whether a token is a bracket, quote, dash or symbol, which stays where it is.

    Commas, hyphens and the marks that end a sentence are translated like words.
    """
    return not any(map(str.isalnum, token)) and not _TRANSLATED_MARKS.fullmatch(token)


def ends_sentence(token: str) -> bool:
    return bool(_SENTENCE_END.fullmatch(token))


def names_among(tokens: Sequence[str]) -> list[bool]:
    """Mark the tokens that have a capital which the start of a sentence doesn't explain.

    In a title, or in a line of capitals, no token is marked.
    """
    words = [token for token in tokens if token.isalpha()]
    if "".join(words).isupper() or (len(words) > 4 and sum(word[0].isupper() for word in words) > 0.7 * len(words)):
        return [False] * len(tokens)
    named, start = [], True
    for token in tokens:
        named.append(not start and len(token) > 1 and token[0].isupper())
        opens = ends_sentence(token) or token in _QUOTING or bool(_ELLIPSIS.fullmatch(token))
        start = opens or (start and not token[0].isalnum())
    return named


def joined(tokens: Iterable[str], tokenised: bool, style: Style, glue: Mapping[int, tuple[bool, bool]] = {}) -> str:
    """Join tokens into text. In tokenised text, only the apostrophes are closed up again.

    `glue` says, for some positions, whether the token has no space on its left and on its right.
    """
    written: list[str] = []
    space, last = False, ""
    for place, token in enumerate(tokens):
        left = right = False
        if tokenised:
            left = token[0] == "'" and token[1:].isalpha() and last[-1:].isalpha()
            right = style.elides and not style.elisions_apart and token[-1] == "'" and token[:-1].isalpha()
        elif place in glue and token not in ":;":
            left, right = glue[place]
        elif not token.isalnum() and token not in style.spaced:
            left, right = (bool(form.fullmatch(token)) or token == "-" for form in (_CLOSING, _OPENING))
        if not tokenised and not token.isascii() and _UNSPACED.match(token):
            left = right = True
        if space and not left:
            written.append(" ")
        written.append(token)
        space, last = not right, token
    return "".join(written)


def capitalised(tokens: Sequence[str]) -> list[str]:
    """Return the tokens with a capital at the start of each sentence. An address stays as it is."""
    result, start = [], True
    for token in tokens:
        result.append(
            token[0].title() + token[1:] if start and token.strip("'").isalpha() and token.islower() else token
        )
        start = ends_sentence(token) or (start and not token[0].isalnum())
    return result
