"""Finding the parts of a plaintext that aren't language, whatever the key's confidence: filler, slips, a second key."""

from typing import NamedTuple

import numpy as np

from uncipher.ciphers.apply import decipher
from uncipher.core.arrays import Bools
from uncipher.lm.glance import letter_costs
from uncipher.solver.candidate import Candidate

_STRETCH = 14  # letters
_NOISE = 3.8  # nats a letter: 1 in 2,000 stretches of the development text costs more, and most of a wrong shift
_SLIP, _SLIP_AND_NEXT = 8.0, 12.0  # nats; 1 letter in 3,000 of that text


class Garbled(NamedTuple):
    occurrences: Bools
    share: float  # of the text that lies in whole stretches of noise


def find_garbled(candidate: Candidate) -> Garbled:
    ciphertext, alphabet = candidate.ciphertext, candidate.model.alphabet
    meanings, chosen = decipher(candidate.key(), ciphertext)
    spaced = candidate.unit == "spaced"
    folded = ["".join(map(alphabet.fold, meaning)) for meaning in meanings] + ["", ""]  # for the negative choices
    spellings = [[alphabet.codes[letter] for letter in text if spaced or letter != " "] for text in folded]
    sizes = np.array(list(map(len, spellings)))
    owner = np.repeat(np.arange(len(chosen)), sizes[chosen])
    first = np.cumsum(sizes[chosen]) - sizes[chosen]
    flat = np.array([code for spelling in spellings for code in spelling], np.int32)
    codes = flat[((np.cumsum(sizes) - sizes)[chosen] - first)[owner] + np.arange(len(owner))]
    if spaced:
        breaks = first[ciphertext.word_starts]
        codes, owner = np.insert(codes, breaks, alphabet.space), np.insert(owner, breaks, -1)
    marked = np.zeros(len(chosen) + 1, bool)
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
