"""A key in one line, as people write it."""

from typing import TYPE_CHECKING

from uncipher.ciphers.keywords import find_keyword
from uncipher.text.alphabet import LATIN, capital
from uncipher.text.languages import languages

if TYPE_CHECKING:
    from uncipher.ciphers.key import Key

_TITLES = {"vigenere": "Vigenère", "beaufort": "Beaufort", "porta": "Porta", "autokey": "autokey"}
_FORMS = {"variant": "variant ", "beaufort": "Beaufort "}


def describe(key: "Key") -> str:
    if key.unit != "letters":
        period = f", period {len(key.tables)}" + ", anew on each line" * key.restart if key.tables else ""
        kind = "word code" if key.unit == "words" else f"cipher of {key.symbols}"
        return f"{key.cipher} {kind}{period}, {sum(map(len, key.tables or [key.table])):,} entries"
    size = len(key.alphabet)
    notes = [f"on the alphabet {key.alphabet}"] * (key.alphabet != LATIN and not (key.table or key.tables))
    notes += ["stepping on every character"] * (key.steps != "letters") + ["twice at a line end"] * (
        key.steps == "crlf"
    )
    notes += ["anew on each page"] * key.restart
    if key.cipher in ("shift", "affine"):
        multiplier, shift = key.multiplier % size, key.shift % size
        if multiplier == 1:
            head = f"shift {shift}" + {0: " (plain text)", 13 if size == 26 else 0.5: " (ROT13)"}.get(shift, "")
        else:
            head = f"affine {multiplier}x + {shift}" + " (Atbash)" * (multiplier == shift == size - 1)
    elif key.cipher in _TITLES:
        head = f"{_FORMS.get(key.form, '')}{_TITLES[key.cipher]}, keyword {_upper(key.keyword)}"
        digits = [key.alphabet.index(letter) for letter in key.keyword]
        if key.cipher == "vigenere" and key.form == "standard" and len(digits) > 2 and max(digits) <= 9:
            head += f" (Gronsfeld {''.join(map(str, digits))})"
    elif key.cipher == "quagmire":
        words = {"plain alphabet": key.plain_keyword, "cipher alphabet": key.cipher_keyword}
        words = {"alphabets": key.plain_keyword} if key.form == "III" else words
        head = f"Quagmire {key.form}, keyword {_upper(key.keyword)} under {_upper(key.under or key.alphabet[0])}"
        head += "".join(f", {name} keyed by {_upper(word)}" for name, word in words.items() if word)
    elif key.cipher == "periodic":
        head = f"periodic, period {len(key.tables)}: " + " | ".join(_pairs(key, table) for table in key.tables)
    else:
        head = f"{key.cipher}{_hidden_keyword(key)}: {_pairs(key, key.table)}"
    return ", ".join([head, *notes])


def _upper(word: str) -> str:
    return "".join(map(capital, word))


def _pairs(key: "Key", table: dict[str, str]) -> str:
    name = _upper if key.symbols == "letters" else str
    return " ".join(
        f"{name(symbol).replace(' ', '␣')}={letters.replace(' ', '␣')}" for symbol, letters in table.items()
    )


def _hidden_keyword(key: "Key") -> str:
    alphabet = languages()[key.lang].letters if key.lang in languages() else LATIN
    if key.cipher != "simple" or not {*key.table, *key.table.values()} <= set(alphabet):
        return ""
    inverse = {letter: symbol for symbol, letter in key.table.items()}
    found = {
        name: word
        for name, table in (("cipher", inverse), ("plain", key.table))
        if (word := find_keyword([table.get(letter) for letter in alphabet], alphabet))
    }
    name = min(found, key=lambda name: len(found[name]), default=None)
    return f", {name} alphabet keyed by {_upper(found[name])}" if name else ""
