"""Short vectors of float32 for numba kernels, which LLVM keeps in SIMD registers on any CPU.

The hot loops of a fit are 8 to 64 numbers wide, which is too short for the auto-vectoriser. Here
`load(array, index, 8)` gives a value that supports `+`, `-` and `*`, with other lanes or with a
scalar. Indices count elements of a C-contiguous array of any rank. Every access obeys
`NUMBA_BOUNDSCHECK`, as ordinary indexing does.
"""

import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

_F32, _I16, _I32, _I64 = ir.FloatType(), ir.IntType(16), ir.IntType(32), ir.IntType(64)
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function. NaN keeps its meaning, since clamping relies on it."""
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    compiled = njit(**options, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # with no folder to write to, every run compiles afresh
        compiled.enable_caching()
    return cast(_Function, compiled)


class Lanes(types.Type):  # type: ignore[misc]
    """The numba type of `count` float32 values."""

    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(name=f"Lanes({count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(_F32, lanes.count))


def _constant(element: Any, values: list[Any]) -> Any:
    return ir.Constant(ir.VectorType(element, len(values)), values)


def _spread(context: Any, builder: Any, value: Any, kind: Any, count: int) -> Any:
    if isinstance(kind, Lanes):
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_constant(_F32, [0.0] * count), scalar, _I32(0))
    return builder.shuffle_vector(first, first, _constant(_I32, [0] * count))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, _I64(count - 1))):
            cgutils.do_boundscheck(context, builder, end, view.nitems)
    return builder.gep(view.data, [index])


def _call(builder: Any, name: str, value: Any) -> Any:
    signature = ir.FunctionType(value.type, [value.type])
    name = f"llvm.{name}.v{value.type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [value])


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, _index: Any, count: Any) -> Any:
    """`count` consecutive elements of a float32 or int8 array. `count` must be a constant."""
    if array.layout != "C" or array.dtype not in (types.float32, types.int8):
        return None
    n = count.literal_value

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), n)
        address = _address(context, builder, array, args[0], args[1], n)
        value = builder.load(builder.bitcast(address, stored.as_pointer()), align=1)
        return builder.sitofp(value, ir.VectorType(_F32, n)) if array.dtype == types.int8 else value

    return Lanes(n)(array, types.int64, count), generate


@intrinsic
def store(_: Any, array: Any, _index: Any, value: Any) -> Any:
    """Write lanes to consecutive elements of a float32 array."""
    if array.layout != "C" or array.dtype != types.float32:
        return None

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], value.count)
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()), align=1)

    return types.void(array, types.int64, value), generate


@intrinsic(prefer_literal=True)
def zeros(_: Any, count: Any) -> Any:
    """`count` lanes of zero."""
    n = count.literal_value
    return Lanes(n)(count), lambda *_: _constant(_F32, [0.0] * n)


@intrinsic
def neighbours(_: Any, array: Any, indices: Any, _stride: Any) -> Any:
    """The four bytes at `indices` plus 0, 1, `stride` and `stride + 1`."""
    if array.layout != "C" or array.dtype != types.uint8:
        return None
    n = indices.count

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        offsets = builder.fptosi(args[1], ir.VectorType(_I32, n))
        pairs = _constant(_I16, [0] * 2 * n)
        for lane in range(n):
            upper = builder.zext(builder.extract_element(offsets, _I32(lane)), _I64)
            for row, index in enumerate((upper, builder.add(upper, args[2]))):
                address = _address(context, builder, array, args[0], index, 2)
                pair = builder.load(builder.bitcast(address, _I16.as_pointer()), align=1)
                pairs = builder.insert_element(pairs, pair, _I32(2 * lane + row))
        words, mask = builder.bitcast(pairs, offsets.type), _constant(_I32, [255] * n)
        shifted = (builder.lshr(words, _constant(_I32, [bits] * n)) for bits in (0, 8, 16, 24))
        values = [builder.sitofp(builder.and_(word, mask), args[1].type) for word in shifted]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(indices, 4)(array, indices, types.int64), generate


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        sums, n = args[0], value.count
        while n > 1:
            n //= 2
            sums = builder.fadd(*(_pick(builder, sums, range(at, at + n)) for at in (0, n)))
        return builder.extract_element(sums, _I32(0))

    return types.float32(value), generate


def _pick(builder: Any, value: Any, lanes: Iterable[int]) -> Any:
    return builder.shuffle_vector(value, value, _constant(_I32, list(lanes)))


@intrinsic(prefer_literal=True)
def tile(_: Any, value: Any, times: Any) -> Any:
    """The lanes, repeated."""
    order = [*range(value.count)] * times.literal_value
    return Lanes(len(order))(value, times), lambda _c, builder, _s, args: _pick(
        builder, args[0], order
    )


@intrinsic
def fold(_: Any, value: Any) -> Any:
    """The sums of neighbouring pairs of lanes."""

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.fadd(*(_pick(builder, args[0], range(at, value.count, 2)) for at in (0, 1)))

    return Lanes(value.count // 2)(value), generate


def _unary(name: str) -> Any:
    def typer(_: Any, value: Any) -> Any:
        return value(value), lambda _context, builder, _, args: _call(builder, name, args[0])

    return intrinsic(typer)


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    def typer(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return emit(builder, args[0], _spread(context, builder, args[1], right, left.count))

        return left(left, right), generate

    return intrinsic(typer)


def _define(symbols: list[Any], instruction: str) -> None:
    apply = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))

    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Lanes) else None

    for symbol in symbols:
        overload(symbol)(choose)


sqrt = _unary("sqrt")
floor = _unary("floor")
# A NaN lane fails the comparison, and so takes the bound.
at_least = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
at_most = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul], "fmul")
