"""Each method as a list of stages. A stage takes the last one's arrays and returns its own, with the key as `word`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Ints
from uncipher.core.checkpoint import State
from uncipher.core.errors import InputError
from uncipher.core.stages import Report, Step, packed, unpacked
from uncipher.lm.chain import Chain, bigram_chain, narrowed
from uncipher.lm.ngrams import END, FIRST_TOKEN, START, UNKNOWN
from uncipher.search.learning import em, gibbs
from uncipher.search.learning.shortlist import Bigrams
from uncipher.search.problem import FREE
from uncipher.words.job import Job
from uncipher.words.search import assign, word_beam
from uncipher.words.search.code import Belief
from uncipher.words.search.transport import transport

# These were chosen on Spanish and French codes of the sizes of the `small` and `chat` benchmarks.
EM_ITERATIONS, ITERATIVE_EM_ITERATIONS = 60, 30
BAYES_DRAWS, BAYES_PASSES = 3_000_000, (30, 200)  # the aim for groups times passes; the fewest and the most passes
PRUNING = em.Pruning(width=50, threshold=1e-3, smoothing=0.1)
FIRST_VOCABULARY, GROWTH = 100, 1.5  # of iterative EM's stages
SURE = 0.5  # Iterative EM fixes an entry once both P(word | symbol) and P(symbol | word) are above this.
SHARDS = 4  # of the text, for the sampler. The number is fixed so that the result doesn't depend on the threads.
_WORDS_A_SYMBOL, _FEWEST_WORDS = 2, 2000  # how far down the plain vocabulary the sampler looks
_STEPS_A_STAGE = 20  # iterations or passes between checkpoints
_EXACT_WORK = 3e8  # groups times bigrams, up to which EM keeps every state


def by_assignment(job: Job) -> list[Step]:
    """The default method: a first key by transport, then repeated assignment over a growing vocabulary."""

    def run(top: int, passes: int, state: State, report: Report) -> dict[str, Array]:
        belief = Belief(state["word"], state["confidence"]) if state else transport(job.code, *job.profiles)
        return job.assigner.settle(belief, top, passes, report)._asdict()

    return [Step(_commonest(top), partial(run, top, passes)) for top, passes in assign.stages(job.code, job.top)]


def by_beam(job: Job) -> list[Step]:
    """Beam search over a growing vocabulary (Nuhn, Schamper & Ney 2013)."""
    if len(job.code.counts) > word_beam.MAX_SYMBOLS:
        raise InputError(f"beam search takes at most {word_beam.MAX_SYMBOLS:,} distinct groups")
    search = word_beam.WordBeam(job.code, job.cipher.grams, job.plain.model(), job.options.beam or word_beam.WIDTH)

    def run(top: int, state: State, report: Report) -> dict[str, Array]:
        if state:
            last = state["word"]
        elif job.code.period == 1 and not job.code.homophonic:
            last = job.code.locks
        else:  # where symbols may share words, the beam has too little to go on without a first key
            last = transport(job.code, *job.profiles).word
        return {"word": search.stage(last, top, report)}

    most = job.top
    tops = [top * job.code.period for top in word_beam.STAGES if top * job.code.period < most]
    tops = tops or [top for top in (most // 4, most // 2) if top]  # a small code also gains from several stages
    return [Step(_commonest(top), partial(run, top)) for top in [*tops, most]]


def by_em(job: Job) -> list[Step]:
    """Expectation maximisation under a bigram model (Ravi & Knight 2011)."""
    task = _em_task(job, bigram_chain(job.plain.model()), job.locks(job.top))

    def run(iterations: range, state: State, report: Report) -> dict[str, Array]:
        counts = unpacked(state, "counts", (len(task.locks), len(task.allowed))) if state else None
        counts = _train(job, task, counts, len(iterations), report)
        return {"word": _decode(job, task, counts), **packed(counts=counts)}

    return [
        Step(f"{part.stop} iterations", partial(run, part)) for part in _parts(job.options.iterations or EM_ITERATIONS)
    ]


def by_iterative_em(job: Job) -> list[Step]:
    """EM over a growing vocabulary, in which each stage fixes the entries that it is sure of (Ravi & Knight 2011)."""
    whole = bigram_chain(job.plain.model())

    def run(top: int, state: State, report: Report) -> dict[str, Array]:
        fixed = state.get("fixed", job.code.locks)
        chain = narrowed(whole, job.profiles[1].counts, len(whole.base) if top == job.top else top // job.code.period)
        locks = np.where(fixed == FREE, job.locks(top), np.where(fixed < len(chain.base), fixed, UNKNOWN))
        task = _em_task(job, chain, locks, merged=True)
        counts = _train(job, task, None, job.options.iterations or ITERATIVE_EM_ITERATIONS, report)
        pairs, channel = counts.tocoo(), em.maximise(task, counts)
        written = sparse.csr_array((channel.chance, channel.token, channel.first), counts.shape)[pairs.row, pairs.col]
        sure = (pairs.data > SURE * job.code.counts[pairs.row]) & ((written > SURE) | job.code.homophonic)
        sure &= (fixed[pairs.row] == FREE) & (pairs.row >= FIRST_TOKEN) & (pairs.col >= FIRST_TOKEN)
        fixed = fixed.copy()
        fixed[pairs.row[sure]] = pairs.col[sure]
        return {"word": _decode(job, task, counts), "fixed": fixed}

    sizes = (int(FIRST_VOCABULARY * job.code.period * GROWTH**k) for k in range(50))
    return [Step(_commonest(top), partial(run, top)) for top in [*(size for size in sizes if size < job.top), job.top]]


def _em_task(job: Job, chain: Chain, locks: Ints, merged: bool = False) -> em.Task:
    """Set up EM. If `merged`, the symbols locked to the unknown word become one symbol, which any word may produce."""
    text, allowed = job.text[job.text != START], (np.arange(len(chain.base)) >= FIRST_TOKEN).astype(float)
    if merged:
        text, locks = np.where(locks[text] == UNKNOWN, UNKNOWN, text), np.append(FREE, locks[1:])
        allowed[UNKNOWN] = 1
    if job.code.period == 1 and not job.code.homophonic:
        allowed[locks[locks >= FIRST_TOKEN]] = 0
    exact = len(text) * (len(chain.target) + len(chain.base)) < _EXACT_WORK
    return em.Task(chain, em.cut_up(text, END), locks, job.code.place, allowed, em.EXACT if exact else PRUNING)


def _train(
    job: Job, task: em.Task, counts: sparse.csr_array | None, iterations: int, report: Report
) -> sparse.csr_array:
    for done in range(iterations):
        report(done / iterations)
        counts, _ = em.expect(task, em.maximise(task, counts), job.executor.map)
    return counts


def _decode(job: Job, task: em.Task, counts: sparse.csr_array) -> Ints:
    pairs = em.expect(task, em.maximise(task, counts).to_the(em.DECODING_POWER), job.executor.map)[0].tocoo()
    return job.key_of(pairs.row, pairs.col, pairs.data)


def by_bayes(job: Job) -> list[Step]:
    """Gibbs sampling of each token's word, with Chinese-restaurant priors on the key (Ravi & Knight 2011)."""
    code, model = job.code, job.plain.model()
    passes = job.options.iterations or int(np.clip(BAYES_DRAWS // len(job.text), *BAYES_PASSES))
    words = min(len(job.plain.vocabulary), max(FIRST_TOKEN + _WORDS_A_SYMBOL * job.top // code.period, _FEWEST_WORDS))
    base = 1 / np.bincount(code.place)[code.place]
    bigrams = Bigrams.of(bigram_chain(model))
    story = gibbs.Story(job.text, job.locks(job.top), code.place, base, model, bigrams, job.options.order or 3, words)

    shape = len(code.counts), len(job.plain.vocabulary)

    def run(part: range, state: State, report: Report) -> dict[str, Array]:
        drawn = state["drawn"] if state else _by_rank(job, story.locks)[story.text]
        counts = unpacked(state, "counts", shape) if state else sparse.csr_array(shape)
        for number in part:
            report((number - part.start) / len(part))
            moves = gibbs.scheduled_moves(story, number, passes, np.random.default_rng([job.options.seed, number]))
            drawn = gibbs.sample(story, drawn, moves, SHARDS, job.executor.map)
            sample = sparse.csr_array((np.ones(len(drawn)), (story.text, drawn)), shape)
            counts = counts + sample if gibbs.is_kept(number, passes) else sample
        pairs = counts.tocoo()
        return {"word": job.key_of(pairs.row, pairs.col, pairs.data), "drawn": drawn, **packed(counts=counts)}

    return [Step(f"{part.stop} passes", partial(run, part)) for part in _parts(passes)]


def _by_rank(job: Job, locks: Ints) -> Ints:
    """Return the key that gives the n-th commonest symbol of each place the n-th commonest word."""
    ranks = np.arange(len(locks)).clip(FIRST_TOKEN) - FIRST_TOKEN
    words = FIRST_TOKEN + ranks // job.code.period % (len(job.plain.vocabulary) - FIRST_TOKEN)
    return np.where(locks == FREE, words, locks).astype(np.int32)


def _commonest(top: int) -> str:
    return f"the commonest {top:,}"


def _parts(total: int) -> list[range]:
    return [range(start, min(start + _STEPS_A_STAGE, total)) for start in range(0, total, _STEPS_A_STAGE)]


METHODS: dict[str, Callable[[Job], list[Step]]] = {
    "auto": by_assignment,
    "beam": by_beam,
    "em": by_em,
    "iterative-em": by_iterative_em,
    "bayes": by_bayes,
}
