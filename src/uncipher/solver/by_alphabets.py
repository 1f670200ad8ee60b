"""Periodic ciphers with mixed alphabets: the period from repeats within columns, then annealing."""

import math
from contextlib import closing
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.keywords import shortest_keyword
from uncipher.ciphers.names import MAX_PERIOD
from uncipher.ciphers.tableau import slide_tableau
from uncipher.core.arrays import Ints
from uncipher.core.budget import Budget
from uncipher.core.parallel import ordered_map
from uncipher.lm.lexicon import common_words
from uncipher.lm.model import Model
from uncipher.lm.score.tables import conditionals
from uncipher.search.periodic import quagmire
from uncipher.solver.by_keyword import column_counts
from uncipher.solver.candidate import Candidate, Round, Scheme, Search, permutation_cost
from uncipher.solver.ring import Ring
from uncipher.solver.verdict import is_clean, is_promising

_FEWEST_ROWS = 5
_CLOSE = 6.0  # nats within which a period is worth trying
_MOST_PERIODS = 4
_ROWS = 45  # that the annealer looks at
# Each round's runs; the last round is repeated.
_ROUNDS = (
    ("I", "II", "III"),
    ("IV, listed", "III", "III, listed", "IV"),
    ("IV, listed", "IV, blind", "III, listed", "III", "I", "II"),
    ("IV, listed", "IV", "III, listed", "III", "IV, blind", "II"),
    ("IV", "IV, blind", "III", "III", "IV", "IV, blind", "III", "II"),
)


def likely_schemes(ring: Ring, cipher: str) -> tuple[list[Scheme], float]:
    """The likeliest periods, and the evidence for the first of them against a period of one.

    Each column's letters are drawn from frequencies of its own, under a prior as uneven as a language.
    """
    log_factorial = np.append(0, np.cumsum(np.log(np.arange(1, len(ring.letters) + ring.size + 1))))
    longest = max(min(MAX_PERIOD, len(ring.letters) // _FEWEST_ROWS), 2)
    costs = {}
    for steps, restart in ring.steppings:
        for period in range(1, longest + 1):
            counts = column_counts(ring, scheme := Scheme(cipher, "", period, steps, restart)).astype(np.int64)
            columns = log_factorial[counts.sum(1) + ring.size - 1] - log_factorial[ring.size - 1]
            costs[scheme] = columns.sum() - log_factorial[counts].sum() + math.log(period) + 2 * (steps != "letters")
    ranked = sorted((scheme for scheme in costs if scheme.period > 1), key=costs.__getitem__)
    close = [scheme for scheme in ranked if costs[scheme] < costs[ranked[0]] + _CLOSE]
    return close[:_MOST_PERIODS], float(costs[Scheme(cipher)] - costs[ranked[0]])


class _Run(NamedTuple):
    scheme: Scheme
    recipe: str
    text: quagmire.Slides
    words: Ints
    random: np.random.Generator


def by_quagmire(ring: Ring) -> Search:
    job = ring.job
    texts = {scheme: _slides(ring, scheme) for scheme in likely_schemes(ring, "quagmire")[0]}
    found: list[Candidate] = []
    lowest: dict[tuple[Scheme, str], float] = {}
    for number in count():
        runs: list[_Run] = []
        for rank, (scheme, text) in enumerate(texts.items(), 1):
            turn, waiting = divmod(number + 1, rank)  # the likeliest period has every round, the next every second
            for recipe in () if waiting else _ROUNDS[min(turn, len(_ROUNDS)) - 1]:
                words = _words(ring, turn - 2) if "listed" in recipe else np.zeros((0, 2), np.int64)
                runs.append(_Run(scheme, recipe, text, words, job.random(number, len(runs))))
        searching, sure = job.budget.part(reserve=0.01), False
        with closing(
            ordered_map(job.executor, partial(_run, job.model, searching), runs, job.executor.width + 1)
        ) as ends:
            for run, (cost, orders) in zip(runs, ends, strict=True):
                if cost < lowest.get((run.scheme, run.recipe), math.inf) or not found:
                    lowest[run.scheme, run.recipe] = cost
                    found = sorted(found + _candidates(ring, run.scheme, orders), key=lambda one: -one.evidence)
                    found = found[: 4 * job.options.readings]
                    if sure := bool(found) and is_clean(found[0]) and is_promising(found[0]):
                        break
            ran_out = searching.spent
            searching.stop()
        effort = sum(phase.moves for run in runs for phase in quagmire.RECIPES[run.recipe]) / 700
        yield Round(found, sure or (number >= len(_ROUNDS) and bool(found) and is_promising(found[0])), effort)
        if ran_out:
            return


def _slides(ring: Ring, scheme: Scheme) -> quagmire.Slides:
    length = _ROWS * max(scheme.period, 8)
    return quagmire.slides(ring.letters[:length], ring.column(scheme)[:length], ring.known[:length], ring.code)


def _words(ring: Ring, part: int) -> Ints:
    """One run's share of the language's words, in the ring's letters."""
    model = ring.job.model
    if "words" not in model.units:
        return np.zeros((0, 2), np.int64)
    letter = np.array([ring.alphabet.find(letter) for letter in model.alphabet.letters] + [-1])
    return letter[common_words(model)[part * quagmire.WORDS_A_RUN :][: quagmire.WORDS_A_RUN]]


def _run(model: Model, budget: Budget, run: _Run) -> tuple[float, Ints]:
    table = model.once("blurred", lambda: quagmire.blurred(conditionals(model, "letters", quagmire.ORDER)))
    return quagmire.anneal_alphabets(run.text, run.recipe, table, run.words, run.random, budget)


def _candidates(ring: Ring, scheme: Scheme, orders: Ints) -> list[Candidate]:
    """Choose the slides again with the full model, and name the simplest form that has these alphabets."""
    table = slide_tableau(*orders)
    allowed = ring.allowed(scheme, table)
    if not allowed.any(1).all():
        return []
    plain, cipher = (_keyword(ring, order) for order in orders)
    form = "I" if not cipher else "II" if not plain else "III" if plain == cipher else "IV"
    keywords = {"plain_keyword": plain, "cipher_keyword": cipher if form != "III" else ""}
    key_cost = scheme.period * math.log(ring.size) + math.log(scheme.period)
    key_cost += sum(permutation_cost(ring.size, len(word)) + 2 for word in keywords.values() if word)
    keys = ring.search(scheme, table, allowed, 100)
    make = partial(_key, ring, scheme._replace(form=form), table, orders[0], keywords)
    return ring.candidates(scheme, table, keys, np.full(len(keys), key_cost), make, "anneal")


def _keyword(ring: Ring, order: Ints) -> str:
    """The shortest keyword of any rotation, since the slides make up for that."""
    return min(
        (shortest_keyword(ring.spell(np.roll(order, -turn)), ring.alphabet) for turn in range(ring.size)),
        key=len,
    )


def _key(ring: Ring, scheme: Scheme, table: Ints, plain_order: Ints, keywords: dict[str, str], slides: Ints) -> Key:
    """Any plain letter may have the keyword under it. Take the one that gives a word, else the usual."""
    words = np.argsort(table, axis=1)[slides].T
    costs = ring.word_costs(words)
    costs[[0, plain_order[0]]] -= [3, 2]
    under = int(costs.argmin())
    return ring.key(scheme, keyword=ring.spell(words[under]), under=ring.alphabet[under], **keywords)
