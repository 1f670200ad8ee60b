import gzip
import io
import logging
import shutil
import textwrap
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import uncipher
from tests import codes
from tests.codes import HIDDEN, NAMES, PLAIN, error_rate, text
from uncipher import InputError
from uncipher.core.cache import cache_folder

METHODS = ["auto", "beam", "em", "iterative-em", "bayes"]
COMMONEST = [word for word, _ in Counter(chain(*HIDDEN)).most_common()]


def solve(cipher=None, corpus=None, /, **options):
    cipher = codes.simple() if cipher is None else cipher
    if options.get("method") in ("em", "iterative-em", "bayes"):
        options.setdefault("iterations", {"em": 25, "iterative-em": 10, "bayes": 30}[options["method"]])
    corpus = None if "model" in options else io.StringIO(corpus or text(PLAIN))
    return uncipher.solve_words(io.StringIO(cipher if isinstance(cipher, str) else text(cipher)), corpus, **options)


@pytest.fixture(scope="module")
def clean():
    return solve()


def test_the_key_has_counts_and_confidence(clean):
    group = str(NAMES[COMMONEST[0]])
    assert (clean.cipher, clean.verdict) == ("simple", "solved")
    assert error_rate(clean.plaintext) < 0.01
    assert clean.key.table[group] == COMMONEST[0]
    assert clean.key.counts == Counter(chain(*codes.simple()))
    assert clean.key.confidence[group] > 0.99


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("cipher", "kind"),
    [(codes.simple(), "simple"), (codes.homophonic(), "homophonic"), (codes.periodic(True), "periodic")],
)
def test_each_method_reads_each_kind(method, cipher, kind):
    solution = solve(cipher, method=method, reference=io.StringIO(text(HIDDEN)))
    assert solution.cipher == kind
    assert solution.ser == pytest.approx(error_rate(solution.plaintext))
    assert solution.ser < (0.02 if kind == "simple" else 0.1)
    assert all(stage.mer >= 0 for stage in solution.stages)


@pytest.mark.parametrize("restart", [True, False])
@pytest.mark.parametrize("shifts", [(1, 9), (3, 4, 5), (7, 2, 30, 11, 5)])
def test_the_period_is_found(restart, shifts):
    solution = solve(codes.periodic(restart, shifts=shifts))
    assert (len(solution.key.tables), solution.key.restart) == (len(shifts), restart)
    assert error_rate(solution.plaintext) < 0.1


@pytest.mark.parametrize("cipher", [codes.simple(), codes.homophonic(), codes.periodic(True), codes.periodic(False)])
def test_a_saved_key_gives_the_same_text(cipher, tmp_path):
    solution = solve(cipher)
    solution.key.save(tmp_path / "key")
    key = uncipher.load_key(tmp_path / "key")
    assert (key, key.counts, key.confidence) == (solution.key, solution.key.counts, solution.key.confidence)
    assert uncipher.apply(key, text(cipher)) == solution.plaintext


@pytest.mark.parametrize("method", METHODS)
def test_words_that_the_corpus_lacks_have_no_reading(method):
    lacking = set(COMMONEST[20:60:8])
    solution = solve(None, text([word for word in line if word not in lacking] for line in PLAIN), method=method)
    assert {solution.key.table[str(NAMES[word])] for word in lacking} == {"<?>"}
    assert solution.unread > 0


@pytest.mark.parametrize("method", METHODS)
def test_known_entries_are_kept(method, tmp_path):
    first, second, third = (str(NAMES[word]) for word in COMMONEST[30:33])
    (tmp_path / "known").write_text(f"{second}\tZanzibar\r\n\r\n99999 absent\r\n{third},{COMMONEST[32]}\r\n")
    solution = solve(method=method, cribs=f"{first}={COMMONEST[40]}", known=tmp_path / "known")
    assert [solution.key.table[group] for group in (first, second, third)] == [COMMONEST[40], "Zanzibar", COMMONEST[32]]
    assert solution.key.confidence[first] == solution.key.confidence[second] == 1
    assert list(solution.key.table.values()).count(COMMONEST[40]) == 1
    assert error_rate(solution.plaintext) < 0.1


