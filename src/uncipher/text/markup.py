"""Setting aside what in a file is not cipher: titles, signatures, and the markup of DECODE transcriptions."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import regex

PASSAGE = "\ufffc"  # stands for one passage of cleartext
_MOST_TITLE_LINES = 5
_LONGEST_TITLE = 200
_PLAIN = 0.6
_HEADER = re.compile(r"^[ \t]*#[A-Z][A-Z_ ]{2,40}:(?:[ \t][^\r\n]*)?(?:\r\n|\r|\n|\Z)", re.MULTILINE)
_FENCE = re.compile(r"\A\s*```[a-z]*[ \t\r]*\n|^```\s*\Z", re.MULTILINE)  # as pasted from a chat or a forum
_TAG = re.compile(rf"<(?:(CLEARTEXT)(?:[ -][A-Z]{{2,3}}\b)?|CATCHWORD)\b([^<>]*)>|{PASSAGE}")


PlainShare: TypeAlias = Callable[[str], float]  # how much of a line is words of the language


class Marked(NamedTuple):
    text: str  # with PASSAGE for each of the passages
    passages: list[str]
    transcription: bool  # it has DECODE's markup, so `?` is an unreadable sign


def set_aside(text: str, plain_share: PlainShare) -> Marked:
    """Drop headers and catchwords, and lift out cleartext."""
    passages: list[str] = []

    def lift(tag: re.Match[str]) -> str:
        if tag[0] != PASSAGE and not tag[1]:
            return " "
        passages.append(tag[2].strip() if tag[1] else PASSAGE)
        return PASSAGE

    text, headers = _HEADER.subn("", _FENCE.sub("", text.removeprefix("\ufeff")))
    transcription = bool(headers) or any(tag[0] != PASSAGE for tag in _TAG.finditer(text))
    text = _TAG.sub(lift, text)
    lines = text.splitlines(keepends=True)
    filled = [i for i, line in enumerate(lines) if line.strip()]
    for end in (0, -1):
        lifted: list[str] = []
        while len(filled) > 1 and len(lifted) < _MOST_TITLE_LINES:
            line = lines[filled[end]].strip()
            rest = [lines[i].strip() for i in (filled[1:40] if end == 0 else filled[-40:-1])]
            if len(line) > _LONGEST_TITLE or PASSAGE in line or not _stands_apart(line, rest, end == 0, plain_share):
                break
            lines[filled[end]] = lines[filled[end]].replace(line, PASSAGE, 1)
            lifted.append(line)
            filled.pop(end)
        passages = lifted + passages if end == 0 else passages + lifted[::-1]
    return Marked("".join(lines), passages, transcription)


def _stands_apart(line: str, rest: list[str], first: bool, plain_share: PlainShare) -> bool:
    """Whether the first or last line is a title or signature: plain language, or not of the cipher's make."""
    body = " ".join(rest)[:2000]
    numeric = sum(len(other) for other in rest if _letter_share(other) < 0.1 and re.search(r"\d", other))
    if _letter_share(line) > 0.2 and numeric > max(0.7 * sum(map(len, rest)), 2 * len(line)):
        return True
    least = _PLAIN
    if first and len(body) >= 2 * len(line):
        grid = len(rest) > 3 and len(set(map(len, rest[:-1]))) == 1 and " " not in rest[0]
        if grid and (" " in line or 2 * len(line) < len(rest[0])):
            return True
        if regex.search(r"\p{Ll}{3}", line) and body.isupper():
            least = 0.0 if re.search(r"[\d:]", line) else 0.1
    return plain_share(line) >= least and plain_share(body) < _PLAIN / 2


def _letter_share(text: str) -> float:
    return sum(map(str.isalpha, text)) / max(sum(map(str.isalnum, text)), 1)


def put_back(text: str, passages: Iterator[str]) -> str:
    return re.sub(PASSAGE, lambda _: next(passages), text)
