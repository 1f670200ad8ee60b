"""The one key type, for every family, and its file: TOML that a person can read and edit."""

import math
import tomllib
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import tomli_w

from uncipher.ciphers.names import CHARACTER_FORMATS, CIPHERS, FORMS, STEPS, TABLE_CIPHERS, WORD_CIPHERS
from uncipher.ciphers.word_rows import word_key_fields, word_key_text
from uncipher.core.errors import InputError, check_choice
from uncipher.core.files import PathLike, replacing
from uncipher.text.alphabet import LATIN, Alphabet, lowered
from uncipher.text.decode import read_text
from uncipher.text.reading import FORMATS
from uncipher.text.splitting import CODE_SPLITS

VERSION = 1
_SYMBOLS = {"letters": FORMATS, "words": CODE_SPLITS, "characters": CHARACTER_FORMATS}
_PERIODIC = ("steps", "restart")
_USED = {
    "simple": ("table",),
    "homophonic": ("table",),
    "shift": ("shift", "alphabet"),
    "affine": ("multiplier", "shift", "alphabet"),
    "vigenere": ("keyword", "form", "alphabet", *_PERIODIC),
    "beaufort": ("keyword", "alphabet", *_PERIODIC),
    "porta": ("keyword", "alphabet", *_PERIODIC),
    "autokey": ("keyword", "form", "alphabet", "restart"),
    "quagmire": ("keyword", "form", "plain_keyword", "cipher_keyword", "under", "alphabet", *_PERIODIC),
    "periodic": (*_PERIODIC, "tables"),
}


@dataclass(frozen=True, repr=False)
class Key:
    """Each family uses some of the fields; docs/keys.md says which. Tables go from symbol to plaintext."""

    cipher: str
    table: dict[str, str] = field(default_factory=dict)
    tables: list[dict[str, str]] = field(default_factory=list)  # one for each place of the period
    shift: int = 0
    multiplier: int = 1
    keyword: str = ""
    form: str = ""
    plain_keyword: str = ""
    cipher_keyword: str = ""
    under: str = ""  # the plain letter beneath which a Quagmire's keyword stands
    alphabet: str = LATIN
    steps: str = "letters"
    restart: bool = False  # the key starts again on each page; for the other units, on each line
    symbols: str = "letters"  # the format of the ciphertext
    lang: str = "en"
    unit: str = "letters"  # or words, for a word code; or characters, for one that goes by the text as it stands
    # What a word code's entries rest on. Under a periodic key an entry's name is PLACE:GROUP, from 1.
    counts: dict[str, int] = field(default_factory=dict, compare=False)
    confidence: dict[str, float] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            wanted = {"table": dict, "tables": list, "counts": dict, "confidence": dict}.get(name) or type(
                getattr(Key, name, "")
            )
            if type(value) is not wanted:
                raise InputError(f"the key's {name} must be of type {wanted.__name__}; got {value!r}")
        check_choice("the key's unit", self.unit, _SYMBOLS)
        if self.unit == "words" and self.symbols == Key.symbols:
            vars(self)["symbols"] = CODE_SPLITS[0]
        check_choice("the key's cipher", self.cipher, CIPHERS if self.unit == "letters" else WORD_CIPHERS)
        check_choice("the key's symbols", self.symbols, _SYMBOLS[self.unit])
        check_choice("the key's steps", self.steps, STEPS)
        tidy: dict[str, Any] = {
            "table": self._checked(self.table),
            "tables": list(map(self._checked, self.tables)),
        }
        for name in ("alphabet", "keyword", "plain_keyword", "cipher_keyword", "under"):
            tidy[name] = lowered("".join(getattr(self, name).split()))
        if self.cipher in FORMS:
            tidy["form"] = self.form or FORMS[self.cipher][0]
            check_choice("the key's form", tidy["form"], FORMS[self.cipher])
        vars(self).update(tidy)
        self._check_family()

    def _checked(self, table: dict[str, str]) -> dict[str, str]:
        if not isinstance(table, dict) or not all(isinstance(part, str) for pair in table.items() for part in pair):
            row = '4711 = "london"' if self.unit == "words" else 'Q = "e"'
            raise InputError(f"a table of the key must give each meaning in quotes, as in {row}")
        tidy: dict[str, str] = {}
        for symbol, letters in table.items():
            name = lowered(symbol) if self.symbols == "letters" else unicodedata.normalize("NFC", symbol)
            meaning = lowered(letters) if self.unit == "letters" else letters
            if self.unit == "words" and (not letters or " " in letters or "\n" in letters):
                raise InputError(
                    f"the key must give the group {symbol!r} one word, with _ for a space; got {letters!r}"
                )
            if tidy.setdefault(name, meaning) != meaning:
                raise InputError(f"the key gives the symbol {symbol!r} two meanings")
        return tidy

    def _check_family(self) -> None:
        size = len(Alphabet(self.alphabet))
        needed = {"periodic": "tables"}.get(self.cipher, "table" if self.cipher in TABLE_CIPHERS else "keyword")
        if needed in _USED[self.cipher] and not getattr(self, needed):
            raise InputError(f"a {self.cipher} key needs its {needed}")
        for word in (self.keyword, self.plain_keyword, self.cipher_keyword, self.under):
            if stray := next((letter for letter in word if letter not in self.alphabet), None):
                raise InputError(f"the key has {stray!r} in {word!r}, and that isn't in its alphabet, {self.alphabet}")
        if math.gcd(self.multiplier, size) != 1:
            raise InputError(f"an affine multiplier can share no factor with {size}; got {self.multiplier}")
        if self.cipher == "porta" and size % 2:
            raise InputError(f"Porta needs an even number of letters; the alphabet has {size}")
        if self.cipher == "quagmire":
            plain, cipher = bool(self.plain_keyword), bool(self.cipher_keyword)
            if len(self.under) > 1 or (self.form == "II" and plain) or (self.form in ("I", "III") and cipher):
                raise InputError(
                    "Quagmire I and III take only a plain_keyword, II only a cipher_keyword; `under` is one letter"
                )

    def to_dict(self) -> dict[str, Any]:
        """The fields that this family uses, as the key file and `--json` have them."""
        return {name: getattr(self, name) for name in _fields(self.cipher, self.unit) if getattr(self, name) != ""}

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
        """The key as people write it."""
        from uncipher.ciphers.describe import describe

        return describe(self)


def _fields(cipher: str, unit: object) -> tuple[str, ...]:
    if unit == "words":
        return "cipher", "unit", "symbols", *(name for name in _USED[cipher] if name != "steps"), "counts", "confidence"
    return "cipher", "unit" if unit == "characters" else "lang", "symbols", *_USED[cipher]


def _fault(text: str) -> str:
    if "uncipher_key" in text:
        return "must have each symbol once, and its meaning in straight quotes"
    return "isn't a key file, such as `--key-out` writes"


def load_key(source: "PathLike | Key") -> Key:
    if isinstance(source, Key):
        return source
    text = read_text(source)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} {_fault(text)} ({error})") from error
    version = data.pop("uncipher_key", None)
    if type(version) is not int or "cipher" not in data:
        raise InputError(f"{source} isn't a key file: it needs the lines `uncipher_key = 1` and `cipher = ...`")
    if version != VERSION:
        raise InputError(f"the key {source} has version {version!r}; upgrade uncipher to read it")
    try:
        check_choice("the key's cipher", data["cipher"], CIPHERS)
        for name in data:
            check_choice("a field", name, _fields(data["cipher"], data.get("unit")))
        return Key(**(word_key_fields(data) if data.get("unit") == "words" else data))
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
