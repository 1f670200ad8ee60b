import json

import pytest

from tests.solver.pinned import CASES, PINS, outcome

PINNED = json.loads(PINS.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_a_pinned_cipher_is_read_as_well_and_as_cheaply_as_before(name):
    found, pinned = outcome(name), dict(PINNED[name])
    assert found.pop("wrong") <= pinned.pop("wrong")
    assert found.pop("effort") <= 1.25 * pinned.pop("effort") + 20
    assert found == pinned
