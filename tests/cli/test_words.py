import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests import codes
from tests.codes import HIDDEN, PLAIN, error_rate, text
from uncipher.cli.main import run

WORDS = ["words", "cipher.txt", "--corpus", "plain"]


@pytest.fixture
def uncipher(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNCIPHER_CACHE", str(tmp_path / "cache"))  # another test may have left this run's checkpoint
    Path("plain").mkdir()
    Path("plain/one.txt").write_text(text(PLAIN[:1000]))
    Path("plain/two.gz").write_bytes(gzip.compress(text(PLAIN[1000:]).encode()))
    Path("cipher.txt").write_text(text(codes.simple()))
    Path("truth.txt").write_text(text(HIDDEN))

    def call(*arguments):
        return run(list(arguments)), *capsys.readouterr()

    return call


def test_the_text_goes_to_standard_output_and_the_key_reads_it_again(uncipher):
    status, out, err = uncipher(*WORDS, "--key-out", "key.toml", "--reference", "truth.txt")
    assert status == 0
    assert error_rate(out) < 0.01
    assert "stage 1, the commonest 100: SER" in err
    assert (
        f'{codes.NAMES["."]} = {{ word = ".", count = {len(HIDDEN)}, confidence = 1.0 }}'
        in Path("key.toml").read_text()
    )
    assert uncipher("apply", "key.toml", "cipher.txt")[:2] == (0, out)
    assert uncipher(*WORDS, "-o", "out.gz")[:2] == (0, "")
    assert gzip.decompress(Path("out.gz").read_bytes()).decode() == out


def test_json(uncipher):
    found = json.loads(uncipher(*WORDS, "--json", "--method", "beam")[1])
    assert (found["verdict"], found["cipher"], found["settings"]["method"]) == ("solved", "simple", "beam")
    assert error_rate(found["plaintext"]) < 0.02
    assert found["key"]["table"].keys() == found["key"]["counts"].keys() == found["key"]["confidence"].keys()


def test_standard_input(uncipher):
    command = [sys.executable, "-m", "uncipher", "words", "-", "--corpus", "plain"]
    cipher = Path("cipher.txt").read_bytes()
    done = subprocess.run(command, input=gzip.compress(cipher), capture_output=True, check=True)
    assert done.stdout.decode() == uncipher(*WORDS)[1]
    with Path("cipher.txt").open("rb") as file:
        assert subprocess.run([*command, "-o", "cipher.txt"], stdin=file, capture_output=True).returncode == 2
    assert Path("cipher.txt").read_bytes() == cipher


def test_a_code_that_is_not_read_exits_1(uncipher):
    Path("cipher.txt").write_text("1 2 3 4 5\n")
    status, out, _ = uncipher(*WORDS)
    assert (status, len(out.split())) == (1, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (WORDS[:2], "either --corpus"),
        ([*WORDS, "--model", "en"], "either --corpus"),
        ([*WORDS, "-o", "cipher.txt"], "also an input"),
        ([*WORDS, "-o", "plain/one.txt"], "read as input"),
        ([*WORDS, "-o", "out", "--key-out", "out"], "twice"),
        ([*WORDS, "--checkpoint", "truth.txt"], "isn't a checkpoint"),
        (["words", "cipher.txt", "--model", "truth.txt"], "ARPA"),
        (["words", "plain/one.txt", "--corpus", "plain"], "read twice"),
        (["words", "nowhere", "--corpus", "plain"], "can't read nowhere"),
    ],
)
def test_bad_use_exits_2_and_changes_nothing(uncipher, arguments, message):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, out, err = uncipher(*arguments)
    assert (status, out) == (2, "")
    assert message in err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
