"""Simple and homophonic ciphers: which of the searches for a table to make, and with what odds."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from uncipher.attacks.alphabets import on_each_alphabet
from uncipher.attacks.annealing import by_annealing
from uncipher.attacks.beam import by_beam
from uncipher.attacks.exact import by_exact_search
from uncipher.attacks.periodic import CLEAR_PERIOD
from uncipher.attacks.table_problem import WITH_SPACES
from uncipher.core.errors import InputError
from uncipher.solver.attack import AGAINST_STATISTICS, Lead, Search
from uncipher.solver.job import Job
from uncipher.solver.options import EXACT, LEARNING
from uncipher.text.languages import languages
from uncipher.text.reading import without_strays

_FIRST_EFFORT = {"simple": 4, "homophonic": 10}
_SPACE_ODDS = {"simple": -2.5, "homophonic": -3.3}  # that a text with no word breaks has symbols for the space
_FEW_HOMOPHONES = 1.0  # the log odds that a homophonic search adds by also mending a simple key that is nearly right
_ACCENTS_ODDS = -2.8  # for a homophonic cipher, which the model without accents would nearly solve


class SubstitutionAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        options, whole, model = job.options, job.ciphertext, job.model
        letters = model.alphabet.letters
        own = job.features.once(("strays", letters, whole.word_breaks), lambda: without_strays(whole, letters))
        odds = AGAINST_STATISTICS if _has_period(job) else 0.0
        space_is_symbol = whole.format == "characters"
        may_have_spaces = space_is_symbol or not (options.tuned_beam or options.method in EXACT)
        for family in _families(job):
            start = partial(_search(job, family), family=family)
            lead = Lead(
                family, (family,), replace(job, ciphertext=own), start, _FIRST_EFFORT[family], odds, "everywhere"
            )
            if family == "homophonic" and model.accented:
                lead = lead._replace(log_odds=odds + _ACCENTS_ODDS)
            elif family == "homophonic" and len(own.symbols) <= len(letters):
                lead = lead._replace(log_odds=odds + _FEW_HOMOPHONES)
            if not space_is_symbol:
                yield _if_it_fits(lead, len(letters))
            if may_have_spaces and "spaced" in model.units and not whole.word_breaks:
                spaced = lead._replace(name=family + WITH_SPACES, job=replace(lead.job, unit="spaced"))
                yield _if_it_fits(spaced._replace(log_odds=lead.log_odds + _SPACE_ODDS[family]), len(letters) + 1)
            # A few of the language's own accented letters may be symbols after all.
            accents = languages()[model.lang].accents if model.lang in languages() else ""
            if family == "simple" and set(accents) & (set(whole.symbols) - set(own.symbols)):
                yield _if_it_fits(lead._replace(job=job), len(letters))


def _families(job: Job) -> list[str]:
    families: list[str] = [name for name in ("simple", "homophonic") if name in job.families]
    if (homophones := job.options.homophones) is None:
        return families
    if homophones > 1 and families == ["simple"]:
        raise InputError("a simple cipher has one symbol a letter; with homophones, the cipher is homophonic")
    return families[:1] if homophones == 1 else families[-1:]


def _search(job: Job, family: str) -> Callable[..., Search]:
    method = job.options.method
    if method in LEARNING:
        from uncipher.attacks.learning import by_learning  # SciPy is slow to import

        return by_learning
    if method in EXACT:
        return by_exact_search
    return by_beam if family == "simple" or method == "beam" or job.options.tuned_beam else by_annealing


def _has_period(job: Job) -> bool:
    """Whether the text's columns show that it is under several alphabets in turn."""
    if "periodic" not in job.families or job.ciphertext.format != "letters":
        return False
    for _, alphabet in on_each_alphabet(job):
        job.features.columns(alphabet)
    return job.features.period_evidence() > CLEAR_PERIOD


def _if_it_fits(lead: Lead, letters: int) -> Lead:
    """A simple cipher has no more symbols than there are letters, unless cribs give some of them other meanings."""
    if lead.families == ("simple",) and len(lead.job.ciphertext.symbols) > letters + len(lead.job.options.cribs):
        return lead._replace(log_odds=-math.inf)
    return lead
