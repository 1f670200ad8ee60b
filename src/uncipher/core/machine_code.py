"""The cache of compiled kernels on disk. Damage, a full disk or a race costs only a new compilation.

Numba's own cache has an index that names numbered files, and it trusts both, so it can run damaged code or the code
of another signature. Here a file's name follows from its kernel and signature, and there is no index. The file
starts with a SHA-256 digest of its content and of all that the code was compiled from, which is checked on loading.

This uses classes that Numba doesn't document, so pyproject.toml bounds Numba's version.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import serialize, sigutils
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys

from uncipher.core.errors import InputError
from uncipher.core.files import replacing
from uncipher.core.setup import announce

_DIGEST_BYTES = 32


class MachineCodeCache(NullCache):  # type: ignore[misc]
    """One kernel's cache. Numba calls `load_overload` before it compiles a signature, and `save_overload` after."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    @cached_property
    def _storage(self) -> Any:
        """Numba's helper that chooses the folder and serialises code, or None if no folder is writable."""
        try:
            return CompileResultCacheImpl(self._dispatcher.py_func)
        except RuntimeError:
            return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        content = b""
        if self._storage:
            with suppress(OSError):
                content = self._path(signature, context.codegen()).read_bytes()
        digest, payload = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        if digest != self._digest(signature, context.codegen(), payload):
            announce("first run: compiling for this processor; later runs skip this")
            return None
        # Numba would refresh the whole context here, which imports SciPy and takes a quarter of a short command's time.
        rtsys.initialize(context)
        return self._storage.rebuild(context, pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._storage and self._storage.check_cachable(compiled):
            payload = serialize.dumps(self._storage.reduce(compiled))
            with suppress(InputError), replacing(self._path(signature, compiled.codegen)) as temporary:
                temporary.write_bytes(self._digest(signature, compiled.codegen, payload) + payload)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """The name leaves out the source, so that new code replaces the old."""
        function = self._dispatcher.py_func
        variant = hashlib.sha256(self._variant(signature, codegen).encode()).hexdigest()[:16]
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-{variant}.nbc"
        return Path(self._storage.locator.get_cache_path(), name)

    def _variant(self, signature: Any, codegen: Any) -> str:
        """Name the kernel, the types of its arguments, and the processor and interpreter that the code is for."""
        arguments = list(map(_describe_type, sigutils.normalize_signature(signature)[0]))
        target = codegen.magic_tuple(), sys.implementation.cache_tag, numba.config.BOUNDSCHECK
        return repr((self._dispatcher.__module__, self._dispatcher.__qualname__, arguments, target))

    def _digest(self, signature: Any, codegen: Any, payload: bytes) -> bytes:
        sources = list(_ingredients(self._dispatcher, set()))
        key = repr((self._variant(signature, codegen), sources, numba.__version__, np.__version__))
        return hashlib.sha256(key.encode() + payload).digest()


def source_digest(function: Callable[..., Any]) -> str:
    """Return the digest of a function's file. Take it at import, since the file may be replaced afterwards."""
    path = Path(function.__code__.co_filename)
    try:
        return _file_digest(path, path.stat().st_mtime_ns)
    except OSError:  # the function was typed in, or its module is in an archive
        return hashlib.sha256(function.__code__.co_code).hexdigest()


@cache
def _file_digest(path: Path, _modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _ingredients(value: Any, seen: set[int]) -> Iterator[str]:
    """Describe what is compiled into a kernel: its file, and the constants and the functions that it names.

    Numba watches only the kernel's own file, and would keep the old code of a callee or a constant from another.
    """
    if isinstance(value, int | float | str | np.generic):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        for item in value:
            yield from _ingredients(item, seen)
    elif not isinstance(value, ModuleType) and hasattr(value, "source_digest") and id(value) not in seen:
        seen.add(id(value))
        yield value.source_digest
        if numba.extending.is_jitted(value):
            yield repr(sorted(value.targetoptions.items()))
            yield from _ingredients(value.py_func.__defaults__, seen)
            for named in _named_values(value.py_func.__code__, value.py_func.__globals__):
                yield from _ingredients(named, seen)


def _named_values(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """Yield the globals that the code names, and the attributes that it may take from modules among them."""
    for value in map(scope.get, code.co_names):
        if isinstance(value, ModuleType) and value.__name__.startswith("uncipher."):
            yield from map(vars(value).get, code.co_names)
        else:
            yield value
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _named_values(constant, scope)


def _describe_type(kind: Any) -> str:
    """Numba's name for the type of a named tuple leaves out its module and its fields, on which the code depends."""
    if not isinstance(kind, numba.types.BaseTuple):
        return str(kind)
    members = ", ".join(map(_describe_type, kind))
    if isinstance(kind, numba.types.BaseNamedTuple):
        return f"{kind.instance_class.__module__}.{kind.instance_class.__qualname__}{kind.fields}({members})"
    return f"({members})"
