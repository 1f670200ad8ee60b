"""IBM Model 3 with no parallel text, by Gibbs sampling: Ravi & Knight 2011, section 3.2.

Each source sentence has a hidden target sentence and an alignment, which together are its derivation. Translation,
fertility, distortion and the choice of a NULL word each follow a Chinese restaurant process, which counts all the
other sentences. Distortion is the distance from the diagonal, where the paper has a table for each pair of lengths.
The text is split into shards, and each is sampled against its own copy of the counts, so that they can run at once.
"""

import copy
import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, kernel, next_random, wide
from uncipher.core.parallel import Mapper
from uncipher.lm.ngrams import END, START, Ngrams, advance
from uncipher.search.learning.tally import Tally, add, count_of, pair_key
from uncipher.search.problem import FREE
from uncipher.translate.search.sentences import LONGEST_SENTENCE, Sentences

NULL = -1
LONGEST = LONGEST_SENTENCE + 8  # target words
# Each restaurant's base distribution times its concentration.
FERTILITY = 5 * np.array([0.1, 0.8, 0.09, 0.01])
DISTORTION = 100 * np.array([0.005, 0.01, 0.04, 0.17, 0.55, 0.17, 0.04, 0.01, 0.005])
NULL_WORD = 100 * np.array([0.92, 0.08])
TRANSLATION = 0.5  # uniform; a start lexicon adds to it
BONUS = 1.0  # nats for each target word, since a language model prefers few
_FARTHEST = len(DISTORTION) // 2
# The drafts of a move: what its options have in common, the option that is being weighed, and the one drawn so far.
_BASE, _TRIAL, _CHOSEN = range(3)
_UNLINKED = -2  # in the base, the link of a source word that the move is placing


class Problem(NamedTuple):
    source: Sentences
    model: Ngrams
    prior: sparse.csr_array  # counts by source and target word, each plus one; 0 is no word
    candidates: Ints  # for each source word, the target words to try, padded with FREE
    infertile: Ints  # the target words to try with a fertility of zero


class Derivations(NamedTuple):
    words: Ints  # a row for each sentence: its hidden target words
    lengths: Ints  # of those rows
    links: Ints  # a row for each sentence: each source word's place in `words`, or NULL


class _Counts(NamedTuple):
    pairs: Tally  # by source and target word, each plus one
    by_target: Floats  # the totals of `pairs` by target word
    fertility: Floats
    distortion: Floats
    null_word: Floats
    uniform: float  # the prior count of every pair


class _Draw(NamedTuple):
    """The state of one move, which draws from its options by reservoir sampling as it weighs them."""

    drafts: Derivations
    fertility: Ints
    total: Floats  # the log of the options' summed weight
    random: Ints
    temperature: float


def word_for_word(source: Sentences, key: Ints) -> Derivations:
    """Return the derivations that translate each source word in its place, as the target word that `key` gives it."""
    inside = np.arange(LONGEST) < source.lengths[:, None]
    words = np.zeros(inside.shape, np.int32)
    words[inside] = key[source.tokens]
    return Derivations(words, source.lengths, np.where(inside, np.arange(LONGEST), NULL).astype(np.int32))


def word_counts(source: Sentences, hidden: Derivations, shape: tuple[int, int]) -> sparse.csr_array:
    """Return the derivations' counts by source and target word, for a word-for-word channel.

    That channel has no fertility, so the source words of one target word share one count of it. The rest of each
    source word's count goes to the empty phrase.
    """
    owners, links = source.owners, hidden.links[np.arange(LONGEST) < source.lengths[:, None]]
    linked, fertility = links != NULL, np.zeros(hidden.words.shape)
    np.add.at(fertility, (owners[linked], links[linked]), 1)
    share = linked / fertility[owners, links].clip(1)
    infertile = hidden.words[(fertility == 0) & (np.arange(LONGEST) < hidden.lengths[:, None])]
    rows = np.concatenate([source.tokens + 1, source.tokens + 1, np.zeros_like(infertile)])
    columns = np.concatenate([hidden.words[owners, links] + 1, np.zeros_like(links), infertile + 1])
    return sparse.csr_array((np.concatenate([share, 1 - share, np.ones(len(infertile))]), (rows, columns)), shape)


def sample(problem: Problem, hidden: Derivations, temperature: float, seeds: Ints, mapper: Mapper = map) -> Derivations:
    """Return the derivations after one pass over the text, which is split into a shard for each seed."""
    prior, words = problem.prior.tocoo(), problem.prior.shape[1]
    counts = _Counts(
        Tally.empty(2 * (prior.nnz + 2 * len(problem.source.tokens))),
        problem.prior[1:].sum(0) + TRANSLATION,
        np.tile(FERTILITY, (words, 1)),
        DISTORTION.copy(),
        NULL_WORD.copy(),
        TRANSLATION / problem.prior.shape[0],
    )
    hidden = copy.deepcopy(hidden)
    _count_all(problem.source, hidden, prior.row.astype(int), prior.col.astype(int), prior.data.astype(float), counts)
    cuts = np.linspace(0, problem.source.size, len(seeds) + 1).astype(int).tolist()
    list(mapper(partial(_run_shard, problem, hidden, counts, temperature), cuts[:-1], cuts[1:], seeds))
    return hidden