def test_a_key_serves_as_known_entries(clean):
    assert solve(codes.simple(HIDDEN[:3]), known=clean.key).plaintext == text(HIDDEN[:3])


def test_the_guesses_of_a_key_stay_open_and_a_crib_corrects_it():
    one, two, three = (str(NAMES[word]) for word in COMMONEST[:3])
    key = uncipher.Key("simple", {one: "guess", two: "sure", three: "wrong"}, unit="words", confidence={one: 0.6})
    table = solve(known=key, cribs={three: "right"}).key.table
    assert [table[group] for group in (one, two, three)] == [COMMONEST[0], "sure", "right"]


@pytest.mark.parametrize("form", ["{} new york", '"{}","new york"', "{}: new york", "{};new york", "{}=new york"])
def test_known_entries_as_users_write_them(form, tmp_path):
    group = NAMES[COMMONEST[5]]
    (tmp_path / "known").write_text(form.format(group))
    padded = [[one.zfill(5) for one in line] for line in codes.simple(HIDDEN[:100])]
    assert solve(padded, known=tmp_path / "known").key.table[f"{group:05}"] == "new_york"


def test_marks_in_clear_earn_no_credit():
    random = np.random.default_rng(0)
    assert solve(" ".join(f"{random.integers(99)}{'.' * (i % 2)}" for i in range(3000))).score < 0.15


def test_text_in_place_of_a_path():
    with pytest.raises(InputError, match="StringIO"):
        uncipher.solve_words(text(codes.simple()), "corpus.txt")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("form", ["trained", "arpa"])
def test_a_model_serves_for_the_corpus(method, form, tmp_path):
    (tmp_path / "corpus").write_text(text(PLAIN))
    model = uncipher.train_model(tmp_path / "corpus", tmp_path / "model", order=2)
    uncipher.export_arpa(model, tmp_path / "arpa.gz", unit="tokens")
    solution = solve(model=tmp_path / {"trained": "model", "arpa": "arpa.gz"}[form], method=method)
    assert error_rate(solution.plaintext) < 0.02


@pytest.mark.parametrize("order", [1, 2, 5])
@pytest.mark.parametrize("method", METHODS)
def test_models_of_any_order(order, method, tmp_path):
    (tmp_path / "corpus").write_text(text(PLAIN))
    model = uncipher.train_model(tmp_path / "corpus", tmp_path / "model", unit="tokens", order=order)
    if order == 1:
        with pytest.raises(InputError, match="single words"):
            solve(model=model, method=method)
    else:
        assert error_rate(solve(model=model, method=method).plaintext) < 0.02


@pytest.mark.parametrize("through_model", [False, True])
def test_an_unknown_word_in_the_corpus_is_a_word(through_model, tmp_path):
    def few(lines):
        return [[word if word in COMMONEST[:30] else "<unk>" for word in line] for line in lines]

    (tmp_path / "corpus").write_text(text(few(PLAIN)))
    options = (
        {"model": uncipher.train_model(tmp_path / "corpus", tmp_path / "m", unit="tokens")} if through_model else {}
    )
    assert solve(codes.simple(few(HIDDEN)), text(few(PLAIN)), **options).plaintext == text(few(HIDDEN))


