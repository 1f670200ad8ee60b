"""The workbench in a real Chromium, for its tests and its figures."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

FINISHED = "#verdict:is(.solved, .uncertain, .unsolved)"


@contextmanager
def serving() -> Iterator[str]:
    """Yield the address of `uncipher serve`."""
    command = [sys.executable, "-m", "uncipher", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
            server.wait(30)


@contextmanager
def chromium() -> Iterator[Browser]:
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        raise RuntimeError("install Chromium, or set CHROMIUM to the path of it or of Chrome")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser
