"""The command's entry point. Nothing heavy is imported until a subcommand runs."""

import gc
import sys
from typing import Annotated

import typer

from uncipher.cli import analyze, gan, keys, model, serve, solve, translate, words
from uncipher.cli.console import BAD_INPUT, complain, open_streams
from uncipher.core.errors import InputError
from uncipher.core.version import VERSION

app = typer.Typer(
    help="Read enciphered text without the key.",
    add_completion=False,
    rich_markup_mode=None,  # Rich would triple the time that --help takes
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(solve.solve)
app.command()(analyze.analyze)
app.command()(serve.serve)
app.command()(words.words)
app.command()(keys.encipher)
app.command()(keys.apply)
app.command()(keys.score)
app.add_typer(translate.app, name="translate")
app.add_typer(gan.app, name="gan")
app.add_typer(model.app, name="model")


@app.callback(invoke_without_command=True)
def _before(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"uncipher {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(BAD_INPUT)


def run(arguments: list[str]) -> int:
    """Run the command and return its exit status."""
    try:
        with open_streams():
            return app(arguments, prog_name="uncipher", standalone_mode=False) or 0
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
    except InputError as error:
        complain(str(error))
    except MemoryError:
        complain("there isn't enough memory for this input with these options")
    except BrokenPipeError:
        return 1
    except OSError as error:
        complain(f"can't write the output: {error.strerror}")
    return BAD_INPUT


def main() -> None:
    # Importing Numba makes many objects and no garbage. Keeping the garbage collector away from them, both during the
    # run and at exit, saves a fifth of a second.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
