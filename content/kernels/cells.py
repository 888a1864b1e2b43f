"""A small local array whose every index is known becomes variables, which live in registers."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any

from tickwork.content.kernels import ir
from tickwork.content.kernels.folding import constant
from tickwork.content.kernels.walking import expressions, statements, surely_inside

_LENGTH_MAX = 16
Cells = dict[str, list[ir.Var]]


def cells_for(body: ir.Block, arrays: Iterable[ir.Array], unique: Callable[[str], str]) -> Cells:
    small = {a.name: a for a in arrays if a.space == "local" and a.length <= _LENGTH_MAX}
    for statement in statements(body if small else ()):
        for part in (statement, *expressions(statement)):
            if isinstance(part, ir.Load | ir.Store) and not surely_inside(part.array, part.index):
                small.pop(part.array.name, None)
    return {
        name: [ir.Var(array.type, unique(f"{name}{at}")) for at in range(array.length)]
        for name, array in small.items()
    }


def with_cells(block: ir.Block, cells: Cells) -> ir.Block:
    done: list[ir.Statement] = []
    for statement in block:
        if isinstance(statement, ir.Clear) and statement.array.name in cells:
            done += (
                ir.Assign(cell, constant(cell.type, 0)) for cell in cells[statement.array.name]
            )
        else:
            done.append(_rewritten(statement, cells))
    return tuple(done)


def _rewritten(node: Any, cells: Cells) -> Any:
    match node:
        case ir.Load(_, array, ir.Const(value=at)) if array.name in cells:
            return cells[array.name][int(at)]
        case ir.Store(array, ir.Const(value=at), value) if array.name in cells:
            return ir.Assign(cells[array.name][int(at)], _rewritten(value, cells))
        # A block, or a call's arguments.
        case tuple():
            return with_cells(node, cells)
        case ir.Var() | ir.Const() | ir.Array() | str() | int() | None:
            return node
    parts = {field.name: _rewritten(getattr(node, field.name), cells) for field in fields(node)}
    return replace(node, **parts)
