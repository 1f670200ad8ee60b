"""A cipher whose key is a table, as arrays; and the keys that searches find for it, as candidates."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from uncipher.attacks.layout import lay_out
from uncipher.attacks.slips import near_slips, slip_cost
from uncipher.ciphers.registry import cipher_class
from uncipher.ciphers.stage import Cipher
from uncipher.ciphers.stepping import key_places
from uncipher.ciphers.word_rows import entry_name
from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import MisfitError
from uncipher.lm.apostrophes import apostrophe_share
from uncipher.lm.score.full_score import SILENT, FullModel, full_model, plaintext_costs
from uncipher.search.problem import FREE
from uncipher.search.substitution.channel import chance_cost, channel_costs
from uncipher.solver.candidate import SAMPLE, Candidate, permutation_cost
from uncipher.solver.cribs import Known, contradiction
from uncipher.solver.evidence import evidence
from uncipher.solver.job import Job
from uncipher.solver.options import EXACT
from uncipher.study.features import Period
from uncipher.text.ciphertext import APOSTROPHE, CLEAR, LINE_END, SMUDGED

AGREEMENT = 0.85  # the share of the text on which two keys count as the same
WITH_SPACES = " with spaces"  # ends the name of a lead in which some symbols may be the space
_MOST_APOSTROPHES = 12
_WHOLE = 20_000  # letters; a proof for an excerpt would prove nothing


class TableProblem:
    """Each symbol is an entry of the key; with a `period`, each symbol at each of its places is."""

    def __init__(self, job: Job, family: str, period: Period | None = None) -> None:
        self.job, self.family, self._stepping = job, family, period or Period()
        self.period, self.symbols = self._stepping.length, len(job.ciphertext.symbols)
        self.count = self.period * self.symbols
        self._read: dict[bytes, float] = {}  # the plaintext's cost, under keys that may become candidates
        self.meanings = {symbol: meaning for symbol, (_, meaning) in job.known.meanings.items()}
        alphabet, (codes, known) = job.model.alphabet, self._choose_occurrences()
        whole, self.entry = lay_out(self._part, codes, self.count, alphabet, job.unit == "spaced", self.meanings)
        whole.group[: self.count] = np.arange(self.count) // self.symbols
        self.pinned = {entry: pin for entry, pin in known.letters_of(self.entry).items() if entry >= 0}
        for entry, (crib, letter) in self.pinned.items():
            if entry in self.meanings:
                raise contradiction([job.known.meanings[entry][0], crib], "one symbol would have two meanings")
            whole.locks[entry] = alphabet.codes[letter]
        self.problem = whole if job.options.method in EXACT and len(whole.text) <= _WHOLE else whole.excerpt()
        self.uses, self.excerpted = self.problem.uses, self.problem is not whole or self._kept is not None
        # How many times as long the text is as the part that is searched, not counting repeats.
        self.scale = job.reading.ciphertext.novel_length / len(codes) * len(whole.text) / max(len(self.problem.text), 1)
        counts = self.problem.counts
        if not job.ciphertext.word_breaks:  # any spaces that were set among the symbols aren't in the ciphertext
            counts[self.problem.locks == alphabet.space] = 0
        by_symbol = counts[: self.count].reshape(self.period, -1).sum(0)
        self._chance = chance_cost(np.append(by_symbol, counts[self.count :]))

    def _choose_occurrences(self) -> tuple[Ints, Known]:
        """Leave out what isn't worth searching. Returns the entries of the occurrences kept, and the cribs on them."""
        ciphertext, known = self.job.ciphertext, self.job.known
        codes = ciphertext.codes
        if self.period > 1:
            codes = codes.copy()
            codes[codes != CLEAR] += key_places(ciphertext, *self._stepping[1:]) % self.period * self.symbols
            codes[ciphertext.codes == SMUDGED] = SMUDGED
        self._kept, self._part = self.job.features.excerpt, ciphertext
        if self._kept is None:
            return codes, known
        needed = [pin.places for pin in known.pins]
        if self.period > 1:  # an entry may occur only in a passage that repeats another out of step
            needed.append(np.unique(codes, return_index=True)[1])
        self._kept = np.union1d(self._kept, np.concatenate(needed)) if needed else self._kept
        self._part = ciphertext.select(self._kept)
        pins = [pin._replace(places=np.searchsorted(self._kept, pin.places)) for pin in known.pins]
        return codes[self._kept], replace(known, pins=pins)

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
            if entry < self.count:
                sharing.append(crib)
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
        if len(keys) <= self.job.options.wanted:
            self._read |= zip(map(np.ndarray.tobytes, keys), costs.tolist(), strict=True)
        costs += self._apostrophe_costs(keys)
        return costs if self.family == "simple" else costs + channel_costs(self.uses, self.problem.group, keys)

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
        gaps, words = self._part.gaps, []
        marks = np.flatnonzero(gaps[1:] == APOSTROPHE)[:_MOST_APOSTROPHES] + 1
        if self.job.ciphertext.word_breaks and self.job.model.apostrophes and len(marks):
            edges = np.concatenate([[0], np.flatnonzero(gaps[1:] >= LINE_END) + 1, [len(gaps)]])
            for mark, end in zip(marks, np.searchsorted(edges, marks), strict=True):
                words.append((self.entry[edges[end - 1] : edges[end]], int(mark - edges[end - 1])))
        return [(word, cut) for word, cut in words if word.min() >= 0]

    def candidate(
        self,
        key: Ints,
        cost: float,
        confidence: Floats,
        method: str,
        spelled: Ints | None = None,
        marks: Mapping[int, str] | None = None,
    ) -> Candidate:
        """`cost` is as `costs` gives it. `spelled` has a row of letters for each symbol, if not just one.

        `marks` has the punctuation that some symbols stand for, which `spelled` has as silent or as the space.
        """
        job, problem, marks = self.job, self.problem, marks or {}
        spelled = key[:, None] if spelled is None else spelled
        plain = spelled[problem.text].ravel()
        plain = plain[plain != SILENT]
        used = self.uses > 0
        used[list(marks)] = False
        free = used & (problem.locks == FREE)
        single = (spelled[:, 0] != SILENT) & (spelled[:, 1:] == SILENT).all(1)
        one_to_one = len(np.unique((key * self.period + problem.group)[used])) == np.count_nonzero(used)
        family = self.family
        if one_to_one and single[free].all():
            key_cost = sum(permutation_cost(problem.letters, n) for n in np.bincount(problem.group[free]).tolist())
            if self.period == 1 and "simple" in job.families and (job.options.homophones or 1) == 1:
                family = "simple"
        else:
            key_cost = math.log(problem.letters) * np.maximum((spelled[free] != SILENT).sum(1), 1).sum()
        key_cost += slip_cost(self._stepping, len(job.ciphertext))
        if (text_cost := self._read.get(spelled.tobytes())) is None:
            text_cost = plaintext_costs(self.full_model, plain, np.arange(problem.letters + 1)[None])[0]
        has_nulls = (spelled[free, 0] == SILENT).any()
        return Candidate(
            job=job,
            family=family,
            method=method,
            evidence=evidence(family, self.scale * (self._chance - cost), key_cost),
            cost=float(text_cost / max(len(plain), 1)),
            key_cost=float(key_cost),
            sample=job.model.alphabet.decode(plain[: 2 * SAMPLE]).replace(" ", "")[:SAMPLE],
            stage=cache(partial(self._key, family, spelled, self.meanings | dict(marks))),
            names=self._names,
            confidence=np.where(problem.locks == FREE, confidence, 1.0),
            weights=self.uses,
            follow_up=self.family + WITH_SPACES if has_nulls else "",  # spaces would pass for nulls
            guesses={position: job.model.alphabet.decode(key[entry][None]) for position, entry in self._unreadable},
            suspect=near_slips(self._stepping, self._enciphered) if self._stepping.slips else (),
        )

    @cached_property
    def _enciphered(self) -> int:
        return int(np.count_nonzero(self.job.ciphertext.codes != CLEAR))

    @cached_property
    def _unreadable(self) -> list[tuple[int, Any]]:
        """The position and the entry of each unreadable sign that the search has a guess for."""
        found = np.flatnonzero(self.entry >= self.count)
        if not len(found := found[self.problem.counts[self.entry[found]] > 0]):
            return []
        occurrences = found if self._kept is None else self._kept[found]
        positions = occurrences - np.searchsorted(np.flatnonzero(self.job.ciphertext.codes == CLEAR), occurrences)
        return list(zip(positions.tolist(), self.entry[found], strict=True))

    @cached_property
    def _names(self) -> list[str]:
        symbols = self.job.ciphertext.symbols
        if self.period == 1:
            return symbols
        names = [entry_name(symbol, place, True) for place in range(self.period) for symbol in symbols]
        return [name if used else "" for name, used in zip(names, self.uses.tolist(), strict=False)]

    @cached_property
    def _in_order(self) -> list[int]:
        return sorted(range(self.count), key=lambda i: _natural(self.job.ciphertext.symbols[i % self.symbols]))

    def _key(self, family: str, spelled: Ints, given: Mapping[int, str]) -> Cipher:
        ciphertext, alphabet = self.job.ciphertext, self.job.model.alphabet
        tables: list[dict[str, str]] = [{} for _ in range(self.period)]
        letters, used = alphabet.letters + " ", self.uses.tolist()
        meanings = ["".join([letters[code] for code in row if code != SILENT]) for row in spelled.tolist()]
        for entry in self._in_order:
            if used[entry] or entry in given:
                symbol = ciphertext.symbols[entry % self.symbols]
                tables[entry // self.symbols][symbol] = given.get(entry, meanings[entry])
        fields: dict[str, Any] = {"table": tables[0] or {"": ""}}
        if family == "periodic":
            fields = {"tables": tables, **self._stepping.fields()}
        return cipher_class(family)(symbols=ciphertext.format, **fields | {"cased": alphabet.cased})


def _natural(symbol: str) -> tuple[int, str]:
    return len(symbol) if symbol.isdigit() else 0, symbol
