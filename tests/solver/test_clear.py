"""Clear text and markup among a cipher: the cipher is read, the rest is kept or left out, and the result says which."""

import codecs
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.samples import FOREIGN, HARBOUR, LETTER, MIXED, SENTENCE, bare, substitute
from uncipher import InputError, encipher
from uncipher.text.reading import Source

PLAIN = HARBOUR[:430]


def solve(text, **options):
    solution = uncipher.solve(text, time_limit=120, **options)
    assert uncipher.apply(solution.key, text) == solution.plaintext
    return solution


def numbers(text):
    return " ".join(str(MIXED.index(letter) * 3 + 11) for letter in bare(text))


def stretches(text, solution):
    return [(span.kind, text[span.start : span.end]) for span in solution.spans]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("I have had your letter of 12 May 1648 and must tell you that", "which you will keep to yourself."),
        (FOREIGN["fr"], ""),
    ],
)
def test_a_letter_in_clear_with_a_passage_in_numbers(before, after):
    text = f"{before} {numbers(PLAIN)} {after}".strip()
    solution = solve(text)
    assert (solution.plaintext, solution.verdict) == (f"{before} {bare(PLAIN)} {after}".strip(), "solved")
    assert stretches(text, solution)[:2] == [("clear", before), ("cipher", numbers(PLAIN))]


def test_numbers_that_cannot_be_read_do_not_leave_a_text_plain():
    solution = uncipher.solve(
        f"{SENTENCE} {' '.join(str(n * n % 997) for n in range(40, 120))} {LETTER}", time_limit=0.5
    )
    assert solution.verdict == "unsolved"
    assert "the text is already plain" not in solution.notes


@pytest.mark.parametrize("description", [LETTER[:205], FOREIGN["de"]])
def test_a_description_with_a_hint(description):
    hint = "Look under the third stone from the gate."
    text = f"{description} Hint: {codecs.encode(hint, 'rot13')}"
    solution = solve(text)
    assert (solution.plaintext, str(solution.key)) == (f"{description} Hint: {hint}", "shift 13 (ROT13)")
    assert [span.kind for span in solution.spans] == ["clear", "cipher"]


@pytest.mark.parametrize(
    "layout", ["[Stage one] {}", "{} — Old Proverb", "Decode this message: {}\nand send your answer"]
)
@pytest.mark.parametrize(("cipher", "key"), [("shift", "9"), ("simple", MIXED), ("vigenere", "lantern")])
def test_clear_words_on_the_ciphers_line(layout, cipher, key):
    plain = SENTENCE.upper()
    assert solve(layout.format(encipher(plain, cipher, key).ciphertext)).plaintext == layout.format(plain)


def test_cipher_that_looks_like_a_word_by_chance_is_read():
    plain = "Year after year, the old clerk kept the letters in a drawer"
    ciphertext = substitute(plain, "emjzhgfkpwlsboxncyrqviadtu")
    ciphertext = f"{ciphertext[:15]}: {ciphertext[17:]}"
    assert ciphertext.startswith("They")
    assert solve(ciphertext).plaintext == plain.replace(",", ":")


def test_an_enciphered_attribution_is_read():
    plain = f"{SENTENCE} — Old Proverb"
    assert solve(substitute(plain, MIXED)).plaintext == plain


@pytest.mark.parametrize(
    ("cipher", "key"), [("simple", "abcdefghijklnmopqrstuvwxyz"), ("vigenere", "aaaaaaaaaaaaaaahq")]
)
def test_a_key_that_leaves_words_readable_is_not_taken_for_clear_text(cipher, key):
    assert solve(encipher(HARBOUR, cipher, key).ciphertext).plaintext == HARBOUR


@pytest.mark.parametrize(
    "markup",
    [
        "<PLAINTEXT IT che si dice>",
        "<IL>",
        "#COMMENT: blot on line 12",
        "\n#ORIGIN-CITY: Roma 1570",
        "\n# the next 3 lines are in the margin",
        "\n%% folio 2, torn",
    ],
)
def test_markup_is_left_out_and_reported(markup):
    text = f"#CIPHERTEXT\n{numbers(PLAIN[:200])} {markup}\n{numbers(PLAIN[200:])}"
    solution = solve(text)
    assert solution.plaintext.split() == [bare(PLAIN[:200]), bare(PLAIN[200:])]
    assert [span.text.strip() for span in solution.spans if span.kind == "markup"] == ["#CIPHERTEXT", markup.strip()]


def test_a_tag_within_a_tag():
    text = f"{numbers(PLAIN[:200])} <CLEARTEXT IT che <IL> dice> {numbers(PLAIN[200:])}"
    assert solve(text).plaintext == f"{bare(PLAIN[:200])} che dice {bare(PLAIN[200:])}"


def test_a_comment_among_lines_of_letters():
    first, *rest = textwrap.wrap(PLAIN, 80)
    text = "\n".join([substitute(first, MIXED), "# folio two, the ink is faded", *(substitute(x, MIXED) for x in rest)])
    assert solve(text).plaintext == "\n".join([first, *rest])


@pytest.mark.parametrize("label", ["f2r.{:02d} ", "L{:02d}\t", "P{} | ", "front L{:02d} "])
def test_line_labels(label):
    lines = textwrap.wrap(bare(PLAIN), 40)
    text = "\n".join(label.format(number) + numbers(line) for number, line in enumerate(lines, 1))
    assert solve(text).plaintext == "\n".join(lines)


def test_an_index_column():
    lines = textwrap.wrap(bare(PLAIN), 20)
    text = "\n".join(f"{20 * row},{numbers(line).replace(' ', ',')}" for row, line in enumerate(lines))
    assert bare(solve(text).plaintext) == bare(PLAIN)


PARTS = [
    "the old man ",
    "qzx vkj ",
    "12 7 ",
    "\n",
    "\f",
    "# a note\n",
    "#KEY: x\n",
    "<IL>",
    "<CLEARTEXT hello>",
    "L01 ",
    "[",
    "]",
]


@given(st.lists(st.sampled_from(PARTS), min_size=1).map("".join))
def test_spans_are_in_order_and_symbols_are_where_they_are_said_to_be(text):
    try:
        sources = Source(text).alternatives
    except InputError:
        return
    for source in sources:
        edges = [edge for span in source.spans("letters") for edge in (span.start, span.end)]
        assert edges == sorted(edges)
        ciphertext = source.read("letters")
        assert [text[at].lower() for at in source.offsets(ciphertext)] == [
            ciphertext.symbols[c] for c in ciphertext.codes
        ]
