"""Maths that gives the same bits on every machine, for a number or a whole numpy column.

libm and numpy round `sin` and `exp` differently from one processor to the next. These use only
IEEE `+ - * / sqrt` and exact operations on exponents. Each is a range reduction and a Taylor
series, written without branches so that one text serves numbers and columns alike.
"""

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast, overload

import numpy as np

__all__ = [
    "acos", "asin", "atan", "atan2", "clamp", "cos", "exp", "hypot", "lerp", "log", "pi", "pow",
    "sin", "sqrt", "tan", "tau",
]  # fmt: skip

Real = TypeVar("Real", float, np.ndarray)
Function = TypeVar("Function", bound=Callable[..., Any])

pi = math.pi
"""Half a turn, in radians."""
tau = math.tau
"""A whole turn, in radians."""

_BITS = 160
_HALF_PI_SCALED = 0x1921FB54442D18469898CC51701B839A252049C11
_LOG_2_SCALED = 0xB17217F7D1CF79ABC9E3B39803F2F6AF40F34326
# Past this many radians the pieces of pi/2 no longer multiply exactly.
_ANGLE_MAX = 1e9
# Adding and removing this rounds to the nearest whole number.
_ROUNDER = 1.5 * 2**52
# A series is dozens of calls to numpy, so this many numbers are quicker one at a time.
_FEW = 16


def _pieces(scaled: int, bits: int, count: int) -> list[float]:
    """A constant as a sum of floats, all but the last short enough to multiply exactly."""
    pieces = []
    for _ in range(count - 1):
        dropped = scaled.bit_length() - bits
        head = scaled >> dropped << dropped
        pieces.append(head / 2**_BITS)
        scaled -= head
    return [*pieces, scaled / 2**_BITS]


_HALF_PI = _pieces(_HALF_PI_SCALED, 23, 4)
_LOG_2 = _pieces(_LOG_2_SCALED, 32, 2)
_SIN = [(-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1)]
_COS = [(-1) ** n / math.factorial(2 * n) for n in range(8, 0, -1)]
_EXP = [1 / math.factorial(n) for n in range(13, 1, -1)]
_ATANH = [1 / (2 * n + 1) for n in range(11, 0, -1)]
_ATAN = [(-1) ** n / (2 * n + 1) for n in range(21, 0, -1)]


def _portable(function: Function) -> Function:
    """Work in 64 bits whatever comes in, and let infinities and NaN pass as IEEE has them."""

    @wraps(function)
    def widened(*values: Any) -> Any:
        for value in values:
            if isinstance(value, np.ndarray):
                return _over_columns(function, values)
        return function(*map(float, values))

    return cast(Function, widened)


def _over_columns(function: Callable[..., Any], values: Sequence[Any]) -> Any:
    with np.errstate(all="ignore"):
        columns = [np.asarray(value, np.float64) for value in values]
        if len(columns) > 1:
            columns = [*np.broadcast_arrays(*columns)]
        shape = columns[0].shape
        # A table keeps its layout, which decides the order of a later sum.
        if columns[0].size > _FEW or len(shape) > 1:
            return function(*columns)
        numbers = [column.ravel().tolist() for column in columns]
        return np.array([*map(function, *numbers)], np.float64).reshape(shape)


def _pick(condition: Any, chosen: Any, otherwise: Any) -> Any:
    if type(condition) is bool:
        return chosen if condition else otherwise
    return np.where(condition, chosen, otherwise)


def _exact(value: Any) -> Any:
    """The module whose exactly rounded functions suit `value`."""
    return math if type(value) is float else np


def _series(x: Any, coefficients: Sequence[float]) -> Any:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def _reduce(x: Any, pieces: Sequence[float], period: float) -> tuple[Any, Any]:
    count = x / period + _ROUNDER - _ROUNDER
    for piece in pieces:
        x = x - count * piece
    return count, x


def _sine(x: Any, quarter_turns: int) -> Any:
    finite = abs(x) < math.inf
    x = _pick(finite, x, 0.0)
    count, rest = _reduce(_pick(abs(x) > _ANGLE_MAX, _exact(x).fmod(x, tau), x), _HALF_PI, pi / 2)
    quadrant = (count + quarter_turns) % 4
    square = rest * rest
    sine = rest + rest * square * _series(square, _SIN)
    cosine = 1.0 + square * _series(square, _COS)
    value = _pick(quadrant % 2 == 1, cosine, sine)
    return _pick(finite, _pick(quadrant >= 2, -value, value), math.nan)


@_portable
def sin(x: Real) -> Real:
    """The sine of an angle in radians."""
    return cast(Real, _sine(x, 0))


@_portable
def cos(x: Real) -> Real:
    """The cosine of an angle in radians."""
    return cast(Real, _sine(x, 1))


