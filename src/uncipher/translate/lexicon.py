"""Word pairs that their spelling suggests: across the two languages, and among one language's forms of a word."""

import unicodedata

import numpy as np
from rapidfuzz import distance, process
from scipy import sparse

from uncipher.core.parallel import Mapper
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.translate.language import Language
from uncipher.translate.steps import best_in_rows

ALIKE = 0.6  # the longest common subsequence, as a share of the longer word
SPELLING, SHARPNESS = 3.0, 16.0  # the count for the same spelling, and how fast it falls off
STEM, STEM_SHARE = 4, 0.6  # letters, and as a share of the longer word
_MOST_WORDS = 30_000
_LIKEST = 5
_BLOCK = 512
_RELATIVES = 6  # to each side in alphabetical order


def likeness(source: Language, target: Language, mapper: Mapper) -> sparse.csr_array:
    """Of each source word to its likest few target words, up to 1."""
    ours, theirs = ([_bare(word) for word in side.vocabulary[FIRST_TOKEN:_MOST_WORDS]] for side in (source, target))

    def block(start: int) -> sparse.csr_array:
        words = ours[start : start + _BLOCK]
        alike = process.cdist(words, theirs, scorer=distance.LCSseq.normalized_similarity, score_cutoff=ALIKE)
        rows, columns = np.nonzero(alike)
        best = best_in_rows(rows, -alike[rows, columns], _LIKEST)
        short = np.array([word.isalpha() and len(word) < 3 for word in words])[rows[best]]  # alike by chance
        cells = rows[best] + start + FIRST_TOKEN, columns[best] + FIRST_TOKEN
        return sparse.csr_array((alike[rows, columns][best] - 0.3 * short, cells), (source.size, target.size))

    return sum(mapper(block, range(0, len(ours), _BLOCK)), sparse.csr_array((source.size, target.size)))


def _bare(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word[:60]) if not unicodedata.combining(c))


def spelling_counts(alike: sparse.csr_array) -> sparse.csr_array:
    counts = alike.copy()
    counts.data = SPELLING * np.exp(SHARPNESS * (counts.data - 1))
    return counts


def relatives(language: Language) -> sparse.csr_array:
    """Words that begin alike, by phrase number, each weighted by how much of them that is."""
    bare = sorted((_bare(word), number + 1) for word, number in language.numbers.items() if word.isalpha())
    found = [(0.0, 0, 0)]
    for place, (word, number) in enumerate(bare):
        for other, other_number in bare[place + 1 : place + 1 + _RELATIVES]:
            if (stem := distance.Prefix.similarity(word, other)) < STEM:
                break
            if (share := stem / max(len(word), len(other))) >= STEM_SHARE:
                found += [(share**4, number, other_number), (share**4, other_number, number)]
    weights, *cells = zip(*found, strict=True)
    return sparse.csr_array((weights, tuple(cells)), (language.size + 1,) * 2)


def borrowed(counts: sparse.csr_array, kin: sparse.csr_array) -> sparse.csr_array:
    """For each word, up to one count shared among its relatives' translations. The words are the first rows."""
    words = counts[: kin.shape[0]]
    lent = kin @ sparse.diags_array((words.sum(1) + 1) ** -0.7) @ words
    lent = (sparse.diags_array(1 / (lent.sum(1) + 0.3)) @ lent).tocsr()
    lent.resize(counts.shape)
    return lent
