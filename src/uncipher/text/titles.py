"""Finding a title above a cipher, or a signature below it."""

import re
from collections.abc import Iterator

from uncipher.text.ciphertext import PAGE_BREAK
from uncipher.text.clear import divide
from uncipher.text.markup import letter_share
from uncipher.text.plainness import plainness
from uncipher.text.spans import CLEAR_TEXT, Span

_MOST_LINES = 5
_LONGEST = 200
_NEIGHBOURS = 40  # lines that show what the cipher looks like
_PLAIN, _PLAIN_IF_SET_OFF = 6.0, 1.5  # nats; the second is for a line that has a number, or a case of its own


def find_titles(text: str) -> Iterator[Span]:
    """The first and last lines of each page that stand apart from its cipher. The text's markup has been blanked."""
    page_start = 0
    for page in text.split(PAGE_BREAK):
        lines, offset = [], page_start
        for line in page.splitlines(keepends=True):
            if stripped := line.strip():
                lines.append((offset + line.index(stripped[0]), stripped))
            offset += len(line)
        for end in (0, -1):
            for _ in range(min(_MOST_LINES, len(lines) - 1)):
                start, line = lines[end]
                rest = [other for _, other in (lines[1:_NEIGHBOURS] if end == 0 else lines[-_NEIGHBOURS:-1])]
                if len(line) > _LONGEST or not _stands_apart(line, rest, end == 0) or _holds_cipher(line):
                    break
                yield Span(CLEAR_TEXT, start, start + len(line), line)
                lines.pop(end)
        page_start += len(page) + 1


def _holds_cipher(line: str) -> bool:
    """A line may start or end in clear and yet be part of the cipher. Its words are then told apart one by one."""
    division = divide(line)
    return division is not None and 4 * (len(line) - sum(len(span.text) for span in division.clear)) > min(
        len(line), 60
    )


def _stands_apart(line: str, rest: list[str], first: bool) -> bool:
    """Whether a line is a title or signature: prose, or letters above a cipher of numbers or a grid of signs."""
    rest = [other[:2000] for other in rest]
    body = " ".join(rest)[:2000]
    numeric = sum(len(other) for other in rest if letter_share(other) < 0.1 and re.search(r"\d", other))
    if letter_share(line) > 0.2 and numeric > max(0.7 * sum(map(len, rest)), 2 * len(line)):
        return True
    set_off = bool(re.search(r"\d", line)) and len(line) < 30
    if first and len(body) >= 2 * len(line):
        grid = len(rest) > 3 and len(set(map(len, rest[:-1]))) == 1 and " " not in rest[0]
        if grid and (" " in line or 2 * len(line) < len(rest[0])):
            return True
        set_off = set_off or body.isupper() != line.isupper()
    return plainness(line) > (_PLAIN_IF_SET_OFF if set_off else _PLAIN) and plainness(body[:300]) < 0
