"""The start of a cipher in one alphabet, as arrays; and the plaintexts that searches give it, as candidates."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from uncipher.attacks.layout import lay_out
from uncipher.ciphers.stage import Cipher
from uncipher.core.arrays import Floats, Ints
from uncipher.lm.score.full_score import SILENT, full_model, plaintext_costs
from uncipher.lm.score.tables import MOST_ORDER, STEPS_PER_NAT, Conditionals, conditionals
from uncipher.search.substitution.channel import chance_cost
from uncipher.solver.candidate import SAMPLE, Candidate, posterior
from uncipher.solver.evidence import evidence
from uncipher.solver.job import ROUGH_ORDER, Job
from uncipher.text.ciphertext import CLEAR, SMUDGED

UNKNOWN = -1  # in `known`


class LetterProblem:
    """Letters are numbered along `alphabet`, which need not be the model's; `code` takes them to the model's."""

    def __init__(self, job: Job, alphabet: str, length: int | None = None) -> None:
        """It has `length` symbols; by default, enough to settle a key and to hold the cribs."""
        self.job, self.alphabet, self.size = job, alphabet, len(alphabet)
        ciphertext, own = job.ciphertext, job.model.alphabet
        self.code = np.array([own.codes.get(own.fold(letter)[:1], 0) % len(own) for letter in alphabet], np.int32)
        pinned = max((int(pin.places.max()) + 1 for pin in job.known.pins), default=0)
        self.columns = job.features.columns(alphabet, length or max(job.features.head_length, pinned))
        self.letters, codes = self.columns.letters, self.columns.head.codes
        enciphered = codes != CLEAR
        index = np.where(enciphered, np.cumsum(enciphered) - 1, CLEAR)
        self.known = np.full(len(self.letters), UNKNOWN, np.int32)  # the model's code that the cribs give each letter
        for place, (_, letter) in job.known.letters_of(index).items():
            self.known[place] = own.codes[letter]
        self.known[codes[enciphered] == SMUDGED] = UNKNOWN
        index[codes == SMUDGED] = SMUDGED
        self._index = index
        self._scale = ciphertext.novel_length / len(codes)

    def table(self, unit: str = "letters") -> Conditionals:
        return conditionals(self.job.model, unit, ROUGH_ORDER if self.job.rough else MOST_ORDER)

    def letter_costs(self) -> Floats:
        """The nats that each letter of the alphabet costs out of context."""
        return conditionals(self.job.model, self.job.unit, 1).cost[self.code] / STEPS_PER_NAT

    def word_costs(self, words: Ints) -> Floats:
        """The cost of each row of letters as a keyword: as language or, if that is dearer, as random letters."""
        random = words.shape[1] * np.log(self.size)
        spelled = plaintext_costs(full_model(self.job.model, "letters"), np.arange(words.shape[1]), self.code[words])
        return np.log(2) - np.logaddexp(-spelled, -random)

    def spell(self, word: Ints) -> str:
        return "".join(self.alphabet[letter] for letter in word.tolist())

    def candidates(
        self,
        family: str,
        method: str,
        keys: Ints,
        plain: Ints,
        key_costs: Floats,
        make: Callable[[Ints], Cipher],
        names: Sequence[str],
        weights: Ints,
    ) -> list[Candidate]:
        """The best of some keys, by the full model.

        Each key is a row with a value for each entry in `names`, and `make` turns one into a Cipher. Its row of `plain`
        has the model's code for each letter, or SILENT for a filler. `weights` has the letters that rest on each entry.
        """
        job = self.job
        text, rest, chance = self._laid_out
        costs = plaintext_costs(
            full_model(job.model, job.unit), text, np.hstack([plain, np.tile(rest, (len(keys), 1))])
        )
        totals = self._scale * costs + key_costs
        best = np.argsort(totals, kind="stable")[: job.options.wanted]
        return [
            Candidate(
                job=job,
                family=family,
                method=method,
                evidence=evidence(family, self._scale * (chance - costs[i]), key_costs[i]),
                cost=float(costs[i] / len(text)),
                key_cost=float(key_costs[i]),
                sample=job.model.alphabet.decode(plain[i, :SAMPLE][plain[i, :SAMPLE] != SILENT]),
                stage=cache(partial(make, keys[i])),
                names=names,
                confidence=confidence,
                weights=weights,
            )
            for i, confidence in zip(best, posterior(keys, totals, best), strict=True)
        ]

    @cached_property
    def _laid_out(self) -> tuple[Ints, Ints, float]:
        """The text with each letter as a symbol of its own; the letters of its other symbols; and its cost as noise."""
        job, count = self.job, len(self.letters)
        head = replace(self.columns.head, word_breaks=job.ciphertext.word_breaks)
        problem = lay_out(head, self._index, count, job.model.alphabet, job.unit == "spaced").problem
        chance = chance_cost(np.append(np.bincount(self.letters), problem.counts[count:]))
        return problem.text, problem.locks[count:].clip(0), chance
