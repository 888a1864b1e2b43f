"""Makes expressions, working out at once what is known: to the bit, and keeping every failure."""

import operator
from array import array
from collections.abc import Callable
from math import ceil, copysign, floor, inf, isfinite, isnan, sqrt, trunc
from typing import Any, cast

from tickwork.content.kernels import ir
from tickwork.content.kernels.types import FLOATS, RANGES
from tickwork.content.kernels.walking import can_fail, surely_inside

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **COMPARISONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
# The right side that changes no whole number.
_NEUTRAL = {"+": 0, "-": 0, "|": 0, "^": 0, "<<": 0, ">>": 0, "*": 1, "/": 1}
_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "floor": floor,
    "ceil": ceil,
    "trunc": trunc,
    "rint": round,
}
ZERO, ONE = ir.Const("int32", 0), ir.Const("int32", 1)
FALSE, TRUE = ir.Const("bool", False), ir.Const("bool", True)


def single(value: float) -> float:
    """The nearest float32. After one of + - * / sqrt in a double, this is the float32 result."""
    return array("f", [value])[0]


def constant(type: ir.Type, value: float) -> ir.Const:
    if type == "bool":
        return TRUE if value else FALSE
    if type in FLOATS:
        return ir.Const(type, single(value) if type == "float32" else float(value))
    least, most = RANGES[type]
    if isinstance(value, float):
        value = 0 if isnan(value) else max(least, min(most, value))
    return ir.Const(type, (int(value) - least) % 2**32 + least)


def whole_quotient(op: str, left: int, right: int) -> int:
    """Or the remainder. C rounds towards zero."""
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if op == "/" else left - quotient * right


def convert(type: ir.Type, operand: ir.Expression) -> ir.Expression:
    if operand.type == type:
        return operand
    if isinstance(operand, ir.Const):
        return constant(type, operand.value)
    if isinstance(operand, ir.Convert):
        inner = operand.operand
        if inner.type == "bool" or {type, operand.type, inner.type} == {"int32", "uint32"}:
            return convert(type, inner)
    if type == "bool":
        return binary("!=", operand, constant(operand.type, 0))
    return ir.Convert(type, operand)


def unary(op: str, operand: ir.Expression) -> ir.Expression:
    if isinstance(operand, ir.Const) and not isnan(value := operand.value):
        folded = -value if op == "-" else not value if op == "!" else ~int(value)
        return constant(operand.type, folded)
    if op == "!" and isinstance(operand, ir.Unary):
        return operand.operand
    return ir.Unary(operand.type, cast(Any, op), operand)


def binary(op: str, left: ir.Expression, right: ir.Expression, line: int = 0) -> ir.Expression:
    type: ir.Type = "bool" if op in COMPARISONS else left.type
    if isinstance(left, ir.Const) and isinstance(right, ir.Const):
        # The bits of a NaN are for the back end to decide.
        if (value := _result(op, left, right)) is not None and not isnan(value):
            return constant(type, value)
    elif left.type not in FLOATS:
        if isinstance(right, ir.Const) and (simpler := _simpler(op, left, right)):
            return simpler
        commutes = op in ("+", "*", "&", "|", "^")
        if commutes and isinstance(left, ir.Const) and (simpler := _simpler(op, right, left)):
            return simpler
    return ir.Binary(type, cast(Any, op), left, right, line)


def _result(op: str, left: ir.Const, right: ir.Const) -> float | None:
    a, b = left.value, right.value
    if op in ("/", "%") and left.type not in FLOATS:
        return whole_quotient(op, int(a), int(b)) if b else None
    if op == "/" and not b:
        return a * copysign(inf, b)
    return cast(float, OPERATORS[op](a, b % 32 if op in ("<<", ">>") else b))


def _simpler(op: str, other: ir.Expression, known: ir.Const) -> ir.Expression | None:
    if known.value == _NEUTRAL.get(op) or (op == "&" and known is TRUE):
        return other
    decides = (op in ("*", "&") and not known.value) or (op == "|" and known is TRUE)
    return known if decides and not can_fail(other) else None


def select(
    condition: ir.Expression, then: ir.Expression, otherwise: ir.Expression
) -> ir.Expression:
    if isinstance(condition, ir.Const):
        return then if condition.value else otherwise
    return ir.Select(then.type, condition, then, otherwise)


def call(type: ir.Type, function: str, arguments: tuple[ir.Expression, ...]) -> ir.Expression:
    """Only the functions whose result is exact are worked out here."""
    values = [a.value for a in arguments if isinstance(a, ir.Const) and isfinite(a.value)]
    if len(values) == len(arguments):
        first = values[0]
        if function in ("abs", "fabs"):
            return constant(type, abs(first))
        # Which of two zeros `fmin` gives is for the back end to decide.
        if function in ("min", "max") or (function in ("fmin", "fmax") and any(values)):
            return constant(type, min(values) if function.endswith("min") else max(values))
        if function == "sqrt" and first >= 0:
            return constant(type, sqrt(first))
        if function in _ROUNDINGS:
            return constant(type, copysign(_ROUNDINGS[function](first), first))
    return ir.Call(type, function, arguments)


def load(source: ir.Array, index: ir.Expression, line: int) -> ir.Expression:
    if source.values and isinstance(index, ir.Const) and surely_inside(source, index):
        return constant(source.type, source.values[int(index.value)])
    return ir.Load(source.type, source, index, line)
