import gzip
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.codes import CYRILLIC, foreign, sentences
from uncipher.cli.main import run

LINE = next(line for line in sentences(100, 7) if 3 < len(line) < 7)
FOREIGN = foreign([LINE])[0]


def test_the_output_is_written_as_the_input_was(translator):
    tokenised = translator.translate(" ".join(FOREIGN))
    assert tokenised.endswith(" .")
    assert tokenised.islower()
    assert translator.translate(" ".join(FOREIGN[:-1]).capitalize() + ".") == tokenised[:-2].capitalize() + "."


@pytest.mark.parametrize(
    "kept",
    [
        "Zanzibar",
        FOREIGN[1].capitalize(),
        "3,141.50",
        "10:30",
        ".5",
        "-5",
        "2024-01-05",
        "5€",
        "O'Brien",
        "casa.es",
        "@casa",
        "C:\\a\\b.txt",
        "xyzzy",
        "https://example.org/a?b=1",
        "ann@example.org",
        "🙂",
    ],
)
def test_names_numbers_and_unknown_words_pass_through(translator, kept):
    assert kept in translator.translate(f"{FOREIGN[0].capitalize()} {kept} {' '.join(FOREIGN[1:-1])}.")


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\n\r"), max_size=60), min_size=1))
def test_any_text_comes_out_line_for_line(translator, lines):
    output = translator.translate("\n".join(lines)).split("\n")
    assert [bool(line) for line in output] == [bool(line.replace("\ufeff", "").split()) for line in lines]


def test_a_long_line_loses_nothing(translator):
    numbers = [str(number) for number in range(500)]
    line = " ".join(f"{number} {FOREIGN[0]}" for number in numbers)
    assert Counter(filter(str.isdigit, translator.translate(line).split())) == Counter(numbers)


@pytest.mark.parametrize("end", [" .", ""])
def test_a_line_that_is_translated_in_parts_loses_nothing(translator, end):
    numbers = [f"{number:0200}" for number in range(2500)]
    output = translator.translate("1\n" + " ".join(number + end for number in numbers) + "\n2").split("\n")
    assert [list(filter(str.isdigit, line.split())) for line in output] == [["1"], numbers, ["2"]]


def test_quality():
    quality = uncipher.score_translation("a b c d e .\nf g h i .\n", ["a b c d e .", "f x h i ."])
    assert quality.edit_distance == pytest.approx(100 / 11)
    assert quality.bleu == pytest.approx(100 * (10 / 11 * 7 / 9 * 5 / 7 * 3 / 5) ** 0.25)


def test_the_commands(translator, texts, tmp_path, capsys, monkeypatch):
    def call(*arguments):
        return run(["translate", *map(str, arguments)]), *capsys.readouterr()

    monkeypatch.chdir(texts)
    status, out, err = call("run", "model", "test", "--reference", "reference")
    assert (status, out) == (0, translator.translate((texts / "test").read_text("utf-8")))
    assert str(uncipher.score_translation(out, (texts / "reference").read_text())) in err
    assert call("run", "model", "test", "-o", tmp_path / "out.gz")[:2] == (0, "")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == out
    rows = [line.split("\t") for line in call("export", "model")[1].splitlines()]
    assert rows[0] == ["source", "target", "probability", "confidence"]
    assert 0.8 < sum(float(row[2]) for row in rows if row[0] == "ba".translate(CYRILLIC)) <= 1.001
    learned = call(
        "learn",
        "foreign",
        "target",
        "-o",
        tmp_path / "m",
        "--parallel",
        "parallel",
        "--test",
        "test",
        "--reference",
        "reference",
    )
    assert learned[:2] == (0, "")
    assert "stage 1, aligning: BLEU" in learned[2]
    for arguments in (
        ("run", "model", "test", "-o", "test"),
        ("run", "test", "test"),
        ("export", "model", "-o", "model"),
    ):
        assert call(*arguments)[:2] == (2, "")


@pytest.mark.parametrize("form", ["{0}. {0}? {0}!", '{0} ("{0}") — {0}... {0} - {0}', "1. {0} [{0}]: * {0}"])
def test_layout_and_the_ends_of_sentences_stay(translator, form):
    line = form.format(" ".join(FOREIGN[:-1]))
    assert re.sub(r"\w[\w ]*\w|\w", "x", translator.translate(line)) == re.sub(r"\w[\w ]*\w|\w", "x", line)
