"""The parts of which the families make their random keys."""

import math
from typing import NamedTuple

import numpy as np

_SHORTEST_KEYWORD, _LONGEST_KEYWORD = 5, 10


class Parts(NamedTuple):
    shift: int
    multiplier: int
    mixed_alphabet: str
    mixed_alphabets: list[str]  # two to five
    keywords: list[str]  # three, each with no letter twice


def multipliers(size: int) -> list[int]:
    """The numbers by which an affine cipher can multiply the letters of an alphabet."""
    return [a for a in range(1, size) if math.gcd(a, size) == 1]


def draw_parts(alphabet: str, random: np.random.Generator) -> Parts:
    """Users keep a seed in place of its key, so the order of these draws must not change. New parts go at the end."""

    def word(size: int) -> str:
        return "".join(random.permutation(list(alphabet))[:size])

    return Parts(
        shift=int(random.integers(1, len(alphabet))),
        multiplier=int(random.choice(multipliers(len(alphabet))[1:] or [1])),
        mixed_alphabet=word(len(alphabet)),
        mixed_alphabets=[word(len(alphabet)) for _ in range(random.integers(2, 6))],
        keywords=[word(int(random.integers(_SHORTEST_KEYWORD, _LONGEST_KEYWORD + 1))) for _ in range(3)],
    )
