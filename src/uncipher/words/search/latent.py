"""Describe neighbours by short vectors, so that a symbol and a word can be alike without a single neighbour in common.

This is latent semantic analysis of the plain text, for the word before, the word after and the words nearby.
"""

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.words.search.code import Belief
from uncipher.words.search.contexts import Profile

SIZES = (32, 32, 96)  # for each of the profile's `neighbours`
_FITTED = 20_000  # the commonest words, from which the axes are found
_POWER_STEPS = 2


class Latent:
    """The plain side's singular vectors, and each plain word's neighbours projected on them."""

    def __init__(self, plain: Profile) -> None:
        self._axes = [_axes(matrix, size) for matrix, size in zip(plain.neighbours, SIZES, strict=True)]
        self._words = [_unit(matrix @ axes) for matrix, axes in zip(plain.neighbours, self._axes, strict=True)]

    def read(self, belief: Belief) -> list[Floats]:
        """Return what each symbol adds to its neighbours' vectors, for each kind of neighbour.

        The weight is the root of the confidence, because a doubtful entry is usually still a word of the right sort.
        """
        return [axes[belief.word] * np.sqrt(belief.confidence)[:, None] for axes in self._axes]

    def cosines(self, cipher: Profile, read: list[Floats], symbols: Ints, words: Ints) -> Floats:
        """Return the cosines of each symbol with each of its candidate words. `read` is the result of `self.read`."""
        columns = [
            vectors[words] @ _unit(matrix[symbols] @ adds)[:, :, None]
            for matrix, adds, vectors in zip(cipher.neighbours, read, self._words, strict=True)
        ]
        return np.concatenate(columns, -1)


def _axes(matrix: sparse.csr_array, size: int) -> Floats:
    """Approximate the first `size` right singular vectors by power iteration (Halko, Martinsson & Tropp 2011)."""
    rows = matrix[:_FITTED]
    rows = sparse.diags_array(1 / np.sqrt(rows.power(2).sum(1) + 1)) @ rows
    sample = np.random.default_rng(0).standard_normal((rows.shape[0], size), np.float32)
    for _ in range(_POWER_STEPS):
        sample = np.linalg.qr(rows @ (rows.T @ sample))[0]
    axes = rows.T @ sample
    squares, rotation = np.linalg.eigh(axes.T @ axes)
    return axes @ (rotation / np.sqrt(squares.clip(1e-3)))


def _unit(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-9)[:, None]
    return vectors
