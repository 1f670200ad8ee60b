"""How a set-up function reaches each Dask worker. Only `cluster` imports this, once Dask is known to be there."""

import pickle
from collections.abc import Callable

from distributed import WorkerPlugin


class RunOnce(WorkerPlugin):  # type: ignore[misc]
    def __init__(self, function: Callable[[], None] | None) -> None:
        self._function = pickle.dumps(function)  # so that the scheduler needn't open it

    def setup(self, worker: object) -> None:
        if function := pickle.loads(self._function):
            function()
