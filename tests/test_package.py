import doctest
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import uncipher


def test_the_package_docstring_is_true():
    assert doctest.testmod(uncipher) == (0, 2)


def test_every_public_name_resolves():
    assert all(getattr(uncipher, name).__name__ == name for name in uncipher.__all__)
    with pytest.raises(AttributeError):
        uncipher.nothing  # noqa: B018


def test_the_command_imports_nothing_heavy_for_help():
    code = "import sys, uncipher.cli.main as m; m.run(['solve', '--help']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "rich"} & set(modules)


def test_a_wheel_works_outside_the_checkout(tmp_path):
    root = Path(__file__).parent.parent
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=root, check=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    assert (tmp_path / "uncipher" / "py.typed").exists()
    code = "import uncipher; print(uncipher.__file__, uncipher.solve(open(0).read()))"
    with (root / "examples" / "cryptogram.txt").open() as example:
        shown = subprocess.check_output([sys.executable, "-c", code], stdin=example, cwd=tmp_path, text=True)
    assert shown.startswith(f"{tmp_path / 'uncipher' / '__init__.py'} \"A lock only keeps out those who won't")
