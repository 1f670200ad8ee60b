"""Measures of a learned key: from the two banks alone, and against the true text if that is given."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import InputError
from uncipher.gan.reading import Banks

# Right keys had distances under 0.2 for banks alike in subject, and up to 0.46 for unlike ones; wrong keys over 0.8.
CONVERGED = 0.5
_STILL = 0.02  # the most of the cipher that may have changed since the last check, in a run that has converged
# The allowance for sampling noise is at most this, in units of distance. With more, any key might fit a short cipher.
_MOST_NOISE = 0.5


class Check(NamedTuple):
    """Where training stood at one step."""

    attempt: int
    step: int
    distance: float  # of the deciphered bank from the plain one; see `Measures.distance`
    changed: float  # the share of the cipher that is deciphered differently since the check before
    discriminator: float  # this and the next two are the losses
    generator: float
    cycle: float
    accuracy: float | None  # if there is a reference
    known_accuracy: float | None  # the accuracy over tokens other than the unknown word

    @property
    def converged(self) -> bool:
        return self.distance <= CONVERGED and self.changed <= _STILL

    def __str__(self) -> str:
        text = f"distance {self.distance:.3f}"
        if self.accuracy is not None:
            text += f", accuracy {self.accuracy:.2%}"
        if self.known_accuracy is not None:
            text += f" ({self.known_accuracy:.2%} without the unknown word)"
        return text


def _variation(one: Floats, other: Floats) -> float:
    """Return the total variation distance between two distributions."""
    return float(np.abs(one - other).sum() / 2)


class Measures:
    """Measures keys on one pair of banks. A `key` gives a plain token for each place of the period and cipher token."""

    def __init__(self, banks: Banks) -> None:
        size, cipher = banks.size, banks.cipher
        self._pairs, self._counts, self._unknown = cipher.pairs(size, 1), cipher.counts(size), banks.unknown
        plain = banks.plain.pairs(size, 1)[0].astype(float)
        if not (self._pairs.any() and plain.any()):
            raise InputError("no two tokens stand side by side on a line; the texts must be running text")
        self._plain = plain / plain.sum()
        self._chance = _variation(self._plain, np.outer(self._plain.sum(1), self._plain.sum(0)))
        # The expected variation between two samples of one language, by the normal approximation to each count.
        spread = np.sqrt(self._plain * (1 / plain.sum() + 1 / self._pairs.sum()) * 2 / np.pi)
        noise = float(np.minimum(spread, 2 * self._plain).sum() / 2)
        self._noise = min(noise, _MOST_NOISE * self._chance)
        self._truth = None
        if banks.truth is not None:
            cells = (cipher.places * size + cipher.tokens) * (size + 1) + banks.truth % (size + 1)
            self._truth = np.bincount(cells, minlength=self._counts.size * (size + 1)).reshape(-1, size + 1)

    def distance(self, key: Ints) -> float:
        """Return the total variation between the deciphered and the plain bigrams, less what sampling would cause.

        Its unit is the variation that shuffling the plain bank would cause.
        """
        size = len(self._plain)
        cells = key[:, :, None] * size + np.roll(key, -1, 0)[:, None]
        pairs = np.bincount(cells.ravel(), self._pairs.ravel(), size * size).reshape(size, size)
        excess = _variation(pairs / pairs.sum(), self._plain) ** 2 - self._noise**2
        return float(np.sqrt(max(excess, 0))) / max(self._chance, 1e-9)

    def changed(self, key: Ints, other: Ints) -> float:
        """Return the share of the cipher that two keys decipher differently."""
        return float(self._counts[key != other].sum() / self._counts.sum())

    def accuracies(self, key: Ints) -> tuple[float | None, float | None]:
        """Return the accuracy over all tokens, and over those that aren't the unknown word.

        Both are None without a reference, and the second is None without an unknown word.
        """
        if self._truth is None:
            return None, None
        right = self._truth[np.arange(key.size), key.ravel()]
        accuracy = float(right.sum() / self._truth.sum())
        known = self._truth.sum() - self._truth[:, self._unknown].sum()
        if self._unknown < 0 or not known:
            return accuracy, None
        return accuracy, float(right[key.ravel() != self._unknown].sum() / known)
