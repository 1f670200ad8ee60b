import os

import numpy as np
import pytest

from uncipher.core import cache


@pytest.fixture
def builds(tmp_path, monkeypatch):
    monkeypatch.setenv("UNCIPHER_CACHE", str(tmp_path))
    return []


def fetch(builds, name="table"):
    def build():
        builds.append(name)
        return {"a": np.arange(10_000), "b": np.ones(3)}

    arrays = cache.cached(name, build)
    assert (arrays["a"] == np.arange(10_000)).all()
    assert sorted(arrays) == ["a", "b"]


def test_a_table_is_built_once(builds):
    fetch(builds)
    fetch(builds)
    assert builds == ["table"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:500], lambda data: data[:9000] + b"\xff" + data[9001:]]
)
def test_damage_costs_one_rebuilding(builds, damage):
    fetch(builds)
    [file] = cache.cache_folder().iterdir()
    file.write_bytes(damage(file.read_bytes()))
    fetch(builds)
    fetch(builds)
    assert len(builds) == 2


def test_a_folder_that_cannot_be_made_costs_only_time(builds, tmp_path):
    (tmp_path / "tables").write_text("a file in the way")
    fetch(builds)
    fetch(builds)
    assert len(builds) == 2


def test_the_oldest_tables_make_room(builds, monkeypatch):
    monkeypatch.setattr(cache, "CACHE_BYTES", 200_000)
    for age, name in enumerate("abc"):
        fetch(builds, name)
        os.utime(next(cache.cache_folder().glob(f"{name}-*")), (age, age))
    assert sorted(file.name[0] for file in cache.cache_folder().iterdir()) == ["b", "c"]
