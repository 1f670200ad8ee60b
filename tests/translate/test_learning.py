import io
import logging
import zipfile

import numpy as np
import pytest

import uncipher
from tests.codes import CYRILLIC, foreign, sentences, text
from uncipher import InputError


def bleu(translator, texts):
    output = translator.translate((texts / "test").read_text("utf-8"))
    return uncipher.score_translation(output, (texts / "reference").read_text()).bleu


def best(translator):
    return {word: meaning for word, meaning, _ in reversed(translator.dictionary())}


def test_an_unrelated_script_is_learned(translator, texts):
    assert bleu(translator, texts) > 70
    assert best(translator)["ba".translate(CYRILLIC)] == "ba"


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"method": "em"}, 50),
        ({"method": "em", "lm": "sentence"}, 50),
        ({"method": "bayes", "rounds": 3}, 50),
        ({"method": "em", "start": "uniform", "rounds": 1}, 0),
        ({"method": "bayes", "start": "uniform", "rounds": 2}, 0),
        ({"parallel": "parallel"}, 80),
    ],
)
def test_each_method(options, least, texts, tmp_path):
    options = {name: texts / value if name == "parallel" else value for name, value in options.items()}
    learned = uncipher.learn_translator(texts / "foreign", texts / "target", tmp_path / "m", **options)
    assert learned.settings["method"] == options.get("method", "supervised")
    assert bleu(learned, texts) > least


@pytest.mark.parametrize("method", ["auto", "em", "bayes", "supervised"])
def test_known_pairs_are_kept(method, texts, tmp_path):
    word = "ba".translate(CYRILLIC)
    (tmp_path / "known").write_text("ёлка\tFir tree\n", encoding="utf-8")
    options = {"method": method, "rounds": 1, "pairs": f"{word}=tush", "known": tmp_path / "known"}
    options |= {"parallel": texts / "parallel", "rounds": None} if method == "supervised" else {}
    learned = uncipher.learn_translator(texts / "foreign", texts / "target", tmp_path / "m", **options)
    assert (best(learned)[word], best(learned)["ёлка"]) == ("tush", "Fir tree")
    assert "tush" in learned.translate(f"{word} .").split()
    assert "Fir tree" in learned.translate("ёлка .")


@pytest.mark.parametrize(("method", "stage"), [("auto", 6), ("auto", 4), ("bayes", 3)])
def test_a_killed_run_resumes_with_the_same_result(method, stage, tmp_path, caplog):
    def learn(name, **options):
        texts = (io.StringIO(text(lines)) for lines in (foreign(sentences(200, 5)), sentences(200, 6)))
        uncipher.learn_translator(*texts, tmp_path / name, method=method, rounds=2, **options)
        return (tmp_path / name).read_bytes()

    def kill(progress):
        if progress.stage.startswith(f"stage {stage}"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn("resumed", progress=kill)
    with caplog.at_level(logging.INFO, "uncipher"):
        assert learn("resumed", threads=3) == learn("whole", threads=1)
    assert caplog.text.count(f"after stage {stage - 1}") == 1


def test_prose_in_paragraphs_is_learned_and_written(texts, tmp_path):
    def prose(lines):
        written = [" ".join(line[:-1]).capitalize() + "." for line in lines]
        return "".join(" ".join(written[start : start + 9]) + "\r\n" for start in range(0, len(written), 9))

    (tmp_path / "f").write_text(prose(foreign(sentences(1200, 5))), encoding="utf-16", newline="")
    learned = uncipher.learn_translator(
        tmp_path / "f", io.StringIO(prose(sentences(1200, 6))), tmp_path / "m", rounds=1
    )
    output, reference = learned.translate(prose(foreign(sentences(100, 7)))), prose(sentences(100, 7))
    assert uncipher.score_translation(output, reference).bleu > 60
    assert " ." not in output


def test_a_damaged_translator_is_named(translator, texts, tmp_path):
    whole = (texts / "model").read_bytes()
    for content in (whole[: len(whole) // 2], whole[:5000] + b"x" + whole[5001:]):
        (tmp_path / "m").write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            uncipher.load_translator(tmp_path / "m")
    with zipfile.ZipFile(texts / "model") as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, np.int32(10**6).tobytes() + data[4:] if name == "target" else data)
    with pytest.raises(InputError, match="damaged"):
        uncipher.load_translator(tmp_path / "m")
    with pytest.raises(InputError, match="isn't a translator"):
        uncipher.load_translator(texts / "test")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gan"}, "the method must be"),
        ({"start": "uniform"}, "--method em or bayes"),
        ({"method": "supervised"}, "--parallel"),
        ({"method": "em", "parallel": "parallel"}, "no other may read"),
        ({"parallel": "test"}, "line 1: expected"),
        ({"test": "test"}, "go together"),
        ({"test": "test", "reference": "target"}, "100 lines"),
        ({"pairs": ["a=b", "a=c"]}, "both"),
        ({"checkpoint": "foreign"}, "also an input"),
    ],
)
def test_bad_input_is_named(options, message, texts, tmp_path, monkeypatch):
    monkeypatch.chdir(texts)
    with pytest.raises(InputError, match=message):
        uncipher.learn_translator("foreign", "target", tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", ["auto", "em", "bayes"])
def test_the_smallest_texts(method, tmp_path):
    with pytest.raises(InputError, match="only 2 words"):
        uncipher.learn_translator(io.StringIO("a b"), io.StringIO("c d"), tmp_path / "m", method=method)
    learned = uncipher.learn_translator(
        io.StringIO("a\n" * 100), io.StringIO("b\n" * 100), tmp_path / "m", method=method
    )
    assert learned.translate("a") == "b"
