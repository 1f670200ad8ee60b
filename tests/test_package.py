import doctest
import subprocess
import sys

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
