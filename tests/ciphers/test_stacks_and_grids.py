"""Columnar transposition, Playfair and Base64, against independent encipherers and as users give them."""

import base64
import textwrap

import numpy as np
import pycipher
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.samples import HARBOUR, LETTER, SENTENCE, bare, spaced
from uncipher import InputError, Key, apply, encipher
from uncipher.ciphers.families.columnar import column_sources
from uncipher.ciphers.keywords import keyed
from uncipher.lm.score.tables import conditionals
from uncipher.search.permutation.column_beam import column_search


@pytest.mark.parametrize("keyword", ["german", "zebras", "harbour", "mississippi"])
def test_columnar_against_pycipher(keyword):
    plain = bare(SENTENCE)
    assert bare(encipher(plain, "columnar", keyword).ciphertext) == pycipher.ColTrans(keyword).encipher(plain).lower()


def test_a_columnar_key_may_be_typed_in_several_ways():
    orders = {
        str(encipher(SENTENCE, "columnar", typed).key.order) for typed in ("zebra", "53241", "5,3,2,4,1", "4 2 1 3 0")
    }
    assert orders == {"[5, 3, 2, 4, 1]"}
    with pytest.raises(InputError, match="each of 1 to N once"):
        encipher(SENTENCE, "columnar", "1,1,2")


def test_playfair_against_pycipher():
    ciphertext, key = encipher(HARBOUR, "playfair", "monarchy")
    theirs = pycipher.Playfair(keyed("monarchy", key.alphabet).upper())
    assert theirs.decipher(bare(ciphertext)).lower() == bare(apply(key, ciphertext))


def test_playfair_fillers_are_put_in_and_taken_out():
    ciphertext, key = encipher("Balloon jet", "playfair", "monarchy", word_breaks=True)
    assert apply(key, ciphertext) == "Balxloon ietx"
    solution = uncipher.solve(encipher(HARBOUR[:300], "playfair", "monarchy").ciphertext)
    assert (str(solution.key), solution.segmented.lower()) == ("Playfair, keyword MONARCHY", spaced(HARBOUR[:300]))
    with pytest.raises(InputError, match="even number of letters"):
        apply(key, "abc")


def test_playfair_under_a_square_that_no_word_gives():
    ciphertext, key = encipher(LETTER, "playfair", "qmztgfkpwlsboxncryevhiadu")
    assert uncipher.solve(ciphertext, cipher="playfair", lang="en", time_limit=120).plaintext == apply(key, ciphertext)


@given(st.integers(2, 5), st.integers(0, 4), st.integers(0, 99))
def test_a_full_beam_has_each_order_of_columns_once(width, extra, seed):
    letters = np.random.default_rng(seed).integers(26, size=3 * width + extra)
    table = conditionals(uncipher.load_model("en"), "letters", 2)
    keys, costs = column_search(letters, letters[:0], width, table, 1000)
    assert len({tuple(key) for key in keys}) == len(keys) == np.prod(range(1, width + 1))
    rows = np.split(letters[column_sources(keys[0], len(letters))], range(width, len(letters), width))
    assert costs[0] == pytest.approx(sum(table.cost[table.places(row)].astype(int).sum() for row in rows) / 10)


def test_under_a_transposition_cribs_and_doubts_are_the_plaintexts():
    plain = bare(HARBOUR)[:90]
    ciphertext, key = encipher(plain, "columnar", "zebra", word_breaks=True)
    aligned = uncipher.align(ciphertext, key)
    assert "".join(ciphertext[offsets[0]] for offsets in aligned.sources) == plain
    assert uncipher.solve(ciphertext, cribs="ferry@8", period=5).plaintext == plain
    spoiled = apply(Key("columnar", order=[3, 5, 2, 4, 1]), ciphertext)
    assert uncipher.score(spoiled, plain, ciphertext, key)[-2:] == (2, 5)


@pytest.mark.parametrize(
    "written",
    [
        lambda data: base64.b64encode(data).decode(),
        lambda data: base64.urlsafe_b64encode(data).decode().rstrip("="),
        lambda data: "\r\n".join(textwrap.wrap(base64.b64encode(data).decode(), 76)) + "\r\n",
    ],
)
def test_base64_around_vigenere(written):
    plain = f"Où? {HARBOUR[:300]} ~~~"
    inner = "Où? " + encipher(plain[4:], key=Key("vigenere", keyword="emonl")).ciphertext
    text = written(inner.replace("Où", "Zù").encode())
    solution = uncipher.solve(text)
    assert (solution.plaintext, str(solution.key)) == (plain, "Vigenère, keyword LEMON + Base64")
    first = solution.aligned().sources[0]
    assert first == [0, 1]


def test_base64_of_plain_text_is_one_stage():
    solution = uncipher.solve(base64.b64encode(SENTENCE.encode()).decode())
    assert (solution.plaintext, solution.stages, solution.verdict) == (SENTENCE, ["base64"], "solved")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: apply("Base64", "not base64!"), "isn't Base64"),
        (lambda: apply("Base64", "/////w=="), "aren't UTF-8 text"),
        (lambda: uncipher.solve(SENTENCE, cipher="vigenere+columnar"), "can't take columnar off"),
        (lambda: encipher(SENTENCE, "vigenere+columnar", "lemon"), "a key for each of vigenere and columnar"),
        (lambda: encipher(SENTENCE, "+".join(["base64"] * 6)), "the limit is 5"),
        (lambda: Key("vigenere+base64", keyword="lemon"), "has only `stages`"),
        (lambda: apply("shift 3, backwards", SENTENCE), "'backwards'"),
    ],
)
def test_bad_requests_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_commands_take_a_printed_key(command, tmp_path):
    (tmp_path / "plain").write_text(HARBOUR)
    _, ciphertext, _ = command("encipher", "plain", "--cipher", "quagmire+base64", "--key", "spring,castle")
    status, plaintext, notes = command("solve", "--text", ciphertext)
    printed = next(line for line in notes.splitlines() if line.startswith("key: "))
    assert (status, plaintext) == (0, HARBOUR + "\n")
    assert command("apply", "--key", printed, "--text", ciphertext)[1] == plaintext
    assert command("encipher", "plain", "--key", printed)[1] == ciphertext


def test_a_table_with_gaps_is_completed():
    ciphertext = encipher(SENTENCE, "simple", "qmjztgfkpwlsboxncryevhiadu").ciphertext
    assert uncipher.solve(ciphertext, key="simple: T=e K=h").plaintext == SENTENCE
