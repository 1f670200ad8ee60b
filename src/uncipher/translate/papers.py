"""The two methods of Ravi & Knight 2011, as stages. Both end with counts of word pairs."""

from functools import cache, partial

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.checkpoint import State
from uncipher.core.errors import InputError
from uncipher.core.stages import MISFIT, Report, Step, packed, unpacked
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.search.problem import FREE
from uncipher.translate import channel
from uncipher.translate.job import Job, Method
from uncipher.translate.search import model3
from uncipher.translate.steps import Pairs, best_in_rows

# A pass reads a sample of sentences whose squared lengths have this sum.
EM_WORK, BAYES_WORK = 5_000_000, 1_500_000
EM_ROUNDS = {"lexicon": 1, "uniform": 3}
BAYES_PASSES = 8
EM_PRIOR_SHARE, BAYES_PRIOR_SHARE = 0.01, 0.3  # of the first counts, which stays as a prior
# For each source word, the sampler tries its likeliest target words and some random ones.
LIKELIEST, RANDOM = 6, 2
INFERTILE = 10  # the target words that it tries inserting with a fertility of zero
SHARDS = 4


def start_step(job: Job) -> Step:
    """Return the first stage. Later stages change its counts under `words`, and keep a copy under `first`."""

    def run(_: State, report: Report) -> dict[str, Array]:
        counts = job.first_counts(report)
        return packed(words=counts, first=counts)

    return Step("matching words" if job.options.start == "lexicon" else "a uniform table", run)


def em_steps(job: Job, rounds: int) -> list[Step]:
    model = cache(job.model)

    def run(number: int, state: State, report: Report) -> dict[str, Array]:
        directions, first = job.directions(EM_WORK, number, model), unpacked(state, "first", job.word_shape)
        share = directions[0].text.size / job.source.sentences.size
        start = job.word_counts(state)
        if number == 0:  # the first counts are of the whole text, and later ones of a sample
            start = start * share
        prior = job.prior + first * (EM_PRIOR_SHARE * share)
        counts = channel.train(directions, start, prior, job.executor.map, report, job.options.start == "uniform")
        return packed(words=counts, first=first)

    return [Step(f"EM over words, round {number + 1}", partial(run, number)) for number in range(rounds)]


def word_for_word(job: Job, state: State) -> tuple[Pairs, Floats]:
    """Return the pairs and the swap costs of a state that has only counts by word."""
    return channel.channel_pairs(job.target, job.word_counts(state) + job.known), channel.uniform_swap_costs(job.source)


def by_em(job: Job) -> Method:
    rounds = job.options.rounds or EM_ROUNDS[job.options.start]
    return Method([start_step(job), *em_steps(job, rounds)], partial(word_for_word, job))


def by_bayes(job: Job) -> Method:
    text, model = job.source.sample(BAYES_WORK, [job.options.seed]), job.model(job.target)
    passes, share = job.options.rounds or BAYES_PASSES, text.size / job.source.sentences.size

    def run(number: int, state: State, _: Report) -> dict[str, Array]:
        first, random = unpacked(state, "first", job.word_shape), np.random.default_rng([job.options.seed, number])
        prior_share = BAYES_PRIOR_SHARE * share if job.options.start == "lexicon" else 0
        prior = channel.pruned(job.prior + first * prior_share)
        candidates, infertile = _candidates(job, job.word_counts(state), random)
        if number > 0:
            hidden = model3.Derivations(*(state[f"hidden.{name}"] for name in model3.Derivations._fields))
            _check_derivations(job, hidden, text.size)
        else:
            hidden = model3.word_for_word(text, np.where(candidates[:, 0] == FREE, UNKNOWN, candidates[:, 0]))
        problem = model3.Problem(text, model, prior, candidates, infertile)
        temperature = max(1.0, 1.5 - number / passes)
        hidden = model3.sample(problem, hidden, temperature, random.integers(2**62, size=SHARDS), job.executor.map)
        counts = model3.word_counts(text, hidden, job.word_shape) + prior
        if number > 0:  # the result is a running mean of the samples, in which the latest weighs half
            counts = counts + job.word_counts(state)
        counts = counts / 2
        return packed(words=counts, first=first) | {f"hidden.{name}": array for name, array in hidden._asdict().items()}

    steps = [Step(f"sampling, pass {number + 1}", partial(run, number)) for number in range(passes)]
    return Method([start_step(job), *steps], partial(word_for_word, job))


def _candidates(job: Job, counts: sparse.csr_array, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Return the target words to try for each source word, and those to try with a fertility of zero."""
    cells = counts[1:, 1:].tocoo()
    best = best_in_rows(cells.row, -cells.data, LIKELIEST)
    rows = cells.row[best]
    candidates = np.full((job.source.size, LIKELIEST + RANDOM), FREE, np.int32)
    candidates[rows, np.arange(len(rows)) - np.searchsorted(rows, rows)] = cells.col[best]
    drawn = random.choice(job.target.sentences.tokens, (job.source.size, RANDOM))
    for column, words in enumerate(drawn.T, LIKELIEST):
        candidates[:, column] = np.where((candidates == words[:, None]).any(1), FREE, words)
    unpaired = counts[[0], FIRST_TOKEN + 1 :].toarray()[0] + 1e-3 * job.target.counts[FIRST_TOKEN:]
    return candidates, (FIRST_TOKEN + np.argsort(-unpaired, kind="stable")[:INFERTILE]).astype(np.int32)


def _check_derivations(job: Job, hidden: model3.Derivations, size: int) -> None:
    """Refuse derivations that are out of range: they may come from a checkpoint, and kernels don't check indices."""
    words, lengths, links = hidden
    if not (
        words.shape == links.shape == (size, model3.LONGEST)
        and lengths.shape == (size,)
        and 0 <= words.min() <= words.max() < job.target.size
        and 0 < lengths.min() <= lengths.max() <= model3.LONGEST
        and ((links >= model3.NULL) & (links < lengths[:, None])).all()
        and all(((links == link).sum(1) < len(model3.FERTILITY)).all() for link in range(model3.LONGEST))
    ):
        raise InputError(MISFIT)
