"""A key found by some search, on the one scale that all families, languages and readings share.

The scale is evidence: how many nats better the key and the language explain the ciphertext than independent
draws of its symbols do. The key is charged for at its own length, so that freedom alone wins nothing.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from uncipher.ciphers.key import Key
from uncipher.core.arrays import Floats, Ints
from uncipher.lm.model import Model
from uncipher.text.ciphertext import Ciphertext

# Minus the log of how often users bring each family: a judgement, not a count.
FAMILY_COST = {
    "simple": 1.0,
    "shift": 1.5,
    "vigenere": 1.5,
    "homophonic": 2.5,
    "affine": 3.0,
    "beaufort": 3.5,
    "autokey": 3.5,
    "porta": 4.0,
    "quagmire": 4.0,
    "periodic": 4.5,
}
SAMPLE = 300  # letters
TEMPERATURE = 1.2  # nats; at 1 the models are a little too sure of themselves


class Scheme(NamedTuple):
    """All of a periodic key but its letters."""

    cipher: str
    form: str = ""
    period: int = 1
    steps: str = "letters"
    restart: bool = False


@dataclass(eq=False)
class Candidate:
    cipher: str
    method: str
    ciphertext: Ciphertext
    model: Model
    unit: str
    evidence: float
    cost: float  # nats a letter of the plaintext
    key_cost: float
    sample: str  # the start of the plaintext, in bare letters
    key: Callable[[], Key]
    # The key has entries: symbols, or places of the period. An unreadable sign is an entry of its own.
    names: list[str] = field(repr=False)
    entry: Callable[[], Ints] = field(repr=False)  # of each occurrence; negative for none
    confidence: Floats = field(repr=False)  # in each entry, if the reading as a whole is right
    weights: Ints = field(repr=False)  # the letters that each entry decides
    has_nulls: bool = False
    proved: bool | None = None  # by an exact search, that no key costs less under its model
    confirmed: bool = False  # it is language, and searches of a large key agree on it or find nothing near as good
    guesses: dict[int, str] = field(default_factory=dict, repr=False)  # for unreadable signs, by position

    @property
    def length(self) -> float:
        """The symbols that count as evidence: a repeated passage counts once."""
        return len(self.ciphertext) * self.ciphertext.novelty

    @property
    def cost_ratio(self) -> float:
        """The plaintext's cost as a multiple of ordinary text's: about 1 for language, over 2 for noise."""
        return self.cost / max(self.model.units[self.unit].entropy, 0.5)

    @property
    def doubt(self) -> float:
        """The share of letters expected to be wrong, by `confidence`."""
        return float(1 - self.confidence @ self.weights / max(self.weights.sum(), 1))


class Round(NamedTuple):
    """What a search has to show after one more helping of effort."""

    candidates: list[Candidate]  # best first
    settled: bool  # more effort is unlikely to change the best
    effort: float  # nominal milliseconds; never measured, so that runs repeat exactly


Search: TypeAlias = Iterator[Round]


def permutation_cost(letters: int, used: int) -> float:
    """Of choosing `used` different letters in order."""
    return math.lgamma(letters + 1) - math.lgamma(max(letters - used, 0) + 1)


def posterior(keys: Ints, costs: Floats, chosen: Ints) -> Floats:
    """For each chosen key and each of its entries, the weight of all the keys that agree there."""
    likely = costs < costs.min() + 15 * TEMPERATURE
    weights = np.exp((costs.min() - costs[likely]) / TEMPERATURE)
    values = int(keys.max()) + 1
    cells = keys[likely] + values * np.arange(keys.shape[1])
    mass = np.bincount(cells.ravel(), np.repeat(weights, keys.shape[1]), values * keys.shape[1]) / weights.sum()
    return mass[keys[chosen] + values * np.arange(keys.shape[1])]
