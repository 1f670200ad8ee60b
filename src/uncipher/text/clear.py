"""Telling clear text from cipher within a line: a letter with passages in numbers, a hint in ROT13, an author's name.

Each word is either clear or cipher. A clear word gains what it is likelier as language than as random letters, and each
change between the two costs a few nats: fewer at a bracket, a colon or the end of a sentence. The best division is
found by Viterbi's algorithm. It is only a proposal, since some keys leave words readable, and so the undivided text
is tried too.
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import regex

from uncipher.core.arrays import Array, Bools, Floats
from uncipher.text.alphabet import APOSTROPHES, lowered
from uncipher.text.ciphertext import numbered
from uncipher.text.plainness import language_costs, table_languages, word_gains
from uncipher.text.spans import CLEAR_TEXT, Span

LONGEST = 200_000  # characters; a longer text is taken to be cipher throughout
_WORD = regex.compile(rf"([^\s\p{{P}}\p{{Cf}}|]+(?:[{APOSTROPHES}\p{{Cf}}][^\s\p{{P}}|]+)*)")
_BOUNDARY = re.compile(r"""[\[\](){}<>"“”«»:—–\r\n]|[.!?]\s|\s-+\s?""")
_ROMAN = re.compile("I{2,3}|I?[VX]|[VX]I{1,3}")
_SENTENCE_END = re.compile(r"[.!?:]\s")
_CHANGE, _CHANGE_AT_BOUNDARY, _CHANGE_AT_NUMBER = 6.0, 1.5, 1.0  # nats
_MARGIN = 2.5  # nats by which a division must beat both the text as all cipher and the text as all clear
_NUMBER, _FEWEST_NUMBERS = -1.5, 6  # nats for a number, if the text has a run of so many
_NAME = -2.0  # nats that a capitalised word loses at most, as it may be a name
_OWN_CASE = 2.0  # nats for a word that is in small letters among capitals
_GROUP, _FEWEST_GROUPS = -2.0, 5  # nats that a word gains at most among so many of one length
_IF_IT_READS = 1.0  # nats that a word gains at most by being clear, if a key makes a likely word of it
_FEWEST_LETTERS = 6  # of cipher
_SHORTEST_CLEAR = 3  # letters in the longest word of a clear passage; shorter ones may be the names of symbols


class Division(NamedTuple):
    clear: list[Span]
    lang: str  # of the clear text
    gain: float  # nats by which this division beats the text as all cipher
    cost: float  # nats that it takes to say where the clear text is


def divide(text: str, key: Mapping[int, str] | None = None) -> Division | None:
    """The likeliest division of a text into clear and cipher, unless it is better taken as all one or the other.

    Given a `key`, as a table for `str.translate`, a word gains what it is plainer as it stands than deciphered.
    """
    if len(text) > LONGEST:
        return None
    parts = _WORD.split(text)
    words, gaps = parts[1::2], parts[::2]
    if len(words) < 2:
        return None
    kinds, kind = numbered(words)
    spelled = [word if word.isalpha() else _letters_of(word) for word in kinds]
    gains = word_gains(spelled)[kind]
    numbers = np.array([word.isdecimal() or bool(_ROMAN.fullmatch(word)) for word in kinds])
    # No stretch of most ciphers gains enough to pay for its ends, which is quick to see.
    running = np.cumsum(np.vstack([np.zeros_like(gains[:1]), gains]), 0)
    ending_here = running - np.minimum.accumulate(running)
    best_stretch = ending_here.max(0) - language_costs()
    change = _CHANGE_AT_NUMBER if numbers.any() else _CHANGE_AT_BOUNDARY + _for_length(len(words))
    at_an_edge = np.maximum(running.max(0), ending_here[-1]) - language_costs()
    in_capitals = not text.isupper() and 2 * sum(map(str.isupper, kinds)) > len(kinds)
    if max(best_stretch.max() - 2 * change, at_an_edge.max() - change) < _MARGIN and not in_capitals:
        return None
    totals = np.maximum(gains, 0).sum(0) / 2 + best_stretch
    column = int(totals.argmax())
    is_number = numbers[kind]
    gain, changes = _adjusted(words, gaps, gains[:, column], is_number), _change_costs(gaps[1:-1], is_number)
    if key:
        read = word_gains([lowered(word).translate(key) for word in spelled])[kind]
        # The plaintext may be in another language than the clear text.
        read = read[:, (read[gains[:, column] < 0].sum(0) - language_costs()).argmax()]
        gain = gains[:, column] - read
        gain[read > 0] = gain[read > 0].clip(max=_IF_IT_READS)
    clear = _viterbi(gain, changes)
    for start, end in _runs(clear, 1):
        if max(map(len, words[start:end])) < _SHORTEST_CLEAR:
            clear[start:end] = False
    cost = float(changes[clear[1:] != clear[:-1]].sum() + language_costs()[column])
    total = float(gain[clear].sum()) - cost
    enciphered = sum(len(word) for word, is_clear in zip(words, clear, strict=True) if not is_clear)
    if total < _MARGIN + max(gain.sum() - language_costs()[column], 0) or enciphered < _FEWEST_LETTERS:
        return None
    return Division(list(_spans(text, parts, clear)), table_languages()[column], total, cost)


