"""Reads the ciphertext and the corpus into two banks, deciding which tokens are symbols and how the key moves on."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.names import CHARACTER_FORMATS, STEPS
from uncipher.ciphers.token_key import character_strides, character_symbols, with_places
from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import InputError
from uncipher.core.progress import ProgressCallback
from uncipher.gan.banks import MAX_TOKENS, Bank, Symbols
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import Readable, Text, read_characters, read_tokens
from uncipher.text.alphabet import capital, is_letter, small
from uncipher.text.splitting import NO_READING
from uncipher.words.period import Period, find_period, period_of
from uncipher.words.reference import read_reference

UNKNOWN_WORDS = ("<unk>", "[unk]", "<oov>", "<unknown>", "_unk", "__unk__", "unk", "oov")
_SAMPLE = 150_000  # so many characters decide the format and the period
_STRAY = 0.002  # a letter with less of the text than this may be outside the alphabet, as a periodic key evens shares
_GENERALITY = 0.01  # a format that enciphers more than letters must fit better by this much total variation


class Sources(NamedTuple):
    """The texts as the caller gave them."""

    cipher: Readable
    corpus: Readable | Iterable[Readable]
    reference: Readable | None
    encoding: str | None


@dataclass(frozen=True)
class Banks:
    """The two texts ready for training, with what a key needs in order to read new text in the same way."""

    cipher: Bank
    plain: Bank
    truth: Ints | None  # the plain token of each cipher token; -1 if the corpus lacks it
    unknown: int  # the plain token that stands for all rare words, or -1
    format: str  # the key's `symbols`
    steps: str  # which characters move the key on
    restart: bool  # whether the key starts again on each line

    @property
    def size(self) -> int:
        return max(self.cipher.size, self.plain.size)


class _Way(NamedTuple):
    """One way to read both texts as symbols."""

    cipher: Symbols
    plain: Symbols
    name: Callable[[str], str | None]  # turns a token of plain text into its symbol, or into None if it is none
    format: str
    steps: str
    period: Period


def word_banks(
    sources: Sources, period: int | None, keep: int | None, unknown: str | None, progress: ProgressCallback
) -> Banks:
    """Read the two texts as words, and keep the `keep` commonest of each."""
    cipher = read_tokens(sources.cipher, "the cipher", "auto", True, sources.encoding, progress)
    corpus = read_tokens(sources.corpus, "the corpus", "auto", False, sources.encoding, progress)
    truth = sources.reference and read_reference(sources.reference, cipher, sources.encoding, progress)
    words = corpus.vocabulary[FIRST_TOKEN:]
    if unknown is not None and unknown not in words:
        raise InputError(f"the corpus doesn't have the unknown word {unknown!r}")
    unknown = unknown or next((word for word in words[:100] if word.lower() in UNKNOWN_WORDS), "")
    found = find_period(cipher.stream, period)
    restart = found.restart and found.length > 1

    def symbols(text: Text) -> Symbols:
        names = [None] * FIRST_TOKEN + text.vocabulary[FIRST_TOKEN:]
        return Symbols(text, names, character_strides(names, "letters"), restart)

    name = str if corpus.split == "spaces" else str.lower
    way = _Way(symbols(cipher), symbols(corpus), name, cipher.split, "letters", found)
    return _banks(way, truth or None, keep, unknown)


def character_banks(sources: Sources, period: int | None, keep: int | None, format: str | None) -> Banks:
    """Read the two texts in the way that makes their frequencies most alike, whichever symbol is which."""

    def read(source: Readable | Iterable[Readable], name: str) -> Text:
        return read_characters(source, name, sources.encoding, 2 * MAX_TOKENS)

    cipher, corpus = read(sources.cipher, "the cipher"), read(sources.corpus, "the corpus")
    truth = sources.reference and read(sources.reference, "the reference")
    ways = list(_ways(cipher, corpus, [format] if format else CHARACTER_FORMATS, period))
    if not ways:
        raise InputError(f"the cipher and the corpus each need two or more distinct {format or 'characters'}")
    return _banks(min(ways, key=_misfit), truth or None, keep, "")


def _letter(character: str) -> str | None:
    return small(character) if is_letter(character) else None


def _bare_letter(character: str) -> str | None:
    """Return the letter in lower case and without its accents, or None for any other character."""
    return _letter(unicodedata.normalize("NFD", character)[0])


def _ways(cipher: Text, corpus: Text, formats: Iterable[str], period: int | None) -> Iterator[_Way]:
    """Yield a reading for each format, each plausible cipher alphabet, and each way to fold the corpus's letters."""
    letters = set(filter(None, map(_letter, cipher.vocabulary[FIRST_TOKEN:])))
    latin = set(filter(str.isascii, letters))
    shares = _shares(cipher)
    common = {letter for letter in letters - latin if shares[letter] + shares[capital(letter)] > _STRAY}
    seen: list[list[str | None]] = []
    # Another script may be in clear. So may rare letters, but that matters only under a periodic key.
    for format, alphabet in product(formats, (letters, latin, letters - latin, common)):
        names = character_symbols(cipher, format, alphabet)
        if [format, *names] in seen or len(set(names)) < 3:
            continue
        seen.append([format, *names])
        steps, found = _stepping(Symbols(cipher, names, np.zeros(0, np.int8), False), period)
        if alphabet is common and found.length == 1:
            continue
        parts_lines = found.restart or format == "characters"
        own = Symbols(cipher, names, character_strides(names, steps), parts_lines)
        for name in (small, str) if format == "characters" else (_letter, _bare_letter):
            plain = [None] * FIRST_TOKEN + list(map(name, corpus.vocabulary[FIRST_TOKEN:]))
            if len(set(plain)) > 2:
                other = Symbols(corpus, plain, character_strides(plain, steps), parts_lines)
                yield _Way(own, other, name, format, steps, found)


