"""The error rates of a word key against the true plaintext: Nuhn et al. 2013, equations 10 and 11."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import InputError
from uncipher.core.progress import ProgressCallback
from uncipher.lm.ngrams import END, FIRST_TOKEN
from uncipher.lm.stream import Readable, Stream, Text, read_tokens, split_text


def read_reference(source: Readable, cipher: Text, encoding: str | None, progress: ProgressCallback) -> Text:
    """Read the true text, split in the first way that gives it a word for each group of the cipher."""
    text = pieces = read_tokens(source, "the reference", "spaces", False, encoding, progress)
    for split in ("words", "letters", "commas", "marks"):
        if text.stream.tokens != cipher.stream.tokens:
            text = split_text(pieces, split, lower=False)
    if text.stream.tokens != cipher.stream.tokens:
        words, groups = pieces.stream.tokens, cipher.stream.tokens
        raise InputError(f"the reference has {words:,} words and the cipher {groups:,} groups; they must match")
    return text


class Reference:
    """How often each symbol stands for each word of the true text. Case is ignored."""

    def __init__(self, text: Text, symbols: Stream) -> None:
        self._numbers: dict[str, int] = {}
        folded = np.array([self._numbers.setdefault(word.lower(), len(self._numbers) + 1) for word in text.vocabulary])
        self._pairs = sparse.csr_array((len(symbols.counts), len(self._numbers) + 1))
        for shard, words in _side_by_side(symbols, text.stream):
            self._pairs += sparse.csr_array((np.ones(len(shard)), (shard, folded[words])), self._pairs.shape)

    def right(self, words: Sequence[str]) -> Floats:
        """Given each symbol's word, return how many of the symbol's occurrences it reads right."""
        return self._pairs[np.arange(len(words)), [self._numbers.get(word.lower(), 0) for word in words]]

    def errors(self, words: Sequence[str]) -> tuple[float, float]:
        """Return SER and MER, given each symbol's word. An entry is right if it reads right in most places."""
        right = self.right(words)[FIRST_TOKEN:]
        counts = self._pairs.sum(1)[FIRST_TOKEN:]
        return float(1 - right.sum() / counts.sum()), float((2 * right < counts).mean())


def _side_by_side(one: Stream, other: Stream) -> Iterator[tuple[Ints, Ints]]:
    """Yield the tokens of two streams in pieces of equal length, without their line ends."""
    others, held = iter(other), np.zeros(0, np.int32)
    for shard in one:
        tokens = shard[shard != END]
        while len(held) < len(tokens):
            more = next(others)
            held = np.append(held, more[more != END])
        yield tokens, held[: len(tokens)]
        held = held[len(tokens) :]
