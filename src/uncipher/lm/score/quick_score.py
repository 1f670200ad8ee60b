"""A quick score of a text, letter by letter from the dense table. It needs no compiled kernel."""

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.model import Model
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals


def letter_costs(model: Model, unit: str, codes: Ints) -> Floats:
    """Return the cost of each letter in nats, given the letters before it."""
    table = conditionals(model, unit)
    return table.cost[table.places(codes)] / np.float32(STEPS_PER_NAT)
