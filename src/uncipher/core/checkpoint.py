"""The state of a long run after its last finished stage, so that the run can go on after being killed."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np

from uncipher.core.arrays import Array
from uncipher.core.cache import cache_folder, remove_old_files
from uncipher.core.errors import InputError
from uncipher.core.files import TEMPORARY_PREFIX, PathLike, replacing
from uncipher.core.outputs import check_writable
from uncipher.core.setup import log

FORMAT = 1
State: TypeAlias = Mapping[str, Array]

_KEPT_DAYS = 30  # how long the cache folder keeps the checkpoint of a run that is never resumed


class Checkpoint:
    """A run's saved state, in the file that the user named or else in the cache folder.

    `run` is JSON data that holds everything on which the result depends. Only a run with the same data can resume.
    """

    suffix = ".npz"

    def __init__(self, path: PathLike | None, run: object) -> None:
        self._run = hashlib.sha256(json.dumps(run, sort_keys=True, default=int).encode()).digest()
        default = cache_folder().with_name("checkpoints") / (self._run.hex() + self.suffix)
        self._named = path is not None
        self._path = Path(path) if path is not None else default
        if path is not None:
            check_writable(path)

    def load(self) -> State | None:
        """Return the saved state, or None. A file that can't be used is an error only if the user named it."""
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
        """Save the state. A failure doesn't stop the run, because it costs only the chance to resume."""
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
        """Read the file's arrays. A subclass overrides this and `dump` to use another file format."""
        with path.open("rb") as file:
            return dict(np.load(file))

    def dump(self, arrays: State, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    def finish(self) -> None:
        """Delete this run's checkpoint from the cache folder, with our old ones. A file that the user named stays."""
        if self._named:
            return
        folder = self._path.parent
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            remove_old_files(folder.glob("[0-9a-f]" * 64 + self.suffix), _KEPT_DAYS, self._is_ours)
            remove_old_files(folder.glob(f"{TEMPORARY_PREFIX}*"), days=1)  # left by runs that were killed

    def _is_ours(self, path: Path) -> bool:
        """A checkpoint in the cache folder holds the digest that it is named after. Other programs' files don't."""
        with suppress(Exception):  # a foreign file fails to parse in many ways
            return bytes(self.parse(path)["_run"]).hex() == path.stem
        return False
