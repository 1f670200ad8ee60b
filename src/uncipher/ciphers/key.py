"""The one key type, a chain of stages; and its file, which is TOML that a person can read and edit."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import FrozenInstanceError
from typing import Any

import tomli_w

from uncipher.ciphers.registry import MOST_STAGES, cipher_class, stack_of
from uncipher.ciphers.stage import Cipher, Stage
from uncipher.ciphers.token_code import UNITS, TokenCode
from uncipher.ciphers.word_rows import word_key_fields, word_key_text
from uncipher.core.errors import InputError, check_choice
from uncipher.core.files import PathLike, replacing
from uncipher.text.alphabet import LATIN
from uncipher.text.decode import read_text

VERSION = 1
STAGE_JOIN = " + "  # between the stages of a printed key


def _blank_fields() -> dict[str, Any]:
    """What the common fields read as in a key that lacks them, so that a program can ask any key for its `keyword`."""
    words = dict.fromkeys(("keyword", "form", "plain_keyword", "cipher_keyword", "under"), "")
    stepping = {"steps": "letters", "restart": False}
    tables: dict[str, Any] = {"table": {}, "tables": [], "counts": {}, "confidence": {}}
    return {"shift": 0, "multiplier": 1, "alphabet": LATIN, "unit": "letters", **words, **stepping, **tables}


class Key:
    """A key of any family, or of a stack of them. docs/keys.md has each family's fields.

        Key("vigenere", keyword="lemon")
        Key("vigenere+base64", stages=[{"keyword": "lemon"}, {}])

    `stages` are in the order of enciphering. A field is read as an attribute, from the first stage that has it.
    """

    stages: tuple[Stage, ...]
    lang: str

    def __init__(self, cipher: str, table: dict[str, str] | None = None, *, lang: str = "en", **fields: Any) -> None:
        if table is not None:
            fields["table"] = table
        if type(lang) is not str:
            raise InputError(f"the key's lang must be of type str; got {lang!r}")
        vars(self).update(stages=_stages(cipher, fields), lang=lang)

    @classmethod
    def of(cls, stages: Iterable[Stage], lang: str = "en") -> "Key":
        """The key with these stages, in the order of enciphering."""
        key = cls.__new__(cls)
        vars(key).update(stages=tuple(stages), lang=lang)
        if not 0 < len(key.stages) <= MOST_STAGES:
            raise InputError(f"a key has 1 to {MOST_STAGES} stages; this has {len(key.stages)}")
        return key

    @property
    def cipher(self) -> str:
        """The family's name; for a stack, a name such as `vigenere+base64`."""
        return "+".join(stage.name for stage in self.stages)

    def ciphers(self, user: str) -> list[Cipher]:
        """The stages of a key for letters. `user` names what needs them, for the message if it is another kind."""
        if not (ciphers := [stage for stage in self.stages if isinstance(stage, Cipher)]):
            raise InputError(f"the key is for a word code, or from `gan`; {user} takes only a key for letters")
        return ciphers

    def __getattr__(self, name: str) -> Any:
        for stage in vars(self).get("stages", ()):
            if name in stage.field_names():
                return getattr(stage, name)
        if name not in (blank := _blank_fields()):
            raise AttributeError(f"this key has no field {name!r}")
        return blank[name]

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Key) and (self.stages, self.lang) == (other.stages, other.lang)

    def to_dict(self) -> dict[str, Any]:
        """The fields as the key file and `--json` have them. `Key(**fields)` takes them back."""
        if self.unit != "letters":
            return {"cipher": self.cipher, **self.stages[0].to_dict()}
        if len(self.stages) == 1:
            return {"cipher": self.cipher, "lang": self.lang, **self.stages[0].to_dict()}
        stages = [{"cipher": stage.name, **stage.to_dict()} for stage in self.stages]
        return {"cipher": self.cipher, "lang": self.lang, "stages": stages}

    def to_toml(self) -> str:
        """The text of its file."""
        fields = {"uncipher_key": VERSION, **self.to_dict()}
        return word_key_text(fields) if self.unit == "words" else tomli_w.dumps(fields)

    def save(self, path: PathLike) -> None:
        with replacing(path) as temporary:
            temporary.write_text(self.to_toml(), encoding="utf-8", errors="replace")

    def __repr__(self) -> str:
        if self.unit != "letters":
            return f"<Key: {self}>"
        return f"Key({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"

    def __str__(self) -> str:
        """The key as people write it. `--key` takes this back."""
        return STAGE_JOIN.join(stage.describe(self.lang) for stage in self.stages)


def _stages(cipher: str, fields: dict[str, Any]) -> tuple[Stage, ...]:
    check_choice("the key's unit", unit := fields.pop("unit", "letters"), UNITS)
    if unit != "letters":
        return (_stage(TokenCode, cipher, {"cipher": cipher, "unit": unit, **fields}),)
    names = stack_of(cipher, "the key's cipher")
    if len(names) == 1 and "stages" not in fields:
        return (_stage(cipher_class(names[0]), names[0], fields),)
    each = fields.pop("stages", None)
    listed = isinstance(each, Sequence) and len(each) == len(names) and all(isinstance(one, Mapping) for one in each)
    if fields or not listed:
        raise InputError(f"a {cipher} key has only `stages`: a list with the fields of each of its {len(names)}")
    stages = []
    for name, own in zip(names, map(dict, each), strict=True):
        if (named := own.pop("cipher", name)) != name:
            raise InputError(f"the key is {cipher}, but has a stage of {named!r} where that has {name}")
        stages.append(_stage(cipher_class(name), name, own))
    return tuple(stages)


def _stage(family: type[Stage], name: str, fields: dict[str, Any]) -> Stage:
    own = family.field_names()
    if stray := [field for field in fields if field not in own]:
        raise InputError(f"a {name} key has no field {stray[0]!r}; its fields are {', '.join(own)}")
    return family(**fields)


def load_key(source: "PathLike | Key") -> Key:
    """The key in a file, such as `--key-out` and `Key.save` write."""
    if isinstance(source, Key):
        return source
    text = read_text(source)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if "uncipher_key" in text:
            raise InputError(
                f"{source} must have each symbol once, and its meaning in straight quotes ({error})"
            ) from error
        raise InputError(f"{source} isn't a key file, such as `--key-out` writes ({error})") from error
    version = data.pop("uncipher_key", None)
    if type(version) is not int or "cipher" not in data:
        raise InputError(f"{source} isn't a key file: it needs the lines `uncipher_key = 1` and `cipher = ...`")
    if version != VERSION:
        raise InputError(f"the key {source} has version {version!r}; upgrade uncipher to read it")
    try:
        return key_from_dict(word_key_fields(data) if data.get("unit") == "words" else data)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def key_from_dict(fields: Mapping[str, Any]) -> Key:
    """The key with these fields, which may come from a file or a request and be anything."""
    if "cipher" not in fields or "self" in fields:
        raise InputError("the key has a field that no key has, or lacks its cipher")
    return Key(**fields)
