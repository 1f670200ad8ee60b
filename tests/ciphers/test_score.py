import pytest

from uncipher import InputError, score


@pytest.mark.parametrize(
    ("output", "reference", "ciphertext", "ser", "mer"),
    [
        ("Ab, ca!\n", "abca", None, 0, 0),
        ("xbcx", "ab ca", None, 2 / 4, 1 / 3),
        ("ab_a", "abca", None, 1 / 4, 1 / 3),
        ("a_b ca", "abca", None, 0, 0),
        ("e\u0301a", "éa", None, 0, 0),
        ("aaaxb", "aaaab", "10 20 10 30 40", 1 / 5, 1 / 4),
    ],
)
def test_error_rates(output, reference, ciphertext, ser, mer):
    assert score(output, reference, ciphertext)[:2] == pytest.approx((ser, mer))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("abc", "ab"), "3 letters and the reference 2"), (("a", "1"), "no letters"), (("ab", "ab", "xyz"), "2 symbols")],
)
def test_texts_that_cannot_be_compared(arguments, cause):
    with pytest.raises(InputError, match=cause):
        score(*arguments)
