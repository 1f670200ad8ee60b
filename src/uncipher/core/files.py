"""Reading and writing files so that a failure is one clear line and never a half-written file."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import permutations
from pathlib import Path
from typing import TypeAlias

from uncipher.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_INPUT = "/dev/stdin"


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn the operating system's refusal into an InputError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "it is a folder" if Path(path).is_dir() else error.strerror or error
        raise InputError(f"can't {action} {path}: {reason}") from error


def check_output(path: PathLike, *inputs: PathLike) -> None:
    """Refuse, before any long work, an output that can't be written or would replace an input."""
    target = Path(path)
    with file_errors("write", path):
        if target.is_dir():
            raise InputError(f"can't write {path}: it is a folder")
        if not target.parent.is_dir():
            raise InputError(f"can't write {path}: there is no folder {target.parent}")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise InputError(f"can't write {path}: permission denied")
        if target.is_file() and any(Path(other).exists() and target.samefile(other) for other in inputs):
            raise InputError(f"won't write {path}: it is also an input")


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """The same for several, which must also differ. An input that is a folder stands for all that it holds."""
    given = [Path(path) for path in inputs if path is not None]
    seen: set[Path] = set()
    for one, other in permutations(given, 2):
        if other.resolve() in one.resolve().parents:
            raise InputError(f"{one} would be read twice: it is in the folder {other}")
    for path in (path for path in outputs if path is not None):
        check_output(path, *given)
        target = Path(path).resolve()
        if target in seen and not target.is_char_device():
            raise InputError(f"won't write {path} twice: give each output a file of its own")
        if any(folder.resolve() in target.parents for folder in given):
            raise InputError(f"won't write {path}: all of its folder is read as input")
        seen.add(target)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary name, with the same suffix, that becomes `path` if the block succeeds."""
    with file_errors("write", path):
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe must not be replaced
            yield Path(path)
            return
        target = Path(path).resolve()
        temporary = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
        try:
            temporary.touch(target.stat().st_mode if target.exists() else 0o666)
            yield temporary
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
