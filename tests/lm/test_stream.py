import io
from collections import Counter
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.codes import PLAIN, text
from uncipher.core.parallel import Threads
from uncipher.lm import trie
from uncipher.lm.build.reshape import reshaped
from uncipher.lm.ngrams import END, token_costs
from uncipher.lm.stream import read_tokens

LINES = st.lists(st.lists(st.sampled_from(["a", "bb", "<s>", "<unk>", "é"]), max_size=8), min_size=1).filter(any)


@given(LINES, st.integers(4, 40))
def test_the_stream_is_the_text_however_it_is_cut(lines, chunk):
    with mock.patch("uncipher.lm.stream.CHUNK", chunk):
        read = read_tokens(io.StringIO(text(lines)), "text", "spaces")
    tokens = np.concatenate(list(read.stream)).tolist()
    assert ["\n" if t == END else read.vocabulary[t] for t in tokens] == [w for line in lines for w in [*line, "\n"]]
    assert read.vocabulary[3:] == [word for word, _ in Counter(w for line in lines for w in line).most_common()]


@pytest.mark.parametrize(
    ("written", "code", "tokens"),
    [
        ("Don't go, Ann. Stay!", False, "don't go , ann . stay !"),
        ("No , no , no , don't , Mr. Lee . Stay !", False, "No , no , no , don't , Mr. Lee . Stay !"),
        ("the [UNK] of [UNK] [UNK]", False, "the [UNK] of [UNK] [UNK]"),
        ("Cafe\u0301, हिन्दी।", False, "café , हिन्दी ।"),
        ("12.3.4 7.1.9 12.3.4", True, "12.3.4 7.1.9 12.3.4"),
        ("12;7;104;7;12;9", True, "12 7 104 7 12 9"),
        ("14.3.5 5.7.1 16.1. 14.3.5 2.2", True, "14.3.5 5.7.1 16.1 . 14.3.5 2.2"),
        ("14.35, 5.57, 15.32, 5.57", True, "14.35 5.57 15.32 5.57"),
        ("A cat. A dog, too.\na cat . a dog , too .", False, "a cat . a dog , too . </s> a cat . a dog , too ."),
        ("Qx qx zy, Ab ab.", True, "Qx qx zy , Ab ab ."),
    ],
)
def test_how_a_text_is_split(written, code, tokens):
    read = read_tokens(io.StringIO(written), "text", code=code)
    assert [read.vocabulary[token] for token in next(iter(read.stream))[:-1]] == tokens.split()


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("size_known", [True, False])
def test_a_model_gives_back_its_counts(order, size_known, tmp_path):
    (tmp_path / "corpus").write_text(text(PLAIN))
    model = uncipher.train_model(tmp_path / "corpus", tmp_path / "model", unit="tokens", order=order)
    stored, names = model.ngrams("tokens"), model.vocabulary("tokens")
    ngrams, counts, vocabulary = reshaped(stored, names, model.units["tokens"].tokens * size_known)
    sentence = ["<s>", *PLAIN[0][: min(order, 3) - 1]]
    old, new = (np.array([words.index(word) for word in sentence]) for words in (names, vocabulary))
    assert token_costs(ngrams, new) == pytest.approx(token_costs(stored, old))
    spans, true = trie.levels(counts.first_child), Counter(pair for line in PLAIN for pair in pairwise(line))
    pairs = zip(trie.parents(counts.first_child, spans[1]) - 1, counts.token[spans[2]], strict=True)
    found = {(vocabulary[a], vocabulary[b]): n for (a, b), n in zip(pairs, counts.times[spans[2]], strict=True)}
    for pair, count in true.most_common(20):
        assert int(found[pair]) == pytest.approx(count, rel=0.15 if size_known else 0.5)


def test_counting_by_line_or_across_lines():
    stream = read_tokens(io.StringIO("a b\n\nb a\n"), "text").stream
    with Threads(1) as executor:
        assert [trie.level_sizes(stream.count(2, executor, by).first_child) for by in (True, False)] == [[5, 6], [5, 5]]
