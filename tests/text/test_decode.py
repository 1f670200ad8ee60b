import pytest

from uncipher import InputError, read_text
from uncipher.text import decode

TEXT = "53‡‡†305 “é” ¶8—;\nQWX’Z\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_the_same_however_they_were_saved(tmp_path, encoding, newline):
    (tmp_path / "a").write_text(TEXT, encoding=encoding, newline=newline)
    assert read_text(tmp_path / "a") == TEXT


def test_a_named_encoding_is_used(tmp_path):
    (tmp_path / "a").write_text("шифр", encoding="koi8-r")
    assert read_text(tmp_path / "a", "koi8-r") == "шифр"


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\x81\x8d", None, "isn't text"),
        (b"abc\xff", "utf-8", "--encoding"),
        (b"abc", "klingon", "no text encoding"),
        (b"a" * 101, None, "too large"),
    ],
)
def test_bad_files_are_named(tmp_path, monkeypatch, data, encoding, cause):
    monkeypatch.setattr(decode, "_MAX_BYTES", 100)
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "a", encoding)
