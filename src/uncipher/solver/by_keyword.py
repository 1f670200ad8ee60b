"""Shift and affine ciphers, by trying every key; the Vigenère family, by a beam search for each likely period."""

import math
from functools import partial

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.names import FIXED_CIPHERS, FORMS, KEYWORD_CIPHERS, MAX_PERIOD
from uncipher.ciphers.tableau import multipliers, tableau
from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import MisfitError
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals
from uncipher.search.periodic.keyword_beam import periodic_search
from uncipher.solver.candidate import FAMILY_COST, Candidate, Round, Scheme, Search
from uncipher.solver.cribs import contradiction
from uncipher.solver.job import ROUGH_ORDER
from uncipher.solver.ring import Ring
from uncipher.solver.verdict import is_clean

# Each round searches so many schemes, in order of their letter frequencies' fit, with a beam so wide.
ROUNDS = ((2, 100), (12, 200), (48, 400), (48, 3000), (200, 1000), (24, 30_000))
_SURE = 40.0  # nats by which letter frequencies alone can rule a scheme out
_LONG = 300  # letters; wider beams add nothing here
_FEWEST_ROWS = 2.5  # letters for each letter of the key
_FIXED_LETTERS = 20_000  # keys times length
_KNOWN_KEY = 2.0  # nats for Atbash


def by_trial(ring: Ring) -> Search:
    size, ciphers = ring.size, [cipher for cipher in FIXED_CIPHERS if cipher in ring.job.options.ciphers]
    table = tableau("affine", "", size)[: None if "affine" in ciphers else size]
    rows = np.flatnonzero(ring.allowed(Scheme("affine"), table)[0])
    if not len(rows):
        raise contradiction((pin.crib for pin in ring.job.known.pins), f"no {ciphers[-1]} key fits")
    return _trial_rounds(ring, ciphers, table, rows)


