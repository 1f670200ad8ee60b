"""What users bring: each kind of input, made afresh."""

import base64
import hashlib
import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uncipher
from tests.samples import FOREIGN, HARBOUR, LETTER, MIXED, SENTENCE, bare, spaced, substitute, wrong
from uncipher import InputError, Key, encipher
from uncipher.text.alphabet import LATIN

PLAIN = HARBOUR[:430]
CIPHER = substitute(PLAIN, MIXED)
NUMBERS = [MIXED.index(letter) * 3 + 1 for letter in bare(PLAIN)]


def solve(text, **options):
    return uncipher.solve(text, **{"time_limit": 120, **options})


def test_a_newspaper_cryptogram():
    plain = "“I don’t mind the well-known 9 o’clock train; it’s the waiting that I can’t stand.” —Ingrid Kowalczyk"
    solution = solve(substitute(plain, MIXED))
    assert solution.plaintext[:-9] == plain[:-9]
    assert solution.key.cipher == "simple"


def test_an_apostrophe_is_evidence():
    with_it, without = (solve(substitute(text, MIXED), cipher="simple").plaintext for text in ("we won't", "we wont"))
    assert with_it[-2:] in ("'t", "'s")
    assert bare(with_it) != bare(without)


@pytest.mark.parametrize("layout", [lambda s: " ".join(textwrap.wrap(s, 5)), lambda s: s, " ".join])
def test_spaces_that_are_not_word_breaks(layout):
    solution = solve(layout(bare(CIPHER).upper()))
    assert solution.plaintext == layout(bare(PLAIN).upper())
    assert solution.segmented == spaced(PLAIN).upper()
    assert "no word breaks" in solution.reading


def test_false_word_breaks():
    cuts = np.cumsum(np.random.default_rng(0).integers(2, 9, size=60))
    text = " ".join("".join(part) for part in np.split(np.array(list(bare(CIPHER))), cuts[cuts < len(bare(CIPHER))]))
    assert solve(text).segmented == spaced(PLAIN)


@pytest.mark.parametrize(
    "layout",
    [
        lambda s: textwrap.fill(s, 50),
        lambda s: "  \r\n".join(textwrap.wrap(s, 50)) + "\r\n",
        lambda s: "\n".join(s[i : i + 40] for i in range(0, len(s), 40)),
        lambda s: f"Puzzle number 12: a journey\n\n{s}\n\nAnswer tomorrow\n",
    ],
)
def test_wrapping_line_ends_and_titles(layout):
    assert solve("\ufeff" + layout(CIPHER)).plaintext == layout(PLAIN)


def test_a_grid_in_which_case_digits_and_punctuation_are_symbols():
    signs = "aAbBcCdDeEfFgGhHiIjJkKlLmMnN0123456789+-*/=.,;:?!#()"
    numbers = encipher(PLAIN, "homophonic", symbols=len(signs), seed=3).ciphertext.split()
    grid = "\n".join(textwrap.wrap("".join(signs[int(n) - 1] for n in numbers), 17, break_on_hyphens=False))
    solution = solve("Z 340\n" + grid)
    assert solution.plaintext.startswith("Z 340\n")
    assert wrong(solution.plaintext[6:], PLAIN) <= 2


@pytest.mark.parametrize("spaces", [" ", ""])
def test_an_alphabet_of_29_with_punctuation_in_it(spaces):
    plain = spaced(PLAIN).replace(" ", spaces)
    assert solve(substitute(plain, ",mjz.gfkpwlsboxncry-vhiadu")).plaintext == plain


@pytest.mark.parametrize("symbols", [MIXED + "#", MIXED[:4] + " " + MIXED[5:] + MIXED[4]])
def test_a_symbol_that_stands_for_the_space(symbols):
    assert solve(substitute(spaced(PLAIN), symbols, LATIN + " ")).plaintext == spaced(PLAIN)


@pytest.mark.parametrize(
    ("separator", "form"),
    [(" ", "d"), (",", "d"), ("; ", "d"), (".", "d"), ("-", "d"), (" ", "03d"), (" ", "4d"), ("", "02d"), ("", "03d")],
)
def test_numbers(separator, form):
    assert solve(separator.join(format(number, form) for number in NUMBERS)).plaintext == bare(PLAIN)


@pytest.mark.parametrize(("separator", "word_break"), [(" ", " / "), (",", "|"), ("-", " "), ("", " ")])
def test_numbers_with_word_breaks(separator, word_break):
    words = [separator.join(f"{MIXED.index(letter) + 10}" for letter in word) for word in spaced(PLAIN).split()]
    assert solve(word_break.join(words)).plaintext == spaced(PLAIN)


