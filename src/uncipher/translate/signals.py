"""Measure, with no reference translation, the signs that a learned dictionary is right.

Neither fluent output nor a faithful round trip is such a sign, since any consistent one-to-one dictionary has both.
These are used instead:

- Association: common words that occur together should be translated as words that occur together.
- Stability: matching the words afresh, on each half of the texts, should give the same dictionary. Pairs that only fit
  the accidents of a small text fail this.
- For each entry: its probability in both directions, how common its words are, and their spelling.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.parallel import Mapper
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.search.problem import FREE
from uncipher.translate import lexicon
from uncipher.translate.entries import Entries, first_translations
from uncipher.translate.language import Language
from uncipher.translate.matching import CountedText, match_words
from uncipher.translate.search.sentences import Sentences

# The weights in confidence.json must be fitted again after any change to this file: `make translation-confidence`.
_SAMPLE_WORK = 5_000_000  # about half a million words of short sentences
_ASSOCIATED_WORDS = 100  # of the source, whose translations are sought among twice as many of the target
_REMATCHED_WORDS = 300
_REMATCHING = ((_REMATCHED_WORDS, np.geomspace(0.02, 0.008, 30)),)
_RARE = 3  # a word with fewer occurrences is rare
_LEAST_RARE_SHARE = 0.005
_AMPLE_COUNT = 400  # more occurrences than this make a word no surer
_MOST_LOG_RATIO = 4.0


def entry_signals(
    source: Language, target: Language, dictionary: Entries, aligned: int, mapper: Mapper = map
) -> dict[str, Array]:
    """Return each signal's value for each entry of `dictionary`, which is in the order of `dictionary_rows`.

    `aligned` is the number of lines of parallel text that it was learned from. If there are none, more signals are
    needed, and are measured.
    """
    ours, theirs = (_distinct(side.sample(_SAMPLE_WORK, [0]), side.size) for side in (source, target))
    table = _word_table(dictionary, (source.size, target.size))
    association = _association(ours.sentences, theirs.sentences, table)
    if aligned:
        ours, theirs = (_distinct(side.lines.take(np.arange(aligned)), side.size) for side in (source, target))
    signals = _own_signals(source, target, ours, theirs, dictionary, table)
    of_whole = {"constant": 1.0, "association": association}
    if not aligned:
        halves = _match_halves(source, target, ours, theirs, mapper)
        signals |= _support(dictionary, halves)
        of_whole["stability"] = _stability(table, halves, np.sqrt(ours.counts) * source.is_word)
        rare_share = theirs.counts[theirs.counts < _RARE].sum() / len(theirs.sentences.tokens)
        of_whole["rare words"] = np.log(max(rare_share, _LEAST_RARE_SHARE))
        # What an entry's own signals are worth depends on how well the whole was learned.
        for own in ("count", "spelling", "log probability", "rematched", "mean support"):
            for whole in ("association", "stability"):
                signals[f"{own} by {whole}"] = signals[own] * of_whole[whole]
    return signals | {name: np.full(len(dictionary.cost), value) for name, value in of_whole.items()}


def _distinct(text: Sentences, vocabulary_size: int) -> CountedText:
    """Keep each sentence once: a repetition is no further evidence, and would put the same sentence in both halves."""
    numbers = {text.tokens[a:b].tobytes(): number for number, (a, b) in enumerate(pairwise(text.first.tolist()))}
    text = text.take(np.fromiter(numbers.values(), np.int64))
    return CountedText(text, np.bincount(text.tokens, minlength=vocabulary_size))


def _word_table(dictionary: Entries, shape: tuple[int, int]) -> sparse.csr_array:
    """Return P(target word | source word). An entry of several words shares its probability equally among them."""
    present = dictionary.target != FREE
    rows, columns = np.nonzero(present)
    shares = dictionary.probability[rows] / present.sum(1)[rows]
    return sparse.csr_array((shares, (dictionary.source[rows, 0], dictionary.target[rows, columns])), shape)


def _own_signals(
    source: Language,
    target: Language,
    ours: CountedText,
    theirs: CountedText,
    dictionary: Entries,
    table: sparse.csr_array,
) -> dict[str, Array]:
    """Return the signals of each entry by itself. Of several target words, the rarest stands for them all."""
    lengths = (dictionary.target != FREE).sum(1)
    words, meanings = dictionary.source[:, 0], dictionary.target.max(1).clip(0)
    our_counts, their_counts = ours.counts[words].clip(1), theirs.counts[meanings].clip(1)
    ratio = (our_counts / len(ours.sentences.tokens)) / (their_counts / len(theirs.sentences.tokens))
    pair_counts = our_counts * table[words, meanings] if len(words) else np.zeros(0)
    spelling = lexicon.pair_similarity(source.vocabulary, target.vocabulary, words, meanings)
    of_meaning = {
        "target count": np.log(their_counts.clip(max=_AMPLE_COUNT)),
        "frequency ratio": np.abs(np.log(ratio)).clip(max=_MOST_LOG_RATIO),
        "inverse probability": pair_counts / ((ours.counts @ table)[meanings] + 1),
        "spelling": 2 * (spelling - 0.5).clip(0),
        "cognate": spelling >= lexicon.LEAST_SIMILARITY,
    }
    return {
        "probability": dictionary.probability,
        "log probability": np.log(dictionary.probability),
        "first": first_translations(dictionary),
        "empty": lengths == 0,
        "phrase": lengths > 1,
        "count": np.log(our_counts.clip(max=_AMPLE_COUNT)),
        **{name: np.where(lengths > 0, values, 0.0) for name, values in of_meaning.items()},
    }


def _association(source: Sentences, target: Sentences, table: sparse.csr_array) -> float:
    """Return the correlation between how strongly two common source words attract each other and their translations do.

    Only the commonest words are taken, because they have too many occurrences for a dictionary to fit them by chance.
    """
    mapping = table[:_ASSOCIATED_WORDS, : 2 * _ASSOCIATED_WORDS].toarray()
    ours = _attraction(source, mapping.shape[0])
    theirs = mapping @ _attraction(target, mapping.shape[1]) @ mapping.T
    return float((ours * theirs).sum() / np.sqrt((ours**2).sum() * (theirs**2).sum() + 1e-9))


def _attraction(text: Sentences, size: int) -> Floats:
    """Return, for each two of the `size` commonest words, how much oftener than by chance they are within two places.

    This is their pointwise mutual information, weighted by the amount of evidence, and centred by row and by column.
    """
    counts, owners, tokens = np.zeros((size, size)), text.owners, text.tokens
    for distance in (1, 2):
        left, right = tokens[:-distance], tokens[distance:]
        kept = (owners[:-distance] == owners[distance:]) & (left < size) & (right < size)
        counts += np.bincount(left[kept] * size + right[kept], minlength=size * size).reshape(size, size)
    counts = counts + counts.T
    expected = np.outer(counts.sum(1), counts.sum(0)) / max(counts.sum(), 1)
    attraction = np.log((counts + 1) / (expected + 1)) * np.sqrt(np.log1p(counts + expected))
    np.fill_diagonal(attraction, 0)
    return attraction - attraction.mean(0) - attraction.mean(1)[:, None] + attraction.mean()


def _match_halves(
    source: Language, target: Language, ours: CountedText, theirs: CountedText, mapper: Mapper
) -> list[Floats]:
    """Match the commonest words on the even sentences and on the odd ones. Return P(target | source) from each."""
    alike = lexicon.spelling_similarity(source.vocabulary[:_REMATCHED_WORDS], target.vocabulary[:_REMATCHED_WORDS], map)

    def half(text: CountedText, start: int) -> CountedText:
        sentences = text.sentences.take(np.arange(start, text.sentences.size, 2))
        counts = np.bincount(sentences.tokens, minlength=len(text.counts))[:_REMATCHED_WORDS]
        return CountedText(sentences, counts + 0.5)  # a word may be absent from this half

    def match(start: int) -> Floats:
        counts = match_words(half(ours, start), half(theirs, start), alike, map, schedule=_REMATCHING).toarray()[1:, 1:]
        return counts / (counts.sum(1, keepdims=True) + 1e-9)

    return list(mapper(match, (0, 1)))


def _support(dictionary: Entries, halves: list[Floats]) -> dict[str, Array]:
    """Return, for each entry, how strongly the two halves matched its source word with any of its target words."""
    words: Ints = dictionary.source[:, 0]
    rematched = words < halves[0].shape[0]
    targets = dictionary.target
    rows, columns = np.nonzero(rematched[:, None] & (targets != FREE) & (targets < halves[0].shape[1]))
    support = np.zeros((len(halves), len(words)))
    for found, half in zip(support, halves, strict=True):
        np.maximum.at(found, rows, np.sqrt(half[words[rows], targets[rows, columns]]))
    return {"rematched": rematched, "mean support": support.mean(0), "least support": support.min(0)}


def _stability(table: sparse.csr_array, halves: list[Floats], weights: Floats) -> float:
    """Return the overlap (Bhattacharyya coefficient) of a word's translations with each half's, averaged over words."""
    rows, columns = halves[0].shape
    learned = table[:rows, :columns].toarray()
    overlap = np.mean([np.sqrt(half * learned).sum(1) for half in halves], 0)
    return float(weights[FIRST_TOKEN:rows] @ overlap[FIRST_TOKEN:] / (weights[FIRST_TOKEN:rows].sum() + 1e-9))
