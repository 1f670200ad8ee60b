import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

import uncipher
from tests.codes import CYRILLIC, WORDS, foreign, sentences, text
from uncipher import InputError
from uncipher.cli.main import run

STORED = Path(__file__).parents[1] / "stored"
FOREIGN, TARGET = foreign(sentences(1200, 5)), sentences(1200, 6)


def shuffled(lines):
    words = iter(np.random.default_rng(0).permutation([word for line in lines for word in line[:-1]]).tolist())
    return [[*(next(words) for _ in line[:-1]), "."] for line in lines]


def of_another_grammar(lines):
    """Sentences of the same lengths, in which each word has a few likely successors of its own."""
    random, zipf = np.random.default_rng(1), 1 / np.arange(3, len(WORDS) + 3)
    successors, result = random.choice(len(WORDS), (len(WORDS), 6), p=zipf / zipf.sum()), []
    for line in lines:
        numbers = [0]
        for choice in random.integers(6, size=len(line) - 1):
            numbers.append(successors[numbers[-1], choice])
        result.append([*(WORDS[number].translate(CYRILLIC) for number in numbers[1:]), "."])
    return result


def learn(folder, source, target=TARGET, **options):
    return uncipher.learn_translator(io.StringIO(text(source)), io.StringIO(text(target)), folder / "m", **options)


def test_a_language_that_was_learned_is_solved(translator):
    assert translator.verdict == "solved"
    entries = [entry for entry in translator.dictionary_entries() if entry.source.isalpha()]
    right = np.array([entry.target.translate(CYRILLIC) == entry.source for entry in entries])
    confidence = np.array([entry.confidence for entry in entries])
    assert right[confidence > 0.9].mean() > 0.9
    assert right[confidence < 0.1].mean() < 0.1


@pytest.mark.parametrize(
    ("source", "target", "options"),
    [
        (shuffled(FOREIGN), TARGET, {"method": "em"}),
        (FOREIGN[:400], shuffled(TARGET[:400]), {"method": "bayes", "rounds": 1}),
        (of_another_grammar(FOREIGN), TARGET, {"method": "em"}),
        (FOREIGN[:20], TARGET[:20], {"rounds": 1}),
        (FOREIGN[:20] * 50, TARGET[:20] * 50, {"method": "em"}),
    ],
    ids=["shuffled", "target shuffled", "unrelated", "too short", "short and repeated"],
)
def test_what_cant_be_learned_is_unsolved(source, target, options, tmp_path):
    learned = learn(tmp_path, source, target, **options)
    assert learned.verdict == "unsolved", learned.score
    assert uncipher.load_translator(tmp_path / "m").score == learned.score


@pytest.mark.parametrize(("offset", "verdict", "status"), [(0, "solved", 0), (1, "unsolved", 1)])
def test_run_repeats_the_verdict_of_learn(offset, verdict, status, texts, tmp_path, capsys, monkeypatch):
    rows = zip(FOREIGN, sentences(1200, 5)[offset:], strict=False)
    (tmp_path / "p").write_text("".join(f"{' '.join(a)}\t{' '.join(b)}\n" for a, b in rows), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert run(["translate", "learn", f"{texts}/foreign", f"{texts}/target", "-o", "m", "--parallel", "p"]) == status
    learned = capsys.readouterr().err
    assert run(["translate", "run", "m", f"{texts}/test"]) == status
    out, err = capsys.readouterr()
    assert err.startswith(f"{verdict}: ")
    assert learned.endswith(err)
    assert out.count("\n") == 100


def test_known_words_are_certain(tmp_path):
    word = "ba".translate(CYRILLIC)
    learned = learn(tmp_path, FOREIGN[:100], TARGET[:100], method="em", pairs={word: "be", "ёлка": "fir"})
    certain = {entry[:2] for entry in learned.dictionary_entries() if entry.confidence == 1}
    assert certain == {(word, "be"), ("ёлка", "fir")}


def test_unk_is_no_entry(tmp_path):
    def with_unk(lines):
        return [[*line[:-1], "<unk>", "."] for line in lines]

    learned = learn(tmp_path, with_unk(FOREIGN[:60]), with_unk(TARGET[:60]), rounds=1)
    assert "<" not in "".join(learned.dictionary_lines())
    assert "<unk>" in learned.translate(text(with_unk(FOREIGN[:1])))


def test_a_translator_of_format_1_claims_no_verdict(texts, capsys):
    old = uncipher.load_translator(STORED / "1.translator")
    assert (old.verdict, old.score) == (None, None)
    assert {entry.confidence for entry in old.dictionary_entries()} == {None}
    assert next(old.dictionary_lines()) == "source\ttarget\tprobability\n"
    assert run(["translate", "run", str(STORED / "1.translator"), str(texts / "test")]) == 0
    out, err = capsys.readouterr()
    assert out.count("\n") == 100
    assert "solved" not in err


def test_a_translator_of_format_2_opens_whole():
    stored = uncipher.load_translator(STORED / "2.translator")
    assert (stored.verdict, stored.score, len(stored.entries.cost)) == ("unsolved", 0.0311, 189)
    assert stored.dictionary_entries()[1] == ("жвгн", "", 0.6656, 0.131)


def test_a_confidence_that_is_no_probability_is_damage(translator, texts, tmp_path):
    with zipfile.ZipFile(texts / "model") as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, np.float32("nan").tobytes() + data[4:] if name == "confidence" else data)
    with pytest.raises(InputError, match="damaged"):
        uncipher.load_translator(tmp_path / "m")
