"""Base64 of UTF-8 text. It has no key. The URL-safe alphabet, missing padding and wrapped lines are all read."""

import base64
import codecs
import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from uncipher.ciphers.stage import NO_LINK, Cipher, Deciphered, Setting
from uncipher.core.errors import MisfitError
from uncipher.text.alphabet import code_points
from uncipher.text.ciphertext import Ciphertext, numbered_characters
from uncipher.text.reading import Source

_SIGN = re.compile("[A-Za-z0-9+/_=-]")
_START = 4000  # characters
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]")


@dataclass(frozen=True, kw_only=True)
class Base64(Cipher):
    symbols: str = "signs"

    name = "base64"

    def describe(self, lang: str) -> str:
        return "Base64"

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        return None

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        return cls() if printed.lower() == "base64" else None

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        return cls()

    def encipher(self, plaintext: str, setting: Setting, random: np.random.Generator) -> str:
        return base64.b64encode(plaintext.encode(errors="replace")).decode() + "\n"

    def read(self, source: Source) -> Ciphertext:
        """The blanks among and after the signs only set them out, so they are no part of the plaintext."""
        if len(source.text) > _START:  # most texts show at once that they are something else
            _decoded(_signs(source.sample("signs", _START)[0]), whole=False)
        ciphertext = source.read("signs")
        if stray := next((sign for sign in ciphertext.symbols if not _SIGN.fullmatch(sign)), None):
            raise MisfitError(f"the text isn't Base64: it has {stray!r}")
        if not len(ciphertext) or ciphertext.codes.min() < 0:
            raise MisfitError("the text isn't Base64, or has signs that can't be read")
        pieces, slots = ciphertext.pieces.copy(), ciphertext.slots
        between = np.setdiff1d(np.arange(slots[0], slots[-1]), slots, assume_unique=True)
        pieces[between] = np.array([piece.strip() for piece in pieces[between]], object)
        if not "".join(pieces[slots[-1] + 1 :]).strip():
            pieces[slots[-1] + 1 :] = ""
        return replace(ciphertext, pieces=pieces)

    def decipher(self, ciphertext: Ciphertext) -> Deciphered:
        """Each character is written at the sign in which its first byte starts."""
        text = _decoded(_signs(ciphertext), whole=True)
        sizes = np.searchsorted([0x80, 0x800, 0x10000], code_points(text), "right") + 1  # in bytes
        ends = np.cumsum(sizes)
        first, last = (ends - sizes) * 8 // 6, (ends * 8 - 1) // 6
        characters, codes = numbered_characters(text)
        chosen = np.full(len(ciphertext), len(characters))
        chosen[first] = codes
        spread = (first[:, None] + np.arange((last - first).max() + 1)).astype(np.int32)
        sources = np.full((len(ciphertext), spread.shape[1]), NO_LINK, np.int32)
        sources[first] = np.where(spread <= last[:, None], spread, NO_LINK)
        return Deciphered([*characters, ""], chosen, np.zeros((len(ciphertext), 0), np.int32), sources, cased=True)

    def entry_names(self, ciphertext: Ciphertext) -> list[str]:
        return []


def _signs(ciphertext: Ciphertext) -> str:
    return "".join(np.array([*ciphertext.symbols, "?"], object)[ciphertext.codes]).rstrip("=")


def _decoded(signs: str, whole: bool) -> str:
    """The text that some signs stand for. Unless they are the `whole`, they may stop within a character."""
    padded = signs + "=" * (-len(signs) % 4) if whole else signs[: len(signs) // 4 * 4]
    try:
        data = base64.b64decode(padded, altchars="-_", validate=True)
    except ValueError as error:
        raise MisfitError(f"the text isn't Base64: {str(error).lower()}") from error
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(data, final=whole)
    except UnicodeError as error:
        raise MisfitError("the text is Base64 of bytes that aren't UTF-8 text") from error
    if _CONTROL.search(text) or (whole and not text.strip()):
        raise MisfitError("the text is Base64 of bytes that aren't text")
    return text
