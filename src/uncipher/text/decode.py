"""Bytes to text, for ciphertexts, plaintexts and keys."""

import io
from pathlib import Path
from typing import BinaryIO, cast

from uncipher.core.errors import InputError
from uncipher.core.files import PathLike, file_errors

MAX_CHARACTERS = 20_000_000
_MAX_BYTES = 4 * MAX_CHARACTERS


def read_text(path: PathLike | BinaryIO, encoding: str | None = None) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, or in the encoding named. Lines end in \\n."""
    if isinstance(path, io.IOBase):
        return read_stream(cast(BinaryIO, path), "the file", encoding)
    path = cast(PathLike, path)
    with file_errors("read", path), Path(path).open("rb") as file:
        return read_stream(file, path, encoding)


def read_stream(stream: BinaryIO, name: PathLike, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    check_encoding(encoding)
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} is too large: the limit is {MAX_CHARACTERS:,} characters")
    # Ciphertext looks like noise to the detector: hence the short list, the high tolerance, and UTF-8 if it can be.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=99)
    found = [name for match in matches for name in match.could_be_from_charset]
    try:
        text = data.decode(encoding or ("utf_8" if "utf_8" in found or not found else found[0]))
    except UnicodeError as error:
        check_is_text(data.decode("latin-1"), name)
        raise InputError(
            f"{name} isn't {encoding or 'UTF-8, UTF-16 or Windows-1252'} text; name its encoding with --encoding"
        ) from error
    check_is_text(text, name)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise InputError(f"there is no text encoding called {encoding!r}") from error


def check_is_text(text: str, name: PathLike) -> None:
    if "\0" in text:
        raise InputError(
            f"{name} isn't text: it holds zero bytes, as binary files do; for UTF-16, try --encoding utf-16-le"
        )


def check_text(text: object) -> str:
    """Refuse what a public function can't take as its text."""
    if not isinstance(text, str):
        raise InputError(f"the text must be a str, not {type(text).__name__}; `read_text` reads a file")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    check_is_text(text, "the input")
    if not text.strip("\ufeff").strip():
        raise InputError("the input is empty")
    return text
