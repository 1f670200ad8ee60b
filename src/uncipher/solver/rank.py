"""From all that the attempts found to one Solution: the best candidate, its rivals, and the doubt between them."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from uncipher.ciphers.apply import Undone, undo
from uncipher.ciphers.names import UNKNOWN
from uncipher.ciphers.registry import FAMILIES
from uncipher.core.arrays import Floats
from uncipher.solver.candidate import TEMPERATURE, Candidate, best_first, is_promising
from uncipher.solver.doubts import Signs, examine
from uncipher.solver.plan import Attempt
from uncipher.solver.solution import Solution, to_solution
from uncipher.solver.verdict import Judgement, judge, verdict
from uncipher.study.aligned import DOUBTFUL

_WORTH_SHOWING = 15.0  # nats behind the best


class Winner(NamedTuple):
    candidate: Candidate
    undone: Undone
    signs: Signs
    share: float  # the weight, among all the attempts' best candidates, of those with nearly this plaintext


def winner(attempts: list[Attempt]) -> Winner:
    heads = best_first(attempt.candidates[0] for attempt in attempts if attempt.candidates)
    best, undone = heads[0], heads[0].undone()
    for other in heads[1:]:
        if _says_it_better(other, best, undone):
            best = replace(other, evidence=best.evidence)
            undone = best.undone()
    best, undone = _as_applied(best, undone)
    weights = np.exp([(one.evidence - best.evidence) / TEMPERATURE for one in heads])
    rivals = [(one, weight) for one, weight in zip(heads, weights / weights.sum(), strict=True) if weight > 1e-3]
    share = sum(weight for one, weight in rivals if _agrees(best, one).mean() >= 0.9) / sum(w for _, w in rivals)
    confidence = _by_entry(best, undone) * _agreement(best, undone, rivals)
    settled = max(attempts, key=lambda attempt: attempt.evidence).settled
    return Winner(best, undone, examine(best, undone, confidence, settled), float(share))


def best_solution(attempts: list[Attempt], won: Winner) -> Solution:
    best, options = won.candidate, won.candidate.job.options
    judgement = judge(won.signs, won.share)
    solution = to_solution(best, won.undone, verdict(best, won.signs, judgement), judgement)
    seen, alternatives = {solution.plaintext}, []
    for other in best_first(one for attempt in attempts for one in attempt.candidates if one.stage is not best.stage):
        behind = best.evidence - other.evidence
        if len(seen) >= options.wanted or (behind > _WORTH_SHOWING and not options.top):
            break
        if (undone := other.undone()).plaintext not in seen:
            seen.add(undone.plaintext)
            chance = judgement.probability
            if _agrees(best, other).mean() < 0.9:
                chance = min(1 - chance, chance * math.exp(-behind / TEMPERATURE))
            word = "unsolved" if solution.verdict == "unsolved" else "uncertain"
            alternatives.append(to_solution(other, undone, word, _unjudged(other, undone, chance, 1.0)))
    return replace(solution, alternatives=alternatives)


def draft(candidate: Candidate) -> Solution:
    """A leader's plaintext while the search goes on."""
    undone = candidate.undone()
    probability = judge(examine(candidate, undone, _by_entry(candidate, undone), False), 1.0).probability
    trust = min(1.0, probability + 0.5) if is_promising(candidate) else probability
    return to_solution(candidate, undone, "uncertain", _unjudged(candidate, undone, probability, trust))


def _unjudged(candidate: Candidate, undone: Undone, probability: float, trust: float) -> Judgement:
    """With the search's own confidence in each entry, times `trust`."""
    confidence = _by_entry(candidate, undone) * trust
    doubtful = np.append(confidence < DOUBTFUL, False)[undone.deciphered.entries].any(1)
    return Judgement(probability, 0.0, confidence, doubtful | (undone.deciphered.chosen == -1), False)


def _by_entry(candidate: Candidate, undone: Undone) -> Floats:
    """The search's confidence in each entry, as the stage numbers them."""
    known = dict(zip(candidate.names, candidate.confidence.tolist(), strict=False))
    return np.array([known.get(name, 0.0) for name in undone.stage.entry_names(undone.ciphertext)])


def _as_applied(best: Candidate, undone: Undone) -> tuple[Candidate, Undone]:
    """Where the text may or may not have clear words in it, take them as `apply` will under this key."""
    source = best.job.reading.layer.source
    if len(source.alternatives) == 1 or undone.stage.changes_nothing or best.guesses:
        return best, undone
    applied = undo(undone.stage, source)
    if applied.plaintext == undone.plaintext and applied.source.division:
        return best, undone
    if applied.source is undone.source or UNKNOWN in applied.deciphered.meanings:
        return best, undone
    ciphertext = replace(applied.ciphertext, word_breaks=undone.ciphertext.word_breaks)
    return replace(best, suspect=()), replace(applied, ciphertext=ciphertext)


def _says_it_better(other: Candidate, best: Candidate, undone: Undone) -> bool:
    """Whether a candidate has the best one's plaintext under a plainer key, where evidence can't be trusted to tell."""
    if other.job.model is best.job.model:  # families score a long text on different excerpts
        cheaper = other.key_cost < best.key_cost - 5 and other.sample == best.sample
        return cheaper and other.undone().plaintext == undone.plaintext
    # The model with accents is the smaller, so the other may outscore it by taking them for homophones.
    narrower = other.family in FAMILIES[best.family].narrower and other.job.model.lang == best.job.model.lang
    return narrower and other.job.model.accented and _agrees(best, other).mean() >= 0.98


def _agrees(best: Candidate, other: Candidate) -> Floats:
    """For each letter of the best's sample, whether the other has it too."""
    if best.job.reading.source is not other.job.reading.source:  # they take different parts for cipher
        same = best.undone().plaintext == other.undone().plaintext
        return np.full(max(len(best.sample), 1), float(same))
    if abs(len(best.job.ciphertext) - len(other.job.ciphertext)) > 0.1 * len(best.job.ciphertext):
        return np.zeros(max(len(best.sample), 1))
    agreeing = np.ones(len(best.sample) + 1)
    if other.sample != best.sample:
        ours, theirs = best.sample, other.sample
        if other.job.model is not best.job.model:  # accents don't count
            plain = min(best.job.model.alphabet, other.job.model.alphabet, key=len)
            ours, theirs = ("".join(plain.fold(letter)[:1] for letter in sample) for sample in (ours, theirs))
        agreeing[[edit.src_pos for edit in Levenshtein.editops(ours, theirs)]] = 0
    return agreeing[: max(len(best.sample), 1)]


def _agreement(best: Candidate, undone: Undone, rivals: list[tuple[Candidate, float]]) -> Floats:
    """For each entry of the best key, the weight of the attempts that read it the same way."""
    count = len(undone.stage.entry_names(undone.ciphertext))
    agreement = np.ones(count + 1)
    entries = undone.deciphered.entries[: len(best.sample)] + 1
    for other, weight in rivals:
        if other.sample != best.sample:
            differs = np.resize(1 - _agrees(best, other), len(entries)).repeat(entries.shape[1])
            total = np.bincount(entries.ravel(), minlength=count + 1).clip(1)
            agreement -= weight * np.bincount(entries.ravel(), differs, count + 1) / total
    return agreement[1:].clip(0)
