"""The languages whose alphabets and accent rules are in `languages.toml`."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from uncipher.text.alphabet import LATIN, Alphabet

FIRST_LANGUAGE = "en"  # that is tried, if none is named


@dataclass(frozen=True)
class Language:
    name: str
    letters: str = LATIN
    accents: str = ""
    spell: dict[str, str] = field(default_factory=dict)
    other_alphabets: list[str] = field(default_factory=list)

    def alphabet(self, accents: bool = False) -> Alphabet:
        return Alphabet(self.letters + self.accents * accents, self.spell)


@cache
def languages() -> dict[str, Language]:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {code: Language(**fields) for code, fields in data.items()}


def language_name(code: str) -> str:
    return languages()[code].name if code in languages() else "the model's language"