def _letters_of(word: str) -> str:
    """A word without its apostrophes. A number has no letters, and so gains nothing by itself."""
    return "" if word.isdecimal() else regex.sub(rf"[{APOSTROPHES}\p{{Cf}}\p{{Mn}}]", "", word)


def _adjusted(words: list[str], gaps: list[str], gain: Floats, is_number: Bools) -> Floats:
    """The words' gains, with what their case, their lengths and the numbers among them show."""
    gain, lengths = gain.copy(), np.array(list(map(len, words)))
    upper = np.array([word.isupper() for word in words])
    lettered = (lengths > 1) & ~is_number
    if lettered.any() and upper[lettered].mean() > 0.7:
        gain[lettered & ~upper] += _OWN_CASE
    else:
        names = np.array([word.istitle() and word.isalpha() for word in words])
        names &= np.array([not _SENTENCE_END.search(gap) for gap in gaps[:-1]])
        gain[names] = gain[names].clip(_NAME)
    for start, end in _runs(np.where(lengths >= 4, lengths, 0), _FEWEST_GROUPS):
        gain[start:end] = gain[start:end].clip(max=_GROUP)
    # Single letters among numbers are symbols too, and a long string of digits is a run by itself.
    symbols = is_number | (lengths == 1)
    runs = [(start, end) for start, end in _runs(symbols, _FEWEST_NUMBERS) if is_number[start:end].mean() > 0.25]
    for start, end in runs:
        gain[start:end] = _NUMBER
    # Elsewhere a number is cipher only if it is like those in the runs, as a date is not.
    in_runs = {word for start, end in runs for word in words[start:end]}
    longest = max(map(len, in_runs), default=0)
    gain[is_number & (lengths <= longest) & (lengths <= 3)] = _NUMBER
    gain[is_number & [word in in_runs for word in words]] = _NUMBER
    strings = is_number & (lengths >= 2 * _FEWEST_NUMBERS)
    gain[strings] = _NUMBER * lengths[strings] / 2
    return gain


def _runs(values: Array, fewest: int) -> Iterator[tuple[int, int]]:
    """Where each run of at least `fewest` equal values starts and ends, unless they are nought."""
    edges = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
    for run in np.flatnonzero((np.diff(edges) >= fewest) & (values[edges[:-1]] != 0)).tolist():
        yield int(edges[run]), int(edges[run + 1])


def _change_costs(gaps: list[str], is_number: Bools) -> Floats:
    """The cost of changing between clear and cipher after each word but the last."""
    kinds, kind = numbered(gaps)
    costs = np.array([_CHANGE_AT_BOUNDARY if _BOUNDARY.search(gap) else _CHANGE for gap in kinds])[kind]
    costs[is_number[1:] != is_number[:-1]] = _CHANGE_AT_NUMBER
    return costs + np.where(is_number[1:] != is_number[:-1], 0, _for_length(len(gaps)))


def _for_length(words: int) -> float:
    """The nats that a change costs more in a long text, in which more cipher looks like words by chance."""
    return math.log(max(words / 30, 1))


def _viterbi(gain: Floats, changes: Floats) -> Bools:
    """Which words are clear on the best path. `lead` is by how much the best path into clear beats that into cipher."""
    leads = [float(gain[0])]
    for word_gain, change in zip(gain[1:].tolist(), changes.tolist(), strict=True):
        leads.append(word_gain + max(-change, min(leads[-1], change)))
    clear = [leads[-1] > 0]
    for lead, change in zip(reversed(leads[:-1]), reversed(changes.tolist()), strict=True):
        clear.append(lead > 0 if abs(lead) > change else clear[-1])
    return np.array(clear[::-1])


def _spans(text: str, parts: list[str], clear: Bools) -> Iterator[Span]:
    """Each run of clear words, with the brackets and stops that touch it. `parts` has gaps and words in turn."""
    offsets, done = np.cumsum([0, *map(len, parts)]).tolist(), 0
    for is_clear, run in groupby(clear.tolist()):
        first, done = done, done + len(list(run))
        if is_clear:
            before, after = parts[2 * first], parts[2 * done]
            start = offsets[2 * first + 1] - (len(before) - len(before.rstrip("[({<\"“‘«'¿¡")))
            end = offsets[2 * done] + (len(after) - len(after.lstrip("])}>\"”’»'.,;:!?")))
            edges = [start - 1, *(start + page.start() for page in re.finditer("\f", text[start:end])), end]
            for left, right in pairwise(edges):  # a span stays on one page
                if left + 1 < right:
                    yield Span(CLEAR_TEXT, left + 1, right, text[left + 1 : right])


def unread_symbols(plaintext: str, symbols: Collection[str]) -> int:
    """How many symbols of a cipher seem to stand unread in its plaintext.

    They are numbers in long runs; and, where the cipher's own symbols are numbers, three or more of those in a row.
    """
    runs = re.findall(r"(?<![0-9])(?:[0-9]{1,4}[\s,;.:/|-]{1,4}){9,}+[0-9]{0,4}|[0-9]{24,}", plaintext)
    count = sum(len(re.findall(r"[0-9]{1,3}", run)) for run in runs)
    if count or not any(symbol[:1].isdecimal() for symbol in symbols):
        return count
    own = {symbol.strip(".,;") for symbol in symbols}
    is_own = np.array([token.strip(".,;") in own for token in plaintext.split() if token != "|"] + [False])
    return sum(end - start for start, end in _runs(is_own, 3))
