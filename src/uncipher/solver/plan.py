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
from uncipher.solver.candidate import Candidate, Search
from uncipher.solver.cribs import resolve
from uncipher.solver.job import Job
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
FOREIGN_COST, UNLIKELY_COST = 5.0, 2.0
_CLEAR_PERIOD = 12.0  # nats
_UNEVEN = 1.55  # English under one alphabet has 1.7; under a keyword of five letters, 1.15
_IN_RING = 0.75  # the share of the letters that an alphabet must have
_RING_FAMILIES = ("fixed", "keyword", "quagmire")


@dataclass(eq=False)
class Attempt:
    family: str
    reading: Ciphertext
    model: Model
    foreign: bool  # not the first language to try
    unlikely: bool  # nor the likeliest reading
    handicap: float
    start: Callable[[], Search]
    search: Search | None = None
    rounds: int = 0
    effort: float = 0.0
    settled: bool = False
    finished: bool = False
    error: InputError | None = None
    candidates: list[Candidate] = field(default_factory=list)

    @property
    def accented(self) -> bool:
        return _is_accented(self.model)

    @property
    def prior_cost(self) -> float:
        return FOREIGN_COST * self.foreign + UNLIKELY_COST * self.unlikely

    @property
    def evidence(self) -> float:
        return self.candidates[0].evidence if self.candidates else -np.inf


def _is_accented(model: Model) -> bool:
    return model.bundled and model.name != model.lang


def attempts(base: Job, foreign: bool, unlikely: bool) -> list[Attempt]:
    """For the reading and the model that `base` has."""
    found = []
    for family, job, start, handicap in _families(replace(base, rough=foreign)):
        handicap *= FAMILIES[family].handicap * (FAMILIES[family].foreign if foreign else 1)
        handicap *= UNLIKELY_READING if unlikely else 1
        handicap *= ACCENTED if _is_accented(base.model) and family not in ("simple", *_RING_FAMILIES) else 1
        begin = partial(_begin, job, start, family)
        found.append(Attempt(family, base.ciphertext, base.model, foreign, unlikely, handicap, begin))
    return found


def _begin(job: Job, start: Callable[[Job], Search], family: str) -> Search:
    by_symbol = family not in (*_RING_FAMILIES, "periodic")
    return placing(replace(job, known=resolve(job.options.cribs, job.ciphertext, job.model.alphabet, by_symbol)), start)


def _families(base: Job) -> Iterator[tuple[str, Job, Callable[[Job], Search], float]]:
    options, reading, model = base.options, base.ciphertext, base.model
    ciphers, chosen = options.ciphers, options.cipher != "auto"
    unit = "spaced" if "spaced" in model.units and reading.word_breaks else "letters"
    base = replace(base, unit=unit)
    period_evidence, unevenness = 0.0, _unevenness(reading) if not chosen else 0.0
    for alphabet in _rings(base):
        job = replace(base, ciphertext=reading.only(alphabet))
        if set(ciphers) & set(FIXED_CIPHERS):
            yield "fixed", job, partial(_on_ring, by_trial, alphabet), 1
        if set(ciphers) & set(KEYWORD_CIPHERS):
            yield (
                "keyword",
                job,
                partial(_on_ring, by_keyword, alphabet),
                AGAINST_STATISTICS if unevenness > _UNEVEN else 1,
            )
        if "quagmire" in ciphers or "periodic" in ciphers:
            name = "periods", id(reading.pieces), alphabet
            if name not in base.shared:
                base.shared[name] = likely_schemes(Ring(job, alphabet), "periodic")
            schemes, period_evidence = base.shared[name]
            handicap = 1 if chosen or period_evidence > 0 else AGAINST_STATISTICS
            if not chosen and period_evidence < -3 * _CLEAR_PERIOD:
                continue
            if "quagmire" in ciphers:
                yield "quagmire", job, partial(_on_ring, by_quagmire, alphabet), handicap
            for rank, scheme in enumerate(schemes if "periodic" in ciphers else [], 1):
                yield (
                    "periodic",
                    job,
                    partial(by_annealing, cipher="periodic", scheme=scheme),
                    handicap * rank,
                )
    job = replace(base, ciphertext=without_strays(reading, model.alphabet.letters))
    handicap = AGAINST_STATISTICS if period_evidence > _CLEAR_PERIOD else 1
    homophonic = by_beam if options.method == "beam" or options.tuned_beam else by_annealing
    for cipher, start, with_space in (
        ("simple", by_beam, "simple with a space"),
        ("homophonic", homophonic, "homophonic with spaces"),
    ):
        if cipher not in ciphers:
            continue
        if reading.format != "characters":
            yield cipher, job, partial(start, cipher=cipher), handicap
        if (
            not reading.word_breaks
            and "spaced" in model.units
            and (not options.tuned_beam or reading.format == "characters")
        ):
            yield with_space, replace(job, unit="spaced"), partial(start, cipher=cipher), handicap


def _unevenness(reading: Ciphertext) -> float:
    """The index of coincidence, as a multiple of that of 26 random letters; nought if the text is too short to say."""
    counts = np.bincount(reading.codes[reading.codes >= 0])
    length = int(counts.sum())
    return 26 * float(counts @ (counts - 1)) / (length * (length - 1)) if length >= 80 else 0.0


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
