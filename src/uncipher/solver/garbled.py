"""Finding the parts of a plaintext that aren't language, whatever the key's confidence: filler, slips, a second key."""

from typing import NamedTuple

import numpy as np

from uncipher.ciphers.apply import decipher
from uncipher.core.arrays import Bools
from uncipher.lm.score.quick_score import letter_costs
from uncipher.solver.candidate import Candidate
from uncipher.study.spelling import spelled

_STRETCH = 14  # letters
_NOISE = 3.8  # nats a letter: 1 in 2,000 stretches of the development text costs more, and most of a wrong shift
_SLIP, _SLIP_AND_NEXT = 8.0, 12.0  # nats; 1 letter in 3,000 of that text


class Garbled(NamedTuple):
    occurrences: Bools
    share: float  # of the text that lies in whole stretches of noise


def find_garbled(candidate: Candidate) -> Garbled:
    ciphertext, alphabet, spaced = candidate.ciphertext, candidate.model.alphabet, candidate.unit == "spaced"
    plain = decipher(candidate.key(), ciphertext)
    codes, owner = spelled(plain, alphabet, ciphertext.word_starts if spaced else None)
    marked = np.zeros(len(ciphertext) + 1, bool)
    if len(codes) < _STRETCH:
        return Garbled(marked[:-1], 0.0)
    costs, window = letter_costs(candidate.model, candidate.unit, codes), np.ones(_STRETCH, np.float32)
    if spaced:
        costs[1:][(codes[1:] == alphabet.space) & (codes[:-1] == alphabet.space)] = 0
    noisy = np.convolve(costs.clip(max=2 * _NOISE), window, "valid") > _NOISE * _STRETCH
    noise = np.convolve(noisy.astype(np.float32), window) > _STRETCH / 3  # less the good letters at its ends
    slips = (costs > _SLIP) & (costs + np.append(costs[1:], 0) > _SLIP_AND_NEXT)
    marked[owner[noise | slips]] = True
    return Garbled(marked[:-1], float(noise.mean()))
