from types import SimpleNamespace

import pytest

from uncipher.solver.verdict import is_promising


@pytest.mark.parametrize(
    ("length", "evidence", "promising"),
    [(100, 30, False), (100, 40, True), (75_000, 300, False), (75_000, 6500, True)],  # the last is Copiale, half read
)
def test_a_partly_right_key_shows_promise_at_any_length(length, evidence, promising):
    assert is_promising(SimpleNamespace(confirmed=False, length=length, evidence=evidence)) == promising
