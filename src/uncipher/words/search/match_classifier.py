"""The odds that a symbol stands for a word, from how their contexts and counts compare: a small network.

`python -m benchmarks.fit_match_classifier` fits its weights, on codes made from corpora that no benchmark uses.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from uncipher.core.arrays import Floats

WEIGHTS = Path(__file__).with_name("match_classifier.npz")


@dataclass
class MatchClassifier:
    weights: list[Floats]
    biases: list[Floats]

    @classmethod
    def untrained(cls, sizes: list[int], random: np.random.Generator) -> "MatchClassifier":
        weights = [random.normal(0, (1 / a) ** 0.5, (a, b)).astype(np.float32) for a, b in pairwise(sizes)]
        return cls(weights, [np.zeros(size, np.float32) for size in sizes[1:]])

    def layers(self, features: Floats) -> list[Floats]:
        """The input and the output of each layer."""
        values = [features]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            value = values[-1] @ weight
            value += bias
            values.append(value if weight is self.weights[-1] else np.maximum(value, 0, out=value))
        return values

    def __call__(self, features: Floats, /) -> Floats:
        """Log odds for each symbol and candidate, against the symbol's word being no candidate."""
        return self.layers(features)[-1][..., 0]

    def save(self, path: Path) -> None:
        np.savez(path, *self.weights, *self.biases)


@cache
def trained_classifier() -> MatchClassifier:
    with np.load(WEIGHTS) as file:
        arrays = list(file.values())
    return MatchClassifier(arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :])
