"""Every function that an `ir.Call` can name, and how C and CUDA spell it.

A call is told apart by its function and its arguments' types: `sinf(x)` is `sin` of a float32.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tickwork.content.kernels.ir import Type


@dataclass(frozen=True, slots=True)
class Signature:
    function: str
    parameters: tuple[Type, ...]
    result: Type


_OF_ONE = [
    "sqrt", "rsqrt", "cbrt", "fabs", "floor", "ceil", "trunc", "round", "rint", "sin", "cos", "tan",
    "sinpi", "cospi", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
    "exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc",
]  # fmt: skip
_OF_TWO = ["fmin", "fmax", "fmod", "copysign", "hypot", "atan2", "pow", "fdim"]
_TESTS = ["isnan", "isinf", "isfinite", "signbit"]
# The same functions here: there is no faster, rougher kind.
_FAST = ["sin", "cos", "tan", "exp", "exp10", "log", "log2", "log10", "pow"]
_REALS: tuple[Type, ...] = ("float32", "float64")
_WHOLES: tuple[Type, ...] = ("int32", "uint32")


def _real(function: str, real: Type) -> Signature:
    if function == "ldexp":
        return Signature(function, (real, "int32"), real)
    count = 3 if function == "fma" else 2 if function in _OF_TWO else 1
    return Signature(function, (real,) * count, "bool" if function in _TESTS else real)


def _spellings() -> Iterator[tuple[str, Signature]]:
    single, double = _REALS
    for function in (*_OF_ONE, *_OF_TWO, "fma", "ldexp"):
        yield function + "f", _real(function, single)
        yield from ((function, _real(function, real)) for real in _REALS)
    for function in _TESTS:
        yield from ((function, _real(function, real)) for real in _REALS)
    for function in _FAST:
        yield f"__{function}f", _real(function, single)
    for spelling, function in ("nearbyint", "rint"), ("scalbn", "ldexp"):
        yield spelling + "f", _real(function, single)
        yield from ((spelling, _real(function, real)) for real in _REALS)
    for name in "min", "max":
        yield from ((name, Signature(name, (whole, whole), whole)) for whole in _WHOLES)
        yield from ((name, _real("f" + name, real)) for real in _REALS)
        yield "u" + name, Signature(name, ("uint32", "uint32"), "uint32")
    yield "abs", Signature("abs", ("int32",), "int32")
    yield from (("abs", _real("fabs", real)) for real in _REALS)
    yield "__fsqrt_rn", _real("sqrt", single)
    yield "__fmaf_rn", _real("fma", single)
    yield "fdividef", Signature("divide", (single, single), single)
    yield "__fdividef", Signature("divide", (single, single), single)
    yield "__saturatef", Signature("saturate", (single,), single)
    yield "__float_as_int", Signature("float_as_int", (single,), "int32")
    yield "__float_as_uint", Signature("float_as_uint", (single,), "uint32")
    yield "__int_as_float", Signature("int_as_float", ("int32",), single)
    yield "__uint_as_float", Signature("uint_as_float", ("uint32",), single)
    yield "__double2hiint", Signature("high_word", (double,), "int32")
    yield "__double2loint", Signature("low_word", (double,), "int32")
    yield "__hiloint2double", Signature("join_words", ("int32", "int32"), double)
    for name in "popc", "clz", "ffs":
        yield "__" + name, Signature(name, ("uint32",), "int32")
    yield "__brev", Signature("brev", ("uint32",), "uint32")
    yield "__umulhi", Signature("umulhi", ("uint32", "uint32"), "uint32")
    yield "__mulhi", Signature("mulhi", ("int32", "int32"), "int32")


def _by_spelling() -> dict[str, tuple[Signature, ...]]:
    table: dict[str, tuple[Signature, ...]] = {}
    for spelling, signature in _spellings():
        table[spelling] = (*table.get(spelling, ()), signature)
    return table


# Where a spelling has several signatures, the arguments' common type picks one, and float64 if
# none has it: `sqrt(2)` is a double, as in C++.
FUNCTIONS = _by_spelling()

# `sincosf(x, &s, &c)` stores two calls, each by one of the spellings above.
PAIRS = {
    "sincosf": ("sinf", "cosf"),
    "__sincosf": ("sinf", "cosf"),
    "sincos": ("sin", "cos"),
    "sincospif": ("sinpif", "cospif"),
    "sincospi": ("sinpi", "cospi"),
}
