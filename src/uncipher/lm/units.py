"""The units of a model, which are the kinds of token that it has n-grams of; and how text becomes such tokens."""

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
    """Return how many of a unit's tokens are letters, counting the space. A unit of words has none."""
    if unit not in LETTER_UNITS:
        return 0
    return len(alphabet) + 1 if unit == "spaced" else len(alphabet)


class Tokenizer:
    """Turns each line of a text into token numbers, from START to END.

    A letter's token is its code plus FIRST_TOKEN. Words are numbered as they are first met.
    """

    def __init__(self, alphabet: Alphabet, unit: str) -> None:
        self._alphabet = alphabet
        self._unit = unit
        known = {"letters": [*alphabet.letters], "spaced": [*alphabet.letters, SPACE_TOKEN], "words": []}[unit]
        self._numbers = defaultdict(None, {token: i for i, token in enumerate([*RESERVED, *known])})
        self._numbers.default_factory = self._numbers.__len__  # a new word gets the next number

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
