"""The decorators for compiled code.

Kernels allocate nothing: callers pass in the outputs. Numba can then leave out reference counting, which
would otherwise be most of the cost of handing a tuple of arrays to a small function on two threads.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from uncipher.core.machine_code import MachineCodeCache, source_digest
from uncipher.core.setup import setup_clock

Function = TypeVar("Function", bound=Callable[..., Any])

# This converts an integer to 64 bits. In a kernel `int()` keeps the width, and each width compiles a callee anew.
wide = cast(Callable[[Any], int], np.int64)

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function on its first call from Python, and keep the machine code on disk."""
    dispatcher = _dispatcher(function)
    dispatcher._cache = MachineCodeCache(dispatcher)
    dispatcher._compile_for_args = setup_clock.counting()(_jit_enabled()(dispatcher._compile_for_args))
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call into each of its callers."""
    return cast(Function, _dispatcher(function, forceinline=True, no_cpython_wrapper=True))


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    with _jit_enabled():
        dispatcher = numba.njit(**_OPTIONS, **options)(function)
    dispatcher.source_digest = source_digest(function)
    return dispatcher


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """Set NUMBA_DISABLE_JIT aside for our kernels, and leave it in force for the rest of the program.

    The kernels would be wrong as plain Python: they rely on integers that wrap at 64 bits, on small integers that
    widen in arithmetic, and on vector instructions.
    """
    with global_compiler_lock:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled


@inlined
def next_random(state: int) -> int:
    """Return the next state of Knuth's linear congruential generator, as an int64. Only its high bits are random."""
    return state * 6364136223846793005 + 1442695040888963407
