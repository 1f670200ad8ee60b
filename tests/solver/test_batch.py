import json
import multiprocessing
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import uncipher
from tests.fatal import FatalText
from tests.samples import HARBOUR, SENTENCE
from uncipher.core import parallel
from uncipher.solver import batch

PLAIN = [sentence + "." for sentence in HARBOUR.removesuffix(".").split(". ")]
CIPHERS = [uncipher.encipher(text, "simple", seed=seed).ciphertext for seed, text in enumerate(PLAIN)]


@pytest.mark.parametrize("processes", [False, True])
def test_each_result_is_what_solve_gives_in_order_and_a_bad_item_spoils_no_other(processes, monkeypatch, small_model):
    monkeypatch.setattr(batch, "_WORTH_PROCESSES", 0 if processes else 1e9)
    options = {"cipher": "simple", "model": small_model, "seed": 3}
    results = list(uncipher.solve_many([*CIPHERS[:3], "===", 7, *CIPHERS[3:]], threads=2, **options))
    assert [type(result) for result in results[3:5]] == [uncipher.InputError] * 2
    del results[3:5]
    assert results == [uncipher.solve(text, **options) for text in CIPHERS]
    assert [result.aligned().plaintext for result in results] == PLAIN


def test_a_killed_worker_costs_only_the_text_that_kills_it_again(monkeypatch, small_model, tmp_path):
    monkeypatch.setattr(batch, "_WORTH_PROCESSES", 0)
    options = {"cipher": "simple", "model": small_model}
    texts = [*CIPHERS[:2], FatalText(CIPHERS[2], only_once=tmp_path / "killed"), FatalText("abc"), *CIPHERS[3:]]
    results = list(uncipher.solve_many(texts, threads=2, **options))
    assert "was killed" in str(results.pop(3))
    assert (tmp_path / "killed").exists()
    assert [result.aligned().plaintext for result in results] == PLAIN


def _solve_in_a_pool(model, threads):
    batch._WORTH_PROCESSES = 0
    results = uncipher.solve_many(CIPHERS[:4], cipher="simple", model=model, threads=threads)
    return [result.aligned().plaintext for result in results], multiprocessing.current_process().daemon


def test_a_batch_runs_inside_a_daemonic_process(small_model):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for threads in (None, 2):
            assert pool.apply_async(_solve_in_a_pool, (small_model.path, threads)).get(300) == (PLAIN[:4], True)


def test_results_come_before_the_input_ends():
    def endless():
        while True:
            yield CIPHERS[0]

    assert next(uncipher.solve_many(endless())).plaintext == PLAIN[0]


@pytest.mark.parametrize(("texts", "options"), [(SENTENCE, {}), (CIPHERS, {"lang": "xx"}), (CIPHERS, {"top": 0})])
def test_a_bad_option_is_refused_once_and_at_once(texts, options):
    with pytest.raises(uncipher.InputError):
        uncipher.solve_many(texts, **options)


def test_lines_give_lines_that_match_those_of_the_file(command):
    Path("many.txt").write_text(f"{CIPHERS[0]}\n\n===\n{CIPHERS[1]}\n", "utf-16", newline="\r\n")
    status, out, err = command("solve", "many.txt", "--lines")
    assert (status, out) == (2, f"{PLAIN[0]}\n\n\n{PLAIN[1]}\n")
    assert "uncipher: many.txt:3: " in err
    assert "2 solved, 1 bad" in err
    rows = list(map(json.loads, command("solve", "many.txt", "--lines", "--json")[1].splitlines()))
    assert [(row["input"], "error" in row) for row in rows] == [(f"many.txt:{n}", n == 3) for n in (1, 3, 4)]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_batch_that_is_ended_leaves_no_process_and_no_traceback(tmp_path, ending):
    (tmp_path / "many.txt").write_text("\n".join(CIPHERS * 2000))
    arguments = [sys.executable, "-m", "uncipher", "solve", tmp_path / "many.txt", "--lines", "--threads", "2"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert [process.stdout.readline() for _ in range(240)][-1] == PLAIN[239 % len(PLAIN)] + "\n"
        process.send_signal(ending)
        assert "Traceback" not in process.communicate(timeout=60)[1]  # the workers hold the pipes open


@pytest.mark.parametrize(("lang", "gigabytes", "widths"), [("auto", 5, [2]), ("en", 5, [7]), ("auto", 3, [])])
def test_no_more_processes_start_than_fit_in_memory(lang, gigabytes, widths, monkeypatch):
    started = []
    monkeypatch.setattr(batch, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 16)
    monkeypatch.setattr(batch, "available_memory", lambda: gigabytes * 10**9)
    monkeypatch.setattr(batch, "Processes", lambda count, _: started.append(count) or parallel.Threads(1))
    results = uncipher.solve_many([CIPHERS[0]] * 20, cipher="simple", lang=lang)
    assert [result.plaintext for result in results] == [PLAIN[0]] * 20
    assert started == widths
