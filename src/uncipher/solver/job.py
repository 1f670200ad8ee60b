"""What each search is handed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from uncipher.core.budget import Budget
from uncipher.core.cluster import Workers
from uncipher.lm.model import Model
from uncipher.solver.cribs import Known
from uncipher.solver.options import Options
from uncipher.text.ciphertext import Ciphertext

ROUGH_ORDER = 4  # tables of this order are a thirtieth of the size, and enough for a first look


@dataclass(frozen=True)
class Job:
    ciphertext: Ciphertext
    model: Model
    unit: str
    known: Known
    options: Options
    budget: Budget
    executor: Workers
    rough: bool  # one of many long shots, so the first round must be cheap
    shared: dict[Any, Any]  # work that doesn't depend on the model, kept for the jobs of one solve

    def random(self, *run: int) -> np.random.Generator:
        """The numbers for one run, which depend on nothing but the seed and the run."""
        return np.random.default_rng([self.options.seed, *run])
