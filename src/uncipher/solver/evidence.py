"""The one scale of evidence, on which a candidate must explain the whole input, with the parts that it skips.

An attack measures a key against its own reading taken as noise: symbols drawn independently. Readings differ in what
they call a symbol, so each is also costed as a model of the whole input: its symbols as noise, what stands between
them, their case, and any clear text as language. A reading that is a worse model than the best pays the difference. So
a letter whose numbers are left unread can't pass for plain, and capitals can't be made symbols for nothing.
"""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from uncipher.ciphers.registry import FAMILIES
from uncipher.lm.model import load_model
from uncipher.lm.score.full_score import full_model, plaintext_costs
from uncipher.search.substitution.channel import chance_cost
from uncipher.text.ciphertext import Ciphertext
from uncipher.text.reading import Source

_SAMPLE = 5000  # characters from which the cost of a longer text is scaled
_CHARACTER = math.log(95)  # nats for a character of a symbol's name, or of a gap that is unlike punctuation
_PUNCTUATION = 1.5  # nats for a character of ordinary punctuation
_LETTER = 3.3  # the most nats that a character of clear text costs


def evidence(family: str, gain: float, key_cost: float) -> float:
    """`gain` is by how many nats the plaintext and the choice of its symbols cost less than those symbols as noise."""
    return float(gain - key_cost - FAMILIES[family].cost)


def noise_cost(source: Source, format: str, whole: bool) -> float:
    """The nats that the input costs if its symbols in this format are noise. It is estimated, unless `whole`."""
    ciphertext, scale = source.sample(format, len(source.text) if whole else _SAMPLE)
    names = _CHARACTER * sum(map(len, ciphertext.symbols)) - math.lgamma(len(ciphertext.symbols) + 1)
    symbols = chance_cost(ciphertext.counts) if ciphertext.symbols else 0.0
    novel = ciphertext.novel_length / max(len(ciphertext), 1)
    return max(names, 0) + scale * novel * (symbols + _layout_cost(ciphertext)) + _clear_cost(source)


def _layout_cost(ciphertext: Ciphertext) -> float:
    """The cost of each gap between symbols, and of whether a capital follows it. A gap costs less once seen."""
    pieces, edges = ciphertext.pieces.tolist(), [-1, *ciphertext.slots.tolist(), len(ciphertext.pieces)]
    gaps = ["".join(pieces[start + 1 : end]) for start, end in pairwise(edges)]
    counts = Counter(gaps)
    capitals = Counter(gap for gap, capital in zip(gaps, ciphertext.capitals, strict=False) if capital)
    cost = math.lgamma(len(gaps) + 1)
    for gap, count in counts.items():  # a Dirichlet process, whose base measure spells the gap out
        spelling = 0.7 + sum(_PUNCTUATION if c in " \n.,;:!?'\"-" else _CHARACTER for c in gap)
        cost += spelling - math.lgamma(count)
        if len(capitals) > 0 and ciphertext.capitals.mean() < 1:
            cost += math.lgamma(count + 2) - math.lgamma(capitals[gap] + 1) - math.lgamma(count - capitals[gap] + 1)
    return cost


def _clear_cost(source: Source) -> float:
    """The cost as language of the clear words that a source sets aside, and of saying where they are."""
    if source.division is None:
        return 0.0
    model = load_model(source.division.lang)
    space, text = model.alphabet.space, " ".join(span.text for span in source.division.clear)
    codes = np.pad(model.alphabet.encode(text).clip(max=space), 1, constant_values=space)
    as_language = plaintext_costs(full_model(model, "spaced"), codes, np.arange(space + 1)[None])[0]
    others = sum(_CHARACTER if c.isdigit() else 2 * _PUNCTUATION for c in text if not (c.isalpha() or c.isspace()))
    return min(float(as_language), _LETTER * len(codes)) + others + source.division.cost
