"""How far a reading can be trusted."""

import math

from uncipher.solver.candidate import Candidate

SOLVED = 0.99  # the least probability; in the fitting set, 2 of 1,697 above it were wrong
_MOST_COST_RATIO = 1.5  # of a solved reading; a key that is four fifths right has large evidence too
_LEAST_EVIDENCE = -20.0  # of an uncertain one; shuffled texts of 35 letters or more stayed below this
_AMPLE = 5000  # letters; noise falls ever further behind chance, so a longer text needs no greater lead


def is_clean(candidate: Candidate) -> bool:
    """Ordinary language, with no sign of a wrong letter. Nine passages in ten are."""
    return candidate.cost_ratio <= 1.12


def is_fluent(candidate: Candidate) -> bool:
    """Language, though perhaps with names, slips or odd words."""
    return candidate.cost_ratio <= 1.35


def is_promising(candidate: Candidate) -> bool:
    """Far better than chance: a key that is at least partly right."""
    return candidate.confirmed or candidate.evidence > 20 + 0.15 * min(candidate.length, _AMPLE)


def is_convincing(candidate: Candidate) -> bool:
    """Good enough that a search which finds it twice can stop."""
    return is_clean(candidate) or (is_fluent(candidate) and is_promising(candidate))


def chance_right(candidate: Candidate, settled: bool) -> float:
    """The probability that nine letters in ten are right, leaving rival families and languages aside.

    A logistic regression, fitted on 2,970 ciphers of every family and on noise, made from the development
    corpus as `benchmarks.choosing` makes them and solved under time limits short enough to leave many half done.
    """
    log_odds = (
        4.43
        + 2.12 * math.asinh(min(candidate.evidence, 100) / 10)
        - 8.11 * math.sqrt(max(candidate.doubt, 0))
        - 1.15 * min(candidate.key_cost / candidate.length, 3)
        + 1.79 * settled
    )
    return min(1 / (1 + math.exp(-log_odds)), 0.999 if candidate.cost_ratio <= _MOST_COST_RATIO else 0.9)


def verdict(candidate: Candidate, probability: float) -> str:
    if probability >= SOLVED:
        return "solved"
    very_short = candidate.length < 25  # the key costs more than so few letters can repay
    readable = candidate.confirmed or (is_fluent(candidate) and candidate.evidence > _LEAST_EVIDENCE - 10 * very_short)
    return "uncertain" if readable or candidate.evidence > _LEAST_EVIDENCE / 2 else "unsolved"
