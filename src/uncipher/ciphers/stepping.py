"""How a periodic key moves along a text, and how that is printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from uncipher.ciphers.names import STEPS
from uncipher.ciphers.stage import Cipher, Setting
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError, check_choice
from uncipher.text.ciphertext import CLEAR, Ciphertext

_EVERY_CHARACTER, _TWICE, _ANEW = "stepping on every character", "twice at a line end", "anew on each page"
_SLIP = re.compile(r"slipping by ([-+][0-9]{1,9}) at letter ([0-9]{1,9})")


def key_places(ciphertext: Ciphertext, steps: str, restart: bool, slips: Sequence[Sequence[int]] = ()) -> Ints:
    """For each enciphered letter, how far the key has moved on.

    A slip is a letter's position, from 1, and the extra steps that the key has taken from that letter on.
    """
    places = _regular_places(ciphertext, steps, restart)
    if not slips:
        return places
    positions, extra = np.array(slips).T
    return places + np.cumsum(
        np.bincount((positions - 1).clip(max=len(places)), extra, len(places) + 1)[:-1], dtype=int
    )


def _regular_places(ciphertext: Ciphertext, steps: str, restart: bool) -> Ints:
    slots = ciphertext.slots[ciphertext.codes != CLEAR]
    if steps == "letters" and not restart:
        return np.arange(len(slots))
    starts = ciphertext.page_starts()[: None if restart else 1]
    start = starts[np.searchsorted(starts, slots, "right") - 1]
    if steps == "letters":
        return np.arange(len(slots)) - np.searchsorted(slots, start)
    if steps == "crlf":
        line_ends = np.cumsum((ciphertext.pieces == "\n") | (ciphertext.pieces == "\r\n"))
        return slots - start + line_ends[slots] - line_ends[start]
    return slots - start


def stepping_notes(steps: str, restart: bool, slips: Sequence[Sequence[int]] = ()) -> list[str]:
    notes = []
    if steps != "letters":
        notes.append(_EVERY_CHARACTER)
    if steps == "crlf":
        notes.append(_TWICE)
    if restart:
        notes.append(_ANEW)
    return notes + [f"slipping by {extra:+} at letter {position}" for position, extra in slips]


def read_stepping_note(note: str, fields: dict[str, Any]) -> bool:
    """Set the field that one of `stepping_notes` speaks of. Returns whether it was such a note."""
    if slip := _SLIP.fullmatch(note):
        fields.setdefault("slips", []).append([int(slip[2]), int(slip[1])])
        return True
    known: dict[str, Any] = {
        _EVERY_CHARACTER: {"steps": "characters"},
        _TWICE: {"steps": "crlf"},
        _ANEW: {"restart": True},
    }
    fields.update(known.get(note, {}))
    return note in known


@dataclass(frozen=True, kw_only=True)
class Stepping(Cipher):
    """The fields of a family whose key repeats."""

    steps: str = "letters"
    restart: bool = False  # the key starts again on each page
    slips: list[list[int]] = field(default_factory=list)  # where a letter was dropped or added

    def check(self) -> None:
        super().check()
        check_choice("the key's steps", self.steps, STEPS)
        for slip in self.slips:
            pair = type(slip) is list and list(map(type, slip)) == [int, int]
            if not (pair and 0 < slip[0] < 10**9 and abs(slip[1]) < 10**9):
                raise InputError(f"a slip is a letter's position and a number of steps, as in [250, 1]; got {slip!r}")

    def for_layout(self, setting: Setting) -> Self:
        """Groups of five keep no spaces to step over, and no pages."""
        return replace(self, steps="letters", restart=False) if setting.word_breaks is False else self

    def moves(self, ciphertext: Ciphertext) -> Ints:
        return key_places(ciphertext, self.steps, self.restart, self.slips)

    def notes(self) -> list[str]:
        return stepping_notes(self.steps, self.restart, self.slips)
