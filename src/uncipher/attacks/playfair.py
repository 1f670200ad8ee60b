"""Playfair: first every word of the language as the keyword, then annealing of the free square."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import combinations, count

import numpy as np

from uncipher.attacks.letter_problem import UNKNOWN, LetterProblem
from uncipher.ciphers.families.playfair import WITHOUT_J, Playfair, find_fillers, moved_pairs
from uncipher.ciphers.keywords import keyed, shortest_keyword
from uncipher.ciphers.layout import letter_numbers
from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.errors import InputError, MisfitError
from uncipher.core.parallel import ordered_map
from uncipher.lm.lexicon import common_words
from uncipher.lm.score.full_score import SILENT
from uncipher.lm.score.tables import conditionals
from uncipher.search.squares import playfair
from uncipher.solver.attack import Lead, Round, Search
from uncipher.solver.candidate import Candidate, best_first, is_convincing, is_promising
from uncipher.solver.job import Job
from uncipher.text.alphabet import LATIN
from uncipher.text.ciphertext import CLEAR

_FEWEST_LETTERS = 20
_A_LETTER, _MOST_ODDS = 0.04, 3.5  # the log odds that each letter adds by being no J, and no double within its pair
_WITH_WORD_BREAKS = -3.0
_ANNEALED = 400  # letters
_RUNS, _MOVES = 2, 300_000  # in a round, and in a run
_KEYWORDS = 20  # that are scored in full
_FILLER = 1.0  # nats


class PlayfairAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        ciphertext = job.ciphertext
        alphabet = WITHOUT_J if job.options.alphabet in (None, LATIN) else job.options.alphabet
        if ciphertext.format != "letters" or job.model.accented or not set(ciphertext.symbols) <= set(alphabet):
            return
        lead = Lead("playfair", ("playfair",), job, partial(_start, alphabet), 20)
        if job.named:
            yield lead
        elif _could_be_playfair(job, alphabet):
            odds = min(_A_LETTER * len(ciphertext), _MOST_ODDS)
            yield lead._replace(log_odds=odds + _WITH_WORD_BREAKS if ciphertext.word_breaks else odds)


def _could_be_playfair(job: Job, alphabet: str) -> bool:
    """It has whole pairs, none of which is a doubled letter; and the alphabet fills a square and is the language's."""
    codes = job.ciphertext.codes
    if len(codes) < _FEWEST_LETTERS or len(codes) % 2 or (codes[::2] == codes[1::2]).any():
        return False
    in_language = sum(letter in job.model.alphabet.codes for letter in alphabet)
    return math.isqrt(len(alphabet)) ** 2 == len(alphabet) and 2 * in_language > len(alphabet)


def _start(alphabet: str, job: Job) -> Search:
    try:
        plain_square = Playfair(keyword=alphabet, alphabet=alphabet)
    except InputError as error:
        raise MisfitError(str(error)) from error
    plain_square.decipher(job.ciphertext)  # it refuses an odd number of letters
    return _rounds(_PlayfairProblem(_cribs_as_written(job, plain_square), plain_square))


def _cribs_as_written(job: Job, key: Playfair) -> Job:
    """With each crib as it would have been enciphered where it stands: J as I, and a filler in each doubled pair."""
    pins, places = [], np.flatnonzero(job.ciphertext.codes != CLEAR)
    for pin in job.known.pins:
        first, letters = int(np.searchsorted(places, pin.places[0])), key.merged(pin.letters)
        letters = letters[: first % 2] + key.with_fillers(letters[first % 2 :], pad=False)
        own = places[first : first + len(letters)]
        pins.append(pin._replace(places=own, letters=letters[: len(own)]))
    return replace(job, known=replace(job.known, pins=pins))


