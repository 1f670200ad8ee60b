from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncipher.lm.score.tables import conditionals
from uncipher.search.periodic.keyword_beam import periodic_search


@given(st.integers(0, 100), st.integers(1, 4), st.integers(1, 100))
def test_the_beam_has_the_best_keys_that_brute_force_finds(tiny_model, seed, period, width):
    random, table = np.random.default_rng(seed), conditionals(tiny_model, "letters")
    choices, column = random.integers(5, size=(9, 3)), np.arange(9) % period
    allowed = np.ones((period, 3), bool)
    allowed[0, 1] = False

    def cost(key):
        plain = choices[np.arange(9), np.array(key)[column]]
        grams = (plain[end - column[end] : end + 1] for end in range(9))
        return sum(int(table.cost[table.start[len(g)] + int("".join(map(str, g)), 5)]) for g in grams) / 10

    keys, costs = periodic_search(choices, column, allowed, table, width)
    assert costs == pytest.approx(list(map(cost, keys)))
    assert 1 not in keys[:, 0]
    if width >= 3 ** (period - 1):
        every = sorted(cost(key) for key in product(range(3), repeat=period) if key[0] != 1)
        assert costs == pytest.approx(every[:width])
