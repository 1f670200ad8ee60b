"""The signs that a plaintext is wrong, in whole or in part. The verdict weighs them.

Some are of the key's entries: an entry is in doubt if the search found another value nearly as good, or if the text
reads badly wherever it is used. Others are of the text itself: filler, slips of the pen, a part under a second key.
"""

import math
from typing import NamedTuple

import numpy as np

from uncipher.ciphers.apply import Undone
from uncipher.ciphers.stage import NO_LINK
from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.lm.score.quick_score import letter_costs
from uncipher.solver.candidate import Candidate
from uncipher.study.spelling import spelled
from uncipher.text.ciphertext import CLEAR
from uncipher.text.clear import unread_symbols
from uncipher.text.reading import NUMBER_FORMATS

_STRETCH = 14  # letters
_NOISE = 3.8  # nats a letter: 1 in 2,000 stretches of the development text costs more, and most of a wrong shift
_SLIP, _SLIP_AND_NEXT = 8.0, 12.0  # nats; 1 letter in 3,000 of that text
_WELL_READ = 10.0  # nats for a letter and the two after it, below which the context bears the letter out
_WEIGHED = 100_000  # letters from which the entries' signs are taken, besides those of rare entries
_HOPELESS = 2.2  # a cost ratio
_TOKENS = (*NUMBER_FORMATS, "names")
_UNREAD_IN = 200_000  # characters in which unread numbers are looked for


class Whole(NamedTuple):
    """Features of a plaintext as a whole. Each is bounded, and on a scale on which a regression can use it."""

    evidence: float
    evidence_a_letter: float
    doubt: float  # the search's own
    freedom: float  # the key's cost a letter
    cost_ratio: float
    noise: float  # the square root of the share of the text that lies in stretches of noise
    length: float
    settled: bool
    confirmed: bool
    spaced: bool
    unchanged: bool  # the key leaves the text as it was
    divided: bool  # some words were taken to be in clear, and may be cipher after all


class Signs(NamedTuple):
    whole: Whole
    by_entry: Floats  # a row of features for each entry of the key
    entries: Ints  # a row for each output, with the entries that it rests on
    uses: Ints  # for each entry, the letters that rest on it
    letters: Bools  # the outputs that are letters of the message
    garbled: Bools  # the outputs that are doubtful whatever their entries are
    roughness: Floats  # for each output, the nats that it and the two letters after it cost
    unread: float  # the share of the cipher that the reading passed over


def examine(candidate: Candidate, undone: Undone, confidence: Floats, settled: bool) -> Signs:
    """`confidence` is the search's own, for each entry as the stage numbers them."""
    deciphered, ciphertext = undone.deciphered.without_fillers(), undone.ciphertext
    is_letter = np.array([meaning.isalpha() for meaning in deciphered.meanings] + [False, True])  # and unreadable signs
    letters = is_letter[deciphered.chosen]
    garbled, roughness, noise_share = _reading_costs(candidate, undone)
    garbled |= (deciphered.chosen < 0) & (ciphertext.codes != CLEAR)
    if len(candidate.suspect):
        garbled[np.flatnonzero(ciphertext.codes != CLEAR)[list(candidate.suspect)]] = True
    unread = unread_symbols(undone.plaintext[:_UNREAD_IN], ciphertext.symbols if ciphertext.format in _TOKENS else ())
    length = max(candidate.length, 1)
    whole = Whole(
        evidence=math.asinh(min(max(candidate.evidence, -100), 300) / 10),
        evidence_a_letter=min(max(candidate.evidence / length, -1.5), 1.5),
        doubt=math.sqrt(max(candidate.doubt, 0)),
        freedom=math.sqrt(min(candidate.key_cost / length, 3)),
        cost_ratio=min(candidate.cost_ratio, 3),
        noise=math.sqrt(noise_share),
        length=math.log(min(length, 3000)),
        settled=settled,
        confirmed=candidate.confirmed,
        spaced=candidate.job.unit == "spaced",
        unchanged=undone.stage.changes_nothing,
        divided=undone.source.division is not None,
    )
    uses, by_entry = _entry_signs(deciphered.entries, roughness, confidence)
    share = unread / (unread + len(ciphertext))
    return Signs(whole, by_entry, deciphered.entries, uses, letters, garbled, roughness, share)


def _reading_costs(candidate: Candidate, undone: Undone) -> tuple[Bools, Floats, float]:
    """The outputs that read as noise, each output's roughness, and the share of the text in noisy stretches."""
    ciphertext, model, unit = undone.ciphertext, candidate.job.model, candidate.job.unit
    if len(ciphertext) > _WEIGHED and candidate.cost_ratio > _HOPELESS:  # its start has shown what it is
        return np.ones(len(ciphertext), bool), np.full(len(ciphertext), 3 * _NOISE, np.float32), 1.0
    starts = ciphertext.word_starts if unit == "spaced" else None
    codes, owner = spelled(*undone.deciphered.without_fillers()[:2], model.alphabet, starts)
    marked, roughness = np.zeros(len(ciphertext) + 1, bool), np.zeros(len(ciphertext) + 1, np.float32)
    if not len(codes):
        return marked[:-1], roughness[:-1], 0.0
    if unit == "spaced":
        space = model.alphabet.space
        codes, owner = np.pad(codes, 1, constant_values=space), np.pad(owner, 1, constant_values=-1)
    costs = letter_costs(model, unit, codes)
    if unit == "spaced":
        costs[(codes == space) & (np.append(space, codes[:-1]) == space)] = 0
    after = np.append(costs, np.full(2, costs.mean(), np.float32))
    roughness[owner] = costs + after[1:-1] + after[2:]
    if len(codes) < _STRETCH:
        return marked[:-1], roughness[:-1], 0.0
    noisy = window_sums(costs.clip(max=2 * _NOISE)) > _NOISE * _STRETCH
    noise = np.zeros(len(codes), bool)
    if noisy.any():  # a letter must be in several noisy stretches, which leaves out the good letters at their ends
        noise = window_sums(np.pad(noisy, _STRETCH - 1)) > _STRETCH / 3
    slips = (costs > _SLIP) & (costs + after[1:-1] > _SLIP_AND_NEXT)
    marked[owner[noise | slips]] = True
    return marked[:-1], roughness[:-1], float(noise.mean())


def window_sums(values: Floats | Bools, width: int = _STRETCH) -> Floats:
    """The sum of each run of so many values."""
    running = np.append(0, np.cumsum(values, dtype=float))
    return running[width:] - running[:-width]


def _entry_signs(entries: Ints, roughness: Floats, confidence: Floats) -> tuple[Ints, Floats]:
    """How many letters rest on each entry, and its features."""
    count, width = len(confidence), entries.shape[1]
    flat = entries.ravel() - NO_LINK
    uses = np.bincount(flat, minlength=count + 1)
    weighed = np.arange(len(flat))
    if len(flat) > _WEIGHED:
        weighed = np.union1d(weighed[:_WEIGHED], np.flatnonzero((uses < 100)[flat]))
    flat, rough = flat[weighed], roughness[weighed // max(width, 1)]
    seen = np.bincount(flat, minlength=count + 1)[1:].clip(1)
    support = np.bincount(flat, (_WELL_READ - rough).clip(0), count + 1)[1:]
    sure = confidence.clip(1e-3, 1 - 1e-6)
    features = [
        np.log(sure / (1 - sure)),
        np.log(uses[1:].clip(1, 30)),
        np.log1p(support.clip(max=100)),
        (np.bincount(flat, rough, count + 1)[1:] / seen).clip(max=25),
    ]
    return uses[1:], np.column_stack(features)
