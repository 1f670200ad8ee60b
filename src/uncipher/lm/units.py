"""The kinds of token that a model file can hold n-grams of, and text as tokens of each kind."""

import re
from collections import defaultdict

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.lm.ngrams import END, FIRST_TOKEN, RESERVED, START
from uncipher.text.alphabet import Alphabet

LETTER_UNITS = ("letters", "spaced")  # letters run together; letters and the space
UNITS = (*LETTER_UNITS, "words", "tokens")  # words of the alphabet's letters; all words, numbers and punctuation
SPACE_TOKEN = "<space>"
LONGEST_WORD = 40  # anything longer is text without breaks, and counts as <unk>


def letter_count(alphabet: Alphabet, unit: str) -> int:
    """How many of a unit's tokens are letters, the space included."""
    return len(alphabet) + (unit == "spaced") if unit in LETTER_UNITS else 0


class Tokenizer:
    """Turns lines into sentences of token numbers. A letter's token is its code plus FIRST_TOKEN."""

    def __init__(self, alphabet: Alphabet, unit: str) -> None:
        self._alphabet = alphabet
        self._unit = unit
        known = {"letters": [*alphabet.letters], "spaced": [*alphabet.letters, SPACE_TOKEN], "words": []}[unit]
        self._numbers = defaultdict(None, {token: i for i, token in enumerate([*RESERVED, *known])})
        self._numbers.default_factory = self._numbers.__len__

    @property
    def vocabulary(self) -> list[str]:
        return list(self._numbers)

    def __call__(self, text: str) -> Ints:
        alphabet = self._alphabet
        codes = alphabet.encode(text)
        if not len(codes):
            return codes
        if self._unit == "words":
            text = alphabet.decode(codes)
            if "<" in alphabet.codes:  # a transliteration can spell the marks that start and end a sentence
                text = re.sub(r"(?<!\S)</?s>(?!\S)", RESERVED[0], text)
            words = text.replace("\n", " </s> ").split(" ")
            words = [word if len(word) <= LONGEST_WORD else RESERVED[0] for word in words]
            tokens = np.fromiter(map(self._numbers.__getitem__, words), np.int32, len(words))
        else:
            codes = codes if self._unit == "spaced" else codes[codes != alphabet.space]
            tokens = np.where(codes == alphabet.newline, END, codes + FIRST_TOKEN)
        starts = np.append(0, np.flatnonzero(tokens == END) + 1)
        return np.append(np.insert(tokens, starts, START), np.int32(END))
