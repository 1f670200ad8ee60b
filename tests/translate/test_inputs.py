import gzip
import io
import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import uncipher
from tests.codes import WORDS, foreign, sentences, text
from uncipher import InputError
from uncipher.cli.main import run
from uncipher.text.corpus import MAX_LINE

PAIRS = [(" ".join(a), " ".join(b)) for a, b in zip(foreign(sentences(600, 8)), sentences(600, 8), strict=True)]


def supervised(texts, folder, rows):
    (folder / "parallel").write_text("".join(row + "\n" for row in rows), encoding="utf-8")
    return uncipher.learn_translator(texts / "foreign", texts / "target", folder / "m", parallel=folder / "parallel")


@pytest.mark.parametrize(
    "form",
    [
        "{n}\t{a}\t{b}",
        "{n}\t{a}\t{n}7\t{b}",
        "MAT.{n}\txx\t{a}\t\t{b}\tcredit {n}",
        "{a}\t{b}\t{n}",
        '"{n}"\t"{a}"\t"{b}"',
    ],
)
def test_the_ids_of_a_parallel_text_are_left_out(form, texts, tmp_path):
    plain = supervised(texts, tmp_path, map("\t".join, PAIRS))
    with_ids = supervised(texts, tmp_path, [form.format(n=n, a=a, b=b) for n, (a, b) in enumerate(PAIRS)])
    assert with_ids.dictionary() == plain.dictionary()


@pytest.mark.parametrize(("swapped", "message"), [(600, "columns swapped: "), (200, "swapped in about 33% of")])
def test_swapped_columns_are_refused(swapped, message, texts, tmp_path):
    rows = [f"{b}\t{a}" for a, b in PAIRS[:swapped]] + [f"{a}\t{b}" for a, b in PAIRS[swapped:]]
    with pytest.raises(InputError, match=message):
        supervised(texts, tmp_path, rows)
    assert not (tmp_path / "m").exists()


def test_an_empty_parallel_text_is_refused(texts, tmp_path):
    with pytest.raises(InputError, match="has no pair of sentences"):
        supervised(texts, tmp_path, [])


def test_a_few_swapped_lines_are_no_reason_to_refuse(texts, tmp_path):
    rows = [f"{b}\t{a}" for a, b in PAIRS[:10]] + [f"{a}\t{b}" for a, b in PAIRS[10:]]
    assert supervised(texts, tmp_path, rows).translate(PAIRS[20][0]) == PAIRS[20][1]


@pytest.mark.parametrize("side", [0, 1])
def test_word_vectors_are_refused(side, texts, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(len(WORDS), 50)).round(4)
    rows = text([word, *vector] for word, vector in zip(WORDS, vectors.tolist(), strict=True))
    (tmp_path / "cc.vec.gz").write_bytes(gzip.compress(f"{len(WORDS)} 50\n{rows}".encode()))
    given = [texts / "foreign", texts / "target"]
    given[side] = tmp_path / "cc.vec.gz"
    with pytest.raises(InputError, match=r"cc\.vec\.gz holds word vectors .* give sentences"):
        uncipher.learn_translator(*given, tmp_path / "m")


def test_blas_keeps_to_one_thread_while_learning(tmp_path):
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def watch(progress):
        if progress.stage.startswith("stage 1"):
            seen.update(blas_threads())

    seen, files = set(), []
    for threads in (1, 3):
        with threadpool_limits(threads, "blas"):
            before = blas_threads()
            given = (io.StringIO(text(lines)) for lines in (foreign(sentences(200, 5)), sentences(200, 6)))
            uncipher.learn_translator(*given, tmp_path / "m", method="em", threads=threads, progress=watch)
            assert blas_threads() == before
        files.append((tmp_path / "m").read_bytes())
    assert seen <= {1}  # it is empty where BLAS can't be controlled, as with Apple's
    assert files[0] == files[1]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "model", "BOMB"],
        ["run", "model", "test", "--reference", "BOMB"],
        ["learn", "foreign", "target", "-o", "OUT", "--parallel", "BOMB"],
        ["learn", "foreign", "target", "-o", "OUT", "--test", "BOMB", "--reference", "reference"],
    ],
)
def test_a_compressed_line_of_a_gigabyte_is_refused(arguments, translator, texts, tmp_path, capsys, monkeypatch):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"a " * 500_000) * 1000)
    files = {"BOMB": str(tmp_path / "bomb.gz"), "OUT": str(tmp_path / "m")}
    monkeypatch.chdir(texts)
    tracemalloc.start()
    try:
        status = run(["translate", *(files.get(argument, argument) for argument in arguments)])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    out, err = capsys.readouterr()
    assert (status, out) == (2, "")
    assert "bomb.gz is too long" in err
    assert peak < 100e6


def test_long_lines_are_not_all_held_at_once(translator):
    lines = iter([" " * 300_000] * 100)
    assert next(translator.translate_lines(lines, threads=1)) == ""
    assert len(list(lines)) > 90
    with pytest.raises(InputError, match="line 2 is too long"):
        translator.translate("a\n" + "a" * (MAX_LINE + 1))
