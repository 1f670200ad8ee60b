"""A corpus that is a list of words, one a line, as all that is known of some languages is.

N-grams stop at the end of a line. Counted as it stands, a list would give a model that has never seen a space, nor one
word run into the next, and which takes every word break in a plaintext for an error.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from uncipher.text.alphabet import Alphabet

_SAMPLE = 100_000  # characters
_MOST_WORDS_A_LINE = 1.5  # on average; a list may have a few phrases or variants
_MOST_LETTERS_A_LINE = 20  # on average; longer lines are text without spaces
_LEAST_LINES = 20


def is_word_list(chunks: Iterable[str], alphabet: Alphabet) -> bool:
    """Judge by the start of the corpus."""
    codes = alphabet.encode(next(iter(chunks), "")[:_SAMPLE])
    lines, spaces = 1 + int(np.sum(codes == alphabet.newline)), int(np.sum(codes == alphabet.space))
    if lines < _LEAST_LINES:
        return False
    return lines + spaces <= _MOST_WORDS_A_LINE * lines and len(codes) <= _MOST_LETTERS_A_LINE * lines


def as_running_text(chunks: Iterable[str]) -> Iterator[str]:
    """Join each chunk's lines with spaces, in a random order, so that the model doesn't learn the list's sorting."""
    random = np.random.default_rng(0)
    for chunk in chunks:
        lines = chunk.split("\n")
        yield " ".join(lines[number] for number in random.permutation(len(lines)))
