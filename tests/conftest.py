import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

import uncipher
from tests.samples import HARBOUR, LETTER
from uncipher.cli.main import run

# The first example of a property may wait for a kernel to compile.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache():
    """Leave the user's cache folder alone."""
    os.environ["UNCIPHER_CACHE"] = folder = tempfile.mkdtemp(prefix="uncipher-")
    yield
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text(f"{HARBOUR} {LETTER}".replace(". ", ".\n"), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def small_model(corpus):
    return uncipher.train_model(corpus, corpus.with_suffix(".model"), order=6, word_order=4)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Five letters, so that every key can be tried."""
    path = tmp_path_factory.mktemp("tiny") / "corpus.txt"
    path.write_text(
        (HARBOUR + LETTER).lower().translate(str.maketrans("fghijklmnopqrstuvwxyz", "aabbbccccdeeeeeeabcde"))
    )
    return uncipher.train_model(path, path.with_suffix(".model"), order=7, alphabet="abcde")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder, for its status, output and notes."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (run(list(arguments)), *capsys.readouterr())
