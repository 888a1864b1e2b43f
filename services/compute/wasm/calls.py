"""The functions that take only a few instructions. The maths library has the others."""

from tickwork.content.kernels import ir
from tickwork.services.compute.wasm import vectors
from tickwork.services.compute.wasm.code import Function
from tickwork.services.compute.wasm.scalars import ROUNDINGS, sign
from tickwork.services.compute.wasm.vectors import SHAPES, Lanes, canonical, each


def in_place(code: Function, function: str, type: ir.Type, arguments: list[Lanes]) -> Lanes | None:
    """`type` is the first argument's."""
    shape, a = SHAPES[type], arguments[0]

    def shown(value: Lanes) -> Lanes:
        return value if code.in_library else canonical(code, type, value)

    match function:
        case "fabs":  # as with negation, a constant mask is made only once
            return each("v128.andnot", a, vectors.constant(type, -0.0))
        case _ if function in ROUNDINGS:
            return each(f"{shape}.{ROUNDINGS[function]}", a)
        case "abs":
            return each("i32x4.abs", a)
        case "min" | "max":
            return each(f"i32x4.{function}{sign(type)}", *arguments)
        case "fmin" | "fmax":
            a, b = (vectors.keep(code, argument) for argument in arguments)
            # pmin(b, a) is a < b ? a : b.
            chosen = each(f"{shape}.p{function[1:]}", b, a)
            return each("v128.bitselect", chosen, a, each(f"{shape}.eq", b, b))
        case "divide":
            return each(f"{shape}.div", *arguments)
        case "isnan":
            a = vectors.keep(code, a)
            return vectors.binary(code, "!=", type, a, a)
        case "copysign":
            signs = shown(arguments[1])
            return each("v128.bitselect", signs, a, vectors.constant(type, -0.0))
        case "float_as_int" | "float_as_uint" | "int_as_float" | "uint_as_float":
            return shown(a)
        case "high_word" | "low_word":
            return vectors.narrow(shown(a), int(function == "high_word"))
        case "join_words":
            return vectors.widen(code, arguments[1], a)
    return None
