import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import SENTENCE
from uncipher import InputError, Key, encipher, load_key


@given(
    st.dictionaries(
        st.text(st.characters(codec="utf-8"), max_size=3), st.text("abc ", max_size=3), min_size=1, max_size=1
    )
)
def test_any_symbol_survives_the_file(tmp_path_factory, table):
    path, key = tmp_path_factory.mktemp("key") / "key", Key("homophonic", table=table, symbols="signs")
    key.save(path)
    assert load_key(path) == key


def test_a_key_typed_in_notepad(tmp_path):
    text = 'uncipher_key = 1\r\ncipher = "simple"  # mine\r\n[table]\r\nQ = "E"\r\nw = \'t\'\r\n'
    (tmp_path / "key").write_bytes(text.encode("utf-16"))
    assert load_key(tmp_path / "key").table == {"q": "e", "w": "t"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Q=R", "isn't a key file"),
        ("cipher = 'shift'", "uncipher_key = 1"),
        ("uncipher_key = 2\ncipher = 'shift'", "upgrade"),
        ("uncipher_key = 1\ncipher = 'shift'\nshift = 'x'", "shift must be of type int"),
        ("uncipher_key = 1\ncipher = 'shift'\nshfit = 1", "shfit"),
        ("uncipher_key = 1\ncipher = 'vigenere'", "needs its keyword"),
        ("uncipher_key = 1\ncipher = 'simple'\ntable = {q = 1}", "in quotes"),
        ("uncipher_key = 1\ncipher = 'simple'\ntable = {q = 'a', Q = 'b'}", "two meanings"),
        ("uncipher_key = 1\ncipher = 'periodic'\ntables = [1]", "in quotes"),
    ],
)
def test_bad_key_files_are_named(tmp_path, text, cause):
    (tmp_path / "key").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_key(tmp_path / "key")


@pytest.mark.parametrize(
    ("cipher", "written", "start"),
    [
        ("shift", "3", "shift 3"),
        ("shift", "13", "shift 13 (ROT13)"),
        ("affine", "atbash", "affine 25x + 25 (Atbash)"),
        ("vigenere", "31415", "Vigenère, keyword DBEBF (Gronsfeld 31415)"),
        ("quagmire", "spring,cat", "Quagmire III, keyword CAT under A, alphabets keyed by SPRING"),
        ("simple", "lighthouse", "simple, cipher alphabet keyed by LIGHTOUSE: "),
        ("simple", "wolfghijkmnpqrstuvxyzabcde", "simple, cipher alphabet keyed by WOLF: "),
        ("simple", "qmjztgfkpwlsboxncryevhiadu", "simple: Q=a M=b"),
    ],
)
def test_keys_as_people_write_them(cipher, written, start):
    assert str(encipher(SENTENCE, cipher, written).key).startswith(start)
