"""Deciphering a text of any length with a key of words or characters, a shard at a time."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.names import UNKNOWN
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.lm.ngrams import END, FIRST_TOKEN
from uncipher.lm.stream import Readable, Text, read_characters, read_tokens
from uncipher.text.alphabet import capital, small
from uncipher.text.splitting import NO_READING


def deciphered(key: Key, source: Readable, encoding: str | None = None) -> Iterator[str]:
    """The plaintext of a file, in pieces."""
    if key.unit == "words":
        return decipher_words(key, read_tokens(source, "the input", key.symbols, True, encoding))
    return _decipher_characters(key, read_characters(source, "the input", encoding))


def with_places(shards: Iterable[Ints], restart: bool, strides: Ints | None = None) -> Iterator[tuple[Ints, Ints]]:
    """Each shard, and how far the key has moved before each token: in its line if it restarts, else in the text.

    `strides` has how far each kind of token moves it; by default one place, but none for a line end.
    """
    carried = 0
    for shard in filter(len, shards):
        ends = shard == END
        moves = ~ends if strides is None else strides[shard]
        after = carried + np.cumsum(moves)
        if restart:
            after -= np.maximum.accumulate(np.where(ends, after, 0))
        carried = int(after[-1])
        yield shard, after - moves


def decipher_words(key: Key, text: Text) -> Iterator[str]:
    """The plaintext in pieces: a word for each group, line for line."""
    tables, groups = key.tables or [key.table], text.vocabulary[FIRST_TOKEN:]
    if not any(group in table for table in tables for group in groups):
        raise InputError(f"the key has none of the text's groups; its own are {' '.join(list(tables[0])[:10])}")
    words = np.array([["", "", "\n", *(" " + table.get(g, NO_READING) for g in groups)] for table in tables], object)
    line_start = True
    for shard, places in with_places(text.stream, key.restart):
        piece = "".join(words[places % len(tables), shard].tolist()).replace("\n ", "\n")
        yield piece.removeprefix(" ") if line_start else piece
        line_start = shard[-1] == END


def character_symbols(text: Text, format: str, letters: Collection[str]) -> list[str | None]:
    """The symbol that each kind of token is, if any. Only `letters`, in either case, count as letters."""

    def symbol(character: str) -> str | None:
        if format == "letters":
            return small(character) if small(character) in letters else None
        return None if format == "signs" and character.isspace() else character

    return [None] * FIRST_TOKEN + [symbol(character) for character in text.vocabulary[FIRST_TOKEN:]]


def character_strides(symbols: Sequence[str | None], steps: str) -> Ints:
    """How far each kind of token moves a periodic key."""
    strides = np.array([symbol is not None or steps != "letters" for symbol in symbols], np.int8)
    strides[END] += steps == "crlf"
    return strides


def _decipher_characters(key: Key, text: Text) -> Iterator[str]:
    tables = key.tables or [key.table]
    known = set().union(*tables)
    symbols = character_symbols(text, key.symbols, known)
    if known.isdisjoint(symbols):
        raise InputError(f"the key has none of the text's symbols; its own are {' '.join(sorted(known)[:30])}")

    def read(table: dict[str, str], symbol: str | None, character: str) -> str:
        meaning = character if symbol is None else table.get(symbol, UNKNOWN)
        return capital(meaning) if symbol and character != character.lower() and key.symbols == "letters" else meaning

    characters = ["", "", "\n", *text.vocabulary[FIRST_TOKEN:]]
    plain = np.array(
        [[read(table, *pair) for pair in zip(symbols, characters, strict=True)] for table in tables], object
    )
    for shard, places in with_places(text.stream, key.restart, character_strides(symbols, key.steps)):
        yield "".join(plain[places % len(tables), shard].tolist())
