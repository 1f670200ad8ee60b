"""`uncipher model`: train, list, info, import and export."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

import uncipher
from uncipher.cli.console import Cluster, Encoding, Force, Json, Threads, note, result, showing_progress

if TYPE_CHECKING:
    from uncipher import Model

app = typer.Typer(help="Train, inspect and convert language models.", rich_markup_mode=None)

Output = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
ModelName = Annotated[str, typer.Argument(metavar="MODEL", help="A model file, or a name from `model list`.")]
Unit = Annotated[str | None, typer.Option(metavar="NAME", help="Only this unit: letters, spaced, words or tokens.")]
Lang = Annotated[str, typer.Option(metavar="CODE", help="The language.")]
Credit = Annotated[str, typer.Option(metavar="TEXT", help="Sources and licence, kept in the model.")]


@app.command()
def train(
    corpus: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Text files (plain, gzip, xz) or folders.")],
    output: Output,
    unit: Unit = None,
    order: Annotated[
        int | None, typer.Option(metavar="N", help="For letters, up to 8.  [default: 3 to 7, by the corpus's size]")
    ] = None,
    word_order: Annotated[int | None, typer.Option(metavar="N", help="For words, up to 5.  [default: 3]")] = None,
    size: Annotated[str | None, typer.Option("--size", metavar="SIZE", help="Prune to fit, such as 20MB.")] = None,
    lang: Lang = "und",
    accents: Annotated[bool, typer.Option("--accents", help="Keep the language's accented letters apart.")] = False,
    alphabet: Annotated[
        str | None,
        typer.Option(metavar="LETTERS", help="The letters and signs, in order. With both cases, they are kept apart."),
    ] = None,
    credit: Credit = "",
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of the corpus.  [default: UTF-8]")] = None,
    threads: Threads = None,
    cluster: Cluster = None,
    force: Force = False,
) -> None:
    """Count and smooth the n-grams of a corpus: of letters with and without spaces, and of words."""
    with showing_progress() as progress:
        model = uncipher.train_model(
            corpus,
            output,
            unit=unit,
            order=order,
            word_order=word_order,
            size=size,
            lang=lang,
            accents=accents,
            alphabet=alphabet,
            credit=credit,
            encoding=encoding,
            threads=threads,
            cluster=cluster,
            force=force,
            progress=progress,
        )
    note(f"wrote {_summary(model)}")


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List the bundled models."""
    for model in uncipher.list_models():
        result(json.dumps(model.info(), ensure_ascii=False) if as_json else _summary(model))


@app.command()
def info(model: ModelName, as_json: Json = False) -> None:
    """Describe a model."""
    facts = uncipher.load_model(model).info()
    if as_json:
        result(json.dumps(facts, ensure_ascii=False))
        return
    units = facts.pop("units")
    for name, value in facts.items():
        result(f"{name:<9} {value}")
    for name, unit in units.items():
        corpus = f", from {unit['tokens']:,} tokens" if unit["tokens"] else ""
        result(f"{name:<9} order {unit['order']}{corpus}; n-grams {' + '.join(f'{n:,}' for n in unit['ngrams'])}")


@app.command("import")
def import_(
    arpa: Annotated[str, typer.Argument(metavar="ARPA_FILE")],
    output: Output,
    unit: Annotated[str | None, typer.Option(metavar="NAME", help="letters, spaced or words, if misjudged.")] = None,
    space: Annotated[str | None, typer.Option(metavar="TOKEN", help="The token for the space.")] = None,
    alphabet: Annotated[
        str | None, typer.Option(metavar="LETTERS", help="The tokens that are letters, if not all small letters.")
    ] = None,
    lang: Lang = "und",
    credit: Credit = "",
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Make a model from an ARPA file."""
    with showing_progress() as progress:
        model = uncipher.import_arpa(
            arpa,
            output,
            unit=unit,
            space=space,
            alphabet=alphabet,
            lang=lang,
            credit=credit,
            encoding=encoding,
            force=force,
            progress=progress,
        )
    note(f"wrote {_summary(model)}")


@app.command()
def export(model: ModelName, output: Output, unit: Unit = None, force: Force = False) -> None:
    """Write one unit of a model as an ARPA file."""
    with showing_progress() as progress:
        uncipher.export_arpa(model, output, unit=unit, force=force, progress=progress)


def _summary(model: "Model") -> str:
    from uncipher.text.languages import languages

    facts = model.info()
    language = languages()[model.lang].name if model.lang in languages() else model.lang
    units = ", ".join(f"{name} {unit['order']}-grams" for name, unit in facts["units"].items())
    return f"{model.name:<11} {language:<11} {len(model.alphabet):>3} letters {facts['bytes'] / 1e6:5.1f} MB  {units}"
