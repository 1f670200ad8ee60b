"""Safetensors files, with a header of JSON and a checksum, which the format itself lacks."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from uncipher.core.arrays import Array
from uncipher.core.checkpoint import Checkpoint, State


def _checksum(arrays: Mapping[str, Array], header: str) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(ascii((name, array.dtype.str, array.shape)).encode() + array.tobytes())
    return digest.hexdigest()


def write_tensors(path: Path, arrays: Mapping[str, Array], header: object = None) -> None:
    arrays, text = {name: np.array(array, order="C") for name, array in arrays.items()}, json.dumps(header)
    path.write_bytes(safetensors.numpy.save(arrays, {"uncipher": text, "sha256": _checksum(arrays, text)}))


def read_tensors(path: Path) -> tuple[dict[str, Array], Any]:
    """Return the arrays and the header. Raise ValueError unless the file is just as `write_tensors` wrote it."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            arrays, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(error) from error
    if metadata.get("sha256") != _checksum(arrays, metadata.get("uncipher", "")):
        raise ValueError("the checksum is wrong")
    return arrays, json.loads(metadata["uncipher"])


class TensorCheckpoint(Checkpoint):
    """A checkpoint in the same format as the model."""

    suffix = ".safetensors"

    def parse(self, path: Path) -> dict[str, Array]:
        return read_tensors(path)[0]

    def dump(self, arrays: State, path: Path) -> None:
        write_tensors(path, arrays)
