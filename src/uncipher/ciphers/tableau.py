"""Ciphers that turn on an alphabet: shift, affine, Vigenère, Beaufort, Porta, autokey and Quagmire.

All are one thing. A tableau has a row for each key letter, and the row deciphers: `plain = tableau[row, datum]`.
The datum is the cipher letter, except for autokey, where it sums up the column so far. Letters are numbers
here, in the order of the key's alphabet.
"""

import math

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.keywords import keyed
from uncipher.core.arrays import Ints
from uncipher.text.ciphertext import CLEAR, Ciphertext

# plain = a * cipher + b * key
_SIGNS = {"standard": (1, -1), "variant": (1, 1), "beaufort": (-1, 1)}


def numbers(word: str, alphabet: str) -> Ints:
    return np.array([alphabet.index(letter) for letter in word], np.int64)


def multipliers(size: int) -> list[int]:
    return [a for a in range(1, size) if math.gcd(a, size) == 1]


def tableau(cipher: str, form: str, size: int) -> Ints:
    """For `affine`, the rows go through all shifts for each of the `multipliers` in turn."""
    row, datum = np.ogrid[:size, :size]
    if cipher == "affine":
        return np.concatenate([pow(a, -1, size) * (datum - row) % size for a in multipliers(size)])
    if cipher == "porta":
        half = size // 2
        return np.where(datum < half, (datum + row // 2) % half + half, (datum - row // 2) % half)
    if cipher == "autokey":
        return np.hstack([(datum + row) % size, (datum - row) % size])
    a, b = _SIGNS["beaufort" if cipher == "beaufort" else form or "standard"]
    return (a * datum + b * row) % size


def slide_tableau(plain_order: Ints, cipher_order: Ints) -> Ints:
    """Quagmire: in row `r` the cipher alphabet has been slid `r` places along the plain one."""
    size = len(plain_order)
    return plain_order[(np.argsort(cipher_order) - np.arange(size)[:, None]) % size]


def key_places(ciphertext: Ciphertext, steps: str, restart: bool) -> Ints:
    """For each enciphered letter, how far the key has moved on."""
    slots = ciphertext.slots[ciphertext.codes != CLEAR]
    if steps == "letters" and not restart:
        return np.arange(len(slots))
    starts = ciphertext.page_starts()[: None if restart else 1]
    start = starts[np.searchsorted(starts, slots, "right") - 1]
    if steps == "letters":
        return np.arange(len(slots)) - np.searchsorted(slots, start)
    if steps == "crlf":
        line_ends = np.cumsum((ciphertext.pieces == "\n") | (ciphertext.pieces == "\r\n"))
        return slots - start + line_ends[slots] - line_ends[start]
    return slots - start


def autokey_data(letters: Ints, places: Ints, period: int, form: str, size: int) -> Ints:
    """Each plain letter is a running sum down its column, plus or minus the primer's letter."""
    a, b = _SIGNS[form]
    data = []
    for page in _pages(letters, places):
        grid = np.resize(page, (-(-len(page) // period), period))
        sign = b ** np.arange(len(grid))[:, None]
        data.append((sign * np.cumsum(a * sign * grid, 0) % size + size * (b * sign < 0)).ravel()[: len(page)])
    return np.concatenate(data)


def _pages(letters: Ints, places: Ints) -> list[Ints]:
    return np.split(letters, np.flatnonzero(places == 0)[1:])


def _table_and_rows(key: Key) -> tuple[Ints, Ints]:
    size = len(key.alphabet)
    if key.cipher in ("shift", "affine"):
        inverse = pow(key.multiplier, -1, size)
        return (inverse * (np.arange(size) - key.shift % size) % size)[None], np.zeros(1, np.int64)
    rows = numbers(key.keyword, key.alphabet)
    if key.cipher != "quagmire":
        return tableau(key.cipher, key.form, size), rows
    plain = keyed(key.plain_keyword, key.alphabet)
    cipher = plain if key.form == "III" else keyed(key.cipher_keyword, key.alphabet)
    slides = numbers(key.keyword, cipher) - plain.index(key.under or key.alphabet[0])
    return slide_tableau(numbers(plain, key.alphabet), numbers(cipher, key.alphabet)), slides % size


def decipher(key: Key, letters: Ints, places: Ints) -> Ints:
    table, rows = _table_and_rows(key)
    if key.cipher == "autokey":
        letters = autokey_data(letters, places, len(rows), key.form, len(key.alphabet))
    return table[rows[places % len(rows)], letters]


def encipher(key: Key, letters: Ints, places: Ints) -> Ints:
    table, rows = _table_and_rows(key)
    if key.cipher == "autokey":
        table = tableau("vigenere", key.form, len(key.alphabet))
        rows = np.concatenate([np.append(rows, page)[: len(page)] for page in _pages(letters, places)])
    else:
        rows = rows[places % len(rows)]
    return np.argsort(table, axis=1)[rows, letters]
