"""`uncipher encipher`, `apply` and `score`."""

import json
from typing import Annotated

import typer

import uncipher
from uncipher.ciphers.registry import FAMILIES
from uncipher.cli.console import Encoding, Force, Json, KeyOut, Text, note, path_of, read_input, result
from uncipher.core.errors import InputError
from uncipher.core.outputs import KEY, check_outputs

File = Annotated[str, typer.Argument(metavar="FILE", help="Or - for standard input.")]
CipherName = Annotated[
    str | None, typer.Option("--cipher", metavar="NAME", help=f"{', '.join(FAMILIES)}; or a stack: vigenere+base64.")
]
WrittenKey = Annotated[
    str | None, typer.Option("--key", metavar="KEY", help="A key as printed, a key file, or with --cipher a keyword.")
]
Form = Annotated[
    str | None, typer.Option(metavar="NAME", help="variant; beaufort, for autokey; I to IV, for quagmire.")
]
Lang = Annotated[str, typer.Option(metavar="CODE", help="Whose alphabet to use.")]
OwnAlphabet = Annotated[str | None, typer.Option(metavar="LETTERS", help="Or an alphabet of your own.")]


def encipher(
    file: File,
    cipher: CipherName = None,
    key: WrittenKey = None,
    key_out: KeyOut = None,
    force: Force = False,
    form: Form = None,
    lang: Lang = "en",
    alphabet: OwnAlphabet = None,
    symbols: Annotated[
        int | None, typer.Option(metavar="N", help="For homophonic: how many.  [default: two a letter]")
    ] = None,
    word_breaks: Annotated[
        bool | None, typer.Option(help="Keep the word breaks.  [default: as the family is usually written]")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For the same random key each time.")] = None,
    encoding: Encoding = None,
) -> None:
    """Encipher a text, under a random key unless one is given."""
    from uncipher.ciphers.key_output import holds_other_key, save_key

    if key_out:
        check_outputs([(key_out, KEY)], [path_of(file)], force)
    text, used = uncipher.encipher(
        read_input(file, encoding, lang),
        cipher,
        key,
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


def apply(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY_FILE] FILE", help="Or - for standard input.")
    ] = None,
    text: Text = None,
    key: WrittenKey = None,
    cipher: CipherName = None,
    form: Form = None,
    lang: Lang = "en",
    alphabet: OwnAlphabet = None,
    encoding: Encoding = None,
) -> None:
    """Decipher a text with a saved key, or with one given by --key."""
    from uncipher.ciphers.written_key import given_key, setting_for

    names = list(files or [])
    if len(names) != [key, text].count(None):
        raise InputError("give a KEY_FILE or --key, and then a FILE or --text")
    found = given_key(
        uncipher.load_key(names.pop(0)) if key is None else key, cipher, setting_for(lang, alphabet, form)
    )
    result(uncipher.apply(found, read_input(names[0], encoding, found.lang) if text is None else text))


def score(
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="A decipherment, or - for standard input.")],
    reference: Annotated[str, typer.Argument(metavar="REFERENCE", help="The true plaintext.")],
    ciphertext: Annotated[
        str | None, typer.Option(metavar="FILE", help="For an exact MER where the key isn't one-to-one.")
    ] = None,
    key: Annotated[
        str | None, typer.Option("--key", metavar="KEY", help="The true key, for the MER of its own entries.")
    ] = None,
    as_json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Print the error rates of a decipherment: of its letters (SER) and of its key (MER)."""
    cipher = None if ciphertext is None else read_input(ciphertext, encoding)
    found = uncipher.score(read_input(output, encoding), read_input(reference, encoding), cipher, key)
    if as_json:
        result(json.dumps(found._asdict()))
    else:
        result(f"SER {found.ser:.2%} ({found.wrong_letters:,} of {found.letters:,} letters)")
        result(f"MER {found.mer:.2%} ({found.wrong_entries:,} of {found.entries:,} key entries)")
