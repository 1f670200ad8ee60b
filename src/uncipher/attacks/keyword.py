"""The Vigenère family, by a beam search for each likely period."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from uncipher.attacks.alphabets import on_each_alphabet
from uncipher.attacks.slips import follow_slips, slip_cost, with_later_slips
from uncipher.attacks.tableau_problem import Scheme, TableauProblem
from uncipher.ciphers.names import MAX_PERIOD
from uncipher.ciphers.registry import FAMILIES, cipher_class
from uncipher.ciphers.stage import Cipher
from uncipher.ciphers.tableau import KeywordCipher
from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import MisfitError
from uncipher.lm.score.tables import conditionals
from uncipher.search.periodic.keyword_beam import periodic_search
from uncipher.solver.attack import AGAINST_STATISTICS, Lead, Round, Search
from uncipher.solver.candidate import Candidate, best_first, is_clean
from uncipher.solver.cribs import contradiction
from uncipher.solver.job import ROUGH_ORDER, Job
from uncipher.study.features import Period, period_cost

# Each round searches so many schemes, in order of their letter frequencies' fit, with a beam so wide.
ROUNDS = ((2, 100), (12, 200), (48, 400), (48, 3000), (200, 1000), (24, 30_000))
_SURE = 40.0  # nats by which letter frequencies alone can rule a scheme out
_LONG = 300  # letters; wider beams add nothing here
_FEWEST_ROWS = 2.5  # letters for each letter of the key
_UNEVEN = 1.55  # English under one alphabet has 1.7; under a keyword of five letters, 1.15


class KeywordAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        families = tuple(name for name in job.families if FAMILIES[name].attack == FAMILIES["vigenere"].attack)
        for own, alphabet in on_each_alphabet(job):
            one_alphabet = not job.named and job.features.unevenness > _UNEVEN
            odds = AGAINST_STATISTICS if one_alphabet else 0.0
            yield Lead("keyword", families, own, partial(_start, families, alphabet), 4, odds)


def _family(name: str) -> type[KeywordCipher]:
    return cast(type[KeywordCipher], cipher_class(name))


def _start(families: tuple[str, ...], alphabet: str, job: Job) -> Search:
    problem, tables = TableauProblem(job, alphabet), {}
    for name in families:
        try:
            tables[name] = _family(name).tableau(len(alphabet))[:: _family(name).letters_a_row]
        except MisfitError:
            if job.named:
                raise
    schemes = [scheme for name in tables for scheme in _schemes(problem, name)]
    if job.known.pins:
        schemes = [scheme for scheme in schemes if problem.allowed(scheme, tables[scheme.family]).any(1).all()]
    if not schemes:
        raise contradiction((pin.crib for pin in job.known.pins), "no keyword fits")
    return _rounds(problem, schemes, tables)


def _schemes(problem: TableauProblem, family: str) -> list[Scheme]:
    job = problem.job
    # With a period of one, Vigenère and Beaufort are affine ciphers.
    shortest = 2 if family in ("vigenere", "beaufort") and not job.named else 1
    longest = max(min(MAX_PERIOD, int(len(problem.letters) / _FEWEST_ROWS)), 1)
    lengths = [job.options.period] if job.options.period else range(shortest, longest + 1)
    forms: tuple[str, ...] = ("",)  # a variant Vigenère is a standard one under the opposite key
    steppings = problem.columns.steppings
    if family == "autokey":
        forms, steppings = _family(family).forms, [stepping for stepping in steppings if stepping[0] == "letters"]
    return [Scheme(family, form, Period(length, *one)) for form in forms for one in steppings for length in lengths]


def _rounds(problem: TableauProblem, schemes: list[Scheme], tables: dict[str, Ints]) -> Search:
    job, length = problem.job, len(problem.letters)
    costs = _frequency_costs(problem, schemes, tables)
    ranked = [schemes[i] for i in np.argsort(costs, kind="stable") if costs[i] < costs.min() + _SURE]
    found: dict[Scheme, list[Candidate]] = {}
    widest: dict[Scheme, int] = {}
    previous, followed = "", set()
    for most, width in ROUNDS if length < _LONG else ROUNDS[:3]:
        effort = 2.0
        for scheme in ranked[: max(most * 100 // max(length, 100), 2)]:
            if widest.get(scheme, 0) < width and not (found and job.budget.part(width / 1e6).spent):
                found[scheme], widest[scheme] = _search(problem, tables, width, scheme), width
                effort += 1 + width * min(length, 40 * scheme.period.length) / 20_000
        scheme = max(found, key=lambda scheme: found[scheme][0].evidence)
        if scheme.family != "autokey" and found[scheme][0].sample not in followed:
            followed.add(found[scheme][0].sample)
            found[scheme] = follow_slips(problem, scheme, found[scheme], partial(_search, problem, tables, 100))
        candidates = best_first(one for some in found.values() for one in some)
        lead = candidates[0]
        sure = lead.evidence > _SURE / 2 and (is_clean(lead) or lead.sample == previous)
        previous = lead.sample
        yield Round(candidates[: 4 * job.options.wanted], sure or width >= 3000 or len(ranked) == 1, effort)


def _frequency_costs(problem: TableauProblem, schemes: list[Scheme], tables: dict[str, Ints]) -> Floats:
    """Each scheme's cost by letter frequencies alone, summed over all its keys."""
    letter_costs, costs = problem.letter_costs(), np.zeros(len(schemes))
    for family, table in tables.items():
        own = [i for i, scheme in enumerate(schemes) if scheme.family == family]
        if not own:
            continue
        periods = np.array([schemes[i].period.length for i in own])
        counts = np.vstack([problem.counts(schemes[i]) for i in own]).astype(np.float32)
        # A matrix product of this size would wake BLAS's threads, which can take longer than the whole search.
        by_row = np.einsum("cs,rs->cr", counts, letter_costs[table].astype(np.float32))
        least = by_row.min(1)
        by_column = least - np.log(np.exp(least[:, None] - by_row).mean(1))
        costs[own] = np.add.reduceat(by_column, np.cumsum(periods) - periods) + np.log(periods) + FAMILIES[family].cost
    return costs


