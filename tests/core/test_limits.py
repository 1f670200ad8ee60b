"""The limits of a container, as the files of Linux control groups give them."""

import os
from types import SimpleNamespace

import psutil
import pytest

from uncipher.core import limits

VERSION_1 = "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n1:name=systemd:/\n"


@pytest.mark.parametrize(
    ("membership", "files", "cores", "memory"),
    [
        (None, {}, 16, 9000),
        ("0::/\n", {"cpu.max": "max 100000", "memory.max": "max", "memory.current": "5"}, 16, 9000),
        ("0::/\n", {"cpu.max": "150000 100000", "memory.max": "1000", "memory.current": "300"}, 2, 700),
        ("0::/\n", {"memory.max": "1000", "memory.current": "900", "memory.stat": "anon 1\ninactive_file 50"}, 16, 150),
        ("0::/job/step\n", {"job/cpu.max": "10000 100000", "job/step/cpu.max": "400000 100000"}, 1, 9000),
        ("0::/job/step\n", {"job/memory.max": "1000", "job/memory.current": "1001"}, 16, 0),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16, 9000),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3, 9000),
        (VERSION_1, {"memory/docker/memory.limit_in_bytes": "80", "memory/docker/memory.usage_in_bytes": "3"}, 16, 77),
    ],
)
def test_the_tightest_limit_holds(membership, files, cores, memory, tmp_path, monkeypatch):
    if membership:
        (tmp_path / "membership").write_text(membership)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(limits, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(limits, "_MOUNT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=9000))
    assert (limits.usable_cores(), limits.available_memory()) == (cores, memory)
