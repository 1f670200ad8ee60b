"""A quick score of a text, letter by letter from the dense table. It needs no compiled kernel."""

import math

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.model import Model
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals

_RANDOM_SPACE = 1.8  # the cost of a space in random text, in nats
_NOISE = 0.15  # the share of letters that may be random even in plain text, as in a title's names


def letter_costs(model: Model, unit: str, codes: Ints) -> Floats:
    """Return the cost of each letter in nats, given the letters before it."""
    table = conditionals(model, unit)
    return table.cost[table.places(codes)] / np.float32(STEPS_PER_NAT)


def plainness(model: Model, line: str) -> float:
    """Return the log-likelihood ratio, in nats, of a line as language against the line as random letters.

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
    ratios = np.exp(random - letter_costs(model, unit, text))
    if unit == "spaced":
        ratios = ratios[1:]  # the first space is only context
    return float(np.log((1 - _NOISE) * ratios + _NOISE).sum())
