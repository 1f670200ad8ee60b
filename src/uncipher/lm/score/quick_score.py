"""How text reads at a glance: letter by letter, from the dense table, with nothing to compile."""

import math

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.model import Model
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals

_RANDOM_SPACE = 1.8  # nats
_ODD = 0.15  # the share of a title's letters that may be anything


def letter_costs(model: Model, unit: str, codes: Ints) -> Floats:
    table = conditionals(model, unit)
    return table.cost[table.places(codes)] / np.float32(STEPS_PER_NAT)


def plainness(model: Model, line: str) -> float:
    """The nats by which a line is likelier as language than as random letters.

    Ciphertext scores above `x` with a probability of at most `exp(-x)`.
    """
    alphabet = model.alphabet
    codes = alphabet.encode(line).clip(max=alphabet.space)
    letters = codes[codes != alphabet.space]
    if not len(letters):
        return 0.0
    unit = "spaced" if "spaced" in model.units else "letters"
    text = np.pad(codes, 1, constant_values=alphabet.space) if unit == "spaced" else letters
    random = np.where(text == alphabet.space, _RANDOM_SPACE, math.log(len(alphabet)))
    ratios = np.exp(random - letter_costs(model, unit, text))[unit == "spaced" :]
    return float(np.log((1 - _ODD) * ratios + _ODD).sum())
