"""What each search is handed: one reading of one text, one language model, and the user's options."""

from dataclasses import dataclass, field

import numpy as np

from uncipher.ciphers.stage import Cipher
from uncipher.core.budget import Budget
from uncipher.core.cluster import Workers
from uncipher.lm.model import Model
from uncipher.solver.cribs import Known
from uncipher.solver.options import Options
from uncipher.study.features import Features
from uncipher.text.ciphertext import Ciphertext
from uncipher.text.reading import Source

ROUGH_ORDER = 4  # tables of this order are a thirtieth of the size, and enough for a first look


@dataclass(eq=False)
class Layer:
    """A text to attack: the input, or what is left of it when outer stages have been taken off."""

    source: Source
    options: Options
    stack: tuple[str, ...] | None  # the families that are left of those the user named; None if none were named
    outer: tuple[Cipher, ...] = ()  # the stages taken off, in the order of enciphering
    cost: float = 0.0  # nats for those stages
    input: Source | None = None  # the whole input as the outermost of them read it


@dataclass(eq=False)
class Reading:
    """One way to split a layer's text into symbols."""

    layer: Layer
    source: Source  # the layer's, or the same with clear words set aside
    ciphertext: Ciphertext
    features: Features
    cost: float  # nats against it, if it isn't among the likely ones


@dataclass(frozen=True)
class Job:
    reading: Reading
    ciphertext: Ciphertext  # the reading's, perhaps with some of its symbols taken to be in clear
    model: Model
    unit: str  # the model's unit: `spaced` or `letters`
    families: tuple[str, ...]  # that may be tried
    options: Options
    budget: Budget
    executor: Workers
    rough: bool  # one of many long shots, so the first round must be cheap
    known: Known = field(default_factory=Known)

    @property
    def features(self) -> Features:
        return self.reading.features

    @property
    def named(self) -> bool:
        """Whether the user named the family, which is then tried whatever the statistics say."""
        return self.reading.layer.stack is not None

    def random(self, *run: int) -> np.random.Generator:
        """The numbers for one run, which depend on nothing but the seed and the run."""
        return np.random.default_rng([self.options.seed, *run])