def _search(problem: TableauProblem, tables: dict[str, Ints], width: int, scheme: Scheme) -> list[Candidate]:
    table = tables[scheme.family]
    keys = problem.search(scheme, table, width)
    if _family(scheme.family).letters_a_row > 1:
        key_costs = np.full(len(keys), scheme.period.length * math.log(len(table)))
    else:
        key_costs = problem.word_costs(keys)
    key_costs += 1 + period_cost(scheme.period) + slip_cost(scheme.period, len(problem.letters))
    return problem.best_keys(scheme, table, keys, key_costs, partial(_key, problem, scheme), "beam")


def _key(problem: TableauProblem, scheme: Scheme, word: Ints) -> Cipher:
    """The key as people would write it: the shortest keyword, and the one most like a word."""
    family = _family(scheme.family)
    if scheme.family == "autokey":
        fields: dict[str, Any] = {"form": scheme.form, "restart": scheme.period.restart}
        return family(keyword=problem.spell(word), alphabet=problem.alphabet, **fields)
    sizes = (size for size in range(1, len(word) + 1) if len(word) % size == 0)
    word = word[: next(size for size in sizes if (word == np.resize(word[:size], len(word))).all())]
    fields = scheme.period.fields()
    if family.letters_a_row == 2:  # two letters give each alphabet, so choose those that spell something
        pairs = np.column_stack([2 * word, 2 * word + 1])
        table = conditionals(problem.job.model, problem.job.unit, ROUGH_ORDER)
        picks = periodic_search(problem.code[pairs], np.arange(len(word)), np.ones(pairs.shape, bool), table, 256)[0]
        words = 2 * word + picks
        word = words[problem.word_costs(words).argmin()]
    if "variant" in family.forms:
        standard, variant = problem.word_costs(np.array([word, -word % problem.size]))
        if variant + 3 < standard:
            fields["form"], word = "variant", -word % problem.size
    return with_later_slips(problem, family(keyword=problem.spell(word), alphabet=problem.alphabet, **fields))
