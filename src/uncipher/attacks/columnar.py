"""Columnar transposition, by a beam search for each width. It is tried where the letters have plain frequencies."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from uncipher.attacks.alphabets import on_each_alphabet
from uncipher.attacks.letter_problem import UNKNOWN, LetterProblem
from uncipher.ciphers.families.columnar import Columnar, column_sources
from uncipher.ciphers.layout import letter_numbers
from uncipher.core.arrays import Ints
from uncipher.lm.lexicon import common_words
from uncipher.search.permutation.column_beam import ROWS, column_search
from uncipher.solver.attack import Lead, Round, Search
from uncipher.solver.candidate import Candidate, best_first, is_convincing, is_promising
from uncipher.solver.cribs import contradiction
from uncipher.solver.job import Job
from uncipher.study.hints import has_plain_frequencies
from uncipher.text.ciphertext import CLEAR

ROUNDS = ((12, 30), (24, 200), (40, 1000), (24, 10_000))  # the most columns, and the width of the beam
_IF_PLAIN_FREQUENCIES = 2.5  # log odds
_FEWEST_LETTERS, _FEWEST_ROWS = 20, 3
_RESCORED_LETTERS = 500  # keys times length, for each unit of the root of the beam's width
_MOST_WORDS = 10_000  # of one length
_TELLING_WIDTH = 7  # some word fits any order of fewer columns


class ColumnarAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        for own, alphabet in on_each_alphabet(job):
            if job.named or (
                len(own.ciphertext) >= _FEWEST_LETTERS and has_plain_frequencies(own.ciphertext, job.model)
            ):
                odds = 0.0 if job.named else _IF_PLAIN_FREQUENCIES
                yield Lead("columnar", ("columnar",), own, partial(_rounds, alphabet), 8, odds, "unchanged")


def _rounds(alphabet: str, job: Job) -> Search:
    problem, codes = LetterProblem(job, alphabet), job.ciphertext.codes
    letters = problem.code[letter_numbers("".join(job.ciphertext.symbols), alphabet)][codes[codes != CLEAR]]
    known = problem.known[: np.flatnonzero(problem.known != UNKNOWN).max(initial=-1) + 1]
    found: list[Candidate] = []
    for most, beam in ROUNDS:
        widths = (
            [job.options.period]
            if job.options.period
            else range(2, max(min(most, len(letters) // _FEWEST_ROWS), 2) + 1)
        )
        beams: dict[int, tuple[Ints, float]] = {}  # for each width, its best keys and their cost a letter
        effort = 2.0
        for width in widths:
            if (found or beams) and job.budget.part(0.02).spent:
                break
            keys, costs = column_search(letters, known, width, problem.table(), beam)
            scored = min(len(letters), width * ROWS)
            effort += 0.03 * width + min(beam, math.factorial(min(width, 8))) * scored * width / 100_000
            if len(keys):
                beams[width] = keys[costs < costs[0] + 20], (costs[0] + math.lgamma(width + 1)) / scored
        if not beams and not found and not job.budget.spent and (job.options.period or most > ROUNDS[0][0]):
            raise contradiction((pin.crib for pin in job.known.pins), "no order of columns fits")
        before = found[0].sample if found else None
        for width in sorted(beams, key=lambda width: beams[width][1])[:3]:
            most_keys = max(_RESCORED_LETTERS * math.isqrt(beam) // len(problem.letters), 2 * width)
            keys = beams[width][0][:most_keys]
            found += _candidates(problem, letters, keys if len(known) else _with_rotations(keys))
        found = best_first(found)[: 4 * job.options.wanted]
        again = bool(found) and found[0].sample == before and (is_promising(found[0]) or beam == ROUNDS[-1][1])
        yield Round(found, again or (bool(found) and is_convincing(found[0]) and is_promising(found[0])), effort)


def _with_rotations(keys: Ints) -> Ints:
    """The keys, and the best one begun at each other column.

    Those can read almost alike, with a few letters moved from one end to the other, so
    the beam may have dropped the right one.
    """
    rotations = [np.roll(keys[0], columns) for columns in range(1, keys.shape[1])]
    return np.unique(np.vstack([keys, *rotations]), axis=0)


def _candidates(problem: LetterProblem, letters: Ints, keys: Ints) -> list[Candidate]:
    width, length = keys.shape[1], len(problem.letters)
    plain = letters[np.array([column_sources(key, len(letters), length) for key in keys])]
    # The order is that of a word as often as not, which tells between orders that differ by a turn of the whole text.
    words = _keywords(problem, width)
    as_words = [words.get(key.tobytes(), ("", math.inf))[1] for key in keys]
    key_costs = math.log(2 * width) + 1 - np.logaddexp(-math.lgamma(width + 1), -np.array(as_words))
    names, weights = (
        [str(column) for column in range(1, width + 1)],
        np.bincount(np.arange(length) % width, minlength=width),
    )
    return problem.candidates("columnar", "beam", keys, plain, key_costs, partial(_key, problem), names, weights)


def _keywords(problem: LetterProblem, width: int) -> dict[bytes, tuple[str, float]]:
    """For each order of so many columns that some word of the language has, the commonest such word and its cost."""
    model = problem.job.model
    if width < _TELLING_WIDTH or "words" not in model.units or problem.alphabet != model.alphabet.letters:
        return {}

    def index() -> dict[bytes, tuple[str, float]]:
        words = common_words(model)
        words = words[(words >= 0).sum(1) == width, :width][:_MOST_WORDS]
        turns = words.argsort(1, kind="stable").argsort(1).astype(np.int32)
        spelled, ranks = model.alphabet.decode(words.ravel()), reversed(range(len(words)))
        return {turns[i].tobytes(): (spelled[i * width : (i + 1) * width], math.log(i + 30) + 2) for i in ranks}

    return model.once(f"column-orders-{width}", index)


def _key(problem: LetterProblem, turns: Ints) -> Columnar:
    keyword, _ = _keywords(problem, len(turns)).get(turns.tobytes(), ("", 0))
    return Columnar(order=(turns + 1).tolist(), keyword=keyword, alphabet=problem.alphabet)
