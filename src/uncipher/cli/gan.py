"""`uncipher gan`: train, apply and show."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

import uncipher
from uncipher.cli import console
from uncipher.cli.console import Checkpoint, Force, Json, KeyOut, Output, TextsEncoding, Threads, note, path_of, result
from uncipher.core.drawing import check_drawing
from uncipher.core.errors import InputError
from uncipher.core.files import is_descriptor
from uncipher.core.outputs import CHECKPOINT, FIGURE, GAN_MODEL, KEY, TEXT, check_outputs

if TYPE_CHECKING:
    from uncipher import GanModel

app = typer.Typer(help="CipherGAN: learn a cipher from two unpaired banks of text.", rich_markup_mode=None)

ModelFile = Annotated[str, typer.Argument(metavar="MODEL", help="A file from `gan train`.")]
Plot = Annotated[str | None, typer.Option(metavar="FILE", help="Draw the curves and the mapping: .png, .svg or .pdf.")]


@app.command()
def train(
    file: Annotated[str, typer.Argument(metavar="CIPHER_FILE", help="Or - for standard input.")],
    corpus: Annotated[list[str], typer.Option(metavar="FILE", help="Plain text, or a folder. May be repeated.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    tokens: Annotated[str, typer.Option(metavar="NAME", help="chars or words.")] = "chars",
    preset: Annotated[str, typer.Option(metavar="NAME", help="fast, or paper, which needs a GPU.")] = "fast",
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="Change a setting, such as steps=1000, embeddings=false, penalty=0 or timing=none. May be repeated.",
        ),
    ] = None,
    period: Annotated[int | None, typer.Option(metavar="N", help="Of the key, if it isn't found by itself.")] = None,
    vocabulary: Annotated[int | None, typer.Option(metavar="N", help="Learn only the N commonest tokens.")] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which chars are enciphered: letters, signs or characters.")
    ] = None,
    unknown: Annotated[
        str | None, typer.Option(metavar="WORD", help="The corpus's unknown word, if it isn't <unk> or the like.")
    ] = None,
    reference: Annotated[str | None, typer.Option(metavar="FILE", help="The true text, for the accuracy.")] = None,
    key_out: KeyOut = None,
    plot: Plot = None,
    checkpoint: Checkpoint = None,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu, cuda, mps; auto takes a GPU if it can.")] = "auto",
    encoding: TextsEncoding = None,
    threads: Threads = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the networks' first weights and the samples.")] = 0,
    as_json: Json = False,
    force: Force = False,
) -> int:
    """Train. The exit status is 1 if no attempt converges; the best is still saved."""
    if stray := next((change for change in changes or () if "=" not in change), None):
        raise InputError(f"--set takes NAME=VALUE; got {stray!r}")
    outputs = [(output, GAN_MODEL), (key_out, KEY), (plot, FIGURE), (checkpoint, CHECKPOINT)]
    check_outputs(outputs, [path_of(file), *corpus, reference], force)
    if plot:
        check_drawing(plot)
    with console.showing_progress() as progress:
        model = uncipher.train_gan(
            path_of(file),
            corpus,
            output,
            tokens=tokens,
            preset=preset,
            settings={name.strip(): value for name, _, value in (change.partition("=") for change in changes or ())},
            period=period,
            vocabulary=vocabulary,
            format=format,
            unknown=unknown,
            reference=reference,
            checkpoint=checkpoint,
            device=device,
            encoding=encoding,
            threads=threads,
            seed=seed,
            force=force,
            progress=progress,
        )
    note(f"wrote {output}, {model.seconds:.1f} s")
    # A model that goes to standard output must be alone there.
    _show(model, key_out, plot, as_json, force, note if is_descriptor(output) else result)
    return 0 if model.converged else console.UNSOLVED


@app.command()
def apply(
    model: ModelFile,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Or - for standard input.")],
    output: Output = None,
    encoding: TextsEncoding = None,
    force: Force = False,
) -> None:
    """Decipher a text of any length."""
    from uncipher.text.corpus import write_text

    output = None if output == "-" else output
    check_outputs([(output, TEXT)], [model, path_of(file)], force)
    learned = uncipher.load_gan(model)
    if not learned.converged:
        note("this model didn't converge, so its reading is probably wrong")
    pieces = learned.pieces(path_of(file), encoding)
    if output:
        write_text(output, pieces, force)
    else:
        for piece in pieces:
            result(piece, whole=False)


@app.command()
def show(
    model: ModelFile, key_out: KeyOut = None, plot: Plot = None, as_json: Json = False, force: Force = False
) -> None:
    """Describe a model, export its key, or draw it."""
    check_outputs([(key_out, KEY), (plot, FIGURE)], [model], force)
    _show(uncipher.load_gan(model), key_out, plot, as_json, force, result)


def _show(
    model: "GanModel", key_out: str | None, plot: str | None, as_json: bool, force: bool, say: Callable[[str], None]
) -> None:
    from uncipher.ciphers.key_output import save_key

    if plot:
        model.plot(plot)
    say(json.dumps(model.to_dict(), ensure_ascii=False) if as_json else str(model))
    if key_out:
        save_key(model.key, key_out, force)
