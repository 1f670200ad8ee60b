"""How good a reading is: by the two banks alone, and against the true text if there is one."""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import InputError
from uncipher.gan.reading import Banks

# Right keys had distances under 0.2 for banks alike in subject, and up to 0.46 for unlike ones; wrong keys over 0.8.
CONVERGED, _STILL = 0.5, 0.02
_MOST_NOISE = 0.5  # that is allowed for; a shorter cipher can be bent to fit


class Check(NamedTuple):
    """Where training stood at one step."""

    attempt: int
    step: int
    distance: float  # of the deciphered bank from the plain one; see `Measures.distance`
    changed: float  # the share of the cipher that reads otherwise than at the check before
    discriminator: float  # the losses
    generator: float
    cycle: float
    accuracy: float | None  # if there is a reference
    known_accuracy: float | None  # without the unknown word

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
    return float(np.abs(one - other).sum() / 2)


class Measures:
    """A reading has a plain token for each place and cipher token."""

    def __init__(self, banks: Banks) -> None:
        size, cipher = banks.size, banks.cipher
        self._pairs, self._counts, self._unknown = cipher.pairs(size, 1), cipher.counts(size), banks.unknown
        plain = banks.plain.pairs(size, 1)[0].astype(float)
        if not (self._pairs.any() and plain.any()):
            raise InputError("no two tokens stand side by side on a line; the texts must be running text")
        self._plain = plain / plain.sum()
        self._chance = _variation(self._plain, np.outer(self._plain.sum(1), self._plain.sum(0)))
        spread = np.sqrt(self._plain * (1 / plain.sum() + 1 / self._pairs.sum()) * 2 / np.pi)
        noise = float(np.minimum(spread, 2 * self._plain).sum() / 2)  # between two samples of one language
        self._noise = min(noise, _MOST_NOISE * self._chance)
        self._truth = None
        if banks.truth is not None:
            cells = (cipher.places * size + cipher.tokens) * (size + 1) + banks.truth % (size + 1)
            self._truth = np.bincount(cells, minlength=self._counts.size * (size + 1)).reshape(-1, size + 1)

    def distance(self, reading: Ints) -> float:
        """The total variation between the two banks' bigrams, less what sampling alone would cause.

        Its unit is the variation that shuffling the plain bank would cause.
        """
        size = len(self._plain)
        cells = reading[:, :, None] * size + np.roll(reading, -1, 0)[:, None]
        pairs = np.bincount(cells.ravel(), self._pairs.ravel(), size * size).reshape(size, size)
        excess = _variation(pairs / pairs.sum(), self._plain) ** 2 - self._noise**2
        return float(np.sqrt(max(excess, 0))) / max(self._chance, 1e-9)

    def changed(self, reading: Ints, other: Ints) -> float:
        """The share of the cipher that two readings read differently."""
        return float(self._counts[reading != other].sum() / self._counts.sum())

    def accuracies(self, reading: Ints) -> tuple[float | None, float | None]:
        """Over all tokens, and over those that aren't the unknown word, if there is one."""
        if self._truth is None:
            return None, None
        right = self._truth[np.arange(reading.size), reading.ravel()]
        known = self._truth.sum() - self._truth[:, self._unknown].sum()
        without = right[reading.ravel() != self._unknown].sum() / known if self._unknown >= 0 and known else None
        return float(right.sum() / self._truth.sum()), without and float(without)
