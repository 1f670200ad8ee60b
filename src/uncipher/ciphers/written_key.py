"""What `--key` takes: a key as it is printed, a key as people type it for a given cipher, or a key file."""

import os
import re
from contextlib import suppress
from pathlib import Path

from uncipher.ciphers.key import STAGE_JOIN, Key, load_key
from uncipher.ciphers.registry import FAMILIES, cipher_class, stack_of
from uncipher.ciphers.stage import Cipher, Setting
from uncipher.core.errors import InputError, check_choice
from uncipher.core.files import PathLike
from uncipher.text.alphabet import Alphabet, lowered
from uncipher.text.languages import languages

_LONGEST_PATH = 1000  # characters


def setting_for(lang: str, alphabet: str | None, form: str | None = None) -> Setting:
    """The alphabet is the language's, unless one is given."""
    if alphabet is None:
        check_choice("the language", lang, languages())
    return Setting(Alphabet(lowered(alphabet or languages()[lang].letters)).letters, lang, form or "")


def given_key(key: "PathLike | Key", cipher: str | None, setting: Setting) -> Key:
    """The key that a user means. Without `cipher` it must be a Key, a file or a printed key."""
    if isinstance(key, Key | os.PathLike) or _holds_key(str(key)):
        found = load_key(key)
    else:
        found = _written(str(key), cipher, setting)
    if cipher is not None and stack_of(cipher) != tuple(found.cipher.split("+")):
        raise InputError(f"the key is for a {found.cipher} cipher, not {cipher}")
    return found


def _holds_key(name: str) -> bool:
    """A keyword that happens to name some other file is still a keyword. A pipe is not looked into."""
    with suppress(OSError, ValueError):
        if Path(name).is_file():
            with Path(name).open("rb") as file:
                return b"uncipher_key" in file.read(1000).replace(b"\0", b"")
    return False


def _written(written: str, cipher: str | None, setting: Setting) -> Key:
    line = " ".join(written.split()).removeprefix("key: ")
    # A plus before a number is part of an affine key.
    printed = [_printed(part) for part in re.split(rf"{re.escape(STAGE_JOIN)}(?![0-9])", line)]
    if all(printed):
        return Key.of(filter(None, printed), setting.lang)
    like_a_path = any(mark in written and mark not in setting.alphabet for mark in "./") and "=" not in written
    if cipher is None and " " in line and not like_a_path and not os.path.lexists(written[:_LONGEST_PATH]):
        raise InputError(f"{line[:80]!r} is neither a key file nor a key as uncipher prints it; name its cipher too")
    if cipher is None or like_a_path:
        return load_key(written)
    return Key.of(_typed(line, stack_of(cipher), setting), setting.lang)


def _printed(part: str) -> Cipher | None:
    return next(filter(None, (cipher_class(name).parse_printed(part) for name in FAMILIES)), None)


def _typed(line: str, names: tuple[str, ...], setting: Setting) -> list[Cipher]:
    """A stack has one typed key for each family that takes one, parted by `+`."""
    families = [cipher_class(name) for name in names]
    keyed = [family.name for family in families if family.typed]
    parts = line.split("+") if len(keyed) > 1 else [line]
    if len(parts) != len(keyed):
        wanted = f"a key for each of {' and '.join(keyed)}, parted by +" if keyed else "no key"
        raise InputError(f"{'+'.join(names)} takes {wanted}; got {line!r}")
    stages = []
    for family in families:
        typed = parts.pop(0).strip() if family.typed else ""
        if (stage := family.parse(typed, setting) if family.typed else family()) is None:
            raise InputError(f"a {family.name} key is {family.typed}; got {typed!r}")
        stages.append(stage)
    return stages
