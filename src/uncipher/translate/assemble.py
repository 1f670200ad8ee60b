"""Make a translator from the pairs of phrases that a method has learned."""

from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.version import VERSION
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.trie import ROOT
from uncipher.search.problem import FREE
from uncipher.text.prose import ends_sentence, is_layout
from uncipher.translate.channel import COMMON_WORDS
from uncipher.translate.entries import Entries, has_placeholder
from uncipher.translate.job import Job
from uncipher.translate.language import Language
from uncipher.translate.steps import Pairs, best_in_rows
from uncipher.translate.translator import Translator

MOST_TRANSLATIONS = 24  # of a phrase
RARE = 5  # a word with fewer occurrences than this is taken for a name wherever it has a capital


def assemble(job: Job, pairs: Pairs, swaps: Floats) -> Translator:
    """Return the translator that has the best of the allowed pairs. It has no verdict yet."""
    source, target = job.source, job.target
    pairs = pairs.take(np.flatnonzero(_allowed(job, pairs)))
    totals = np.bincount(pairs.source, pairs.probability)
    pairs = pairs._replace(probability=pairs.probability / totals[pairs.source])
    pairs = pairs.take(best_in_rows(pairs.source, -pairs.probability, MOST_TRANSLATIONS))
    # A capital marks a name, unless the corpus usually gives the word one: it is then a noun, or a well-known name.
    names = (source.counts < RARE) | [form.islower() for form in source.forms]
    return Translator(
        source_words=source.vocabulary,
        target_words=target.forms,
        styles=(source.style, target.style),
        entries=Entries(source.spelled[pairs.source], pairs.words, pairs.cost, pairs.probability),
        swaps=swaps,
        names=names,
        model=target.model,
        glossary={
            word: meaning
            for word, meaning in job.pairs.items()
            if word not in source.numbers or meaning.lower() not in target.numbers
        },
        settings={**asdict(job.options), "version": VERSION},
    )


def _allowed(job: Job, pairs: Pairs) -> Bools:
    """Return which pairs a translator may use."""
    source, target = job.source.spelled[pairs.source], pairs.words
    # Only a common word may be left out. A rare one with no translation passes through.
    allowed = (pairs.target != ROOT) | (pairs.source <= FIRST_TOKEN + COMMON_WORDS)
    allowed &= ~has_placeholder(source, job.source.vocabulary) & ~has_placeholder(target, job.target.vocabulary)
    # Brackets, quotes and the like are copied from the source, and so must not be made up.
    allowed &= _count_words(is_layout, job.target, target) == 0
    # If both texts mark the ends of their sentences, a pair may neither lose nor add one.
    if all(any(map(ends_sentence, side.vocabulary[:COMMON_WORDS])) for side in (job.source, job.target)):
        allowed &= _count_words(ends_sentence, job.source, source) == _count_words(ends_sentence, job.target, target)
    # Each source word that the user knows must have its given translation among the target words.
    given = job.known_words[source]
    return allowed & ((given == FREE) | (given[:, :, None] == target[:, None]).any(2)).all(1)


def _count_words(test: Callable[[str], bool], language: Language, phrases: Ints) -> Ints:
    """Return how many words of each phrase pass the test."""
    passes = np.array([*map(test, language.vocabulary), False])  # the padding, FREE, indexes the last
    return passes[phrases].sum(1)
