"""`uncipher words`."""

import json
from typing import TYPE_CHECKING, Annotated, cast

import typer

import uncipher
from uncipher.cli.console import (
    UNSOLVED,
    Checkpoint,
    Cluster,
    Force,
    Json,
    KeyOut,
    TextsEncoding,
    Threads,
    note,
    path_of,
    result,
    showing_progress,
)
from uncipher.core.errors import KeptError
from uncipher.words.options import METHODS, MIN_CONFIDENCE

if TYPE_CHECKING:
    from uncipher import WordSolution


def _number(text: str) -> typer.models.OptionInfo:
    return cast(typer.models.OptionInfo, typer.Option(metavar="N", help=text))


def words(
    file: Annotated[str, typer.Argument(metavar="CIPHER_FILE", help="Code groups, parted by spaces; or -.")],
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Plain text in the language, or a folder. May be repeated.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="FILE", help="Or a word model: trained, or ARPA.")] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="For the plaintext.")] = None,
    key_out: KeyOut = None,
    method: Annotated[str, typer.Option(metavar="NAME", help=f"{', '.join(METHODS)}.")] = "auto",
    cipher: Annotated[str, typer.Option(metavar="NAME", help="auto, simple, homophonic or periodic.")] = "auto",
    period: Annotated[int | None, _number("Of a periodic key, if it isn't found by itself.")] = None,
    crib: Annotated[
        list[str] | None, typer.Option(metavar="GROUP=WORD", help="A known entry. May be repeated.")
    ] = None,
    known: Annotated[
        str | None, typer.Option(metavar="FILE", help="Known entries: GROUP WORD lines, or a key.")
    ] = None,
    reference: Annotated[str | None, typer.Option(metavar="FILE", help="The true text, for SER and MER.")] = None,
    vocabulary: Annotated[int | None, _number("Read only the N commonest groups.")] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="A reading less sure than this is written <?>.")
    ] = MIN_CONFIDENCE,
    tokens: Annotated[
        str, typer.Option(metavar="NAME", help="How to split the corpus: spaces, words or letters.")
    ] = "auto",
    groups: Annotated[
        str, typer.Option(metavar="NAME", help="And the cipher: spaces, clear, commas or marks.")
    ] = "auto",
    beam: Annotated[int | None, _number("For beam: its width.  [default: 128]")] = None,
    order: Annotated[int | None, _number("For bayes: 2 for bigrams, 3 for trigrams.  [default: 3]")] = None,
    iterations: Annotated[int | None, _number("For em, each stage of iterative-em, and bayes.")] = None,
    checkpoint: Checkpoint = None,
    encoding: TextsEncoding = None,
    threads: Threads = None,
    cluster: Cluster = None,
    seed: Annotated[int, _number("For bayes.")] = 0,
    as_json: Json = False,
    force: Force = False,
) -> int:
    """Recover a word-for-word code from unrelated plain text."""
    output = None if output == "-" else output
    try:
        with showing_progress() as progress:
            solution = uncipher.solve_words(
                path_of(file),
                corpus,
                output=output,
                key_out=key_out,
                model=model,
                cipher=cipher,
                period=period,
                method=method,
                cribs=crib or (),
                known=known,
                reference=reference,
                vocabulary=vocabulary,
                min_confidence=min_confidence,
                tokens=tokens,
                groups=groups,
                beam=beam,
                order=order,
                iterations=iterations,
                checkpoint=checkpoint,
                encoding=encoding,
                threads=threads,
                cluster=cluster,
                seed=seed,
                force=force,
                progress=progress,
            )
    except KeptError as error:
        _show(error.result, output, as_json)
        raise
    _show(solution, output, as_json)
    return UNSOLVED if solution.verdict == "unsolved" else 0


def _show(solution: "WordSolution", output: str | None, as_json: bool) -> None:
    if as_json:
        result(json.dumps(solution.to_dict(plaintext=not output), ensure_ascii=False))
    elif not output:
        for piece in solution.pieces():
            result(piece, whole=False)
    note(f"{solution.verdict}: {solution.key}, {solution.seconds:.1f} s")
    note(f"about {solution.score:.0%} or more of the text is right; {solution.unread:.1%} has no good reading")
    if solution.ser is not None:
        note(f"SER {solution.ser:.2%}, MER {solution.mer:.2%}")
