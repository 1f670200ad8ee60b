"""A plaintext as a model's letters, and with its word breaks restored."""

import numpy as np

from uncipher.core.arrays import Array, Bools, Ints
from uncipher.lm.model import Model
from uncipher.lm.score.full_score import full_model, word_starts
from uncipher.text.alphabet import Alphabet
from uncipher.text.ciphertext import PAGE_BREAK, Ciphertext


def spelled(meanings: list[str], chosen: Ints, alphabet: Alphabet, starts: Bools | None) -> tuple[Ints, Ints]:
    """A decipherment as codes of a model's letters, and the output that each code is from.

    Given where the words start, the codes have spaces too, whose output is -1.
    """
    folded = ["".join(map(alphabet.fold, meaning)) for meaning in meanings] + ["", ""]  # for the negative choices
    spellings = [[alphabet.codes[c] for c in text if starts is not None or c != " "] for text in folded]
    sizes = np.array(list(map(len, spellings)))
    owner = np.repeat(np.arange(len(chosen)), sizes[chosen])
    first = np.cumsum(sizes[chosen]) - sizes[chosen]
    flat = np.array([code for spelling in spellings for code in spelling], np.int32)
    codes = flat[((np.cumsum(sizes) - sizes)[chosen] - first)[owner] + np.arange(len(owner))]
    if starts is None:
        return codes, owner
    return np.insert(codes, first[starts], alphabet.space), np.insert(owner, first[starts], -1)


def segmented(ciphertext: Ciphertext, pieces: Array, model: Model, unit: str) -> str:
    """The letters with spaces between words and nowhere else. Punctuation and cleartext keep their places."""
    slots, alphabet = ciphertext.slots, model.alphabet
    pieces, between = pieces.copy(), np.ones(len(pieces), bool)
    between[slots] = False
    closed_up = {piece: _closed_up(piece) for piece in set(pieces[between])}
    pieces[between] = np.array([closed_up[piece] for piece in pieces[between]], object)
    if unit == "letters":
        code = {
            piece: alphabet.codes.get(alphabet.fold(piece[:1] or " ")[:1], 0) % len(alphabet)
            for piece in set(pieces[slots])
        }
        spoken = slots[pieces[slots] != ""]
        letters = np.fromiter(map(code.__getitem__, pieces[spoken]), np.int32, len(spoken))
        starts = spoken[word_starts(full_model(model, "letters"), letters)] if len(spoken) else spoken
        pieces[starts] = " " + pieces[starts]
    return PAGE_BREAK.join(" ".join(page.split()) for page in "".join(pieces).split(PAGE_BREAK))


def _closed_up(gap: str) -> str:
    """What stands between symbols, less the spaces and line ends that only set them out."""
    if sum(map(str.isalpha, gap)) > 1:
        return f" {gap} "
    return "" if gap == " " else gap.strip("\r\n")
