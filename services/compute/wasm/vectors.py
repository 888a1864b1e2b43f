"""Operations on a value in every lane, which takes several v128s. A true bool is an int32 of -1."""

import math
from collections.abc import Iterable, Sequence

from tickwork.content.kernels import ir
from tickwork.services.compute.wasm import scalars
from tickwork.services.compute.wasm.code import Function, i32
from tickwork.services.compute.wasm.layout import LANES
from tickwork.services.compute.wasm.scalars import BITWISE, COMPARISONS, REAL, sign

Lanes = Sequence[str]
SHAPES = {
    "bool": "i32x4",
    "int32": "i32x4",
    "uint32": "i32x4",
    "float32": "f32x4",
    "float64": "f64x2",
}


def per_part(type: ir.Type) -> int:
    return 2 if type == "float64" else 4


def parts(type: ir.Type) -> int:
    return LANES // per_part(type)


def each(instruction: str, *operands: Lanes) -> Lanes:
    return [f"({instruction} {' '.join(part)})" for part in zip(*operands, strict=True)]


def keep(code: Function, a: Lanes) -> Lanes:
    return [code.keep(part) for part in a]


def constant(type: ir.Type, value: float) -> Lanes:
    literal = scalars.literal(type, -value if type == "bool" else value)
    return [f"(v128.const {SHAPES[type]}{f' {literal}' * per_part(type)})"] * parts(type)


def wholes(values: Iterable[int]) -> Lanes:
    texts = [str(value % 2**32) for value in values]
    return [f"(v128.const i32x4 {' '.join(texts[at : at + 4])})" for at in range(0, LANES, 4)]


def spread(code: Function, type: ir.Type, scalar: str, stride: int = 0) -> Lanes:
    if type == "bool":
        scalar = f"(i32.sub {i32(0)} {scalar})"
    same = [code.keep(f"({SHAPES[type]}.splat {scalar})")] * parts(type)
    return each("i32x4.add", same, wholes(at * stride for at in range(LANES))) if stride else same


def lane(type: ir.Type, a: Lanes, at: int) -> str:
    part, at = divmod(at, per_part(type))
    scalar = f"({SHAPES[type]}.extract_lane {at} {a[part]})"
    return f"(i32.and {scalar} {i32(1)})" if type == "bool" else scalar


def of_scalars(type: ir.Type, values: Sequence[str]) -> Lanes:
    shape, count, result = SHAPES[type], per_part(type), []
    for first in range(0, LANES, count):
        part = f"({shape}.splat {values[first]})"
        for at in range(1, count):
            part = f"({shape}.replace_lane {at} {part} {values[first + at]})"
        result.append(part)
    return each("i32x4.neg", result) if type == "bool" else result


def bits_of(mask: Lanes) -> str:
    words = f"(i16x8.narrow_i32x4_s {' '.join(mask)})"
    return f"(i8x16.bitmask (i8x16.narrow_i16x8_s {words} (v128.const i64x2 0 0)))"


def mask_of(code: Function, bits: str) -> Lanes:
    own = wholes(1 << at for at in range(LANES))
    return each("i32x4.eq", each("v128.and", spread(code, "int32", bits), own), own)


def _words(a: str, b: str, *words: int) -> str:
    picked = " ".join(str(4 * word + byte) for word in words for byte in range(4))
    return f"(i8x16.shuffle {picked} {a} {b})"


def narrow(a: Lanes, word: int = 0) -> Lanes:
    """The low or the high word of each 64-bit lane."""
    return [_words(*pair, *range(word, 8, 2)) for pair in zip(a[::2], a[1::2], strict=True)]


def widen(code: Function, low: Lanes, high: Lanes) -> Lanes:
    pairs = zip(keep(code, low), keep(code, high), strict=True)
    return [_words(*pair, at, at + 4, at + 1, at + 5) for pair in pairs for at in (0, 2)]


def _halves(code: Function, a: Lanes) -> Lanes:
    return [half for part in keep(code, a) for half in (part, _words(part, part, 2, 3, 2, 3))]


def _joined(a: Lanes) -> Lanes:
    return [_words(*pair, 0, 1, 4, 5) for pair in zip(a[::2], a[1::2], strict=True)]


