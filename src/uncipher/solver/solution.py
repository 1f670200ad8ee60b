"""The one result type, and how a candidate becomes one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any

import numpy as np

from uncipher.ciphers.apply import decipher
from uncipher.ciphers.key import Key
from uncipher.core.arrays import Array, Bools, Floats
from uncipher.solver.candidate import Candidate
from uncipher.study.aligned import DOUBTFUL, Aligned, align
from uncipher.study.spelling import segmented
from uncipher.text.ciphertext import SMUDGED
from uncipher.text.languages import language_name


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
    word_breaks: bool = field(repr=False)  # whether its gaps were taken for word breaks
    guesses: dict[int, str] = field(repr=False)  # for unreadable signs, by position
    proved: bool | None = field(repr=False)  # by an exact method, that no key is likelier under its model
    _text: str = field(repr=False, compare=False, default="")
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

    def aligned(self) -> Aligned:
        """Each symbol of the ciphertext with its letter, and the confidence in that."""
        return align(self._text, self.key, None, self.word_breaks, self.confidence, self.doubtful, self.guesses)

    def _repr_html_(self) -> str:
        head = f"<b>{self.verdict}</b>: {self.cipher}, {escape(language_name(self.lang))}"
        return f"<div><p>{head}</p>{self.aligned()._repr_html_()}</div>"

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
        names = ("plaintext", "segmented", "cipher", "lang", "score", "probability")
        return {"key": self.key.to_dict(), **{name: getattr(self, name) for name in names}}


def plaintext_pieces(candidate: Candidate) -> Array:
    return candidate.ciphertext.written(*decipher(candidate.key(), candidate.ciphertext), candidate.guesses)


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
        _segmented=plaintext if spaced else partial(segmented, ciphertext, pieces, candidate.model, candidate.unit),
        reading=ciphertext.describe(),
        word_breaks=ciphertext.word_breaks,
        guesses=candidate.guesses,
        proved=candidate.proved,
    )