@pytest.mark.parametrize(
    "saved",
    [
        lambda cipher: cipher.replace("\n", "  \r\n").encode("utf-8-sig"),
        lambda cipher: cipher.encode("utf-16"),
        lambda cipher: gzip.compress(cipher.rstrip().encode()),
        lambda cipher: cipher.replace(" ", "\t").encode(),
        lambda cipher: cipher.replace(" ", ", ").encode(),
        lambda cipher: cipher.replace(" ", "-").encode(),
        lambda cipher: cipher.replace(" ", " | ").encode(),
    ],
)
def test_a_cipher_as_users_save_it(saved, clean, tmp_path):
    (tmp_path / "cipher").write_bytes(saved(text(codes.simple())))
    assert uncipher.solve_words(tmp_path / "cipher", io.StringIO(text(PLAIN))).plaintext == clean.plaintext


def test_blank_lines_are_kept(clean):
    assert solve("\n" + text(codes.simple()).replace("\n", "\n\n")).plaintext == "\n" + clean.plaintext.replace(
        "\n", "\n\n"
    )


def test_a_corpus_of_prose_is_split_and_lower_cased(clean):
    prose = "".join(" ".join(line[:-1]).capitalize() + ".\n" for line in PLAIN)
    assert solve(None, prose).plaintext == clean.plaintext


def test_punctuation_left_in_clear_stands_for_itself():
    cipher = "".join(" ".join(line[:-1]) + ".\n" for line in codes.simple())
    solution = solve(cipher)
    assert (solution.key.table["."], solution.key.confidence["."]) == (".", 1)
    assert error_rate(solution.plaintext) < 0.01


@pytest.mark.parametrize("width", [1, 60, 10**6])
def test_lines_that_are_not_sentences(width):
    cipher = textwrap.fill(text(codes.simple()), width, break_long_words=False)
    output = solve(cipher).plaintext
    assert [len(line.split()) for line in output.splitlines()] == [len(line.split()) for line in cipher.splitlines()]
    assert np.mean(np.array(output.split()) != list(chain(*HIDDEN))) < 0.01


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("cipher", "corpus"), [("7", None), ("1 2\n2 1 3", "a"), (text(codes.simple()), "a b\n")])
def test_tiny_texts_are_unsolved(method, cipher, corpus):
    solution = solve(cipher, corpus, method=method)
    assert solution.verdict == "unsolved"
    assert len(solution.plaintext.split()) == len(cipher.split())


@pytest.mark.parametrize("method", METHODS)
def test_only_the_commonest_are_read(method):
    words = list(solve(method=method, vocabulary=50).key.table.values())
    assert set(words[50:]) == {"<?>"}
    assert words[:10] == COMMONEST[:10]


def test_the_names_of_the_groups_tell_nothing(clean):
    assert solve([[group[::-1] + "x" for group in line] for line in codes.simple()]).plaintext == clean.plaintext


def test_shards_may_end_anywhere(monkeypatch):
    cipher = codes.periodic(False)
    whole = solve(cipher)
    monkeypatch.setattr("uncipher.lm.stream.CHUNK", 30_000)
    assert solve(cipher).plaintext == whole.plaintext
    monkeypatch.setattr("uncipher.lm.stream.CHUNK", 21)
    assert uncipher.apply(whole.key, text(cipher)) == whole.plaintext


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("named", [False, True])
def test_a_killed_run_resumes_with_the_same_result(method, named, tmp_path, caplog):
    def kill(progress):
        if progress.stage.startswith("stage 2"):
            raise KeyboardInterrupt

    cipher, stages = codes.simple(HIDDEN[:400]), []
    options = {"method": method, "checkpoint": tmp_path / "saved" if named else None}
    whole = solve(cipher, method=method, threads=1)
    with pytest.raises(KeyboardInterrupt):
        solve(cipher, progress=kill, **options)
    with caplog.at_level(logging.INFO, "uncipher"):
        resumed = solve(cipher, progress=lambda progress: stages.append(progress.stage), threads=3, **options)
    assert "after stage 1" in caplog.text
    assert not any(stage.startswith("stage 1 ") for stage in stages)
    assert (resumed.key, resumed.key.confidence) == (whole.key, whole.key.confidence)
    assert [stage.name for stage in resumed.stages] == [stage.name for stage in whole.stages]
    assert not list(cache_folder().with_name("checkpoints").iterdir())


