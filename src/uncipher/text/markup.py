"""Finding what a transcriber or a program added to a cipher: headers, tags, comments, line labels and footnote marks.

Each finder returns spans of the text. What it finds is blanked out before the next one looks.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from uncipher.core.errors import InputError
from uncipher.text.plainness import plainness
from uncipher.text.spans import CLEAR_TEXT, MARKUP, PASSAGE, Span, blanked, merged

_LINE_END = r"(?:\r\n|\r|\n|\Z)"
_FENCE = re.compile(r"\A\s*```[a-z]*[ \t\r]*\n|^```\s*\Z", re.MULTILINE)  # as pasted from a chat or a forum
_FIELD = r"#(?:[A-Z][A-Z_ -]{2,40}:(?:[ \t][^\r\n]*)?|(?:CIPHERTEXT|CLEARTEXT|PLAINTEXT|KEY)[ \t]*)"
_HEADER = re.compile(rf"^[ \t]*{_FIELD}{_LINE_END}|[ \t]{_FIELD}(?=[\r\n]|\Z)", re.MULTILINE)
_DECODE_TAG = re.compile(r"<(?:(?:CLEARTEXT|PLAINTEXT|CATCHWORD)\b|IL>)")
_TAG = re.compile(r"<(?:(CLEARTEXT)(?:[ -][A-Z]{2,3}\b)?|PLAINTEXT|CATCHWORD|IL(?=>))\b((?:[^<>]++|<[^<>]*+>)*+)>")
_COMMENT = re.compile(rf"^[ \t]*(#+|%+|//|==+)([^\r\n]{{0,500}}){_LINE_END}", re.MULTILINE)
_FOOTNOTE = re.compile(r"(?<=[\]}])\^[0-9]{1,2}")
_LINE_NUMBER = re.compile(r"^[ \t]*([0-9]{1,6})(?:[.:)]?(?=[ \t])|[,;](?=\S))", re.MULTILINE)
# Such as `L07`, `f2r.01`, `P3 |` or `front L01`. The group is the number that counts the lines.
_LINE_LABEL = re.compile(
    r"^[ \t]*(?:[A-Za-z]{2,8} )?[0-9.]{0,6}[A-Za-z][\w.]{0,12}?([0-9]{1,4})[.:)]?(?:[ \t]{1,8}\|)?[ \t]+(?=\S)",
    re.MULTILINE,
)
_SAMPLE = 20_000  # characters that show whether the lines are labelled
_ENCIPHERED, _SURELY_PLAIN = -12.0, 6.0  # nats of plainness


class Markup(NamedTuple):
    spans: list[Span]
    transcription: bool  # it has DECODE's headers or tags, so `?` is an unreadable sign


def find_markup(text: str) -> Markup:
    """All that is set aside for its form alone."""
    spans: list[Span] = []
    transcription = False
    for finder in (_byte_order_marks, _fences, _headers, _tags, _passages, _comments, _labels, _numbering, _footnotes):
        if found := list(finder(text)):
            spans = merged(spans, found)
            transcription = transcription or finder in (_headers, _tags)
            text = blanked(text, found)
    return Markup(spans, transcription)


def _markup(match: re.Match[str]) -> Span:
    return Span(MARKUP, *match.span(), match[0])


def _byte_order_marks(text: str) -> Iterator[Span]:
    for mark in re.finditer("\ufeff", text):
        yield _markup(mark)


def _fences(text: str) -> Iterator[Span]:
    if "```" in text:
        yield from map(_markup, _FENCE.finditer(text))


def _headers(text: str) -> Iterator[Span]:
    """DECODE's `#KEY: value`. In a cipher of letters such a line may be part of the cipher."""
    if "#" not in text:
        return
    prose = letter_share(text[:5000]) > 0.9
    for header in _HEADER.finditer(text):
        if not (prose and len(regex.findall(r"\p{L}+", header[0])) > 3 and plainness(header[0]) < _ENCIPHERED):
            yield _markup(header)


def _tags(text: str) -> Iterator[Span]:
    """DECODE's tags. What the writer left in clear is kept; a catchword or an editor's plaintext is not."""
    for opening in _DECODE_TAG.finditer(text):
        if not _TAG.match(text, opening.start()):
            start = text[opening.start() : opening.end() + 30].splitlines()[0]
            raise InputError(f"the tag that starts {start!r} has no closing >")
    for tag in _TAG.finditer(text):
        if tag[1]:
            yield Span(CLEAR_TEXT, *tag.span(), re.sub(r" ?<[^<>]*>", "", tag[2]).strip())
        else:
            yield _markup(tag)


def _passages(text: str) -> Iterator[Span]:
    """The character that stands for a passage may be in the input too. It is then a passage of its own."""
    for character in re.finditer(PASSAGE, text):
        yield Span(CLEAR_TEXT, *character.span(), PASSAGE)


def _comments(text: str) -> Iterator[Span]:
    """Lines of plain words after `#`, `%%`, `//` or `==`. A mark that also stands elsewhere may be a cipher symbol."""
    if not any(mark in text for mark in ("#", "%", "//", "==")):
        return
    lines = list(_COMMENT.finditer(text))
    body = blanked(text, map(_markup, lines))
    if not lines or not body.strip():
        return
    among_clear_text = plainness(body[:_SAMPLE]) > _SURELY_PLAIN  # they may then be headings, and are kept
    in_body = {mark for mark in "#%/=" if mark in body}
    numeric = letter_share(body[:5000]) < 0.1
    for line in lines:
        words = " ".join(regex.findall(r"\p{L}{2,}", line[2]))
        if line[1][0] in in_body:
            is_comment = plainness(words) > _SURELY_PLAIN
        else:
            is_comment = bool(words) and (numeric or plainness(words) > 0)
        if is_comment and among_clear_text:
            yield Span(CLEAR_TEXT, line.start(1), line.end(2), text[line.start(1) : line.end(2)])
        elif is_comment:
            yield _markup(line)


def _labels(text: str) -> Iterator[Span]:
    sample = text[:_SAMPLE]
    numbers = [int(number) for number in _LINE_LABEL.findall(sample)]
    in_turn = sum(after == before + 1 for before, after in pairwise(numbers))
    if in_turn >= max(2, 0.6 * (len(numbers) - 1)) and 2 * len(numbers) >= len(re.findall(r"(?m)^[ \t]*\S", sample)):
        yield from map(_markup, _LINE_LABEL.finditer(text))


def _numbering(text: str) -> Iterator[Span]:
    """Line numbers or an index column, which rise by equal steps. They are kept, as a reader may cite them."""
    if len(_LINE_NUMBER.findall(text[:_SAMPLE])) < 2:
        return
    lines = list(_LINE_NUMBER.finditer(text))
    steps = Counter(int(after[1]) - int(before[1]) for before, after in pairwise(lines))
    if len(lines) > 3 and len(steps) == 1 and min(steps) > 0:
        for line in lines:
            yield Span(CLEAR_TEXT, *line.span(), line[0].strip(" \t,;"))


def _footnotes(text: str) -> Iterator[Span]:
    if "^" in text:
        yield from map(_markup, _FOOTNOTE.finditer(text))


def letter_share(text: str) -> float:
    """The letters as a share of the letters and digits."""
    return sum(map(str.isalpha, text)) / max(sum(map(str.isalnum, text)), 1)
