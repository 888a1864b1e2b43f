"""Arithmetic that repeats on one machine, and may give another last bit or order on the next.

Most uses are sound, such as a `sum` of integers, and only the values tell. Looking at those is too
slow for every run, so `tickwork synctest` does it, in functions that are compiled again.
"""

import ast
import math
import operator
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from types import BuiltinMethodType, MethodType
from typing import Any

import numpy as np

from tickwork.hosts.guard import powers
from tickwork.hosts.guard.rules import LIBM
from tickwork.hosts.guard.stand_ins import ALARM, Tripwire

# Given a call's result and its arguments: what is wrong with it, if anything is.
Judge = Callable[..., str | bool]
# A column's are written in Python.
_METHODS = (BuiltinMethodType, MethodType)


def _is_inexact(value: Any) -> bool:
    is_numpys = isinstance(value, np.ndarray | np.generic)
    return value.dtype.kind in "fc" if is_numpys else isinstance(value, float | complex)


def _is_among(value: Any, *numbers: float) -> bool:
    return np.ndim(value) == 0 and value in numbers


def _power(result: Any, base: Any = 0, exp: Any = 0, *_: Any, **__: Any) -> str | bool:
    if not _is_inexact(result) or _is_among(exp, 0, 1) or _is_among(base, 0.5, 2):
        return False
    is_exact = isinstance(base, np.ndarray) and _is_among(exp, -1, 0.5, 2)
    return not is_exact and f"a float's power {LIBM}. Use x * x, or tw.math.pow."


def _product(name: str, result: Any, *_: Any, **__: Any) -> str | bool:
    return _is_inexact(result) and f"{name} of floats {LIBM}. Write it with *, + and .sum()."


def _norm(result: Any, x: Any, ord: Any = None, axis: Any = None, *_: Any, **__: Any) -> str | bool:
    is_product = axis is None and ord not in (0, 1, math.inf, -math.inf)
    return is_product and f"np.linalg.norm with no axis {LIBM}. Pass axis=-1."


def _sum(result: Any, *_: Any, **__: Any) -> str | bool:
    return type(result) is float and "sum of floats differs from Python 3.12 on. Use math.fsum."


def _order(name: str, *given: Any, **named: Any) -> str | bool:
    kinds = [each for each in (*given, named.get("kind")) if isinstance(each, str)]
    is_stable = named.get("stable") or {"stable", "mergesort"}.intersection(kinds)
    remedy = 'Use np.argsort(a, kind="stable").'
    return not is_stable and f"{name} gives another order on another processor. {remedy}"


def _judges() -> dict[object, Judge]:
    """By function, and by name for an array's methods."""
    judges: dict[object, Judge] = {sum: _sum, operator.matmul: partial(_product, "`@`")}
    judges |= dict.fromkeys((powers.power, pow, math.pow, np.power, np.float_power), _power)
    for name in ("dot", "vdot", "inner", "matmul", "tensordot", "einsum", "convolve", "correlate"):
        judges[name] = judges[getattr(np, name)] = partial(_product, f"np.{name}")
    for name in ("argsort", "partition", "argpartition"):
        judges[name] = judges[getattr(np, name)] = partial(_order, f"np.{name}")
    for module, names in (("linalg", "det inv solve"), ("fft", "fft ifft rfft irfft fft2 ifft2")):
        for name in names.split():
            judges[getattr(getattr(np, module), name)] = partial(_product, f"np.{module}.{name}")
    return judges | {np.linalg.norm: _norm}


class _Cautions:
    def __init__(self) -> None:
        self.found: dict[str, None] = {}
        self._judges = {key if type(key) is str else id(key): j for key, j in _judges().items()}

    def called(self, function: Any) -> Any:
        """What the game calls in its place."""
        real = function._real if type(function) is Tripwire else function
        is_method = type(real) in _METHODS and isinstance(real.__self__, np.ndarray)
        judge = self._judges.get(real.__name__ if is_method else id(real))
        return partial(self._call, judge, function) if judge else function

    def _call(self, judge: Judge, function: Any, /, *given: Any, **named: Any) -> Any:
        result = function(*given, **named)
        self._note(judge(result, *given, **named))
        return result

    def power_by(self, base: Any, exponent: Any) -> Any:
        self._note(_power(base if _is_inexact(base) else exponent, base, exponent))
        return exponent

    def _note(self, caution: str | bool) -> None:
        if caution and ALARM.thread == threading.get_ident():
            frame = sys._getframe(2)
            self.found[f"{frame.f_code.co_filename}:{frame.f_lineno}: {caution}"] = None


class _Watched(powers.Powers):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.func = powers.call_of("\0called", node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        name = {ast.Pow: "\0power", ast.MatMult: "\0matmul"}.get(type(node.op))
        self.generic_visit(node)
        if name is None or powers.is_literal(node):
            return node
        return powers.call_of(name, node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        has_effects = any(isinstance(part, ast.Call) for part in ast.walk(node.target))
        super().visit_AugAssign(node)
        if isinstance(node.op, ast.Pow) and not has_effects:
            base = deepcopy(node.target)
            base.ctx = ast.Load()
            node.value = powers.call_of("\0power by", base, node.value)
        return node


@contextmanager
def noting_cautions() -> Iterator[dict[str, None]]:
    """Its keys name each line that a guard, if it begins within the block, sees do any of that."""
    cautions = _Cautions()
    checks = {
        **powers.CHECKS,
        "\0called": cautions.called,
        "\0power": cautions.called(powers.power),
        "\0matmul": cautions.called(operator.matmul),
        "\0power by": cautions.power_by,
    }
    usual, powers.Rewriting.current = powers.Rewriting.current, powers.Rewriting(_Watched, checks)
    try:
        yield cautions.found
    finally:
        powers.Rewriting.current = usual
