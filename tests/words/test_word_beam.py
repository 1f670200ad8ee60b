import io
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncipher.core.parallel import Threads
from uncipher.lm.ngrams import END, START, token_costs
from uncipher.lm.stream import read_tokens
from uncipher.words.search.word_beam import WordBeam
from uncipher.words.sides import CipherSide, PlainSide

CORPUS = "a b c a\nb a d\ne a b c\na a b\nd e a b c d\nc b a e\n"


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from("1234"), min_size=1, max_size=7), min_size=1, max_size=5), st.booleans())
def test_a_beam_wide_enough_for_every_key_finds_the_best(lines, second_stage):
    with Threads(1) as executor:
        plain = PlainSide.of_corpus(read_tokens(io.StringIO(CORPUS), "corpus"), True, executor)
        cipher = CipherSide(
            read_tokens(io.StringIO("\n".join(map(" ".join, lines))), "cipher"), 1, False, True, executor
        )
    model, code = plain.model(), cipher.code({}, plain.numbers, False)

    def cost(key):
        sentences = ([START, *(key[cipher.names.index(group)] for group in line), END] for line in lines)
        return sum(token_costs(model, np.array(sentence))[1:].sum() for sentence in sentences)

    search, key = WordBeam(code, cipher.grams, model, width=120), code.locks
    for top in (2, 4) if second_stage else (4,):
        key = search.stage(key, top, lambda _: None)
    best = min(cost((0, 1, 2, *words)) for words in permutations(range(3, 8), len(key) - 3))
    assert cost(key) == pytest.approx(best, abs=1e-3)
