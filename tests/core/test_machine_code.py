"""The cache of compiled kernels never gives code other than the kernel's own."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

SOURCES = {
    "callee": """
from typing import NamedTuple
from uncipher.core.jit import inlined

class Pair(NamedTuple):
    left: int
    right: int

@inlined
def doubled(number):
    return 2 * number
""",
    "constants": "OFFSET = 1",
    "caller": """
from callee import Pair, doubled
from constants import OFFSET
from uncipher.core.jit import kernel

@kernel
def combined(pair):
    return doubled(pair.left) + OFFSET
""",
}


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Import a small kernel afresh, as a new process would, and return its result and whether it was compiled."""
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def called(left=10):
        module = importlib.import_module("caller")
        result = module.combined(module.Pair(left=left, right=np.zeros_like(left)[()]))
        for name in SOURCES:
            del sys.modules[name]
        return result, bool(module.combined.stats.cache_misses)

    return called


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-1], lambda data: data[:600] + bytes(512) + data[1112:]],
    ids=["empty", "cut", "zeroed"],
)
def test_damage_costs_one_compilation(call, damage, tmp_path):
    assert call() == (21, True)
    [file] = tmp_path.rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert [call(), call()] == [(21, True), (21, False)]


def test_the_code_of_another_signature_is_not_run(call, tmp_path):
    assert [call(10), call(0.25)] == [(21, True), (1.5, True)]
    one, other = tmp_path.rglob("*.nbc")
    contents = one.read_bytes(), other.read_bytes()
    other.write_bytes(contents[0])
    one.write_bytes(contents[1])
    assert [call(10), call(0.25)] == [(21, True), (1.5, True)]


@pytest.mark.parametrize(
    ("name", "old", "new", "result"),
    [
        ("caller", "+ OFFSET", "- OFFSET", 19),
        ("callee", "2 *", "3 *", 31),
        ("constants", "1", "5", 25),
        ("callee", "left: int\n    right", "right: int\n    left", 21),
    ],
)
def test_old_code_is_not_run_after_a_change_and_a_failed_write(call, name, old, new, result, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    assert call() == (21, True)
    (tmp_path / f"{name}.py").write_text(SOURCES[name].replace(old, new))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full_disk)
        assert call() == (result, True)
    assert [call(), call()] == [(result, True), (result, False)]


def test_with_no_writable_folder_each_run_compiles(call, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "makedirs", refuse)
    assert [call(), call()] == [(21, True), (21, True)]


def _python(code, **environment):
    return subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment, text=True)


def test_a_second_process_compiles_nothing():
    """This fails if a new Numba no longer calls the private methods that the cache relies on."""
    code = """
import uncipher
from numba.core import event
from tests.samples import HARBOUR
with event.install_recorder("numba:compile") as compiled:
    for cipher in ("simple", "homophonic"):
        uncipher.solve(uncipher.encipher(HARBOUR, cipher, seed=1).ciphertext, cipher=cipher, lang="en", threads=1)
print(len(compiled.buffer))
"""
    _python(code)
    assert _python(code) == "0\n"


def test_kernels_are_compiled_even_if_the_host_has_disabled_numba():
    code = """
import numba, numpy as np
from uncipher.core import jit, simd

@jit.kernel
def least(numbers):
    return simd.least(simd.load(numbers, 0) + 1) % simd.LANES, max(jit.next_random(2**62), jit.wide(numbers[:2].sum()))

print(*least(np.arange(32, 0, -1, dtype=np.uint8)), numba.extending.is_jitted(numba.njit(lambda: 0)))
"""
    assert _python(code, NUMBA_DISABLE_JIT="1") == f"31 {2**62 + 1442695040888963407} False\n"
