"""Write the small tables by which clear text is told from cipher, from the bundled models."""

import numpy as np

import uncipher
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals
from uncipher.text import plainness
from uncipher.text.languages import languages

RANDOM_SPACE = 1 / 6  # the chance that a word of cipher ends after any letter
ODD = 0.05  # the share of a clear text's letters that may be anything, as in names and abbreviations


def gains(lang: str) -> np.ndarray:
    """For each trigram, the log of how much likelier its last letter is in the language than at random."""
    table = conditionals(uncipher.load_model(lang), "spaced", 3)
    size, space = table.size, table.size - 1
    costs = table.cost[table.start[3] :].reshape(size, size, size) / STEPS_PER_NAT
    costs[:, space] = table.cost[table.start[2] : table.start[3]].reshape(size, size)[space] / STEPS_PER_NAT
    random = np.append(np.full(space, (1 - RANDOM_SPACE) / space), RANDOM_SPACE)
    found = np.log((1 - ODD) * np.exp(-costs) / random + ODD)
    found[:, space, space] = 0
    return np.rint(found.ravel() * plainness.STEPS_PER_NAT).astype(np.int8)


if __name__ == "__main__":
    by_alphabet: dict[str, list[str]] = {}
    for code, language in languages().items():
        by_alphabet.setdefault(language.letters, []).append(code)
    tables = {" ".join(codes): np.column_stack([gains(code) for code in codes]) for codes in by_alphabet.values()}
    np.savez(plainness.TABLES, **tables)
