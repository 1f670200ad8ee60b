"""How much likelier a word is as plain language than as random letters, in each bundled language.

This needs no model to be loaded and nothing to be compiled: `trigrams.npz` has one small table for each alphabet, made
from the bundled models by `make trigrams`. An entry is the log of that ratio for a letter after the two before it.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.text.alphabet import APOSTROPHES, Alphabet, code_points
from uncipher.text.languages import FIRST_LANGUAGE, languages

TABLES = Path(__file__).with_name("trigrams.npz")
STEPS_PER_NAT = 10
OTHER_LANGUAGE = 3.0  # nats against each language but the first
_ALIEN = -1.5  # nats for a letter that is of another alphabet


class _Table(NamedTuple):
    alphabet: Alphabet
    langs: list[str]
    gains: Ints  # a row for each trigram, and a column for each language


@cache
def _tables() -> list[_Table]:
    """In the file each table is named by its languages' codes."""
    with np.load(TABLES) as file:
        return [_Table(languages()[name.split()[0]].alphabet(), name.split(), file[name]) for name in file]


def table_languages() -> list[str]:
    """The languages, in the order of the columns that `word_gains` gives."""
    return [lang for table in _tables() for lang in table.langs]


@cache
def language_costs() -> Floats:
    return np.array([0.0 if lang == FIRST_LANGUAGE else OTHER_LANGUAGE for lang in table_languages()])


def word_gains(words: Sequence[str]) -> Floats:
    """For each word and language, the nats by which the word is likelier as language. Signs in it count against."""
    text = " " + " ".join(words) + " "
    points, distinct = code_points(text), list(set(text))
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    starts = np.cumsum(lengths + 1) - lengths
    columns = []
    for number, table in enumerate(_tables()):
        size, own = len(table.alphabet) + 1, [_code(number, character) for character in distinct]
        if all(code in (-1, table.alphabet.space) for code in own):  # the text is in another script
            columns.append(np.outer(lengths, np.full(len(table.langs), _ALIEN)))
            continue
        code_of = np.zeros(points.max() + 1, np.int32)
        code_of[list(map(ord, distinct))] = own
        codes = code_of[points]
        alien = codes < 0
        codes[alien] = table.alphabet.space
        # A word starts afresh: before its first letter stand two spaces.
        before = np.concatenate([codes[:1], codes[:-1]])
        two_before = np.where(before == table.alphabet.space, before, np.concatenate([before[:1], before[:-1]]))
        gains = table.gains[(two_before * size + before) * size + codes]
        gains[alien] = _ALIEN * STEPS_PER_NAT
        columns.append(np.add.reduceat(gains, starts, dtype=np.int32) / STEPS_PER_NAT)
    return np.hstack(columns)


@lru_cache(4096)
def _code(table: int, character: str) -> int:
    """A character's code in a table's alphabet, or -1 if it is neither one of its letters nor a word break."""
    alphabet = _tables()[table].alphabet
    if character == " ":
        return alphabet.space
    code = alphabet.codes[alphabet.fold(character)[:1] or " "]
    return code if code != alphabet.space else -1


def plainness(text: str) -> float:
    """The nats by which a text's words are likelier as language than as random letters, in the language that suits.

    Ciphertext scores above `x` with a probability of about `exp(-x)` at most.
    """
    without_apostrophes = text.translate(dict.fromkeys(map(ord, APOSTROPHES)))
    words = "".join(c if c.isalpha() else " " for c in without_apostrophes).split()
    return float((word_gains(words).sum(0) - language_costs()).max()) if words else 0.0
