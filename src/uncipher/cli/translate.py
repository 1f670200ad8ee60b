"""`uncipher translate`: learn, run and export."""

import math
import time
from typing import Annotated

import typer

import uncipher
from uncipher.cli.console import (
    UNSOLVED,
    Checkpoint,
    Force,
    Output,
    TextsEncoding,
    Threads,
    note,
    path_of,
    result,
    showing_progress,
)
from uncipher.core.outputs import TEXT, check_outputs
from uncipher.translate.options import METHODS

app = typer.Typer(help="Learn to translate with no parallel text.", rich_markup_mode=None)

ModelFile = Annotated[str, typer.Argument(metavar="MODEL", help="A file from `translate learn`.")]
Reference = Annotated[str | None, typer.Option(metavar="FILE", help="A true translation, for BLEU and edit distance.")]


@app.command()
def learn(
    foreign: Annotated[str, typer.Argument(metavar="FOREIGN", help="Text in the foreign language, or a folder.")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="Unrelated text in the language to translate into.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    method: Annotated[str, typer.Option(metavar="NAME", help=f"{', '.join(METHODS)}.")] = "auto",
    start: Annotated[str, typer.Option(metavar="NAME", help="For em and bayes: lexicon or uniform.")] = "lexicon",
    lm: Annotated[str, typer.Option(metavar="NAME", help="For em and bayes: ngram or sentence.")] = "ngram",
    parallel: Annotated[
        str | None, typer.Option(metavar="FILE", help="Sentence pairs, parted by a tab: supervised.")
    ] = None,
    pair: Annotated[
        list[str] | None, typer.Option(metavar="FOREIGN=TARGET", help="A known word. May be repeated.")
    ] = None,
    known: Annotated[str | None, typer.Option(metavar="FILE", help="Known words, a pair on each line.")] = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", help="Of back-translation, EM or sampling.")] = None,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Foreign text to score after each stage.")] = None,
    reference: Reference = None,
    checkpoint: Checkpoint = None,
    encoding: TextsEncoding = None,
    threads: Threads = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the samples of sentences.")] = 0,
    force: Force = False,
) -> int:
    """Learn from two unrelated texts. The exit status is 1 if the verdict is unsolved."""
    started = time.perf_counter()
    with showing_progress() as progress:
        translator = uncipher.learn_translator(
            path_of(foreign),
            path_of(target),
            output,
            method=method,
            start=start,
            lm=lm,
            parallel=parallel,
            pairs=pair or (),
            known=known,
            rounds=rounds,
            test=test,
            reference=reference,
            checkpoint=checkpoint,
            encoding=encoding,
            threads=threads,
            seed=seed,
            force=force,
            progress=progress,
        )
    note(f"wrote {output}: {len(translator.entries.cost):,} entries, {time.perf_counter() - started:.1f} s")
    return _report_verdict(translator)


@app.command()
def run(
    model: ModelFile,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Or - for standard input.")],
    output: Output = None,
    reference: Reference = None,
    tokenised: Annotated[bool | None, typer.Option(help="Whether the text is tokenised.  [default: found]")] = None,
    encoding: TextsEncoding = None,
    threads: Threads = None,
    force: Force = False,
) -> int:
    """Translate a text, line for line. The exit status is 1 if the translator's verdict is unsolved."""
    from uncipher.text.corpus import each_line, read_lines, write_text
    from uncipher.translate.quality import check_references

    output = None if output == "-" else output
    check_outputs([(output, TEXT)], [model, path_of(file), reference], force)
    translator, lines = uncipher.load_translator(model), each_line(path_of(file), encoding)
    if reference:
        lines, references = iter(whole := list(lines)), read_lines(reference, encoding)
        check_references(whole, references)
    translated = translator.translate_lines(lines, tokenised=tokenised, threads=threads)
    if reference:
        translated = iter(whole := list(translated))
    if output:
        write_text(output, (line + "\n" for line in translated), force)
    else:
        for line in translated:
            result(line + "\n")
    if reference:
        quality = uncipher.score_translation(whole, references)
        note(f"{quality} ({quality.signature})")
    return _report_verdict(translator)


@app.command()
def export(model: ModelFile, output: Output = None, force: Force = False) -> None:
    """Write the dictionary, with probability and confidence, as tab-separated values."""
    from uncipher.text.corpus import write_text

    output = None if output == "-" else output
    check_outputs([(output, TEXT)], [model], force)
    translator = uncipher.load_translator(model)
    if output:
        write_text(output, translator.dictionary_lines(), force)
    else:
        result("".join(translator.dictionary_lines()))


def _report_verdict(translator: "uncipher.Translator") -> int:
    """Print the translator's verdict, if it has one, and return the exit status."""
    if translator.score is None:
        return 0
    # The share is rounded down, so that it never seems to pass a verdict's threshold that it is just under.
    percent = math.floor(round(100 * translator.score, 2))
    note(f"{translator.verdict}: the dictionary is right for about {percent}% of the words of the foreign corpus")
    if translator.verdict != "unsolved":
        return 0
    if translator.settings.get("method") == "supervised":
        note("little was learned, so don't trust its translations; is the parallel text aligned, and long enough?")
    else:
        note("little was learned, so don't trust its translations; learning needs two long texts of the same kind")
    return UNSOLVED
