import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from tests.samples import HARBOUR


def test_the_figures_of_a_small_text_are_exact():
    analysis = uncipher.analyze("xyzab xyzcd xyzef")
    assert (analysis.length, list(analysis.counts.items())[:4]) == (15, [("X", 3), ("Y", 3), ("Z", 3), ("A", 1)])
    assert analysis.coincidence == analysis.periods[0] == pytest.approx(9 / 105)
    assert analysis.repeats == [(["X", "Y", "Z"], 3, [0, 5, 10], 5)]
    assert next(iter(analysis.language)) == "e"
    assert analysis.language_coincidence == pytest.approx(0.066, abs=0.003)


@pytest.mark.parametrize(("key", "period"), [("a", None), ("go", 2), ("lantern", 7), ("thunderclap", 11)])
def test_the_period_stands_out(key, period):
    assert uncipher.analyze(uncipher.encipher(HARBOUR, "vigenere", key).ciphertext).period == period


@given(st.text("ABC", min_size=2, max_size=60).filter(lambda text: len(set(text)) > 1))
def test_each_repeat_is_whole_and_has_all_its_places(text):
    analysis = uncipher.analyze(text, format="letters")
    for repeat in analysis.repeats:
        size = len(repeat.symbols)
        starts = [i for i in range(len(text)) if text.startswith("".join(repeat.symbols), i)]
        assert (repeat.times, repeat.positions) == (len(starts), starts[:50])
        assert len({f"^{text}"[i] for i in starts}) > 1 < len({f"{text}$"[i + size] for i in starts})
    for period, index in enumerate(analysis.periods, 1):
        columns = [text[i::period] for i in range(period)]
        same = sum(n * (n - 1) for column in columns for n in Counter(column).values())
        assert index == pytest.approx(same / sum(len(column) * (len(column) - 1) for column in columns))


def test_the_command_prints_and_draws(command):
    Path("cipher.txt").write_text(uncipher.encipher(HARBOUR, "vigenere", "lantern").ciphertext)
    status, out, _ = command("analyze", "cipher.txt", "--lang", "de")
    assert status == 0
    assert "beside German" in out
    assert next(line for line in out.splitlines() if "stands out" in line).startswith(" 7 0.07")
    assert json.loads(command("analyze", "cipher.txt", "--json")[1])["period"] == 7
    Path("cipher.txt").write_text("$a$ \\b{ $a$ ☃ $a$ \\b{ ☃ $a$ " * 9)
    assert command("analyze", "cipher.txt", "--plot", "charts.svg")[:2] == (0, "")
    assert "<svg" in Path("charts.svg").read_text()
    assert "must end in .png" in command("analyze", "cipher.txt", "--plot", "charts.doc")[2]