def _sample(symbols: Symbols) -> tuple[Ints, Ints]:
    shard = next(iter(symbols.text.stream))[:_SAMPLE]
    return shard, symbols.numbered()[1][shard]


def _stepping(symbols: Symbols, period: int | None) -> tuple[str, Period]:
    shard, numbers = _sample(symbols)
    found = [(steps, period_of(shard, numbers, character_strides(symbols.names, steps), period)) for steps in STEPS]
    steps, best = max(found, key=lambda one: one[1].rate)
    return (steps, best) if best.length > 1 else (STEPS[0], best._replace(restart=False))


def _profile(symbols: Symbols, period: Period, size: int) -> Floats:
    """Return the symbols' frequencies at each place, sorted so that they don't depend on the key."""
    shard, numbers = _sample(symbols)
    places = next(with_places([shard], period.restart, symbols.strides))[1] % period.length
    counts = np.bincount((places * size + numbers)[numbers >= 0], minlength=period.length * size).reshape(-1, size)
    return np.sort(counts) / counts.sum(1, keepdims=True).clip(1)


def _shares(text: Text) -> Counter[str]:
    """Return each token's share of the text."""
    shares = (text.stream.counts / text.stream.tokens).tolist()
    return Counter(dict(zip(text.vocabulary[FIRST_TOKEN:], shares[FIRST_TOKEN:], strict=True)))


def _misfit(way: _Way) -> float:
    """Return how badly a reading fits, in total variation.

    It adds the difference between the two texts' sorted frequencies, the excess in the cipher of the characters that
    this reading takes to be in clear, and a margin for any format other than letters.
    """
    size = max(len(way.cipher.names), len(way.plain.names))
    own, other = _profile(way.cipher, way.period, size), _profile(way.plain, Period(1, False, 0), size)
    surplus = _shares(way.cipher.text) - _shares(way.plain.text)
    kinds = zip(way.cipher.text.vocabulary, way.cipher.names, strict=True)
    clear = sum(surplus[token] for token, name in kinds if name is None and not token.isspace())
    margin = 0.0
    if way.format != "letters":
        margin = _GENERALITY + (way.period.length / way.cipher.text.stream.tokens) ** 0.5
    return float(np.abs(own - other).sum(1).mean() / 2 + clear / 2 + margin)


def _banks(way: _Way, reference: Text | None, keep: int | None, unknown: str) -> Banks:
    restart = way.period.restart and way.period.length > 1
    cipher = Bank.of(way.cipher, way.period.length, restart, keep)
    plain = Bank.of(way.plain, keep=keep, unknown=unknown)
    numbers = {name: number for number, name in enumerate(plain.names[0])}
    other = numbers.get(unknown, numbers.get(NO_READING, -1))
    truth = None
    if reference is not None:
        names = [None] * FIRST_TOKEN + list(map(way.name, reference.vocabulary[FIRST_TOKEN:]))
        truth = _truth(way, Symbols(reference, names, np.zeros(0, np.int8), False), numbers, other)
    return Banks(cipher, plain, truth, other, way.format, way.steps, restart)


def _truth(way: _Way, reference: Symbols, numbers: dict[str, int], other: int) -> Ints:
    """Return the reference's plain token for each symbol of the cipher, or `other` where the plain bank lacks it."""
    own, given = way.cipher.tokens(), reference.tokens()
    plain = np.array([numbers.get(name or "", other) for name in reference.names])
    symbols, counted = way.cipher.numbered()[1][own] >= 0, reference.numbered()[1][given] >= 0
    if counted.sum() == symbols.sum():
        return plain[given[counted]]
    if len(own) == len(given) and counted[symbols].all():  # some of its letters were left in clear
        return plain[given[symbols]]
    raise InputError(
        f"the reference has {counted.sum():,} {way.format} and the cipher {symbols.sum():,}; they must match"
    )