def select(code: Function, type: ir.Type, mask: Lanes, a: Lanes, b: Lanes) -> Lanes:
    if type == "float64":
        mask = keep(code, mask)
        mask = widen(code, mask, mask)
    return each("v128.bitselect", a, b, mask)


def unary(op: str, type: ir.Type, a: Lanes) -> Lanes:
    if type in REAL:  # `neg` would build its mask again at each use, even in a loop
        return each("v128.xor", a, constant(type, -0.0))
    return each(f"{SHAPES[type]}.neg" if op == "-" else "v128.not", a)


def binary(code: Function, op: str, type: ir.Type, a: Lanes, b: Lanes) -> Lanes:
    """Any but a whole-number division."""
    if op in BITWISE:
        return each(f"v128.{BITWISE[op]}", a, b)
    if op in ("<<", ">>"):
        a, b = keep(code, a), keep(code, b)
        pairs = [(lane(type, a, at), lane(type, b, at)) for at in range(LANES)]
        return of_scalars(type, [scalars.binary(op, type, *pair) for pair in pairs])
    result = each(f"{SHAPES[type]}.{scalars.instruction(op, type)}", a, b)
    return narrow(result) if type == "float64" and op in COMPARISONS else result


def divide(code: Function, op: str, type: ir.Type, a: Lanes, b: Lanes, alike: bool) -> Lanes:
    """Doubles divide 32-bit numbers exactly enough. Adding 1.5 * 2**52 leaves the low word."""
    a, b = keep(code, a), keep(code, b)
    dividends, divisors = convert(code, type, "float64", a), convert(code, type, "float64", b)
    real = each("f64x2.div", dividends, divisors)
    if alike:
        # One divisor for all. The nudge keeps a whole quotient from rounding to just below itself.
        reciprocal = f"(f64x2.div {constant('float64', 1 + 2**-40)[0]} {divisors[0]})"
        real = each("f64x2.mul", dividends, [code.keep(reciprocal)] * len(dividends))
    whole = narrow(each("f64x2.add", each("f64x2.trunc", real), constant("float64", 1.5 * 2**52)))
    return whole if op == "/" else each("i32x4.sub", a, each("i32x4.mul", whole, b))


def shift(op: str, type: ir.Type, a: Lanes, count: str) -> Lanes:
    return each(f"i32x4.{scalars.instruction(op, type)}", a, [count] * len(a))


def by_power_of_two(code: Function, op: str, type: ir.Type, a: Lanes, divisor: int) -> Lanes:
    a = rounded = keep(code, a)
    if type == "int32":  # towards zero
        bias = each("v128.and", shift(">>", type, a, i32(31)), constant(type, divisor - 1))
        rounded = each("i32x4.add", a, bias)
    if op == "/":
        return shift(">>", type, rounded, i32(divisor.bit_length() - 1))
    return each("i32x4.sub", a, each("v128.and", rounded, constant(type, -divisor)))


def convert(code: Function, source: ir.Type, to: ir.Type, a: Lanes) -> Lanes:
    if source == to:
        return a
    if to == "bool":
        return binary(code, "!=", source, a, constant(source, 0))
    if source == "bool":
        return convert(code, "int32", to, each("i32x4.neg", a))
    if to == "float64":
        how = "promote_low_f32x4" if source in REAL else f"convert_low_i32x4{sign(source)}"
        return each(f"f64x2.{how}", _halves(code, a))
    if source == "float64":
        how = "f32x4.demote_f64x2" if to in REAL else f"i32x4.trunc_sat_f64x2{sign(to)}"
        return _joined(each(f"{how}_zero", a))
    if to == "float32":
        return each(f"f32x4.convert_i32x4{sign(source)}", a)
    return each(f"i32x4.trunc_sat_f32x4{sign(to)}", a) if source == "float32" else a


def canonical(code: Function, type: ir.Type, a: Lanes) -> Lanes:
    if type not in REAL:
        return a
    a = keep(code, a)
    return each("v128.bitselect", a, constant(type, math.nan), each(f"{SHAPES[type]}.eq", a, a))
