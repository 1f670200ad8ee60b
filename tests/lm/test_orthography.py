"""Transliterations, word lists and small corpora."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.samples import HARBOUR, LETTER, MIXED, spaced, substitute
from uncipher.text.alphabet import Alphabet

SCHEME = str.maketrans("eodwlg", "H$T<'>")  # with h and t, as in Buckwalter's scheme
ENGLISH = spaced(f"{HARBOUR} {LETTER}")
TRANSLITERATED = ENGLISH.translate(SCHEME)


@pytest.fixture
def train(tmp_path):
    def trained(text, **options):
        (tmp_path / "corpus").write_text(text, encoding="utf-8")
        return uncipher.train_model(tmp_path / "corpus", tmp_path / "model", **options)

    return trained


def test_a_transliteration_keeps_its_signs_and_capitals(train):
    model = train(TRANSLITERATED.replace(" anT ", ", anT ") + " <s>.")
    assert model.alphabet.cased
    assert set(model.alphabet.letters) == set(TRANSLITERATED) - {" "}
    assert model.alphabet.decode(model.alphabet.encode(TRANSLITERATED)) == TRANSLITERATED
    assert set(model.vocabulary("words")[3:]) == set(TRANSLITERATED.split())
    assert model.score(["thH"], "words") > model.score(["tHh"], "words")


def test_a_cipher_is_read_in_the_transliteration(train):
    plain = spaced(HARBOUR[:400])
    solution = uncipher.solve(substitute(plain, MIXED), model=train(TRANSLITERATED), cipher="simple")
    assert solution.plaintext == plain.translate(SCHEME)
    in_capitals = uncipher.solve(substitute(plain, MIXED).upper(), model=train(TRANSLITERATED), cipher="simple")
    assert in_capitals.plaintext == uncipher.apply(in_capitals.key, substitute(plain, MIXED)) == solution.plaintext


def test_a_transliteration_survives_an_arpa_file(train, tmp_path):
    model = train(TRANSLITERATED, unit="spaced")
    uncipher.export_arpa(model, tmp_path / "arpa")
    again = uncipher.import_arpa(tmp_path / "arpa", tmp_path / "again", alphabet=model.alphabet.letters)
    assert (again.alphabet.letters, again.vocabulary("spaced")) == (model.alphabet.letters, model.vocabulary("spaced"))
    with pytest.raises(uncipher.InputError, match="'é', which is no letter"):
        uncipher.import_arpa(tmp_path / "arpa", tmp_path / "again", alphabet="hHé")


def test_prose_is_no_transliteration(train, caplog):
    model = train(f"{HARBOUR} {LETTER} McAdam's well-known firm (AT&T) paid $5.")
    assert model.alphabet.letters == "abcdefghijklmnopqrstuvwxyz"
    assert not caplog.text


def test_what_an_alphabet_loses_is_named(train, caplog):
    train(TRANSLITERATED, lang="en")
    assert "taken as word breaks: $ < >" in caplog.text
    assert "capitals are taken as small letters" in caplog.text


@pytest.mark.parametrize(("given", "kept"), [("THE", "the"), ("thH$", "thH$"), ("THEß", "theß")])
def test_only_an_alphabet_of_mixed_case_keeps_it(train, given, kept):
    assert train(ENGLISH, alphabet=given).alphabet.letters == kept


def test_a_cased_alphabet_folds_what_it_lacks():
    alphabet = Alphabet("ahHS$")
    assert alphabet.decode(alphabet.encode("hH A s Ĥĥ $ x a")) == "hH a S Hh $ a"
    assert not Alphabet("abς").cased


@given(st.text("hHtT$<'", min_size=1))
def test_a_cased_alphabet_changes_none_of_its_own_letters(word):
    alphabet = Alphabet("hHtT$<'")
    assert alphabet.decode(alphabet.encode(word)) == word


def test_a_word_list_gives_a_model_that_knows_the_space(train):
    model = train("\n".join(sorted(set(ENGLISH.split()))))
    assert model.score([*"the", "<space>", *"man"], "spaced") > model.score([*"the", "q", *"man"], "spaced") + 2
    plain = spaced(HARBOUR[:400])
    assert uncipher.solve(substitute(plain, MIXED), model=model, cipher="simple").plaintext == plain


@pytest.mark.parametrize(("words", "order"), [(3000, 3), (10_000, 4), (30_000, 7)])
def test_the_default_order_follows_the_size_of_the_corpus(train, words, order):
    text = " ".join(np.random.default_rng(0).choice(ENGLISH.split(), words))
    assert train(text, unit="letters").info()["units"]["letters"]["order"] == order
