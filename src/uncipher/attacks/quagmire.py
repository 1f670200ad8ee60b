"""The Quagmires: the period from repeats within columns, then annealing of the keyed alphabets."""

import math
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from uncipher.attacks.alphabets import on_each_alphabet
from uncipher.attacks.periodic import period_odds
from uncipher.attacks.slips import follow_slips, slip_cost, with_later_slips
from uncipher.attacks.tableau_problem import Scheme, TableauProblem
from uncipher.ciphers.families.quagmire import Quagmire, slide_tableau
from uncipher.ciphers.keywords import shortest_keyword
from uncipher.ciphers.stage import Cipher
from uncipher.core.arrays import Ints
from uncipher.core.budget import Budget
from uncipher.core.parallel import ordered_map
from uncipher.lm.lexicon import common_words
from uncipher.lm.model import Model
from uncipher.lm.score.tables import conditionals
from uncipher.search.periodic import quagmire
from uncipher.solver.attack import Lead, Round, Search
from uncipher.solver.candidate import Candidate, best_first, is_clean, is_promising, permutation_cost
from uncipher.solver.job import Job

_FOR_A_PERIOD = 4.6  # the log odds if the text shows a period, since the quicker attack on keywords has its look first
_ROWS = 45  # that the annealer looks at
# Each round's runs; the last round is repeated.
_ROUNDS = (
    ("I", "II", "III"),
    ("IV, listed", "III", "III, listed", "IV"),
    ("IV, listed", "IV, blind", "III, listed", "III", "I", "II"),
    ("IV, listed", "IV", "III, listed", "III", "IV, blind", "II"),
    ("IV", "IV, blind", "III", "III", "IV", "IV, blind", "III", "II"),
)


class QuagmireAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        for own, alphabet in on_each_alphabet(job):
            if (odds := period_odds(job, alphabet, _FOR_A_PERIOD)) is not None:
                yield Lead("quagmire", ("quagmire",), own, partial(_rounds, alphabet), 50, odds)


class _Run(NamedTuple):
    scheme: Scheme
    recipe: str
    text: quagmire.Slides
    words: Ints
    random: np.random.Generator


def _rounds(alphabet: str, job: Job) -> Search:
    problem = TableauProblem(job, alphabet)
    schemes = [Scheme("quagmire", "", period) for period in problem.columns.likely_periods(job.options.period)]
    texts = {scheme: _slides(problem, scheme) for scheme in schemes}
    found: list[Candidate] = []
    lowest: dict[tuple[Scheme, str], float] = {}
    for number in count():
        runs: list[_Run] = []
        for rank, (scheme, text) in enumerate(texts.items(), 1):
            turn, waiting = divmod(number + 1, rank)  # the likeliest period has every round, the next every second
            for recipe in () if waiting else _ROUNDS[min(turn, len(_ROUNDS)) - 1]:
                words = _words(problem, turn - 2) if "listed" in recipe else np.zeros((0, 2), np.int64)
                runs.append(_Run(scheme, recipe, text, words, job.random(number, len(runs))))
        searching, sure = job.budget.part(reserve=0.01), False
        with closing(
            ordered_map(job.executor, partial(_run, job.model, searching), runs, job.executor.width + 1)
        ) as ends:
            for run, (cost, orders) in zip(runs, ends, strict=True):
                if cost < lowest.get((run.scheme, run.recipe), math.inf) or not found:
                    lowest[run.scheme, run.recipe] = cost
                    found = best_first(found + _candidates(problem, run.scheme, orders))
                    found = found[: 4 * job.options.wanted]
                    if sure := bool(found) and is_clean(found[0]) and is_promising(found[0]):
                        break
            ran_out = searching.spent
            searching.stop()
        effort = sum(phase.moves for run in runs for phase in quagmire.RECIPES[run.recipe]) / 700
        yield Round(found, sure or (number >= len(_ROUNDS) and bool(found) and is_promising(found[0])), effort)
        if ran_out:
            return


def _slides(problem: TableauProblem, scheme: Scheme) -> quagmire.Slides:
    length = _ROWS * max(scheme.period.length, 8)
    return quagmire.slides(
        problem.letters[:length], problem.columns.column(scheme.period)[:length], problem.known[:length], problem.code
    )


def _words(problem: TableauProblem, part: int) -> Ints:
    """One run's share of the language's words, in the alphabet's letters."""
    model = problem.job.model
    if "words" not in model.units:
        return np.zeros((0, 2), np.int64)
    letter = np.array([problem.alphabet.find(letter) for letter in model.alphabet.letters] + [-1])
    return letter[common_words(model)[part * quagmire.WORDS_A_RUN :][: quagmire.WORDS_A_RUN]]


def _run(model: Model, budget: Budget, run: _Run) -> tuple[float, Ints]:
    table = model.once("blurred", lambda: quagmire.blurred(conditionals(model, "letters", quagmire.ORDER)))
    return quagmire.anneal_alphabets(run.text, run.recipe, table, run.words, run.random, budget)


def _candidates(problem: TableauProblem, scheme: Scheme, orders: Ints) -> list[Candidate]:
    """Choose the slides again with the full model, and name the simplest form that has these alphabets."""
    table = slide_tableau(*orders)
    plain, cipher = (_keyword(problem, order) for order in orders)
    form = "I" if not cipher else "II" if not plain else "III" if plain == cipher else "IV"
    keywords = {"plain_keyword": plain, "cipher_keyword": cipher if form != "III" else ""}
    key_cost = scheme.period.length * math.log(problem.size) + math.log(scheme.period.length)
    key_cost += sum(permutation_cost(problem.size, len(word)) + 2 for word in keywords.values() if word)

    def search(scheme: Scheme) -> list[Candidate]:
        keys = problem.search(scheme, table, 100)
        key_costs = np.full(len(keys), key_cost + slip_cost(scheme.period, len(problem.letters)))
        make = partial(_key, problem, scheme._replace(form=form), table, orders[0], keywords)
        return problem.best_keys(scheme, table, keys, key_costs, make, "anneal")

    return follow_slips(problem, scheme, search(scheme), search)


def _keyword(problem: TableauProblem, order: Ints) -> str:
    """The shortest keyword of any rotation, since the slides make up for that."""
    return min(
        (shortest_keyword(problem.spell(np.roll(order, -turn)), problem.alphabet) for turn in range(problem.size)),
        key=len,
    )


def _key(
    problem: TableauProblem, scheme: Scheme, table: Ints, plain_order: Ints, keywords: dict[str, str], slides: Ints
) -> Cipher:
    """Any plain letter may have the keyword under it. Take the one that gives a word, else the usual."""
    words = np.argsort(table, axis=1)[slides].T
    costs = problem.word_costs(words)
    costs[[0, plain_order[0]]] -= [3, 2]
    under = int(costs.argmin())
    fields = {
        "keyword": problem.spell(words[under]),
        "under": problem.alphabet[under],
        **keywords,
        **scheme.period.fields(),
    }
    return with_later_slips(problem, Quagmire(form=scheme.form, alphabet=problem.alphabet, **fields))
