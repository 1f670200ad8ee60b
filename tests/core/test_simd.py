import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from uncipher.core.simd import LANES, least, load, rough_log2


@numba.njit
def least_of(small, floats, offset):
    return least(load(small, offset) * 2 + load(floats, 0))


@numba.njit
def least_log(floats):
    return least(rough_log2(load(floats, 0)) + 1)


@given(st.lists(st.integers(0, 255), min_size=40, max_size=40), st.integers(0, 8))
def test_least_finds_the_first_smallest_lane(numbers, offset):
    small, floats = np.array(numbers, np.uint8), np.arange(LANES, dtype=np.float32) % 3
    assert least_of(small, floats, offset) % LANES == (small[offset : offset + LANES] * 2.0 + floats).argmin()


@given(st.floats(1, 1e9))
def test_rough_log2_is_as_close_as_it_says(number):
    bits = np.int32(least_log(np.full(LANES, number, np.float32)))
    assert abs(bits.view(np.float32) - 1 - np.log2(number)) < 0.01