def _run_shard(
    problem: Problem, hidden: Derivations, counts: _Counts, temperature: float, first: int, last: int, seed: int
) -> None:
    drafts = Derivations(np.zeros((3, LONGEST), np.int32), np.zeros(3, np.int64), np.zeros((3, LONGEST), np.int32))
    draw = _Draw(drafts, np.zeros(LONGEST, np.int64), np.zeros(1), np.array([seed]), temperature)
    _resample(
        problem.source,
        problem.model,
        problem.candidates,
        problem.infertile,
        hidden,
        copy.deepcopy(counts),
        draw,
        first,
        last,
    )


@kernel
def _count_all(
    source: Sentences, hidden: Derivations, rows: Ints, columns: Ints, prior: Floats, counts: _Counts
) -> None:
    for k in range(len(prior)):
        add(counts.pairs, pair_key(rows[k], columns[k]), prior[k])
    for sentence in range(len(hidden.lengths)):
        _count(source.tokens[source.first[sentence] : source.first[sentence + 1]], hidden, sentence, counts, 1.0)


@inlined
def _offset(place: int, link: int, length: int, hidden_length: int) -> int:
    """Return the index in DISTORTION of a link's distance from the diagonal."""
    return min(max(place - (2 * link + 1) * length // (2 * hidden_length), -_FARTHEST), _FARTHEST) + _FARTHEST


@inlined
def _fertility(hidden: Derivations, row: int, length: int, link: int) -> int:
    count = 0
    for place in range(length):
        count += hidden.links[row, place] == link
    return count


@kernel
def _count(tokens: Ints, hidden: Derivations, row: int, counts: _Counts, change: float) -> None:
    """Add one sentence's derivation to the counts, or take it out with a `change` of -1."""
    for place, token in enumerate(tokens):
        link = wide(hidden.links[row, place])
        word = 0 if link == NULL else hidden.words[row, link] + 1
        add(counts.pairs, pair_key(token + 1, word), change)
        counts.by_target[word] += change
        if link != NULL:
            counts.distortion[_offset(place, link, len(tokens), hidden.lengths[row])] += change
    for link in range(hidden.lengths[row]):
        counts.fertility[hidden.words[row, link], _fertility(hidden, row, len(tokens), link)] += change
    spurious = _fertility(hidden, row, len(tokens), wide(NULL))
    counts.null_word[0] += change * (len(tokens) - 2 * spurious)
    counts.null_word[1] += change * spurious


@inlined
def _channel(tokens: Ints, counts: _Counts, draw: _Draw) -> float:
    """Return the log probability of the source and its alignment, given the trial's words, up to a constant."""
    words, links, length = draw.drafts.words[_TRIAL], draw.drafts.links[_TRIAL], draw.drafts.lengths[_TRIAL]
    for link in range(length):
        draw.fertility[link] = 0
    translated, placed, spurious, distortion_scale = 1.0, 1.0, 0, 1 / counts.distortion.sum()
    for place, token in enumerate(tokens):
        word = 0 if links[place] == NULL else words[links[place]] + 1
        count = max(count_of(counts.pairs, pair_key(token + 1, word)), 0) + counts.uniform
        translated *= count / counts.by_target[word] * 1e4  # the constant keeps the product from underflowing
        if links[place] == NULL:
            spurious += 1
        else:
            draw.fertility[links[place]] += 1
            placed *= counts.distortion[_offset(place, wide(links[place]), len(tokens), length)] * distortion_scale
            placed *= draw.fertility[links[place]]  # the factorial
    for link in range(length):
        if draw.fertility[link] >= len(FERTILITY):
            return -np.inf
        placed *= counts.fertility[words[link], draw.fertility[link]] / counts.fertility[words[link]].sum()
    if 2 * spurious > len(tokens):
        return -np.inf
    null_probability = counts.null_word[1] / counts.null_word.sum()
    for k in range(spurious):
        placed *= null_probability * (len(tokens) - spurious - k) / (k + 1)
    return math.log(translated) + math.log(placed) + (len(tokens) - 2 * spurious) * math.log1p(-null_probability)


@kernel
def _consider(tokens: Ints, model: Ngrams, counts: _Counts, draw: _Draw) -> None:
    """Weigh the trial, and make it the chosen draft with probability its share of all the weight so far."""
    drafts = draw.drafts
    weight, state = _channel(tokens, counts, draw), wide(2 * (START + 1))
    for link in range(drafts.lengths[_TRIAL] + 1):
        cost, state = advance(model, state, wide(drafts.words[_TRIAL, link] if link < drafts.lengths[_TRIAL] else END))
        weight += BONUS - cost
    weight /= draw.temperature
    if weight > draw.total[0] - 20:
        draw.total[0] = np.logaddexp(draw.total[0], weight)
        draw.random[0] = next_random(draw.random[0])
        if (draw.random[0] >> 33 & 2**30 - 1) < math.exp(weight - draw.total[0]) * 2**30:
            _copy(drafts, wide(_TRIAL), drafts, wide(_CHOSEN), len(tokens))


@inlined
def _copy(source: Derivations, row: int, into: Derivations, into_row: int, length: int) -> None:
    into.lengths[into_row] = source.lengths[row]
    for link in range(source.lengths[row]):
        into.words[into_row, link] = source.words[row, link]
    for place in range(length):
        into.links[into_row, place] = source.links[row, place]


@kernel
def _begin(draw: _Draw, length: int, removed: int) -> None:
    """Start a move. Its base is the chosen draft less the target word at `removed`, whose source words are unlinked."""
    drafts, draw.total[0] = draw.drafts, -np.inf
    _copy(drafts, wide(_CHOSEN), drafts, wide(_BASE), length)
    if removed != NULL:
        drafts.lengths[_BASE] -= 1
        for link in range(removed, drafts.lengths[_BASE]):
            drafts.words[_BASE, link] = drafts.words[_BASE, link + 1]
        for place in range(length):
            link = drafts.links[_BASE, place]
            if link == removed:
                drafts.links[_BASE, place] = _UNLINKED
            elif link > removed:
                drafts.links[_BASE, place] = link - 1


@kernel
def _try(tokens: Ints, model: Ngrams, counts: _Counts, draw: _Draw, word: int, at: int) -> None:
    """Consider the base with `word` inserted at `at`, or with none if it is FREE. Unlinked words link to `at`."""
    drafts, length = draw.drafts, draw.drafts.lengths[_BASE]
    inserted = 0 if word == FREE else 1
    if at >= length + inserted or (inserted and (at < 0 or length == LONGEST)):
        return
    drafts.lengths[_TRIAL] = length + inserted
    for link in range(length):
        drafts.words[_TRIAL, link + inserted if link >= at else link] = drafts.words[_BASE, link]
    if inserted:
        drafts.words[_TRIAL, at] = word
    for place in range(len(tokens)):
        link = drafts.links[_BASE, place]
        if link == _UNLINKED:
            drafts.links[_TRIAL, place] = at
        else:
            drafts.links[_TRIAL, place] = link + inserted if link >= at else link
    _consider(tokens, model, counts, draw)


@kernel
def _resample(
    source: Sentences,
    model: Ngrams,
    candidates: Ints,
    infertile: Ints,
    hidden: Derivations,
    counts: _Counts,
    draw: _Draw,
    first: int,
    last: int,
) -> None:
    """Draw a new derivation for each sentence from `first` up to `last`, by three kinds of move."""
    drafts, none, chosen = draw.drafts, wide(FREE), wide(_CHOSEN)
    for sentence in range(first, last):
        tokens = source.tokens[source.first[sentence] : source.first[sentence + 1]]
        _count(tokens, hidden, sentence, counts, -1.0)
        _copy(hidden, sentence, drafts, chosen, len(tokens))
        for place, token in enumerate(tokens):  # translate a word anew, join it to a neighbour, or leave it to NULL
            link = wide(drafts.links[_CHOSEN, place])
            alone = link != NULL and _fertility(drafts, chosen, len(tokens), link) == 1
            held = wide(drafts.words[_CHOSEN, link]) if alone else none
            near = link if link != NULL else place * drafts.lengths[_CHOSEN] // len(tokens)
            _begin(draw, len(tokens), link if alone else none)
            drafts.links[_BASE, place] = _UNLINKED
            _try(tokens, model, counts, draw, none, wide(NULL))
            for at in range(max(near - 1, 0), near + 2):
                _try(tokens, model, counts, draw, none, at)
                for k in range(-1, candidates.shape[1]):
                    word = held if k < 0 else wide(candidates[token, k])
                    if word != FREE and (k < 0 or word != held):
                        _try(tokens, model, counts, draw, word, at)
        at = 0
        while at <= drafts.lengths[_CHOSEN]:  # insert, change or delete a target word of fertility zero
            is_infertile = at < drafts.lengths[_CHOSEN] and not _fertility(drafts, chosen, len(tokens), at)
            _begin(draw, len(tokens), at if is_infertile else none)
            _try(tokens, model, counts, draw, none, wide(NULL))
            for word in infertile:
                _try(tokens, model, counts, draw, wide(word), at)
            at += 1
        for link in range(drafts.lengths[_CHOSEN]):  # swap a word with a neighbouring segment
            held = wide(drafts.words[_CHOSEN, link])
            _begin(draw, len(tokens), link)
            for at in range(link - 2, link + 3):
                _try(tokens, model, counts, draw, held, at)
        _copy(drafts, chosen, hidden, sentence, len(tokens))
        _count(tokens, hidden, sentence, counts, 1.0)
