"""The Dask plugin that runs a set-up function on each worker. Import it only once Dask is known to be installed."""

import pickle
from collections.abc import Callable

from distributed import WorkerPlugin


class RunOnce(WorkerPlugin):  # type: ignore[misc]
    """Dask calls `setup` on every worker, including those that join or restart later."""

    def __init__(self, function: Callable[[], None] | None) -> None:
        self._function = pickle.dumps(function)  # as bytes, so that the scheduler doesn't unpickle it

    def setup(self, worker: object) -> None:
        if function := pickle.loads(self._function):
            function()
