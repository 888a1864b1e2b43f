"""Operations on a value that stands for all lanes. A bool is 0 or 1."""

import math

from tickwork.content.kernels import ir
from tickwork.services.compute.wasm.code import Function, i32

KINDS = {"bool": "i32", "int32": "i32", "uint32": "i32", "float32": "f32", "float64": "f64"}
WHOLE = ("int32", "uint32")
REAL = ("float32", "float64")
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
BITWISE = {"&": "and", "|": "or", "^": "xor"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "<<": "shl", ">>": "shr"}
_NAMES = COMPARISONS | BITWISE | _ARITHMETIC
_BY_SIGN = {"<", "<=", ">", ">=", "/", "%", ">>"}
# The functions that are one instruction on any float, and its name.
ROUNDINGS = {
    "sqrt": "sqrt",
    "fabs": "abs",
    "floor": "floor",
    "ceil": "ceil",
    "trunc": "trunc",
    "rint": "nearest",
}


def sign(type: ir.Type) -> str:
    return "_s" if type == "int32" else "_u"


def instruction(op: str, type: ir.Type) -> str:
    return _NAMES[op] + (sign(type) if op in _BY_SIGN and type not in REAL else "")


def literal(type: ir.Type, value: float) -> str:
    if type not in REAL:
        return str(int(value))
    return "nan" if math.isnan(value) else float(value).hex()


def constant(type: ir.Type, value: float) -> str:
    return f"({KINDS[type]}.const {literal(type, value)})"


def unary(op: str, type: ir.Type, a: str) -> str:
    if op == "-":
        return f"({KINDS[type]}.neg {a})" if type in REAL else f"(i32.sub {i32(0)} {a})"
    return f"(i32.eqz {a})" if type == "bool" else f"(i32.xor {a} {i32(-1)})"


def binary(op: str, type: ir.Type, a: str, b: str) -> str:
    return f"({KINDS[type]}.{instruction(op, type)} {a} {b})"


def wrapping_quotient(a: str, b: str) -> str:
    """In 32 bits, the least int over -1 would trap."""
    return f"(i32.wrap_i64 (i64.div_s (i64.extend_i32_s {a}) (i64.extend_i32_s {b})))"


def convert(source: ir.Type, to: ir.Type, a: str) -> str:
    if to == "bool":
        return binary("!=", source, a, constant(source, 0))
    if KINDS[source] == KINDS[to]:
        return a
    if to not in REAL:
        return f"(i32.trunc_sat_{KINDS[source]}{sign(to)} {a})"
    if source not in REAL:
        return f"({KINDS[to]}.convert_i32{sign(source)} {a})"
    return f"(f64.promote_f32 {a})" if to == "float64" else f"(f32.demote_f64 {a})"


def canonical(code: Function, type: ir.Type, a: str) -> str:
    """Processors disagree on a NaN's sign and payload, so only one NaN may ever show."""
    if type not in REAL:
        return a
    a = code.keep(a, KINDS[type])
    return f"(select {a} {constant(type, math.nan)} {binary('==', type, a, a)})"


def extreme(code: Function, function: str, type: ir.Type, a: str, b: str) -> str:
    """`min` or `max`. A NaN loses to a number."""
    a, b = code.keep(a, KINDS[type]), code.keep(b, KINDS[type])
    first = binary("<" if function.endswith("min") else ">", type, a, b)
    if type in REAL:
        first = f"(i32.or {first} {binary('!=', type, b, b)})"
    return f"(select {a} {b} {first})"


def load(type: ir.Type, address: str) -> str:
    if type == "bool":
        return f"(i32.ne (i32.load8_u {address}) {i32(0)})"
    return f"({KINDS[type]}.load {address})"


def store(type: ir.Type, address: str, value: str) -> str:
    return f"({KINDS[type]}.store{'8' * (type == 'bool')} {address} {value})"
