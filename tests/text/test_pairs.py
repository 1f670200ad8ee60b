import pytest

from uncipher import InputError
from uncipher.text.pairs import given_pairs, listed_pairs


@pytest.mark.parametrize("separator", ["=", " =", "= ", " = ", " ", "\t", ",", "; ", ": ", " - ", " -> "])
def test_separators(separator):
    assert listed_pairs(f"# my own words\n\ncasa{separator}small hut\n", "file", "A=B") == [("casa", "small hut")]


@pytest.mark.parametrize(
    ("given", "pair"),
    [
        ("7 =", ("7", "=")),
        ("7=,", ("7", ",")),
        ("7 1,000", ("7", "1,000")),
        ([("a", "b")], ("a", "b")),
        ("a b = c", ("a b", "c")),
    ],
)
def test_either_half_may_hold_a_separator(given, pair):
    assert given_pairs(given, "A=B") == [pair]


@pytest.mark.parametrize("given", ["casa", "casa,hut,noun", "buenos días,good morning", "a=b,c=d", "a\tb\tc"])
def test_what_is_not_one_pair(given):
    with pytest.raises(InputError, match="one pair"):
        given_pairs(given, "A=B")
