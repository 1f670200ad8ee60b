"""Error rates of a decipherment: Nuhn et al. 2013, equations 10 and 11."""

import unicodedata
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.apply import UNKNOWN
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.text.alphabet import code_points, is_letter, small
from uncipher.text.ciphertext import UNREADABLE
from uncipher.text.decode import check_text
from uncipher.text.reading import Source


class Score(NamedTuple):
    ser: float  # the share of letters that are wrong
    mer: float  # the share of key entries that are wrong
    wrong_letters: int
    letters: int
    wrong_entries: int
    entries: int


def score(output: str, reference: str, ciphertext: str | None = None) -> Score:
    """Compare letter by letter; case, spaces, digits and punctuation don't count.

    A key entry is a symbol of `ciphertext`, and is right if it reads right in most places. Without the
    ciphertext it is a distinct pair of true and given letter, which for a one-to-one key is the same thing.
    """
    truth = _letters(reference, "")
    if not len(truth):
        raise InputError("the reference has no letters")
    # A mark for an unknown letter is a wrong letter, unless it is there as punctuation.
    readings = [_letters(output, marks) for marks in ("", UNKNOWN, UNKNOWN + UNREADABLE)]
    given = next((letters for letters in readings if len(letters) == len(truth)), None)
    if given is None:
        raise InputError(
            f"the output has {len(readings[0]):,} letters and the reference {len(truth):,}; they must match"
        )
    wrong = given != truth
    if ciphertext is None:
        entry = np.unique(truth << 32 | given, return_inverse=True)[1]
    else:
        batches = Source(ciphertext).readings()
        found = next((read for batch in batches for read in batch if len(read) == len(truth)), None)
        if found is None:
            raise InputError(f"the ciphertext can't be read as {len(truth):,} symbols, one for each letter")
        entry = np.unique(found.codes, return_inverse=True)[1]
    bad = 2 * np.bincount(entry, wrong) > np.bincount(entry)
    return Score(float(wrong.mean()), float(bad.mean()), int(wrong.sum()), len(wrong), int(bad.sum()), len(bad))


def _letters(text: str, marks: str) -> Ints:
    check_text(text)
    text = unicodedata.normalize("NFC", text)
    kept = {ord(c): small(c) if is_letter(c) or c in marks else None for c in set(text)}
    return code_points(text.translate(kept)).astype(np.int64)
