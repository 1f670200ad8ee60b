"""Everything worth trying: each reading of the text, in each language, as each family; and how worthwhile it is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.names import FIXED_CIPHERS, KEYWORD_CIPHERS
from uncipher.core.errors import InputError
from uncipher.lm.model import Model
from uncipher.solver.by_alphabets import by_quagmire, likely_schemes
from uncipher.solver.by_annealing import by_annealing
from uncipher.solver.by_beam import by_beam
from uncipher.solver.by_keyword import by_keyword, by_trial
from uncipher.solver.by_proof import by_proof
from uncipher.solver.candidate import Candidate, Scheme, Search
from uncipher.solver.cribs import resolve
from uncipher.solver.job import Job
from uncipher.solver.options import EXACT, LEARNING
from uncipher.solver.placing import placing
from uncipher.solver.ring import Ring
from uncipher.text.ciphertext import Ciphertext
from uncipher.text.languages import languages
from uncipher.text.reading import without_strays


class Family(NamedTuple):
    """An attempt's turn comes when its effort times its handicap is the least of all."""

    handicap: float
    first_effort: float  # what it is charged before it starts, in nominal milliseconds
    foreign: float  # times the handicap, in any language but the first
    checked_by: tuple[str, ...] = ()  # families that get a look even if this one's reading is flawless


FAMILIES = {
    "fixed": Family(0.1, 1, 500, ("simple",)),
    "simple": Family(1, 4, 15, ("fixed",)),
    "keyword": Family(1.1, 4, 20),
    "homophonic": Family(1, 10, 40, ("fixed", "simple")),
    "quagmire": Family(0.3, 50, 80, ("keyword",)),
    "periodic": Family(3, 20, 40, ("keyword", "quagmire")),
    "simple with a space": Family(3, 6, 25),
    "homophonic with spaces": Family(12, 10, 15, ("simple with a space",)),
}
UNLIKELY_READING = 25.0  # times the handicap
AGAINST_STATISTICS = 25.0
ACCENTED = 8.0  # unless the cipher is simple; the model without accents would nearly solve it
# Nats against each language but the first, and each reading but the likeliest: a judgement, as FAMILY_COST is.
FOREIGN_COST, UNLIKELY_COST, EXTRA_SYMBOL_COST = 5.0, 2.0, 5.0
_CLEAR_PERIOD = 12.0  # nats
_UNEVEN = 1.55  # English under one alphabet has 1.7; under a keyword of five letters, 1.15
_IN_RING = 0.75  # the share of the letters that an alphabet must have
_RING_FAMILIES = ("fixed", "keyword", "quagmire")


class _Lead(NamedTuple):
    family: str
    job: Job
    start: Callable[[Job], Search]
    handicap: float  # from the text's statistics


@dataclass(eq=False)
class Attempt:
    family: str
    reading: Ciphertext
    model: Model
    foreign: bool  # not the first language to try
    unlikely: bool  # nor the likeliest reading
    handicap: float
    prior_cost: float  # nats
    start: Callable[[], Search]
    search: Search | None = None
    rounds: int = 0
    effort: float = 0.0
    settled: bool = False
    finished: bool = False
    error: InputError | None = None
    candidates: list[Candidate] = field(default_factory=list)

    @property
    def evidence(self) -> float:
        return self.candidates[0].evidence if self.candidates else -np.inf


def attempts(base: Job, foreign: bool, likely: list[Ciphertext]) -> list[Attempt]:
    """For the reading and the model that `base` has."""
    found, unlikely = [], base.ciphertext not in likely
    prior_cost = FOREIGN_COST * foreign + UNLIKELY_COST * unlikely
    if likely[0].format == "letters":  # capitals and punctuation, as symbols, would flatter a reading against chance
        prior_cost += EXTRA_SYMBOL_COST * max(len(base.ciphertext.symbols) - len(likely[0].symbols), 0) * unlikely
    for family, job, start, handicap in _families(replace(base, rough=foreign)):
        handicap *= FAMILIES[family].handicap * (FAMILIES[family].foreign if foreign else 1)
        handicap *= UNLIKELY_READING if unlikely else 1
        handicap *= ACCENTED if base.model.accented and family not in ("simple", *_RING_FAMILIES) else 1
        begin = partial(_begin, job, start, family)
        found.append(Attempt(family, base.ciphertext, base.model, foreign, unlikely, handicap, prior_cost, begin))
    return found


def _begin(job: Job, start: Callable[[Job], Search], family: str) -> Search:
    by_symbol = family not in (*_RING_FAMILIES, "periodic")
    return placing(replace(job, known=resolve(job.options.cribs, job.ciphertext, job.model.alphabet, by_symbol)), start)


