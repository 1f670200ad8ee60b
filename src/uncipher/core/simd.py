"""A vector of 32 floats for kernels, one SIMD lane for each letter.

Numba's automatic vectoriser gives up on loops this short. These functions write the vector instructions in
LLVM's language, and LLVM fits them to the processor. They work only inside kernels, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from uncipher.core.machine_code import source_digest

LANES = 32
WINDOWS = 5  # the rows that `sum_rows` adds: one for each 5-gram that covers a place
BLOCK = 48  # the numbers that `add_block` adds: WINDOWS for each of nine places, rounded up to whole registers
_INT, _LONG = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _intrinsic(function: Callable[..., Any]) -> Any:
    """Make a Numba intrinsic, marked so that kernels that call it are compiled again when this file changes."""
    compiled = intrinsic(function)
    compiled.source_digest = source_digest(function)
    return compiled


def _all(kind: Any, value: float) -> Any:
    """Return a constant vector with `value` in every lane."""
    return ir.Constant(kind, [value] * kind.count)


def _spread(builder: Any, scalar: Any, kind: Any) -> Any:
    """Broadcast a number that is known only at run time to every lane."""
    first = builder.insert_element(_all(kind, 0), scalar, _INT(0))
    return builder.shuffle_vector(first, first, _all(ir.VectorType(_INT, kind.count), 0))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return value if kind == _lanes else _spread(builder, context.cast(builder, value, kind, types.float32), _FLOATS)


def _pointer(context: Any, builder: Any, array: Any, value: Any, offset: Any, count: int = 1) -> Any:
    """Return a pointer to the `count` numbers from `offset` on, in a contiguous array that is taken as flat."""
    element = builder.gep(context.make_array(array)(context, builder, value).data, [offset])
    return builder.bitcast(element, ir.VectorType(context.get_data_type(array.dtype), count).as_pointer())


@_intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    """Return as floats the 32 numbers from `offset` on, in an array of uint8 or float32."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        loaded = builder.load(_pointer(context, builder, array, values[0], values[1], LANES), align=1)
        return loaded if array.dtype == types.float32 else builder.uitofp(loaded, _FLOATS)

    return _lanes(array, types.int64), generate


@_intrinsic
def sum_rows(_typing: Any, rows: Any, offsets: Any, at: Any, first: Any) -> Any:
    """Return the sum of `load(rows, offsets[at + w] + first)` for each w below WINDOWS.

    `rows` is an array of uint8, and `offsets` one of uint32.
    """

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        total = _all(ir.VectorType(ir.IntType(16), LANES), 0)
        for window in range(WINDOWS):
            pointer = _pointer(context, builder, offsets, values[1], builder.add(values[2], _LONG(window)))
            offset = builder.zext(builder.extract_element(builder.load(pointer), _INT(0)), _LONG)
            row = _pointer(context, builder, rows, values[0], builder.add(offset, values[3]), LANES)
            total = builder.add(total, builder.zext(builder.load(row, align=1), total.type))
        return builder.uitofp(total, _FLOATS)

    return _lanes(rows, offsets, types.int64, types.int64), generate


@_intrinsic
def add_block(_typing: Any, target: Any, at: Any, source: Any, start: Any, times: Any) -> Any:
    """Do `target[at : at + BLOCK] += times * source[start : start + BLOCK]`, on arrays of uint32."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, target, values[0], values[1], BLOCK)
        added = builder.load(_pointer(context, builder, source, values[2], values[3], BLOCK), align=4)
        added = builder.mul(added, _spread(builder, values[4], added.type))
        builder.store(builder.add(builder.load(pointer, align=4), added), pointer, align=4)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, types.int64, types.int32), generate


@_intrinsic
def prefetch(_typing: Any, array: Any, offset: Any) -> Any:
    """Start to bring an element into the cache, and don't wait."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, array, *values)
        signature = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])  # to read, into all levels, as data
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Define an arithmetic operator for vectors. Its right operand may be a vector or a number."""

    @_intrinsic
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return getattr(builder, instruction)(values[0], _as_lanes(context, builder, values[1], right))

        return _lanes(left, right), generate

    overload(operation, inline="always")(
        lambda left, right: (lambda left, right: apply(left, right)) if left == _lanes else None
    )


_define(operator.add, "fadd")
_define(operator.mul, "fmul")


@_intrinsic
def rough_log2(_typing: Any, lanes: Any) -> Any:
    """Return base-two logarithms to within 0.01.

    A float's bits, read as an integer, are linear in its logarithm between powers of two. A parabola in the
    mantissa corrects most of the error.
    """

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        bits = builder.sub(builder.bitcast(values[0], _INTS), _all(_INTS, 127 << 23))
        line, fraction = (
            builder.fmul(builder.sitofp(part, _FLOATS), _all(_FLOATS, 2**-23))
            for part in (bits, builder.and_(bits, _all(_INTS, 2**23 - 1)))
        )
        bulge = builder.fmul(fraction, builder.fsub(_all(_FLOATS, 1), fraction))
        return builder.fadd(line, builder.fmul(bulge, _all(_FLOATS, 0.34375)))

    return _lanes(lanes), generate


@_intrinsic
def least(_typing: Any, lanes: Any) -> Any:
    """Find the least of 32 positive floats, and return its bits with the lowest five replaced by its lane's number.

    Such integers sort as their floats do, and the result modulo 32 is the lane.
    """

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        high_bits = builder.and_(builder.bitcast(values[0], _INTS), _all(_INTS, -LANES))
        numbered = builder.or_(high_bits, ir.Constant(_INTS, list(range(LANES))))
        signature = ir.FunctionType(ir.IntType(32), [_INTS])
        minimum = cgutils.get_or_insert_function(builder.module, signature, f"llvm.vector.reduce.smin.v{LANES}i32")
        return builder.sext(builder.call(minimum, [numbered]), ir.IntType(64))

    return types.int64(lanes), generate
