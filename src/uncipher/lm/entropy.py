"""What a letter of ordinary text costs under a model: the yardstick for telling language from noise."""

import math

import numpy as np

from uncipher.core.arrays import Floats
from uncipher.core.jit import kernel, wide
from uncipher.lm.ngrams import FIRST_TOKEN, NO_HISTORY, Ngrams, advance

_WORK = 1_000_000  # letters drawn, times the alphabet's size


def entropy(model: Ngrams, letters: int) -> float:
    """Nats a letter, on text drawn from the model itself. For a smoothed model, unseen text costs much the same."""
    draws = np.random.default_rng(0).random(_WORK // letters)
    return round(_entropy(model, draws, np.empty(letters)), 3)


@kernel
def _entropy(model: Ngrams, draws: Floats, chances: Floats) -> float:
    total, state = 0.0, wide(NO_HISTORY)
    for draw in draws:
        mass = 0.0
        for letter in range(len(chances)):
            mass += math.exp(-advance(model, state, FIRST_TOKEN + letter)[0])
            chances[letter] = mass
        letter = 0
        while letter + 1 < len(chances) and chances[letter] < draw * mass:
            letter += 1
        cost, state = advance(model, state, FIRST_TOKEN + letter)
        total += cost
    return total / len(draws)
