"""Nothing that can't be made again is replaced without --force, and streams are appended to."""

import gzip
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import uncipher
from tests import codes
from tests.samples import HARBOUR, MIXED, SENTENCE, substitute
from uncipher.core import cache
from uncipher.core.checkpoint import Checkpoint
from uncipher.core.outputs import TEXT, check_outputs
from uncipher.gan.tensors import TensorCheckpoint
from uncipher.text import corpus

STORED = Path(__file__).parents[1] / "stored"
CRYPTOGRAM = substitute(SENTENCE, MIXED)
SOLVE = "solve --cipher shift --lang en"
WRITERS = [
    f"{SOLVE} cipher.txt --key-out",
    "encipher plain.txt --cipher shift --key-out",
    "analyze cipher.txt --plot",
    "model train plain.txt --order 2 -o",
    "model import words.arpa -o",
    "model export 1.model --unit words -o",
    "translate run 1.translator plain.txt -o",
    "translate export 1.translator -o",
    "gan apply 1.gan cipher.txt -o",
    "gan show 1.gan --key-out",
    "gan show 1.gan --plot",
]


@pytest.fixture
def run(command):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    Path("plain.txt").write_text(HARBOUR + "\n")
    Path("cipher.txt").write_text(CRYPTOGRAM + "\n")
    uncipher.export_arpa("1.model", "words.arpa", unit="words")
    return lambda line: command(*line.split())


def shell(line):
    return subprocess.run(f"{shlex.quote(sys.executable)} -m uncipher {line}", shell=True, capture_output=True)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_foreign_file_is_replaced_only_by_force(run, writer):
    Path("page.svg").write_text("the only copy")
    status, _, err = run(f"{writer} page.svg")
    assert (status, Path("page.svg").read_text()) == (2, "the only copy")
    assert "--force" in err
    assert run(f"{writer} page.svg --force")[0] < 2
    assert Path("page.svg").read_bytes() != b"the only copy"


@pytest.mark.parametrize("writer", [writer for writer in WRITERS if "encipher" not in writer])
def test_a_script_can_run_again(run, writer):
    Path("out.png").touch()
    assert run(f"{writer} out.png")[0] < 2
    assert run(f"{writer} out.png")[0] < 2
    assert not list(Path().glob("*.new*"))


@pytest.mark.parametrize(
    "writer",
    [
        "words cipher.txt --corpus plain.txt -o 1.model",
        "words cipher.txt --corpus plain.txt --key-out words.arpa",
        "translate learn cipher.txt plain.txt -o 1.model",
        "gan train cipher.txt --corpus plain.txt -o 1.translator",
        "model train plain.txt -o 1.gan",
    ],
)
def test_a_file_of_another_kind_is_refused_before_a_long_run(run, writer):
    status, out, err = run(writer)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "won't replace" in err


@pytest.mark.parametrize(
    "writer",
    ["translate learn cipher.txt plain.txt -o 1.translator", "gan train cipher.txt --corpus plain.txt -o 1.gan"],
)
def test_a_file_of_the_same_kind_is_let_through(run, writer):
    err = run(writer)[2]
    assert "at least" in err  # the texts are too short, which is found after the outputs are checked


def test_a_random_key_is_kept(run):
    assert run("encipher plain.txt --cipher simple --key-out k.toml")[0] == 0
    first = Path("k.toml").read_text()
    assert run("encipher plain.txt --cipher simple --key-out k.toml")[:2] == (2, "")
    assert Path("k.toml").read_text() == first


def test_the_same_key_keeps_its_comments(run):
    run("encipher plain.txt --cipher simple --seed 1 --key-out k.toml")
    Path("k.toml").write_text(noted := "# from the second letter\n" + Path("k.toml").read_text())
    assert run("encipher plain.txt --cipher simple --seed 1 --key-out k.toml")[0] == 0
    assert Path("k.toml").read_text() == noted


def test_a_guess_goes_beside_a_good_key(run):
    good = Path("1-letters.toml").read_text()
    for _ in range(2):
        status, out, err = run(f"{SOLVE} cipher.txt --key-out 1-letters.toml")
        assert (status, Path("1-letters.toml").read_text()) == (2, good)
        assert "1-letters.new.toml" in err
    assert uncipher.apply("1-letters.new.toml", CRYPTOGRAM + "\n") == out


def test_words_loses_no_result_when_both_files_are_kept(run):
    Path("corpus.txt").write_text(codes.text(codes.PLAIN))
    Path("code.txt").write_text(codes.text(codes.simple()))
    Path("out.txt").write_text("corrected by hand")
    status, out, _ = run("words code.txt --corpus corpus.txt --json -o out.txt --key-out 1-words.toml")
    assert (status, Path("out.txt").read_text()) == (2, "corrected by hand")
    assert '"verdict"' in out
    assert codes.error_rate(Path("out.new.txt").read_text()) < 0.01
    assert uncipher.load_key("1-words.new.toml").unit == "words"


