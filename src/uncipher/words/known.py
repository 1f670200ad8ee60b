"""Entries of the key that the user gives: cribs, a list of groups and words, or a key file."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from uncipher.ciphers.key import Key, load_key
from uncipher.ciphers.word_rows import entry_name
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.core.setup import log
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.text.decode import read_text
from uncipher.text.pairs import Given, given_pairs, listed_pairs
from uncipher.text.splitting import NO_READING
from uncipher.words.sides import CipherSide

SURE = 0.99  # A saved key's rows of less confidence are guesses, which the search may change.
_FORM = "GROUP=WORD"


class Entry(NamedTuple):
    name: str
    word: str
    crib: bool  # A crib's group must be in the text. A listed entry's needn't be.


def read_entries(cribs: Given, known: "PathLike | Key | None") -> list[Entry]:
    """Read the cribs and the known list. A phrase gets underscores, since the output has one token for each group."""
    entries = [Entry(name, word, True) for name, word in given_pairs(cribs, _FORM)]
    if known:
        entries += [Entry(name, word, False) for name, word in _listed(known) if word != NO_READING]
    return [entry._replace(word=entry.word.replace(" ", "_")) for entry in entries]


def _listed(known: "PathLike | Key") -> list[tuple[str, str]]:
    if not isinstance(known, Key) and not re.search(r"^\s*uncipher_key\s*=", text := read_text(known), re.MULTILINE):
        return listed_pairs(text, known, _FORM)
    key = load_key(known)
    if key.unit != "words":
        raise InputError("the known entries are a key for letters, not for a word code")
    tables = enumerate(key.tables or [key.table])
    pairs = ((entry_name(group, at, bool(key.tables)), word) for at, table in tables for group, word in table.items())
    return [(name, word) for name, word in pairs if key.confidence.get(name, 1) >= SURE]


def known_words(entries: list[Entry], cipher: CipherSide) -> dict[int, str]:
    """Return the word that the entries give to each symbol. A mark in clear among the groups stands for itself."""
    symbols = {name: symbol for symbol, name in enumerate(cipher.names) if symbol >= FIRST_TOKEN}
    # A spreadsheet drops a number's leading zeros.
    symbols = {_unpadded(name): symbol for name, symbol in symbols.items()} | symbols
    hint = ""
    if cipher.period > 1:
        hint = f"; with period {cipher.period}, write PLACE:GROUP, such as {cipher.names[-1]}"
    by_crib: dict[int, str] = {}
    by_list: dict[int, str] = {}
    for name, word, crib in entries:
        given = by_crib if crib else by_list
        if name not in symbols and crib:
            raise InputError(f"the cipher has no {'entry' if hint else 'group'} {name!r}{hint}")
        if name in symbols and given.setdefault(symbols[name], word) != word:
            raise InputError(f"the group {name!r} is given as both {given[symbols[name]]!r} and {word!r}")
    # A crib overrules the list twice: it replaces its group's entry, and frees any other group that had its word.
    corrected = set(by_crib.values())
    known = {symbol: word for symbol, word in by_list.items() if word not in corrected} | by_crib
    absent = [entry.name for entry in entries if entry.name not in symbols]
    if absent and not known:
        raise InputError(f"the cipher has none of the known groups, such as {absent[0]!r}{hint}")
    if absent:
        log.info(f"{len(absent):,} of the known groups aren't in the cipher, such as {' '.join(absent[:5])}")
    if cipher.text.split == "clear":
        marks = ((symbol, cipher.text.vocabulary[cipher.group[symbol]]) for symbol in symbols.values())
        known = {symbol: mark for symbol, mark in marks if len(mark) == 1 and not mark.isalnum()} | known
    return known


def _unpadded(name: str) -> str:
    return (name.lstrip("0") or "0") if name.isdigit() else name


def shared_word(known: Mapping[int, str], cipher: CipherSide) -> str | None:
    """Return a known word that has several groups at one place of the period, if there is one."""
    first: dict[tuple[str, int], int] = {}
    return next((word for s, word in known.items() if first.setdefault((word, cipher.place[s]), s) != s), None)
