"""Large text files, compressed or not, read as a stream of chunks."""

import codecs
import io
import lzma
import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from xopen import xopen

from uncipher.core.errors import InputError
from uncipher.core.files import STANDARD_INPUT, PathLike, appending, file_errors, is_descriptor
from uncipher.core.outputs import replacing_text
from uncipher.text.decode import check_encoding, check_is_text
from uncipher.text.vectors import check_not_vectors

CHUNK = 4_000_000  # characters; a shard's tokens then fit the processor's last cache
MAX_LINE = 20_000_000  # characters, where a file is read line by line


def corpus_files(paths: Iterable[PathLike]) -> list[Path]:
    """Return the files that are named, and those under each folder that is named, in name order, except hidden ones."""
    files = []
    for path in map(Path, paths):
        with file_errors("read", path):
            if path.is_dir():
                inside = (file for file in sorted(path.rglob("*")) if file.is_file())
                files += [f for f in inside if not any(p.startswith(".") for p in f.relative_to(path).parts)]
            elif stat.S_ISREG(path.stat().st_mode):
                files.append(path)
            else:
                raise InputError(f"{path} isn't a plain file, and training reads the corpus several times")
    if not files:
        raise InputError("the corpus holds no files")
    return files


@contextmanager
def open_text(path: PathLike, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a plain, gzip, bzip2, xz or zstd file."""
    check_encoding(encoding)
    with (
        file_errors("read", path),
        decoding_errors(path, encoding),
        os.fdopen(os.dup(0), "rb") if Path(path) == Path(STANDARD_INPUT) else Path(path).open("rb") as raw,
        xopen(raw, "rb", threads=0) as file,
        _decoding(file, encoding) as text,
    ):
        yield text


@contextmanager
def decoding_errors(name: PathLike, encoding: str | None) -> Iterator[None]:
    """Turn a failure to decode or decompress the file `name` into an InputError."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name} isn't {encoding or 'UTF-8'} text; if it is text at all, name its encoding with --encoding"
        ) from error
    except Exception as error:
        # Each decompressor that xopen may choose has an exception class of its own.
        if isinstance(error, EOFError | lzma.LZMAError | zlib.error) or _from_decompressor(error):
            raise InputError(f"{name} is damaged or cut short: {error}") from error
        raise


def _decoding(file: BinaryIO, encoding: str | None) -> TextIO:
    """Read as UTF-16 if a byte-order mark says so, and otherwise as `encoding` or UTF-8."""
    buffered = io.BufferedReader(cast(io.RawIOBase, file))
    marked = buffered.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return io.TextIOWrapper(buffered, "utf-16" if marked and "32" not in str(encoding) else encoding or "utf-8-sig")


def _from_decompressor(error: Exception) -> bool:
    return any(name in type(error).__module__ for name in ("zlib", "zstd", "igzip", "isal"))


def each_line(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of a file, without their ends."""
    with open_text(path, encoding) as file:
        for line in bounded_lines(file, path):
            check_is_text(line, path)
            yield line.removesuffix("\n")


def bounded_lines(file: TextIO, name: PathLike) -> Iterator[str]:
    """Yield an open file's lines, but refuse one that is too long before it fills the memory."""
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE and not line.endswith("\n"):
            raise InputError(f"line {number:,} of {name} is too long: the limit is {MAX_LINE:,} characters a line")
        yield line


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    return list(each_line(path, encoding))


def write_text(path: PathLike, pieces: Iterable[str], force: bool = True) -> None:
    """Write the pieces as UTF-8, compressed if the name ends in .gz or .xz.

    Without `force`, a file that can't be made again is kept, as `replacing_text` describes.
    """
    if is_descriptor(path):
        with appending(path) as stream:
            stream.writelines(piece.encode() for piece in pieces)
        return
    with (
        replacing_text(path, force) as temporary,
        xopen(temporary, "wt", encoding="utf-8", newline="\n", threads=0) as file,
    ):
        file.writelines(pieces)


def read_chunks(files: Iterable[Path], encoding: str | None = None) -> Iterator[str]:
    """Yield the files' text in chunks. A chunk ends at the end of a line, unless that line is longer than a chunk."""
    held: list[str] = []
    size = 0
    for path in files:
        with open_text(path, encoding) as file:
            at_start = True
            while piece := file.read(CHUNK - size) + file.readline(CHUNK):
                check_is_text(piece, path)
                if at_start:
                    check_not_vectors(piece, path)
                    at_start = False
                held.append(piece)
                size += len(piece)
                if size >= CHUNK:
                    yield "\n".join(held)
                    held, size = [], 0
    if held:
        yield "\n".join(held)
