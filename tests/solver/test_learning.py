import threading

import pytest

import uncipher
from tests.samples import HARBOUR, LETTER, MIXED, bare, substitute, wrong
from uncipher.search.learning import em, gibbs

METHODS = ["em", "bayes"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("plain", "order"), [(HARBOUR, 2), (HARBOUR, None), (bare(LETTER), None)])
def test_a_simple_cipher(method, plain, order):
    solution = uncipher.solve(substitute(plain, MIXED), method=method, order=order, lang="en", time_limit=60)
    assert (solution.cipher, solution.settings["method"]) == ("simple", method)
    assert wrong(solution.plaintext, plain) < 0.05 * len(bare(plain))


@pytest.mark.parametrize("method", METHODS)
def test_a_homophonic_cipher(method):
    cipher, _ = uncipher.encipher(HARBOUR + LETTER, "homophonic", symbols=40, seed=1)
    solution = uncipher.solve(cipher, cipher="homophonic", method=method, lang="en", time_limit=60)
    assert wrong(solution.plaintext, HARBOUR + LETTER) < 0.05 * len(bare(HARBOUR + LETTER))


@pytest.mark.parametrize("method", METHODS)
def test_a_crib_is_kept(method):
    solution = uncipher.solve(
        substitute(HARBOUR, MIXED), cipher="simple", method=method, cribs=["Q=Z"], lang="en", time_limit=3
    )
    assert solution.key.table["q"] == "z"
    assert len(set(solution.key.table.values())) == len(solution.key.table)


@pytest.mark.parametrize(("method", "module", "kernel"), [("em", em, "_forward"), ("bayes", gibbs, "_make_moves")])
def test_no_more_work_starts_once_the_search_must_stop(method, module, kernel, monkeypatch):
    calls, stop, real = [], threading.Event(), getattr(module, kernel)

    def stopping(*arguments):
        calls.append(kernel)
        stop.set()
        return real(*arguments)

    monkeypatch.setattr(module, kernel, stopping)
    cipher, _ = uncipher.encipher((HARBOUR + LETTER) * 4, "homophonic", symbols=150, seed=1)
    solution = uncipher.solve(cipher, cipher="homophonic", method=method, lang="en", threads=1, stop=stop)
    assert (len(calls), solution.stopped) == (1, "interrupt")


def test_options_of_beam_search_are_refused():
    with pytest.raises(uncipher.InputError, match="option of beam search"):
        uncipher.solve("abc", method="em", beam=5)
