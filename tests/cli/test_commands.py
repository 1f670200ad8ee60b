import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.samples import HARBOUR, MIXED, SENTENCE, bare, substitute
from uncipher.cli.main import run

CRYPTOGRAM = substitute(SENTENCE, MIXED)
NOISE = "".join(np.random.default_rng(0).permutation(list(bare(HARBOUR))))
COMMAND = [sys.executable, "-m", "uncipher"]


@pytest.fixture
def uncipher(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plain.txt").write_text(HARBOUR + "\n")
    Path("cipher.txt").write_text(CRYPTOGRAM + "\n")

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


def test_only_the_plaintext_goes_to_standard_output(uncipher):
    status, out, err = uncipher("solve", "cipher.txt")
    assert (status, out) == (0, SENTENCE + "\n")
    assert "solved: simple, English" in err
    assert "72 symbols, 20 distinct, read as letters, with word breaks" in err
    assert "\x1b" not in err


@pytest.mark.parametrize("cipher", ["simple", "homophonic", "vigenere"])
def test_encipher_solve_apply_and_score_fit_together(uncipher, cipher):
    Path("c").write_text(uncipher("encipher", "plain.txt", "--cipher", cipher, "--seed", 1, "--key-out", "true")[1])
    Path("out").write_text(uncipher("solve", "c", "--key-out", "found")[1])
    assert uncipher("apply", "found", "c")[1] == uncipher("apply", "true", "c")[1] == Path("out").read_text()
    assert uncipher("score", "out", "plain.txt")[1].startswith("SER 0.00% (0 of 639 letters)\nMER 0.00%")
    again = uncipher("encipher", "plain.txt", "--cipher", cipher, "--key", "true")[1]
    assert set(again.split()) == set(Path("c").read_text().split())


def test_a_random_key_is_shown_so_that_it_is_not_lost(uncipher):
    assert uncipher("encipher", "plain.txt", "--cipher", "vigenere")[2].startswith("key: Vigenère, keyword ")


def test_json_has_a_line_for_each_input_and_a_bad_one_spoils_no_other(uncipher):
    status, out, err = uncipher("solve", "cipher.txt", "missing", "plain.txt", "--json")
    first, second, third = map(json.loads, out.splitlines())
    assert {"plaintext", "key", "cipher", "lang", "score", "verdict", "seconds", "settings", "doubtful"} <= set(first)
    assert (status, first["plaintext"], third["notes"]) == (2, SENTENCE + "\n", ["the text is already plain"])
    assert second["error"] in err


def test_pages_segmenting_and_the_best_few(uncipher):
    for name, page in (("1", SENTENCE[:41]), ("2", SENTENCE[41:])):
        Path(name).write_text(substitute(bare(page), MIXED))
    out = uncipher("solve", "1", "2", "--pages", "--segment")[1]
    assert out == "the old clerk kept the letters in a drawe\fr and nobody ever asked him what they were about\n"
    assert len(uncipher("solve", "--text", CRYPTOGRAM, "--top", 3, "--crib", "T=e")[1].split("\n\n")) == 3


def test_unsolved_prints_its_guess_and_exits_one(uncipher):
    status, out, err = uncipher("solve", "--text", NOISE, "--time-limit", 0.3)
    assert (status, len(out)) == (1, len(NOISE) + 1)
    assert "transposition" in err


def test_models_are_trained_listed_described_converted_and_used(uncipher):
    assert uncipher("model", "train", "plain.txt", "-o", "m", "--order", 4, "--credit", "the tests")[0] == 0
    assert "the tests" in uncipher("model", "info", "m")[1]
    assert uncipher("model", "export", "m", "-o", "m.arpa", "--unit", "spaced")[0] == 0
    assert uncipher("model", "import", "m.arpa", "-o", "again")[0] == 0
    assert json.loads(uncipher("model", "info", "again", "--json")[1])["units"]["spaced"]["order"] == 4
    assert uncipher("solve", "--text", substitute(HARBOUR, MIXED), "--model", "again")[1] == HARBOUR + "\n"
    assert "English" in uncipher("model", "list")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve missing.txt", "can't read missing.txt: No such file"),
        ("solve .", "it is a folder"),
        ("solve --text ===", "only one distinct symbol"),
        ("solve cipher.txt --text abc", "not both"),
        ("solve cipher.txt --seed x", "--seed"),
        ("solve cipher.txt --colour", "No such option"),
        ("solve cipher.txt --key-out cipher.txt", "also an input"),
        ("solve cipher.txt plain.txt --key-out k", "saves one key"),
        ("solve cipher.txt --key-out no/key", "no folder"),
        ("solve cipher.txt --model plain.txt", "isn't an uncipher model"),
        ("encipher plain.txt", "cipher must be one of"),
        ("apply plain.txt cipher.txt", "isn't a key file"),
        ("score plain.txt cipher.txt", "must match"),
        ("model export en -o en.arpa", "name one of"),
        ("model train missing -o m", "can't read missing"),
        ("model import plain.txt -o m", "isn't an ARPA file"),
        ("decrypt", "No such command"),
    ],
)
def test_bad_input_is_one_line_and_exit_two(uncipher, arguments, cause):
    status, out, err = uncipher(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert Path("cipher.txt").read_text() == CRYPTOGRAM + "\n"


def test_standard_input():
    done = subprocess.run([*COMMAND, "solve"], input=CRYPTOGRAM.encode("utf-16"), capture_output=True, check=True)
    assert done.stdout.decode() == SENTENCE + "\n"


def test_long_work_shows_progress_and_ctrl_c_prints_the_best_so_far():
    arguments = [*COMMAND, "solve", "--text", NOISE, "--time-limit", "600"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("solving...") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, len(out)) == (1, len(NOISE) + 1)
    assert "interrupted" in err


def test_a_terminal_gets_doubtful_letters_underlined_and_none_of_the_inputs_escapes():
    ours, theirs = pty.openpty()
    text = substitute("the man in the station said that the name on the other side is qz", MIXED) + " \x1b]0;1\x07"
    subprocess.run([*COMMAND, "solve", "--text", text], stdout=theirs, stderr=subprocess.DEVNULL, check=True)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert shown.startswith("the man in the station")
    assert shown.count("\x1b[4m") == 2
    assert "\x1b]" not in shown
