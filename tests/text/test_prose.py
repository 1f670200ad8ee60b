from collections import Counter

import pytest

from uncipher.text.prose import capitalised, find_style, is_tokenised, joined, names_among, tokens_of


def read(text):
    counts = Counter(text.split())
    tokenised = is_tokenised(counts)
    style = find_style(counts, tokenised)
    return [token for piece in text.split() for token in tokens_of(piece, tokenised, style)], tokenised, style


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("He said, I don't know, do I? It's $3.50.", "He said , I don 't know , do I ? It 's $3.50 ."),
        ("i don't know , do i ? i'm not .", "i don 't know , do i ? i 'm not ."),
        (
            "Il aime l'eau, et il boit cette eau ! Qu'il est well-known.",
            "Il aime l' eau , et il boit cette eau ! Qu' il est well - known .",
        ),
        ("il aime l' eau , n' est - ce pas ?", "il aime l' eau , n' est - ce pas ?"),
        ("¿Qué tal? ¡Bien, gracias!", "¿ Qué tal ? ¡ Bien , gracias !"),
        ("l' eau et l , n' est .", "l' eau et l , n' est ."),
        ("我爱你。", "我 爱 你 。"),
    ],
)
def test_text_is_split_and_put_together_again(text, tokens):
    found, tokenised, style = read(text)
    assert found == tokens.split()
    assert joined(found, tokenised, style) == text


def test_curly_apostrophes_and_loose_accents():
    assert read("It’s a cafe\u0301, it is.")[0] == read("It's a café, it is.")[0]


def test_spaced_dots_do_not_make_prose_tokenised():
    assert not read("¿Dónde está Tom? ¿Quieres ir? No sé . . .")[1]


def test_capitals():
    sentences = ["¿", "yes", "?", "no", ".", "www.a.org", "is"]
    assert " ".join(capitalised(sentences)) == "¿ Yes ? No . www.a.org is"
    tokens = ["Then", "Ann", "saw", "me", ".", "Now", "I", "run"]
    assert [token for token, named in zip(tokens, names_among(tokens), strict=True) if named] == ["Ann"]
    assert not any(names_among(["THE", "END", "OF", "IT"]))
