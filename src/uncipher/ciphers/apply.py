"""Deciphering with a known key."""

import io
from functools import partial
from typing import NamedTuple

import numpy as np

from uncipher.ciphers import tableau
from uncipher.ciphers.key import Key, load_key
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.text.ciphertext import CLEAR, Ciphertext
from uncipher.text.decode import check_text
from uncipher.text.reading import Source, without_strays

UNKNOWN = "_"  # for a symbol that the key lacks


class Plain(NamedTuple):
    """Occurrence `i` reads as `letters[chosen[i]]`, or is left as it stands if that is negative."""

    letters: list[str]
    chosen: Ints


def apply(key: "PathLike | Key", text: str) -> str:
    """Decipher `text` with a key or a key file. A symbol that the key lacks comes out as `_`, a group as `<?>`."""
    key = load_key(key)
    if key.unit != "letters":
        return _apply_to_tokens(key, check_text(text))
    ciphertext = read_for(key, text)
    return "".join(ciphertext.written(*decipher(key, ciphertext)))


def read_for(key: Key, text: str) -> Ciphertext:
    """The text as symbols of a key for letters."""
    tabled = {symbol for table in key.tables or [key.table] for symbol in table}
    known = tabled or set(key.alphabet)
    letters = "".join(symbol for symbol in known if len(symbol) == 1 and key.symbols == "letters")
    ciphertext = Source(text, partial(_plainness, key.lang), letters).read(key.symbols)
    ciphertext = without_strays(ciphertext, known | set(key.alphabet)) if tabled else ciphertext.only(known)
    if not known & {name_in(key, symbol) for symbol in ciphertext.symbols}:
        raise InputError(f"the key has none of the text's symbols; its own are {' '.join(sorted(known)[:30])}")
    return ciphertext


def _apply_to_tokens(key: Key, text: str) -> str:
    from uncipher.ciphers.token_key import deciphered

    plaintext = "".join(deciphered(key, io.StringIO(text, None)))
    return plaintext if key.unit == "words" or text[-1] in "\r\n" else plaintext.removesuffix("\n")


def _plainness(lang: str, line: str) -> float:
    """By the model that `solve` would have tried first. It is loaded only for a text of several lines."""
    from uncipher.lm.model import bundled_names, load_model
    from uncipher.lm.score.quick_score import plainness

    return max(plainness(load_model(name), line) for name in {"en", lang} & set(bundled_names()))


def name_in(key: Key, symbol: str) -> str:
    """The key's name for a symbol: a number may be padded with zeros in one file and not in another."""
    if symbol in key.table or not (symbol.isascii() and symbol.isdigit()):
        return symbol
    return next((name for name in key.table if name.lstrip("0") == symbol.lstrip("0")), symbol)


def decipher(key: Key, ciphertext: Ciphertext) -> Plain:
    codes = ciphertext.codes
    if key.table:
        return Plain([key.table.get(name_in(key, symbol), UNKNOWN) for symbol in ciphertext.symbols], codes)
    places, enciphered = tableau.key_places(ciphertext, key.steps, key.restart), codes != CLEAR
    chosen = codes.astype(np.int64)
    if key.tables:
        letters = [table.get(symbol, UNKNOWN) for table in key.tables for symbol in ciphertext.symbols]
        chosen[enciphered] += places % len(key.tables) * len(ciphertext.symbols)
    else:
        letters = list(key.alphabet)
        cipher = tableau.numbers("".join(ciphertext.symbols), key.alphabet)[codes[enciphered]]
        chosen[enciphered] = tableau.decipher(key, cipher, places)
    return Plain(letters, np.where(codes < 0, codes, chosen))
