import pycipher
import pytest

from tests.samples import HARBOUR, MIXED, SENTENCE, bare, spaced
from uncipher import InputError, Key, apply, encipher
from uncipher.text.alphabet import LATIN


@pytest.mark.parametrize(
    ("cipher", "key", "theirs"),
    [
        ("shift", "3", pycipher.Caesar(3)),
        ("shift", "D", pycipher.Caesar(3)),
        ("shift", "rot13", pycipher.Rot13()),
        ("affine", "atbash", pycipher.Atbash()),
        ("affine", "5, 8", pycipher.Affine(5, 8)),
        ("simple", MIXED, pycipher.SimpleSubstitution(MIXED.upper())),
        ("vigenere", "Lantern", pycipher.Vigenere("LANTERN")),
        ("vigenere", "31415", pycipher.Gronsfeld([3, 1, 4, 1, 5])),
        ("beaufort", "lantern", pycipher.Beaufort("LANTERN")),
        ("porta", "lantern", pycipher.Porta("LANTERN")),
        ("autokey", "lantern", pycipher.Autokey("LANTERN")),
    ],
)
def test_against_pycipher(cipher, key, theirs):
    assert bare(encipher(HARBOUR, cipher, key).ciphertext) == theirs.encipher(bare(HARBOUR)).lower()


def test_the_forms_that_pycipher_has_only_in_parts():
    plain = bare(HARBOUR)
    running = ("lantern" + plain).upper()
    assert (
        encipher(plain, "vigenere", "lantern", form="variant")[0]
        == pycipher.Vigenere("LANTERN").decipher(plain).lower()
    )
    assert (
        encipher(plain, "autokey", "lantern", form="variant")[0] == pycipher.Vigenere(running).decipher(plain).lower()
    )
    assert (
        encipher(plain, "autokey", "lantern", form="beaufort")[0] == pycipher.Beaufort(running).encipher(plain).lower()
    )


@pytest.mark.parametrize(
    ("form", "key", "top", "bottom"),
    [
        ("I", "spring,cat", "springabcdefhjklmoqtuvwxyz", LATIN),
        ("II", "spring,cat", LATIN, "springabcdefhjklmoqtuvwxyz"),
        ("III", "spring,cat", "springabcdefhjklmoqtuvwxyz", "springabcdefhjklmoqtuvwxyz"),
        ("IV", "spring,autumn,cat", "springabcdefhjklmoqtuvwxyz", "autmnbcdefghijklopqrsvwxyz"),
    ],
)
def test_quagmires_against_paper_strips(form, key, top, bottom):
    strips = [next(s for s in (bottom[n:] + bottom[:n] for n in range(26)) if s[top.index("a")] == k) for k in "cat"]
    expected = "".join(strips[i % 3][top.index(letter)] for i, letter in enumerate(bare(HARBOUR)))
    assert encipher(bare(HARBOUR), "quagmire", key, form=form).ciphertext == expected


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        (Key("vigenere", keyword="ab"), "aa, aaa!", "ab, aba!"),
        (Key("vigenere", keyword="abc", steps="characters"), "aa, aaa!", "ab, bca!"),
        (Key("vigenere", keyword="abc", restart=True), "aa\faaaa", "ab\fabca"),
        (Key("autokey", keyword="b", restart=True), "cc\fcc", "de\fde"),
        (Key("shift", shift=1, alphabet="абв", lang="ru"), "Ва, xб", "Аб, xв"),
    ],
)
def test_how_a_key_moves(key, text, expected):
    assert encipher(text, key=key).ciphertext == expected
    assert apply(key, expected) == text


def test_accented_letters_do_not_show_through_and_others_are_reported(caplog):
    assert encipher("Café Straße λ", "shift", "1").ciphertext == "Dbgf Tusbttf λ"
    assert "λ" in caplog.text


def test_homophones_are_shared_out_by_frequency():
    ciphertext, key = encipher(HARBOUR, "homophonic", symbols=60, word_breaks=True, seed=1)
    letters = list(key.table.values())
    assert (len(letters), set(letters), letters.count("z")) == (60, set(LATIN), 1)
    assert letters.count("e") >= 6
    assert apply(key, ciphertext).strip() == spaced(HARBOUR)


def test_only_a_seed_repeats_a_random_key():
    assert encipher(SENTENCE, "simple", seed=5) == encipher(SENTENCE, "simple", seed=5) != encipher(SENTENCE, "simple")


def test_apply_marks_what_the_key_lacks_and_reads_padded_numbers():
    assert apply(Key("simple", table={"Q": "A", "w": "b"}), "Qw, wz!") == "Ab, b_!"
    assert apply(Key("homophonic", table={"01": "a", "2": "sch", "3": ""}, symbols="numbers"), "1 002 3 4") == "asch_"
    with pytest.raises(InputError, match="none of the text's symbols"):
        apply(Key("simple", table={"q": "a"}), "1 2 3")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("abc", "enigma"), "must be one of"),
        (("123", "simple"), "no letter"),
        (("abc", "affine", "2,1"), "share no factor"),
        (("abc", "shift", "many"), "a number"),
        (("abc", "vigenere", "k3y"), "'3'"),
        (("abc", "simple", MIXED[:-1] + "q"), "lacks u"),
        (("abc", "quagmire", "one"), "KEYWORD"),
        (("abc", "vigenere", Key("shift")), "for a shift cipher"),
        (("abc", None, Key("simple", table={"x": "a"})), "no symbol for the letter 'b'"),
    ],
)
def test_bad_requests(arguments, cause):
    with pytest.raises(InputError, match=cause):
        encipher(*arguments)
