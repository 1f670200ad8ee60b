"""Sending models to other processes. The file is sent once, and after that a model is pickled as its digest."""

import copyreg
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from uncipher.core.errors import InputError
from uncipher.lm.build.unspace import with_letters
from uncipher.lm.model import Model, load_model

_KEPT = 8  # how many received models a process holds
_received: OrderedDict[str, Model] = OrderedDict()


def sharing(model: Model | None) -> Callable[[], None] | None:
    """Return a function that another process calls to receive the model, or None if every process has it already."""
    if model is None or model.bundled:
        return None
    return partial(_receive, str(model.path), model.content())


def _receive(name: str, content: bytes) -> None:
    model = Model(Path(name), content)
    _received[model.digest] = _received.pop(model.digest, model)
    while len(_received) > _KEPT:
        _received.popitem(last=False)


def _find(name: str, digest: str, letters: bool) -> Model:
    """Unpickle a model: find it among those received, or load it by name."""
    model = _received.get(digest) or load_model(name)
    if model.digest != digest:
        raise InputError(f"a worker's model {name} isn't the same as this one's; install the same uncipher on all")
    return with_letters(model) if letters and "letters" not in model.units else model


def _reduce(model: Model) -> tuple[Any, ...]:
    return _find, (model.name, model.digest, "letters" in model.units)


copyreg.pickle(Model, _reduce)
