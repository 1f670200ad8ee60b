"""The one result type, and how a candidate becomes one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any

import numpy as np

from uncipher.ciphers.apply import Undone
from uncipher.ciphers.key import Key
from uncipher.solver.candidate import Candidate
from uncipher.solver.verdict import Judgement
from uncipher.study.aligned import Aligned, align
from uncipher.study.spelling import segmented
from uncipher.text.languages import language_name
from uncipher.text.spans import Span


@dataclass(frozen=True)
class Solution:
    plaintext: str  # in the layout and case of the input
    key: Key
    cipher: str  # a family, or a stack of them such as `vigenere+base64`
    lang: str
    score: float  # nats by which this plaintext beats chance, its key paid for
    verdict: str  # "solved", "uncertain" or "unsolved"
    probability: float  # that nine letters in ten are right
    certainty: float  # that all of the cipher was read, and every letter is right but for the doubtful ones
    confidence: dict[str, float] = field(repr=False)  # in each entry of the key, such as a symbol or a place
    doubtful: list[int] = field(repr=False)  # offsets in `plaintext`
    _segmented: "str | Callable[[], str]" = field(repr=False, compare=False)
    reading: str = field(repr=False)  # how the input was read
    spans: list[Span] = field(repr=False)  # which stretches of the input were cipher, clear text and markup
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
    def stages(self) -> list[str]:
        """The families, in the order of enciphering."""
        return self.cipher.split("+")

    @property
    def assurance(self) -> str:
        """The verdict's probability and the number of doubtful letters, in words."""
        count = sum(self.plaintext[offset].isalpha() for offset in self.doubtful)
        doubtful = f"{count or 'no'} doubtful letter{'' if count == 1 else 's'}"
        if self.verdict != "solved":
            return f"{self.probability:.1%} likely to be nine tenths right, with {doubtful}"
        return f"{self.certainty:.1%} likely to be right, {'but for' if count else 'with'} {doubtful}"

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
        head = f"<b>{self.verdict}</b>: {self.cipher}, {escape(language_name(self.lang))}; {self.assurance}"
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
            "stages": self.stages,
            "spans": [span._asdict() for span in self.spans],
            "alternatives": [other._summary() for other in self.alternatives],
        }
        return {**public, "segmented": self.segmented, "key_text": str(self.key), **nested}

    def _summary(self) -> dict[str, Any]:
        names = ("plaintext", "segmented", "cipher", "lang", "score", "probability")
        return {"key": self.key.to_dict(), **{name: getattr(self, name) for name in names}}


def to_solution(candidate: Candidate, undone: Undone, verdict: str, judgement: Judgement) -> Solution:
    job, ciphertext, key = candidate.job, undone.ciphertext, candidate.key()
    pieces, plaintext = undone.pieces, undone.plaintext
    if candidate.guesses:
        pieces = undone.deciphered.pieces(ciphertext, candidate.guesses)
        plaintext = "".join(pieces)
    doubtful: list[int] = []
    if judgement.doubtful.any():
        in_doubt = np.zeros(len(pieces), bool)
        in_doubt[ciphertext.slots[judgement.doubtful]] = True
        doubtful = np.flatnonzero(np.repeat(in_doubt, np.fromiter(map(len, pieces), np.int64, len(pieces)))).tolist()
    restored: str | Callable[[], str] = plaintext
    if not ciphertext.word_breaks and "words" in job.model.units:
        if undone.deciphered.fillers is not None:
            pieces = undone.deciphered.without_fillers().pieces(ciphertext, candidate.guesses)
        restored = partial(segmented, ciphertext, pieces, job.model, job.unit)
    used = set(candidate.names)
    names = undone.stage.entry_names(ciphertext)
    whole_input, format = job.reading.layer.input or undone.source, key.ciphers("`solve`")[-1].symbols
    return Solution(
        plaintext=plaintext,
        key=key,
        cipher=key.cipher,
        lang=job.model.lang,
        score=round(candidate.evidence, 3),
        verdict=verdict,
        probability=math.floor(judgement.probability * 1000) / 1000,
        certainty=math.floor(judgement.certainty * 1000) / 1000,
        confidence={
            name: round(value, 3)
            for name, value in zip(names, judgement.confidence.tolist(), strict=True)
            if name in used
        },
        doubtful=doubtful,
        _segmented=restored,
        reading=ciphertext.describe(),
        spans=whole_input.spans(format),
        word_breaks=ciphertext.word_breaks,
        guesses=candidate.guesses,
        proved=candidate.proved,
        _text=whole_input.text,
    )
