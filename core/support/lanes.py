"""Short vectors of float32 for numba kernels, which LLVM keeps in SIMD registers on any CPU.

The hot loops of a fit are 8 to 64 numbers wide, which is too short for the auto-vectoriser. Here
`load(array, index, 8)` gives a value that supports `+`, `-` and `*`, with other lanes or with a
scalar. Indices count elements of a C-contiguous array of any rank. Every access obeys
`NUMBA_BOUNDSCHECK`, as ordinary indexing does.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_F32, _I16, _I32, _I64 = ir.FloatType(), ir.IntType(16), ir.IntType(32), ir.IntType(64)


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
    """A pointer to a vector of `count` elements."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, _I64(count - 1))):
            cgutils.do_boundscheck(context, builder, end, view.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(view.data, [index]), vector.as_pointer())


def _read(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    return builder.load(_address(context, builder, kind, array, index, count), align=1)


def _holds(array: Any, *dtypes: Any) -> bool:
    return array.layout == "C" and array.dtype in dtypes


def _call(builder: Any, name: str, value: Any) -> Any:
    signature = ir.FunctionType(value.type, [value.type])
    name = f"llvm.{name}.v{value.type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [value])


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, _index: Any, count: Any) -> Any:
    """`count` consecutive elements of a float32 or int8 array. `count` must be a constant."""
    if not _holds(array, types.float32, types.int8):
        return None
    n = count.literal_value

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        value = _read(context, builder, array, args[0], args[1], n)
        return builder.sitofp(value, ir.VectorType(_F32, n)) if array.dtype == types.int8 else value

    return Lanes(n)(array, types.int64, count), generate


@intrinsic
def store(_: Any, array: Any, _index: Any, value: Any) -> Any:
    """Write lanes to consecutive elements. For an array of integers, they must be in its range."""
    if not _holds(array, types.float32, types.int32, types.int16):
        return None

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], value.count)
        is_real = array.dtype == types.float32
        stored = args[2] if is_real else builder.fptosi(args[2], address.type.pointee)
        builder.store(stored, address, align=1)

    return types.void(array, types.int64, value), generate


@intrinsic(prefer_literal=True)
def zeros(_: Any, count: Any) -> Any:
    """`count` lanes of zero."""
    n = count.literal_value
    return Lanes(n)(count), lambda *_: _constant(_F32, [0.0] * n)


@intrinsic(prefer_literal=True)
def neighbours(_: Any, image: Any, offsets: Any, _first: Any, _stride: Any, count: Any) -> Any:
    """The bytes at `count` of `offsets`, from the `first`, plus 0, 1, `stride` and `stride + 1`."""
    if not (_holds(image, types.uint8) and _holds(offsets, types.int32)):
        return None
    n = count.literal_value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = _constant(_I16, [0] * 2 * n)
        for lane in range(n):
            offset = _read(context, builder, offsets, args[1], builder.add(args[2], _I64(lane)), 1)
            upper = builder.zext(builder.bitcast(offset, _I32), _I64)
            for row, index in enumerate((upper, builder.add(upper, args[3]))):
                pair = builder.bitcast(_read(context, builder, image, args[0], index, 2), _I16)
                pairs = builder.insert_element(pairs, pair, _I32(2 * lane + row))
        words, mask = builder.bitcast(pairs, ir.VectorType(_I32, n)), _constant(_I32, [255] * n)
        shifted = (builder.lshr(words, _constant(_I32, [bits] * n)) for bits in (0, 8, 16, 24))
        values = [builder.sitofp(builder.and_(w, mask), ir.VectorType(_F32, n)) for w in shifted]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(Lanes(n), 4)(image, offsets, types.int64, types.int64, count), generate


@intrinsic(prefer_literal=True)
def weighted_sum(
    _: Any, weights: Any, _at: Any, inputs: Any, _first: Any, _n_inputs: Any, count: Any
) -> Any:
    """`n_inputs` int16 inputs, from the `first`, times a matrix of int8 with `count` columns.

    The matrix begins `at` an index of `weights`, and is laid out as `(n_inputs / 2, count, 2)`,
    since processors multiply and add pairs of integers at once. `n_inputs` is a multiple of 4.
    """
    if not (_holds(weights, types.int8) and _holds(inputs, types.int16)):
        return None
    n = count.literal_value

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wide = ir.VectorType(_I32, 2 * n)
        # Two sums, so that neither waits for the other.
        sums = [cgutils.alloca_once_value(builder, _constant(_I32, [0] * n)) for _ in range(2)]
        with cgutils.for_range_slice(builder, _I64(0), args[4], _I64(4)) as (index, _):
            for so_far, i in zip(sums, (index, builder.add(index, _I64(2))), strict=True):
                at = builder.add(args[1], builder.mul(i, _I64(n)))
                rows = _read(context, builder, weights, args[0], at, 2 * n)
                pair = _read(context, builder, inputs, args[2], builder.add(args[3], i), 2)
                pairs = _pick(builder, builder.bitcast(pair, ir.VectorType(_I32, 1)), [0] * n)
                pairs = builder.bitcast(pairs, ir.VectorType(_I16, 2 * n))
                products = builder.mul(builder.sext(rows, wide), builder.sext(pairs, wide))
                halves = (_pick(builder, products, range(odd, 2 * n, 2)) for odd in (0, 1))
                builder.store(builder.add(builder.load(so_far), builder.add(*halves)), so_far)
        return builder.sitofp(builder.add(*map(builder.load, sums)), ir.VectorType(_F32, n))

    return Lanes(n)(weights, types.int64, inputs, types.int64, types.int64, count), generate


@intrinsic
def prefetch(_: Any, array: Any, _index: Any) -> Any:
    """Ask for an element to be brought into the cache. Any index is safe, since nothing is read."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        arguments = [builder.gep(data, [args[1]]), _I32(0), _I32(3), _I32(1)]
        signature = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        hint = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(hint, arguments)

    return types.void(array, types.int64), generate


def _reduction(emit: Callable[[Any, Any, Any], Any]) -> Any:
    def typer(_: Any, value: Any) -> Any:
        def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
            left, n = args[0], value.count
            while n > 1:
                n //= 2
                left = emit(builder, *(_pick(builder, left, range(at, at + n)) for at in (0, n)))
            return builder.extract_element(left, _I32(0))

        return types.float32(value), generate

    return intrinsic(typer)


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


def _define(symbol: Any, instruction: str) -> None:
    """Give lanes an operator. An `overload` would be compiled anew for each pair of types."""

    @type_callable(symbol)
    def result(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, Lanes) else None

    @lower_builtin(symbol, Lanes, types.Any)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = signature.args
        other = _spread(context, builder, args[1], right, left.count)
        return getattr(builder, instruction)(args[0], other, flags=["contract"])


def _selection(comparison: str) -> Callable[[Any, Any, Any], Any]:
    """A NaN on the left fails the comparison, and so gives way to the right."""
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


sqrt = _unary("sqrt")
floor = _unary("floor")
magnitude = _unary("fabs")
at_least = _binary(_selection(">"))
at_most = _binary(_selection("<"))
total = _reduction(lambda builder, a, b: builder.fadd(a, b))
largest = _reduction(_selection(">"))
_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
