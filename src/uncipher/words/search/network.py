"""A small neural network that turns features into log odds. Scripts in `benchmarks/` fit the weights that ship."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from uncipher.core.arrays import Floats


@dataclass
class Network:
    """Dense layers with rectifiers between them, and one linear output."""

    weights: list[Floats]
    biases: list[Floats]

    @classmethod
    def untrained(cls, sizes: list[int], random: np.random.Generator) -> "Network":
        """Return a network with random weights, whose layers have these sizes from the input to the output."""
        weights = [random.normal(0, (1 / a) ** 0.5, (a, b)).astype(np.float32) for a, b in pairwise(sizes)]
        return cls(weights, [np.zeros(size, np.float32) for size in sizes[1:]])

    def layers(self, features: Floats) -> list[Floats]:
        """Return the input, followed by the output of each layer."""
        values = [features]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            value = values[-1] @ weight
            value += bias
            values.append(value if weight is self.weights[-1] else np.maximum(value, 0, out=value))
        return values

    def __call__(self, features: Floats, /) -> Floats:
        """Return the log odds for each vector along the last axis of `features`."""
        return self.layers(features)[-1][..., 0]

    def save(self, path: Path) -> None:
        np.savez(path, *self.weights, *self.biases)


@cache
def load_network(path: Path) -> Network:
    with np.load(path) as file:
        arrays = list(file.values())
    return Network(arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :])
