"""The one result type, and how a candidate becomes one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from uncipher.ciphers.apply import decipher
from uncipher.ciphers.key import Key
from uncipher.core.arrays import Array, Bools, Floats
from uncipher.lm.fluency import fluency, word_starts
from uncipher.solver.candidate import Candidate
from uncipher.text.alphabet import capital
from uncipher.text.ciphertext import LINE_END, PAGE_BREAK, SMUDGED

DOUBTFUL = 0.9  # a letter with less confidence than this is marked


@dataclass(frozen=True)
class Solution:
    plaintext: str  # in the layout and case of the input
    key: Key
    cipher: str
    lang: str
    score: float  # nats by which this reading beats chance, its key paid for
    verdict: str  # "solved", "uncertain" or "unsolved"
    probability: float  # that nine letters in ten are right
    confidence: dict[str, float] = field(repr=False)  # in each symbol, or each place of a periodic key
    doubtful: list[int] = field(repr=False)  # offsets in `plaintext`
    _segmented: "str | Callable[[], str]" = field(repr=False, compare=False)
    reading: str = field(repr=False)  # how the input was read
    settings: dict[str, Any] = field(repr=False, default_factory=dict)
    alternatives: list["Solution"] = field(repr=False, default_factory=list)
    notes: list[str] = field(repr=False, default_factory=list)
    seconds: float = field(repr=False, compare=False, default=0.0)
    stopped: str | None = field(repr=False, default=None)  # "time limit" or "interrupt", if cut short

    @property
    def segmented(self) -> str:
        """The plaintext with word breaks restored, if the cipher hid them. It is worked out when first asked for."""
        text = self._segmented if isinstance(self._segmented, str) else self._segmented()
        vars(self)["_segmented"] = text
        return text

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_segmented": self.segmented}

    def __str__(self) -> str:
        return self.plaintext

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        nested = {
            "key": self.key.to_dict(),
            "alternatives": [other._summary() for other in self.alternatives],
        }
        return {**public, "segmented": self.segmented, "key_text": str(self.key), **nested}

    def _summary(self) -> dict[str, Any]:
        whole = self.to_dict()
        return {
            name: whole[name] for name in ("plaintext", "segmented", "key", "cipher", "lang", "score", "probability")
        }


def plaintext_pieces(candidate: Candidate) -> Array:
    ciphertext = candidate.ciphertext
    pieces = ciphertext.written(*decipher(candidate.key(), ciphertext))
    for place, letter in candidate.guesses.items():
        pieces[ciphertext.slots[place]] = capital(letter) if ciphertext.capitals[place] else letter
    return pieces


def to_solution(
    candidate: Candidate, pieces: Array, verdict: str, probability: float, confidence: Floats, garbled: Bools | bool
) -> Solution:
    ciphertext, plaintext = candidate.ciphertext, "".join(pieces)
    marked = (
        np.append(confidence < DOUBTFUL, [False, False])[candidate.entry()] | (ciphertext.codes == SMUDGED) | garbled
    )
    doubtful: list[int] = []
    if marked.any():
        in_doubt = np.zeros(len(pieces), bool)
        in_doubt[ciphertext.slots[marked]] = True
        doubtful = np.flatnonzero(np.repeat(in_doubt, np.fromiter(map(len, pieces), np.int64, len(pieces)))).tolist()
    spaced = ciphertext.word_breaks or "words" not in candidate.model.units
    return Solution(
        plaintext=plaintext,
        key=candidate.key(),
        cipher=candidate.cipher,
        lang=candidate.model.lang,
        score=round(candidate.evidence, 3),
        verdict=verdict,
        probability=math.floor(probability * 1000) / 1000,
        confidence={
            name: round(float(value), 3) for name, value in zip(candidate.names, confidence, strict=False) if name
        },
        doubtful=doubtful,
        _segmented=plaintext if spaced else partial(_segment, candidate, pieces),
        reading=ciphertext.describe(),
    )


def _segment(candidate: Candidate, pieces: Array) -> str:
    """The letters with spaces between words and nowhere else. Punctuation and cleartext keep their places."""
    ciphertext, alphabet = candidate.ciphertext, candidate.model.alphabet
    slots = ciphertext.slots
    pieces = (
        np.array([piece if piece == PAGE_BREAK else piece.strip("\r\n") for piece in pieces], object)
        if (ciphertext.gaps >= LINE_END).any()
        else pieces.copy()
    )
    blank = pieces == " "
    blank[slots] = False
    pieces[blank] = ""
    if candidate.unit == "letters":
        code = {
            piece: alphabet.codes.get(alphabet.fold(piece[:1] or " ")[:1], 0) % len(alphabet)
            for piece in set(pieces[slots])
        }
        spoken = slots[pieces[slots] != ""]
        letters = np.fromiter(map(code.__getitem__, pieces[spoken]), np.int32, len(spoken))
        starts = spoken[word_starts(fluency(candidate.model, "letters"), letters)] if len(spoken) else spoken
        pieces[starts] = " " + pieces[starts]
    return PAGE_BREAK.join(" ".join(page.split()) for page in "".join(pieces).split(PAGE_BREAK))
