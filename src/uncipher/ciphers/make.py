"""Keys for enciphering: from the short form that people write, or at random."""

import re
from typing import Any

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.keywords import keyed
from uncipher.ciphers.names import KEYWORD_CIPHERS
from uncipher.ciphers.tableau import multipliers
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError

_WRITTEN = {
    "shift": "a number, a letter or rot13",
    "affine": "two numbers such as 5,8, or atbash",
    "homophonic": "a key file",
    "quagmire": "ALPHABET_KEYWORD,KEYWORD or, for form IV, PLAIN_KEYWORD,CIPHER_KEYWORD,KEYWORD",
}
_SHORTEST_KEYWORD, _LONGEST_KEYWORD = 5, 10


def parse_key(blank: dict[str, Any], written: str) -> Key:
    """`blank` has the fields `cipher`, `form`, `alphabet` and `lang`."""
    cipher, alphabet = blank["cipher"], blank["alphabet"]
    text = {"rot13": "13", "atbash": "-1,-1"}.get(written.strip().lower(), written.strip())
    words = [word.strip() for word in text.split(",")]
    numbers = [int(word) for word in words if re.fullmatch(r"[-+]?[0-9]{1,9}", word)]
    if cipher == "shift" and len(words) == 1 and (numbers or (len(text) == 1 and text.lower() in alphabet)):
        return Key(**blank, shift=(numbers[0] if numbers else alphabet.index(text.lower())) % len(alphabet))
    if cipher == "affine" and len(words) == len(numbers) == 2:
        return Key(**blank, multiplier=numbers[0] % len(alphabet), shift=numbers[1] % len(alphabet))
    if cipher == "vigenere" and re.fullmatch("[0-9]+", text):  # Gronsfeld
        return Key(**blank, keyword="".join(alphabet[int(digit) % len(alphabet)] for digit in text))
    if cipher in KEYWORD_CIPHERS:
        return Key(**blank, keyword=text)
    if cipher == "quagmire":
        form = blank["form"] or ("IV" if len(words) == 3 else "III")
        names = {"II": ["cipher_keyword"], "IV": ["plain_keyword", "cipher_keyword"]}.get(form, ["plain_keyword"])
        if len(words) == len(names) + 1:
            return Key(**{**blank, "form": form, **dict(zip([*names, "keyword"], words, strict=True))})
    if cipher == "periodic" or (cipher == "simple" and len(words) == 1):
        checked = [Key("vigenere", keyword=word, alphabet=alphabet).keyword for word in words]
        for word in checked:
            if len(word) == len(alphabet) and len(alphabet) - 3 <= len(set(word)) < len(word):
                raise InputError(f"the cipher alphabet {word} lacks {''.join(sorted(set(alphabet) - set(word)))}")
        tables = [dict(zip(keyed(word, alphabet), alphabet, strict=True)) for word in checked]
        return Key(**blank, table=tables[0]) if cipher == "simple" else Key(**blank, tables=tables)
    raise InputError(f"a {cipher} key is {_WRITTEN.get(cipher, 'a keyword or a cipher alphabet')}; got {written!r}")


def random_key(blank: dict[str, Any], counts: Ints, symbols: int | None, random: np.random.Generator) -> Key:
    """`counts` are the plaintext's letters', among which a homophonic key shares out its `symbols`."""
    cipher, alphabet = blank["cipher"], blank["alphabet"]

    def word(size: int | None = None) -> str:
        size = size or int(random.integers(_SHORTEST_KEYWORD, _LONGEST_KEYWORD + 1))
        return "".join(random.permutation(list(alphabet))[:size])

    if cipher == "homophonic":
        shares = np.ones(len(alphabet), np.int64)
        for _ in range((symbols or 2 * len(alphabet)) - len(alphabet)):
            shares[(counts / (shares + 0.5)).argmax()] += 1
        meanings = random.permutation(np.repeat(list(alphabet), shares)).tolist()
        return Key(**blank, symbols="numbers", table={str(i): letter for i, letter in enumerate(meanings, 1)})
    shift = random.integers(1, len(alphabet))
    written = {
        "shift": f"{shift}",
        "affine": f"{random.choice(multipliers(len(alphabet))[1:] or [1])},{shift}",
        "simple": word(len(alphabet)),
        "periodic": ",".join(word(len(alphabet)) for _ in range(random.integers(2, 6))),
        "quagmire": ",".join(word() for _ in range(3 if blank["form"] == "IV" else 2)),
    }
    return parse_key(blank, written.get(cipher) or word())
