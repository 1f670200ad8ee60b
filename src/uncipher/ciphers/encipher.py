"""Making ciphers, to set puzzles and to test solvers. They hide nothing from anyone who has this library."""

import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uncipher.ciphers import tableau
from uncipher.ciphers.key import Key
from uncipher.ciphers.make import parse_key, random_key
from uncipher.ciphers.names import CIPHERS
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError, check_choice, check_whole
from uncipher.core.setup import log
from uncipher.text.alphabet import Alphabet, capital, is_letter, lowered, small
from uncipher.text.characters import Characters
from uncipher.text.ciphertext import CLEAR, Ciphertext
from uncipher.text.decode import check_text
from uncipher.text.languages import languages
from uncipher.text.reading import MAX_SYMBOLS

_GROUP = 5
_GROUPS_A_LINE = 12
_SYMBOLS_A_LINE = 20


class Enciphered(NamedTuple):
    ciphertext: str
    key: Key


def encipher(
    text: str,
    cipher: str | None = None,
    key: Key | str | None = None,
    *,
    form: str | None = None,
    lang: str = "en",
    alphabet: str | None = None,
    symbols: int | None = None,
    word_breaks: bool | None = None,
    seed: int | None = None,
) -> Enciphered:
    """Encipher under a Key, a key as people write it ("LEMON", "3"), or a random one.

    Layout, case and punctuation are kept, unless `word_breaks` is false. A homophonic cipher is written as
    numbers, `symbols` different ones, without word breaks unless `word_breaks` is true.
    """
    check_text(text)
    check_whole("the seed", seed, 0, 2**63 - 1)
    if isinstance(key, Key):
        if key.unit != "letters":
            raise InputError("the key is for a word code, or from `gan`; `encipher` takes keys for letters")
        if cipher not in (None, key.cipher):
            raise InputError(f"the key is for a {key.cipher} cipher, not {cipher}")
        lang = key.lang
    else:
        check_choice("the cipher", cipher, CIPHERS)
        if alphabet is None:
            check_choice("the language", lang, languages())
    letters = _alphabet(key, lang, alphabet)
    check_whole("the number of symbols", symbols, len(letters), MAX_SYMBOLS)
    plain = Characters(_folded(text, letters), False, letters.letters).read("letters")
    left = [letter for letter in plain.symbols if letter not in letters.codes]
    plain = plain.only(letters.codes)
    if not plain.symbols:
        raise InputError(f"the text has no letter of the alphabet {letters.letters}")
    if left:
        log.warning(f"not enciphered, as the key's alphabet lacks them: {' '.join(left[:30])}")
    random = np.random.default_rng(seed)
    enciphered = plain.codes != CLEAR
    codes = tableau.numbers("".join(plain.symbols), letters.letters)[plain.codes[enciphered]]
    if not isinstance(key, Key):
        blank = {"cipher": cipher, "form": form or "", "alphabet": letters.letters, "lang": lang}
        counts = np.bincount(codes, minlength=len(letters))
        key = random_key(blank, counts, symbols, random) if key is None else parse_key(blank, str(key))
    if word_breaks is None:
        word_breaks = key.symbols == "letters"
    if not word_breaks:
        key = replace(key, steps="letters", restart=False)
    places = tableau.key_places(plain, key.steps, key.restart)
    if key.table or key.tables:
        names, chosen = _substitute(key.tables or [key.table], letters.letters, codes, places, random)
    else:
        names, chosen = list(key.alphabet), tableau.encipher(key, codes, places)
    return Enciphered(_lay_out(plain, names, chosen, key.symbols, word_breaks), key)


def _alphabet(key: Key | str | None, lang: str, alphabet: str | None) -> Alphabet:
    known = languages()[lang if lang in languages() else "en"]
    if not isinstance(key, Key):
        return Alphabet(lowered(alphabet or known.letters), known.spell)
    meanings = (meaning for table in key.tables or [key.table] for meaning in table.values())
    tabled = [meaning for meaning in meanings if len(meaning) == 1 and not meaning.isspace()]
    return Alphabet("".join(dict.fromkeys([*known.letters, *tabled])) if tabled else key.alphabet, known.spell)


def _folded(text: str, alphabet: Alphabet) -> str:
    """With accented letters as the alphabet writes them, since left as they are they would show through."""
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff")
    folds = {c: alphabet.fold(c) for c in set(text) if is_letter(c) and small(c) not in alphabet.codes}
    return text.translate(
        {ord(c): fold if c == c.lower() else "".join(map(capital, fold)) for c, fold in folds.items() if fold.strip()}
    )


def _substitute(
    tables: list[dict[str, str]], alphabet: str, codes: Ints, places: Ints, random: np.random.Generator
) -> tuple[list[str], Ints]:
    """Draw a symbol for each letter from those that stand for it."""
    homophones: dict[tuple[int, str], list[str]] = {(i, letter): [] for i in range(len(tables)) for letter in alphabet}
    for i, table in enumerate(tables):
        for symbol, meaning in table.items():
            homophones.get((i, meaning), []).append(symbol)
    sizes = np.array(list(map(len, homophones.values())))
    cells = places % len(tables) * len(alphabet) + codes
    if not sizes[cells].all():
        raise InputError(f"the key has no symbol for the letter {alphabet[codes[sizes[cells].argmin()]]!r}")
    names = [symbol for symbols in homophones.values() for symbol in symbols]
    return names, (np.cumsum(sizes) - sizes)[cells] + random.integers(sizes[cells])


def _lay_out(plain: Ciphertext, names: list[str], chosen: Ints, format: str, word_breaks: bool) -> str:
    enciphered = plain.codes != CLEAR
    if format == "letters" and word_breaks:
        every = plain.codes.astype(np.int64)
        every[enciphered] = chosen
        return "".join(plain.written(names, every))
    if format == "letters":
        run = np.array(["".join(map(capital, name)) for name in names], object)[chosen]
        return _wrapped(["".join(run[i : i + _GROUP]) for i in range(0, len(run), _GROUP)], " ", _GROUPS_A_LINE)
    tokens = np.array(names, object)[chosen]
    separator = " " if format in ("numbers", "names", "pairs", "triples") else ""
    if not word_breaks:
        return _wrapped(list(tokens), separator, _SYMBOLS_A_LINE)
    words = np.split(tokens, np.flatnonzero(replace(plain, word_breaks=True).word_starts[enciphered]))
    return (" / " if separator else " ").join(map(separator.join, words)) + "\n"


def _wrapped(items: list[str], separator: str, width: int) -> str:
    return "".join(separator.join(items[i : i + width]) + "\n" for i in range(0, len(items), width))
