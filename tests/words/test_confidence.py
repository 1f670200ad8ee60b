"""The score and the entries' confidence are earned, on codes that can't be read as well as on those that can."""

import io
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests import codes
from tests.codes import HIDDEN, NAMES, PLAIN, text
from tests.words.test_api import METHODS, solve
from uncipher.words.confidence import share_right


def shuffled(lines):
    words = iter(np.random.default_rng(0).permutation(list(chain(*lines))).tolist())
    return [[next(words) for _ in line] for line in lines]


UNREADABLE = {
    "shuffled": shuffled(HIDDEN[:400]),
    "another language": codes.sentences(400, 2, language=7),
    "backwards": [line[::-1] for line in HIDDEN[:400]],
    "uniform": np.random.default_rng(0).choice(codes.WORDS, (300, 10)).tolist(),
    "one line often": shuffled(HIDDEN[:1]) * 300,
    "one group": [["ba"] * 500],
}


def solved(lines, corpus=None, **options):
    return solve(codes.simple(lines), corpus, reference=io.StringIO(text(lines)), **options)


@pytest.mark.parametrize(
    ("name", "method"), [*((name, "auto") for name in UNREADABLE), *(("shuffled", method) for method in METHODS[1:])]
)
def test_what_cannot_be_read_is_unsolved(name, method):
    solution = solved(UNREADABLE[name], method=method, **({"iterations": 5} if "em" in method else {}))
    assert solution.verdict == "unsolved"
    assert solution.score <= 1 - solution.ser + 0.1
    assert len(solution.plaintext.splitlines()) == len(UNREADABLE[name])


def test_noise_is_unsolved_under_a_model_and_its_guesses_can_be_shown(tmp_path):
    (tmp_path / "corpus").write_text(text(PLAIN))
    model = uncipher.train_model(tmp_path / "corpus", tmp_path / "model", unit="tokens")
    solution = solved(UNREADABLE["shuffled"], model=model, min_confidence=0)
    assert solution.verdict == "unsolved"
    assert solution.unread < 0.5
    assert max(solution.key.confidence.values()) < 0.9


@pytest.mark.parametrize("lines", [1, 5, 20, 60, 150])
def test_a_short_code_is_not_overrated(lines):
    solution = solved(HIDDEN[:lines])
    assert solution.score <= 1 - solution.ser + 0.1
    sure = [word for word, group in NAMES.items() if solution.key.confidence.get(str(group), 0) >= 0.99]
    assert [solution.key.table[str(NAMES[word])] for word in sure] == sure


@pytest.mark.parametrize("method", ["auto", "beam", "bayes"])
def test_no_word_is_invented_for_punctuation_that_the_corpus_lacks(method):
    solution = solved(HIDDEN, text(line[:-1] for line in PLAIN), method=method, min_confidence=0)
    assert solution.key.table[str(NAMES["."])] == "<?>"
    assert solution.ser < 0.25


def test_a_code_without_punctuation_loses_no_word():
    assert solved([line[:-1] for line in HIDDEN], text(line[:-1] for line in PLAIN)).ser < 0.02


@given(st.lists(st.tuples(st.integers(1, 1000), st.floats(0, 1)), min_size=1))
def test_the_score_is_at_most_the_expected_share(entries):
    counts, confidence = np.array(entries).T
    assert 0 <= share_right(counts, confidence) <= np.average(confidence, weights=counts) + 1e-9
    assert share_right(counts, np.ones(len(counts))) == pytest.approx(1)
