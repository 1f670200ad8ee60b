"""Setting aside what in a file is not cipher: titles, signatures, and the markup of DECODE transcriptions."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import regex

from uncipher.core.errors import InputError

PASSAGE = "\ufffc"  # stands for one passage of cleartext
_MOST_TITLE_LINES = 5
_LONGEST_TITLE = 200
_PLAIN, _PLAIN_IF_SET_OFF = 6.0, 2.5  # nats; the second for a line that has a number, or a case of its own
_HEADER = re.compile(r"^[ \t]*#[A-Z][A-Z_ ]{2,40}:(?:[ \t][^\r\n]*)?(?:\r\n|\r|\n|\Z)", re.MULTILINE)
_FENCE = re.compile(r"\A\s*```[a-z]*[ \t\r]*\n|^```\s*\Z", re.MULTILINE)  # as pasted from a chat or a forum
_LINE_NUMBER = re.compile(r"^[ \t]*([0-9]{1,6})[.:)]?(?=[ \t])", re.MULTILINE)
_TAG = re.compile(rf"<(?:(CLEARTEXT)(?:[ -][A-Z]{{2,3}}\b)?|CATCHWORD)\b([^<>]*)>|{PASSAGE}")


Plainness: TypeAlias = Callable[[str], float]  # the nats by which a line is likelier language than cipher


class Marked(NamedTuple):
    text: str  # with PASSAGE for each of the passages
    passages: list[str]
    transcription: bool  # it has DECODE's markup, so `?` is an unreadable sign


def never_plain(_line: str) -> float:
    """The Plainness for a caller that has no model."""
    return 0.0


def set_aside(text: str, plainness: Plainness) -> Marked:
    """Drop headers and catchwords, and lift out cleartext."""
    passages: list[str] = []

    def lift(tag: re.Match[str]) -> str:
        if tag[0] != PASSAGE and not tag[1]:
            return " "
        passages.append(tag[2].strip() if tag[1] else PASSAGE)
        return PASSAGE

    text = _FENCE.sub("", text.removeprefix("\ufeff"))
    prose = _letter_share(text[:5000]) > 0.9

    def drop(header: re.Match[str]) -> str:
        enciphered = prose and len(regex.findall(r"\p{L}+", header[0])) > 3 and plainness(header[0]) < -2 * _PLAIN
        return header[0] if enciphered else ""

    body = _HEADER.sub(drop, text)
    transcription = len(body) < len(text) or any(tag[0] != PASSAGE for tag in _TAG.finditer(body))
    numbers = [int(number) for number in _LINE_NUMBER.findall(body)]
    if len(numbers) > 3 and all(b == a + 1 for a, b in pairwise(numbers)):
        body = _LINE_NUMBER.sub(r"<CLEARTEXT \g<0>>", body)
    text = _TAG.sub(lift, body)
    if unclosed := re.search(r"<(CLEARTEXT|CATCHWORD)\b.{0,30}", text):
        raise InputError(f"the tag that starts {unclosed[0]!r} has no closing >")
    lines = text.splitlines(keepends=True)
    filled = [i for i, line in enumerate(lines) if line.strip()]
    for end in (0, -1):
        lifted: list[str] = []
        while len(filled) > 1 and len(lifted) < _MOST_TITLE_LINES:
            line = lines[filled[end]].strip()
            rest = [lines[i].strip() for i in (filled[1:40] if end == 0 else filled[-40:-1])]
            if len(line) > _LONGEST_TITLE or PASSAGE in line or not _stands_apart(line, rest, end == 0, plainness):
                break
            lines[filled[end]] = lines[filled[end]].replace(line, PASSAGE, 1)
            lifted.append(line)
            filled.pop(end)
        passages = lifted + passages if end == 0 else passages + lifted[::-1]
    return Marked("".join(lines), passages, transcription)


def _stands_apart(line: str, rest: list[str], first: bool, plainness: Plainness) -> bool:
    """Whether the first or last line is a title or signature: plain language, or not of the cipher's make."""
    body = " ".join(rest)[:2000]
    numeric = sum(len(other) for other in rest if _letter_share(other) < 0.1 and re.search(r"\d", other))
    if _letter_share(line) > 0.2 and numeric > max(0.7 * sum(map(len, rest)), 2 * len(line)):
        return True
    set_off = bool(re.search(r"\d", line)) and len(line) < 30
    if first and len(body) >= 2 * len(line):
        grid = len(rest) > 3 and len(set(map(len, rest[:-1]))) == 1 and " " not in rest[0]
        if grid and (" " in line or 2 * len(line) < len(rest[0])):
            return True
        set_off |= body.isupper() != line.isupper()
    return plainness(line) > (_PLAIN_IF_SET_OFF if set_off else _PLAIN) and plainness(body[:300]) < 0


def _letter_share(text: str) -> float:
    return sum(map(str.isalpha, text)) / max(sum(map(str.isalnum, text)), 1)


def put_back(text: str, passages: Iterator[str]) -> str:
    return re.sub(PASSAGE, lambda _: next(passages), text)
