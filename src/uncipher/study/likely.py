"""The likeliest letters at one place of a plaintext, if the rest of its key is right."""

import numpy as np

from uncipher.ciphers.apply import Undone
from uncipher.ciphers.names import UNKNOWN
from uncipher.ciphers.tables import TableCipher
from uncipher.lm.model import Model
from uncipher.lm.score.full_score import full_model, plaintext_costs
from uncipher.search.problem import CONTEXT
from uncipher.study.spelling import spelled
from uncipher.text.ciphertext import CLEAR, numbered

_WEIGHED = 40  # of the outputs that rest on the same entries


def likely_letters(undone: Undone, occurrence: int, model: Model, unit: str) -> dict[str, float]:
    """The probability of each letter, likeliest first, by how the text reads under each key that is near this one."""
    stage, ciphertext, entries = undone.stage, undone.ciphertext, undone.deciphered.entries
    touched = np.union1d(np.flatnonzero(np.isin(entries, entries[occurrence]).any(1)), occurrence)
    weighed = touched[:: -(-len(touched) // _WEIGHED)]
    around = np.unique((weighed[:, None] + np.arange(-CONTEXT, CONTEXT + 1)).clip(0, len(ciphertext) - 1))
    starts = ciphertext.word_starts[around] if unit == "spaced" else None
    alike = None  # under a table, the occurrences in the same alphabet as this one
    if isinstance(stage, TableCipher):
        enciphered, places = np.flatnonzero(ciphertext.codes != CLEAR), stage.places(ciphertext)
        alike = enciphered[(places == places[enciphered == occurrence]) & (ciphertext.codes[enciphered] >= 0)]
    costs: dict[str, float] = {}
    for key in (stage, *stage.neighbours(ciphertext, occurrence, model.alphabet.letters)):
        deciphered = key.decipher(ciphertext)
        letter, (meanings, chosen) = (
            deciphered.meanings[deciphered.chosen[occurrence]],
            deciphered.without_fillers()[:2],
        )
        codes = spelled(meanings, chosen[around], model.alphabet, starts)[0]
        if unit == "spaced" and ciphertext.word_breaks:
            codes = np.pad(codes, 1, constant_values=model.alphabet.space)
        cost = plaintext_costs(full_model(model, unit), codes, np.arange(len(model.alphabet) + 1)[None])[0]
        if alike is not None:  # a letter that other symbols have must also pay for the choice among them
            counts = np.bincount(numbered(meanings)[1][chosen[alike]])
            cost += counts @ np.log(counts.clip(1)) * len(weighed) / len(touched)
        if letter != UNKNOWN:
            costs[letter] = min(cost, costs.get(letter, np.inf))
    chances = np.exp(min(costs.values()) - np.array(list(costs.values())))
    return dict(sorted(zip(costs, (chances / chances.sum()).tolist(), strict=True), key=lambda pair: -pair[1]))