def _trial_rounds(ring: Ring, ciphers: list[str], table: Ints, rows: Ints) -> Search:
    size = ring.size
    fit = _letter_costs(ring)[table[rows]] @ np.bincount(ring.letters, minlength=size)
    rows = rows[np.argsort(fit, kind="stable")][
        : max(_FIXED_LETTERS // len(ring.letters) // (1 + 9 * ring.job.rough), 3)
    ]
    rows = rows[np.sort(fit)[: len(rows)] < fit.min() + (math.inf if ring.job.options.top else _SURE)]
    key_costs = np.where(
        rows < size, math.log(size), math.log(len(table)) + FAMILY_COST["affine"] - FAMILY_COST["shift"]
    )
    key_costs[rows == len(table) - 1] -= (len(table) > size) * (math.log(len(table)) - _KNOWN_KEY)

    def make(key: Ints) -> Key:
        multiplier, shift = multipliers(size)[key[0] // size], int(key[0] % size)
        return ring.key(Scheme(ciphers[0] if multiplier == 1 else "affine"), multiplier=multiplier, shift=shift)

    candidates = ring.candidates(Scheme("shift"), table, rows[:, None], key_costs, make, "trial")
    for candidate in candidates:
        candidate.cipher = candidate.key().cipher
    yield Round(candidates, True, 1)


def _letter_costs(ring: Ring) -> Floats:
    return conditionals(ring.job.model, ring.job.unit, 1).cost[ring.code] / STEPS_PER_NAT


def by_keyword(ring: Ring) -> Search:
    options = ring.job.options
    ciphers = [c for c in KEYWORD_CIPHERS if c in options.ciphers and (c != "porta" or ring.size % 2 == 0)]
    if not ciphers:
        raise MisfitError(f"Porta needs an even number of letters; the alphabet has {ring.size}")
    longest = max(min(MAX_PERIOD, int(len(ring.letters) / _FEWEST_ROWS)), 1)
    schemes = [
        Scheme(cipher, form, period, steps, restart)
        for cipher in ciphers
        for form in (FORMS[cipher] if cipher == "autokey" else [""])
        for steps, restart in ring.steppings
        if cipher != "autokey" or steps == "letters"
        # With a period of one, Vigenère and Beaufort are affine ciphers.
        for period in range(1 + (options.cipher == "auto" and cipher in ("vigenere", "beaufort")), longest + 1)
    ]
    tables = {cipher: tableau(cipher, "", ring.size)[:: 2 if cipher == "porta" else 1] for cipher in ciphers}
    if ring.job.known.pins:
        schemes = [scheme for scheme in schemes if ring.allowed(scheme, tables[scheme.cipher]).any(1).all()]
    if not schemes:
        raise contradiction((pin.crib for pin in ring.job.known.pins), "no keyword fits")
    return _keyword_rounds(ring, schemes, tables)


def _keyword_rounds(ring: Ring, schemes: list[Scheme], tables: dict[str, Ints]) -> Search:
    job = ring.job
    costs = _frequency_costs(ring, schemes, tables)
    ranked = [schemes[i] for i in np.argsort(costs, kind="stable") if costs[i] < costs.min() + _SURE]
    found: dict[Scheme, list[Candidate]] = {}
    widest: dict[Scheme, int] = {}
    previous = ""
    for most, width in ROUNDS[: None if len(ring.letters) < _LONG else 3]:
        effort = 2.0
        for scheme in ranked[: max(most * 100 // max(len(ring.letters), 100), 2)]:
            if widest.get(scheme, 0) < width and not (found and job.budget.part(width / 1e6).spent):
                found[scheme], widest[scheme] = _search(ring, scheme, tables[scheme.cipher], width), width
                effort += 1 + width * min(len(ring.letters), 40 * scheme.period) / 20_000
        candidates = sorted((one for some in found.values() for one in some), key=lambda one: -one.evidence)
        lead = candidates[0]
        sure = lead.evidence > _SURE / 2 and (is_clean(lead) or lead.sample == previous)
        previous = lead.sample
        yield Round(candidates[: 4 * job.options.readings], sure or width >= 3000 or len(ranked) == 1, effort)


def _frequency_costs(ring: Ring, schemes: list[Scheme], tables: dict[str, Ints]) -> Floats:
    """Each scheme's cost by letter frequencies alone, summed over all its keys."""
    letter_costs, costs = _letter_costs(ring), np.zeros(len(schemes))
    for cipher, table in tables.items():
        own = [i for i, scheme in enumerate(schemes) if scheme.cipher == cipher]
        if not own:
            continue
        periods = np.array([schemes[i].period for i in own])
        counts = np.vstack([column_counts(ring, schemes[i]) for i in own])
        by_row = counts @ letter_costs[table].T.astype(np.float32)
        least = by_row.min(1)
        by_column = least - np.log(np.exp(least[:, None] - by_row).mean(1))
        costs[own] = np.add.reduceat(by_column, np.cumsum(periods) - periods) + np.log(periods) + FAMILY_COST[cipher]
    return costs


def column_counts(ring: Ring, scheme: Scheme) -> Floats:
    """How often each datum stands in each column."""
    name = (
        id(ring.job.ciphertext.pieces),
        ring.alphabet,
        len(ring.letters),
        scheme[1:] if scheme.cipher == "autokey" else scheme[2:],
    )
    if name not in ring.job.shared:
        kinds = ring.size * (1 + (scheme.cipher == "autokey"))
        cells = np.bincount(ring.column(scheme) * kinds + ring.data(scheme), minlength=scheme.period * kinds)
        ring.job.shared[name] = cells.reshape(-1, kinds).astype(np.float32)
    return ring.job.shared[name]


def _search(ring: Ring, scheme: Scheme, table: Ints, width: int) -> list[Candidate]:
    keys = ring.search(scheme, table, ring.allowed(scheme, table), width)
    if scheme.cipher == "porta":
        key_costs = np.full(len(keys), scheme.period * math.log(len(table)))
    else:
        key_costs = ring.word_costs(keys)
    key_costs += math.log(scheme.period) + 1 + 2 * (scheme.steps != "letters")
    return ring.candidates(scheme, table, keys, key_costs, partial(_key, ring, scheme), "beam")


def _key(ring: Ring, scheme: Scheme, word: Ints) -> Key:
    if scheme.cipher != "autokey":
        sizes = (size for size in range(1, len(word) + 1) if len(word) % size == 0)
        word = word[: next(size for size in sizes if (word == np.resize(word[:size], len(word))).all())]
    if scheme.cipher == "porta":  # two letters give each alphabet, so choose those that spell something
        pairs = np.column_stack([2 * word, 2 * word + 1])
        table = conditionals(ring.job.model, ring.job.unit, ROUGH_ORDER)
        picks = periodic_search(ring.code[pairs], np.arange(len(word)), np.ones(pairs.shape, bool), table, 256)[0]
        words = 2 * word + picks
        word = words[ring.word_costs(words).argmin()]
    if scheme.cipher == "vigenere":  # the variant is the same cipher under the opposite key
        standard, variant = ring.word_costs(np.array([word, -word % ring.size]))
        if variant + 3 < standard:
            scheme, word = scheme._replace(form="variant"), -word % ring.size
    return ring.key(scheme, keyword=ring.spell(word))
