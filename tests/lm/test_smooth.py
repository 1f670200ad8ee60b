import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from uncipher.lm import trie
from uncipher.lm.build import count
from uncipher.lm.ngrams import END, FIRST_TOKEN, NO_HISTORY, START, token_costs
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals, gaps
from uncipher.lm.units import Tokenizer


def count_by_hand(sentences, order):
    return Counter(tuple(s[i : i + n]) for s in sentences for n in range(1, order + 1) for i in range(len(s) - n + 1))


def kneser_ney(sentences, order, vocabulary):
    """Chen & Goodman's equations, written out over dictionaries."""
    raw = count_by_hand(sentences, order)
    continued = Counter(gram[1:] for gram in raw)
    counts = {gram: n if len(gram) == order or gram[0] == START else continued[gram] for gram, n in raw.items()}
    discounts = {}
    for length in range(1, order + 1):
        n = Counter(times for gram, times in counts.items() if len(gram) == length)
        found = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3) if n[k] and n[4]]
        discounts[length] = [0, *found] if len(found) == 3 and min(found) > 0 else [0, 0.5, 1, 1.5]

    def probability(history, token):
        lower = probability(history[1:], token) if history else 1 / (vocabulary - 1)
        after = {gram[-1]: n for gram, n in counts.items() if gram[:-1] == history and gram[-1] != START}
        if not after:
            return lower
        taken = {word: discounts[len(history) + 1][min(n, 3)] for word, n in after.items()}
        return (after.get(token, 0) - taken.get(token, 0) + sum(taken.values()) * lower) / sum(after.values())

    return probability


@given(
    st.lists(st.lists(st.lists(st.integers(3, 6), max_size=9), min_size=1, max_size=4), min_size=1), st.integers(1, 8)
)
def test_merged_shards_count_what_a_counter_does(shards, order):
    shards = [[[START, *sentence, END] for sentence in shard] for shard in shards]
    counts = count.merge_all(count.count_shard(np.concatenate(shard), order) for shard in shards)
    grams = {0: ()}
    for level in trie.levels(counts.first_child)[:-1]:
        for node, parent in enumerate(trie.parents(counts.first_child, level), level.stop):
            grams[node] = (*grams[parent], counts.token[node])
    found = {gram: counts.times[node] for node, gram in grams.items() if node and counts.times[node]}
    assert found == count_by_hand([sentence for shard in shards for sentence in shard], order)


@pytest.mark.parametrize("unit", ["letters", "spaced", "words"])
def test_the_model_and_each_short_order_are_modified_kneser_ney(small_model, corpus, unit):
    model, tokenizer = small_model.ngrams(unit), Tokenizer(small_model.alphabet, unit)
    tokens = tokenizer(corpus.read_text())
    sentences = [part.tolist() for part in np.split(tokens, np.flatnonzero(tokens == START)[1:])]
    size = len(tokenizer.vocabulary)
    text = [*sentences[1][1:9], 0, *sentences[3][4:8], *sentences[0][2:6], END]
    whole = kneser_ney(sentences, model.order, size)
    expected = [whole(tuple([START, *text][: i + 1][1 - model.order :]), token) for i, token in enumerate(text)]
    assert token_costs(model, np.array(text), model.after_start) == pytest.approx(-np.log(expected), abs=1e-3)
    for order in range(1, model.order):
        short = kneser_ney(sentences, order, size)
        for start in range(len(text) - order):
            gram = text[start : start + order]
            cost = token_costs(model, np.array(gram), NO_HISTORY)[-1]
            assert cost == pytest.approx(-math.log(short(tuple(gram[:-1]), gram[-1])), abs=1e-3)


@pytest.mark.parametrize("size", [None, "10kB"])
@pytest.mark.parametrize("at_start", [True, False])
def test_probabilities_sum_to_one_pruned_or_not(corpus, tmp_path, monkeypatch, size, at_start):
    monkeypatch.setattr("uncipher.lm.build.train.COARSE_STEP", 1e-3)
    trained = uncipher.train_model(corpus, tmp_path / "m", order=4, word_order=2, size=size)
    for unit in trained.units:
        model, tokens = trained.ngrams(unit), range(len(trained.vocabulary(unit)))
        state = model.after_start if at_start else NO_HISTORY
        for history in ([], [4], [22, 10], [22, 10, 7], [3, 3, 3, 3]):
            history = [token % len(tokens) for token in history]
            total = sum(math.exp(-token_costs(model, np.array([*history, token]), state)[-1]) for token in tokens)
            assert total == pytest.approx(1, abs=3e-3)


@given(st.lists(st.integers(0, 4), min_size=5, max_size=5), st.integers(1, 31))
def test_dense_tables_agree_with_the_trie(tiny_model, letters, mask):
    model, table, rows = tiny_model.ngrams("letters"), conditionals(tiny_model, "letters"), gaps(tiny_model, "letters")
    costs = token_costs(model, FIRST_TOKEN + np.array(letters))
    for length in range(1, 6):
        index = table.start[length] + int("".join(map(str, letters[:length])), 5)
        assert table.cost[index] / STEPS_PER_NAT == pytest.approx(costs[length - 1], abs=0.051)
    filled = np.where(mask >> np.arange(5) & 1, letters[0], letters)
    by_last = rows.rows[rows.start[16] + rows.stride[16] @ filled, filled[4]]  # test_anneal.py checks its value
    assert rows.rows[rows.start[mask] + rows.stride[mask] @ letters, letters[0]] == by_last
