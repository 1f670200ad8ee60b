from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.samples import HARBOUR
from uncipher.core.budget import Budget
from uncipher.lm.lexicon import patterns
from uncipher.lm.ngrams import FIRST_TOKEN, token_costs
from uncipher.lm.score.tables import conditionals, states_after
from uncipher.search.problem import Problem
from uncipher.search.substitution import word_patterns
from uncipher.search.substitution.beam import BeamSettings, beam_search
from uncipher.search.substitution.extension import EXTENSION_ORDERS, WORTH_WITH_WORDS, extension_order

texts = st.lists(st.integers(0, 3), min_size=1, max_size=14).map(lambda text: np.unique(text, return_inverse=True)[1])


def search(model, problem, budget=None, **settings):
    settings = BeamSettings(**{"width": 10**4, "threshold": np.inf, "homophones": 1, "order": 3, **settings})
    table = conditionals(model, "letters")
    settings = settings._replace(states=states_after(model, "letters", table))
    return beam_search(problem, model.ngrams("letters"), table, settings, budget or Budget())


def ngram_cost(model, gram):
    """The dense table, which is rounded to tenths, has orders up to five."""
    cost = token_costs(model.ngrams("letters"), FIRST_TOKEN + np.array(gram))[-1]
    table = conditionals(model, "letters")
    return cost if len(gram) > 5 else table.cost[table.start[len(gram)] + int("".join(map(str, gram)), 5)] / 10


def brute_force(model, text, homophones, order, paper):
    costs = {}
    for key in product(range(5), repeat=text.max() + 1):
        if np.bincount(key).max() <= homophones:
            plain = np.array(key)[text]
            costs[key] = sum(ngram_cost(model, plain[max(0, end - order) : end]) for end in range(1, len(text) + 1))
            if not paper:
                costs[key] -= np.log(np.bincount(text)[text] / np.bincount(plain)[plain]).sum()
    return costs


@given(texts, st.integers(1, 3), st.sampled_from([1, 2, 3, 5, 7]), st.sampled_from(EXTENSION_ORDERS), st.booleans())
def test_an_unpruned_beam_scores_every_key_as_brute_force_does(tiny_model, text, homophones, order, extension, paper):
    problem = Problem.plain(text, text.max() + 1, 5)
    keys, costs = search(
        tiny_model, problem, homophones=homophones, order=order, extension=extension, paper_score=paper
    )
    expected = brute_force(tiny_model, text, homophones, order, paper)
    found = dict(zip(map(tuple, keys.tolist()), costs, strict=True))
    if paper:  # the term that breaks ties is under half a step of the table
        assert found == pytest.approx({key: cost + 0.025 for key, cost in expected.items()}, abs=0.026)
    else:  # a rest cost is an estimate for partial keys, and leaves nothing in the cost of a whole one
        assert found == pytest.approx(expected, abs=2e-3)
    assert (np.diff(costs) >= 0).all()


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize(("width", "threshold"), [(10**4, 2.05), (7, np.inf), (300, 6.05)])
def test_pruning_is_figure_one_of_the_paper(tiny_model, monkeypatch, paper, width, threshold):
    monkeypatch.setattr("uncipher.search.substitution.beam._FIRST_BLOCK", 2)
    text = np.random.default_rng(1).integers(4, size=40)
    problem = Problem.plain(text, 4, 5)
    shares = np.exp([-ngram_cost(tiny_model, [letter]) for letter in range(5)])
    shares /= shares.sum()

    def partial_cost(key):
        total, run = 0.0, []
        for place, symbol in enumerate(text):
            run = [*run, key[symbol]][-3:] if symbol in key else []
            total += ngram_cost(tiny_model, run) if run and (not paper or len(run) == min(3, place + 1)) else 0
        if paper:
            surprise = np.log(shares.max() / shares)
            scale = 20 * len(text) * max(surprise.max(), 1)
            return total + sum(surprise[key[symbol]] for symbol in text if symbol in key) / scale
        return total

    beam = [{}]
    for symbol in extension_order(problem, "frequency", 3, Budget()):
        beam = sorted((key | {symbol: e} for key in beam for e in range(5) if e not in key.values()), key=partial_cost)
        beam = [key for key in beam[:width] if partial_cost(key) <= partial_cost(beam[0]) + threshold]
    _, costs = search(tiny_model, problem, width=width, threshold=threshold, extension="frequency", paper_score=paper)
    assert costs == pytest.approx(list(map(partial_cost, beam)), abs=1e-3)


def test_locked_symbols_keep_their_letters_to_themselves(tiny_model):
    problem = Problem.plain(np.array([0, 1, 2, 1, 0]), 3, 5)
    problem.locks[1] = 4
    keys, _ = search(tiny_model, problem)
    assert sorted(keys.tolist()) == [[a, 4, b] for a in range(4) for b in range(4) if a != b]


