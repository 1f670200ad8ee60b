from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uncipher
from tests.samples import LETTER, SENTENCE
from uncipher.core.budget import Budget
from uncipher.lm.ngrams import FIRST_TOKEN, token_costs
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals
from uncipher.search.problem import Problem
from uncipher.search.substitution import ilp, relaxation
from uncipher.search.substitution.astar import astar
from uncipher.search.substitution.exact import allowed_letters, key_cost
from uncipher.search.substitution.ilp import solve_program


@pytest.mark.parametrize("order", [2, 3])
@settings(max_examples=60)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=25), st.booleans(), st.booleans())
def test_both_find_what_brute_force_does(tiny_model, order, text, locked, multipliers):
    """Symbol 4 is an unreadable sign, which takes no letter from the others, and symbol 5 the word break."""
    table, problem = conditionals(tiny_model, "spaced", order), Problem.plain(np.array(text), 6, 5)
    problem.loose[4:], problem.locks[5], problem.locks[0] = True, 5, 3 if locked and 0 in text else -1
    keys = [np.array([*own, sign, 5]) for own, sign in product(permutations(range(5), 4), range(5))]
    keys = sorted(
        (key for key in keys if problem.locks[0] in (-1, key[0])), key=lambda key: key_cost(problem, table, key)
    )
    allowed = allowed_letters(problem, 6, problem.locks)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(relaxation, "_SUBGRADIENT_ROUNDS", 50 * multipliers)
        patch.setattr(relaxation, "_ARCS_A_CALL", 500)
        found = astar(problem, table, keys[-1], Budget()), solve_program(problem, table, allowed, 60)
    assert [(key_cost(problem, table, key), proved) for key, proved in found] == [
        (key_cost(problem, table, keys[0]), True)
    ] * 2


def test_the_cost_is_the_models(tiny_model):
    text, ngrams = np.array([0, 1, 2, 1, 3]), tiny_model.ngrams("letters")
    nats = sum(token_costs(ngrams, FIRST_TOKEN + text[max(end - 3, 0) : end])[-1] for end in range(1, 6))
    steps = key_cost(Problem.plain(text, 5, 5), conditionals(tiny_model, "letters", 3), np.arange(5))
    assert steps / STEPS_PER_NAT == pytest.approx(nats, abs=0.25)


def test_they_agree_with_each_other_and_a_wide_beam_and_say_so(command):
    cipher = uncipher.encipher(SENTENCE[:50], "simple", seed=1).ciphertext
    beam = uncipher.solve(cipher, cipher="simple", lang="en", scoring="paper", order=2, beam=100_000, time_limit=100)
    for method in ("astar", "ilp"):
        _, out, err = command("solve", "--text", cipher, "--method", method, "--time-limit", "100")
        assert out.strip() == beam.plaintext.strip()
        assert "\nproved: no key is likelier" in err


@pytest.mark.parametrize("method", ["astar", "ilp"])
def test_out_of_time_they_give_a_key_and_no_proof(method):
    cipher = uncipher.encipher(LETTER[:60], "simple", seed=1, word_breaks=False).ciphertext
    solution = uncipher.solve(cipher, method=method, order=3, time_limit=0.05)
    assert (solution.proved, solution.stopped, solution.key.cipher) == (False, "time limit", "simple")


@pytest.mark.parametrize("search", [astar, ilp.ilp])
def test_a_long_text_is_given_up_in_the_middle_of_a_bound(search, small_model, monkeypatch):
    turns, budget = [], Budget()
    monkeypatch.setattr(relaxation, "_viterbi", lambda _, __, start, stop: turns.append(stop - start) or budget.stop())
    table = conditionals(small_model, "letters", 3)
    problem = Problem.plain(np.random.default_rng(0).integers(0, 26, 3000), 26, 26)
    key, proved = search(problem, table, np.arange(26), budget)
    assert (key.tolist(), proved) == (list(range(26)), False)
    assert 0 < sum(turns) < 300


def test_a_program_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(ilp, "MOST_VARIABLES", 10)
    with pytest.raises(uncipher.InputError, match="variables"):
        uncipher.solve(SENTENCE, method="ilp")
