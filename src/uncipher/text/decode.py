"""Bytes to text, for ciphertexts, plaintexts and keys."""

import codecs
import io
import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from uncipher.core.errors import InputError
from uncipher.core.files import PathLike, file_errors
from uncipher.core.setup import log
from uncipher.text.code_pages import NAMES, likely_code_pages

MAX_CHARACTERS = 20_000_000
_MAX_BYTES = 4 * MAX_CHARACTERS


class Decoded(NamedTuple):
    text: str  # its lines end in \n
    encoding: str | None  # the name of the legacy encoding that was taken; None for ASCII and Unicode


def read_text(path: PathLike | BinaryIO, encoding: str | None = None, lang: str | None = None) -> str:
    """Return the text of a file or an open binary file, with \\n at the end of each line.

    Unless `encoding` is given, the file may be Unicode or in a common legacy code page. `lang`, the code of the
    text's language, helps to choose among those. If the bytes could be in several, InputError says which.
    """
    name = "the file" if isinstance(path, io.IOBase) else cast(PathLike, path)
    return noted(decode_file(path, name, encoding, lang), name)


def noted(decoded: Decoded, name: PathLike) -> str:
    """Return the text, and log the legacy encoding that was taken, if any."""
    if decoded.encoding:
        log.info(f"{name}: read as {decoded.encoding}")
    return decoded.text


def decode_file(source: PathLike | BinaryIO, name: PathLike, encoding: str | None, lang: str | None) -> Decoded:
    """As `read_text`, but also return the encoding. Errors call the file by `name`."""
    check_encoding(encoding)
    with file_errors("read", name), _opened(source) as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name} is too large: the limit is {MAX_CHARACTERS:,} characters")
    codec = codecs.lookup(encoding or _find_encoding(data, name, lang)).name
    try:
        text = data.decode(codec)
    except UnicodeError as error:
        check_is_text(data.decode("latin-1"), name)
        raise InputError(f"{name} isn't {NAMES.get(codec, codec)} text; name its encoding with --encoding") from error
    check_is_text(text, name)
    legacy = None if codec.startswith("utf") or text.isascii() else NAMES.get(codec, encoding)
    return Decoded(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), legacy)


def _opened(source: PathLike | BinaryIO) -> AbstractContextManager[BinaryIO]:
    return Path(source).open("rb") if isinstance(source, str | os.PathLike) else nullcontext(source)


def _find_encoding(data: bytes, name: PathLike, lang: str | None) -> str:
    """Return the codec for a file whose encoding wasn't named, or refuse the file if that can't be told."""
    from charset_normalizer import from_bytes

    # Ciphertext looks like noise to the detector, so it gets a high tolerance and only the encodings of Unicode.
    if unicode := from_bytes(data, cp_isolation=["utf_8", "utf_16"], threshold=99).best():
        return unicode.encoding
    check_is_text(data.decode("latin-1"), name)
    lenient = data.decode("utf-8", "replace")
    damaged = lenient.count("\ufffd")
    if len(lenient) - len(lenient.encode("ascii", "ignore")) - damaged >= damaged:
        raise InputError(f"{name} is UTF-8 only in part; save it again as UTF-8, or name its encoding with --encoding")
    pages = likely_code_pages(data, lang)
    if not pages:
        raise InputError(f"{name} isn't UTF-8, UTF-16 or in a common code page; name its encoding with --encoding")
    if len(pages) > 1:
        names, options = " or ".join(NAMES[page] for page in pages), " or ".join(pages)
        raise InputError(f"{name} could be {names}; save it as UTF-8, or give --encoding {options}")
    return pages[0]


def check_encoding(encoding: str | None) -> None:
    """Refuse a name that isn't a text encoding's."""
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise InputError(f"there is no text encoding called {encoding!r}") from error


def check_is_text(text: str, name: PathLike) -> None:
    """Refuse a text that holds a zero character, as binary files do."""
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
