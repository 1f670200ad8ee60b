"""Arrays that can be rebuilt, kept in the user's cache folder. A fault there costs only the time to rebuild them."""

import os
import time
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from uncipher.core.arrays import Array
from uncipher.core.errors import InputError
from uncipher.core.files import TEMPORARY_PREFIX, replacing
from uncipher.core.setup import announce, setup_clock

LAYOUT = 2  # raise it with any change to what a cached table holds
CACHE_BYTES = 2 * 10**9  # several languages' tables; the least recently used go first


def cache_folder() -> Path:
    return Path(os.environ.get("UNCIPHER_CACHE") or user_cache_path("uncipher")) / "tables"


def cached(name: str, build: Callable[[], Mapping[str, Array]]) -> Mapping[str, Array]:
    """Return the arrays stored under `name`, building them if need be. The name must identify the content."""
    path = cache_folder() / f"{name}-{LAYOUT}.npz"
    with setup_clock.counting():
        # The archive's checksums catch damage, which then surfaces as many kinds of exception.
        with suppress(Exception), path.open("rb") as file:
            stored = dict(np.load(file))
            if stored.pop("_count") == len(stored):
                with suppress(OSError):
                    path.touch()
                return stored
        announce("first use of this model: building its look-up tables; later runs skip this")
        arrays = build()
        with suppress(OSError, InputError):
            _store(path, arrays)
        return arrays


def remove_old_files(paths: Iterable[Path], days: int, is_ours: Callable[[Path], bool] = lambda _: True) -> None:
    """Delete those of the files that are ours and haven't changed for so many days."""
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - days * 24 * 3600 and is_ours(path):
                path.unlink()


def _is_table(path: Path) -> bool:
    """Whether `_store` wrote the file. UNCIPHER_CACHE may name a folder that other programs use too."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "_count.npy" in archive.namelist()
    return False


def _store(path: Path, arrays: Mapping[str, Array]) -> None:
    """Save the arrays, after deleting the least recently used tables to make room for them."""
    room = CACHE_BYTES - sum(array.nbytes for array in arrays.values())
    if room < 0:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    remove_old_files(path.parent.glob(f"{TEMPORARY_PREFIX}*"), days=1)  # left by runs that were killed
    for other in sorted(filter(_is_table, path.parent.glob("*-[0-9]*.npz")), key=lambda file: -file.stat().st_mtime):
        room -= other.stat().st_size
        if room < 0:
            other.unlink()
    with replacing(path) as temporary:
        np.savez(temporary, allow_pickle=False, _count=len(arrays), **arrays)
