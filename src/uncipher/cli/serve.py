"""`uncipher serve`."""

from typing import Annotated

import typer

import uncipher
from uncipher.cli.console import OwnModel


def serve(
    port: Annotated[
        int | None, typer.Option(metavar="N", help="0 takes any that is free.  [default: the first free from 8765]")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    model: OwnModel = None,
) -> None:
    """Open the workbench, on this machine alone. Ctrl-C ends it."""
    uncipher.serve(port, browser=browser, model=model)
