"""Deciphering a word code with a known key, a shard at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.lm.ngrams import END, FIRST_TOKEN
from uncipher.lm.stream import Text
from uncipher.text.splitting import NO_READING


def with_places(shards: Iterable[Ints], restart: bool) -> Iterator[tuple[Ints, Ints]]:
    """Each shard, and how many groups come before each token: in its line if the key restarts, else in the text."""
    carried = 0
    for shard in filter(len, shards):
        ends = shard == END
        after = carried + np.cumsum(~ends)
        if restart:
            after -= np.maximum.accumulate(np.where(ends, after, 0))
        carried = int(after[-1])
        yield shard, after - ~ends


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
