"""Questions about a piece of the IR."""

from collections.abc import Iterable, Iterator

from tickwork.content.kernels import ir
from tickwork.content.kernels.types import FLOATS

JUMPS = (ir.Leave, ir.Break, ir.Continue, ir.Return)


def operands(node: ir.Expression | ir.Statement) -> tuple[ir.Expression, ...]:
    """The expressions directly in it, leaving out those of a statement's blocks."""
    match node:
        case ir.Var() | ir.Const():
            return ()
        case ir.Binary():
            return node.left, node.right
        case ir.Assign():
            return (node.value,)
        case ir.Unary() | ir.Convert():
            return (node.operand,)
        case ir.Load():
            return (node.index,)
        case ir.Select():
            return node.condition, node.then, node.otherwise
        case ir.Call():
            return node.arguments
        case ir.Store() | ir.Atomic():
            return node.index, node.value
        case ir.If() | ir.Loop():
            return (node.condition,)
    return ()


def expressions(node: ir.Expression | ir.Statement) -> list[ir.Expression]:
    """`operands`, and theirs in turn."""
    found = list(operands(node))
    for expression in found:
        found += operands(expression)
    return found


def statements(block: Iterable[ir.Statement]) -> Iterator[ir.Statement]:
    """At any depth, in the order of the source."""
    waiting = list(block)[::-1]
    while waiting:
        yield (statement := waiting.pop())
        waiting += reversed(_inside(statement))


def depth(block: ir.Block) -> int:
    level, count = list(block), 0
    while level:
        level, count = [inner for statement in level for inner in _inside(statement)], count + 1
    return count


def _inside(statement: ir.Statement) -> ir.Block:
    if isinstance(statement, ir.If):
        return statement.then + statement.otherwise
    if isinstance(statement, ir.Loop):
        return statement.body + statement.step
    return statement.body if isinstance(statement, ir.Scope) else ()


def has_barrier(*block: ir.Statement) -> bool:
    return any(isinstance(statement, ir.Barrier) for statement in statements(block))


def assigned(block: Iterable[ir.Statement]) -> list[ir.Var]:
    return [
        s.target for s in statements(block) if isinstance(s, ir.Assign | ir.Atomic) and s.target
    ]


def can_fail(expression: ir.Expression) -> bool:
    if isinstance(expression, ir.Load):
        return not surely_inside(expression.array, expression.index)
    if isinstance(expression, ir.Binary) and expression.op in ("/", "%"):
        divisor = expression.right
        if expression.type not in FLOATS and not (isinstance(divisor, ir.Const) and divisor.value):
            return True
    return any(map(can_fail, operands(expression)))


def surely_inside(array: ir.Array, index: ir.Expression) -> bool:
    return isinstance(index, ir.Const) and 0 <= index.value < array.length


def always_jumps(block: ir.Block | list[ir.Statement]) -> bool:
    if block and isinstance(last := block[-1], ir.If):
        return always_jumps(last.then) and always_jumps(last.otherwise)
    return bool(block) and isinstance(block[-1], JUMPS)
