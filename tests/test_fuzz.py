"""Whatever a file or a user says, the result is an answer or an InputError.

Archives are changed inside and packed again, so that their checksums hide nothing. For a longer run that also checks
every index in the kernels: FUZZ=50 NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) pytest tests/test_fuzz.py
"""

import io
import json
import os
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uncipher
from tests import codes
from tests.samples import SENTENCE
from uncipher.ciphers.registry import FAMILIES, METHODS
from uncipher.gan.tensors import read_tensors, write_tensors
from uncipher.text.reading import FORMATS

fuzzed = settings(max_examples=40 * int(os.environ.get("FUZZ", 1)))
refused = suppress(uncipher.InputError)
QUICK = {"time_limit": 0.02, "threads": 1}
PIECES = [
    *"abcdeABC  0129.,;?/|-=@_'\"\n\r\t\f#<>éßİж☃\u0301\u200d\ufffc\ud800",
    "<CLEARTEXT LA et>",
    "#KEY: x\n",
    "007",
    "abc ",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
NUMBERS = st.sampled_from([0, -1, 1, 2, 3, 7, 40, 2**31, 10**30, 0.5, 1e308, float("nan")])
VALUES = st.one_of(
    NUMBERS, st.sampled_from([None, True, "", " ", "a", "ab", "\n", "words", [], {}, [1], ["a"], {"a": 1}])
)


def edited(data, text):
    for _ in range(data.draw(st.integers(1, 3))):
        start, new = (
            data.draw(st.integers(0, len(text))),
            data.draw(st.one_of(TEXT.map(lambda t: t[:3]), NUMBERS.map(str))),
        )
        text = text[:start] + new + text[start + data.draw(st.integers(0, 4)) :]
    return text


def changed(data, tree):
    """JSON data with one value replaced, or one member gone."""
    if not (tree and isinstance(tree, dict | list)) or data.draw(st.integers(0, 9)) == 5:
        return data.draw(VALUES)
    tree, place = tree.copy(), data.draw(st.sampled_from(list(tree) if isinstance(tree, dict) else range(len(tree))))
    tree[place] = changed(data, tree[place])
    if data.draw(st.integers(0, 9)) == 5:
        del tree[place]
    return tree


def repacked(data, content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from(list(members)))
    if name.endswith(".zip"):
        members[name] = repacked(data, members[name])
    elif name.endswith(".json"):
        members[name] = json.dumps(changed(data, json.loads(members[name]))).encode()
    else:
        start, new = data.draw(st.integers(0, len(members[name]))), data.draw(st.binary(min_size=1, max_size=4))
        members[name] = members[name][:start] + new + members[name][start + len(new) :]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """Writes a file under a new name, since an opened model is remembered by its name."""
    folder = tmp_path_factory.mktemp("fuzz")

    def write(content):
        path = folder / str(len(list(folder.iterdir())))
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="surrogatepass"))
        return path

    return write


def use(model):
    for cipher in ("simple", "homophonic", "vigenere"):
        with refused:
            assert uncipher.solve("abc dea bead's cab", model=model, cipher=cipher, **QUICK).to_dict()["plaintext"]
    with refused:
        assert uncipher.analyze("abcab", model=model).length == 5


@fuzzed
@given(TEXT, st.sampled_from([None, None, *FORMATS]), st.sampled_from(["auto", "auto", *FAMILIES]), st.data())
def test_ciphertext(text, format, cipher, data):
    with refused:
        assert json.dumps(uncipher.analyze(text, format=format).to_dict())
    with refused:
        method = data.draw(st.sampled_from([name for name in METHODS if name != "ilp"]))
        solution = uncipher.solve(text, cipher=cipher, lang="en", format=format, method=method, **QUICK)
        assert json.dumps(solution.to_dict())
        aligned = solution.aligned()
        assert aligned._repr_html_()
        assert len(aligned.to_dict()["confidence"]) == len(aligned)
        assert sum(aligned.edited({0: "x"}).likely_letters(len(aligned) - 1).values()) <= 1.0001


