import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests import codes
from uncipher.core import extras
from uncipher.gan import model as model_file

TRAIN = ["gan", "train", "cipher.txt", "--corpus", "plain.txt", "-o", "model", "--threads", "1"]


@pytest.fixture(scope="module")
def saved(word_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("gan") / "model"
    word_model.save(path)
    return path


def test_a_model_opens_whole_and_is_plain_safetensors(word_model, saved):
    loaded = uncipher.load_gan(saved)
    assert (loaded.to_dict(), loaded.history) == (word_model.to_dict(), word_model.history)
    assert np.array_equal(safetensors.numpy.load_file(saved)["embed.vectors"], loaded.weights["embed.vectors"])


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_any_damage_is_refused(saved, where, cut):
    data = bytearray(saved.read_bytes())
    data[int(where**4 * len(data))] ^= 4
    saved.with_name("damaged").write_bytes(data[: int(where * len(data))] if cut else data)
    with pytest.raises(uncipher.InputError, match="is damaged"):
        uncipher.load_gan(saved.with_name("damaged"))


def test_a_newer_format_asks_for_an_upgrade(saved, monkeypatch):
    monkeypatch.setattr(model_file, "FORMAT", 0)
    with pytest.raises(uncipher.InputError, match="upgrade"):
        uncipher.load_gan(saved)


def test_applying_needs_no_pytorch(saved):
    code = f"import sys, uncipher; uncipher.load_gan({str(saved)!r}).key; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.fixture
def files(command):
    Path("plain.txt").write_text(codes.prose(600, 1))
    Path("truth.txt").write_text(codes.prose(300, 2))
    Path("cipher.txt").write_text(
        uncipher.encipher(codes.prose(300, 2), "vigenere", "key").ciphertext, "utf-16", newline="\r\n"
    )


@pytest.mark.usefixtures("files")
def test_the_commands_train_apply_export_and_draw(command):
    status, out, err = command(*TRAIN, "--set", "steps=150", "--reference", "truth.txt", "--device", "cpu", "--json")
    assert (status, json.loads(out)["period"]) == (0, 3)
    assert json.loads(out)["accuracy"] > 0.99
    assert "device: cpu, 1 thread" in err
    assert "converged" in command("gan", "show", "model", "--key-out", "key.toml", "--plot", "plot.png")[1]
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
    plaintext = command("gan", "apply", "model", "cipher.txt")[1]
    assert plaintext == command("apply", "key.toml", "cipher.txt")[1]
    assert uncipher.score(plaintext, codes.prose(300, 2)).ser < 0.01


@pytest.mark.usefixtures("files")
def test_a_run_that_never_converges_exits_with_1_and_its_model_says_so(command):
    status, out, err = command(*TRAIN, "--set", "steps=2")
    assert (status, out[:13]) == (1, "not converged")
    assert "attempt 3 of 3 didn't converge" in err
    assert "didn't converge" in command("gan", "apply", "model", "cipher.txt")[2]


@pytest.mark.usefixtures("files")
def test_a_missing_extra_is_one_line(command, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "torch" else name)
    assert command(*TRAIN) == (
        2,
        "",
        'uncipher: this needs torch; in your clone of uncipher, run: pip install ".[gan]"\n',
    )
