"""Which model the options `model` and `lang` mean."""

import os
from collections.abc import Iterable

from uncipher.core.errors import InputError, check_choice
from uncipher.core.files import PathLike
from uncipher.lm.build.unspace import with_letters
from uncipher.lm.model import Model, bundled_names, load_model
from uncipher.lm.units import LETTER_UNITS
from uncipher.text.languages import FIRST_LANGUAGE


def bundled_languages() -> list[str]:
    return [name for name in bundled_names() if "-" not in name]


def own_model(model: PathLike | Model | None, lang: str) -> Model | None:
    """The user's model, ready for letters; or None, if `lang` is for the bundled ones."""
    if model is None:
        check_choice("the language", lang, ["auto", *bundled_languages()])
        return None
    if not isinstance(model, str | os.PathLike | Model):
        raise InputError(f"the model must be a path or a Model, not {type(model).__name__}")
    own = load_model(model)
    if not own.units.keys() & LETTER_UNITS:
        raise InputError(f"the model {own.name} has only words; to solve letters, train one without --unit")
    if lang != "auto" and own.lang not in (lang, "und"):
        raise InputError(f"the model {own.name} is for the language {own.lang}, not {lang}")
    return own if "letters" in own.units else with_letters(own)


def one_model(model: PathLike | Model | None, lang: str, letters: Iterable[str] = ()) -> Model:
    """The user's model; or that of the language which lacks the fewest of `letters`, and has the fewest others."""
    if own := own_model(model, lang if model is None else "auto"):
        return own
    plain = load_model(FIRST_LANGUAGE if lang == "auto" else lang)
    extra = {letter for letter in letters if letter.isalpha()} - set(plain.alphabet.letters)
    names = [name for name in bundled_names() if name.split("-")[0] == plain.name] if extra else [plain.name]
    return min(map(load_model, names), key=lambda one: (len(extra - set(one.alphabet.letters)), len(one.alphabet)))
