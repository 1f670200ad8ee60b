import gzip
import lzma

import numpy as np
import pytest

import uncipher
from tests.samples import HARBOUR, MIXED, spaced, substitute, wrong
from uncipher import InputError, train_model
from uncipher.text import corpus as reading


def test_compression_threads_and_line_ends_change_no_byte(corpus, tmp_path):
    data = corpus.read_bytes()
    (tmp_path / "a.gz").write_bytes(gzip.compress(data))
    (tmp_path / "a.xz").write_bytes(lzma.compress(data))
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b" \r\n"))
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "no-suffix").write_bytes(gzip.compress(data))
    (tmp_path / "folder" / ".hidden").write_bytes(b"\0")
    sources = [corpus, *(tmp_path / name for name in ("a.gz", "a.xz", "a.txt", "folder"))]
    assert len({train_model(one, tmp_path / "m", threads=i + 1).digest for i, one in enumerate(sources)}) == 1


def test_shards_change_no_byte(corpus, tmp_path, monkeypatch):
    whole = train_model(corpus, tmp_path / "m").digest
    monkeypatch.setattr(reading, "CHUNK", 250)
    assert train_model(corpus, tmp_path / "m").digest == whole


@pytest.mark.parametrize("size", [30_000, 60_000])
def test_the_file_fills_but_never_passes_its_size(corpus, tmp_path, size):
    words = np.random.default_rng(0).choice(corpus.read_text().split(), 20_000)
    (tmp_path / "c").write_text(" ".join(words))
    model = train_model(tmp_path / "c", tmp_path / "m", order=8, size=size)
    assert 0.85 * size < model.path.stat().st_size <= size


def test_orders_and_units(corpus, tmp_path):
    units = train_model(corpus, tmp_path / "m", order=8, word_order=5).info()["units"]
    assert {name: unit["order"] for name, unit in units.items()} == {"letters": 8, "spaced": 8, "words": 5, "tokens": 3}
    assert train_model(corpus, tmp_path / "m", unit="words", order=2).info()["units"]["words"]["order"] == 2


@pytest.mark.parametrize(
    "letters", ["აბგდევზთიკლმნოპჟრსტუფქღყშჩ", "".join(map(chr, range(0x4E00, 0x4E1A))), "ाबचदेफगहिजकलमनोपखरसतुवषछयझ"]
)
@pytest.mark.parametrize("spaces", [" ", ""])
def test_a_tiny_corpus_in_a_new_script_gives_a_working_model(corpus, tmp_path, letters, spaces):
    (tmp_path / "c").write_text(substitute(spaced(corpus.read_text()), letters).replace(" ", spaces), encoding="utf-8")
    plain = spaced(HARBOUR[:300]).replace(" ", spaces)
    solution = uncipher.solve(substitute(plain, MIXED), model=train_model(tmp_path / "c", tmp_path / "m").path)
    assert solution.plaintext == substitute(plain, letters)
    own_script = substitute(plain, letters[7:] + letters[:7])
    assert uncipher.solve(own_script, model=tmp_path / "m").plaintext == substitute(plain, letters)


def test_an_alphabet_wider_than_the_vector_unit_anneals(corpus, tmp_path):
    letters = "".join(map(chr, range(0x4E00, 0x4E00 + 52)))
    text = "".join(
        letters[ord(c) - 97 + 26 * (i % 2)] for word in spaced(corpus.read_text()).split() for i, c in enumerate(word)
    )
    (tmp_path / "c").write_text(text, encoding="utf-8")
    model = train_model(tmp_path / "c", tmp_path / "m")
    cipher = uncipher.encipher(text, "homophonic", alphabet=model.alphabet.letters, symbols=70, seed=0).ciphertext
    assert wrong(uncipher.solve(cipher, model=model, cipher="homophonic").plaintext, text) == 0


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"", {}, "fewer than two"),
        (b"123 456", {"lang": "en"}, "no letters"),
        (b"caf\xe9 au lait", {}, "--encoding"),
        (b"ab\0\0\0cd", {}, "isn't text"),
        (gzip.compress(HARBOUR.encode(), mtime=0)[:99], {}, "cut short"),
        (gzip.compress(HARBOUR.encode(), mtime=0)[:60] + bytes(400), {}, "damaged|can't read"),
        (lzma.compress(HARBOUR.encode())[:99], {}, "cut short"),
        (b"some text", {"order": 9}, "from 1 to 8"),
        (b"some text", {"word_order": 6}, "from 1 to 5"),
        (b"some text", {"size": "big"}, "20MB"),
        (b"some text", {"size": 20}, "too small"),
        (b"some text", {"unit": "bytes"}, "letters, spaced, words"),
        (b"some text", {"accents": True}, "--alphabet"),
    ],
)
def test_bad_corpora_and_options_write_nothing(tmp_path, data, options, cause):
    (tmp_path / "c").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        train_model(tmp_path / "c", tmp_path / "m", **options)
    assert [file.name for file in tmp_path.iterdir()] == ["c"]


def test_the_corpus_is_never_overwritten(corpus):
    with pytest.raises(InputError, match="also an input"):
        train_model(corpus.parent, corpus)