def test_words_in_clear_among_numbers():
    text = f"{' '.join(map(str, NUMBERS[:101]))} by order of the King {' '.join(map(str, NUMBERS[101:]))}"
    assert solve(text).plaintext == f"{bare(PLAIN)[:101]} by order of the King {bare(PLAIN)[101:]}"


def test_named_signs():
    names = ["zzz", "c.", "C.", "c", "y..", "y.", "S001", "S002", *(f"{letter}ar" for letter in LATIN[:18])]
    assert solve(" ".join(names[MIXED.index(letter)] for letter in bare(PLAIN))).plaintext == bare(PLAIN)


def test_a_decode_transcription():
    tokens = [f"{number:02d}" for number in NUMBERS]
    tokens[9] = "?"
    text = (
        f"#CATALOG NAME: Test 1\n#IMAGE NAME: 1.jpg\n<CLEARTEXT LA Anno\nDomini 1650>\n{' '.join(tokens[:101])}\n"
        f"<CATCHWORD {tokens[101]}\n{tokens[102]}>\n#IMAGE NAME: 2.jpg\n{' '.join(tokens[101:])}\n"
    )
    solution = solve(text)
    assert solution.plaintext.split() == ["Anno", "Domini", "1650", bare(PLAIN)[:101], bare(PLAIN)[101:]]
    assert solution.plaintext.index("whenthe") + 9 in solution.doubtful


