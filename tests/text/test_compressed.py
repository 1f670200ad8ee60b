import pytest
from xopen import xopen

from uncipher.text.corpus import read_lines


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_each_compression_is_read_with_no_extra_package_or_program(suffix, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with xopen(tmp_path / f"corpus{suffix}", "wt", threads=0) as file:
        file.write("one\ntwo\n")
    assert read_lines(tmp_path / f"corpus{suffix}") == ["one", "two"]
