"""How far a reading can be trusted."""

from uncipher.solver.candidate import Candidate


def is_clean(candidate: Candidate) -> bool:
    """Ordinary language, with no sign of a wrong letter."""
    return candidate.strain <= 1.12


def is_fluent(candidate: Candidate) -> bool:
    """Language, though perhaps with names, slips or odd words."""
    return candidate.strain <= 1.35


def is_promising(candidate: Candidate) -> bool:
    """Far better than chance: a key that is at least partly right."""
    return candidate.evidence > 20 + 0.15 * len(candidate.ciphertext)


def is_convincing(candidate: Candidate) -> bool:
    """Good enough that a search which finds it twice can stop."""
    return is_clean(candidate) or (is_fluent(candidate) and is_promising(candidate))


def chance_right(candidate: Candidate) -> float:
    return float(is_fluent(candidate) and candidate.evidence > 10) * (1 - candidate.doubt)


def verdict(candidate: Candidate, chance: float) -> str:
    return "solved" if chance > 0.97 else "uncertain" if is_fluent(candidate) or is_promising(candidate) else "unsolved"
