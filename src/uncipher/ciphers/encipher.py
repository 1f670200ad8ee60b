"""Making ciphers, to set puzzles and to test solvers. They hide nothing from anyone who has this library."""

from typing import NamedTuple

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.registry import cipher_class, stack_of
from uncipher.ciphers.written_key import given_key, setting_for
from uncipher.core.errors import InputError, check_whole
from uncipher.core.files import PathLike
from uncipher.text.decode import check_text
from uncipher.text.languages import languages
from uncipher.text.reading import MAX_SYMBOLS


class Enciphered(NamedTuple):
    ciphertext: str
    key: Key


def encipher(
    text: str,
    cipher: str | None = None,
    key: "PathLike | Key | None" = None,
    *,
    form: str | None = None,
    lang: str = "en",
    alphabet: str | None = None,
    symbols: int | None = None,
    word_breaks: bool | None = None,
    seed: int | None = None,
) -> Enciphered:
    """Encipher under a Key, a key file, a key as it is printed or typed ("LEMON", "3"), or a random one.

    Layout, case and punctuation are kept, unless `word_breaks` is false or the family is usually written without
    them. A homophonic cipher is written as numbers, `symbols` different ones.
    """
    check_text(text)
    check_whole("the seed", seed, 0, 2**63 - 1)
    setting = setting_for(lang, alphabet, form)
    given = None if key is None else given_key(key, cipher, setting)
    if given and given.lang != lang:
        setting = setting_for(given.lang if given.lang in languages() else "en", None)._replace(lang=given.lang)
    check_whole("the number of symbols", symbols, len(setting.alphabet), MAX_SYMBOLS)
    setting = setting._replace(symbols=symbols, word_breaks=word_breaks)
    names = stack_of(given.cipher if given else cipher)
    if form and not any(cipher_class(name).forms for name in names):
        raise InputError(f"the {'+'.join(names)} cipher has only one form; got {form!r}")
    random, stages = np.random.default_rng(seed), []
    for number, name in enumerate(names):
        stage = given.ciphers("`encipher`")[number] if given else cipher_class(name).random(text, setting, random)
        stages.append(stage.for_layout(setting))
        text = stages[-1].encipher(text, setting, random)
    return Enciphered(text, Key.of(stages, setting.lang))
