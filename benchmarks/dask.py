"""A real Dask scheduler and workers, as processes on loopback, for the tests and the figures."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import distributed


class Dask:
    def __init__(self, folder: Path) -> None:
        self.folder, self.processes = folder, []
        self._start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = folder / "address.json"
        for _ in range(600):
            if file.exists() and file.read_text().endswith("}"):
                break
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def _start(self, *arguments: str) -> None:
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL, process_group=0))

    def add_workers(self, count: int, nanny: bool = False, memory_limit: str = "0") -> None:
        """A nanny runs its worker as a daemonic process, and starts another if that dies."""
        options = ["--nthreads", "1", "--nanny" if nanny else "--no-nanny", "--memory-limit", memory_limit]
        for _ in range(count):
            self._start("worker", self.address, *options)
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, 60)

    def __enter__(self) -> "Dask":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # with a nanny goes its worker
            process.wait()
