"""A cipher that turns on an alphabet, as arrays; and the searches' keys for it, as Candidates."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.tableau import autokey_data, key_places, numbers
from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.lm.score.full_score import full_model, plaintext_costs
from uncipher.lm.score.tables import MOST_ORDER, conditionals
from uncipher.search.periodic.keyword_beam import periodic_search
from uncipher.search.substitution.channel import chance_cost
from uncipher.solver.candidate import FAMILY_COST, SAMPLE, Candidate, Scheme, posterior
from uncipher.solver.job import ROUGH_ORDER, Job
from uncipher.solver.layout import lay_out
from uncipher.text.ciphertext import CLEAR, SMUDGED

LONGEST = 2400  # letters that are looked at: 40 for each place of the longest period
_ROWS = 40
_RESCORED_LETTERS = 250  # keys times length, for each unit of the root of the width


class Ring:
    """Letters are numbered along `alphabet`, which need not be the model's."""

    def __init__(self, job: Job, alphabet: str) -> None:
        self.job, self.alphabet, self.size = job, alphabet, len(alphabet)
        ciphertext, own = job.ciphertext, job.model.alphabet
        self.code = np.array([own.codes.get(own.fold(letter)[:1], 0) % len(own) for letter in alphabet], np.int32)
        pinned = max((int(pin.places.max()) + 1 for pin in job.known.pins), default=0)
        codes = ciphertext.codes[: max(LONGEST, pinned)]
        enciphered = codes != CLEAR
        self.letters = numbers("".join(ciphertext.symbols), alphabet)[codes[enciphered]]
        self._smudged = codes[enciphered] == SMUDGED
        index = np.where(enciphered, np.cumsum(enciphered) - 1, CLEAR)
        self.known = np.full(len(self.letters), -1, np.int32)
        for place, (_, letter) in job.known.letters_of(index).items():
            self.known[place] = -1 if self._smudged[place] else own.codes[letter]
        index[codes == SMUDGED] = SMUDGED
        problem = lay_out(ciphertext, index, len(self.letters), own, job.unit == "spaced").problem
        self._text, self._rest = problem.text, problem.locks[len(self.letters) :].clip(0)
        self._chance = chance_cost(np.append(np.bincount(self.letters), problem.counts[len(self.letters) :]))
        self._scale = ciphertext.novelty * len(ciphertext) / len(codes)
        self._places: dict[tuple[str, bool], Ints] = {}

    def places(self, scheme: Scheme) -> Ints:
        """How far the key has moved on at each letter of the whole text."""
        stepping = scheme.steps, scheme.restart
        if stepping not in self._places:
            self._places[stepping] = key_places(self.job.ciphertext, *stepping)
        return self._places[stepping]

    @cached_property
    def steppings(self) -> list[tuple[str, bool]]:
        """The ways of moving the key on that differ for this text."""
        restarts = [False, True] if len(self.job.ciphertext.page_starts()) > 1 else [False]
        slots = self.job.ciphertext.slots
        steps = ["letters", "characters"] if slots[-1] - slots[0] >= len(slots) else ["letters"]
        inside = self.job.ciphertext.pieces[slots[0] : slots[:LONGEST][-1]]
        steps += ["crlf"] * bool(((inside == "\n") | (inside == "\r\n")).any())
        return [(step, restart) for step in steps for restart in restarts]

    def column(self, scheme: Scheme) -> Ints:
        return self.places(scheme)[: len(self.letters)] % scheme.period

    def data(self, scheme: Scheme) -> Ints:
        """What a tableau is indexed by, at each letter."""
        if scheme.cipher != "autokey":
            return self.letters
        return autokey_data(
            self.letters, self.places(scheme)[: len(self.letters)], scheme.period, scheme.form, self.size
        )

    def allowed(self, scheme: Scheme, table: Ints) -> Bools:
        """For each place of the period, the rows of a tableau that honour the cribs."""
        allowed = np.ones((scheme.period, len(table)), bool)
        pinned = np.flatnonzero(self.known >= 0)
        if len(pinned):
            fits = self.known[pinned, None] == self.code[table[:, self.data(scheme)[pinned]]].T
            np.logical_and.at(allowed, self.column(scheme)[pinned], fits)
        return allowed

    def search(self, scheme: Scheme, table: Ints, allowed: Bools, width: int) -> Ints:
        """The likeliest keys, as rows of the tableau."""
        job, length = self.job, _ROWS * scheme.period
        choices = self.code[table[:, self.data(scheme)[:length]]].T
        model = conditionals(job.model, "letters", ROUGH_ORDER if job.rough else MOST_ORDER)
        keys, costs = periodic_search(choices, self.column(scheme)[:length], allowed, model, width)
        return keys[costs < costs[0] + 20][: max(_RESCORED_LETTERS * math.isqrt(width) // len(self.letters), 3)]

    def candidates(
        self,
        scheme: Scheme,
        table: Ints,
        keys: Ints,
        key_costs: Floats,
        make: Callable[[Ints], Key],
        method: str,
    ) -> list[Candidate]:
        """The best of some keys. `make` turns one into a Key."""
        job, column = self.job, self.column(scheme)
        plain = self.code[table[keys[:, column], self.data(scheme)]]
        everything = np.hstack([plain, np.tile(self._rest, (len(keys), 1))])
        costs = plaintext_costs(full_model(job.model, job.unit), self._text, everything)
        totals = self._scale * costs + key_costs
        best = np.argsort(totals, kind="stable")[: job.options.readings]
        return [
            Candidate(
                cipher=scheme.cipher,
                method=method,
                ciphertext=job.ciphertext,
                model=job.model,
                unit=job.unit,
                evidence=float(self._scale * self._chance - totals[i] - FAMILY_COST[scheme.cipher]),
                cost=float(costs[i] / len(self._text)),
                key_cost=float(key_costs[i]),
                sample=job.model.alphabet.decode(plain[i, :SAMPLE]),
                key=partial(make, keys[i]),
                names=[str(place) for place in range(1, scheme.period + 1)],
                entry=partial(self._entry, scheme),
                confidence=confidence,
                weights=np.bincount(column, minlength=scheme.period),
            )
            for i, confidence in zip(best, posterior(keys, totals, best), strict=True)
        ]

    def _entry(self, scheme: Scheme) -> Ints:
        codes = self.job.ciphertext.codes
        entry = codes.astype(np.int64)
        entry[codes != CLEAR] = self.places(scheme) % scheme.period
        return np.where(codes < 0, codes, entry)

    def key(self, scheme: Scheme, **fields: str | int) -> Key:
        stepping = {"steps": scheme.steps, "restart": scheme.restart}
        whole = {
            "form": scheme.form,
            "alphabet": self.alphabet,
            "lang": self.job.model.lang,
            **stepping,
            **fields,
        }
        return Key(scheme.cipher, **whole)  # type: ignore[arg-type]

    def word_costs(self, words: Ints) -> Floats:
        """Of each row of letters as a keyword: as language or, if that is dearer, as random letters."""
        random = words.shape[1] * np.log(self.size)
        spelled = plaintext_costs(full_model(self.job.model, "letters"), np.arange(words.shape[1]), self.code[words])
        return np.log(2) - np.logaddexp(-spelled, -random)

    def spell(self, word: Ints) -> str:
        return "".join(self.alphabet[letter] for letter in word.tolist())
