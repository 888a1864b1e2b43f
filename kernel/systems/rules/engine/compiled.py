"""This package's library, and its list of instructions. What imports it loads numba."""

from collections.abc import Callable
from typing import Any

from tickwork.content.rules import catalog, operations
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.compiling.decorators import Function, Library, inline, inner
from tickwork.kernel.systems.rules import rows
from tickwork.messages import draws, game, num, trig

__all__ = ["inline", "inner"]

_CONSTANTS = [
    str(module.__file__) for module in (catalog, operations, rows, draws, game, num, trig)
]
LIBRARY = Library(__file__, ["arithmetic", "layout"], _CONSTANTS)
entry = LIBRARY.entry
OPERATIONS: dict[Op, Callable[..., Any]] = {}


def op(instruction: Op, merged: bool = False) -> Callable[[Function], Function]:
    """Carries out that instruction. It takes the tables, and then what the instruction pops."""

    def register(function: Function) -> Function:
        OPERATIONS[instruction] = function
        return inline(function) if merged else inner(function)

    return register


def operand_count(instruction: Op) -> int:
    return OPERATIONS[instruction].__code__.co_argcount - 1
