import json
import pickle
import signal
import threading

import numpy as np
import pytest

import uncipher
from tests.samples import HARBOUR, LETTER, MIXED, SENTENCE, bare, substitute, wrong
from uncipher import InputError, encipher, solve
from uncipher.attacks import beam
from uncipher.search.substitution.extension import EXTENSION_ORDERS

CRYPTOGRAM = substitute(SENTENCE, MIXED)
SHUFFLED = "".join(np.random.default_rng(0).permutation(list(bare(LETTER))))
NOISE = encipher(SHUFFLED, "homophonic", symbols=150, seed=0).ciphertext


@pytest.mark.parametrize(("cipher", "options"), [("homophonic", {"symbols": 90}), ("quagmire", {"form": "III"})])
def test_a_seed_gives_one_result_on_any_number_of_threads(cipher, options):
    ciphertext = encipher(HARBOUR[:480], cipher, seed=0, word_breaks=False, **options).ciphertext
    first, *others = (solve(ciphertext, seed=7, threads=threads, time_limit=300) for threads in (1, 2, 5))
    assert first.stopped is None
    assert others == [first, first]


def test_the_settings_repeat_the_run():
    first = solve(CRYPTOGRAM, seed=3, beam=50, cribs=["T=e"], top=2)
    settings = json.loads(json.dumps(first.to_dict(), allow_nan=False))["settings"]
    assert (settings["model"], settings["method"], settings["version"]) == ("en", "beam", uncipher.__version__)
    assert solve(CRYPTOGRAM, **settings["options"]) == first == pickle.loads(pickle.dumps(first))


def test_a_short_text_is_uncertain_with_its_alternatives_ranked():
    solution = solve(substitute("we had a dog", MIXED), top=20)
    scores = [one.score for one in (solution, *solution.alternatives)]
    assert solution.verdict == "uncertain"
    assert scores == sorted(scores, reverse=True)
    assert len({one.plaintext for one in (solution, *solution.alternatives)}) == 20


@pytest.mark.parametrize("extension", EXTENSION_ORDERS)
@pytest.mark.parametrize(("scoring", "order"), [("paper", 3), ("paper", 4), ("full", 6)])
def test_the_papers_beam_search(extension, scoring, order):
    plain = HARBOUR[:250]
    solution = solve(
        substitute(plain, MIXED),
        beam=3000 // (1 + 9 * (order > 5)),
        extension=extension,
        scoring=scoring,
        order=order,
        lang="en",
    )
    assert wrong(solution.plaintext, plain) <= 3


def test_homophonic_beam_search_keeps_to_its_limit():
    ciphertext = encipher(HARBOUR, "homophonic", symbols=34, seed=0).ciphertext
    assert wrong(solve(ciphertext, cipher="homophonic", method="beam").plaintext, HARBOUR) <= 2
    letters = list(solve(ciphertext, homophones=2, beam=100, lang="en").key.table.values())
    assert max(map(letters.count, letters)) == 2


def test_the_time_limit_gives_the_best_so_far():
    for cipher in ("auto", "homophonic"):
        solution = solve(NOISE, cipher=cipher, time_limit=1e-3)
        assert (solution.stopped, solution.verdict) == ("time limit", "unsolved")
        assert len(bare(solution.plaintext)) == len(bare(LETTER))


def test_ctrl_c_and_the_stop_event_give_the_best_so_far():
    stop, reports = threading.Event(), []
    assert solve(NOISE, time_limit=600, stop=stop, progress=lambda _: stop.set()).stopped == "interrupt"

    def interrupt(progress):
        reports.append(progress)
        if len(reports) == 1:
            signal.raise_signal(signal.SIGINT)

    solution = solve(NOISE, time_limit=600, progress=interrupt)
    assert solution.stopped == "interrupt"
    assert bare(solution.plaintext).startswith(reports[0].preview)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cipher": "enigma"}, "cipher must be one of auto, shift"),
        ({"lang": "xx"}, "language must be one of auto, cs"),
        ({"method": "guess"}, "method must be one of"),
        ({"method": "anneal", "cipher": "shift"}, "is for homophonic"),
        ({"method": "anneal", "beam": 5}, "option of beam search"),
        ({"time_limit": 0}, "above 0"),
        ({"time_limit": float("nan")}, "above 0"),
        ({"threads": 0}, "threads"),
        ({"seed": -1}, "seed"),
        ({"top": 0}, "top"),
        ({"beam": 10**9}, "beam"),
        ({"threshold": -1}, "threshold"),
        ({"format": "runes"}, "format"),
        ({"format": "numbers"}, "no symbols when read as numbers"),
        ({"model": "missing.model"}, "can't read the model"),
        ({"model": "de", "lang": "fr"}, "is for the language de"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        solve(CRYPTOGRAM, **options)


def test_a_family_that_cannot_fit_is_refused():
    with pytest.raises(InputError, match="distinct symbols, and a simple cipher has at most 26"):
        solve(NOISE, cipher="simple", time_limit=2)
    with pytest.raises(InputError, match="written in its alphabet"):
        solve(NOISE, cipher="vigenere")


def test_a_text_that_reads_badly_gets_the_full_threshold_in_its_second_beam(monkeypatch):
    thresholds, search = [], beam.beam_search
    monkeypatch.setattr(beam, "beam_search", lambda *given: thresholds.append(given[3].threshold) or search(*given))
    names = "zbigniew kowalczyk ngozi okonkwo bjorn lindqvist xochitl quispe dmitri vyazemsky fritz pfeiffer"
    uncipher.solve(uncipher.encipher(names, "simple", seed=0).ciphertext, cipher="simple", lang="en", word_breaks=True)
    assert thresholds[:2] == [beam.GUIDED_THRESHOLD, 1.5 * beam.THRESHOLD]
