import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.samples import HARBOUR, MIXED, SENTENCE, bare, spaced, substitute
from uncipher import InputError, export_arpa, import_arpa

ARPA = """\\data\\
ngram 1=6
ngram 2=3
ngram 3=2

\\1-grams:
-2\t<unk>\t0
-99\t<s>\t-0.5
-1\t</s>
-0.5\ta\t-0.25
-0.75\tb\t-0.125
-1.5\t_\t0

\\2-grams:
-0.25\t<s> a\t-0.0625
-0.125\ta b\t-1
-0.5\tb </s>

\\3-grams:
-0.1\t<s> a b
-0.2\t<s> a a

\\end\\
"""
SCORES = {"a b": -0.25 - 0.1 - 1.5, "a a b": -0.25 - 0.2 - 0.125 - 1.5, "b z": -1.25 - 2.125 - 1, "": -1.5}


@pytest.fixture(scope="session")
def kenlm():
    return __import__("kenlm") if os.environ.get("UNCIPHER_REQUIRE_KENLM") else pytest.importorskip("kenlm")


def imported(folder, text, **options):
    (folder / "in.arpa").write_bytes(text.encode())
    return import_arpa(folder / "in.arpa", folder / "in.model", **options)


def sentences(unit):
    lines = [spaced(line) for line in (HARBOUR[:97], SENTENCE, "zebra", "")]
    tokens = {"words": str.split, "letters": lambda line: list(bare(line))}
    return [tokens.get(unit, lambda line: [c.replace(" ", "<space>") for c in line])(line) for line in lines]


@pytest.mark.parametrize(
    "options", [{"order": 6, "word_order": 5}, {"order": 5, "size": "9kB"}, {"order": 1, "word_order": 1}]
)
@pytest.mark.parametrize("unit", ["letters", "spaced", "words"])
def test_kenlm_scores_an_exported_model_the_same(kenlm, corpus, tmp_path, options, unit):
    model = uncipher.train_model(corpus, tmp_path / "m", **options)
    export_arpa(model, tmp_path / "m.arpa", unit=unit)
    theirs = kenlm.Model(str(tmp_path / "m.arpa"))
    for tokens in sentences(unit):
        assert model.score(tokens, unit) == pytest.approx(theirs.score(" ".join(tokens)), abs=1e-3)


def test_kenlm_agrees_with_the_scores_worked_out_by_hand(kenlm, tmp_path):
    # KenLM has room to fill in a missing n-gram only if the order has some to spare, so give it the one.
    whole = ARPA.replace("2=3", "2=4").replace("-0.5\tb </s>", "-0.5\tb </s>\n-0.75\ta a")
    (tmp_path / "m.arpa").write_text(whole)
    theirs = kenlm.Model(str(tmp_path / "m.arpa"))
    assert {line: theirs.score(line) for line in SCORES} == pytest.approx(SCORES)


@pytest.mark.parametrize("unit", ["letters", "spaced", "words"])
def test_export_then_import_keeps_the_scores(small_model, tmp_path, unit):
    export_arpa(small_model, tmp_path / "m.arpa.gz", unit=unit)
    again = import_arpa(tmp_path / "m.arpa.gz", tmp_path / "m")
    assert list(again.units) == [unit]
    assert [again.score(s) for s in sentences(unit)] == pytest.approx(
        [small_model.score(s, unit) for s in sentences(unit)], abs=1e-3
    )


@pytest.mark.parametrize(("unit", "spaces"), [("letters", ""), ("letters", " "), ("spaced", " "), ("spaced", "")])
def test_an_imported_model_solves(small_model, tmp_path, unit, spaces):
    export_arpa(small_model, tmp_path / "m.arpa", unit=unit)
    model = import_arpa(tmp_path / "m.arpa", tmp_path / "m")
    plain = spaced(HARBOUR[:400]).replace(" ", spaces)
    assert uncipher.solve(substitute(plain, MIXED), model=model).plaintext == plain


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "# made by a toolkit\nsome words\n\n" + text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "  ").replace("\n", " \n"),
        lambda text: text.replace("3=2\n", "3=2\nngram 4=0\n").replace("\\end", "\\4-grams:\n\n\\end"),
        lambda text: text.replace("-99", "-inf").replace("<unk>", "<UNK>"),
        lambda text: text.replace("\t_\t", "\t▁\t"),
    ],
)
def test_arpa_files_as_tools_write_them(tmp_path, change):
    model = imported(tmp_path, change(ARPA))
    assert (list(model.units), model.alphabet.letters) == (["spaced"], "ab")
    assert {line: model.score(line.split()) for line in SCORES} == pytest.approx(SCORES, abs=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\\data\\", "", "no .data. line"),
        ("\\end\\", "", "cut short"),
        ("2=3", "2=4", "declares 4 2-grams and lists 3"),
        ("-0.5\tb </s>", "-0.5\tb", "line 17: expected a log probability, 2 tokens"),
        ("-0.5\tb </s>", "-0.5\tb q", "line 17: the token 'q'"),
        ("-0.5\tb </s>", "0.5\tb </s>", "line 17: .*at most 0"),
        ("-0.5\tb </s>", "nan\tb </s>", "line 17"),
        ("\\2-grams", "\\3-grams", "line 14: expected .2-grams"),
    ],
)
def test_bad_arpa_files_are_named(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        imported(tmp_path, ARPA.replace(old, new))


@given(st.integers(0, len(ARPA)), st.integers(0, 12), st.text("ab -1.9\t\n\\e", max_size=4))
def test_an_edited_file_is_read_or_refused(tmp_path_factory, start, length, new):
    try:
        model = imported(tmp_path_factory.mktemp("arpa"), ARPA[:start] + new + ARPA[start + length :])
    except InputError:
        return
    assert -1000 < model.score(["a", "a", "b"]) < 1000
