"""What a translator knows of its own quality, and the verdict that follows from it."""

from typing import NamedTuple

from uncipher.core.arrays import Floats

SOLVED, UNCERTAIN = 0.7, 0.35  # the least scores. Shuffled words reach about 0.15, from names and cognates


class Assessment(NamedTuple):
    score: float  # the expected share of the foreign text's words whose first translation in the dictionary is right
    confidence: Floats  # for each entry of the phrase table that is in the dictionary, the probability that it is right


def verdict_of(score: float) -> str:
    if score >= SOLVED:
        return "solved"
    return "uncertain" if score >= UNCERTAIN else "unsolved"
