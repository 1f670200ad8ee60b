import os
import stat

import pytest

from uncipher import InputError
from uncipher.core.files import replacing
from uncipher.core.outputs import TEXT, check_outputs


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "key.toml"
    path.write_text("old")

    def fail_halfway():
        with replacing(path) as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("key.toml", "old")]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with replacing(tmp_path / "link") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as name:
        assert name == tmp_path / "pipe"
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("no/file", "no folder"), ("in", "also an input")])
def test_bad_outputs_are_named(tmp_path, name, cause):
    (tmp_path / "in").touch()
    with pytest.raises(InputError, match=cause):
        check_outputs([(tmp_path / name, TEXT)], [tmp_path / "in"], force=True)
