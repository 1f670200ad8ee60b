"""What CipherGAN learned, and its file. Using it needs no PyTorch."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from uncipher.ciphers.apply import apply
from uncipher.ciphers.key import Key
from uncipher.ciphers.names import UNKNOWN
from uncipher.ciphers.token_key import deciphered
from uncipher.ciphers.word_rows import entry_name
from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.errors import InputError
from uncipher.core.extras import require
from uncipher.core.files import PathLike, file_errors, replacing
from uncipher.gan.measures import Check
from uncipher.gan.plot import PlaceMapping, draw
from uncipher.lm.stream import Readable
from uncipher.text.splitting import NO_READING

FORMAT = 1
_HEADER = ("symbols", "meanings", "stepping", "best", "settings", "seconds")


@dataclass(frozen=True, eq=False, repr=False)
class GanModel:
    """The result of `train_gan`: the learned key with its probabilities, and the history of the training."""

    readings: Floats  # the probability of each meaning, by place of the period and symbol
    counts: Ints  # how often each symbol occurs in the cipher bank, by place and symbol
    symbols: list[list[str]]  # the cipher's tokens at each place
    meanings: list[str]  # the plain tokens
    stepping: dict[str, Any]  # the key's unit, symbols, steps and restart
    history: list[Check]
    best: int  # the index in `history` of the check at which the readings were taken
    settings: dict[str, Any]  # enough to repeat the run
    seconds: float
    weights: dict[str, Array] = field(default_factory=dict)  # of the embeddings and the two generators

    @property
    def check(self) -> Check:
        """The figures of the key that was kept."""
        return self.history[self.best]

    @property
    def converged(self) -> bool:
        return self.check.converged

    @cached_property
    def key(self) -> Key:
        """The key that gives each symbol its likeliest meaning."""
        words, periodic = self.stepping["unit"] == "words", len(self.symbols) > 1
        tables: list[dict[str, str]] = [{} for _ in self.symbols]
        counts, confidence = {}, {}
        for place, symbols in enumerate(self.symbols):
            for number in np.argsort(-self.counts[place, : len(symbols)], kind="stable"):
                symbol, count = symbols[number], int(self.counts[place, number])
                probabilities = self.readings[place, number]
                meaning = self.meanings[probabilities.argmax()] if count else NO_READING
                if symbol != NO_READING:
                    tables[place][symbol] = UNKNOWN if meaning == NO_READING and not words else meaning
                    name = entry_name(symbol, place, periodic)
                    counts[name], confidence[name] = count, round(float(probabilities.max()), 3)
        fields: dict[str, Any] = self.stepping | ({"counts": counts, "confidence": confidence} if words else {})
        return Key("periodic", tables=tables, **fields) if periodic else Key("simple", tables[0], **fields)

    def apply(self, text: str) -> str:
        """Decipher a text that starts where the key does."""
        return apply(self.key, text)

    def pieces(self, source: Readable, encoding: str | None = None) -> Iterator[str]:
        """Yield the plaintext of a path or an open file, of any length, a few million characters at a time."""
        return deciphered(self.key, source, encoding)

    def plot(self, path: PathLike) -> None:
        """Draw the training curves and the mapping."""
        mappings = list(map(PlaceMapping, self.symbols, self.counts, self.readings))
        draw(path, str(self), self.history, mappings, self.meanings)

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints. A figure that is NaN becomes None, since JSON has no NaN."""
        figures = {name: None if x is None or math.isnan(x) else x for name, x in self.check._asdict().items()}
        run = {"seconds": self.seconds, "settings": self.settings}
        return {"converged": self.converged, **figures, "period": len(self.symbols), "key": self.key.to_dict(), **run}

    def save(self, path: PathLike) -> None:
        from uncipher.gan.tensors import write_tensors

        arrays = {"readings": self.readings, "counts": self.counts, "history": np.array(self.history, float)}
        header = {"gan": FORMAT, **{name: getattr(self, name) for name in _HEADER}}
        with replacing(path) as temporary:
            write_tensors(temporary, self.weights | arrays, header)

    def __repr__(self) -> str:
        return f"<GanModel: {self}>"

    def __str__(self) -> str:
        return f"{'converged' if self.converged else 'not converged'}: {self.key}; {self.check}"


def checks_of(rows: Floats) -> list[Check]:
    """Rebuild a history from its stored array, in which NaN stands for a missing accuracy."""
    return [
        Check(int(row[0]), int(row[1]), *row[2:7], *(None if math.isnan(x) else x for x in row[7:]))
        for row in rows.tolist()
    ]


def load_gan(path: PathLike) -> GanModel:
    """Open a model that `train_gan` or `GanModel.save` wrote."""
    require("gan")
    from uncipher.gan.tensors import read_tensors

    with file_errors("read", path):
        Path(path).open("rb").close()  # safetensors doesn't say why a file can't be opened
        try:
            arrays, header = read_tensors(Path(path))
            if (version := header["gan"]) <= FORMAT:
                tables: dict[str, Any] = {name: arrays.pop(name) for name in ("readings", "counts")}
                history = checks_of(arrays.pop("history"))
                model = GanModel(**tables, **{name: header[name] for name in _HEADER}, history=history, weights=arrays)
                str(model)  # describing it uses every part, so any damage shows here
                return model
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(f"{path} isn't a model from `gan train`, or is damaged") from error
    raise InputError(f"the model {path} has format {version}; upgrade uncipher to read it")
