"""Finding the loops that count up by one, whose turns can be bounded at no cost to each."""

from dataclasses import dataclass

from tickwork.content.kernels import ir, walking
from tickwork.content.kernels.types import RANGES

# A loop of constant length is left as it is up to here, so that the driver can unroll it.
_SHORT_TURNS_MAX = 4096


@dataclass(frozen=True, slots=True)
class Counted:
    """It goes on while `counter < end` and all of `others`. Nothing in it changes `end`."""

    counter: ir.Var
    end: ir.Expression
    others: tuple[ir.Expression, ...]
    is_short: bool


def counted(loop: ir.Loop, before: ir.Statement | None) -> Counted | None:
    assigned = walking.assigned(loop.body + loop.step)
    terms = _terms(loop.condition)
    for term in terms:
        if not (found := _bound(term)):
            continue
        counter, end = found
        if assigned.count(counter) == 1 and _advances(loop, counter) and _is_fixed(end, assigned):
            others = tuple(other for other in terms if other is not term)
            return Counted(counter, end, others, _is_short(before, counter, end))
    return None


def _terms(condition: ir.Expression) -> list[ir.Expression]:
    match condition:
        case ir.Binary("bool", "&", left, right) | ir.Select(_, left, right, ir.Const(_, False)):
            return _terms(left) + _terms(right)
    return [condition]


def _bound(term: ir.Expression) -> tuple[ir.Var, ir.Expression] | None:
    match term:
        case ir.Binary(_, "<", ir.Var("int32" | "uint32") as counter, end):
            return counter, end
        case ir.Binary(_, "<=", ir.Var("int32" | "uint32") as counter, ir.Const(type, last)):
            return (counter, ir.Const(type, last + 1)) if last < RANGES[type][1] else None
    return None


def _advances(loop: ir.Loop, counter: ir.Var) -> bool:
    """By one, in every turn."""
    skips = any(isinstance(statement, ir.Continue) for statement in walking.statements(loop.body))
    for statement in loop.step if skips else loop.body + loop.step:
        match statement:
            case ir.Assign(target, ir.Binary(_, "+", left, ir.Const(_, 1))):
                if target == left == counter:
                    return True
    return False


def _is_fixed(expression: ir.Expression, assigned: list[ir.Var]) -> bool:
    match expression:
        case ir.Var():
            return expression not in assigned
        case ir.Convert(_, operand) | ir.Unary(_, _, operand):
            return _is_fixed(operand, assigned)
        case ir.Binary(_, _, left, right):
            return _is_fixed(left, assigned) and _is_fixed(right, assigned)
        case ir.Call(_, _, arguments):
            return all(_is_fixed(argument, assigned) for argument in arguments)
    return isinstance(expression, ir.Const | ir.Place)


def _is_short(before: ir.Statement | None, counter: ir.Var, end: ir.Expression) -> bool:
    match before, end:
        case ir.Assign(target, ir.Const(_, first)), ir.Const(_, after) if target == counter:
            return after - first <= _SHORT_TURNS_MAX
    return False
