"""Entries of the key that the user gives: cribs, a list of groups and words, or a key file."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from uncipher.ciphers.key import Key, load_key
from uncipher.ciphers.word_rows import entry_name
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.core.setup import log
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.text.decode import read_text
from uncipher.text.splitting import NO_READING
from uncipher.words.sides import CipherSide

# White space is tried first, so that a group or a word may hold any of the other separators.
_PAIRS = [
    re.compile(form)
    for form in (r"(\S+)\s+=\s+(\S+)", r"([^\s,;]+)[,;]\s+(\S+)", r"(\S+)\s+(\S+)", r"(\S+?)[=,;](\S+)")
]


class Entry(NamedTuple):
    name: str
    word: str
    crib: bool  # it must be in the text, as a code book's entry needn't


def read_entries(cribs: str | Iterable[str] | Mapping[str, str], known: "PathLike | Key | None") -> list[Entry]:
    if isinstance(cribs, Mapping):
        cribs = [f"{group} = {word}" for group, word in cribs.items()]
    written = [cribs] if isinstance(cribs, str) or not isinstance(cribs, Iterable) else cribs
    entries = [Entry(*_pair(str(crib), f"the crib {crib!r} must be like GROUP=WORD"), True) for crib in written]
    if known is None:
        return entries
    text = "" if isinstance(known, Key) else read_text(known)
    if isinstance(known, Key) or re.search(r"^\s*uncipher_key\s*=", text, re.MULTILINE):
        key = load_key(known)
        if key.unit != "words":
            raise InputError("the known entries are a key for letters, not for a word code")
        tables = enumerate(key.tables or [key.table])
        pairs = [
            (entry_name(group, at, bool(key.tables)), word) for at, table in tables for group, word in table.items()
        ]
    else:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        pairs = [_pair(line, f"{known}, line {number}: expected a group and one word") for number, line in lines]
    return entries + [Entry(name, word, False) for name, word in pairs if word != NO_READING]


def _pair(written: str, complaint: str) -> tuple[str, str]:
    written = unicodedata.normalize("NFC", written.strip())
    match = next(filter(None, (form.fullmatch(written) for form in _PAIRS)), None)
    if match is None:
        raise InputError(complaint)
    return match[1], match[2]


def known_words(entries: list[Entry], cipher: CipherSide) -> dict[int, str]:
    """By symbol. Punctuation that was left among the groups stands for itself."""
    symbols = {name: symbol for symbol, name in enumerate(cipher.names) if symbol >= FIRST_TOKEN}
    hint = f"; under a key of period {cipher.period}, write PLACE:GROUP, such as {cipher.names[-1]}" * (
        cipher.period > 1
    )
    known: dict[int, str] = {}
    for name, word, crib in entries:
        if name not in symbols and crib:
            raise InputError(f"the cipher has no group {name!r}{hint}")
        if name in symbols and known.setdefault(symbols[name], word) != word:
            raise InputError(f"the group {name!r} is given as both {known[symbols[name]]!r} and {word!r}")
    if entries and not known:
        raise InputError(f"the cipher has none of the known groups, such as {entries[0].name!r}{hint}")
    if absent := sum(entry.name not in symbols for entry in entries):
        log.info(f"{absent:,} of the known groups aren't in the cipher")
    if cipher.text.split == "words":
        marks = ((symbol, cipher.text.vocabulary[cipher.group[symbol]]) for symbol in symbols.values())
        known = {symbol: mark for symbol, mark in marks if len(mark) == 1 and not mark.isalnum()} | known
    return known


def shared_word(known: Mapping[int, str], cipher: CipherSide) -> str | None:
    """A known word that has several groups at one place of the period."""
    first: dict[tuple[str, int], int] = {}
    return next((word for s, word in known.items() if first.setdefault((word, cipher.place[s]), s) != s), None)
