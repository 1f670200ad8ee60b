"""`serve`, the public function, which runs the workbench's server on this machine."""

import asyncio
import logging
import socket
import threading
import webbrowser
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import uncipher
from uncipher.core.errors import InputError, check_whole
from uncipher.core.extras import require
from uncipher.core.files import PathLike
from uncipher.lm.model import Model
from uncipher.study.models import own_model
from uncipher.web.examples import examples

if TYPE_CHECKING:
    import uvicorn

HOST = "127.0.0.1"
_PORTS = range(8765, 8785)  # a browser keeps unsaved work for each port, so the same ports are tried each time


def serve(port: int | None = None, *, browser: bool = True, model: PathLike | Model | None = None) -> None:
    """Serve the workbench on loopback until Ctrl-C, or a notebook's interrupt, and print its address."""
    require("web")
    import uvicorn

    from uncipher.web.app import create_app

    check_whole("the port", port, 0, 65535)
    own = own_model(model, "auto")
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        address = f"http://{HOST}:{port}/"
        print(f"The workbench is at {address} (Ctrl-C ends it)", flush=True)
        threading.Thread(target=_warm_up, args=(own,), daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # Without `log_config=None`, uvicorn would reconfigure logging, which closes all the handlers of the program.
        config = uvicorn.Config(
            create_app(port, own), log_config=None, ws="none", proxy_headers=False, timeout_graceful_shutdown=1
        )
        _run_until_interrupted(uvicorn.Server(config), listener)


def _run_until_interrupted(server: "uvicorn.Server", listener: socket.socket) -> None:
    """Run the server in a thread of its own, since the caller's may have an event loop already, as in Jupyter."""

    def run() -> None:
        with _uvicorn_silenced():
            asyncio.run(server.serve([listener]))

    with suppress(KeyboardInterrupt), ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(run).result()
        finally:
            server.should_exit = True


@contextmanager
def _uvicorn_silenced() -> Iterator[None]:
    """Drop what uvicorn logs from this thread. Any other server in the program logs as before."""
    own_thread = threading.get_ident()
    loggers = [logging.getLogger(name) for name in ("uvicorn.error", "uvicorn.access")]

    def is_foreign(_record: logging.LogRecord) -> bool:
        return threading.get_ident() != own_thread

    for logger in loggers:
        logger.addFilter(is_foreign)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_foreign)


def _listen(port: int | None) -> socket.socket:
    """Return a socket that listens on the port or, if none is given, on the first free one of the defaults."""
    for one in _PORTS if port is None else [port]:
        try:
            listener = socket.create_server((HOST, one))
        except OSError as error:
            reason = str(error.strerror).partition(" (while")[0]
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer waits 40 ms
            return listener
    raise InputError(f"can't listen on port {port or _PORTS[0]}: {reason}; give another with --port")


def _warm_up(model: Model | None) -> None:
    """Load the code and tables that most ciphers need, while the user is still pasting."""
    with suppress(InputError):
        for example in examples()[:3]:
            uncipher.solve(example["text"], model=model, time_limit=0.3, threads=1)
