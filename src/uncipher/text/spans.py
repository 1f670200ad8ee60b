"""The stretches of an input that are not cipher, and the text that is left when they are set aside."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Ints

PASSAGE = "\ufffc"  # stands for one passage of clear text while the cipher is read
CIPHER, CLEAR_TEXT, MARKUP = "cipher", "clear", "markup"


class Span(NamedTuple):
    """The characters of the input from `start` up to `end`.

    A span of `cipher` is deciphered, one of `clear` text is kept, and `markup` is left out of the plaintext.
    `text` is what a clear span shows in the plaintext or what the markup said; it is empty for cipher.
    """

    kind: str
    start: int
    end: int
    text: str = ""


def without(text: str, spans: Sequence[Span]) -> str:
    """The text with PASSAGE in place of each clear span, and with its markup left out. The spans are in order."""
    parts, done = [], 0
    for span in spans:
        parts += [text[done : span.start], _stand_in(text, span)]
        done = span.end
    return "".join([*parts, text[done:]])


def _stand_in(text: str, span: Span) -> str:
    if span.kind == CLEAR_TEXT:
        return PASSAGE
    neighbours = text[max(span.start - 1, 0) : span.start] + text[span.end : span.end + 1]
    if len(neighbours) == 2 and neighbours.isdigit() and text[span.end - 1] != "\n":
        return " "  # the numbers on its two sides must not run together
    return ""


def input_offsets(text: str, spans: Sequence[Span], offsets: Ints) -> Ints:
    """Take offsets in `without(text, spans)` back to offsets in `text`."""
    removed = np.cumsum([0, *(span.end - span.start - len(_stand_in(text, span)) for span in spans)])
    ends = np.array([span.end for span in spans], np.int64) - removed[1:]
    return offsets + removed[np.searchsorted(ends, offsets, "right")]


def merged(earlier: Sequence[Span], later: Iterable[Span]) -> list[Span]:
    """Both lists in one, in order. A later span is cut round any earlier ones that lie inside it."""
    ends = [span.end for span in earlier]
    every = list(earlier)
    for span in later:
        start, inside = span.start, bisect_right(ends, span.start)
        while start < span.end:
            blocking = earlier[inside] if inside < len(earlier) and earlier[inside].start < span.end else None
            end = blocking.start if blocking else span.end
            if (start, end) == (span.start, span.end):
                every.append(span)
            elif start < end and (part := span.text[start - span.start : end - span.start]):
                every.append(Span(span.kind, start, end, part))
            start, inside = blocking.end if blocking else end, inside + 1
    return sorted(every, key=lambda span: span.start)


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text at its full length, with spaces for all of each span but its line ends."""
    parts, done = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        parts += [text[done : span.start], re.sub(r"[^\r\n]", " ", text[span.start : span.end])]
        done = span.end
    return "".join([*parts, text[done:]])


def put_back(text: str, passages: Iterator[str]) -> str:
    """The text with the next of the passages in place of each PASSAGE."""
    return re.sub(PASSAGE, lambda _: next(passages), text)


def with_cipher(text: str, spans: Sequence[Span]) -> list[Span]:
    """The spans, and one of cipher for each stretch between them that holds more than blanks and punctuation."""
    every: list[Span] = []
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        stretch = text[start:end]
        if re.search(r"""[^\s.,;:!?'"“”‘’()\[\]{}|/\-–—]""", stretch) or not spans:
            every.append(Span(CIPHER, end - len(stretch.lstrip()), start + len(stretch.rstrip())))
    return sorted([*every, *spans], key=lambda span: span.start)
