"""Error rates of a decipherment: Nuhn et al. 2013, equations 10 and 11."""

import unicodedata
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.apply import undo_all
from uncipher.ciphers.key import Key
from uncipher.ciphers.names import UNKNOWN
from uncipher.ciphers.stage import NO_LINK, Setting
from uncipher.ciphers.written_key import given_key
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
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


def score(output: str, reference: str, ciphertext: str | None = None, key: "PathLike | Key | None" = None) -> Score:
    """Compare letter by letter; case, spaces, digits and punctuation don't count.

    A key entry is a symbol of `ciphertext`, and is right if it reads right in most places. Without the
    ciphertext it is a distinct pair of true and given letter, which for a one-to-one key is the same thing.
    Given the true `key` too, the entries are its own, such as the places of a keyword or the columns of a grid.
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
    if key is not None:
        entries = _entries_of_key(given_key(key, None, Setting()), ciphertext, len(truth))
    elif ciphertext is not None:
        entries = _symbols(ciphertext, len(truth))[:, None]
    else:
        entries = (truth << 32 | given)[:, None]
    linked = entries != NO_LINK
    entry = np.unique(entries[linked], return_inverse=True)[1]
    bad = 2 * np.bincount(entry, np.broadcast_to(wrong[:, None], entries.shape)[linked]) > np.bincount(entry)
    mer = float(bad.mean()) if len(bad) else 0.0
    return Score(float(wrong.mean()), mer, int(wrong.sum()), len(wrong), int(bad.sum()), len(bad))


def _symbols(ciphertext: str, letters: int) -> Ints:
    """The symbol for each letter, in the likeliest reading that has as many."""
    batches = Source(ciphertext).readings()
    found = next((read for batch in batches for read in batch if len(read) == letters), None)
    if found is None:
        raise InputError(f"the ciphertext can't be read as {letters:,} symbols, one for each letter")
    return found.codes - found.codes.min()


def _entries_of_key(key: Key, ciphertext: str | None, letters: int) -> Ints:
    """A row for each letter that the key gives, with the entries of its innermost stage that the letter rests on."""
    if ciphertext is None:
        raise InputError("to score by a key's entries, give the ciphertext too")
    undone = undo_all(key.ciphers("`score`"), ciphertext)[-1]
    sizes = {piece: sum(is_letter(c) for c in unicodedata.normalize("NFC", piece)) for piece in set(undone.pieces)}
    by_piece = np.full((len(undone.pieces), undone.deciphered.entries.shape[1]), NO_LINK)
    by_piece[undone.ciphertext.slots] = undone.deciphered.entries
    entries = by_piece.repeat([sizes[piece] for piece in undone.pieces], 0)
    if len(entries) != letters:
        raise InputError(f"the key reads the ciphertext as {len(entries):,} letters, and the reference has {letters:,}")
    return entries


def _letters(text: str, marks: str) -> Ints:
    check_text(text)
    text = unicodedata.normalize("NFC", text)
    kept = {ord(c): small(c) if is_letter(c) or c in marks else None for c in set(text)}
    return code_points(text.translate(kept)).astype(np.int64)
