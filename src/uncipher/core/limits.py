"""The cores and the memory that this process may use, within the limits of its container (Linux control groups)."""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_MOUNT = Path("/sys/fs/cgroup")
# For versions 2 and 1 of control groups: the files of the limit and of the use, and the entry of memory.stat that
# counts the file cache, which is part of the use but is given up on demand.
_MEMORY_FILES = [
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


def usable_cores() -> int:
    """The cores that this process may run on or, if it is less, its quota of processor time rounded up."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _quota_of_cores(_MEMBERSHIP, _MOUNT) or cores)


@cache
def _quota_of_cores(*_where: Path) -> int | None:
    """Reading the files would add a twentieth to a short search, so it is done once for the places that they are in."""
    quotas = []
    for group in _groups("cpu"):
        match _read(group / "cpu.max") or _read(group / "cpu.cfs_quota_us") + _read(group / "cpu.cfs_period_us"):
            case [quota, period] if quota.isdigit():  # "max" and "-1" mean that there is no quota
                quotas.append(math.ceil(int(quota) / int(period)))
    return min(quotas, default=None)


def available_memory() -> int:
    """The bytes that this process and its children can still take."""
    import psutil

    available: int = psutil.virtual_memory().available
    for group in _groups("memory"):
        for limit_file, use_file, cache_entry in _MEMORY_FILES:
            match _read(group / limit_file) + _read(group / use_file):
                case [limit, use] if limit.isdigit():
                    words = _read(group / "memory.stat")
                    cached = dict(zip(words[::2], words[1::2], strict=True)).get(cache_entry, "0")
                    available = min(available, max(int(limit) - int(use) + int(cached), 0))
    return available


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of all groups above it, since each one's limit applies."""
    for line in _read(_MEMBERSHIP, "\n"):
        match line.split(":", 2):
            case [_, "", path]:  # version 2 has one hierarchy for all controllers
                root = _MOUNT
            case [_, controllers, path] if controller in controllers.split(","):
                root = _MOUNT / controller
            case _:
                continue
        own = Path(path.lstrip("/"))
        yield from (root / group for group in (own, *own.parents))


def _read(file: Path, separator: str | None = None) -> list[str]:
    """The fields of a file, or none if this system doesn't have it."""
    try:
        return os.fsdecode(file.read_bytes()).split(separator)
    except OSError:
        return []
