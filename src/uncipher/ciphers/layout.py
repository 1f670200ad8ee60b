"""For enciphering: a plaintext as letters, and the cipher symbols set out as people write them."""

import re
import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.stage import Setting
from uncipher.core.arrays import Array, Ints
from uncipher.core.errors import InputError
from uncipher.core.setup import log
from uncipher.text.alphabet import Alphabet, capital, is_letter, small
from uncipher.text.characters import Characters
from uncipher.text.ciphertext import CLEAR, Ciphertext
from uncipher.text.languages import languages
from uncipher.text.reading import NUMBER_FORMATS

_GROUP = 5
_GROUPS_A_LINE = 12
_SYMBOLS_A_LINE = 20
_LISTED = 30  # characters that a warning names


class Plaintext(NamedTuple):
    text: Ciphertext  # read as letters; those that the alphabet lacks are in clear
    letters: Ints  # the enciphered ones, numbered along the alphabet


def folded(text: str, alphabet: str, lang: str) -> str:
    """With accented letters as the alphabet writes them, since left as they are they would show through."""
    rules = Alphabet(alphabet, languages()[lang].spell if lang in languages() else None)
    text, folds = unicodedata.normalize("NFC", text).removeprefix("\ufeff"), {}
    for letter in set(text):
        if is_letter(letter) and small(letter) not in rules.codes and (fold := rules.fold(letter).strip()):
            folds[ord(letter)] = fold if letter == letter.lower() else in_capitals(fold)
    return text.translate(folds)


def read_plaintext(text: str, alphabet: str, lang: str) -> Plaintext:
    whole = Characters(folded(text, alphabet, lang), False, alphabet).read("letters").only(set(alphabet))
    if not whole.symbols:
        raise InputError(f"the text has no letter of the alphabet {alphabet}")
    return Plaintext(whole, letter_numbers("".join(whole.symbols), alphabet)[whole.codes[whole.codes != CLEAR]])


def letter_numbers(word: str, alphabet: str) -> Ints:
    return np.array([alphabet.index(letter) for letter in word], np.int64)


def in_capitals(word: str) -> str:
    return "".join(map(capital, word))


def set_out(plain: Ciphertext, names: list[str], chosen: Ints, format: str, setting: Setting, spaced: bool) -> str:
    """The ciphertext in which the `i`th enciphered letter is `names[chosen[i]]`.

    If `spaced`, it has the plaintext's word breaks. Digits and foreign letters stay in clear, unless the user asked for
    bare groups of letters.
    """
    enciphered = plain.codes != CLEAR
    if others := list(dict.fromkeys(plain.pieces[plain.slots[~enciphered]])):
        log.warning(f"not enciphered, as the key's alphabet lacks them: {' '.join(others[:_LISTED])}")
    if format == "letters" and spaced:
        every = plain.codes.astype(np.int64)
        every[enciphered] = chosen
        return "".join(plain.written(names, every))
    clear = _left_in_clear(plain)
    if format == "letters":
        symbols = np.array(list(map(in_capitals, names)), object)[chosen]
        if clear and setting.word_breaks is False:
            log.warning(f"left out, as groups hold only letters: {' '.join(list(clear.values())[:_LISTED])}")
            clear = {}
        run = "".join(np.insert(symbols, list(clear), [text.replace(" ", "") for text in clear.values()]))
        return _wrapped([run[i : i + _GROUP] for i in range(0, len(run), _GROUP)], " ", _GROUPS_A_LINE)
    # Digits would be taken for symbols, so they go in the tag that historians' transcriptions have for clear text.
    code = setting.lang.upper() if re.fullmatch("[a-z]{2,3}", setting.lang) else "UND"
    tags = np.array([f"<CLEARTEXT {code} {text}>" for text in clear.values()], object)
    tokens: Array = np.insert(np.array(names, object)[chosen], list(clear), tags)
    separator = " " if format in (*NUMBER_FORMATS, "names") else ""
    if not spaced:
        return _wrapped(list(tokens), separator, _SYMBOLS_A_LINE)
    starts = np.insert(replace(plain, word_breaks=True).word_starts[enciphered], list(clear), False)
    return (" / " if separator else " ").join(map(separator.join, np.split(tokens, np.flatnonzero(starts)))) + "\n"


def _left_in_clear(plain: Ciphertext) -> dict[int, str]:
    """The numbers and foreign words of a plaintext, by how many enciphered letters stand before them."""
    slots = plain.slots[plain.codes != CLEAR]
    between = np.ones(len(plain.pieces), bool)
    between[slots] = False
    kept = {piece for piece in set(plain.pieces[between]) if piece[:1].isalnum()}
    if not kept:
        return {}
    found = np.flatnonzero(between)[[piece in kept for piece in plain.pieces[between]]]
    before = np.searchsorted(slots, found)
    return {
        int(np.searchsorted(slots, run[0])): " ".join(
            "".join(plain.pieces[run[0] : run[-1] + 1]).replace("<", " ").replace(">", " ").split()
        )
        for run in np.split(found, np.flatnonzero(np.diff(before)) + 1)
    }


def _wrapped(items: list[str], separator: str, width: int) -> str:
    return "".join(separator.join(items[i : i + width]) + "\n" for i in range(0, len(items), width))
