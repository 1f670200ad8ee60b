import signal

import pytest

from uncipher.core import budget, setup
from uncipher.core.budget import Budget


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(budget.time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(budget, "setup_clock", setup._SetupClock())
    return now


def test_setting_up_is_not_charged(clock):
    time = Budget(2)
    with budget.setup_clock.counting(), budget.setup_clock.counting():
        clock[0] += 100
    clock[0] += 1
    assert (time.elapsed, time.spent) == (1, False)
    clock[0] += 1
    assert time.spent
    assert time.cut_short


def test_a_part_ends_early_and_stops_alone(clock):
    whole = Budget(8)
    early, stopped = whole.part(reserve=0.5), whole.part()
    stopped.stop()
    clock[0] = 7.6
    assert (early.spent, stopped.spent, whole.spent) == (True, True, False)


def test_the_first_ctrl_c_stops_the_search_and_the_second_the_program():
    time = Budget()
    with time.stopped_by_ctrl_c():
        signal.raise_signal(signal.SIGINT)
        assert time.part().spent
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