@pytest.mark.parametrize("method", ["auto", "beam"])
def test_a_checkpoint_of_version_1_resumes(method, tmp_path, caplog):
    """The files were saved by the first release, after the first stage of these runs."""
    shutil.copy(Path(__file__).with_name(f"checkpoint-1-{method}.npz"), tmp_path / "saved")
    with caplog.at_level(logging.INFO, "uncipher"):
        solution = solve(codes.simple(HIDDEN[:400]), method=method, checkpoint=tmp_path / "saved")
    assert "after stage 1 of" in caplog.text
    assert error_rate(solution.plaintext, HIDDEN[:400]) < 0.05


def test_a_cached_checkpoint_with_a_false_period_is_dropped(monkeypatch, clean):
    def kill(progress):
        if progress.stage.startswith("weighing"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("uncipher.words.prepare.find_period", lambda *_: (2, True))
        with pytest.raises(KeyboardInterrupt):
            solve(progress=kill)
    assert solve().plaintext == clean.plaintext


def test_a_failed_write_does_not_cost_the_run(tmp_path, caplog):
    (folder := tmp_path / "gone").mkdir()
    with pytest.raises(InputError, match="write"):
        solve(output=folder / "out", progress=lambda _: shutil.rmtree(folder, ignore_errors=True))
    with caplog.at_level(logging.INFO, "uncipher"):
        solution = solve(output=tmp_path / "out", key_out=tmp_path / "key")
    assert "after stage" in caplog.text
    assert (tmp_path / "out").read_text() == solution.plaintext
    assert uncipher.load_key(tmp_path / "key") == solution.key


def test_a_checkpoint_is_never_written_over_another_file(tmp_path):
    solve(checkpoint=tmp_path / "saved")
    (tmp_path / "notes").write_text("mine")
    before = (tmp_path / "saved").read_bytes()
    with pytest.raises(InputError, match="other texts or options"):
        solve(codes.homophonic(), checkpoint=tmp_path / "saved")
    with pytest.raises(InputError, match="isn't a checkpoint"):
        solve(checkpoint=tmp_path / "notes")
    assert ((tmp_path / "saved").read_bytes(), (tmp_path / "notes").read_text()) == (before, "mine")


GROUP, OTHER = (NAMES[word] for word in COMMONEST[:2])


@pytest.mark.parametrize(
    ("cipher", "options", "message"),
    [
        (" \n", {}, "the cipher is empty"),
        ("1\x002", {}, "isn't text"),
        ("123" * 100, {}, "part the groups"),
        (None, {"method": "anneal"}, "the method must be"),
        (None, {"beam": 5}, "--method beam"),
        (None, {"min_confidence": 2}, "from 0 to 1"),
        (None, {"cipher": "periodic"}, "no period"),
        (None, {"cribs": "5=ba"}, "no group '5'"),
        (None, {"cribs": f"{GROUP}=ba,{OTHER}=be"}, "one pair"),
        (None, {"cribs": {GROUP: None}}, "must be a str"),
        (None, {"cribs": "ba"}, "GROUP=WORD"),
        (None, {"cribs": [f"{GROUP}=ba", f"{GROUP}=be"]}, "both"),
        (None, {"cribs": {GROUP: "ba", OTHER: "ba"}, "cipher": "simple"}, "homophonic"),
        (codes.periodic(True), {"cribs": f"{GROUP}=ba"}, "PLACE:GROUP"),
        (None, {"reference": io.StringIO("too short")}, "2 words"),
        (None, {"model": "missing.model"}, "can't read"),
        (None, {"known": uncipher.Key("shift", shift=3)}, "key for letters"),
    ],
)
def test_bad_input_is_named(cipher, options, message):
    with pytest.raises(InputError, match=message):
        solve(cipher, **options)
