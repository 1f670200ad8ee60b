"""Fit the small networks of `words` by Adam."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, special

from uncipher.words.search.network import Network

BATCH = 256

# From the rows of a batch and the network's outputs for them, to the slope of the loss in each output.
Slope = Callable[[np.ndarray, np.ndarray], np.ndarray]


def trained(
    features: np.ndarray, slope: Slope, hidden: list[int], epochs: int, decay: float, random: np.random.Generator
) -> Network:
    """Return a network with these hidden layers. The learning rate rises for 100 steps, and then falls to 0."""
    network = Network.untrained([features.shape[-1], *hidden, 1], random)
    parameters = [*network.weights, *network.biases]
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    batches = [
        rows
        for _ in range(epochs)
        for rows in np.array_split(random.permutation(len(features)), len(features) // BATCH)
    ]
    for step, rows in enumerate(batches, 1):
        *values, output = network.layers(features[rows].reshape(-1, features.shape[-1]).astype(np.float32))
        error = slope(rows, output.reshape(len(rows), -1)).reshape(-1, 1) / len(rows)
        error[np.abs(error) < 1e-12] = 0  # subnormal numbers are slow
        slopes, bias_slopes = [], []
        for value, weight in zip(values[::-1], network.weights[::-1], strict=True):
            slopes.insert(0, value.T @ error)
            bias_slopes.insert(0, error.sum(0))
            if value is not values[0]:
                error = error @ weight.T * (value > 0)
        rate = 0.006 * min(step / 100, 1 - step / len(batches))
        for parameter, gradient, mean, square in zip(parameters, slopes + bias_slopes, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.005 * (gradient**2 - square)
            parameter -= rate * (mean / (np.sqrt(square / (1 - 0.995**step)) + 1e-8) + decay * parameter)
    return network


def log_loss_slope(right: np.ndarray, weights: np.ndarray, offsets: np.ndarray) -> Slope:
    """For one output a row, which is added to that row's offset to give the log odds that it is right."""

    def slope(rows: np.ndarray, output: np.ndarray) -> np.ndarray:
        return ((special.expit(output[:, 0] + offsets[rows]) - right[rows]) * weights[rows]).astype(np.float32)

    return slope


def averaged(networks: list[Network]) -> Network:
    """Return one network whose output is the mean of theirs: their hidden layers lie side by side."""
    first, *middle, last = zip(*(network.weights for network in networks), strict=True)
    *hidden, output = zip(*(network.biases for network in networks), strict=True)
    weights = [np.hstack(first), *(linalg.block_diag(*layer) for layer in middle), np.vstack(last) / len(networks)]
    return Network(weights, [*map(np.concatenate, hidden), np.mean(output, 0)])
