from collections import Counter
from itertools import product

import numpy as np
import pytest

import uncipher
from uncipher.lm.chain import bigram_chain
from uncipher.lm.ngrams import END, START, token_costs
from uncipher.search.learning import gibbs
from uncipher.search.learning.shortlist import Bigrams
from uncipher.search.problem import FREE

TEXT = np.array([START, 3, 3, 4, END, START, 4, 5, END], np.int32)
PLACES, WORDS = np.flatnonzero(TEXT > END), (3, 4)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "corpus"
    path.write_text("a b a\na a b b\nb a\na b a b a\nb\n")
    return uncipher.train_model(path, path.with_suffix(".model"), unit="tokens").ngrams("tokens")


def toy(model, order):
    locks = np.array([0, START, END, FREE, FREE, FREE], np.int32)
    bigrams = Bigrams.of(bigram_chain(model))
    # Low concentrations, so that the restaurants matter.
    return gibbs.Story(TEXT, locks, np.zeros(6, int), np.full(6, 1 / 3), model, bigrams, order, 5, 1.5, 2.0)


def joint(story, words):
    """The generative story, told one word at a time."""
    seen, chance, start = Counter(), 1.0, 0
    for place, (symbol, word) in enumerate(zip(TEXT.tolist(), words, strict=True)):
        if word == START:
            start = place
            continue
        history = words[max(start, place - story.order + 1) : place]
        base = np.exp(-token_costs(story.model, np.array([*history, word]))[-1])
        chance *= (story.source * base + seen[history, word]) / (story.source + seen[history])
        chance *= (story.channel / 3 + seen["pair", word, symbol]) / (story.channel + seen[word])
        seen.update([(history, word), history, ("pair", word, symbol), word])
    return chance


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("whole_symbols", [False, True])
def test_the_samples_follow_the_exact_posterior(model, order, whole_symbols):
    story, exact = toy(model, order), {}
    for choice in product(WORDS, repeat=len(PLACES)):
        words = TEXT.copy()
        words[PLACES] = choice
        if not whole_symbols or len(set(zip(TEXT[PLACES], choice, strict=True))) == 3:
            exact[tuple(words.tolist())] = joint(story, tuple(words.tolist()))
    random, words, drawn, passes = np.random.default_rng(0), np.minimum(TEXT, 3), Counter(), 12_000
    for _ in range(passes):
        moves = (
            gibbs.symbol_moves(story, np.ones_like, random) if whole_symbols else gibbs.place_moves(story, 1.0, random)
        )
        words = gibbs.sample(story, words, moves)
        drawn[tuple(words.tolist())] += 1
    assert drawn.keys() <= exact.keys()
    distance = sum(abs(drawn[words] / passes - chance / sum(exact.values())) for words, chance in exact.items()) / 2
    assert distance < 0.03


def test_a_shard_sees_only_the_snapshot_of_the_others(model):
    story, words = toy(model, 3), np.minimum(TEXT, 3)
    for seed in range(30):
        moves = gibbs.place_moves(story, 1.0, np.random.default_rng(seed))
        together = gibbs.sample(story, words, moves, shards=len(PLACES))
        for move, place in enumerate(PLACES):
            alone = gibbs.Moves(PLACES[move:], np.arange(2), moves.temperature[move:], moves.uniform[move:])
            assert together[place] == gibbs.sample(story, words, alone)[place]
