import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncipher import InputError
from uncipher.text.alphabet import LATIN, Alphabet, capital, small
from uncipher.text.languages import languages


def folded(text, alphabet):
    return alphabet.decode(alphabet.encode(text))


@pytest.mark.parametrize(
    ("lang", "accents", "text", "expected"),
    [
        ("en", False, " Don’t re-read 1984, Zoë! \n\n Æsop ", "dont re read zoe\naesop"),
        ("en", False, "cafe\u0301 İzmir ﬁne λόγος end", "cafe izmir fine end"),
        ("de", False, "Größe ÜBER", "groesse ueber"),
        ("de", True, "Größe ÜBER Café", "größe über cafe"),
        ("ru", False, "Ёлка, мой", "елка мой"),
        ("ru", True, "Ёлка", "ёлка"),
        ("pl", False, "Łódź", "lodz"),
        ("en", False, "123 ...", ""),
    ],
)
def test_folding(lang, accents, text, expected):
    assert folded(text, languages()[lang].alphabet(accents)) == expected


@given(st.text())
def test_folding_twice_changes_nothing(text):
    alphabet = Alphabet(LATIN)
    once = folded(text, alphabet)
    assert folded(once, alphabet) == once
    assert set(once) <= set(LATIN + " \n")


@given(st.characters(categories=["L"]))
def test_changing_case_never_changes_the_length(letter):
    assert len(small(letter)) == len(capital(small(letter))) == 1


@pytest.mark.parametrize(
    ("corpus", "letters"), [("Ab ba", LATIN), ("γάτα ΓΑΤΑ γατας", "άαγστ"), ("abc åå", LATIN + "å")]
)
def test_discovering(corpus, letters):
    assert Alphabet.discover([corpus]).letters == letters


@pytest.mark.parametrize("letters", ["", "a", "aba", "a b"])
def test_bad_alphabets(letters):
    with pytest.raises(InputError, match="alphabet"):
        Alphabet(letters)


def test_every_other_alphabet_is_made_of_its_language():
    for language in languages().values():
        for letters in language.other_alphabets:
            assert set(Alphabet(letters).letters) <= set(language.letters + language.accents)
