from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncipher.words.search.matching import availability, best_matching, chances


def matchings(slots):
    """Each is a column for each row, or None."""
    for columns in product([None, *range(slots.shape[1])], repeat=len(slots)):
        pairs = [(row, column) for row, column in enumerate(columns) if column is not None]
        if len({slots[pair] for pair in pairs}) == len(pairs):
            yield pairs


@given(st.integers(0, 1000))
def test_the_chances_are_exact_on_a_tree(seed):
    slots, log_odds = np.array([[0, 1], [1, 2], [1, 3], [3, 4]]), np.random.default_rng(seed).normal(1, 3, (4, 2))
    exact, total = np.zeros((4, 2)), 0.0
    for pairs in matchings(slots):
        weight = np.exp(sum(log_odds[pair] for pair in pairs))
        total += weight
        for pair in pairs:
            exact[pair] += weight
    assert chances(log_odds + availability(log_odds, slots)) == pytest.approx(exact / total, abs=1e-4)


@given(st.integers(0, 1000))
def test_the_best_matching_is_the_best(seed):
    random = np.random.default_rng(seed)
    slots, gains = np.array([random.choice(4, 2, replace=False) for _ in range(5)]), random.uniform(0.01, 1, (5, 2))
    chosen = best_matching(np.repeat(np.arange(5), 2), slots.ravel(), gains.ravel())
    best = max(sum(gains[pair] for pair in pairs) for pairs in matchings(slots))
    assert len(set(slots.ravel()[chosen])) == len(set(chosen // 2)) == len(chosen)
    assert gains.ravel()[chosen].sum() == pytest.approx(best, abs=1e-3)
