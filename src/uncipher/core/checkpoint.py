"""The state of a long run after its last finished stage, so that the run can go on after being killed."""

import hashlib
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np

from uncipher.core.arrays import Array
from uncipher.core.cache import cache_folder
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike, check_output, replacing
from uncipher.core.setup import log

FORMAT = 1
State: TypeAlias = Mapping[str, Array]

_KEPT_SECONDS = 30 * 24 * 3600  # in the cache folder, of a run that was never taken up again


class Checkpoint:
    """In the file named, or else in the cache folder. `run` is all that decides the result, as JSON data."""

    def __init__(self, path: PathLike | None, run: object) -> None:
        self._run = hashlib.sha256(json.dumps(run, sort_keys=True, default=int).encode()).hexdigest()
        self._named = path is not None
        self._path = Path(path) if path is not None else cache_folder().with_name("checkpoints") / f"{self._run}.npz"
        if path is not None:
            check_output(path)

    def load(self) -> State | None:
        try:
            return self._read() if self._path.exists() and self._path.stat().st_size else None
        except (InputError, OSError):
            if self._named:
                raise
            return None

    def _read(self) -> State:
        try:
            with self._path.open("rb") as file:
                state = dict(np.load(file))
            version, run, size = int(state.pop("_format")), str(state.pop("_run")), int(state.pop("_arrays"))
        except Exception as error:  # the archive's checksums catch damage, which surfaces in many ways
            raise InputError(f"{self._path} isn't a checkpoint, or is damaged; name another file") from error
        if version > FORMAT:
            raise InputError(f"the checkpoint {self._path} has format {version}; upgrade uncipher to read it")
        if run != self._run or size != len(state):
            raise InputError(f"{self._path} is the checkpoint of other texts or options; name another file")
        return state

    def save(self, state: State) -> None:
        """A failure costs only the chance to resume."""
        try:
            if not self._named:
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with replacing(self._path) as temporary, temporary.open("wb") as file:
                np.savez(file, allow_pickle=False, _format=FORMAT, _run=self._run, _arrays=len(state), **state)
        except (InputError, OSError) as error:
            if self._named:
                log.warning(f"no checkpoint was saved: {error}")

    def finish(self) -> None:
        """A file that the user named stays."""
        with suppress(OSError):
            for path in () if self._named else self._path.parent.glob("*.npz"):
                if path == self._path or path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