@pytest.mark.parametrize(
    "symbols",
    [
        [chr(0x16A0 + i) for i in range(26)],
        ["👩‍🚀", "👍🏽", "👍", "🇸🇪", *(chr(0x1F600 + i) for i in range(22))],
        list("áàâäãéèêëíìîïóòôöõúùûüýñçž"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_one_symbol_for_each_character_as_a_reader_sees_it(symbols, form):
    ciphertext = unicodedata.normalize(form, substitute(PLAIN.lower(), symbols))
    assert solve(ciphertext).plaintext == PLAIN.lower()


@pytest.mark.parametrize(
    "plain", [FOREIGN["de"], "When İpek came to İzmir there was nobody on the quay but an old man."]
)
def test_letters_that_the_encipherer_passed_over_never_shift_the_key(plain):
    shifts = iter([2, 0, 19] * 100)
    ciphertext = "".join(substitute(c, np.roll(list(LATIN), -next(shifts))) if c.lower() in LATIN else c for c in plain)
    solution = solve(ciphertext)
    assert (solution.plaintext, solution.key.keyword) == (plain, "cat")


def test_a_flag_keeps_its_braces_digits_and_case():
    plain = "Well done, you have found the secret and here is your reward: flag{mIx3d_Case}"
    assert solve(substitute(plain, MIXED)).plaintext[:-11] == plain[:-11]
    assert solve(encipher(plain, "shift", "7").ciphertext).plaintext == plain
    assert solve(encipher("crossing_theriver", "shift", "9").ciphertext).plaintext == "crossing_theriver"


def test_a_letter_that_the_text_does_not_settle_is_marked():
    plain = "the man in the station said that the name on the other side is qz"
    solution = solve(substitute(plain, MIXED))
    assert {len(plain) - 2, len(plain) - 1} <= set(solution.doubtful) <= set(range(len(plain) - 2, len(plain)))
    assert solution.confidence[MIXED[4]] > 0.99 > 0.95 > solution.confidence[MIXED[25]]


@pytest.mark.parametrize("steps", ["letters", "characters"])
def test_a_key_that_skips_or_steps_over_punctuation(steps):
    key = Key("vigenere", keyword="lantern", steps=steps)
    assert solve(encipher(PLAIN, key=key).ciphertext).key == key


@pytest.mark.parametrize("saved_with", ["\r\n", "\n"])
def test_a_key_that_stepped_over_both_bytes_of_a_windows_line_end(saved_with):
    plain = "\r\n".join(textwrap.wrap(PLAIN, 60))
    ciphertext = "".join(
        substitute(c, np.roll(list(LATIN), -LATIN.index("garden"[i % 6]))) for i, c in enumerate(plain)
    )
    solution = solve(ciphertext.replace("\r\n", saved_with))
    assert (solution.plaintext, solution.key.keyword) == (plain.replace("\r\n", saved_with), "garden")


def test_miscopied_symbols():
    letters = list(bare(substitute(HARBOUR, MIXED)))
    letters[20::70] = "1q2m3j4z5t"[: len(letters[20::70])]
    solution = solve("".join(letters), format="signs")
    assert wrong(solution.plaintext, HARBOUR) <= 10


@pytest.mark.parametrize("title", ["CRYPTOQUOTE", "Day 3", "Page one"])
def test_a_short_title_neither_changes_nor_moves_the_key(title):
    solution = solve(f"{title}\n{encipher(PLAIN, 'vigenere', 'lemon').ciphertext}")
    assert (solution.plaintext, solution.key.keyword) == (f"{title}\n{PLAIN}", "lemon")


def test_numbers_with_a_title_a_signature_and_numbered_lines():
    lines = [(f"{i // 40 + 1}. ", NUMBERS[i : i + 40], bare(PLAIN)[i : i + 40]) for i in range(0, len(NUMBERS), 40)]
    body = "\n".join(label + " ".join(map(str, numbers)) for label, numbers, _ in lines)
    expected = "\n".join(label + letters for label, _, letters in lines)
    letter = "Letter to the Duke\n{}\nYour humble servant"
    assert solve(letter.format(body)).plaintext == letter.format(expected)


def test_a_line_of_cipher_that_looks_like_a_header_is_kept():
    plain = f"#ONE: {SENTENCE}\n{PLAIN}"
    assert solve(substitute(plain, MIXED)).plaintext == plain


@pytest.mark.parametrize("alphabet", [LATIN + ",.-", LATIN + "0123456789"])
def test_an_alphabet_with_punctuation_or_digits_turns_on_them_too(alphabet):
    plain = f"{PLAIN.lower()} at 9"
    ciphertext, key = encipher(plain, "vigenere", "cat", alphabet=alphabet)
    assert uncipher.apply(key, ciphertext) == solve(ciphertext, alphabet=alphabet).plaintext == plain


@pytest.mark.parametrize(
    ("plain", "times"),
    [("Send help quickly. ", 5), ("My big dog bit Max. ", 3), ("qwhzkdmvprtxcblnfjsg", 3), ("No play. ", 400)],
)
def test_saying_it_again_is_no_evidence(plain, times):
    solution = solve(substitute(plain, MIXED) * times, time_limit=1)
    assert solution.verdict != "solved" or solution.plaintext == plain * times


def test_a_part_under_another_key_is_doubtful_and_the_whole_not_solved():
    solution = solve(f"{encipher(PLAIN, 'shift', '3').ciphertext} {encipher(SENTENCE, 'shift', '10').ciphertext}")
    assert (solution.plaintext[: len(PLAIN)], solution.verdict) == (PLAIN, "uncertain")
    assert min(solution.doubtful) > len(PLAIN) - 8
    assert len(solution.doubtful) > 0.7 * len(bare(SENTENCE))


def test_plain_text_is_said_to_be_plain():
    solution = solve(f"A title\n{SENTENCE}")
    assert (solution.plaintext, solution.notes) == (f"A title\n{SENTENCE}", ["the text is already plain"])


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("".join(np.random.default_rng(0).choice(list(LATIN), 200)), "random"),
        (base64.b64encode(np.random.default_rng(0).bytes(60)).decode(), "Base64"),
        (hashlib.md5(b"uncipher").hexdigest(), "MD5"),
        (hashlib.sha256(b"uncipher").hexdigest(), "SHA-256"),
        ("".join(np.random.default_rng(0).permutation(list(bare(LETTER)))), "transposition"),
    ],
)
def test_noise_is_unsolved_with_a_hint(text, hint):
    solution = solve(text, time_limit=1)
    assert solution.verdict == "unsolved"
    assert hint in solution.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\ufeff"[:2], "empty"),
        ("===", "only one distinct symbol"),
        ("ab\0cd", "isn't text"),
        ("#KEY: value\n", "only headers"),
        ("1 2 <CLEARTEXT LA Anno 3 4", "no closing >"),
        (b"bytes", "must be a str"),
        (" ".join(map(str, range(6000))), "6,000 distinct symbols; the limit is 5,000"),
        ("ab" * 10_000_001, "the limit is 20,000,000"),
    ],
    ids=range(9),
)
def test_what_is_no_cipher_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        solve(text)


@settings(max_examples=150)
@given(
    st.text(max_size=30) | st.text("abcdeÉß12 ?'\n\f/", max_size=30),
    st.sampled_from(["auto", "simple", "homophonic", "affine", "autokey", "porta", "quagmire", "periodic"]),
    st.lists(st.text("abc12=@_ ", max_size=5), max_size=2),
)
def test_any_text_is_answered_or_refused(text, cipher, cribs):
    try:
        solution = solve(text, cipher=cipher, cribs=cribs, lang="en", time_limit=0.05)
    except InputError:
        return
    assert 0 <= solution.probability <= 1
    assert np.isfinite(solution.score)
    assert all(offset < len(solution.plaintext) for offset in solution.doubtful)