def test_an_earlier_text_is_replaced_until_it_is_edited(run):
    assert run("gan apply 1.gan cipher.txt -o out.txt")[0] == 0
    assert run("gan apply 1.gan plain.txt -o out.txt")[0] == 0
    Path("out.txt").write_text(edited := Path("out.txt").read_text() + "a correction")
    assert run("gan apply 1.gan cipher.txt -o out.txt")[0] == 2
    assert Path("out.txt").read_text() == edited
    assert Path("out.new.txt").read_text() == run("gan apply 1.gan cipher.txt")[1]


def test_the_same_text_needs_no_record(run):
    Path("out.txt").write_text(run("gan apply 1.gan cipher.txt")[1])
    assert run("gan apply 1.gan cipher.txt -o out.txt")[0] == 0


@pytest.mark.parametrize(
    "line",
    [
        "solve --force --key-out cipher.txt < cipher.txt",
        "encipher - --cipher shift --force --key-out cipher.txt < cipher.txt",
        "encipher plain.txt --cipher shift --key-out /dev/stdin < cipher.txt",
        "encipher plain.txt --cipher shift --force --key-out cipher.txt >> cipher.txt",
        "gan apply 1.gan cipher.txt -o /dev/stdout >> cipher.txt",
    ],
)
def test_a_file_that_the_shell_opened_is_safe(run, line):
    assert shell(line).returncode == 2
    assert Path("cipher.txt").read_text() == CRYPTOGRAM + "\n"


@pytest.mark.parametrize("stream", ["- >>", "/dev/stdout >>", "/dev/fd/3 3>>", "/proc/self/fd/3 3>>", "link >>"])
def test_a_log_is_appended_to(run, stream):
    Path("log").write_text("earlier\n")
    Path("link").symlink_to("/dev/stdout")
    assert shell(f"encipher plain.txt --cipher shift --key 3 --key-out {stream} log").returncode == 0
    assert Path("log").read_text().startswith("earlier\nuncipher_key = 1")


def test_text_and_models_go_down_a_stream(run):
    with Path("log").open("wb", buffering=0) as log:
        log.write(b"before\n")
        corpus.write_text(f"/dev/fd/{log.fileno()}", ["text\n"])
        log.write(b"after\n")
    assert Path("log").read_text() == "before\ntext\nafter\n"
    with Path("piped").open("wb") as piped:
        model = uncipher.train_model("plain.txt", f"/dev/fd/{piped.fileno()}", order=2)
    assert uncipher.load_model("piped").digest == model.digest
    assert uncipher.train_model("plain.txt", os.devnull, order=2).digest == model.digest


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_partial_file(tmp_path, number):
    code = f"""
import os, signal
from uncipher.core.files import replacing
signal.signal({number}, signal.SIG_DFL)
with replacing("out") as temporary:
    temporary.write_text("half")
    os.kill(os.getpid(), {number})
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -number
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["new", "writable"])
def test_a_read_only_folder_is_refused_before_the_run(name):
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "writable").touch()
        Path(folder, "writable").chmod(0o666)
        Path(folder).chmod(0o555)
        os.seteuid(user or 65534)  # no folder is read-only to root
        try:
            with pytest.raises(uncipher.InputError, match="folder takes no new files"):
                check_outputs([(Path(folder, name), TEXT)], [], force=True)
        finally:
            os.seteuid(user)


@pytest.mark.parametrize("kind", [Checkpoint, TensorCheckpoint])
def test_only_our_own_old_checkpoints_are_deleted(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("UNCIPHER_CACHE", str(tmp_path))
    kind(None, "abandoned").save({"x": np.zeros(1)})
    foreign = {tmp_path / "checkpoints" / (name + kind.suffix) for name in ("weights", "0" * 64)}
    for path in foreign:
        kind(None, "").dump({"x": np.zeros(1)}, path)
    for path in (tmp_path / "checkpoints").iterdir():
        os.utime(path, (0, 0))
    kind(None, "finished").finish()
    assert set((tmp_path / "checkpoints").iterdir()) == foreign


def test_only_our_own_tables_are_evicted(tmp_path, monkeypatch):
    monkeypatch.setenv("UNCIPHER_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "CACHE_BYTES", 1000)
    cache.cached("old", lambda: {"x": np.zeros(100)})
    np.savez(tmp_path / "tables" / "results-2.npz", x=np.zeros(1000))
    cache.cached("new", lambda: {"x": np.zeros(100)})
    assert sorted(path.name.split("-")[0] for path in (tmp_path / "tables").iterdir()) == ["new", "results"]


@pytest.mark.parametrize("line", ["translate run 1.translator long.gz", "model import long.gz -o out"])
def test_an_endless_line_is_refused(run, monkeypatch, line):
    monkeypatch.setattr(corpus, "MAX_LINE", 1000)
    Path("long.gz").write_bytes(gzip.compress(b"a " * 1000))
    status, _, err = run(line)
    assert status == 2
    assert "line 1 of long.gz is too long" in err
