"""Simple and homophonic ciphers by beam search: wider each round, the last beam rescored with the word model."""

import math

import numpy as np

from uncipher.attacks.punctuation import with_punctuation
from uncipher.attacks.refine import second_opinion
from uncipher.attacks.table_problem import TableProblem
from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import MisfitError
from uncipher.lm.lexicon import patterns
from uncipher.lm.score.tables import MOST_ORDER, conditionals, states_after
from uncipher.search.substitution.beam import BeamSettings, beam_search
from uncipher.search.substitution.word_patterns import WordPatterns
from uncipher.solver.attack import Round, Search
from uncipher.solver.candidate import TEMPERATURE, Candidate, is_clean, is_convincing, posterior
from uncipher.solver.job import ROUGH_ORDER, Job

# On the development corpus a beam of 2,000 guided by word patterns leaves few errors to the search.
WIDTHS = (2000, 16_000, 128_000)
ROUGH_WIDTH = 150
THRESHOLD, GUIDED_THRESHOLD = 35.0, 25.0  # nats; the second is only for the first beam on a text that isn't short
_THRESHOLD_LENGTH = 500  # letters up to which the threshold holds as it is
_FULL_WIDTH_LENGTH = 100  # a longer text needs a narrower beam to start with
_WORD_PATTERNS_WORTH = 2.5  # with word patterns, a text is as easy as one this much longer
_SHORT = 45  # letters; even a flawless reading of so few is worth the second beam
_WEIGHED = 200  # keys
_LONG = 200  # letters; the widest beam adds nothing here
_VERY_LONG = 3000  # letters
_RESCORED_LETTERS = 150_000  # keys times length: some 20 ms
_MOST_CELLS = 2**30  # width times symbols
_COMMONEST_SHARE = 0.14  # of a homophonic key's symbols, on one letter


def by_beam(job: Job, family: str) -> Search:
    """Checks its input at once, and searches only when asked for a round."""
    task, options = TableProblem(job, family), job.options
    symbols = len(job.ciphertext.symbols)
    enough = max(math.ceil(_COMMONEST_SHARE * symbols), math.ceil(symbols / task.problem.letters))
    homophones = 1 if family == "simple" else options.homophones or enough + len(task.pinned)
    task.limit_homophones(homophones)
    if options.order and options.order > len(job.model.units[job.unit].ngrams):
        raise MisfitError(f"the model {job.model.name} has no {options.order}-grams of letters")
    if (options.beam or 0) * symbols > _MOST_CELLS:
        raise MisfitError(f"with {symbols:,} symbols the beam can be at most {_MOST_CELLS // symbols:,}")
    return _rounds(task, homophones)


def _widths(task: TableProblem, homophones: int, guided: bool) -> tuple[list[int], float]:
    """The beam's width in each round, and the length of a text with no word patterns that would be as easy."""
    job, length = task.job, float(len(task.problem.text))
    if guided and homophones == 1 and not job.rough:
        length *= _WORD_PATTERNS_WORTH
    if job.options.beam:
        return [job.options.beam], length
    narrowing = min(max(length / _FULL_WIDTH_LENGTH, 1), 8) if homophones == 1 else 1
    widths = [max(int(width / narrowing), 2 * job.options.wanted) for width in WIDTHS]
    return [ROUGH_WIDTH, *widths[:-1]] if job.rough else widths, length


def _rounds(task: TableProblem, homophones: int) -> Search:
    job, options, problem = task.job, task.job.options, task.problem
    paper = options.scoring == "paper"
    guided = job.ciphertext.word_breaks and job.unit == "spaced" and "words" in job.model.units
    widths, length = _widths(task, homophones, guided)
    threshold = GUIDED_THRESHOLD if guided and len(problem.text) > _SHORT else THRESHOLD
    if not guided:  # the right key's early setbacks grow with the text's length
        threshold *= max(len(problem.text) / _THRESHOLD_LENGTH, 1)
    if paper or (options.top or 1) > 1 or options.beam or homophones > 1:
        threshold = math.inf
    short = len(problem.text) <= _SHORT and not (options.tuned_beam or job.rough or options.top)
    previous = None
    for width in widths:
        rough = job.rough and previous is None and not options.beam
        table = conditionals(job.model, job.unit, ROUGH_ORDER if rough else MOST_ORDER)
        settings = BeamSettings(
            width=width,
            threshold=threshold if options.threshold is None else options.threshold,
            homophones=homophones,
            order=options.order or len(table.start) - 1,
            extension=options.extension,
            paper_score=paper,
        )
        if settings.order >= len(table.start):
            settings = settings._replace(states=states_after(job.model, job.unit, table))
        words = WordPatterns(problem, patterns(job.model)) if guided and homophones == 1 and not paper else None
        keys, costs = beam_search(problem, job.model.ngrams(job.unit), table, settings, job.budget.part(0.03), words)
        if not paper:
            rescored = _RESCORED_LETTERS // (10 if rough else 1) // len(problem.text)
            if len(problem.text) > _THRESHOLD_LENGTH and homophones == 1:  # the others are too far behind to win
                rescored = min(rescored, int(np.count_nonzero(costs <= costs[0] + THRESHOLD)))
            keys = keys[: max(rescored, options.wanted)]
            costs = task.costs(keys)
        best: Ints = np.argsort(costs, kind="stable")[: options.wanted]
        if short:
            best = _safest_first(task, keys, costs, best)
        candidates = [
            task.candidate(keys[i], costs[i], confidence, "beam")
            for i, confidence in zip(best, posterior(keys, costs, best), strict=True)
        ]
        if not rough and (homophones > 1 or options.tuned_beam):
            candidates[0] = second_opinion(task, keys[best[0]], candidates[0])
        if not (paper or rough):
            candidates = _with_marks(task, keys[best[0]], candidates)
        again = previous is not None and np.array_equal(previous, keys[best[0]])
        settled = (
            again
            or width == widths[-1]
            or (not rough and _is_enough(candidates[0]) and not (short and previous is None))
        )
        yield Round(candidates, settled, 3 + width * len(problem.text) / 10_000)
        if (again or length > _LONG) and width > widths[1 if job.rough and len(widths) > 1 else 0]:
            return
        previous = keys[best[0]]
        threshold = 1.5 * max(threshold, THRESHOLD)


def _is_enough(best: Candidate) -> bool:
    """Whether a wider beam is needless. In a long text, a key that reads fluently has no close rival."""
    return is_clean(best) or (best.length > _VERY_LONG and is_convincing(best))


def _with_marks(task: TableProblem, key: Ints, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates, led by the best key with enciphered punctuation if that reads better."""
    better = [one for one in with_punctuation(task, key, candidates[0]) if one.evidence > candidates[0].evidence]
    return better + candidates


def _safest_first(task: TableProblem, keys: Ints, costs: Floats, best: Ints) -> Ints:
    """Lead with the key that is expected to have the fewest wrong letters, and give it the likeliest one's cost."""
    likely = np.argsort(costs, kind="stable")[:_WEIGHED]
    safest = likely[(posterior(keys, costs * TEMPERATURE, likely) @ task.uses).argmax()]
    costs[safest] = costs[best[0]]
    return np.append(safest, best[best != safest])[: len(best)]
