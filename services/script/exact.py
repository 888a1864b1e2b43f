"""Lua's `num`, `trig` and `steer`: the arithmetic of `Num`, on a script's plain numbers."""

import operator
from collections.abc import Callable
from typing import Any

from tickwork.messages import steer, trig
from tickwork.messages.num import Num

_CALLS: dict[str, Callable[..., Any]] = {
    "of": Num,
    "text": str,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "mod": operator.mod,
    "mul_div": Num.mul_div,
    "sqrt": Num.sqrt,
    "round": round,
    "compare": lambda a, b: (a > b) - (a < b),
    "cos": trig.cos,
    "sin": trig.sin,
    "direction": trig.direction,
    "distance": steer.distance,
    "toward": steer.toward,
}


def worked_out(name: str, operands: list[Any]) -> dict[str, Any]:
    try:
        found = _CALLS[name](*map(Num, operands))
    except (ArithmeticError, ValueError, TypeError) as error:
        return {"problem": str(error)}
    return {"values": list(map(_for_lua, found if isinstance(found, tuple) else (found,)))}


def _for_lua(value: Any) -> Any:
    if type(value) is not Num:
        return value
    return int(value) if value.is_integer() else value.plain()
