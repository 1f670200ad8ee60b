"""The general periodic cipher: an alphabet of its own, mixed in any way, at each place of the period."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from uncipher.ciphers.random_keys import draw_parts
from uncipher.ciphers.stage import Setting
from uncipher.ciphers.stepping import Stepping
from uncipher.ciphers.tables import Table, TableCipher, keyed_table
from uncipher.core.arrays import Ints
from uncipher.core.errors import InputError
from uncipher.text.ciphertext import Ciphertext


@dataclass(frozen=True, kw_only=True)
class Periodic(Stepping, TableCipher):
    tables: list[Table] = field(default_factory=list)

    name = "periodic"
    typed = "keywords or cipher alphabets, parted by commas"

    def check(self) -> None:
        super().check()
        if not self.tables:
            raise InputError("a periodic key needs its tables")
        self.tidy(tables=list(map(self.checked, self.tables)))

    def all_tables(self) -> list[Table]:
        return self.tables

    def with_tables(self, tables: list[Table]) -> Self:
        return replace(self, tables=tables)

    def places(self, ciphertext: Ciphertext) -> Ints:
        return self.moves(ciphertext) % len(self.tables)

    def describe(self, lang: str) -> str:
        return self.printed(", ".join([f"periodic, period {len(self.tables)}", *self.notes()]))

    @classmethod
    def parse(cls, typed: str, setting: Setting) -> Self | None:
        return cls(tables=[keyed_table(word, setting.alphabet) for word in typed.split(",")])

    @classmethod
    def parse_printed(cls, printed: str) -> Self | None:
        found = cls.read_printed("periodic, period [0-9]+", printed)
        return cls(tables=found[0], **found[1]) if found else None

    @classmethod
    def random(cls, plaintext: str, setting: Setting, random: np.random.Generator) -> Self:
        mixed = draw_parts(setting.alphabet, random).mixed_alphabets
        return cls(tables=[keyed_table(order, setting.alphabet) for order in mixed])