class _PlayfairProblem(LetterProblem):
    def __init__(self, job: Job, plain_square: Playfair) -> None:
        length = (job.features.head_length + 1) // 2 * 2
        pinned = max((int(pin.places.max()) // 2 * 2 + 2 for pin in job.known.pins), default=0)
        super().__init__(job, plain_square.alphabet, max(length, pinned))
        model, size = job.model, self.size
        self._filler = self.alphabet.index(plain_square.filler)
        self._letter_of = np.array([self.alphabet.find(plain_square.merged(c)) for c in model.alphabet.letters] + [-1])
        known = self._letter_of[self.known]
        known = known[: (np.flatnonzero(known != UNKNOWN).max(initial=-1) + 2) // 2 * 2]
        table = conditionals(model, "letters", playfair.ORDER)
        costs = model.once(f"playfair-{self.alphabet}", lambda: playfair.letter_table(table, self.code))
        pairs = moved_pairs(np.arange(size), np.indices((size, size)).transpose(1, 2, 0).ravel(), -1)
        self.text = playfair.text_of(
            self.letters[: max(_ANNEALED, len(known))], known, costs, pairs.reshape(size, size, 2)
        )

    def by_keywords(self) -> list[Candidate]:
        """A keyword costs the log of its rank among the language's words, and a little more."""
        model = self.job.model
        if "words" not in model.units:
            return []
        words = model.once(
            f"playfair-words-{self.alphabet}", lambda: self._letter_of[common_words(model)].astype(np.int32)
        )
        key_costs = np.log(np.arange(len(words)) + 100) + 3
        totals = playfair.keyword_costs(self.text, words) + key_costs
        keywords: dict[str, str] = {}  # the commonest word that gives each square
        numbers = []
        for number in np.argsort(totals, kind="stable")[:_KEYWORDS]:
            word = self.spell(words[number][: np.argmin(np.append(words[number], -1) >= 0)])
            if np.isfinite(totals[number]) and word and keyed(word, self.alphabet) not in keywords:
                keywords[keyed(word, self.alphabet)] = word
                numbers.append(number)
        squares = np.array([letter_numbers(square, self.alphabet) for square in keywords])
        return self.judged(squares, key_costs[numbers], "keywords", keywords) if keywords else []

    def by_annealing(self, square: Ints) -> list[Candidate]:
        """The square beside all that differ from it by one swap, which show how sure each cell is."""
        squares = np.tile(square, (1 + math.comb(self.size, 2), 1))
        for row, (one, other) in enumerate(combinations(range(self.size), 2), 1):
            squares[row, [one, other]] = square[[other, one]]
        costs = playfair.keyword_costs(self.text, squares)
        costs[0] = -np.inf
        near = np.argsort(costs, kind="stable")[:_KEYWORDS]
        return self.judged(squares[near], np.full(len(near), math.lgamma(self.size)), "anneal", {})

    def judged(self, squares: Ints, key_costs: Floats, method: str, keywords: dict[str, str]) -> list[Candidate]:
        plain = np.array([moved_pairs(square, self.letters, -1) for square in squares])
        honoured = ((self.code[plain] == self.known) | (self.known == UNKNOWN)).all(1)
        if not honoured.any():
            return []
        squares, plain = squares[honoured], plain[honoured]
        fillers = np.array([find_fillers(row, self._filler) for row in plain])

        def make(cells: Ints) -> Playfair:
            square = np.argsort(cells)
            return Playfair(keyword=keywords.get(self.spell(square)) or self._keyword(square), alphabet=self.alphabet)

        weights = np.bincount(np.append(plain[0], self.letters), minlength=self.size)
        codes, costs = np.where(fillers, SILENT, self.code[plain]), key_costs[honoured] + _FILLER * fillers.sum(1)
        return self.candidates(
            "playfair", method, np.argsort(squares), codes, costs, make, list(self.alphabet), weights
        )

    def _keyword(self, square: Ints) -> str:
        """The shortest keyword of any square that is this one with its rows and columns turned round."""
        grid = square.reshape(self.text.side, -1)
        turned = (np.roll(grid, turns, (0, 1)).ravel() for turns in np.ndindex(grid.shape))
        return min((shortest_keyword(self.spell(one), self.alphabet) for one in turned), key=len) or self.alphabet[0]


def _rounds(problem: _PlayfairProblem) -> Search:
    job, found = problem.job, problem.by_keywords()
    yield Round(found, bool(found) and is_convincing(found[0]) and is_promising(found[0]), 25)
    for number in count():
        searching, before = job.budget.part(0.02), found[0].sample if found else None
        randoms = [job.random(number, run) for run in range(_RUNS)]
        with closing(
            ordered_map(job.executor, partial(_run, problem.text, searching), randoms, job.executor.width)
        ) as runs:
            ends = [problem.by_annealing(square) for _, square in runs]
        found = best_first([*found, *(one for some in ends for one in some)])[: 4 * job.options.wanted]
        again = bool(found) and is_promising(found[0]) and found[0].sample == before
        settled = again or (bool(found) and is_convincing(found[0]) and is_promising(found[0]))
        yield Round(found, settled, _RUNS * _MOVES * problem.text.letters.size / 1_000_000)
        if searching.spent:
            return


def _run(text: playfair.Text, budget: Budget, random: np.random.Generator) -> tuple[float, Ints]:
    return playfair.anneal_square(text, _MOVES, random, budget)
