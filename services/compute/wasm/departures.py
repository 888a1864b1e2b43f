"""Loops that lanes leave at different times.

Keeping what those lanes will read would take a blend at each assignment. Instead the loop works on
copies, which can keep their strides, and each lane takes its values along as it leaves.
"""

from dataclasses import replace

from tickwork.content.kernels import ir, walking
from tickwork.services.compute.wasm.divergence import Divergence
from tickwork.services.compute.wasm.tree import copied

_LOOK_BACK = 16


class TestedInside(ir.Loop):
    """The first statement of its body was its condition, so a turn is charged for after that."""


def with_departures(block: ir.Block, divergence: Divergence) -> ir.Block:
    result: list[ir.Statement] = []
    for statement in block:
        match statement:
            case ir.If(condition, then, otherwise):
                sides = (with_departures(side, divergence) for side in (then, otherwise))
                result.append(ir.If(condition, *sides))
            case ir.Loop() if carried := _carried(statement, divergence):
                result += _rewritten(statement, carried, result)
            case ir.Loop() | ir.Scope():
                result.append(replace(statement, body=with_departures(statement.body, divergence)))
            case _:
                result.append(statement)
    return tuple(result)


def _carried(loop: ir.Loop, divergence: Divergence) -> list[ir.Var]:
    """What each turn of an innermost loop assigns, and is read after it."""
    inside, live = loop.body + loop.step, divergence.liveness
    if ("break", id(loop)) not in divergence.joins or loop.condition == ir.Const("bool", False):
        return []
    nested = list(walking.statements(inside))
    labels = {statement.label for statement in nested if isinstance(statement, ir.Scope)}
    if any(
        isinstance(statement, ir.Loop | ir.Barrier)
        or (isinstance(statement, ir.Leave) and statement.label not in labels)
        for statement in nested
    ):
        return []
    assigned = dict.fromkeys(each.target for each in inside if isinstance(each, ir.Assign))
    return [variable for variable in assigned if live.after[id(loop)] & live.bit(variable)]


def _value_after(variable: ir.Var, before: list[ir.Statement]) -> ir.Expression:
    """A constant, if it is known, so that the variable's own stride does not pass to its copy."""
    for statement in reversed(before[-_LOOK_BACK:]):
        if variable in walking.assigned((statement,)):
            if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Const):
                return statement.value
            break
    return variable


def _rewritten(loop: ir.Loop, carried: list[ir.Var], before: list[ir.Statement]) -> ir.Block:
    working = {each: ir.Var(each.type, f"{each.name}.working") for each in carried}
    taken = {each: ir.Var(each.type, f"{each.name}.taken") for each in carried}
    depart: ir.Block = (*(ir.Assign(taken[each], working[each]) for each in carried), ir.Break())
    if not isinstance(loop.condition, ir.Const):
        test = ir.If(ir.Unary("bool", "!", loop.condition), (ir.Break(),))
        loop = TestedInside(ir.Const("bool", True), (test, *loop.body), loop.step, loop.line)
    return (
        *(ir.Assign(working[each], _value_after(each, before)) for each in carried),
        copied(loop, working, depart),
        *(ir.Assign(each, taken[each]) for each in carried),
    )
