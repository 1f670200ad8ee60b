"""Files as each format version wrote them. They must open whole in every later release, so never write them again."""

import logging
import shutil
from pathlib import Path

import pytest

import uncipher

STORED = Path(__file__).with_name("stored")


def test_a_model():
    assert uncipher.load_model(STORED / "1.model").score(["the", "money"], "words") == pytest.approx(-4.49255, abs=1e-4)


def test_keys():
    assert uncipher.apply(STORED / "1-letters.toml", "Abc def") == "Nbv bey"
    key = uncipher.load_key(STORED / "1-words.toml")
    assert uncipher.apply(key, "17 17 17\n17") == "at dawn at\nat\n"
    assert (key.counts, key.confidence) == ({"1:17": 2}, {"1:17": 0.5})


def test_a_translator():
    translator = uncipher.load_translator(STORED / "1.translator")
    assert (len(translator.entries.cost), translator.translate("цвю жв")) == (661, "kon lun")


def test_a_gan_model():
    model = uncipher.load_gan(STORED / "1.gan")
    assert (model.apply("Abc, abd"), len(model.history)) == ("The, the", 5)


def test_a_checkpoint_resumes(tmp_path, caplog):
    checkpoint = shutil.copy(STORED / "1-words.checkpoint", tmp_path)
    with caplog.at_level(logging.INFO, "uncipher"):
        solution = uncipher.solve_words(STORED / "1-code.txt.gz", STORED / "1-corpus.txt.gz", checkpoint=checkpoint)
    assert "resuming from the checkpoint, after stage 1" in caplog.text
    assert solution.plaintext.startswith("dan bash .\ndan man .\n")
