import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import uncipher
from tests.samples import HARBOUR, LETTER, MIXED, SENTENCE, bare, substitute, wrong
from uncipher import encipher
from uncipher.solver.candidate import is_promising
from uncipher.study.hints import statistics_hint
from uncipher.text.alphabet import LATIN
from uncipher.text.reading import Source


@pytest.mark.parametrize(
    ("length", "evidence", "promising"),
    [(100, 30, False), (100, 40, True), (75_000, 300, False), (75_000, 6500, True)],  # the last is Copiale, half read
)
def test_a_partly_right_key_shows_promise_at_any_length(length, evidence, promising):
    assert is_promising(SimpleNamespace(confirmed=False, length=length, evidence=evidence)) == promising


def solve(text, **options):
    return uncipher.solve(text, **{"time_limit": 120, **options})


def wrong_offsets(solution, plain):
    return {at for at, (given, true) in enumerate(zip(solution.plaintext, plain, strict=True)) if given != true}


def test_solved_means_that_only_a_few_letters_are_doubtful_and_no_other_is_wrong():
    words, verdicts = f"{HARBOUR} {LETTER}".split(), []
    for start in range(0, 300, 6):
        plain = " ".join(words[start : start + 14 + start % 7 * 2])
        solution = solve(substitute(plain, MIXED), cipher="simple", lang="en")
        verdicts.append(solution.verdict)
        if solution.verdict == "solved":
            assert wrong_offsets(solution, plain) <= set(solution.doubtful)
            assert len(solution.doubtful) <= 0.05 * len(bare(plain))
            assert solution.probability >= solution.certainty >= 0.96
    assert verdicts.count("solved") >= 0.85 * len(verdicts)
    assert "unsolved" not in verdicts


def test_a_rare_letter_that_another_word_would_explain_is_marked():
    plain = "the second day of his journey brought him to a box"
    solution = solve(substitute(plain, MIXED))
    assert solution.verdict != "solved" or wrong_offsets(solution, plain) <= set(solution.doubtful)
    assert len(plain) - 1 in solution.doubtful


OLD = (
    "Right trustie and welbeloued wee greete yow well and doe lett yow wytt that the kynges maiestie hath commaunded "
    "vs to wryte vnto yow that ye shal not fayle to kepe the sayd castell tyll ye here furder of hys hyghnes plesur "
    "and that ye suffre noo maner of persone to cum nygh hyt"
)


@pytest.mark.parametrize(
    ("plain", "cipher", "key"),
    [(OLD, "simple", MIXED), (OLD, "vigenere", "cat"), ("one two six zero four nine seven", "vigenere", "gem")],
)
def test_a_right_reading_of_odd_text_is_not_unsolved(plain, cipher, key):
    solution = solve(encipher(plain, cipher, key, word_breaks=False).ciphertext, cipher=cipher, lang="en")
    assert wrong(solution.plaintext, plain) <= 0.1 * len(plain)
    assert solution.verdict != "unsolved"
    assert solution.probability > 0.5


def test_spanish_keeps_its_tilde_without_its_accents():
    plain = "EL NIÑO SALIO DE CASA POR LA MAÑANA PARA COMPRAR PAN Y LECHE EN LA TIENDA DEL PUEBLO."
    ciphertext = encipher(plain, "simple", alphabet="abcdefghijklmnñopqrstuvwxyz", seed=4).ciphertext
    assert solve(ciphertext).plaintext == plain


@pytest.mark.parametrize("spaces", ["", " "])
def test_enciphered_punctuation_comes_back_as_punctuation(spaces):
    plain = LETTER[:520].lower().replace(" ", spaces).strip()
    ciphertext = encipher(plain, "simple", alphabet=LATIN + ",.-", seed=0).ciphertext
    assert solve(ciphertext).plaintext == plain


@pytest.mark.parametrize(("plain", "key"), [("Attack at dawn. ", "3"), (f"{SENTENCE} ", MIXED)])
def test_a_repeated_sentence_is_no_harder_than_one_copy(plain, key):
    ciphertext = encipher(plain, "shift" if key == "3" else "simple", key).ciphertext
    once, often = solve(ciphertext), solve(ciphertext * 20)
    assert often.plaintext == once.plaintext * 20 == plain * 20
    assert often.score == pytest.approx(once.score, abs=2)


@pytest.mark.parametrize(
    ("cipher", "key", "copies"),
    [
        ("vigenere", "lantern", 1),
        ("porta", "lantern", 1),
        ("quagmire", "spring,cat", 1),
        ("periodic", "lighthouse,wolfram", 1),
        ("vigenere", "cat", 4),
    ],
)
@pytest.mark.parametrize("added", ["", "qq"])
def test_a_periodic_key_is_followed_past_a_slip(cipher, key, copies, added):
    words = f"{HARBOUR} {LETTER}".split()
    plain = bare("".join("".join(np.roll(words, 7 * copy)[:: -1 if copy % 2 else 1]) for copy in range(copies)))
    ciphertext, at = encipher(plain, cipher, key).ciphertext, len(plain) * 4 // 5
    ciphertext = ciphertext[:at] + added + ciphertext[at + 1 :]
    solution = solve(ciphertext, cipher=cipher, lang="en")
    assert wrong(solution.plaintext[: at - 5] + solution.plaintext[-200:], plain[: at - 5] + plain[-200:]) <= 3
    assert len(solution.key.slips) == 1
    assert uncipher.apply(str(solution.key), ciphertext) == solution.plaintext


@pytest.mark.parametrize(
    ("text", "stopped", "true", "untrue"),
    [
        ("".join(np.random.default_rng(0).choice(["a", "b"], 300)), False, "too few to be letters", "random"),
        (" ".join(map(str, np.random.default_rng(0).integers(90, size=400))), False, "a crib", "time limit"),
        (" ".join(map(str, np.random.default_rng(0).integers(90, size=400))), True, "time limit", "random"),
    ],
    ids=range(3),
)
def test_notes_are_true(text, stopped, true, untrue):
    note = statistics_hint(next(Source(text).readings())[0], [uncipher.load_model("en")], stopped)
    assert true in note
    assert untrue not in note


def test_the_command_says_unsolved_before_it_shows_a_guess(tmp_path):
    (tmp_path / "noise").write_text("".join(np.random.default_rng(0).choice(list(LATIN), 200)))
    command = [sys.executable, "-m", "uncipher", "solve", tmp_path / "noise", "--cipher", "shift", "--lang", "en"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout.splitlines()
    starts = [line.partition(":")[0] for line in lines]
    assert starts.index("unsolved") < next(number for number, line in enumerate(lines) if len(line) == 200)


def test_the_verdict_line_has_the_probability_and_the_doubtful_letters(command):
    _, _, notes = command("solve", "--text", substitute(SENTENCE, MIXED))
    assert re.match(r"solved: simple, English, .* s; 9\d\.\d% likely to be right, .* doubtful letters?\n", notes)
