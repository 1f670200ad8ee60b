"""The notes that follow a printed key, such as `on the alphabet ...`, and how they are read back."""

import re
from collections.abc import Collection
from typing import Any

from uncipher.ciphers.stepping import read_stepping_note
from uncipher.core.errors import InputError

ALPHABET_NOTE, FORMAT_NOTE, CASED_NOTE = "on the alphabet ", "read as ", "case kept"


def match_printed(head: str, printed: str, fields: Collection[str]) -> tuple[re.Match[str], dict[str, Any]] | None:
    """Match the pattern `head`, then notes parted by commas. Returns the match, and the fields that the notes give."""
    match = re.fullmatch(f"(?:{head})(?P<notes>, .*)?", printed, re.IGNORECASE)
    return (match, noted_fields(match["notes"] or "", fields)) if match else None


def noted_fields(notes: str, allowed: Collection[str]) -> dict[str, Any]:
    """The fields that a printed key's notes give. Each note starts with a comma and a space."""
    fields: dict[str, Any] = {}
    for note in notes.split(", ")[1:]:
        understood = True
        if note.startswith(ALPHABET_NOTE):
            fields["alphabet"] = note.removeprefix(ALPHABET_NOTE)
        elif note.startswith(FORMAT_NOTE):
            fields["symbols"] = note.removeprefix(FORMAT_NOTE)
        elif note == CASED_NOTE:
            fields["cased"] = True
        else:
            understood = read_stepping_note(note, fields)
        if not understood or not set(fields) <= set(allowed):
            raise InputError(f"the key has {note!r}, which is no part of such a key")
    return fields
