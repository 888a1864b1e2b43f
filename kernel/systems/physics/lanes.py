"""Sixteen float32 at once, for compiled code.

The count belongs to the algorithm: LLVM splits it to suit the CPU. Only + - * / sqrt and
comparisons are used, none of them fused, so every CPU gives the same bits.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import make_array

WIDTH = 16
# A value of `WIDTH` floats, or of as many truths. Operators take a number for either side.
Lanes = Any
Four = tuple[Lanes, Lanes, Lanes, Lanes]

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_REALS, _TRUTHS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(1), WIDTH)
_QUAD = ir.VectorType(ir.FloatType(), 4)


class _LanesType(types.Type):
    pass


class _MaskType(types.Type):
    pass


_LANES, _MASK = _LanesType("Lanes"), _MaskType("Mask")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _REALS))
register_model(_MaskType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _TRUTHS))


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(order)), order))


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind in (_LANES, _MASK):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_REALS, ir.Undefined), number, _I32(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _lowering(build: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(signature.args, arguments, strict=True)
        return build(builder, *(_spread(context, builder, kind, value) for kind, value in given))

    return lower


def _operator(function: Any, build: Callable[..., Any], result: Any, own: Any = _LANES) -> None:
    def typer(a: Any, b: Any = None) -> Any:
        return result if own in (a, b) else None

    type_callable(function)(lambda _: typer)
    kind, number = type(own), types.Number
    for kinds in ((kind,), (kind, kind), (kind, number), (number, kind)):
        lower_builtin(function, *kinds)(_lowering(build))


def _call(builder: Any, name: str, value: Any) -> Any:
    kind = ir.FunctionType(_REALS, [_REALS])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, [value])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


for _name, _build in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _operator(getattr(operator, _name), getattr(ir.IRBuilder, _build), _LANES)
    _operator(getattr(operator, f"i{_name}"), getattr(ir.IRBuilder, _build), _LANES)
for _name, _sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")):
    _operator(getattr(operator, _name), _comparison(_sign), _MASK)
_operator(operator.neg, ir.IRBuilder.fneg, _LANES)
_operator(abs, lambda builder, a: _call(builder, "fabs", a), _LANES)
_operator(operator.and_, ir.IRBuilder.and_, _MASK, _MASK)
_operator(operator.or_, ir.IRBuilder.or_, _MASK, _MASK)


def _choose(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


@intrinsic
def _least(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _lowering(_choose("<"))


@intrinsic
def _most(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _lowering(_choose(">"))


@intrinsic
def _pick(_: Any, mask: Any, a: Any, b: Any) -> Any:
    return _LANES(mask, a, b), _lowering(ir.IRBuilder.select)


@intrinsic
def _root(_: Any, a: Any) -> Any:
    return _LANES(a), _lowering(lambda builder, a: _call(builder, "sqrt", a))


@intrinsic
def _everywhere(_: Any, number: Any) -> Any:
    return _LANES(number), _lowering(lambda _, a: a)


@intrinsic
def _bits(_: Any, mask: Any) -> Any:
    def build(builder: Any, truths: Any) -> Any:
        return builder.zext(builder.bitcast(truths, ir.IntType(WIDTH)), _I64)

    return types.int64(mask), _lowering(build)


def _vector_in(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    assert kind.shape == (WIDTH,) and kind.dtype == types.float32
    return builder.bitcast(make_array(kind)(context, builder, array).data, _REALS.as_pointer())


@intrinsic
def _load(_: Any, field: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_vector_in(context, builder, field, arguments[0]), align=4)

    return _LANES(field), lower


@intrinsic
def _store(_: Any, field: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _spread(context, builder, signature.args[1], arguments[1])
        builder.store(vector, _vector_in(context, builder, field, arguments[0]), align=4)
        return context.get_dummy_value()

    return types.void(field, value), lower


def _quads_in(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """A pointer for each lane, to four floats of a record."""
    table_type, rows_type, field = signature.args[:3]
    table = make_array(table_type)(context, builder, arguments[0])
    if isinstance(rows_type, types.Integer):
        first = context.cast(builder, arguments[1], rows_type, types.int64)
        rows = [builder.add(first, _I64(lane)) for lane in range(WIDTH)]
    else:
        listed = make_array(rows_type)(context, builder, arguments[1]).data
        places = [builder.gep(listed, [_I64(lane)]) for lane in range(WIDTH)]
        rows = [builder.zext(builder.load(place), _I64) for place in places]
    if config.BOUNDSCHECK:
        for row in rows:
            cgutils.do_boundscheck(context, builder, row, table.nitems)
    offset = _I64(table_type.dtype.offset(field.literal_value))
    size, start = _I64(table_type.dtype.size), builder.bitcast(table.data, cgutils.voidptr_t)
    places = [builder.gep(start, [builder.add(builder.mul(row, size), offset)]) for row in rows]
    return [builder.bitcast(place, _QUAD.as_pointer()) for place in places]


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Within each four lanes, as a CPU's cheapest shuffles work."""

    def mixed(a: Any, b: Any, pattern: tuple[int, ...]) -> Any:
        return _shuffle(builder, a, b, [4 * part + at for part in range(4) for at in pattern])

    low, high = (0, WIDTH, 1, WIDTH + 1), (2, WIDTH + 2, 3, WIDTH + 3)
    halves = (0, 1, WIDTH, WIDTH + 1), (2, 3, WIDTH + 2, WIDTH + 3)
    a, b, c, d = vectors
    pairs = [(mixed(a, b, pattern), mixed(c, d, pattern)) for pattern in (low, high)]
    return [mixed(*pair, half) for pair in pairs for half in halves]


