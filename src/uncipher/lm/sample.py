"""Drawing random text from a letter model, and estimating the model's entropy from it."""

import math

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import kernel, wide
from uncipher.lm.ngrams import FIRST_TOKEN, NO_HISTORY, Ngrams, advance, token_costs

_ENTROPY_WORK = 1_000_000  # letters drawn, times the alphabet's size


def sample(model: Ngrams, letters: int, length: int) -> Ints:
    """Draw the codes of `length` letters, using only the model's first `letters` letters. The seed is fixed."""
    drawn = np.empty(length, np.int32)
    _sample(model, np.random.default_rng(0).random(length), np.empty(letters), drawn)
    return drawn


def entropy(model: Ngrams, letters: int) -> float:
    """Return the mean cost of the model's own text, in nats a letter.

    Unseen text in the language costs about the same, so this is the scale on which language is told from noise.
    """
    return round(float(token_costs(model, FIRST_TOKEN + sample(model, letters, _ENTROPY_WORK // letters)).mean()), 3)


@kernel
def _sample(model: Ngrams, draws: Floats, chances: Floats, drawn: Ints) -> None:
    state = wide(NO_HISTORY)
    for place in range(len(draws)):
        mass = 0.0
        for letter in range(len(chances)):
            mass += math.exp(-advance(model, state, FIRST_TOKEN + letter)[0])
            chances[letter] = mass
        letter = 0
        while letter + 1 < len(chances) and chances[letter] < draws[place] * mass:
            letter += 1
        drawn[place], state = letter, advance(model, state, FIRST_TOKEN + letter)[1]
