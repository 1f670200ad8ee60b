"""A key found by some search, on the one scale that all families, languages and readings share.

The scale is evidence: how many nats better the key and the language explain the ciphertext than independent
draws of its symbols do. The key is charged for at its own length, so that freedom alone wins nothing.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from uncipher.ciphers.apply import Undone
from uncipher.ciphers.key import Key
from uncipher.ciphers.stage import Cipher
from uncipher.core.arrays import Floats, Ints
from uncipher.solver.job import Job

SAMPLE = 300  # letters
TEMPERATURE = 1.2  # nats; at 1 the models are a little too sure of themselves
_AMPLE = 5000  # letters; noise falls ever further behind chance, so a longer text needs no greater lead


@dataclass(eq=False)
class Candidate:
    job: Job = field(repr=False)
    family: str
    method: str
    evidence: float
    cost: float  # nats a letter of the plaintext
    key_cost: float
    sample: str  # the start of the plaintext, in bare letters
    stage: Callable[[], Cipher] = field(repr=False)  # makes the key, which few candidates need
    # The next three have a value for each entry of the key that the text uses.
    names: Sequence[str] = field(repr=False)  # as `Cipher.entry_names` has them
    confidence: Floats = field(repr=False)  # in the entry, if the plaintext as a whole is right
    weights: Ints = field(repr=False)  # the letters that rest on it
    proved: bool | None = None  # by an exact search, that no key costs less under its model
    confirmed: bool = False  # it is language, and searches of a large key agree on it or find nothing near as good
    follow_up: str = ""  # the name of a lead that would explain something odd in this key, and so must be tried
    guesses: dict[int, str] = field(default_factory=dict, repr=False)  # for unreadable signs, by position
    suspect: Sequence[int] = field(default=(), repr=False)  # positions that are doubtful whatever their entries are

    @property
    def length(self) -> int:
        """The symbols that count as evidence: a repeated passage counts once."""
        return self.job.reading.ciphertext.novel_length

    @property
    def cost_ratio(self) -> float:
        """The plaintext's cost as a multiple of ordinary text's: about 1 for language, over 2 for noise."""
        return self.cost / max(self.job.model.units[self.job.unit].entropy, 0.5)

    @property
    def doubt(self) -> float:
        """The share of letters expected to be wrong, by `confidence`."""
        return float((1 - self.confidence) @ self.weights / max(self.weights.sum(), 1))

    def undone(self) -> Undone:
        """Its decipherment of the whole text."""
        return Undone.of(self.stage(), self.job.reading.source, self.job.ciphertext)

    def key(self) -> Key:
        """With the stages that were taken off before this one. Under those, a plain text needs no stage of its own."""
        stage, outer = self.stage(), self.job.reading.layer.outer
        return Key.of(outer if outer and stage.changes_nothing else (stage, *outer), self.job.model.lang)


def is_clean(candidate: Candidate) -> bool:
    """Ordinary language, with no sign of a wrong letter. Nine passages in ten are."""
    return candidate.cost_ratio <= 1.12


def is_fluent(candidate: Candidate) -> bool:
    """Language, though perhaps with names, slips or odd words."""
    return candidate.cost_ratio <= 1.35


def is_promising(candidate: Candidate) -> bool:
    """Far better than chance: a key that is at least partly right."""
    return candidate.confirmed or candidate.evidence > 20 + 0.15 * min(candidate.length, _AMPLE)


def is_convincing(candidate: Candidate) -> bool:
    """Good enough that a search which finds it twice can stop."""
    return is_clean(candidate) or (is_fluent(candidate) and is_promising(candidate))


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.evidence)


def permutation_cost(letters: int, used: int) -> float:
    """The nats that it takes to choose `used` different letters in order."""
    return math.lgamma(letters + 1) - math.lgamma(max(letters - used, 0) + 1)


def posterior(keys: Ints, costs: Floats, chosen: Ints) -> Floats:
    """For each chosen key and each of its entries, the weight of all the keys that agree there."""
    likely = costs < costs.min() + 15 * TEMPERATURE
    weights = np.exp((costs.min() - costs[likely]) / TEMPERATURE)
    values = int(keys.max()) + 1
    cells = keys[likely] + values * np.arange(keys.shape[1])
    mass = np.bincount(cells.ravel(), np.repeat(weights, keys.shape[1]), values * keys.shape[1]) / weights.sum()
    return mass[keys[chosen] + values * np.arange(keys.shape[1])]
