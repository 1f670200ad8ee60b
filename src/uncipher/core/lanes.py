"""A vector of 32 floats for kernels, one lane for each letter.

Numba's automatic vectoriser gives up on loops this short. These functions state the vectors to LLVM, which
uses whatever registers the processor has. They work only inside kernels, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 32
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _intrinsic(function: Callable[..., Any]) -> Any:
    compiled = intrinsic(function)
    compiled.source_files = {__file__}
    return compiled


def _all(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * LANES)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_all(_FLOATS, 0), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _all(_INTS, 0))


@_intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    """The 32 numbers from `offset` on, in a contiguous array of uint8 or float32 seen as flat."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        vector = ir.VectorType(context.get_data_type(array.dtype), LANES)
        pointer = builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())
        loaded = builder.load(pointer, align=1)
        return loaded if array.dtype == types.float32 else builder.uitofp(loaded, _FLOATS)

    return _lanes(array, types.int64), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Give lanes an arithmetic operator. The right side may be a number."""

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
    """Base-two logarithms to within 0.01: the float's bits as a number, and a parabola for the fraction."""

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
    """For positive lanes, an integer that sorts as the least of them does. Modulo 32 it is that lane's number."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        high_bits = builder.and_(builder.bitcast(values[0], _INTS), _all(_INTS, -LANES))
        numbered = builder.or_(high_bits, ir.Constant(_INTS, list(range(LANES))))
        signature = ir.FunctionType(ir.IntType(32), [_INTS])
        minimum = cgutils.get_or_insert_function(builder.module, signature, f"llvm.vector.reduce.smin.v{LANES}i32")
        return builder.sext(builder.call(minimum, [numbered]), ir.IntType(64))

    return types.int64(lanes), generate
