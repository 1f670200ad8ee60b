import re

import numpy as np
import pytest

import uncipher
from tests.samples import LETTER
from uncipher.search.substitution.cycles import affinities, disorder

PLAIN = re.sub("[^a-z]", "", LETTER.lower())[:500]


def enciphered(jumps, uses=2.4):
    """Each letter goes round its symbols, but for random jumps. Returns the text and each symbol's letter."""
    random, turn, symbols = np.random.default_rng(0), dict.fromkeys(PLAIN, 0), []
    for letter in PLAIN:
        size = max(round(PLAIN.count(letter) / uses), 1)
        turn[letter] = (random.integers(size) if random.random() < jumps else turn[letter] + 1) % size
        symbols.append(100 * ord(letter) + turn[letter])
    distinct, text = np.unique(symbols, return_inverse=True)
    return text, distinct // 100


@pytest.mark.parametrize(("jumps", "least", "most"), [(0, 0, 0.15), (0.3, 0.3, 0.8), (1, 0.8, 1.25)])
def test_disorder_follows_the_jumps(jumps, least, most):
    assert least < disorder(enciphered(jumps)[0]) < most


def test_the_closest_symbols_are_homophones():
    text, letters = enciphered(0.1, uses=4)
    close = affinities(text, len(letters)) > 0.6
    assert close.sum() > len(letters) / 2
    assert (letters[:, None] == letters)[close].mean() > 0.85


def test_cycles_give_away_a_cipher_with_a_symbol_for_every_two_or_three_letters():
    text, letters = enciphered(0.1)
    assert len(letters) > 0.4 * len(text)
    solution = uncipher.solve(" ".join(map(str, text)), cipher="homophonic", lang="en", time_limit=60)
    assert uncipher.score(solution.plaintext, PLAIN).ser < 0.05
    assert solution.verdict != "unsolved"
