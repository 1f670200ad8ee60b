"""Matching the two languages' words, and then their phrases, by the company that they keep.

Each word is shared among those of the other language so that words which go together become words that do, and each
gets about its due: Gromov-Wasserstein transport, annealed (Alvarez-Melis & Jaakkola 2018). Spelling only tips it.
Results are counts by source and target phrase, as if the two texts had been read that way.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.parallel import Mapper
from uncipher.core.stages import Report
from uncipher.lm.ngrams import END, FIRST_TOKEN, START
from uncipher.search.problem import FREE
from uncipher.translate.context_vectors import company, unit_rows
from uncipher.translate.language import Language

# Chosen on lines of parallel Spanish and French. The match takes shape at about 0.012; above 0.015 it never does.
SCHEDULE = (
    (600, np.geomspace(0.025, 0.008, 50)),
    (1500, np.geomspace(0.015, 0.008, 8)),
    (5000, np.geomspace(0.012, 0.008, 3)),
)
FREQUENCY, SPELLED = 0.004, 0.15  # against the log ratio of frequencies; for likeness of spelling
MASS_POWER, BALANCE, DAMPING = 0.4, 0.95, 0.4
MOST_PHRASES, LEAST_PHRASE_COUNT = 8000, 8
PHRASE_WEIGHTS = (0.33, 0.33, 0.17, 0.17)  # the three kinds of company, and the phrase's own words
PHRASE_FREQUENCY, PHRASE_TEMPERATURE, PHRASE_BALANCE = 0.01, 0.015, 0.98
_FAINT = 0.02
_DENSE = 1000  # words, up to which the plan is too spread out to treat as sparse
_BLOCK = 256


def match_words(
    source: Language, target: Language, alike: sparse.csr_array, mapper: Mapper, report: Report
) -> sparse.csr_array:
    """`alike` is by word, as `lexicon.likeness` gives it."""
    sides = source, target
    vectors = list(mapper(_word_company, sides))
    plan = np.zeros((0, 0), np.float32)
    for number, (size, temperatures) in enumerate(SCHEDULE):
        report(number / len(SCHEDULE))
        counts = [side.counts[FIRST_TOKEN:size] for side in sides]
        prior = _by_frequency(source, target, counts) * np.float32(FREQUENCY)
        spelled = alike[FIRST_TOKEN:size, FIRST_TOKEN:size].tocoo()
        prior[spelled.coords] += SPELLED * (spelled.data - 0.5).clip(0)
        ours, theirs = ([unit_rows(part[FIRST_TOKEN:size, :size]) for part in side] for side in vectors)
        plan = np.pad(
            plan, [(0, FIRST_TOKEN + len(count) - had) for count, had in zip(counts, plan.shape, strict=True)]
        )
        plan[START, START] = plan[END, END] = 1
        inner, price = plan[FIRST_TOKEN:, FIRST_TOKEN:], np.ones(len(counts[1]), np.float32)
        for step, temperature in enumerate(temperatures):
            mapping = plan if size <= _DENSE else sparse.csr_array(plan * (plan > _FAINT / 2))
            scores = _closeness(ours, theirs, [1 / len(ours)] * len(ours), mapping, mapper) + prior
            inner *= DAMPING * (step > 0)
            inner += _balanced(scores, counts, temperature, BALANCE, price) * np.float32(1 - DAMPING * (step > 0))
        if size >= max(source.size, target.size):
            break
    words = [FIRST_TOKEN + 1 + np.arange(len(count)) for count in counts]
    return _shared_out(inner, words, counts, (source.size + 1, target.size + 1))


def match_phrases(source: Language, target: Language, words: sparse.csr_array, mapper: Mapper) -> sparse.csr_array:
    """The commonest phrases, single words among them, given the counts of word pairs."""
    (our_nodes, ours), (their_nodes, theirs) = mapper(_phrase_company, (source, target))
    pairs = words[1 : 1 + ours[0].shape[1], 1 : 1 + theirs[0].shape[1]]
    mapping = sparse.diags_array((pairs.sum(1) + 1) ** -0.5) @ pairs @ sparse.diags_array((pairs.sum(0) + 1) ** -0.5)
    mapping = mapping.multiply(mapping > _FAINT) + sparse.csr_array(([1, 1], ([START, END],) * 2), mapping.shape)
    counts = [source.phrases.times[our_nodes], target.phrases.times[their_nodes]]
    scores = _closeness(ours, theirs, PHRASE_WEIGHTS, mapping.astype(np.float32).tocsr(), mapper)
    scores += _by_frequency(source, target, counts) * np.float32(PHRASE_FREQUENCY)
    plan = _balanced(scores, counts, PHRASE_TEMPERATURE, PHRASE_BALANCE, np.ones(len(their_nodes), np.float32), 30)
    return _shared_out(plan, [our_nodes, their_nodes], counts, (len(source.spelled), len(target.spelled)))


def _word_company(language: Language) -> list[sparse.csr_array]:
    text, size = language.sentences, min(language.size, SCHEDULE[-1][0])
    places = np.flatnonzero(text.tokens < size)
    return company(text, text.tokens[places], places, np.ones_like(places), (size, size))


def _phrase_company(language: Language) -> tuple[Ints, list[sparse.csr_array]]:
    times, spelled, size = language.phrases.times, language.spelled, min(language.size, SCHEDULE[-1][0])
    inside = ((spelled >= FIRST_TOKEN) | (spelled == FREE)).all(1) & (spelled[:, 0] != FREE)
    nodes = np.flatnonzero(inside & (times >= min(LEAST_PHRASE_COUNT, times[inside].max())))
    nodes = nodes[np.argsort(-times[nodes].astype(np.int64), kind="stable")[:MOST_PHRASES]]
    unit = np.full(len(times), FREE)
    unit[nodes] = np.arange(len(nodes))
    found = unit[language.phrases_at(language.sentences)]
    places, lengths = np.nonzero(found != FREE)
    vectors = company(language.sentences, found[places, lengths], places, lengths + 1, (len(nodes), size))
    rows, columns = np.nonzero((spelled[nodes] != FREE) & (spelled[nodes] < size))
    own = spelled[nodes][rows, columns]
    rarity = 3 * np.log(language.counts.sum() / language.counts[own], dtype=np.float32)
    return nodes, [unit_rows(part) for part in (*vectors, sparse.csr_array((rarity, (rows, own)), (len(nodes), size)))]


def _by_frequency(source: Language, target: Language, counts: Sequence[Ints]) -> Floats:
    ours, theirs = (
        np.log(count / len(side.sentences.tokens), dtype=np.float32)
        for side, count in zip((source, target), counts, strict=True)
    )
    return -np.abs(ours[:, None] - theirs)


def _closeness(
    ours: list[sparse.csr_array],
    theirs: list[sparse.csr_array],
    weights: Sequence[float],
    mapping: Floats | sparse.csr_array,
    mapper: Mapper,
) -> Floats:
    """The weighted sum of the cosines of each two units' vectors, with the words matched by `mapping`."""
    rows = sparse.hstack([part * np.float32(weight) for part, weight in zip(ours, weights, strict=True)], "csr")
    if isinstance(mapping, np.ndarray):
        return rows.toarray() @ np.vstack([mapping @ part.T.toarray() for part in theirs])

    def block(start: int) -> Floats:
        return rows @ np.vstack([mapping @ part[start : start + _BLOCK].T.toarray(order="C") for part in theirs])

    return np.hstack(list(mapper(block, range(0, theirs[0].shape[0], _BLOCK))))


