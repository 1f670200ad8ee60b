"""Which files an output may replace. Nothing that can't be made again is replaced without `force`.

`check_outputs` refuses what it can before a run starts. Whether a text or a key differs from the file in its way is
known only afterwards: then the old file stays, the new one is saved beside it, and KeptError says where.
"""

import filecmp
import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

from uncipher.core.errors import InputError, KeptError
from uncipher.core.files import (
    STANDARD_OUTPUT,
    PathLike,
    appending,
    file_errors,
    is_descriptor,
    is_stream,
    replacing,
    temporary_file,
)


class Kind(NamedTuple):
    """A kind of output. `mark` is a pattern that finds such a file by its first and last bytes."""

    name: str
    mark: bytes | None = None
    binary: bool = True


KEY = Kind("a key", rb"uncipher_key", binary=False)
MODEL = Kind("a language model", rb"(?s)\APK.{28}uncipher-model\.json")
TRANSLATOR = Kind("a translator", rb"(?s)\APK.{28}uncipher-translator\.json")
GAN_MODEL = Kind("a GAN model", rb'"uncipher":"\{\\"gan\\"')
FIGURE = Kind("a chart", rb"Matplotlib v\w*\d")
TEXT = Kind("text", binary=False)
CHECKPOINT = Kind("a checkpoint")  # a run reads its checkpoint first, and refuses any other file then

_MARKED_KINDS = (MODEL, TRANSLATOR, GAN_MODEL, KEY, FIGURE)
_MARK_BYTES = 65_536  # how much of each end of a file is searched for a mark
_RECORD_DAYS = 365


def check_outputs(
    outputs: Iterable[tuple[PathLike | None, Kind]], inputs: Iterable[PathLike | None], force: bool = False
) -> None:
    """Refuse, before any long work, an output that can't be written or would replace something it shouldn't.

    An input that is a folder stands for all that it holds. Even `force` doesn't let an output replace an input.
    """
    given = [Path(path) for path in inputs if path is not None]
    folders = [path for path in given if os.path.isdir(path)]  # noqa: PTH112 (never raises)
    for inner, folder in product(given, folders):
        if _real(folder) in _real(inner).parents:
            raise InputError(f"{inner} would be read twice: it is in the folder {folder}")
    seen: set[Path] = set()
    for path, kind in outputs:
        if path is None:
            continue
        check_writable(path)
        with file_errors("write", path):
            written = Path(STANDARD_OUTPUT if path == "-" else path)
            if written.is_file() and any(other.exists() and written.samefile(other) for other in given):
                raise InputError(f"won't write {path}: it is also an input")
            if is_stream(path):
                _check_stream(path, kind)
                continue
            if _real(path) in seen:
                raise InputError(f"won't write {path} twice: give each output a file of its own")
            if any(_real(folder) in _real(path).parents for folder in folders):
                raise InputError(f"won't write {path}: all of its folder is read as input")
            if _is_redirected_to(written):
                raise InputError(f"won't write {path} twice: the shell also sends this command's output there")
            if holds_data(path) and not force:
                _check_kind(path, kind)
        seen.add(_real(path))


def check_writable(path: PathLike) -> None:
    """Refuse a path that `replacing` couldn't write."""
    with file_errors("write", path):
        if is_descriptor(path):
            with appending(path):
                return
        target = _real(path)
        if target.is_dir():
            raise InputError(f"can't write {path}: it is a folder")
        if not target.parent.is_dir():
            raise InputError(f"can't write {path}: there is no folder {Path(path).parent}")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"can't write {path}: permission denied")
        if is_stream(path):
            return
        # In a sticky folder, such as /tmp, only an owner may replace a file.
        folder = target.parent.stat()
        if target.exists() and folder.st_mode & stat.S_ISVTX:  # noqa: SIM102
            if os.geteuid() not in (0, folder.st_uid, target.stat().st_uid):
                raise InputError(f"can't write {path}: it belongs to another user")
        try:
            with temporary_file(target.parent):
                pass
        except OSError as error:
            raise InputError(f"can't write {path}: its folder takes no new files ({error.strerror})") from error


def holds_data(path: PathLike) -> bool:
    """Whether writing this path would replace anything. A stream or an empty file has nothing to lose."""
    return not is_stream(path) and Path(path).is_file() and Path(path).stat().st_size > 0


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def _is_redirected_to(path: Path) -> bool:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return True
    return False


def _check_stream(path: PathLike, kind: Kind) -> None:
    if not kind.binary or not is_descriptor(path):
        return
    if kind is CHECKPOINT:
        raise InputError(f"a checkpoint has to be read back, so it can't go to {path}; name a file")
    with appending(path) as stream:
        if stream.isatty():
            raise InputError(f"won't write {kind.name} to a terminal; name a file, or redirect the output")


def _check_kind(path: PathLike, kind: Kind) -> None:
    """Refuse an existing file of another kind than the output. Text has no mark, so any unmarked file may be text."""
    with Path(path).open("rb") as file:
        ends = file.read(_MARK_BYTES)
        file.seek(max(file.tell(), Path(path).stat().st_size - _MARK_BYTES))
        ends += file.read()
    found = next((other for other in _MARKED_KINDS if other.mark and re.search(other.mark, ends)), TEXT)
    if kind is CHECKPOINT or found is kind or (kind is TEXT and _is_recorded(path)):
        return
    what = f"exists and isn't {kind.name} from uncipher" if found is TEXT else f"holds {found.name}"
    raise InputError(f"won't replace {path}: it {what}; name another file, or give --force")


@contextmanager
def replacing_text(path: PathLike, force: bool) -> Iterator[Path]:
    """As `replacing`, but without `force` it replaces only the same text, or an earlier output that nobody edited.

    Text has no mark by which to know it, so the cache folder keeps a digest of each text that is written here.
    """

    def vet(finished: Path) -> None:
        if holds_data(path) and not (force or _is_recorded(path) or filecmp.cmp(finished, path, shallow=False)):
            raise keep_beside(path, finished, "it isn't an unedited output of uncipher")

    with replacing(path, vet) as temporary:
        yield temporary
    if not is_stream(path):
        _record(path)


def keep_beside(path: PathLike, finished: Path, reason: str) -> KeptError:
    """Move a finished output to a free name beside `path`, such as key.new.toml, and return the error that says so."""
    stem, dot, suffixes = Path(path).name.partition(".")
    for number in count(1):
        beside = _real(path).with_name(f"{stem}.new{number if number > 1 else ''}{dot}{suffixes}")
        if not os.path.lexists(beside) or (beside.is_file() and filecmp.cmp(finished, beside, shallow=False)):
            break
    finished.replace(beside)
    return KeptError(f"won't replace {path} without --force: {reason}; the new one is saved as {beside}")


def _record_of(path: PathLike) -> Path:
    from uncipher.core.cache import cache_folder  # it imports NumPy, which `--help` doesn't need

    return cache_folder().with_name("outputs") / f"{hashlib.sha256(bytes(_real(path))).hexdigest()}.uncipher"


def _digest(path: PathLike) -> bytes:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _is_recorded(path: PathLike) -> bool:
    with suppress(OSError):
        return _record_of(path).read_bytes() == _digest(path)
    return False


def _record(path: PathLike) -> None:
    """A failure costs only this: a later run with another result needs `force`."""
    from uncipher.core.cache import remove_old_files

    record = _record_of(path)
    with suppress(OSError):
        record.parent.mkdir(0o700, parents=True, exist_ok=True)
        record.write_bytes(_digest(path))
        remove_old_files(record.parent.glob("*.uncipher"), _RECORD_DAYS)
