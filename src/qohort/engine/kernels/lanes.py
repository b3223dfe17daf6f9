"""A pack is one float64 for each of LANES rows. LLVM splits it to fit AVX-512, AVX2, SSE or NEON.

Packs live in arrays of shape (n, LANES): `load(array, i)` reads row i whole.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from qohort.engine.kernels.jit import inline

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)

Pack = Any  # to the type checker; Numba knows it as _PackType
intrinsic: Callable[..., Any] = extending.intrinsic  # whose own annotation keeps the typing context argument


class _PackType(types.Type):
    pass


_pack = _PackType("qohort.Pack")
register_model(_PackType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _widen(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def emit(_: Any, builder: ir.IRBuilder, __: Any, args: list[ir.Value]) -> ir.Value:
        return getattr(builder, instruction)(*(_widen(builder, arg) for arg in args), flags=["contract"])

    operands = [(_pack, _pack), (_pack, types.float64), (types.float64, _pack)]
    type_callable(function)(lambda _: lambda a, b: _pack if (a, b) in operands else None)
    for pair in operands:
        lower_builtin(function, *pair)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
type_callable(operator.neg)(lambda _: lambda a: _pack if a == _pack else None)
lower_builtin(operator.neg, _pack)(lambda _, builder, __, args: builder.fneg(args[0], flags=["contract"]))


def _llvm_function(name: str) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, _: Any, args: list[ir.Value]) -> ir.Value:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{LANES}f64"), args)

    return intrinsic(lambda _, value: (_pack(_pack), emit))


_rint, _abs, _sin, _cos = (_llvm_function(f"llvm.{name}") for name in ("rint", "fabs", "sin", "cos"))


def _address(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> ir.Value:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [args[1]])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    return _pack(array, types.intp), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> ir.Value:
        builder.store(_widen(builder, args[2]), _address(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(array, types.intp, _pack if value == _pack else types.float64), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return _pack(types.float64), lambda _, builder, __, args: _widen(builder, args[0])


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum over the lanes, in an order that is the same on every processor."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, args: list[ir.Value]) -> ir.Value:
        parts = [builder.extract_element(args[0], ir.IntType(32)(lane)) for lane in range(LANES)]
        while len(parts) > 1:
            parts = [builder.fadd(a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return types.float64(_pack), emit


@intrinsic
def parity(_: Any, bits: Any) -> Any:
    """1 where an odd number of bits is set, else 0."""
    one = ir.IntType(64)(1)
    return types.int64(types.int64), lambda _, builder, __, args: builder.and_(builder.ctpop(args[0]), one)


@intrinsic
def prefetch(_: Any, row: Any) -> Any:
    """Starts to bring the first two cache lines of a row in from memory."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> ir.Value:
        start = builder.bitcast(context.make_array(row)(context, builder, args[0]).data, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        for offset in (0, 64):
            builder.call(hint, [builder.gep(start, [cgutils.int32_t(offset)]), *map(cgutils.int32_t, (0, 3, 1))])
        return context.get_dummy_value()

    return types.none(row), emit


@inline
def add_to(array: Any, index: int, value: Pack) -> None:
    store(array, index, load(array, index) + value)


@inline
def clear(array: Any, start: int, stop: int) -> None:
    for index in range(start, stop):
        store(array, index, 0.0)


# π in two parts. The first has so few bits that its product with a whole number of turns is exact.
_PI_HIGH, _PI_LOW = 3.1415926534682512, 1.2154201013012384e-10
_SERIES = tuple(((-1) ** k / math.factorial(2 * k), (-1) ** k / math.factorial(2 * k + 1)) for k in range(10, -1, -1))


@inline
def cos_sin(angle: Pack) -> tuple[Pack, Pack]:
    """Taylor series about the nearest multiple of π: the C library would take one lane at a time."""
    if total(_abs(angle)) > 1e5:
        return _cos(angle), _sin(angle)
    turns = _rint(angle * (1 / math.pi))
    rest = angle - turns * _PI_HIGH - turns * _PI_LOW
    square = rest * rest
    cos = sin = splat(0.0)
    for even, odd in _SERIES:
        cos, sin = cos * square + even, sin * square + odd
    sign = 1.0 - 2.0 * _abs(turns - 2.0 * _rint(turns * 0.5))
    return sign * cos, sign * rest * sin
