import io
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncipher.core.parallel import Threads
from uncipher.lm.ngrams import END, START, token_costs
from uncipher.lm.stream import framed, read_tokens
from uncipher.lm.whole import whole_sentences
from uncipher.translate.language import Language
from uncipher.translate.search.align import align
from uncipher.translate.search.extract import extract
from uncipher.translate.search.lattice import Search, decode, expected_counts
from uncipher.translate.search.sentences import Sentences
from uncipher.translate.steps import Pairs, make_steps

SWAP = 1.5


def language(text):
    return Language(read_tokens(io.StringIO(text), "text", "spaces"), Threads(1))


@pytest.fixture(scope="module")
def sides():
    return language("x y x\ny y\nx x y\n"), language("a b a\nb a\na a b b\nb\na b a b a b\na b a b b\n")


def derivations(source, steps, inserted=0, owed=None):
    """Each is a list of steps, with None for a swap."""
    if not source and owed is None:
        yield []
    for step in steps:
        size = len(step[0])
        if not size and inserted < 2:
            yield from ([step, *rest] for rest in derivations(source, steps, inserted + 1, owed))
        elif size and owed is not None:
            yield from ([step, *rest] for rest in derivations(source, steps) if step[0] == owed)
        elif size:
            if step[0] == source[:size]:
                yield from ([step, *rest] for rest in derivations(source[size:], steps))
            if step[0] == source[1 : 1 + size]:
                yield from ([None, step, *rest] for rest in derivations(source[1 + size :], steps, 0, source[:1]))


@settings(max_examples=15)
@given(st.lists(st.sampled_from([3, 4]), min_size=1, max_size=3), st.integers(0, 100))
def test_the_lattice_agrees_with_enumeration(sides, words, seed):
    source, target = sides
    nodes = [{tuple(w for w in row if w >= 0): n for n, row in enumerate(side.spelled.tolist())} for side in sides]
    listed = [((), (3,)), ((3,), (3,)), ((3,), ()), ((4,), (4,)), ((4,), (3, 4)), ((3, 4), (4,))]
    costs = dict(zip(listed, np.random.default_rng(seed).uniform(0, 3, len(listed)).astype(np.float32), strict=True))
    rows, columns = (np.array([nodes[k][step[k]] for step in listed]) for k in (0, 1))
    pairs = Pairs(rows, columns, target.spelled[columns], np.array(list(costs.values())), np.ones(len(rows)))
    steps = make_steps(*source.phrases[:2], pairs, target.trigrams, 10, np.full((2, source.size), SWAP / 2))
    total, uses, best = 0.0, dict.fromkeys(listed, 0.0), np.inf
    for derivation in derivations(tuple(words), listed):
        written = [*(word for step in derivation if step for word in step[1]), END]
        cost = token_costs(target.trigrams, np.array(written), target.trigrams.after_start).sum() + sum(
            float(costs.get(step, SWAP)) for step in derivation
        )
        total, best = total + np.exp(-cost), min(best, cost)
        for step in filter(None, derivation):
            uses[step] += np.exp(-cost)
    text, wide = Sentences.of(np.array(words), np.array([len(words)])), Search(128, 100.0, 1)
    counts, cost = expected_counts(target.trigrams, steps, wide, text, (len(source.spelled), len(target.spelled)))
    assert cost == pytest.approx(-np.log(total), abs=1e-3)
    assert counts[rows, columns] == pytest.approx(np.array(list(uses.values())) / total, abs=0.05)
    assert decode(target.trigrams, steps, wide, text).costs[0] == pytest.approx(best, abs=1e-3)


def test_whole_sentences_make_a_distribution_that_favours_them(sides):
    target = sides[1]
    model = whole_sentences(target.trigrams, framed(*target.sentences))
    for length in range(7):
        for history in product([3, 4], repeat=length):
            costs = [token_costs(model, np.array([START, *history, word]))[-1] for word in (0, END, 3, 4)]
            assert np.exp(-np.array(costs)).sum() == pytest.approx(1, abs=1e-4)
    sentence = np.array([START, *map(target.numbers.get, "ababb"), END])
    assert token_costs(model, sentence).sum() < token_costs(target.trigrams, sentence).sum() - 1


def test_alignment_finds_the_links_and_their_phrases():
    random = np.random.default_rng(0)
    lines = [random.choice(12, random.integers(3, 7), replace=False).tolist() for _ in range(300)]
    source = language("".join(" ".join(f"s{w}" for w in line) + "\n" for line in lines))
    target = language("".join(" ".join(f"t{w}" for w in [line[1], line[0], *line[2:]]) + "\n" for line in lines))
    aligned = align(source.lines, target.lines, (source.size, target.size))
    links = aligned.source_place[aligned.posterior > 0.5], aligned.target_place[aligned.posterior > 0.5]
    ours, theirs = (
        [side.vocabulary[t][1:] for t in side.lines.tokens[at]]
        for side, at in zip((source, target), links, strict=True)
    )
    assert ours == theirs
    assert len(ours) == len(source.lines.tokens)
    counts = extract((source.lines, target.lines), (source.phrases, target.phrases), links).tocoo()
    for row, column in zip(counts.row, counts.col, strict=True):
        one, other = (
            {side.vocabulary[w][1:] for w in side.spelled[node] if w >= 0}
            for side, node in ((source, row), (target, column))
        )
        assert one == other
    two = (source.spelled[counts.row] >= 0).sum(1) == 2
    assert counts.data[two].sum() == sum(len(list(pairwise(line))) - 1 for line in lines)