@fuzzed
@given(st.sampled_from(list(FAMILIES)), st.data())
def test_cribs(cipher, data):
    text = uncipher.encipher(SENTENCE, cipher, seed=1).ciphertext
    good = st.sampled_from(["the old@1", "clerk", f"{text[:3]}=the", f"{text.split()[0]}=_", f"{text[0]}=", "about@68"])
    cribs = [edited(data, crib) if data.draw(st.booleans()) else crib for crib in data.draw(st.lists(good, max_size=3))]
    with refused:
        assert uncipher.solve(text, cipher=cipher, lang="en", cribs=cribs, **QUICK).plaintext is not None


KEYS = [uncipher.encipher(SENTENCE, cipher, seed=1).key for cipher in FAMILIES] + [
    uncipher.Key("periodic", tables=[{"a": "b"}, {"c": "d"}], unit=unit, symbols=symbols)
    for unit, symbols in (("words", "spaces"), ("characters", "letters"))
]


@fuzzed
@given(st.sampled_from(KEYS), st.data())
def test_keys(fresh, key, data):
    for make in (
        lambda: uncipher.load_key(fresh(edited(data, key.to_toml()))),
        lambda: uncipher.Key(
            **key.to_dict()
            | {(name := data.draw(st.sampled_from(list(key.to_dict())))): changed(data, key.to_dict()[name])}
        ),
    ):
        with refused:
            assert str(opened := make())
            for action in (uncipher.apply, lambda key, text: uncipher.encipher(text, key=key)):
                with refused:
                    assert action(opened, "a c 1 2 3, Abc.\nxyz") is not None
            assert uncipher.align("a c 1 2 3, Abc.\nxyz", opened).likely_letters(0) is not None


@pytest.fixture(scope="module")
def arpa(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("arpa")
    (folder / "corpus").write_text("abc dea bead cab\n" * 3)
    small = uncipher.train_model(folder / "corpus", folder / "model", unit="spaced", order=3)
    uncipher.export_arpa(small, folder / "arpa")
    return (folder / "arpa").read_text()


@fuzzed
@given(st.data())
def test_arpa(fresh, arpa, data):
    with refused:
        use(uncipher.import_arpa(fresh(edited(data, arpa)), fresh("")))


@fuzzed
@given(st.data())
def test_models(fresh, tiny_model, data):
    with refused:
        use(model := uncipher.load_model(fresh(repacked(data, tiny_model.content()))))
        assert json.dumps(model.info())
        for unit in model.units:
            assert np.isfinite(model.score(["a", "bad"], unit))


@pytest.fixture(scope="module")
def translator(fresh):
    texts = (io.StringIO(codes.text(lines)) for lines in (codes.foreign(codes.HIDDEN[:200]), codes.PLAIN[:200]))
    uncipher.learn_translator(*texts, path := fresh(""), rounds=1)
    return path.read_bytes()


@fuzzed
@given(st.data())
def test_translators(fresh, translator, data):
    with refused:
        opened = uncipher.load_translator(fresh(repacked(data, translator)))
        assert opened.translate(codes.text(codes.foreign(codes.HIDDEN[:3]))) is not None
        assert list(opened.dictionary_lines()) is not None


@pytest.fixture(scope="module")
def gan(fresh):
    texts = (io.StringIO(text) for text in (codes.scrambled(codes.prose(300, 2), 2), codes.prose(600, 1)))
    uncipher.train_gan(*texts, path := fresh(""), settings={"steps": 2, "attempts": 1, "width": 2})
    return read_tensors(path)


@fuzzed
@given(st.data())
def test_gan_models(fresh, gan, data):
    arrays, header = gan
    if name := data.draw(st.sampled_from([None, None, None, "readings", "counts", "history"])):
        arrays = arrays | {
            name: data.draw(st.sampled_from([np.ravel, np.transpose, np.diff, np.negative]))(arrays[name])
        }
    write_tensors(path := fresh(""), arrays, header if name else changed(data, header))
    with refused:
        assert json.dumps((model := uncipher.load_gan(path)).to_dict())
        assert model.apply(SENTENCE) is not None
