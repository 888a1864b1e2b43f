"""Arithmetic for compiled code. A vector is a complex number, so that to turn it is to multiply."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from tickwork.kernel.systems.physics.compiled import inline

_TAU = 2 * math.pi
# The next float32 above pi, which an angle may round to.
_HALF_TURN = float(np.float32(math.pi))


def _in_doubles(result: Any, build: Callable[..., Any], *kinds: Any) -> Any:
    """The signature and code of an intrinsic, which unlike a function takes no time to compile."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers: list[Any] = []
        for kind, value in zip(kinds, arguments, strict=True):
            numbers += cgutils.unpack_tuple(builder, value, 2) if kind == _VECTOR else [value]
        made = build(builder, *numbers)
        return cgutils.make_anonymous_struct(builder, made) if result == _VECTOR else made

    return result(*kinds), lower


_VECTOR, _REAL = types.complex128, types.float64


@intrinsic
def _dot(_: Any, a: Any, b: Any) -> Any:
    def build(code: Any, ax: Any, ay: Any, bx: Any, by: Any) -> Any:
        return code.fadd(code.fmul(ax, bx), code.fmul(ay, by))

    return _in_doubles(_REAL, build, _VECTOR, _VECTOR)


@intrinsic
def _cross(_: Any, a: Any, b: Any) -> Any:
    def build(code: Any, ax: Any, ay: Any, bx: Any, by: Any) -> Any:
        return code.fsub(code.fmul(ax, by), code.fmul(ay, bx))

    return _in_doubles(_REAL, build, _VECTOR, _VECTOR)


@intrinsic
def _scaled(_: Any, vector: Any, factor: Any) -> Any:
    def build(code: Any, x: Any, y: Any, by: Any) -> Any:
        return code.fmul(x, by), code.fmul(y, by)

    return _in_doubles(_VECTOR, build, _VECTOR, _REAL)


@intrinsic
def _across(_: Any, vector: Any) -> Any:
    return _in_doubles(_VECTOR, lambda code, x, y: (code.fneg(y), x), _VECTOR)


@intrinsic
def _stirred(_: Any, stamp: Any, value: Any) -> Any:
    word = ir.IntType(64)

    def build(code: Any, mixed: Any, number: Any) -> Any:
        if isinstance(value, types.Float):
            number = code.bitcast(code.fadd(number, number.type(0)), word)
        mixed = code.mul(code.xor(mixed, number), word(0x2545F4914F6CDD1D))
        return code.add(code.xor(mixed, code.lshr(mixed, word(29))), word(1))

    given = _REAL if isinstance(value, types.Float) else types.int64
    return _in_doubles(types.int64, build, types.int64, given)


@intrinsic
def _lowest_bit(_: Any, mask: Any) -> Any:
    return _in_doubles(types.int64, lambda code, a: code.cttz(a, cgutils.false_bit), types.int64)


double: Callable[[float], float] = np.float64
widened: Callable[[complex], complex] = np.complex128
# An index that is known not to be negative needs no check for counting from the end.
unsigned: Callable[[int], int] = cast(Any, np.uint32)
dot: Callable[[complex, complex], float] = _dot
# Above 0 if the second lies clockwise of the first, on the screen.
cross: Callable[[complex, complex], float] = _cross
scaled: Callable[[complex, float], complex] = _scaled
# A quarter turn clockwise.
across: Callable[[complex], complex] = _across
# A hash with one more number in it.
stirred: Callable[[int, float], int] = _stirred
# Its place, or 64 if there is none.
lowest_bit: Callable[[int], int] = _lowest_bit


@inline
def length(vector: complex) -> float:
    return math.sqrt(dot(vector, vector))


@inline
def unit(vector: complex) -> complex:
    """Downward, for one with no length."""
    size = length(vector)
    return complex(vector.real / size, vector.imag / size) if size > 1e-30 else 1j


@inline
def wrapped(angle: float) -> float:
    """The same direction, within half a turn of 0."""
    return angle if abs(angle) <= _HALF_TURN else angle - _TAU * np.floor(angle / _TAU + 0.5)


@inline
def cos_sin(angle: Any) -> tuple[Any, Any]:
    """Of a number or of lanes, within half a turn of 0: series for half of it, then doubling."""
    half = angle * 0.5
    square = half * half
    sine = 1 / 362880 + square * (-1 / 39916800 + square * (1 / 6227020800))
    sine = half * (
        1.0 + square * (-1 / 6 + square * (1 / 120 + square * (-1 / 5040 + square * sine)))
    )
    cosine = 1 / 40320 + square * (-1 / 3628800 + square * (1 / 479001600))
    cosine = 1.0 + square * (-1 / 2 + square * (1 / 24 + square * (-1 / 720 + square * cosine)))
    return 1.0 - 2.0 * sine * sine, 2.0 * sine * cosine


@inline
def facing(angle: float) -> complex:
    """What to multiply a vector by, to turn it by any angle."""
    cosine, sine = cos_sin(wrapped(angle))
    return complex(cosine, sine)
