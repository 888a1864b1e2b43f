"""Puts a kernel's body in the form that the other passes expect."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tickwork.content.kernels import ir
from tickwork.content.kernels.walking import expressions, has_barrier, statements

_BREAK = (ir.Break(),)


def size_of(block: ir.Block) -> int:
    return sum(1 + len(expressions(statement)) for statement in statements(block))


def prepared(body: ir.Block, last: bool = True, ends: frozenset[int] = frozenset()) -> ir.Block:
    """A copy in which no statement appears twice, so that each can be known by its `id`.

    Barriers wait for no thread that has returned. So a thread that skips one with nothing after it
    returns here, and a branch without a barrier goes before a branch with one. `last` says that the
    kernel ends with `body`, and `ends` has the labels of the scopes that it ends with.
    """
    return tuple(
        _prepared(statement, last and at == len(body) and has_barrier(statement), ends)
        for at, statement in enumerate(body, 1)
    )


def _prepared(statement: ir.Statement, last: bool, ends: frozenset[int]) -> ir.Statement:
    match statement:
        case ir.If(condition, then, otherwise):
            then, otherwise = prepared(then, last, ends), prepared(otherwise, last, ends)
            if has_barrier(*then) and not has_barrier(*otherwise):
                condition, then, otherwise = ir.Unary("bool", "!", condition), otherwise, then
            if last and not has_barrier(*then):
                then = (*then, ir.Return())
            return ir.If(condition, then, otherwise)
        case ir.Loop(condition, body, step, line):
            return ir.Loop(
                condition, prepared(body, False, ends), prepared(step, False, ends), line
            )
        case ir.Scope(label, body):
            return ir.Scope(label, prepared(body, last, ends | {label} if last else ends))
        case ir.Leave(label) if label in ends:
            return ir.Return()
    return replace(statement)


def copied(node: Any, names: Mapping[Any, ir.Expression], breaks: ir.Block = _BREAK) -> Any:
    """It shares only leaves with `node`, and has some variables and each `Break` replaced."""
    match node:
        case ir.Var() | ir.Place():
            return names.get(node, node)
        case tuple():
            return tuple(
                new
                for old in node
                for new in (
                    map(replace, breaks)
                    if isinstance(old, ir.Break)
                    else [copied(old, names, breaks)]
                )
            )
        case ir.Const() | ir.Array() | str() | int() | None:
            return node
    return type(node)(*(copied(getattr(node, name), names, breaks) for name in node.__match_args__))