def test_out_of_time_it_still_gives_a_whole_key(tiny_model):
    keys, _ = search(tiny_model, Problem.plain(np.arange(20) % 5, 5, 5), Budget(0))
    assert sorted(keys[0]) == [0, 1, 2, 3, 4]


def test_the_papers_extension_orders():
    problem = Problem.plain(np.array([0, 3, 0, 4, 0, 5, 0, 1, 2, 1, 2, 1]), 6, 26)
    assert extension_order(problem, "frequency", 2, Budget()).tolist() == [0, 1, 2, 3, 4, 5]
    assert extension_order(problem, "ngrams", 2, Budget()).tolist() == [0, 3, 4, 5, 1, 2]


@given(texts, st.integers(1, 5), st.booleans())
def test_the_searched_order_is_the_best_of_all_orders(text, order, with_words):
    def worth(symbols):
        total = 0.0
        for step in range(1, len(symbols) + 1):
            run = 0
            for symbol in text:
                run = min(run + 1, order) * (symbol in symbols[:step])
                total += WORTH_WITH_WORDS[run] if with_words else max(run - 1, 0)
        return total

    count = text.max() + 1
    best = max(worth(symbols) for symbols in product(range(count), repeat=count) if len(set(symbols)) == count)
    found = extension_order(Problem.plain(text, count, 5), "searched", order, Budget(), with_words)
    assert worth(found.tolist()) == pytest.approx(best)


def test_long_ngrams_that_share_a_row_of_the_memo_keep_their_own_costs(tiny_model, monkeypatch):
    problem = Problem.plain(np.random.default_rng(2).integers(4, size=30), 4, 5)
    expected = brute_force(tiny_model, problem.text, 2, 7, paper=False)
    monkeypatch.setattr("uncipher.search.substitution.newly_fixed._MEMO_ROWS", 2)
    keys, costs = search(tiny_model, problem, homophones=2, order=7)
    assert dict(zip(map(tuple, keys.tolist()), costs, strict=True)) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_narrow_beam_solves_a_homophonic_cipher(seed):
    ciphertext = uncipher.encipher(HARBOUR, "homophonic", symbols=54, seed=seed).ciphertext
    solution = uncipher.solve(ciphertext, cipher="homophonic", lang="en", beam=1000, time_limit=100)
    assert uncipher.score(solution.plaintext, HARBOUR).ser <= 0.1


def test_the_papers_score_breaks_ties_by_unigrams():
    """Symbol 3 is the rarest and is in every 5-gram, so all keys tie until the last step."""
    model = uncipher.load_model("en")
    problem = Problem.plain(np.array([3, 0, 0, 0, 0, 3, 1, 1, 1, 1, 3, 2, 2, 2, 2, 3, 0, 0, 1]), 4, 26)
    settings = BeamSettings(1, np.inf, 1, 5, "frequency", paper_score=True)
    keys, _ = beam_search(problem, model.ngrams("letters"), conditionals(model, "letters"), settings, Budget())
    assert model.alphabet.decode(keys[0, :3]) == "eta"


def test_the_papers_score_extends_by_ngrams_unless_told_otherwise():
    ciphertext = uncipher.encipher(HARBOUR[:128], "simple", seed=0).ciphertext
    options = {"cipher": "simple", "lang": "en", "scoring": "paper", "beam": 10, "word_breaks": True}
    default, by_ngrams, by_frequency = (
        uncipher.solve(ciphertext, extension=extension, **options).plaintext
        for extension in (None, "ngrams", "frequency")
    )
    assert default == by_ngrams != by_frequency


def test_word_patterns_add_the_cost_of_each_finished_word():
    model = uncipher.load_model("en")
    problem = Problem.plain(np.array([3, 0, 1, 2, 0, 3]), 4, 26)
    problem.locks[3], problem.loose[3] = 26, True
    arguments = (
        problem,
        model.ngrams("spaced"),
        conditionals(model, "spaced"),
        BeamSettings(10**5, np.inf, 1, 5),
        Budget(),
    )
    plain, guided = (
        {
            model.alphabet.decode(key[[0, 1, 2, 0]]): cost
            for key, cost in zip(*beam_search(*arguments, words), strict=True)
        }
        for words in (None, word_patterns.WordPatterns(problem, patterns(model)))
    )
    unigram = dict(zip(model.vocabulary("words"), np.exp(-model.ngrams("words").short_cost[1:]), strict=False))
    floor = word_patterns.UNLISTED * word_patterns.UNLISTED_LETTER**3
    for word in ("else", "high", "qxzq"):
        expected = word_patterns.WEIGHT * np.log((unigram["that"] + floor) / (unigram.get(word, 0) + floor))
        assert guided[word] - plain[word] - guided["that"] + plain["that"] == pytest.approx(expected, abs=0.01)
