import numpy as np
import pytest

import uncipher
from tests.samples import HARBOUR, LETTER, MIXED, SENTENCE, bare, spaced, substitute
from uncipher import InputError, encipher
from uncipher.attacks.tableau_problem import TableauProblem
from uncipher.solver import crib_dragging

SHORT = substitute("pack my box", MIXED).upper()  # NQJL BD MXA


@pytest.mark.parametrize(
    "cribs",
    [
        ["NQJL=PACK", "BD MXA=my box"],
        ["N=p", "q=A", "JLBDMXA=ckmybox"],
        {"NQJLBDMXA": "Pack my box"},
        "packmybox",
        ["ck my box@3", "pa@1"],
        ["pack my", "my box"],
    ],
)
def test_every_form_settles_what_the_text_cannot(cribs):
    assert uncipher.solve(SHORT, cipher="simple", cribs=cribs).plaintext == "PACK MY BOX"


def test_a_locked_symbol_is_kept_even_if_it_is_wrong():
    solution = uncipher.solve(substitute(SENTENCE, MIXED), cipher="simple", cribs=["T=z"], lang="en")
    assert (solution.key.table["t"], solution.confidence["t"] > 0) == ("z", True)
    assert all(other.key.table["t"] == "z" for other in solution.alternatives)


def test_dashes_equals_signs_and_numbers_as_symbols():
    signs = substitute(bare(SENTENCE), "-mjz=gfkpwlsboxncry@vhiadu")
    table = uncipher.solve(signs, cribs=["-=a", "==e", "@=t"]).key.table
    assert [table[sign] for sign in "-=@"] == ["a", "e", "t"]
    assert uncipher.solve("01 20 3 44", cribs=["1 20 3=qui", "44=z"]).plaintext == "quiz"


@pytest.mark.parametrize(("cipher", "key"), [("vigenere", "qzjxvkwpfm"), ("simple", MIXED)])
def test_a_phrase_somewhere_solves_what_is_too_short_without_it(cipher, key):
    plain = "sendthequartzjewelstobaku"
    ciphertext = encipher(plain, cipher, key).ciphertext
    assert uncipher.solve(ciphertext, cipher=cipher, lang="en", time_limit=1).plaintext != plain
    assert uncipher.solve(ciphertext, cipher=cipher, lang="en", cribs="quartz jewels").plaintext[4:21] == plain[4:21]


@pytest.mark.parametrize(
    ("cribs", "cipher", "cause"),
    [
        (["N=a", "N=b"], "auto", "the cribs 'N=a' and 'N=b' contradict each other"),
        (["N=a", "Q=a"], "simple", "'N=a' and 'Q=a' contradict each other: 2 symbols would be 'a'"),
        (["N=a", "N=the"], "homophonic", "two meanings"),
        (["NQJL=that"], "simple", "the crib 'NQJL=that' contradicts the cipher"),
        (["NQ=aa"], "shift", "no shift key fits"),
        (["Z=a"], "auto", "'z', which isn't a symbol"),
        (["NQJ=ab"], "auto", "3 symbols for 2 letters"),
        (["box@9"], "auto", "symbols 1 to 9"),
        (["letter"], "simple", "fits nowhere"),
        (["=a"], "auto", "no symbol before"),
        (["N=λ"], "simple", "isn't in the alphabet"),
    ],
)
def test_cribs_that_cannot_hold_are_named(cribs, cipher, cause):
    with pytest.raises(InputError, match=cause):
        uncipher.solve(SHORT, cribs=cribs, cipher=cipher)


def test_phrases_that_no_key_can_be_found_for_end_with_the_time():
    text = uncipher.encipher(SENTENCE, "quagmire", seed=1).ciphertext
    with pytest.raises(uncipher.InputError, match="no key was found"):
        uncipher.solve(text, cipher="quagmire", lang="en", cribs=["thbiolcl", "clerk"], time_limit=1e-6)


def test_a_phrase_is_not_tried_at_every_place_of_a_family_that_cannot_fit(monkeypatch):
    tried, allowed = [], TableauProblem.allowed
    monkeypatch.setattr(TableauProblem, "allowed", lambda *arguments: tried.append(1) or allowed(*arguments))
    plain = f"{HARBOUR} {LETTER}"
    solution = uncipher.solve(encipher(plain, "simple", seed=0).ciphertext, cribs=" ".join(spaced(LETTER).split()[-4:]))
    assert solution.plaintext == plain
    assert len(tried) < 200 < len(plain) / 4


def test_a_place_that_leaves_the_next_phrase_none_is_only_dropped(monkeypatch):
    monkeypatch.setattr(
        crib_dragging, "_matches", lambda _, places, letters: np.zeros(len(places) - len(letters) + 1, int)
    )
    plain = "aegis of quiet rivers that run slowly down to the sea past the sleeping fox"  # "qu" also fits "ae"
    cipher = encipher(plain, "shift", "3").ciphertext
    assert uncipher.solve(cipher, cipher="shift", lang="en", cribs=["qu", "ox"], time_limit=60).plaintext == plain
