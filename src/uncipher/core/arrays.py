"""Names for array types, and a hash of rows.

A kernel is compiled anew for each dtype that it is given, so callers keep to the dtype that it states.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def row_hashes(rows: Ints) -> Ints:
    """Return a 64-bit polynomial hash of each row of a uint64 matrix."""
    return rows @ np.cumprod(np.full(rows.shape[1], 0x9E3779B97F4A7C15, np.uint64))
