"""The model file: a ZIP archive of a JSON header and, for each unit, a vocabulary and packed n-grams."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import BinaryIO

from uncipher.core.errors import InputError
from uncipher.core.files import PathLike, replacing
from uncipher.lm.build.count import MAX_NGRAMS
from uncipher.lm.io.pack import Planes, pack, unpack
from uncipher.lm.ngrams import FIRST_TOKEN, Ngrams
from uncipher.lm.sample import entropy
from uncipher.lm.trie import level_sizes
from uncipher.lm.units import UNITS, letter_count
from uncipher.text.alphabet import Alphabet

FORMAT = 1
_HEADER = "uncipher-model.json"
_MAX_HEADER = 1_000_000
_MAX_TOKEN_BYTES = 256  # on average


@dataclass(frozen=True)
class UnitInfo:
    ngrams: list[int]  # how many of each order
    tokens: int  # the size of the corpus; 0 for an imported model
    step: float  # costs are whole multiples of this, in nats
    entropy: float = 0.0  # nats a letter; not kept for words


@dataclass(frozen=True)
class Header:
    lang: str
    alphabet: str
    credit: str
    spell: dict[str, str] = field(default_factory=dict)
    apostrophes: dict[str, float] = field(default_factory=dict)
    units: dict[str, UnitInfo] = field(default_factory=dict)

    def encoded(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False).encode(errors="replace")


@dataclass(frozen=True)
class PackedUnit:
    info: UnitInfo
    data: bytes  # a ZIP archive of its own, so that its size is known before the file is written


def pack_unit(model: Ngrams, vocabulary: list[str], tokens: int, step: float, letters: int) -> PackedUnit:
    """Pack one unit for the file. `tokens` is the size of its corpus, and `letters` is its `letter_count`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        add_member(archive, "vocabulary", "\n".join(vocabulary).encode())
        for name, planes in pack(model, step):
            for byte, plane in enumerate(planes):
                add_member(archive, f"{name}.{byte}", plane)
    return PackedUnit(
        UnitInfo(level_sizes(model.first_child), tokens, step, entropy(model, letters) if letters else 0.0),
        buffer.getvalue(),
    )


def add_member(archive: zipfile.ZipFile, name: str, data: bytes, method: int = zipfile.ZIP_DEFLATED) -> None:
    archive.writestr(zipfile.ZipInfo(name), data, method, 4)  # no date, so the same corpus gives the same bytes


def write_model(path: PathLike, header: Header, units: Mapping[str, PackedUnit]) -> None:
    header = replace(header, units={name: unit.info for name, unit in units.items()})
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        add_member(archive, _HEADER, header.encoded())
        for name, unit in units.items():
            add_member(archive, f"{name}.zip", unit.data, zipfile.ZIP_STORED)


@contextmanager
def _reading(file: BinaryIO, name: PathLike) -> Iterator[zipfile.ZipFile]:
    """Open the archive, and turn any sign of damage into an InputError that says what the file is."""
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError,
            AttributeError, RuntimeError) as error:  # fmt: skip
        file.seek(0)
        start = file.read(4096)
        if b"\\data\\" in start:
            raise InputError(f"{name} is an ARPA file; convert it with `uncipher model import`") from error
        if _HEADER.encode() not in start:
            raise InputError(f"{name} isn't an uncipher model; `uncipher model train` makes one") from error
        raise InputError(f"the model {name} is damaged or cut short") from error


def read_member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    """Read at most `most + 1` bytes of a member, so that a damaged archive can't fill the memory."""
    with archive.open(name) as member:
        return member.read(most + 1)


def read_header(file: BinaryIO, name: PathLike) -> Header:
    """Read and check the header. `name` is what errors call the file."""
    with _reading(file, name) as archive:
        fields = json.loads(read_member(archive, _HEADER, _MAX_HEADER))
        if fields["format"] > FORMAT:
            raise InputError(f"the model {name} has format {fields['format']}; upgrade uncipher to read it")
        units = {unit: UnitInfo(**info) for unit, info in fields["units"].items()}
        spell = {letter: str(spelled) for letter, spelled in fields["spell"].items()}
        apostrophes = {form: float(share) for form, share in fields["apostrophes"].items()}
        header = Header(str(fields["lang"]), str(fields["alphabet"]), str(fields["credit"]), spell, apostrophes, units)
        for unit, info in units.items():
            least = FIRST_TOKEN + max(1, letter_count(Alphabet(header.alphabet), unit))
            whole = all(type(number) is int for number in [info.tokens, *info.ngrams]) and 0 <= info.entropy < 1000
            if not whole or info.ngrams[0] < least or min(info.ngrams) < 1 or sum(info.ngrams) > MAX_NGRAMS:
                raise ValueError(unit)
        if not units or units.keys() - UNITS:
            raise ValueError("no units")
        return header


def read_vocabulary(file: BinaryIO, name: PathLike, unit: str, info: UnitInfo) -> list[str]:
    with _reading(file, name) as outer, zipfile.ZipFile(io.BytesIO(outer.read(f"{unit}.zip"))) as archive:
        vocabulary = read_member(archive, "vocabulary", _MAX_TOKEN_BYTES * info.ngrams[0]).decode().split("\n")
        if len(vocabulary) != info.ngrams[0]:
            raise ValueError("vocabulary")
        return vocabulary


def read_ngrams(file: BinaryIO, name: PathLike, unit: str, info: UnitInfo) -> Ngrams:
    with _reading(file, name) as outer, zipfile.ZipFile(io.BytesIO(outer.read(f"{unit}.zip"))) as archive:

        def planes(array: str, size: int) -> Planes:
            names = (f"{array}.{byte}" for byte in range(4))
            return [read_member(archive, member, size) for member in names if member in archive.namelist()]

        return unpack(planes, info.ngrams, info.step)
