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

    suffix = ".npz"

    def __init__(self, path: PathLike | None, run: object) -> None:
        self._run = hashlib.sha256(json.dumps(run, sort_keys=True, default=int).encode()).digest()
        default = cache_folder().with_name("checkpoints") / (self._run.hex() + self.suffix)
        self._named = path is not None
        self._path = Path(path) if path is not None else default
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
            state = self.parse(self._path)
            version, run, size = int(state.pop("_format")), bytes(state.pop("_run")), int(state.pop("_arrays"))
        except Exception as error:  # checksums catch damage, which surfaces in many ways
            raise InputError(f"{self._path} isn't a checkpoint, or is damaged; name another file") from error
        if version > FORMAT:
            raise InputError(f"the checkpoint {self._path} has format {version}; upgrade uncipher to read it")
        if run != self._run or size != len(state):
            raise InputError(f"{self._path} is the checkpoint of other texts or options; name another file")
        return state

    def save(self, state: State) -> None:
        """A failure costs only the chance to resume."""
        marks = {
            "_format": np.array(FORMAT),
            "_run": np.frombuffer(self._run, np.uint8),
            "_arrays": np.array(len(state)),
        }
        try:
            if not self._named:
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with replacing(self._path) as temporary:
                self.dump({**marks, **state}, temporary)
        except (InputError, OSError) as error:
            if self._named:
                log.warning(f"no checkpoint was saved: {error}")

    def parse(self, path: Path) -> dict[str, Array]:
        with path.open("rb") as file:
            return dict(np.load(file))

    def dump(self, arrays: State, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def finish(self) -> None:
        """A file that the user named stays."""
        with suppress(OSError):
            for path in () if self._named else self._path.parent.glob("*" + self.suffix):
                if path == self._path or path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
