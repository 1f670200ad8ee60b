"""`uncipher encipher`, `apply` and `score`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import uncipher
from uncipher.ciphers.names import CIPHERS
from uncipher.cli.console import Encoding, Force, Json, KeyOut, note, path_of, read_input, result
from uncipher.core.errors import InputError
from uncipher.core.outputs import KEY, check_outputs

File = Annotated[str, typer.Argument(metavar="FILE", help="Or - for standard input.")]


def encipher(
    file: File,
    cipher: Annotated[str | None, typer.Option(metavar="NAME", help=f"{', '.join(CIPHERS)}.")] = None,
    key: Annotated[
        str | None,
        typer.Option("--key", metavar="KEY", help="A keyword, a number or a key file.  [default: random]"),
    ] = None,
    key_out: KeyOut = None,
    force: Force = False,
    form: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="variant; beaufort, for autokey; I to IV, for quagmire."),
    ] = None,
    lang: Annotated[str, typer.Option(metavar="CODE", help="Whose alphabet to use.")] = "en",
    alphabet: Annotated[str | None, typer.Option(metavar="LETTERS", help="Or an alphabet of your own.")] = None,
    symbols: Annotated[
        int | None, typer.Option(metavar="N", help="For homophonic: how many.  [default: two a letter]")
    ] = None,
    word_breaks: Annotated[
        bool | None, typer.Option(help="Keep the word breaks.  [default: all but homophonic do]")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For the same random key each time.")] = None,
    encoding: Encoding = None,
) -> None:
    """Encipher a text."""
    from uncipher.ciphers.key_output import holds_other_key, save_key

    is_file = key and ("." in key or "/" in key or cipher in (None, "homophonic") or _holds_key(key))
    key_file = key if is_file else None
    if key_out:
        check_outputs([(key_out, KEY)], [path_of(file)], force)
    text, used = uncipher.encipher(
        read_input(file, encoding, lang),
        cipher,
        uncipher.load_key(key_file) if key_file else key,
        form=form,
        lang=lang,
        alphabet=alphabet,
        symbols=symbols,
        word_breaks=word_breaks,
        seed=seed,
    )
    if key_out:
        if not force and holds_other_key(key_out, used):
            raise InputError(f"won't replace {key_out}: it holds a different key; name another file, or give --force")
        save_key(used, key_out, force)
    elif key is None:
        note(f"key: {used}")
    result(text)


def apply(key_file: Annotated[str, typer.Argument(metavar="KEY_FILE")], file: File, encoding: Encoding = None) -> None:
    """Decipher a text with a saved key."""
    key = uncipher.load_key(key_file)
    result(uncipher.apply(key, read_input(file, encoding, key.lang)))


def score(
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="A decipherment, or - for standard input.")],
    reference: Annotated[str, typer.Argument(metavar="REFERENCE", help="The true plaintext.")],
    ciphertext: Annotated[
        str | None, typer.Option(metavar="FILE", help="For an exact MER where the key isn't one-to-one.")
    ] = None,
    as_json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Print the error rates of a decipherment: of its letters (SER) and of its key (MER)."""
    cipher = None if ciphertext is None else read_input(ciphertext, encoding)
    found = uncipher.score(read_input(output, encoding), read_input(reference, encoding), cipher)
    if as_json:
        result(json.dumps(found._asdict()))
    else:
        result(f"SER {found.ser:.2%} ({found.wrong_letters:,} of {found.letters:,} letters)")
        result(f"MER {found.mer:.2%} ({found.wrong_entries:,} of {found.entries:,} key entries)")


def _holds_key(name: str) -> bool:
    """A keyword that happens to name some other file is still a keyword."""
    with suppress(OSError, ValueError), Path(name).open("rb") as file:
        return b"uncipher_key" in file.read(1000).replace(b"\0", b"")
    return False
