"""Match the two languages' words, and then their phrases, by their context vectors.

Each word is shared among the words of the other language, so that words which occur together are matched with words
which occur together, and each word is used about as often as its frequency says. This is Gromov-Wasserstein transport
(Alvarez-Melis & Jaakkola 2018), with annealing. Similar spelling adds a small bonus.
The results are counts by source and target phrase, as if the two texts had been translated that way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.parallel import Mapper
from uncipher.core.stages import Report
from uncipher.lm.ngrams import END, FIRST_TOKEN, START
from uncipher.search.problem import FREE
from uncipher.translate.context_vectors import context_vectors, normalised_rows, word_context_vectors
from uncipher.translate.language import Language
from uncipher.translate.search.sentences import Sentences

# The settings were chosen on lines of parallel Spanish and French.
# Each stage of the schedule has a number of words, and a temperature for each iteration. The match takes shape at a
# temperature of about 0.012; above 0.015 it never does.
SCHEDULE = (
    (600, np.geomspace(0.025, 0.008, 50)),
    (1500, np.geomspace(0.015, 0.008, 8)),
    (5000, np.geomspace(0.012, 0.008, 3)),
)
FREQUENCY_WEIGHT = 0.004  # of the penalty on the log ratio of two words' frequencies
SPELLING_WEIGHT = 0.15  # of the bonus for similar spelling
MASS_POWER = 0.4  # a word's mass in the transport is its count to this power
BALANCE = 0.95  # at 1, each word would receive exactly its mass
DAMPING = 0.4  # the share of the last iteration's plan that is kept
MOST_PHRASES, LEAST_PHRASE_COUNT = 8000, 8
PHRASE_WEIGHTS = (0.33, 0.33, 0.17, 0.17)  # of the three kinds of context, and of the phrase's own words
PHRASE_FREQUENCY_WEIGHT, PHRASE_TEMPERATURE, PHRASE_BALANCE = 0.01, 0.015, 0.98
_MOST_WORDS = SCHEDULE[-1][0]
_NEGLIGIBLE = 0.02  # as an entry of a plan, where a certain match has 1
_DENSE = 1000  # up to this many words, the plan is too spread out to treat as sparse
_BLOCK = 256


class CountedText(NamedTuple):
    sentences: Sentences
    counts: Array  # of each word

    @property
    def size(self) -> int:
        return len(self.counts)


def match_words(
    source: CountedText,
    target: CountedText,
    alike: sparse.csr_array,
    mapper: Mapper,
    report: Report = lambda _: None,
    schedule: Sequence[tuple[int, Floats]] = SCHEDULE,
) -> sparse.csr_array:
    """Return counts by source and target word. `alike` is what `lexicon.spelling_similarity` returns."""
    sides = source, target
    vectors = list(mapper(_word_vectors, sides))
    plan = np.zeros((0, 0), np.float32)
    for number, (size, temperatures) in enumerate(schedule):
        report(number / len(schedule))
        counts = [side.counts[FIRST_TOKEN:size] for side in sides]
        prior = _frequency_similarity(source.sentences, target.sentences, counts) * np.float32(FREQUENCY_WEIGHT)
        spelling = alike[FIRST_TOKEN:size, FIRST_TOKEN:size].tocoo()
        prior[spelling.coords] += SPELLING_WEIGHT * (spelling.data - 0.5).clip(0)
        ours, theirs = ([normalised_rows(part[FIRST_TOKEN:size, :size]) for part in side] for side in vectors)
        # The plan of the last stage grows to this stage's words. The ends of sentences always match each other.
        plan = np.pad(
            plan, [(0, FIRST_TOKEN + len(count) - had) for count, had in zip(counts, plan.shape, strict=True)]
        )
        plan[START, START] = plan[END, END] = 1
        word_plan, scaling = plan[FIRST_TOKEN:, FIRST_TOKEN:], np.ones(len(counts[1]), np.float32)
        for step, temperature in enumerate(temperatures):
            mapping = plan if size <= _DENSE else sparse.csr_array(np.where(plan > _NEGLIGIBLE / 2, plan, 0))
            scores = _context_similarity(ours, theirs, [1 / len(ours)] * len(ours), mapping, mapper) + prior
            damping = DAMPING if step > 0 else 0.0
            word_plan *= damping
            word_plan += _sinkhorn(scores, counts, temperature, BALANCE, scaling) * np.float32(1 - damping)
        if size >= max(source.size, target.size):
            break
    nodes = [FIRST_TOKEN + 1 + np.arange(len(count)) for count in counts]
    return _counts_of_plan(word_plan, nodes, counts, (source.size + 1, target.size + 1))


def match_phrases(source: Language, target: Language, words: sparse.csr_array, mapper: Mapper) -> sparse.csr_array:
    """Return counts by source and target phrase, given those by word. Only the commonest phrases are matched."""
    (our_nodes, ours), (their_nodes, theirs) = mapper(_phrase_vectors, (source, target))
    pairs = words[1 : 1 + ours[0].shape[1], 1 : 1 + theirs[0].shape[1]]
    mapping = sparse.diags_array((pairs.sum(1) + 1) ** -0.5) @ pairs @ sparse.diags_array((pairs.sum(0) + 1) ** -0.5)
    sentence_ends = sparse.csr_array(([1, 1], ([START, END], [START, END])), mapping.shape)
    mapping = mapping.multiply(mapping > _NEGLIGIBLE) + sentence_ends
    counts = [source.phrases.times[our_nodes], target.phrases.times[their_nodes]]
    scores = _context_similarity(ours, theirs, PHRASE_WEIGHTS, mapping.astype(np.float32).tocsr(), mapper)
    scores += _frequency_similarity(source.sentences, target.sentences, counts) * np.float32(PHRASE_FREQUENCY_WEIGHT)
    plan = _sinkhorn(scores, counts, PHRASE_TEMPERATURE, PHRASE_BALANCE, np.ones(len(their_nodes), np.float32), 30)
    return _counts_of_plan(plan, [our_nodes, their_nodes], counts, (len(source.spelled), len(target.spelled)))


def _word_vectors(text: CountedText) -> list[sparse.csr_array]:
    return word_context_vectors(text.sentences, min(text.size, _MOST_WORDS))


def _phrase_vectors(language: Language) -> tuple[Ints, list[sparse.csr_array]]:
    """Return the commonest phrases, single words among them, and their vectors: of contexts, and of their own words."""
    times, words, size = language.phrases.times, language.spelled, min(language.size, _MOST_WORDS)
    inside = ((words >= FIRST_TOKEN) | (words == FREE)).all(1) & (words[:, 0] != FREE)
    nodes = np.flatnonzero(inside & (times >= min(LEAST_PHRASE_COUNT, times[inside].max())))
    nodes = nodes[np.argsort(-times[nodes].astype(np.int64), kind="stable")[:MOST_PHRASES]]
    unit = np.full(len(times), FREE)
    unit[nodes] = np.arange(len(nodes))
    found = unit[language.phrases_at(language.sentences)]
    places, lengths = np.nonzero(found != FREE)
    vectors = context_vectors(language.sentences, found[places, lengths], places, lengths + 1, (len(nodes), size))
    rows, columns = np.nonzero((words[nodes] != FREE) & (words[nodes] < size))
    own = words[nodes][rows, columns]
    rarity = 3 * np.log(language.counts.sum() / language.counts[own], dtype=np.float32)
    vectors.append(sparse.csr_array((rarity, (rows, own)), (len(nodes), size)))
    return nodes, [normalised_rows(part) for part in vectors]


def _frequency_similarity(source: Sentences, target: Sentences, counts: Sequence[Ints]) -> Floats:
    """Return, for each source and target unit, minus the absolute log ratio of their frequencies."""
    ours, theirs = (
        np.log(count / max(len(side.tokens), 1), dtype=np.float32)
        for side, count in zip((source, target), counts, strict=True)
    )
    return -np.abs(ours[:, None] - theirs)


def _context_similarity(
    ours: list[sparse.csr_array],
    theirs: list[sparse.csr_array],
    weights: Sequence[float],
    mapping: Floats | sparse.csr_array,
    mapper: Mapper,
) -> Floats:
    """Return, for each source and target unit, the weighted sum of the cosines of their vectors.

    The two languages' vectors are over different words, so `mapping` translates the target's into the source's.
    """
    rows = sparse.hstack([part * np.float32(weight) for part, weight in zip(ours, weights, strict=True)], "csr")
    if isinstance(mapping, np.ndarray):
        return rows.toarray() @ np.vstack(list(mapper(lambda part: mapping @ part.T.toarray(), theirs)))

    def block(start: int) -> Floats:
        return rows @ np.vstack([mapping @ part[start : start + _BLOCK].T.toarray(order="C") for part in theirs])

    return np.hstack(list(mapper(block, range(0, theirs[0].shape[0], _BLOCK))))


def _sinkhorn(
    scores: Floats, counts: Sequence[Ints], temperature: float, balance: float, scaling: Floats, steps: int = 10
) -> Floats:
    """Turn `scores`, in place, into a transport plan in which a certain match of two equally common words has 1.

    `scaling` has a factor for each target unit. It is updated too, so that the next call can start from it.
    """
    ours, theirs = ((count**MASS_POWER / (count**MASS_POWER).sum()).astype(np.float32) for count in counts)
    scores -= scores.max(1, keepdims=True)
    scores /= np.float32(temperature)
    odds = np.exp(np.maximum(scores, -30, out=scores), out=scores)
    for _ in range(steps):
        scaling[:] = (theirs / (ours / (odds @ scaling) @ odds)) ** np.float32(balance)
    odds *= (np.sqrt(ours) / (odds @ scaling))[:, None]
    odds *= scaling / np.sqrt(theirs)
    odds[odds <= 1e-6] = 0  # their products would be subnormal numbers, which are slow
    return odds


def _counts_of_plan(
    plan: Floats, nodes: Sequence[Ints], counts: Sequence[Ints], shape: tuple[int, int]
) -> sparse.csr_array:
    """Share each unit's occurrences among its partners in the plan, and return the mean of the two directions."""
    best_of_column = plan.max(0)
    large = (plan > _NEGLIGIBLE * plan.max(1, keepdims=True)) & (plan > _NEGLIGIBLE**2 * best_of_column)
    cells = np.nonzero(large | ((plan == best_of_column) & (plan > 0)))
    shares = plan[cells].astype(float)
    times = sum(
        shares * count[units] / np.bincount(units, shares)[units] / 2
        for count, units in zip(counts, cells, strict=True)
    )
    return sparse.csr_array((times, (nodes[0][cells[0]], nodes[1][cells[1]])), shape)
