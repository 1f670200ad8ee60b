import io
from itertools import chain

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests import codes
from uncipher.lm.stream import read_tokens
from uncipher.words.period import find_period

LINES = codes.sentences(1200, 2)


def period_of(lines):
    return find_period(read_tokens(io.StringIO(codes.text(lines)), "the cipher", "spaces", code=True).stream)[:2]


def in_rows(lines, width):
    groups = list(chain(*lines))
    return [groups[start : start + width] for start in range(0, len(groups), width)]


def short_sentences(seed):
    """Each position has words of its own, and a few long lines begin again, as a pair of sentences does."""
    random = np.random.default_rng(seed)

    def sentence():
        return [f"{min(at, 2)}-{int(random.zipf(1.5)) % 200}" for at in range(random.integers(3, 9))] + ["."]

    return [list(chain(*(sentence() for _ in range(5 if random.random() < 0.005 else 1)))) for _ in range(1500)]


@pytest.mark.parametrize("seed", range(8))
def test_a_few_long_lines_make_no_period(seed):
    assert period_of(short_sentences(seed)) == (1, False)


@pytest.mark.parametrize(
    "lines",
    [
        sorted(LINES),
        sorted(LINES, key=len),
        [line[:6] for line in LINES if len(line) >= 6],
        in_rows(LINES, 10),
        in_rows([list(chain(*LINES))[:3000]] * 2, 10**6),
        LINES[:3] * 300,
        [["7"]],
        [["1", "2"]] * 500,
    ],
    ids=[
        "sorted",
        "by length",
        "one length",
        "rows",
        "a text twice",
        "a few lines often",
        "one group",
        "one line often",
    ],
)
def test_the_layout_makes_no_period(lines):
    assert period_of(lines) == (1, False)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 30), st.sampled_from([7, 11, 10**6]))
def test_a_running_key_is_found_in_rows_of_any_width(period, width):
    assume(width != period)
    lines = in_rows(codes.periodic(False, shifts=range(period)), width)
    assert period_of(lines) == (period, False)


@pytest.mark.parametrize("period", [2, 6, 9])
def test_a_key_that_restarts_is_found(period):
    assert period_of(codes.periodic(True, shifts=range(period))) == (period, True)
