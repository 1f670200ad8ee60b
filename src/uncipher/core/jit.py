"""The decorators for compiled code.

Kernels allocate nothing: callers pass in the outputs. Numba can then leave out reference counting, which
would otherwise be most of the cost of handing a tuple of arrays to a small function on two threads.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from uncipher.core.setup import announce, setup_clock

Function = TypeVar("Function", bound=Callable[..., Any])

# To 64 bits. In a kernel `int()` keeps a number's width, and each width compiles a callee anew.
wide = cast(Callable[[Any], int], np.int64)

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache of machine code, made so that damage or a full disk costs only a new compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = _sources(function)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba watches the kernel's own file only, and would keep the old code of a callee from another.
        stamps = tuple(Path(source).stat().st_mtime_ns for source in sorted(self._sources))
        return super()._index_key(signature, codegen), stamps

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first imports all that compiling needs, SciPy too: a quarter of a short command's time.
            rtsys.initialize(context)
            compiled = self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is None:
            announce("first run: compiling for this processor; later runs skip this")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def _sources(function: Callable[..., Any]) -> set[str]:
    """The files of a function and of all compiled code that its module can call."""
    files = {function.__code__.co_filename}
    for value in function.__globals__.values():
        files |= getattr(value, "source_files", set())
    return files


def kernel(function: Function) -> Function:
    """Compile a function on its first call from Python, and keep the machine code on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _ForgivingCache(function)
    dispatcher._compile_for_args = setup_clock.counting()(dispatcher._compile_for_args)
    dispatcher.source_files = _sources(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call into each of its callers."""
    dispatcher = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    dispatcher.source_files = _sources(function)
    return cast(Function, dispatcher)


@inlined
def next_random(state: int) -> int:
    """Knuth's linear congruential step, on an int64. Only the high bits are worth using."""
    return state * 6364136223846793005 + 1442695040888963407
