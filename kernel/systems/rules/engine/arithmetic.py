"""`Num`'s arithmetic for compiled code, on counts of millionths.

Each function gives `OVERFLOW` where `Num` raises. That is no operand, so look for it at each step.
numba lets LLVM assume that signed sums and products never wrap, so those that may are intrinsics.
"""

import math
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from tickwork.kernel.systems.compiling.decorators import inline, inner
from tickwork.messages.num import RAW_MAX, SCALE

OVERFLOW = -(2**63)
FLOOR, CEILING, NEAREST, TOWARD_ZERO = range(4)
# Up to here a float's root is within a few millionths, so its square is off by less than 2**63.
LENGTH_MAX = 2.0**54
_WORD, _WIDE = ir.IntType(64), ir.IntType(128)


def _instructions(emit: Callable[[Any, Any, Any], Any]) -> Callable[[int, int], int]:
    """A function of two words, whose instructions go straight into its caller."""

    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return emit(builder, *words)

    def typed(context: Any, a: Any, b: Any) -> Any:
        return types.int64(types.int64, types.int64), generate

    return cast(Callable[[int, int], int], intrinsic(typed))


def _or_overflow(builder: Any, pair: Any) -> Any:
    wrapped, result = builder.extract_value(pair, 1), builder.extract_value(pair, 0)
    return builder.select(wrapped, _WORD(OVERFLOW), result)


add = _instructions(lambda builder, a, b: _or_overflow(builder, builder.sadd_with_overflow(a, b)))


@_instructions
def subtract(builder: Any, a: Any, b: Any) -> Any:
    return _or_overflow(builder, builder.ssub_with_overflow(a, b))


@_instructions
def _high_product(builder: Any, a: Any, b: Any) -> Any:
    """All but the low 63 bits of the product of two sizes."""
    product = builder.mul(builder.zext(a, _WIDE), builder.zext(b, _WIDE))
    return builder.trunc(builder.lshr(product, _WIDE(63)), _WORD)


_wrapping_sum = _instructions(ir.IRBuilder.add)
_wrapping_difference = _instructions(ir.IRBuilder.sub)
_wrapping_product = _instructions(ir.IRBuilder.mul)
# Of two sizes, and with none of the care that `//` takes over signs and zero.
_quotient = _instructions(ir.IRBuilder.udiv)


@inline
def multiply(a: int, b: int) -> int:
    return mul_div(a, b, SCALE)


@inline
def divide(a: int, b: int) -> int:
    return mul_div(a, SCALE, b)


@inline
def mul_div(a: int, b: int, c: int) -> int:
    """`a * b / c`, half to even. Inlined, so that dividing by a constant becomes a product."""
    first, second, divisor = abs(a), abs(b), abs(c)
    high, low = _high_product(first, second), _wrapping_product(first, second) & RAW_MAX
    if high >= divisor:  # as it is when dividing by zero
        return OVERFLOW
    whole = _long_quotient(high, low, divisor) if high else _quotient(low, divisor)
    rest = _wrapping_difference(low, _wrapping_product(whole, divisor)) & RAW_MAX
    # One past the greatest count wraps to `OVERFLOW`, which is its own negation.
    size = _wrapping_sum(whole, rest + (whole & 1) > divisor - rest)
    return _wrapping_difference(0, size) if a ^ b ^ c < 0 else size


@inner
def _long_quotient(high: int, low: int, divisor: int) -> int:
    """A bit at a time, since LLVM's own 128-bit division calls a library that may be absent."""
    whole, rest, place = 0, high, 63
    while place:
        place -= 1
        # Twice the rest might not fit a word, so the divisor is brought down to it.
        carried = rest + (low >> place & 1)
        fits = carried >= divisor - rest
        rest = _wrapping_sum(carried, rest - divisor * fits)
        whole = whole << 1 | fits
    return whole


@inline
def remainder(a: int, b: int) -> int:
    """It has the sign of `a`."""
    if b == 0:
        return OVERFLOW
    rest = abs(a) - _quotient(abs(a), abs(b)) * abs(b)
    return -rest if a < 0 else rest


@inline
def rounded(a: int, mode: int) -> int:
    """To a whole number, which is still counted in millionths."""
    whole = _quotient(abs(a), SCALE)
    rest = abs(a) - whole * SCALE
    if mode == NEAREST:
        grows = 2 * rest + (whole & 1) > SCALE
    else:
        grows = (rest > 0) & (mode == (FLOOR if a < 0 else CEILING))
    size = add(whole * SCALE, grows * SCALE)
    return _wrapping_difference(0, size) if a < 0 else size


@inline
def square_root(a: int) -> int:
    """Rounded down."""
    if a < 0:
        return OVERFLOW
    return _root(math.sqrt(float(a) * SCALE), _wrapping_product(a, SCALE))


@inline
def length(dx: int, dy: int) -> int:
    """The root of `dx * dx + dy * dy`, rounded down. Past `LENGTH_MAX` it is `OVERFLOW`."""
    near = math.sqrt(float(dx) * dx + float(dy) * dy)
    if near > LENGTH_MAX:
        return OVERFLOW
    return _root(near, _wrapping_sum(_wrapping_product(dx, dx), _wrapping_product(dy, dy)))


@inline
def _root(near: float, square: int) -> int:
    """The exact root, from one that is `near` and the low 64 bits of its `square`."""
    root = int(near)
    excess = _wrapping_difference(square, _wrapping_product(root, root))
    while excess < 0:
        root -= 1
        excess += 2 * root + 1
    while excess > 2 * root:
        excess -= 2 * root + 1
        root += 1
    return root
