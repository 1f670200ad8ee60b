from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from uncipher.lm.chain import Chain, bigram_chain, letter_chain, narrowed
from uncipher.lm.ngrams import END, FIRST_TOKEN, START, token_costs
from uncipher.lm.score.tables import conditionals
from uncipher.search.learning import em
from uncipher.search.problem import FREE

SYMBOLS, STATES = 3, 4


def dense(chain):
    return chain.arcs.toarray() + np.outer(chain.backoff, chain.base)


def random_task(seed, text, locked):
    random = np.random.default_rng(seed)
    backoff, base = random.uniform(0.1, 0.9, STATES), random.dirichlet(np.ones(STATES))
    arcs = random.random((STATES, STATES)) * (random.random((STATES, STATES)) < 0.5) + np.eye(STATES)
    arcs *= ((1 - backoff) / arcs.sum(1))[:, None]
    chain = Chain.of(sparse.csr_array(arcs), backoff, base, np.arange(STATES), 0)
    locks = np.array([2 if locked else FREE, FREE, FREE])
    task = em.Task(chain, em.cut_up(np.array(text), FREE), locks, np.zeros(SYMBOLS, int), np.ones(STATES), em.EXACT)
    return task, random.random((SYMBOLS, STATES)) * (locks == FREE)[:, None]


@given(st.integers(0, 1000), st.lists(st.integers(0, SYMBOLS - 1), min_size=1, max_size=5), st.booleans())
def test_forward_backward_agrees_with_enumeration(seed, text, locked):
    task, start = random_task(seed, text, locked)
    channel = em.maximise(task, sparse.csr_array(start))
    written = sparse.csr_array((channel.chance, channel.token, channel.first), start.shape).toarray()
    steps, expected, total = dense(task.chain), np.zeros_like(start), 0.0
    for path in product(range(STATES), repeat=len(text)):
        chance = np.prod([steps[a, b] for a, b in pairwise((0, *path))]) * written[text, path].prod()
        np.add.at(expected, (text, path), chance)
        total += chance
    counts, likelihood = em.expect(task, channel)
    assert likelihood == pytest.approx(np.log(total))
    assert counts.toarray() == pytest.approx(expected / total)


@given(st.integers(0, 1000), st.lists(st.integers(0, SYMBOLS - 1), min_size=1, max_size=60), st.booleans())
def test_exact_em_never_lowers_the_likelihood(seed, text, locked):
    task, start = random_task(seed, text, locked)
    counts, likelihoods = sparse.csr_array(start), []
    for _ in range(15):
        counts, likelihood = em.expect(task, em.maximise(task, counts))
        likelihoods.append(likelihood)
    assert np.diff(likelihoods).min() > -1e-7


def test_pruning_keeps_to_its_width_and_to_one_count_a_place():
    task, _ = random_task(0, [0, 1, 2, 1] * 20, False)
    task = task._replace(pruning=em.Pruning(1, 0.0, 0.1))
    counts, _ = em.expect(task, em.maximise(task, None))
    assert counts.sum(1) == pytest.approx([20, 40, 20])
    assert counts.data == pytest.approx(counts.data.round())


def test_a_long_text_is_cut_at_its_boundaries():
    text = np.tile([5, 6, 7, 8, END], 1000)
    pieces = em.cut_up(text, END)
    assert np.array_equal(np.concatenate(pieces), text)
    assert [piece[-1] for piece in pieces] == [END] * 3


def test_the_chains_are_the_model(small_model):
    model = small_model.ngrams("tokens")
    chain = bigram_chain(model)
    steps = dense(chain)
    for first, second in product([START, 3, 4, 20], [END, 3, 5, 40]):
        cost = token_costs(model, np.array([first, second]))[1]
        assert steps[END if first == START else first, second] == pytest.approx(np.exp(-cost), rel=1e-4)
    assert dense(narrowed(chain, np.ones(len(steps)), 10)).sum(1) == pytest.approx(1, abs=1e-3)
    letters, state, spelled = letter_chain(conditionals(small_model, "letters", 3), 3), 0, np.array([19, 7, 4, 17])
    for letter, cost in zip(
        spelled, token_costs(small_model.ngrams("letters"), spelled + FIRST_TOKEN)[:3], strict=False
    ):
        arc = letters.first_arc[state] + letter
        state = letters.target[arc]
        assert (letters.token[state], -np.log(letters.weight[arc])) == (letter, pytest.approx(cost, abs=0.06))
