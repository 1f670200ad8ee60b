"""Deciphering with a known key."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.names import UNKNOWN
from uncipher.ciphers.stage import NO_LINK, Cipher, Deciphered
from uncipher.ciphers.written_key import given_key, setting_for
from uncipher.core.arrays import Array, Ints
from uncipher.core.errors import MisfitError
from uncipher.core.files import PathLike
from uncipher.text.ciphertext import Ciphertext
from uncipher.text.decode import check_text
from uncipher.text.plainness import plainness
from uncipher.text.reading import Source

_A_GAP = 10.0  # nats for each symbol that the key lacks


def apply(
    key: "PathLike | Key",
    text: str,
    cipher: str | None = None,
    *,
    form: str | None = None,
    lang: str = "en",
    alphabet: str | None = None,
) -> str:
    """Decipher `text` with a Key, a key file or a printed key; or, given `cipher`, a key as `encipher` takes it.

    A symbol that the key lacks comes out as `_`, and a code group as `<?>`.
    """
    found = given_key(key, cipher, setting_for(lang, alphabet, form))
    if found.unit == "letters":
        return undo_all(found.ciphers("`apply`"), text)[-1].plaintext
    from uncipher.ciphers.token_key import deciphered  # it loads the compiler

    plaintext = "".join(deciphered(found, io.StringIO(check_text(text), None)))
    return plaintext if found.unit == "words" or text[-1] in "\r\n" else plaintext.removesuffix("\n")


@dataclass(frozen=True, eq=False)
class Undone:
    """One stage of a key, taken off one text."""

    stage: Cipher
    source: Source
    ciphertext: Ciphertext
    deciphered: Deciphered

    @classmethod
    def of(cls, stage: Cipher, source: Source, ciphertext: Ciphertext) -> "Undone":
        return cls(stage, source, ciphertext, stage.decipher(ciphertext))

    @cached_property
    def pieces(self) -> Array:
        return self.deciphered.pieces(self.ciphertext)

    @cached_property
    def plaintext(self) -> str:
        return "".join(self.pieces)

    @property
    def sources(self) -> Ints:
        """A row for each output, with the occurrences that it was read from."""
        sources = self.deciphered.sources
        return np.arange(len(self.ciphertext))[:, None] if sources is None else sources


def undo(stage: Cipher, source: Source) -> Undone:
    """Where clear words seem to stand among the cipher, the key shows whether they are: the plainer result wins."""
    found, errors = [], []
    for alternative in source.alternatives:
        try:
            found.append(Undone.of(stage, alternative, stage.read(alternative)))
        except MisfitError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    if len(found) == 1:
        return found[0]
    whole = next(undone for undone in found if undone.source.division is None)
    if not (letters := _letter_for_letter(whole)):
        return max(found, key=_plainness)
    with suppress(MisfitError):
        if divided := source.divided_by(letters):
            return Undone.of(stage, divided, stage.read(divided))
    return whole


def _letter_for_letter(whole: Undone) -> dict[int, str] | None:
    """The meaning of each letter of the undivided text, if each has just one. Words can then be judged one by one."""
    ciphertext, places = whole.ciphertext, whole.stage.places(whole.ciphertext)
    if ciphertext.format != "letters" or places is None or places.any():
        return None
    meanings, chosen = whole.deciphered[:2]
    pairs = set(zip(ciphertext.codes.tolist(), chosen.tolist(), strict=True))
    symbols = ciphertext.symbols
    return {ord(symbols[code]): meanings[one] for code, one in pairs if code >= 0 and len(symbols[code]) == 1}


def _plainness(undone: Undone) -> float:
    division = undone.source.division
    lacking = np.array([meaning == UNKNOWN for meaning in undone.deciphered.meanings] + [False, False])
    cost = _A_GAP * np.count_nonzero(lacking[undone.deciphered.chosen])
    return plainness(undone.plaintext) - cost - (min(division.cost, division.gain) if division else 0)


def undo_all(stages: Sequence[Cipher], text: str) -> list[Undone]:
    """Take off the stages of a key, the last first. Each reads the plaintext of the one before."""
    chain: list[Undone] = []
    for stage in reversed(stages):
        chain.append(undo(stage, Source(chain[-1].plaintext if chain else text, stage.letters)))
    return chain


def input_sources(chain: Sequence[Undone]) -> Ints:
    """A row for each output of the innermost stage, with the offsets in the input of the symbols that it came from."""
    offsets = np.zeros((0, 0), np.int64)
    for number, undone in enumerate(reversed(chain)):
        occurrences = undone.sources
        if number:
            ends = np.cumsum(np.fromiter(map(len, undone.pieces), np.int64, len(undone.pieces)))
            output_of = np.full(len(ends) + 1, NO_LINK)
            output_of[undone.ciphertext.slots] = np.arange(len(undone.ciphertext))
            outputs = np.where(offsets == NO_LINK, NO_LINK, output_of[np.searchsorted(ends, offsets, "right")])
            occurrences = np.where(outputs[..., None] == NO_LINK, NO_LINK, occurrences[outputs]).reshape(
                len(outputs), -1
            )
        offsets = np.append(undone.source.offsets(undone.ciphertext), NO_LINK)[occurrences]
    return offsets
