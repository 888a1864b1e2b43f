"""`x ** y`, which calls libm's `pow` though no function is named.

There is nothing to stand in for, so a function that has one is compiled again with a check.
"""

import __future__

import ast
import dis
import linecache
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any, ClassVar

import numpy as np

from tickwork.hosts.guard.rules import LIBM, is_fraction
from tickwork.hosts.guard.stand_ins import ALARM

# The bytes of the instructions for `**` and `**=`.
_POWERS = [
    bytes([each.opcode, each.arg or 0])
    for each in dis.get_instructions(compile("x **= x ** x", "", "exec"))
    if each.opname == "BINARY_OP"
]


def _check(base: Any, exponent: Any) -> None:
    if not (isinstance(exponent, float | np.floating | np.ndarray) and is_fraction(exponent)):
        return
    is_one = np.ndim(exponent) == 0
    is_root = is_one and exponent == 0.5
    # Of an array, numpy takes `sqrt`. None is a base that is not known, and so may be one.
    if not (is_root and (base is None or isinstance(base, np.ndarray))):
        what = f"`** {exponent:g}`" if is_one else "`**` with fractions"
        remedy = "tw.math.sqrt(x)" if is_root else "tw.math.pow(x, y)"
        ALARM.trip(f"{what} {LIBM}", f"Use {remedy}.", sys._getframe(2))


def power(base: Any, exponent: Any) -> Any:
    if type(exponent) is not int:
        _check(base, exponent)
    return base**exponent


def _exponent(base: Any, exponent: Any) -> Any:
    _check(base, exponent)
    return exponent


# A constant holds the place of each, so that the game's globals gain no name.
CHECKS = {"\0power": power, "\0exponent": _exponent}


@dataclass(frozen=True, eq=False)
class Rewriting:
    """How a function's source is changed, and what its new calls are bound to."""

    transformer: type[ast.NodeTransformer]
    checks: dict[str, Any]
    # While there is one, it is for every function, and takes the place of the usual.
    current: ClassVar["Rewriting | None"] = None


def with_checked_powers(code: CodeType) -> CodeType:
    """A copy in which a fraction after `**` trips the alarm.

    It is `code` itself if that has no need, or is not what its file now says.
    """
    if not (Rewriting.current or _has_power(code)):
        return code
    source = "".join(linecache.getlines(code.co_filename))
    flags = code.co_flags & __future__.annotations.compiler_flag
    return _checked(source, code.co_filename, flags, Rewriting.current or _USUAL).get(code, code)


@lru_cache(maxsize=4096)
def _has_power(code: CodeType) -> bool:
    return any(
        operation.opname == "BINARY_OP"
        and operation.argrepr in ("**", "**=")
        and not (load.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and type(load.argval) is int)
        for each in _within(code)
        if any(power in each.co_code for power in _POWERS)  # as `dis` is slow
        for load, operation in pairwise(dis.get_instructions(each))
    )


@lru_cache(maxsize=64)
def _checked(source: str, file: str, flags: int, how: Rewriting) -> dict[CodeType, CodeType]:
    with warnings.catch_warnings(action="ignore"):  # its import has given them
        try:
            changed = how.transformer().visit(ast.parse(source))
            trees = ast.parse(source), ast.fix_missing_locations(changed)
            plain, checked = (compile(t, file, "exec", flags, dont_inherit=True) for t in trees)
        except (SyntaxError, ValueError):  # it was edited since
            return {}
    pairs = zip(_within(plain), _within(_bound(checked, how.checks)), strict=False)
    return {old: new for old, new in pairs if _outline(old) == _outline(new)}


def _outline(code: CodeType) -> tuple[object, ...]:
    return code.co_qualname, code.co_firstlineno, code.co_freevars, code.co_varnames


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _within(constant)


def _bound(value: Any, checks: dict[str, Any]) -> Any:
    if type(value) is CodeType:
        return value.replace(co_consts=tuple(_bound(each, checks) for each in value.co_consts))
    return checks.get(value, value) if type(value) is str else value


class Powers(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if is_literal(node) or not _is_suspect(node.op, node.right):
            return node
        return call_of("\0power", node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if _is_suspect(node.op, node.value):
            # Any other target could have effects if it were worked out twice.
            name = node.target.id if isinstance(node.target, ast.Name) else None
            base = ast.Name(name, ast.Load()) if name else ast.Constant(None)
            node.value = call_of("\0exponent", base, node.value)
        return node


_USUAL = Rewriting(Powers, CHECKS)


def is_literal(node: ast.BinOp) -> bool:
    """Python works out one of literals itself, once, as it compiles."""
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def _is_suspect(operator: ast.operator, exponent: ast.expr) -> bool:
    is_whole = isinstance(exponent, ast.Constant) and type(exponent.value) is int
    return isinstance(operator, ast.Pow) and not is_whole


def call_of(check: str, *operands: ast.expr) -> ast.expr:
    called = ast.Attribute(ast.Constant(check), "__call__", ast.Load())
    return ast.copy_location(ast.Call(called, list(operands), []), operands[-1])
