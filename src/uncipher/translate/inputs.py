"""Read and check what `learn_translator` is given: the two texts, a parallel text, and known words."""

import io
from collections.abc import Sequence

import numpy as np

from uncipher.core.arrays import Array
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike
from uncipher.core.parallel import Threads
from uncipher.core.progress import ProgressCallback
from uncipher.core.setup import log
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import Readable, read_tokens
from uncipher.text.decode import read_text
from uncipher.text.pairs import Given, given_pairs, listed_pairs
from uncipher.translate.language import Language

MAX_WORDS = 10_000_000  # of each text
LEAST_WORDS = 100
_FORM = "FOREIGN=TARGET"
_TYPICAL_RATIO = 10  # a word is typical of one text if it is this many times commoner there than in the other
_MOST_SWAPPED = 0.1  # of the parallel lines whose order can be told; a few quotations may look swapped
_LEAST_TOLD = 0.05  # of all the parallel lines; where fewer look swapped, that may be chance


def known_pairs(pairs: Given, known: PathLike | None) -> dict[str, str]:
    """Return the translation of each word that the user gave, in `pairs` or in the file `known`."""
    given = given_pairs(pairs, _FORM)
    if known:
        given += listed_pairs(read_text(known), known, _FORM)
    found: dict[str, str] = {}
    for word, meaning in given:
        if " " in word or "-" in word.strip("-"):
            raise InputError(f"a known pair must have one foreign word, with no hyphen; got {word!r}")
        if found.setdefault(word.lower(), meaning).lower() != meaning.lower():
            raise InputError(
                f"{word!r} is given as both {found[word.lower()]!r} and {meaning!r}; give its commoner sense"
            )
    return found


def read_language(
    aligned: Sequence[str],
    sources: Sequence[Readable],
    name: str,
    encoding: str | None,
    executor: Threads,
    progress: ProgressCallback,
) -> Language:
    """Read one language's corpus: first its side of the parallel text, if there is one, and then `sources`."""
    first = io.StringIO("".join(line + "\n" for line in aligned))
    pieces = read_tokens([first, *sources], name, "spaces", encoding=encoding, progress=progress, most=MAX_WORDS)
    language = Language(pieces, executor)
    words, how = len(language.sentences.tokens), "tokenised" if language.tokenised else "running text"
    if words < LEAST_WORDS:
        raise InputError(f"{name} has only {words} words; learning needs tens of thousands, and at least {LEAST_WORDS}")
    log.info(f"{name}: {words:,} words, {language.size - FIRST_TOKEN:,} distinct, {how}")
    return language


def check_column_order(source: Language, target: Language, aligned: int, name: PathLike) -> None:
    """Refuse a parallel text that has the target language first, on all its lines or on many.

    Its `aligned` lines are the first of each language. The lines after them show which words are typical of which.
    """
    ours, theirs = (_frequencies(language, aligned) for language in (source, target))
    first, second = (_foreignness(language, aligned, ours, theirs) for language in (source, target))
    swapped, in_order = (first < 0) & (second > 0), (first > 0) & (second < 0)
    if swapped.sum() > max(_MOST_SWAPPED * (swapped | in_order).sum(), _LEAST_TOLD * aligned):
        if in_order.sum() < _MOST_SWAPPED * swapped.sum():
            where = ""
        else:
            where = f" in about {swapped.sum() / (swapped | in_order).sum():.0%} of its lines"
        raise InputError(
            f"{name} has its columns swapped{where}: the first is in the target text's language; "
            "put the foreign sentence first, then a tab and its translation"
        )


def _frequencies(language: Language, aligned: int) -> dict[str, float]:
    """Return the relative frequency of each word in the lines after the parallel text."""
    tokens = language.lines.tokens[language.lines.first[aligned] :]
    counts = zip(language.vocabulary, np.bincount(tokens, minlength=language.size).tolist(), strict=True)
    return {word: count / len(tokens) for word, count in counts if count and word.isalpha()}


def _foreignness(language: Language, aligned: int, foreign: dict[str, float], target: dict[str, float]) -> Array:
    """Return, for each parallel line, its words that are typical of the foreign text less those of the target."""
    votes = np.zeros(language.size)
    for word, number in language.numbers.items():
        if foreign.get(word, 0) > _TYPICAL_RATIO * target.get(word, 0):
            votes[number] = 1
        elif target.get(word, 0) > _TYPICAL_RATIO * foreign.get(word, 0):
            votes[number] = -1
    lines = language.lines.take(np.arange(aligned))
    return np.bincount(lines.owners, votes[lines.tokens], aligned)
