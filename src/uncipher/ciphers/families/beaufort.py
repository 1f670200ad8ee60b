"""The Beaufort cipher: cipher = key - plain."""

from dataclasses import dataclass

from uncipher.ciphers.stepping import Stepping
from uncipher.ciphers.tableau import KeywordCipher, additive_tableau
from uncipher.core.arrays import Ints


@dataclass(frozen=True, kw_only=True)
class Beaufort(Stepping, KeywordCipher):
    name = "beaufort"
    title = "Beaufort"

    @classmethod
    def tableau(cls, size: int, form: str = "") -> Ints:
        return additive_tableau("beaufort", size)
