import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncipher
from uncipher import InputError
from uncipher.lm.io.pack import pack, unpack
from uncipher.text.languages import languages


def test_packing_keeps_every_array(small_model):
    model, info = small_model.ngrams("words"), small_model.units["words"]
    planes = dict(pack(model, info.step))
    for before, after in zip(model, unpack(lambda name, _: planes[name], info.ngrams, info.step), strict=True):
        assert np.allclose(before, after, atol=1e-4)


@given(st.data())
def test_no_unsound_index_gets_past_unpacking(small_model, data):
    info = small_model.units["spaced"]
    planes = dict(pack(small_model.ngrams("spaced"), info.step))
    name = data.draw(st.sampled_from([name for name in planes if name.endswith(("rank", "fanout"))]))
    plane = bytearray(planes[name][0])
    plane[data.draw(st.integers(0, len(plane) - 1))] = data.draw(st.integers(0, 255))
    planes[name] = [bytes(plane)]
    try:
        model = unpack(lambda name, _: planes[name], info.ngrams, info.step)
    except ValueError:
        return
    assert (model.suffix[1:] < np.arange(1, len(model.suffix))).all()
    assert (np.diff(model.first_child) >= 0).all()
    assert model.first_child[-1] == len(model.token)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:2000] + b"x" * 50 + data[2050:], "damaged"),
        (lambda data: b"hello", "isn't an uncipher model"),
        (lambda data: b"\n\\data\\\nngram 1=3", "model import"),
    ],
)
def test_bad_model_files_are_named(small_model, tmp_path, change, cause):
    (tmp_path / "m").write_bytes(change(small_model.path.read_bytes()))
    with pytest.raises(InputError, match=cause):
        uncipher.solve("qwertyuiopqwerty", model=tmp_path / "m")


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("uncipher-model.json", json.dumps({"format": 2}))
    with pytest.raises(InputError, match="upgrade"):
        uncipher.load_model(tmp_path / "m")


def test_the_bundled_models_cover_every_language_within_64_mb():
    models = uncipher.list_models()
    assert {model.lang for model in models} == set(languages())
    assert sum(model.info()["bytes"] for model in models) <= 64e6
    for model in models:
        expected = languages()[model.lang].alphabet(accents=model.name.endswith("-accents")).letters
        assert model.alphabet.letters == (expected.replace("n", "nñ") if model.name == "es-tilde" else expected)
        assert "CC BY-SA 4.0" in model.credit
