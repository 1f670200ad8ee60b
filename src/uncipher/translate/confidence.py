"""Estimate how much of a learned dictionary is right, by a logistic regression on its signals.

The weights are in confidence.json, and benchmarks/fit_translation_confidence.py fits them.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.special import expit

from uncipher.core.arrays import Array, Floats
from uncipher.search.problem import FREE
from uncipher.translate.entries import Entries, dictionary_rows, first_translations
from uncipher.translate.job import Job
from uncipher.translate.language import Language
from uncipher.translate.signals import entry_signals
from uncipher.translate.verdict import Assessment

WEIGHTS = Path(__file__).with_name("confidence.json")


def assess(job: Job, entries: Entries) -> Assessment:
    """Return the confidence of each dictionary entry, and the score of the whole. The user's own pairs are certain."""
    source, target = job.source, job.target
    rows = dictionary_rows(entries, source.vocabulary, target.vocabulary)
    dictionary = entries.take(rows)
    weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))["supervised" if job.aligned else "unsupervised"]
    confidence = np.zeros(len(entries.cost))
    confidence[rows] = probability_right(
        entry_signals(source, target, dictionary, job.aligned, job.executor.map), weights
    )
    given = job.known_words[entries.source[rows, 0]]
    confidence[rows[(given != FREE) & (dictionary.target[:, 0] == given) & (dictionary.target[:, 1] == FREE)]] = 1.0

    by_word = np.zeros(source.size)
    first = first_translations(dictionary)
    by_word[dictionary.source[first, 0]] = confidence[rows[first]]
    by_word[[source.numbers[word] for word in job.pairs if word in source.numbers]] = 1.0
    return Assessment(round(float(word_shares(source) @ by_word), 4), confidence)


def probability_right(signals: Mapping[str, Array], weights: Mapping[str, float]) -> Floats:
    return expit(sum(weights[name] * values.astype(float) for name, values in signals.items()))


def word_shares(language: Language) -> Floats:
    """Return each word's share of all the words of the text. Punctuation has none."""
    counts = np.where(language.is_word, language.counts, 0)
    return counts / max(counts.sum(), 1)
