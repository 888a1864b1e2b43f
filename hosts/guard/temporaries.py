"""Telling a masked copy that a game works in from one that it takes for the column."""

import ast
import linecache
from functools import lru_cache
from types import CodeType

_IN_PLACE = ("fill", "sort", "partition", "put")
_WRITE_THEIR_FIRST = ("copyto", "put", "place", "putmask", "at", "shuffle")


@lru_cache(maxsize=1024)
def is_temporary(code: CodeType, file: str, line: int) -> bool:
    """Whether that line puts a copy in a variable that is read after the last write to it."""
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):  # it was edited since
        return False
    around = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and _spans(node, line)]
    functions = [node for node in around if isinstance(node, ast.FunctionDef)]
    return bool(functions) and any(_keeps(each, functions[-1]) for each in around)


def _keeps(statement: ast.stmt, function: ast.FunctionDef) -> bool:
    match statement:
        case ast.Assign([target], value) | ast.AnnAssign(target, _, value):
            if isinstance(value, ast.Call):  # a helper worked in it, and gave a result
                return any(isinstance(each, ast.Subscript) for each in value.args)
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            names = [part.id for part in parts if isinstance(part, ast.Name)]
            ends = [_is_read_last(function, name, statement.lineno) for name in names]
            return True in ends and False not in ends
    return isinstance(statement, ast.Return)  # what the caller does with it is not known


def _spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or line)


def _is_read_last(function: ast.FunctionDef, name: str, line: int) -> bool | None:
    """None if nothing seems to write to it."""
    nodes = [node for node in ast.walk(function) if getattr(node, "lineno", 0) >= line]
    uses = {each for each in nodes if isinstance(each, ast.Name) and each.id == name}
    writes = [each for each in nodes if isinstance(each, ast.stmt) and _writes(each, name)]
    reads = [use for use in uses if isinstance(use.ctx, ast.Load)]
    if not writes:  # but for something that it is passed to
        handed = (each for each in nodes if isinstance(each, ast.Call))
        return len(reads) > 1 if any(uses & {*call.args} for call in handed) else None
    last = max(writes, key=_place)
    # In a loop, what stands before a write also comes after it.
    loops = [each for each in nodes if isinstance(each, ast.For | ast.While)]
    since = min(_place(each) for each in (last, *loops) if _spans(each, last.lineno))
    in_writes = {part for write in writes for part in ast.walk(write)}
    return any(_place(read) > since and read not in in_writes for read in reads)


def _place(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _writes(statement: ast.stmt, name: str) -> bool:
    written: list[ast.expr] = []
    match statement:
        case ast.AugAssign(target):
            written = [target]
        case ast.Assign(targets):
            written = [each for each in targets if isinstance(each, ast.Subscript)]
        case ast.Expr(ast.Call(called, arguments, keywords)):
            written = [each.value for each in keywords if each.arg == "out"]
            if isinstance(called, ast.Attribute):
                written += [called.value] * (called.attr in _IN_PLACE)
                written += arguments[:1] * (called.attr in _WRITE_THEIR_FIRST)
    return any(ast.unparse(each).partition("[")[0] == name for each in written)
