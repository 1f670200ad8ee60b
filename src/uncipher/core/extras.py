"""The optional parts of the product, and how to get them."""

from importlib.util import find_spec

from uncipher.core.errors import InputError

_MODULES = {
    "gan": ("torch", "safetensors"),
    "plot": ("matplotlib",),
    "web": ("fastapi", "uvicorn"),
    "cluster": ("distributed",),
}


def require(extra: str) -> None:
    """Raise InputError, with the command that installs it, if an extra is missing. Nothing is imported."""
    if missing := [name for name in _MODULES[extra] if find_spec(name) is None]:
        raise InputError(
            f'this needs {" and ".join(missing)}; in your clone of uncipher, run: pip install ".[{extra}]"'
        )
