from functools import cache, reduce
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncipher.core.budget import Budget
from uncipher.lm.ngrams import FIRST_TOKEN, token_costs
from uncipher.lm.score.tables import JOINT_BLUR, JOINT_FLOOR, gaps
from uncipher.search.problem import Problem
from uncipher.search.substitution.anneal import CHANNEL_WEIGHT, anneal, energy, index_windows, letter_energies
from uncipher.search.substitution.channel import chance_cost, channel_costs


@cache
def window_costs(model):
    """Of every five letters: their probability if each may have been replaced at random, against the likeliest's."""
    ngrams, every = model.ngrams("letters"), np.array(list(product(range(5), repeat=5)))
    chances = np.exp([-token_costs(ngrams, FIRST_TOKEN + window).sum() for window in every])
    single = np.exp([-token_costs(ngrams, np.array([FIRST_TOKEN + letter]))[0] for letter in range(5)])
    noise = (1 - JOINT_BLUR) * np.eye(5) + JOINT_BLUR * single / single.sum()
    blurred = chances @ reduce(np.kron, [noise] * 5)
    return np.minimum(np.log(blurred.max() / blurred) / 5, JOINT_FLOOR)


def window_energy(model, plain):
    return window_costs(model)[np.lib.stride_tricks.sliding_window_view(plain, 5) @ 5 ** np.arange(5)[::-1]].sum()


@given(st.lists(st.integers(0, 5), min_size=5, max_size=20), st.lists(st.integers(0, 4), min_size=6, max_size=6))
def test_a_symbols_rows_give_the_change_in_energy_for_every_letter(tiny_model, text, key):
    problem, key, table = Problem.plain(np.array(text), 6, 5), np.array(key), gaps(tiny_model, "letters")
    problem.locks[5] = key[5]
    energies = letter_energies(table, index_windows(problem, table), key)
    for symbol, letter in product(range(5), range(5)):
        changed = np.where(np.arange(6) == symbol, letter, key)
        change = window_energy(tiny_model, changed[text]) - window_energy(tiny_model, key[text])
        assert energies[symbol, letter] - energies[symbol, key[symbol]] == pytest.approx(change, abs=0.018 * len(text))


def test_restarts_find_the_key_that_brute_force_does(tiny_model):
    text = np.random.default_rng(3).integers(4, size=24)
    problem, table = Problem.plain(text, 4, 5), gaps(tiny_model, "letters")

    def true_energy(key):
        plain = np.array(key)[text]
        return window_energy(tiny_model, plain) + CHANNEL_WEIGHT * np.log(np.bincount(plain)[plain]).sum()

    windows = index_windows(problem, table)
    found = [anneal(problem, table, windows, 50, np.random.default_rng(seed), Budget()) for seed in range(20)]
    assert min(map(true_energy, found)) == pytest.approx(min(map(true_energy, product(range(5), repeat=4))), abs=0.2)
    assert energy(problem, table, found[0]) == pytest.approx(true_energy(found[0]), abs=0.2)


def test_the_channel_is_a_probability_over_ciphertexts():
    key, group = np.array([[0, 0, 0, 1]]), np.zeros(4, int)
    assert channel_costs(np.array([5, 3, 2, 9]), group, np.array([[3, 1, 0, 2]])) == pytest.approx(0)
    assert channel_costs(np.array([5, 3, 2, 9]), np.arange(4), key) == pytest.approx(0)
    # By the urn: two balls for each of three symbols, and one more of each symbol drawn.
    assert np.exp(-channel_costs(np.array([2, 1, 1, 7]), group, key)) == pytest.approx(2 / 6 * 3 / 7 * 2 / 8 * 2 / 9)
    assert chance_cost(np.full(10, 100)) == pytest.approx(1000 * np.log(10), abs=1)


@pytest.mark.parametrize("spaced", [False, True])
def test_an_excerpt_is_short_and_has_every_symbol(spaced):
    text = np.random.default_rng(0).integers(6, size=200_000)
    text[[7, 123_456, 199_999]] = 6, 7, 8
    problem = Problem.plain(text, 9, 26)
    problem.locks[0], problem.loose[0] = (26, True) if spaced else (-1, False)
    excerpt = problem.excerpt()
    assert len(excerpt.text) < 1500
    assert excerpt.counts[6:].tolist() == [1, 1, 1]
