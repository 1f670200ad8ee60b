"""The key of a word code, or one that CipherGAN learned. It goes by a text's tokens as they stand, at any length."""

from dataclasses import dataclass, field
from typing import Any

from uncipher.ciphers.names import CHARACTER_FORMATS, STEPS, WORD_CIPHERS
from uncipher.ciphers.stage import Stage
from uncipher.ciphers.tables import Table, checked_table
from uncipher.core.errors import InputError, check_choice
from uncipher.text.splitting import CODE_SPLITS

UNITS = ("letters", "words", "characters")  # a key of letters has ciphers for its stages, and no TokenCode


@dataclass(frozen=True, kw_only=True)
class TokenCode(Stage):
    cipher: str = ""
    unit: str = "words"
    symbols: str = "letters"  # how the text is split into tokens
    steps: str = "letters"
    restart: bool = False  # a periodic key starts again on each line
    table: Table = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)  # one for each place of the period
    # What a word code's entries rest on. Under a periodic key an entry's name is PLACE:GROUP, from 1.
    counts: dict[str, int] = field(default_factory=dict, compare=False)
    confidence: dict[str, float] = field(default_factory=dict, compare=False)

    def check(self) -> None:
        if self.unit == "words" and self.symbols == TokenCode.symbols:
            self.tidy(symbols=CODE_SPLITS[0])
        check_choice("the key's cipher", self.cipher, WORD_CIPHERS)
        check_choice("the key's symbols", self.symbols, CODE_SPLITS if self.unit == "words" else CHARACTER_FORMATS)
        check_choice("the key's steps", self.steps, STEPS)
        needed, other = ("tables", "table") if self.cipher == "periodic" else ("table", "tables")
        if not getattr(self, needed) or getattr(self, other):
            raise InputError(f"a {self.cipher} key needs its {needed}, and has no {other}")
        self.tidy(name=self.cipher, table=self._checked(self.table), tables=list(map(self._checked, self.tables)))

    def _checked(self, table: object) -> Table:
        example = '4711 = "london"' if self.unit == "words" else 'Q = "e"'
        return checked_table(table, self.symbols, self._meaning, example)

    def _meaning(self, symbol: str, meaning: str) -> str:
        if self.unit == "words" and (not meaning or " " in meaning or "\n" in meaning):
            raise InputError(f"the key must give the group {symbol!r} one word, with _ for a space; got {meaning!r}")
        return meaning

    def to_dict(self) -> dict[str, Any]:
        names = ["table"]
        if self.cipher == "periodic":
            names = ["restart", "tables"] if self.unit == "words" else ["steps", "restart", "tables"]
        if self.unit == "words":
            names += ["counts", "confidence"]
        return {name: getattr(self, name) for name in ("unit", "symbols", *names)}

    def describe(self, lang: str) -> str:
        parts = [f"{self.cipher} word code" if self.unit == "words" else f"{self.cipher} cipher of {self.symbols}"]
        if self.tables:
            parts.append(f"period {len(self.tables)}")
        if self.tables and self.restart:
            parts.append("anew on each line")
        return ", ".join([*parts, f"{sum(map(len, self.tables or [self.table])):,} entries"])
