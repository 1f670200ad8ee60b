import io

import numpy as np
import pytest

import uncipher
from tests.codes import WORDS, simple, text
from tests.samples import HARBOUR
from uncipher import InputError
from uncipher.text.vectors import check_not_vectors


def vectors(dimensions, number="{:.4f}", space=" ", end="\n"):
    rows = np.random.default_rng(0).normal(size=(20, dimensions)).tolist()
    words = ["</s>", ",", "1999", *WORDS]
    return "".join(space.join([word, *map(number.format, row)]) + end for word, row in zip(words, rows, strict=False))


@pytest.mark.parametrize(
    "content",
    [
        vectors(50),
        vectors(3, "{:e}", "\t"),
        "20 300\n" + vectors(300, end=" \n"),
        "\ufeff20 25\r\n" + vectors(25, end="\r\n"),
        vectors(4096, "{}"),
    ],
    ids=["GloVe", "tabs and exponents", "word2vec", "from Windows", "longer than the sample"],
)
def test_word_vectors_are_named(content):
    with pytest.raises(InputError, match="file holds word vectors"):
        check_not_vectors(content, "file")


@pytest.mark.parametrize(
    "content",
    [
        "",
        HARBOUR,
        text(simple()),
        "12 3\n" + "45 67 89 10\n" * 12,
        "12.3 45.6 78.9 10.1\n" * 9,
        "it fell to -1.5 that night\n" * 9,
        "12-3 -45 -78\n" * 9,
    ],
    ids=["empty", "prose", "code", "code in rows", "book code", "prose with a fraction", "code with dashes"],
)
def test_text_and_codes_in_numbers_pass(content):
    assert check_not_vectors(content, "file") is None


def test_every_reader_of_a_corpus_refuses_them(tmp_path):
    (tmp_path / "vectors").write_text(vectors(50), encoding="utf-8")
    with pytest.raises(InputError, match="holds word vectors"):
        uncipher.train_model([tmp_path / "vectors"], tmp_path / "model", lang="xx")
    with pytest.raises(InputError, match="holds word vectors"):
        uncipher.solve_words(io.StringIO(text(simple())), tmp_path / "vectors")
    with pytest.raises(InputError, match="holds word vectors"):
        uncipher.learn_translator(io.StringIO(vectors(50)), io.StringIO(HARBOUR), tmp_path / "translator")
