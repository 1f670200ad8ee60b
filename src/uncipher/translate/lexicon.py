"""Pairs of words that their spelling suggests: cognates across the two languages, and forms of a word within one."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from rapidfuzz import distance, process
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.parallel import Mapper
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.translate.language import Language
from uncipher.translate.steps import best_in_rows

LEAST_SIMILARITY = 0.6  # the longest common subsequence, as a share of the longer word
SAME_SPELLING_COUNT, FALL_OFF = 3.0, 16.0  # the prior count of two words spelled alike, and how fast it falls off
LEAST_STEM, LEAST_STEM_SHARE = 4, 0.6  # in letters, and as a share of the longer word
_SHORT_WORD_PENALTY = 0.3  # words of one or two letters are often alike by chance
_MOST_WORDS = 30_000
_MOST_COGNATES = 5  # of a word
_BLOCK = 512
_NEIGHBOURS = 6  # to each side in alphabetical order, among which a word's other forms are sought


def spelling_similarity(source: Sequence[str], target: Sequence[str], mapper: Mapper) -> sparse.csr_array:
    """Return the similarity, up to 1, of each source word to the few target words that are spelled most like it.

    `source` and `target` are the two vocabularies.
    """
    ours, theirs = ([_without_accents(word) for word in side[FIRST_TOKEN:_MOST_WORDS]] for side in (source, target))
    shape = len(source), len(target)

    def block(start: int) -> sparse.csr_array:
        words = ours[start : start + _BLOCK]
        alike = process.cdist(
            words, theirs, scorer=distance.LCSseq.normalized_similarity, score_cutoff=LEAST_SIMILARITY
        )
        rows, columns = np.nonzero(alike)
        best = best_in_rows(rows, -alike[rows, columns], _MOST_COGNATES)
        rows, columns = rows[best], columns[best]
        penalties = np.array([_SHORT_WORD_PENALTY if word.isalpha() and len(word) < 3 else 0.0 for word in words])
        cells = rows + start + FIRST_TOKEN, columns + FIRST_TOKEN
        return sparse.csr_array((alike[rows, columns] - penalties[rows], cells), shape)

    return sum(mapper(block, range(0, len(ours), _BLOCK)), sparse.csr_array(shape))


def pair_similarity(source: Sequence[str], target: Sequence[str], rows: Ints, columns: Ints) -> Floats:
    """Return the similarity of spelling, up to 1, of each pair of `source[rows[i]]` and `target[columns[i]]`."""
    ours, theirs = (np.array(list(map(_without_accents, side)), object) for side in (source, target))
    return np.fromiter(map(distance.LCSseq.normalized_similarity, ours[rows], theirs[columns]), float)


def _without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word[:60]) if not unicodedata.combining(c))


def spelling_counts(alike: sparse.csr_array) -> sparse.csr_array:
    """Turn similarities of spelling into prior counts."""
    counts = alike.copy()
    counts.data = SAME_SPELLING_COUNT * np.exp(FALL_OFF * (counts.data - 1))
    return counts


def related_forms(language: Language) -> sparse.csr_array:
    """Return a weight for each two words with a common stem, by phrase number. A longer stem weighs more."""
    words = sorted((_without_accents(word), number + 1) for word, number in language.numbers.items() if word.isalpha())
    found = [(0.0, 0, 0)]  # so that the list is never empty
    for place, (word, number) in enumerate(words):
        for other, other_number in words[place + 1 : place + 1 + _NEIGHBOURS]:
            stem = distance.Prefix.similarity(word, other)
            if stem < LEAST_STEM:
                break
            share = stem / max(len(word), len(other))
            if share >= LEAST_STEM_SHARE:
                found += [(share**4, number, other_number), (share**4, other_number, number)]
    weights, *cells = zip(*found, strict=True)
    return sparse.csr_array((weights, tuple(cells)), (language.size + 1,) * 2)


def counts_from_related_forms(counts: sparse.csr_array, forms: sparse.csr_array) -> sparse.csr_array:
    """Give each word up to one count, shared among the translations of its related `forms`.

    `counts` may be by phrase, since the single words are the first rows.
    """
    words = counts[: forms.shape[0]]
    shared = forms @ sparse.diags_array((words.sum(1) + 1) ** -0.7) @ words
    shared = (sparse.diags_array(1 / (shared.sum(1) + 0.3)) @ shared).tocsr()
    shared.resize(counts.shape)
    return shared
