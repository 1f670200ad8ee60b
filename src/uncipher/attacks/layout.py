"""A ciphertext as the searches see it: its symbols, with word breaks and letters in clear set among them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.search.problem import FREE, Problem
from uncipher.text.alphabet import Alphabet
from uncipher.text.ciphertext import CLEAR, SMUDGED, Ciphertext

MOST_SMUDGES = 1000  # unreadable signs that get a guess; any more are left out


class Layout(NamedTuple):
    problem: Problem  # its first symbols are the caller's
    entry: Ints  # each occurrence's symbol in the problem; negative if it has none


def lay_out(
    ciphertext: Ciphertext,
    codes: Ints,
    count: int,
    alphabet: Alphabet,
    spaced: bool,
    meanings: Mapping[int, str] | None = None,
) -> Layout:
    """`codes` numbers the first occurrences' symbols, below `count`. `meanings` spells out some of those.

    If `spaced`, the text is for a model with spaces: they are the word breaks or, failing those, a letter
    that any symbol may stand for.
    """
    entry = codes.astype(np.int32)
    smudges = np.flatnonzero(codes == SMUDGED)[:MOST_SMUDGES]
    entry[smudges] = count + np.arange(len(smudges))
    first_known = count + len(smudges)
    spelled = {place: ciphertext.pieces[ciphertext.slots[place]] for place in np.flatnonzero(codes == CLEAR).tolist()}
    spelled = {place: "".join(map(alphabet.fold, piece)).strip() for place, piece in spelled.items()}
    for symbol, meaning in (meanings or {}).items():
        spelled |= dict.fromkeys(np.flatnonzero(codes == symbol).tolist(), meaning)
    spelled = {place: text if spaced else text.replace(" ", "") for place, text in spelled.items()}
    known = sorted(set("".join(spelled.values()) + (" " if spaced else "")))
    number = {letter: first_known + i for i, letter in enumerate(known)}
    width = (entry >= 0).astype(np.int64)
    width[list(spelled)] = list(map(len, spelled.values()))
    starts = np.cumsum(width) - width
    text = np.repeat(entry, width)
    for place, letters in spelled.items():
        text[starts[place] : starts[place] + len(letters)] = [number[letter] for letter in letters]
    if spaced:
        breaks = starts[ciphertext.word_starts[: len(codes)]]
        text = np.insert(text, np.unique(np.concatenate([[0], breaks, [len(text)]])), number[" "])
    locks = np.array([FREE] * first_known + [alphabet.codes[letter] for letter in known], np.int32)
    letters_count = len(alphabet) + 1 if spaced and not ciphertext.word_breaks else len(alphabet)
    return Layout(Problem(text, locks, letters_count, np.arange(len(locks)) >= count, np.zeros_like(locks)), entry)
