"""From all that the attempts found to one Solution: the best reading, its rivals, and the doubt between them."""

import math
from dataclasses import replace

import numpy as np

from uncipher.core.arrays import Array, Floats
from uncipher.solver.candidate import TEMPERATURE, Candidate
from uncipher.solver.garbled import find_garbled
from uncipher.solver.options import Options
from uncipher.solver.plan import Attempt
from uncipher.solver.solution import Solution, plaintext_pieces, to_solution
from uncipher.solver.verdict import chance_right, is_promising, verdict

_GARBLED = 0.08  # of the text
_WORTH_SHOWING = 15.0  # nats behind the best


def best_solution(attempts: list[Attempt], options: Options, text: str) -> tuple[Solution, Candidate]:
    found = [attempt for attempt in attempts if attempt.candidates]
    heads = sorted((attempt.candidates[0] for attempt in found), key=lambda one: -one.evidence)
    best, pieces = heads[0], plaintext_pieces(heads[0])
    for other in heads[1:]:
        if _says_it_better(other, best, pieces):
            best = replace(other, evidence=best.evidence)
            pieces = plaintext_pieces(best)
    weights = np.exp([(one.evidence - best.evidence) / TEMPERATURE for one in heads])
    rivals = [(one, weight) for one, weight in zip(heads, weights / weights.sum(), strict=True) if weight > 1e-3]
    agreement = _agreement(best, rivals)
    share = sum(weight for one, weight in rivals if _agrees(best, one).mean() >= 0.9)
    probability = chance_right(best, max(found, key=lambda attempt: attempt.evidence).settled) * share
    garbled = find_garbled(best)
    word = verdict(best, probability)
    # The entries' own doubts explain part of the doubt in the whole. The rest falls on them all.
    trust = min(1.0, probability + 5 * best.doubt) if word != "unsolved" else probability
    if garbled.share > _GARBLED:  # the key may be right for the rest, but too much isn't language
        word, probability = "uncertain" if word == "solved" else word, min(probability, 0.5)
    solution = to_solution(best, pieces, word, probability, best.confidence * agreement * trust, garbled.occurrences)
    seen, alternatives = {solution.plaintext}, []
    rest = (one for attempt in found for one in attempt.candidates if one is not best)
    for other in sorted(rest, key=lambda one: -one.evidence):
        behind = best.evidence - other.evidence
        if len(seen) >= options.readings or (behind > _WORTH_SHOWING and not options.top):
            break
        pieces = plaintext_pieces(other)
        if (plaintext := "".join(pieces)) not in seen:
            seen.add(plaintext)
            close = _agrees(best, other).mean() >= 0.9
            chance = probability if close else min(1 - probability, probability * math.exp(-behind / TEMPERATURE))
            word = "unsolved" if solution.verdict == "unsolved" else "uncertain"
            alternatives.append(to_solution(other, pieces, word, chance, other.confidence, False))
    return replace(solution, alternatives=[replace(one, _text=text) for one in alternatives], _text=text), best


def draft(candidate: Candidate, text: str) -> Solution:
    """A leader's reading while the search goes on."""
    probability = chance_right(candidate, settled=False)
    confidence = candidate.confidence * min(1.0, probability + 0.5 * is_promising(candidate))
    solution = to_solution(candidate, plaintext_pieces(candidate), "uncertain", probability, confidence, False)
    return replace(solution, _text=text)


def _says_it_better(other: Candidate, best: Candidate, pieces: Array) -> bool:
    """Whether a candidate has the best one's plaintext under a plainer key, where evidence can't be trusted to tell."""
    if other.model is best.model:  # families score a long text on different excerpts
        cheaper = other.key_cost < best.key_cost - 5 and other.sample == best.sample
        return cheaper and "".join(plaintext_pieces(other)) == "".join(pieces)
    # The model with accents is the smaller, so the other may outscore it by taking them for homophones.
    accents = (other.cipher, best.cipher, other.model.lang) == ("simple", "homophonic", best.model.lang)
    return accents and _agrees(best, other).mean() >= 0.98


def _agrees(best: Candidate, other: Candidate) -> Floats:
    """For each letter of the best's sample, whether the other has it too."""
    if abs(len(best.ciphertext) - len(other.ciphertext)) > 0.1 * len(best.ciphertext):
        return np.zeros(max(len(best.sample), 1))
    from rapidfuzz.distance import Levenshtein

    same = np.ones(len(best.sample) + 1)
    if other.sample != best.sample:
        ours, theirs = best.sample, other.sample
        if other.model is not best.model:  # accents don't count
            plain = min(best.model.alphabet, other.model.alphabet, key=len)
            ours, theirs = ("".join(plain.fold(letter)[:1] for letter in sample) for sample in (ours, theirs))
        same[[edit.src_pos for edit in Levenshtein.editops(ours, theirs)]] = 0
    return same[: max(len(best.sample), 1)]


def _agreement(best: Candidate, rivals: list[tuple[Candidate, float]]) -> Floats:
    """For each entry of the best key, the weight of the attempts that read it the same way."""
    agreement = np.ones(len(best.confidence))
    entry = best.entry()
    entry = entry[entry >= 0][: len(best.sample)]
    for other, weight in rivals:
        if other.sample != best.sample:
            differs = 1 - _agrees(best, other)[: len(entry)]
            total = np.bincount(entry, minlength=len(agreement)).clip(1)
            agreement -= weight * np.bincount(entry, differs, len(agreement)) / total
    return agreement.clip(0)
