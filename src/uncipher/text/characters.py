"""Ciphers whose symbols are single characters, as a reader sees them: an emoji or an accented letter is one.

The formats differ in what is left as it stands.

    letters      all but letters; `a` and `A` are one symbol
    glyphs       spaces and the punctuation of prose
    signs        spaces
    characters   only line ends
"""

import unicodedata
from collections import Counter
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
import regex

from uncipher.text.alphabet import APOSTROPHES, is_letter, small
from uncipher.text.ciphertext import (
    APOSTROPHE,
    HYPHEN,
    JOINED,
    LINE_END,
    SPACE,
    UNREADABLE,
    Ciphertext,
    Role,
    assemble,
    numbered,
    numbered_characters,
)
from uncipher.text.spans import PASSAGE

_PUNCTUATION = frozenset('.,;:!?"“”„«»()[]-‐‑–—…¡¿' + APOSTROPHES)
_UNLIKE_PROSE = regex.compile(r"\p{Ll}\p{Lu}|\p{L}[^\p{L}\p{M}\s'’‘`´_{}\0-](?=\S)(?![\"”’')\]-])")
_FEW_KINDS = 500  # of character
_SMUDGE = "\0"  # stands in for a question mark that means an unreadable sign; no text holds it


class Characters:
    def __init__(self, text: str, transcription: bool, alphabet: str) -> None:
        if UNREADABLE in text and transcription:
            text = text.replace(UNREADABLE, _SMUDGE)
        self._text, self._alphabet = text, frozenset(alphabet)
        # Where an alphabet has vowel signs for letters, as Devanagari has, they don't join the letter before.
        marks = "".join(letter for letter in alphabet if unicodedata.category(letter)[0] == "M")
        if marks:
            self._kinds, self._kind = numbered(regex.findall(r"(?s)\r\n|.", unicodedata.normalize("NFC", text)))
        elif len(distinct := set(text)) <= _FEW_KINDS and "\r" not in distinct and all(map(_stands_alone, distinct)):
            self._kinds, self._kind = numbered_characters(text)
        else:
            self._kinds, self._kind = numbered(regex.findall(r"\X", text))

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each visible character occurs, in composed form."""
        counts: Counter[str] = Counter()
        for piece, count in zip(self._kinds, np.bincount(self._kind).tolist(), strict=True):
            if not _is_blank(piece):
                counts[_composed(piece)] += count
        return counts

    @cached_property
    def letter_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for character, count in self.counts.items():
            if is_letter(character[0]) or character in self._alphabet:
                counts[small(character)] += count
        return counts

    def looks_like_prose(self) -> bool:
        """Whether capitals, digits and punctuation stand where prose has them, and so are not symbols."""
        sample = "".join("a" if c in self._alphabet and not c.isalpha() else c for c in self._text[:5000])
        odd, letters = _UNLIKE_PROSE.findall(sample), sum(map(str.isalpha, sample))
        return 2 * self.letter_counts.total() > self.counts.total() and len(odd) <= 1 + letters / 25

    def read(self, format: str) -> Ciphertext:
        capitals = bool(self.letter_counts) and not any(character.islower() for character in self.counts)

        def role(piece: str) -> Role:
            name = _composed(piece)
            if piece == _SMUDGE:
                return Role(capital=capitals, text=UNREADABLE, unreadable=True)
            if format == "characters" and piece == " ":
                return Role(piece, capitals)
            if _is_blank(piece) or (format == "glyphs" and piece in _PUNCTUATION):
                return Role(text=piece, gap=_gap(piece))
            if format != "letters":
                return Role(name, capitals)
            if is_letter(name[0]) or name in self._alphabet:
                return Role(small(name), name != name.lower() or (capitals and not name.isalpha()), piece)
            return Role(text=piece, gap=_gap(piece))

        ciphertext = assemble(format, self._kinds, self._kind, role)
        *lines, _ = self._text.strip("\r\n").splitlines() or [""]
        widths = set(map(len, lines))
        return replace(ciphertext, broken_words=len(lines) >= 3 and len(widths) == 1 and min(widths) >= 20)


@lru_cache(4096)
def _stands_alone(character: str) -> bool:
    """Whether a code point is a whole character wherever it stands, as a combining accent or half a flag is not."""
    return len(regex.findall(r"\X", f"a{character}{character}a")) == 4


def _composed(piece: str) -> str:
    return unicodedata.normalize("NFC", piece).replace("\ufe0f", "") or piece  # with or without emoji style


def _is_blank(piece: str) -> bool:
    return piece.isspace() or piece[0] == PASSAGE or all(unicodedata.category(part) == "Cf" for part in piece)


def _gap(piece: str) -> int:
    if piece in APOSTROPHES:
        return APOSTROPHE
    if unicodedata.category(piece[0]) == "Cf":
        return JOINED
    if piece[0] in "\r\n\f":
        return LINE_END
    return HYPHEN if piece in "-‐‑" else SPACE
