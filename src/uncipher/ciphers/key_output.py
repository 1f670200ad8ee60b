"""Saving the key that a run found, as `--key-out` does. A key may hold hours of work by hand, so it is guarded."""

from pathlib import Path

from uncipher.ciphers.key import Key, load_key
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike, replacing
from uncipher.core.outputs import holds_data, keep_beside


def holds_other_key(path: PathLike, key: Key) -> bool:
    """Whether saving `key` there would replace anything but the same key."""
    try:
        return holds_data(path) and load_key(path).to_toml() != key.to_toml() and load_key(path) != key
    except InputError:
        return True


def save_key(key: Key, path: PathLike, force: bool) -> None:
    """Save a key. Without `force`, a different key in the way is kept, and KeptError says where the new one went."""
    if not force and holds_data(path) and not holds_other_key(path, key):
        return  # the file has this key already, perhaps with comments

    def vet(finished: Path) -> None:
        if not force and holds_data(path):
            raise keep_beside(path, finished, "it holds a different key")

    with replacing(path, vet) as temporary:
        temporary.write_text(key.to_toml(), encoding="utf-8", errors="replace")
