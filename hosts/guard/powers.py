"""`x ** 0.5`, which calls libm's `pow` though no function is named."""

import dis
import sys
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from tickwork.hosts.guard.rules import LIBM, is_fraction
from tickwork.hosts.guard.stand_ins import ALARM

# More would take a longer instruction.
_CONSTANTS_MAX = 256


class _Exponent:
    __array_ufunc__ = None  # so that an array leaves the operation to `__rpow__`

    def __init__(self, value: float) -> None:
        self.value = value

    def __rpow__(self, base: Any) -> Any:
        is_root = self.value == 0.5
        if not (is_root and isinstance(base, np.ndarray)):  # for which numpy calls `sqrt`
            remedy = "tw.math.sqrt(x)" if is_root else f"tw.math.pow(x, {self.value})"
            ALARM.trip(f"`** {self.value}` {LIBM}", f"Use {remedy}.", sys._getframe(1))
        return base**self.value


def with_checked_powers(code: CodeType) -> CodeType:
    """A copy in which each literal fraction after `**` trips the alarm, or `code` if none."""
    constants = [with_checked_powers(c) if type(c) is CodeType else c for c in code.co_consts]
    steps = bytearray(code.co_code)
    for offset, exponent in _fractional_powers(code):
        if len(constants) < _CONSTANTS_MAX:
            steps[offset + 1] = len(constants)
            constants.append(_Exponent(exponent))
    if list(map(id, constants)) == list(map(id, code.co_consts)):
        return code
    return code.replace(co_code=bytes(steps), co_consts=tuple(constants))


@lru_cache(maxsize=4096)
def _fractional_powers(code: CodeType) -> list[tuple[int, float]]:
    if not any(type(each) is float and is_fraction(each) for each in code.co_consts):
        return []
    steps = list(dis.get_instructions(code))
    return [
        (load.offset, load.argval)
        for load, operation in zip(steps, steps[1:], strict=False)  # noqa: RUF007
        if (load.opname, operation.opname, operation.argrepr) == ("LOAD_CONST", "BINARY_OP", "**")
        and type(load.argval) is float
        and is_fraction(load.argval)
    ]
