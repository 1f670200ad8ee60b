"""A cipher whose key is a table, as a Problem; and the searches' keys for it, as Candidates."""

import math
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.ciphers.tableau import key_places
from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import MisfitError
from uncipher.lm.apostrophes import apostrophe_share
from uncipher.lm.score.full_score import SILENT, FullModel, full_model, plaintext_costs
from uncipher.search.problem import FREE
from uncipher.search.substitution.channel import chance_cost, channel_costs
from uncipher.solver.candidate import FAMILY_COST, SAMPLE, Candidate, Scheme, permutation_cost
from uncipher.solver.cribs import contradiction
from uncipher.solver.job import Job
from uncipher.solver.layout import lay_out
from uncipher.solver.options import EXACT
from uncipher.text.ciphertext import APOSTROPHE, CLEAR, LINE_END, SMUDGED

AGREEMENT = 0.85  # the share of the text on which two keys count as the same
_MOST_APOSTROPHES = 12
_WHOLE = 20_000  # letters; a proof for an excerpt would prove nothing


class Substitution:
    """With a `scheme`, each symbol at each place of its period is an entry of the key."""

    def __init__(self, job: Job, cipher: str, scheme: Scheme | None = None) -> None:
        self.job, self.cipher, self._scheme = job, cipher, scheme or Scheme(cipher)
        _, _, period, steps, restart = self._scheme
        self.period = period
        self._read: dict[bytes, float] = {}  # the plaintext's cost, under keys that may become candidates
        ciphertext, alphabet = job.ciphertext, job.model.alphabet
        codes, self.symbols = ciphertext.codes, len(ciphertext.symbols)
        if period > 1:
            codes = codes.copy()
            codes[codes != CLEAR] += key_places(ciphertext, steps, restart) % period * self.symbols
            codes[ciphertext.codes == SMUDGED] = SMUDGED
        self.count = period * self.symbols
        self.meanings = {symbol: meaning for symbol, (_, meaning) in job.known.meanings.items()}
        whole, self.entry = lay_out(ciphertext, codes, self.count, alphabet, job.unit == "spaced", self.meanings)
        whole.group[: self.count] = np.arange(self.count) // self.symbols
        self.pinned = {entry: pin for entry, pin in job.known.letters_of(self.entry).items() if entry >= 0}
        for entry, (crib, letter) in self.pinned.items():
            if entry in self.meanings:
                raise contradiction([job.known.meanings[entry][0], crib], "one symbol would have two meanings")
            whole.locks[entry] = alphabet.codes[letter]
        self.problem = whole if job.options.method in EXACT and len(whole.text) <= _WHOLE else whole.excerpt()
        self.uses, self.excerpted = self.problem.uses, self.problem is not whole
        self.scale = ciphertext.novelty * len(whole.text) / max(len(self.problem.text), 1)
        counts = self.problem.counts
        if not ciphertext.word_breaks:  # any spaces that were set among the symbols aren't in the ciphertext
            counts[self.problem.locks == alphabet.space] = 0
        self._chance = chance_cost(np.append(counts[: self.count].reshape(period, -1).sum(0), counts[self.count :]))

    def limit_homophones(self, most: int) -> None:
        """Refuse a cipher or cribs that need more symbols for a letter."""
        used = np.count_nonzero(self.uses) / self.period
        if used > most * self.problem.letters:
            kind = "a simple cipher has" if most == 1 else f"{most} homophones a letter allow"
            raise MisfitError(
                f"the text has {used:.0f} distinct symbols, and {kind} at most {most * self.problem.letters}"
            )
        cribs: dict[tuple[int, str], list[str]] = {}
        for entry, (crib, letter) in self.pinned.items():
            sharing = cribs.setdefault((entry // self.symbols, letter), [])
            sharing += [crib] * (entry < self.count)
            if len(sharing) > most:
                raise contradiction(sharing, f"{len(sharing)} symbols would be {letter!r}")

    def agree(self, one: Ints, other: Ints) -> bool:
        return bool(self._free_uses @ (one == other) >= AGREEMENT * self._free_uses.sum())

    @cached_property
    def _free_uses(self) -> Ints:
        return self.uses * (self.problem.locks == FREE)

    @cached_property
    def full_model(self) -> FullModel:
        return full_model(self.job.model, self.job.unit)

    def costs(self, keys: Ints) -> Floats:
        """Of the excerpt under each key: its plaintext, and the symbols given that."""
        costs = plaintext_costs(self.full_model, self.problem.text, keys)
        if len(keys) <= self.job.options.readings:
            self._read |= zip(map(np.ndarray.tobytes, keys), costs.tolist(), strict=True)
        costs += self._apostrophe_costs(keys)
        return costs if self.cipher == "simple" else costs + channel_costs(self.uses, self.problem.group, keys)

    def _apostrophe_costs(self, keys: Ints) -> Floats:
        """Relative to the likeliest, since they tell between keys and not between families."""
        costs, model = np.zeros(len(keys)), self.job.model
        for word, cut in self._apostrophe_words if len(keys) > 1 else []:
            spellings, inverse = np.unique(keys[:, word], axis=0, return_inverse=True)
            texts = model.alphabet.decode(spellings.ravel())
            parts = ((texts[i : i + cut], texts[i + cut : i + len(word)]) for i in range(0, len(texts), len(word)))
            shares = np.array([apostrophe_share(model.apostrophes, head, tail) for head, tail in parts])
            costs += np.log(shares.max() / shares)[inverse.ravel()]
        return costs

    @cached_property
    def _apostrophe_words(self) -> list[tuple[Ints, int]]:
        """Words with an apostrophe inside, and how many letters come before it."""
        gaps, words = self.job.ciphertext.gaps, []
        marks = np.flatnonzero(gaps[1:] == APOSTROPHE)[:_MOST_APOSTROPHES] + 1
        if self.job.ciphertext.word_breaks and self.job.model.apostrophes and len(marks):
            edges = np.concatenate([[0], np.flatnonzero(gaps[1:] >= LINE_END) + 1, [len(gaps)]])
            for mark, end in zip(marks, np.searchsorted(edges, marks), strict=True):
                words.append((self.entry[edges[end - 1] : edges[end]], int(mark - edges[end - 1])))
        return [(word, cut) for word, cut in words if word.min() >= 0]

    def candidate(
        self, key: Ints, cost: float, confidence: Floats, method: str, spelled: Ints | None = None
    ) -> Candidate:
        """`cost` is as `costs` gives it. `spelled` has a row of letters for each symbol, if not just one."""
        job, problem = self.job, self.problem
        spelled = key[:, None] if spelled is None else spelled
        plain = spelled[problem.text].ravel()
        plain = plain[plain != SILENT]
        free = (self.uses > 0) & (problem.locks == FREE)
        single = (spelled[:, 0] != SILENT) & (spelled[:, 1:] == SILENT).all(1)
        one_to_one = len(np.unique((key * self.period + problem.group)[self.uses > 0])) == np.count_nonzero(self.uses)
        if one_to_one and single[free].all():
            key_cost = sum(
                permutation_cost(problem.letters, used) for used in np.bincount(problem.group[free]).tolist()
            )
            cipher = "simple" if self.period == 1 and "simple" in job.options.ciphers else self.cipher
        else:
            key_cost = math.log(problem.letters) * np.maximum((spelled[free] != SILENT).sum(1), 1).sum()
            cipher = self.cipher
        if (text_cost := self._read.get(spelled.tobytes())) is None:
            text_cost = plaintext_costs(self.full_model, plain, np.arange(problem.letters + 1)[None])[0]
        smudges, clear = np.flatnonzero(self.entry >= self.count), np.flatnonzero(job.ciphertext.codes == CLEAR)
        return Candidate(
            cipher=cipher,
            method=method,
            ciphertext=job.ciphertext,
            model=job.model,
            unit=job.unit,
            evidence=float(self.scale * (self._chance - cost) - key_cost - FAMILY_COST[cipher]),
            cost=float(text_cost / max(len(plain), 1)),
            key_cost=float(key_cost),
            sample=job.model.alphabet.decode(plain[: 2 * SAMPLE]).replace(" ", "")[:SAMPLE],
            key=cache(partial(self._key, cipher, spelled)),
            names=self._names,
            entry=lambda: self.entry,
            confidence=np.where(problem.locks == FREE, confidence, 1.0),
            weights=self.uses,
            has_nulls=bool((spelled[free, 0] == SILENT).any()),
            guesses={
                int(place - np.searchsorted(clear, place)): job.model.alphabet.decode(key[self.entry[place]][None])
                for place in smudges[problem.counts[self.entry[smudges]] > 0]
            },
        )

    @cached_property
    def _names(self) -> list[str]:
        symbols = self.job.ciphertext.symbols
        if self.period == 1:
            return symbols
        names = [f"{place}:{symbol}" for place in range(1, self.period + 1) for symbol in symbols]
        return [name if used else "" for name, used in zip(names, self.uses.tolist(), strict=False)]

    @cached_property
    def _in_order(self) -> list[int]:
        return sorted(range(self.count), key=lambda i: _natural(self.job.ciphertext.symbols[i % self.symbols]))

    def _key(self, cipher: str, spelled: Ints) -> Key:
        ciphertext, alphabet = self.job.ciphertext, self.job.model.alphabet
        tables: list[dict[str, str]] = [{} for _ in range(self.period)]
        letters, used = alphabet.letters + " ", self.uses.tolist()
        meanings = ["".join([letters[code] for code in row if code != SILENT]) for row in spelled.tolist()]
        for entry in self._in_order:
            if used[entry] or entry in self.meanings:
                symbol = ciphertext.symbols[entry % self.symbols]
                tables[entry // self.symbols][symbol] = self.meanings.get(entry, meanings[entry])
        shape: dict[str, Any] = {"table": tables[0] or {"": ""}}
        if cipher == "periodic":
            shape = {"tables": tables, "steps": self._scheme.steps, "restart": self._scheme.restart}
        return Key(cipher, symbols=ciphertext.format, lang=self.job.model.lang, **shape)


def _natural(symbol: str) -> tuple[int, str]:
    return len(symbol) if symbol.isdigit() else 0, symbol
