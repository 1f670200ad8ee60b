"""What every family in the registry must do. A new family is tested here by its row alone."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uncipher
from tests.samples import HARBOUR, LETTER, SENTENCE, bare
from tests.solver.pinned import solved_with_effort
from uncipher import InputError, Key, apply, encipher
from uncipher.ciphers.apply import undo_all
from uncipher.ciphers.registry import FAMILIES, cipher_class
from uncipher.ciphers.stage import NO_LINK

STACKS = ["vigenere+base64", "shift+base64+base64", "simple+columnar", "playfair+columnar+base64"]
KINDS = [(name, form) for name in FAMILIES for form in cipher_class(name).forms or [None]]
KINDS += [(stack, None) for stack in STACKS]
SOLVABLE = [*FAMILIES, *STACKS[:2]]
# The nominal milliseconds in which a family is solved with no options, if that is more than the usual.
EFFORT, USUAL_EFFORT = {"homophonic": 150, "quagmire": 600, "periodic": 900}, 100
KEYWORDS = {"quagmire": "spring,castle", "playfair": "harbour"}  # under random ones these take seconds
PLAIN = bare(HARBOUR).replace("j", "i")


def message(cipher, text):
    """The letters of a plaintext, less any fillers that the family adds."""
    return bare(text).replace("x", "").replace("z", "") if "playfair" in cipher else bare(text)


@pytest.mark.parametrize(("cipher", "form"), KINDS)
@settings(max_examples=25)
@given(text=st.text("abcXYZq ,.'\n7", max_size=60), seed=st.integers(0, 99), word_breaks=st.booleans())
def test_apply_undoes_encipher(cipher, form, text, seed, word_breaks):
    text = f"Go {text}"
    ciphertext, key = encipher(text, cipher, form=form, seed=seed, word_breaks=word_breaks)
    assert message(cipher, apply(key, ciphertext)) == message(cipher, text)
    if word_breaks and cipher != "homophonic" and "playfair" not in cipher:
        assert apply(key, ciphertext) == text


@pytest.mark.parametrize(("cipher", "form"), KINDS)
def test_no_digit_is_lost(cipher, form):
    ciphertext, key = encipher("Account 4711 holds 20 pounds", cipher, form=form, seed=0)
    assert re.sub(r"\D", "", apply(key, ciphertext)) == "471120"


@pytest.mark.parametrize(("cipher", "form"), KINDS)
def test_a_key_comes_back_whole_from_its_file_its_json_and_its_printed_line(tmp_path, cipher, form):
    ciphertext, key = encipher(SENTENCE, cipher, form=form, seed=0)
    key.save(tmp_path / "key")
    assert uncipher.load_key(tmp_path / "key") == key == pickle.loads(pickle.dumps(key))
    assert Key(**json.loads(json.dumps(key.to_dict()))) == key
    assert encipher(SENTENCE, key=str(key)).key == encipher(SENTENCE, cipher, f"key: {key}").key == key
    assert apply(str(key), ciphertext) == apply(key, ciphertext)


@pytest.mark.parametrize("cipher", FAMILIES)
def test_a_field_of_another_family_is_refused(cipher):
    fields = encipher(SENTENCE, cipher, seed=0).key.to_dict()
    others = {name for family in FAMILIES for name in cipher_class(family).field_names()}
    for name in others - set(cipher_class(cipher).field_names()):
        with pytest.raises(InputError, match=f"no field '{name}'"):
            Key(**fields, **{name: 1})


@pytest.mark.parametrize(("cipher", "form"), KINDS)
def test_each_letter_says_where_it_came_from(cipher, form):
    ciphertext, key = encipher(SENTENCE, cipher, form=form, seed=0)
    for undone in undo_all(key.stages, ciphertext):
        entries, written = undone.deciphered.entries, undone.pieces[undone.ciphertext.slots] != ""
        assert len(entries) == len(undone.sources) == len(undone.ciphertext)
        assert entries.max(initial=NO_LINK) < len(undone.stage.entry_names(undone.ciphertext))
        assert (undone.sources[written] != NO_LINK).any(1).all()
    aligned = uncipher.align(ciphertext, key)
    assert "".join(map("".join, zip(aligned.gaps, [*aligned.letters, ""], strict=True))) == apply(key, ciphertext)
    assert uncipher.score(aligned.plaintext, aligned.plaintext, ciphertext, key).mer == 0
    position = next(at for at, letter in enumerate(aligned.letters) if at > 20 and letter.isalpha())
    assert all(not ciphertext[offset].isspace() for offset in aligned.sources[position])
    assert aligned.sources[position]


@pytest.mark.parametrize("cipher", SOLVABLE)
def test_it_is_solved_and_named_with_no_options_within_its_effort(cipher):
    plain = f"{HARBOUR} {LETTER}"
    ciphertext, key = encipher(plain, cipher, KEYWORDS.get(cipher), seed=1)
    solution, effort = solved_with_effort(ciphertext)
    assert (solution.cipher, solution.stages, solution.verdict) == (cipher, cipher.split("+"), "solved")
    assert uncipher.score(solution.plaintext, apply(key, ciphertext)).wrong_letters <= len(solution.doubtful) <= 20
    assert apply(solution.key, ciphertext) == apply(str(solution.key), ciphertext) == solution.plaintext
    assert solution.aligned().plaintext == solution.plaintext
    assert effort <= EFFORT.get(cipher, USUAL_EFFORT)


@pytest.mark.parametrize("cipher", [*FAMILIES, *STACKS])
def test_a_given_key_is_applied_and_judged(cipher):
    ciphertext, key = encipher(HARBOUR, cipher, seed=1)
    solution = uncipher.solve(ciphertext, key=str(key), lang="en")
    assert (solution.plaintext, solution.verdict) == (apply(key, ciphertext), "solved")


@pytest.mark.parametrize("cipher", SOLVABLE)
@pytest.mark.parametrize("crib", ["light house@AT", "the lighthouse"])
def test_cribs_are_honoured(cipher, crib):
    ciphertext, key = encipher(PLAIN, cipher, KEYWORDS.get(cipher), seed=3)
    truth = bare(apply(key, ciphertext))
    start = truth.index("lighthouse")
    solution = uncipher.solve(ciphertext, cipher=cipher, cribs=crib.replace("AT", str(start + 1)), time_limit=120)
    assert bare(solution.plaintext)[start : start + 10] == "lighthouse"
    assert uncipher.score(solution.plaintext, truth).ser < 0.05


@pytest.mark.parametrize("cipher", SOLVABLE)
def test_a_wrong_crib_is_honoured_or_refused_and_never_ignored(cipher):
    ciphertext = encipher(PLAIN[:120], cipher, seed=3).ciphertext
    try:
        solution = uncipher.solve(ciphertext, cipher=cipher, lang="en", cribs="o@1", time_limit=0.2)
    except InputError as error:
        assert re.search("crib", str(error))  # noqa: PT017
    else:
        assert bare(solution.plaintext)[0] == "o"


@pytest.mark.parametrize("cipher", SOLVABLE)
def test_noise_is_unsolved(cipher):
    noise = "".join(np.random.default_rng(0).permutation(list(PLAIN[:300])))
    solution = uncipher.solve(encipher(noise, cipher, seed=0).ciphertext, cipher=cipher, lang="en", time_limit=0.3)
    assert solution.verdict == "unsolved"


def test_the_manual_has_every_family_and_its_fields():
    rows = (Path(__file__).parent.parent / "docs" / "keys.md").read_text(encoding="utf-8")
    for name in FAMILIES:
        assert re.search(rf"\n\| (`\w+`, )*`{name}`", rows)
        assert all(f"`{field}`" in rows for field in cipher_class(name).field_names())


def test_the_solver_names_no_family():
    for path in (Path(uncipher.__file__).parent / "solver").glob("*.py"):
        assert not re.search(f'"({"|".join(FAMILIES)})"', path.read_text(encoding="utf-8")), path