@_portable
def tan(x: Real) -> Real:
    """The tangent of an angle in radians."""
    return cast(Real, _sine(x, 0) / _sine(x, 1))


@_portable
def sqrt(x: Real) -> Real:
    """NaN below zero."""
    return cast(Real, _exact(x).sqrt(_pick(x >= 0, x, math.nan)))


@_portable
def hypot(x: Real, y: Real) -> Real:
    """The length of (x, y)."""
    return cast(Real, _exact(x).sqrt(x * x + y * y))


@_portable
def exp(x: Real) -> Real:
    """e to the power of `x`."""
    known = x == x
    count, rest = _reduce(clamp(_pick(known, x, 0.0), -750.0, 750.0), _LOG_2, _LOG_2[0])
    value = 1.0 + (rest + rest * rest * _series(rest, _EXP))
    whole = int(count) if type(count) is float else count.astype(np.int32)
    # In two halves, so that a result out of range overflows in a plain multiplication.
    half, ldexp = whole // 2, _exact(x).ldexp
    return cast(Real, _pick(known, ldexp(value, half) * ldexp(1.0, whole - half), math.nan))


@_portable
def log(x: Real) -> Real:
    """The natural logarithm: minus infinity at zero, and NaN below it."""
    usual = (x > 0) & (x < math.inf)
    mantissa, exponent = _exact(x).frexp(_pick(usual, x, 1.0))
    low = mantissa < math.sqrt(0.5)
    mantissa, exponent = _pick(low, mantissa * 2, mantissa), _pick(low, exponent - 1, exponent)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    rest = 2 * (ratio + ratio * square * _series(square, _ATANH))
    value = exponent * _LOG_2[0] + (exponent * _LOG_2[1] + rest)
    return cast(Real, _pick(usual, value, _pick(x > 0, x, _pick(x == 0, -math.inf, math.nan))))


@_portable
def pow(base: Real, exponent: Any) -> Real:
    """Whole exponents from 0 to 63 are repeated multiplications, so small powers are exact."""
    whole = _pick(abs(exponent) == math.inf, 0.0, exponent) % 1 == 0
    small = whole & (exponent >= 0) & (exponent < 64)
    bits = _pick(small, exponent, 0.0)
    product, square = 1.0, abs(base)
    for _ in range(6):
        product = _pick(bits % 2 == 1, product * square, product)
        bits, square = bits // 2, square * square
    size = _pick(small, product, _pick(abs(base) == 1, 1.0, exp(exponent * log(abs(base)))))
    signed = _pick(whole, _pick(exponent % 2 == 1, -size, size), math.nan)
    return cast(Real, _pick(base < 0, signed, size))


@_portable
def atan2(y: Real, x: Real) -> Real:
    """The angle of the point (x, y), from -pi to pi."""
    steep = abs(y) > abs(x)
    short, long = _pick(steep, abs(x), abs(y)), _pick(steep, abs(y), abs(x))
    # Equal sides cover 0/0 and inf/inf.
    ratio = _pick(short == long, _pick(long == 0, 0.0, 1.0), short / _pick(long == 0, 1.0, long))
    far = ratio > math.sqrt(2) - 1
    ratio = _pick(far, (ratio - 1) / (ratio + 1), ratio)
    square = ratio * ratio
    angle = ratio + ratio * square * _series(square, _ATAN) + _pick(far, pi / 4, 0.0)
    angle = _pick(steep, pi / 2 - angle, angle)
    copysign = _exact(x).copysign
    angle = copysign(_pick(copysign(1.0, x) < 0, pi - angle, angle), y)
    return cast(Real, _pick(angle == angle, angle, math.nan))


def atan(x: Real) -> Real:
    """The arc tangent, from -pi/2 to pi/2."""
    return atan2(x, cast(Any, 1.0))


@_portable
def asin(x: Real) -> Real:
    """The arc sine, from -pi/2 to pi/2."""
    return atan2(x, sqrt((1 - x) * (1 + x)))


@_portable
def acos(x: Real) -> Real:
    """The arc cosine, from 0 to pi."""
    return atan2(sqrt((1 - x) * (1 + x)), x)


@overload
def clamp(value: int, low: int, high: int) -> int: ...
@overload
def clamp(value: Real, low: float, high: float) -> Real: ...
def clamp(value: Any, low: float, high: float) -> Any:
    """The nearest value from `low` to `high`."""
    if isinstance(value, np.ndarray):
        return value.clip(low, high)
    return low if value < low else high if value > high else value


def lerp(start: Real, end: Real, share: Any) -> Real:
    """`start` at a share of 0 and `end` at 1. It goes on past either."""
    return cast(Real, start + (end - start) * share)