def _families(base: Job) -> list[_Lead]:
    spaced = "spaced" in base.model.units and base.ciphertext.word_breaks
    base = replace(base, unit="spaced" if spaced else "letters")
    leads: list[_Lead] = []
    period_evidence = 0.0
    for alphabet in _rings(base):
        job = replace(base, ciphertext=base.ciphertext.only(alphabet))
        leads += _keyword_leads(job, alphabet)
        if {"quagmire", "periodic"} & set(base.options.ciphers):
            name = "periods", id(job.ciphertext.pieces), alphabet
            if name not in base.shared:
                base.shared[name] = likely_schemes(Ring(job, alphabet), "periodic")
            schemes, period_evidence = base.shared[name]
            leads += _mixed_leads(job, alphabet, schemes, period_evidence)
    return [*leads, *_table_leads(base, AGAINST_STATISTICS if period_evidence > _CLEAR_PERIOD else 1)]


def _keyword_leads(job: Job, alphabet: str) -> Iterator[_Lead]:
    ciphers = set(job.options.ciphers)
    if ciphers & set(FIXED_CIPHERS):
        yield _Lead("fixed", job, partial(_on_ring, by_trial, alphabet), 1)
    if ciphers & set(KEYWORD_CIPHERS):
        one_alphabet = job.options.cipher == "auto" and _unevenness(job.ciphertext) > _UNEVEN
        yield _Lead("keyword", job, partial(_on_ring, by_keyword, alphabet), AGAINST_STATISTICS if one_alphabet else 1)


def _mixed_leads(job: Job, alphabet: str, schemes: list[Scheme], period_evidence: float) -> Iterator[_Lead]:
    chosen = job.options.cipher != "auto"
    if not chosen and period_evidence < -3 * _CLEAR_PERIOD:
        return
    handicap = 1 if chosen or period_evidence > 0 else AGAINST_STATISTICS
    if "quagmire" in job.options.ciphers:
        yield _Lead("quagmire", job, partial(_on_ring, by_quagmire, alphabet), handicap)
    for rank, scheme in enumerate(schemes if "periodic" in job.options.ciphers else [], 1):
        yield _Lead("periodic", job, partial(by_annealing, cipher="periodic", scheme=scheme), handicap * rank)


def _table_leads(base: Job, handicap: float) -> Iterator[_Lead]:
    options, reading, model = base.options, base.ciphertext, base.model
    job = replace(base, ciphertext=without_strays(reading, model.alphabet.letters))
    simple, homophonic = by_beam, by_beam if options.method == "beam" or options.tuned_beam else by_annealing
    if options.method in LEARNING:
        from uncipher.solver.by_learning import by_learning  # SciPy is slow to import

        simple = homophonic = by_learning
    if options.method in EXACT:
        simple = by_proof
    space_is_symbol = reading.format == "characters"
    may_have_spaces = (
        "spaced" in model.units
        and not reading.word_breaks
        and (space_is_symbol or not (options.tuned_beam or options.method in EXACT))
    )
    for cipher, search, with_spaces in (
        ("simple", simple, "simple with a space"),
        ("homophonic", homophonic, "homophonic with spaces"),
    ):
        start = partial(search, cipher=cipher)
        if cipher in options.ciphers and not space_is_symbol:
            yield _Lead(cipher, job, start, handicap)
        if cipher in options.ciphers and may_have_spaces:
            yield _Lead(with_spaces, replace(job, unit="spaced"), start, handicap)
    # A few of the language's own accented letters may be symbols after all.
    strays = set(reading.symbols) - set(job.ciphertext.symbols)
    if "simple" in options.ciphers and model.lang in languages() and strays & set(languages()[model.lang].accents):
        yield _Lead("simple", base, partial(simple, cipher="simple"), handicap)


def _unevenness(reading: Ciphertext) -> float:
    """The index of coincidence, as a multiple of that of 26 random letters; nought if the text is too short to say."""
    return 26 * reading.coincidence if reading.counts.sum() >= 80 else 0.0


def _on_ring(start: Callable[[Ring], Search], alphabet: str, job: Job) -> Search:
    return start(Ring(job, alphabet))


def _rings(job: Job) -> list[str]:
    """The alphabets that the text could have been enciphered on."""
    reading, model = job.ciphertext, job.model
    if reading.format != "letters":
        return []
    symbols, own = set(reading.symbols), model.alphabet.letters
    language = languages().get(model.lang)
    usual = language.letters if language and model.bundled else own
    if job.options.alphabet or own == usual:
        ring = job.options.alphabet or own
        inside = np.array([symbol in ring for symbol in reading.symbols] + [True, True])
        rings = [ring] * bool(inside[reading.codes[:10_000]].mean() >= _IN_RING and inside.sum() > 2)
    else:
        rings = [own] * (symbols <= set(own) and not symbols <= set(usual))
    for ring in language.rings if language and not job.options.alphabet else []:
        extended = not set(ring) <= set(usual)
        if symbols <= set(ring) and extended == (own != usual) == (not symbols <= set(usual)):
            rings.append(ring)
    return rings
