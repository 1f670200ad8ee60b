"""An opened model file: its n-grams of letters and words, and the tables that are built from them on demand."""

import hashlib
import io
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from uncipher.core.arrays import Array
from uncipher.core.cache import cached
from uncipher.core.errors import InputError, check_choice
from uncipher.core.files import PathLike, file_errors
from uncipher.core.setup import setup_clock
from uncipher.lm.io import store
from uncipher.lm.ngrams import END, UNKNOWN, Ngrams, token_costs
from uncipher.text.alphabet import Alphabet

BUNDLED = Path(__file__).parent / "bundled"
SUFFIX = ".model"
_QUICK_TO_REBUILD = 100_000  # bytes; the tables of a smaller model file aren't worth caching

Value = TypeVar("Value")


class Model:
    """A language model. Get one from `load_model`, `train_model` or `import_arpa`."""

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """Open the file at `path`. If its content is at hand already, as on a cluster's worker, pass it as `data`."""
        self.path = path
        self.bundled = path.parent == BUNDLED
        self.name = path.stem if self.bundled else str(path)
        with file_errors("read", path), io.BytesIO(data) if data else path.open("rb") as file:
            header = store.read_header(file, path)
            file.seek(0)
            data = file.read()
        # A user's file is kept in memory, because it may be replaced on disk before all its units have been read.
        self._held, self._bytes = None if self.bundled else data, len(data)
        self.lang, self.credit, self.units = header.lang, header.credit, header.units
        self.accented = self.bundled and self.name != self.lang  # a language's second model, which keeps accents
        self.alphabet = Alphabet(header.alphabet, header.spell)
        self.apostrophes = header.apostrophes
        self.digest = hashlib.sha256(data).hexdigest()[:16]
        self._memo: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.units)}>"

    def info(self) -> dict[str, Any]:
        """Return the facts that `uncipher model info --json` prints."""
        units = {
            unit: {"order": len(info.ngrams), "ngrams": info.ngrams, "tokens": info.tokens}
            for unit, info in self.units.items()
        }
        return {
            "name": self.name,
            "lang": self.lang,
            "alphabet": self.alphabet.letters,
            "bytes": self._bytes,
            "digest": self.digest,
            "credit": self.credit,
            "units": units,
        }

    def choose_unit(self, unit: str | None) -> str:
        """Return the unit that is named or, for None, the only unit that the model has."""
        if unit is None and len(self.units) > 1:
            raise InputError(f"the model {self.name} has several units; name one of {', '.join(self.units)}")
        unit = unit or next(iter(self.units))
        check_choice(f"the unit of {self.name}", unit, self.units)
        return unit

    def content(self) -> bytes:
        """Return the bytes of the model's file."""
        return self._held or self.path.read_bytes()

    def vocabulary(self, unit: str) -> list[str]:
        """Return the names of a unit's tokens, in the order of their numbers."""
        return store.read_vocabulary(io.BytesIO(self.content()), self.path, unit, self.units[unit])

    def ngrams(self, unit: str) -> Ngrams:
        """Return a unit's n-grams, unpacked for scoring."""

        def read() -> dict[str, Array]:
            return store.read_ngrams(io.BytesIO(self.content()), self.path, unit, self.units[unit])._asdict()

        return self.table(unit, read, Ngrams)

    def score(self, tokens: Sequence[str], unit: str | None = None) -> float:
        """The log10 probability of a sentence of tokens, from <s> to </s>, as KenLM's `score` gives it."""
        unit = self.choose_unit(unit)
        numbers = self.once(f"{unit}-numbers", lambda: {t: i for i, t in enumerate(self.vocabulary(unit))})
        sentence = np.array([*(numbers.get(token, UNKNOWN) for token in tokens), END])
        model = self.ngrams(unit)
        return -float(token_costs(model, sentence, model.after_start).sum()) / math.log(10)

    def table(self, name: str, build: Callable[[], Mapping[str, Array]], wrap: Callable[..., Value]) -> Value:
        """Return `wrap(**build())`, building the arrays only if neither this object nor the cache folder has them."""
        small = self._bytes < _QUICK_TO_REBUILD
        return self.once(name, lambda: wrap(**(build() if small else cached(f"{self.digest}-{name}", build))))

    def once(self, name: str, make: Callable[[], Value]) -> Value:
        """Return `make()`, which is called only the first time. Its time is counted as set-up, and not as search."""
        if name not in self._memo:
            with setup_clock.counting():
                self._memo[name] = make()
        return self._memo[name]


@cache
def bundled_names() -> list[str]:
    """Language codes, with `-accents` added for a model that keeps accented letters apart."""
    return sorted(path.stem for path in BUNDLED.glob(f"*{SUFFIX}"))


def list_models() -> list[Model]:
    """The models that come with uncipher."""
    return [load_model(name) for name in bundled_names()]


def load_model(source: "PathLike | Model") -> Model:
    """Open a model file, or a bundled model by its name. Opening one again costs nothing."""
    if isinstance(source, Model):
        return source
    path = BUNDLED / f"{source}{SUFFIX}" if source in bundled_names() else Path(source)
    with file_errors("read the model", path):
        status = path.stat()
    return _open(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=40)
def _open(path: Path, _version: tuple[int, int, int]) -> Model:
    return Model(path)
