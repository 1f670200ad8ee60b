"""Reading and writing files so that a failure is one clear line and never a half-written file."""

import os
import re
import secrets
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias, TypeVar

from uncipher.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
Loaded = TypeVar("Loaded")

STANDARD_INPUT = "/dev/stdin"
STANDARD_OUTPUT = "/dev/stdout"
TEMPORARY_PREFIX = ".uncipher-"

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d+)")
_MAX_LINKS = 40  # as many symbolic links as Linux follows
_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
_temporary_files: set[Path] = set()


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn the operating system's refusal into an InputError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "it is a folder" if os.path.isdir(path) else error.strerror or error  # noqa: PTH112 (never raises)
        raise InputError(f"can't {action} {path}: {reason}") from error


def _descriptor(path: PathLike) -> re.Match[str] | None:
    """Follow symbolic links until one names an open file, as /dev/stdout leads to /proc/123/fd/1."""
    link = Path(path)
    for _ in range(_MAX_LINKS):
        link = Path(os.path.realpath(link.parent), link.name)
        if match := _DESCRIPTOR.fullmatch(str(link)):
            return match
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


def is_descriptor(path: PathLike) -> bool:
    """Whether the path is `-`, or names a file that a process holds open, as /dev/stdout and /dev/fd/3 do."""
    return path == "-" or _descriptor(path) is not None


def is_stream(path: PathLike) -> bool:
    """Whether the path is a descriptor, a device or a pipe. A stream is written to, and never replaced."""
    return is_descriptor(path) or (Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir())


@contextmanager
def appending(path: PathLike) -> Iterator[BinaryIO]:
    """Open a descriptor so that what is written follows what it already holds."""
    with file_errors("write", path):
        sys.stdout.flush()
        match = _descriptor(path)
        if path == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif match and match["process"] in (None, str(os.getpid())):
            # Opening it again by name would give it a position of its own, and the shell would write over our text.
            with open(int(match["number"]), "wb", closefd=False) as stream:
                os.write(stream.fileno(), b"")  # this fails at once if it is open only for reading
                yield stream
        else:
            with Path(path).open("ab") as stream:
                yield stream


def _remove_temporary_files_and_end(number: int, _frame: object) -> None:
    for path in list(_temporary_files):
        with suppress(OSError):
            path.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container ignores its own signal


@contextmanager
def temporary_file(folder: PathLike, suffix: str = "", mode: int = 0o600) -> Iterator[Path]:
    """Yield a new, empty, hidden file. It is removed when the block ends, or when SIGTERM or SIGHUP ends the process.

    The signals are caught only inside the block, because Python can't run a handler while a kernel is running. A
    handler that the host program has set is left alone.
    """
    path = Path(folder, f"{TEMPORARY_PREFIX}{secrets.token_hex(6)}{suffix}")
    caught = []
    if threading.current_thread() is threading.main_thread():
        caught = [number for number in _ENDING_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    _temporary_files.add(path)
    try:
        for number in caught:
            signal.signal(number, _remove_temporary_files_and_end)
        path.touch(mode)
        yield path
    finally:
        with suppress(OSError):
            path.unlink()
        _temporary_files.discard(path)
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def replacing(path: PathLike, vet: Callable[[Path], None] = lambda _: None) -> Iterator[Path]:
    """Yield a temporary name, with the same suffix, that becomes `path` if the block succeeds.

    `vet` sees the finished file first, and may raise an error to stop the replacement. A stream is appended to.
    """
    with file_errors("write", path):
        if is_descriptor(path):
            with temporary_file(tempfile.gettempdir()) as temporary:
                yield temporary
                with temporary.open("rb") as finished, appending(path) as stream:
                    shutil.copyfileobj(finished, stream)
        elif is_stream(path):
            yield Path(path)
        else:
            target = Path(os.path.realpath(path))
            mode = target.stat().st_mode if target.exists() else 0o666
            with temporary_file(target.parent, target.suffix, mode) as temporary:
                yield temporary
                vet(temporary)
                temporary.replace(target)


def save_and_load(path: PathLike, save: Callable[[PathLike], None], load: Callable[[Path], Loaded]) -> Loaded:
    """Save a file and load it back. A stream can't be read back, so what is loaded then is a temporary copy."""
    if not is_stream(path):
        save(path)
        return load(Path(path))
    with file_errors("write", path), temporary_file(tempfile.gettempdir()) as copy:
        save(copy)
        with copy.open("rb") as finished, appending(path) as stream:
            shutil.copyfileobj(finished, stream)
        return load(copy)