def _balanced(
    scores: Floats, counts: Sequence[Ints], temperature: float, balance: float, price: Floats, steps: int = 10
) -> Floats:
    """Sinkhorn's scaling, in place: a sure pair of like frequency has 1. At a balance of 1 each gets its due."""
    ours, theirs = ((count**MASS_POWER / (count**MASS_POWER).sum()).astype(np.float32) for count in counts)
    scores -= scores.max(1, keepdims=True)
    scores /= np.float32(temperature)
    odds = np.exp(np.maximum(scores, -30, out=scores), out=scores)
    for _ in range(steps):
        price[:] = (theirs / (ours / (odds @ price) @ odds)) ** np.float32(balance)
    odds *= (np.sqrt(ours) / (odds @ price))[:, None]
    odds *= price / np.sqrt(theirs)
    odds *= odds > 1e-6  # subnormal numbers are slow
    return odds


def _shared_out(
    plan: Floats, nodes: Sequence[Ints], counts: Sequence[Ints], shape: tuple[int, int]
) -> sparse.csr_array:
    """Each unit's occurrences among its partners, as the mean of the two directions."""
    cells = np.nonzero(
        (plan > _FAINT * plan.max(1, keepdims=True)) & (plan > _FAINT**2 * plan.max(0))
        | (plan == plan.max(0)) & (plan > 0)
    )
    shares = plan[cells].astype(float)
    times = sum(
        shares * count[units] / np.bincount(units, shares)[units] / 2
        for count, units in zip(counts, cells, strict=True)
    )
    return sparse.csr_array((times, (nodes[0][cells[0]], nodes[1][cells[1]])), shape)
