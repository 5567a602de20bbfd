"""64 single-precision numbers at a time, for the loops that numba does not vectorise well by itself.

These are LLVM's own vectors, so they compile for any processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from engine.arrays import Array
from engine.index.compiled import intrinsic

WIDTH = 64
_IN_LLVM = ir.VectorType(ir.FloatType(), WIDTH)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _IN_LLVM)


_vector = _Lanes("vector")


def padded(values: Array, multiple: int) -> Array:
    """A copy with zeros after it. It starts on a cache line, since a load across two takes twice as long."""
    size = len(values) - len(values) % -multiple
    room = np.zeros(size + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][:size]
    copy[: len(values)] = values
    return copy


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _IN_LLVM.as_pointer())


@intrinsic
def load(_context: Any, array: Any, start: Any) -> Any:
    return _vector(array, types.int64), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def store(_context: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, _vector), generate


@intrinsic
def repeated(_context: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_IN_LLVM(None), arguments[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))

    return _vector(types.float32), generate


def _of_two(result: Any, emit: Any) -> Any:
    def typed(_context: Any, one: Any, other: Any) -> Any:
        return result(_vector, _vector), lambda _context, builder, _signature, pair: emit(builder, *pair)

    return intrinsic(typed)


plus = _of_two(_vector, lambda llvm, a, b: llvm.fadd(a, b))
times = _of_two(_vector, lambda llvm, a, b: llvm.fmul(a, b))
larger = _of_two(_vector, lambda llvm, a, b: llvm.select(llvm.fcmp_ordered(">", a, b), a, b))
bits_over = _of_two(
    types.int64, lambda llvm, a, b: llvm.bitcast(llvm.fcmp_ordered(">", a, b), ir.IntType(64))
)


@intrinsic
def bit_count(_context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, bits: builder.ctpop(bits[0])


@intrinsic
def lowest_bit(_context: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""
    return types.int64(types.int64), lambda _context, llvm, _signature, bits: llvm.cttz(
        bits[0], cgutils.false_bit
    )
