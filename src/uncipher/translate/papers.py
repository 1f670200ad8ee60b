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

# Work is the summed squared length of the sentences that a pass reads.
EM_WORK, BAYES_WORK = 5_000_000, 1_500_000
EM_ROUNDS = {"lexicon": 1, "uniform": 3}
BAYES_PASSES = 8
TRUST = 0.01  # the share of the first counts that stays as a prior in EM
BAYES_TRUST = 0.3
CANDIDATES, DRAWN, SILENT = 6, 2, 10  # target words that the sampler tries: the likeliest, at random, and for nothing
SHARDS = 4


def start_step(job: Job) -> Step:
    def run(_: State, report: Report) -> dict[str, Array]:
        counts = job.first_counts(report)
        return packed(words=counts, first=counts)

    return Step("matching words" if job.options.start == "lexicon" else "a uniform table", run)


def em_steps(job: Job, rounds: int) -> list[Step]:
    model = cache(job.model)

    def run(number: int, state: State, report: Report) -> dict[str, Array]:
        readers, first = job.readers(EM_WORK, number, model), unpacked(state, "first", job.by_word)
        share = readers[0].text.size / job.source.sentences.size
        start, prior = job.words(state) * (1 if number else share), job.prior + first * (TRUST * share)
        counts = channel.train(readers, start, prior, job.executor.map, report, job.options.start == "uniform")
        return packed(words=counts, first=first)

    return [Step(f"EM over words, round {number + 1}", partial(run, number)) for number in range(rounds)]


def word_for_word(job: Job, state: State) -> tuple[Pairs, Floats]:
    return channel.channel_pairs(job.target, job.words(state) + job.known), channel.plain_swaps(job.source)


def by_em(job: Job) -> Method:
    rounds = job.options.rounds or EM_ROUNDS[job.options.start]
    return Method([start_step(job), *em_steps(job, rounds)], partial(word_for_word, job))


def by_bayes(job: Job) -> Method:
    text, model = job.source.sample(BAYES_WORK, [job.options.seed]), job.model(job.target)
    passes, share = job.options.rounds or BAYES_PASSES, text.size / job.source.sentences.size

    def run(number: int, state: State, _: Report) -> dict[str, Array]:
        first, random = unpacked(state, "first", job.by_word), np.random.default_rng([job.options.seed, number])
        prior = channel.pruned(job.prior + first * (BAYES_TRUST * share if job.options.start == "lexicon" else 0))
        candidates, silent = _candidates(job, job.words(state), random)
        if number:
            hidden = _checked(
                job, model3.Derivations(*(state[f"hidden.{name}"] for name in model3.Derivations._fields)), text.size
            )
        else:
            hidden = model3.word_for_word(text, np.where(candidates[:, 0] == FREE, UNKNOWN, candidates[:, 0]))
        story = model3.Story(text, model, prior, candidates, silent)
        temperature = max(1.0, 1.5 - number / passes)
        hidden = model3.sample(story, hidden, temperature, random.integers(2**62, size=SHARDS), job.executor.map)
        counts = (model3.word_counts(text, hidden, job.by_word) + prior + job.words(state) * (number > 0)) / 2
        return packed(words=counts, first=first) | {f"hidden.{name}": array for name, array in hidden._asdict().items()}

    steps = [Step(f"sampling, pass {number + 1}", partial(run, number)) for number in range(passes)]
    return Method([start_step(job), *steps], partial(word_for_word, job))


def _candidates(job: Job, counts: sparse.csr_array, random: np.random.Generator) -> tuple[Ints, Ints]:
    cells = counts[1:, 1:].tocoo()
    best = best_in_rows(cells.row, -cells.data, CANDIDATES)
    rows = cells.row[best]
    candidates = np.full((job.source.size, CANDIDATES + DRAWN), FREE, np.int32)
    candidates[rows, np.arange(len(rows)) - np.searchsorted(rows, rows)] = cells.col[best]
    drawn = random.choice(job.target.sentences.tokens, (job.source.size, DRAWN))
    for column, words in enumerate(drawn.T, CANDIDATES):
        candidates[:, column] = np.where((candidates == words[:, None]).any(1), FREE, words)
    lost = counts[[0], FIRST_TOKEN + 1 :].toarray()[0] + 1e-3 * job.target.counts[FIRST_TOKEN:]
    return candidates, (FIRST_TOKEN + np.argsort(-lost, kind="stable")[:SILENT]).astype(np.int32)


def _checked(job: Job, hidden: model3.Derivations, size: int) -> model3.Derivations:
    """They may come from a checkpoint, and kernels don't check their indices."""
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
    return hidden
