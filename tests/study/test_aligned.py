import re

import pytest

import uncipher
from tests.samples import HARBOUR, SENTENCE

KEYS = [
    ("shift", "3"),
    ("affine", "5,8"),
    ("simple", None),
    ("homophonic", None),
    ("vigenere", "lemon"),
    ("porta", "lemon"),
    ("autokey", "lemon"),
    ("quagmire", "spring,cat"),
    ("periodic", "one,two"),
]


@pytest.mark.parametrize(("cipher", "written"), KEYS)
def test_a_wrong_letter_is_not_the_likeliest_and_mending_it_mends_the_key(cipher, written):
    text, key = uncipher.encipher(HARBOUR, cipher, written, seed=1)
    aligned = uncipher.align(text, key)
    assert "".join(map("".join, zip(aligned.gaps, [*aligned.letters, ""], strict=True))) == uncipher.apply(key, text)
    wrong = list(aligned.likely_letters(2))[-1]
    spoiled = aligned.edited({2: wrong})
    assert spoiled.letters[2] == wrong != "e"
    likely = spoiled.likely_letters(2)
    assert (next(iter(likely)), sum(likely.values())) == ("e", pytest.approx(1))
    assert spoiled.edited({2: "e"}).plaintext == aligned.plaintext


def test_with_no_key_an_edit_starts_one():
    aligned = uncipher.align("12 7 12 9, 7")
    assert (aligned.symbols, aligned.letters) == (["12", "7", "12", "9", "7"], ["_"] * 5)
    assert aligned.edited({0: "a", 3: "sch"}).letters == ["a", "_", "a", "sch", "_"]
    with pytest.raises(uncipher.InputError, match="position"):
        aligned.edited({5: "a"})


def test_a_solution_aligns_with_its_confidence_and_restores_its_word_breaks():
    solution = uncipher.solve(uncipher.encipher(SENTENCE, "simple", seed=1, word_breaks=False).ciphertext)
    aligned = solution.aligned()
    assert (aligned.plaintext, aligned.segmented()) == (solution.plaintext, solution.segmented)
    assert aligned.confidence[0] == solution.confidence[aligned.symbols[0].lower()]


def test_a_notebook_shows_symbols_over_letters_and_no_markup_of_the_inputs():
    html = uncipher.solve("Gur xrl jnf haqre gur <qbbezng> nyy nybat.")._repr_html_()
    shown = re.sub(r"<[^>]*>|&#8203;", "", html)
    assert re.match("solved: shift, English; .* no doubtful lettersGTUhRe XkReLy", shown)
    assert "&lt;QdBo" in shown


def test_guesses_and_letters_that_the_key_cannot_hold_are_in_the_plaintext():
    numbers = uncipher.encipher(HARBOUR, "homophonic", seed=1).ciphertext.split()
    text = f"<CLEARTEXT EN Dear Sir>\n{' '.join([*numbers[:5], '?', *numbers[6:]])}\n<CLEARTEXT EN yours truly>"
    solution = uncipher.solve(text)
    assert (solution.guesses, solution.aligned().plaintext) == ({5: "h"}, solution.plaintext)
    assert solution.segmented.endswith("had happened yours truly")
    assert solution.aligned().edited({5: "x"}).letters[4:7] == ["t", "x", "e"]
    turned = uncipher.align(*uncipher.encipher(SENTENCE, "vigenere", "lemon")).edited({0: "t", 5: "x"})
    assert (turned.letters[0], turned.letters[5]) == ("T", "x")