@intrinsic(prefer_literal=True)
def _gather(_: Any, table: Any, rows: Any, field: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = _quads_in(context, builder, signature, arguments)
        quads, vectors = [builder.load(place, align=4) for place in places], []
        for a, b, c, d in (quads[first::4] for first in range(4)):
            halves = _shuffle(builder, a, b, [*range(8)]), _shuffle(builder, c, d, [*range(8)])
            vectors.append(_shuffle(builder, *halves, [*range(WIDTH)]))
        return context.make_tuple(builder, signature.return_type, _transposed(builder, vectors))

    return types.UniTuple(_LANES, 4)(table, rows, field), lower


@intrinsic(prefer_literal=True)
def _scatter(_: Any, table: Any, rows: Any, field: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(signature.args[3:], arguments[3:], strict=True)
        vectors = _transposed(builder, [_spread(context, builder, *each) for each in given])
        for lane, place in enumerate(_quads_in(context, builder, signature, arguments)):
            vector, first = vectors[lane % 4], lane - lane % 4
            quad = _shuffle(builder, vector, vector, [*range(first, first + 4)])
            builder.store(quad, place, align=4)
        return context.get_dummy_value()

    return types.void(table, rows, field, a, b, c, d), lower


least: Callable[[Lanes, Lanes], Lanes] = _least
most: Callable[[Lanes, Lanes], Lanes] = _most
# Where the mask is true the first, and elsewhere the second.
pick: Callable[[Lanes, Lanes, Lanes], Lanes] = _pick
root: Callable[[Lanes], Lanes] = _root
everywhere: Callable[[float], Lanes] = _everywhere
# A mask as a whole number, with bit n for lane n.
bits: Callable[[Lanes], int] = _bits
# Of a record's field that has a float for each lane.
load: Callable[[Any], Lanes] = _load
store: Callable[[Any, Lanes], None] = _store
# The named float and the three after it, of records that are listed, or follow on from an index.
gather: Callable[[Any, Any, str], Four] = _gather
scatter: Callable[[Any, Any, str, Lanes, Lanes, Lanes, Lanes], None] = _scatter
