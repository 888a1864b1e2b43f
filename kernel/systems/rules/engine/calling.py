"""Running formulas, calling the host, refusing and failing.

Instructions run routines, which have instructions. numba cannot compile such a circle, so it is
closed through the address of the function that runs a routine.
"""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from tickwork.content.rules.catalog import ABSENT
from tickwork.kernel.systems.compiling.decorators import call_directly
from tickwork.kernel.systems.rules.engine.compiled import inline, inner
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.rows import Fault

_WORD = ir.IntType(64)
RUN = types.int64(Tables._numba_type_, *[types.int64] * 4)


@intrinsic
def _run_at(_: Any, address: Any, m: Any, start: Any, doer: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        kind = context.call_conv.get_function_type(RUN.return_type, RUN.args)
        function = builder.inttoptr(words[0], kind.as_pointer())
        return call_directly(context, builder, function, RUN, words[1:])

    return types.int64(types.int64, *RUN.args), generate


@intrinsic
def call_c(_: Any, address: Any, words: Any) -> Any:
    """A C function of a tuple of words, which returns one."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = ir.FunctionType(_WORD, [_WORD] * len(words))
        operands = [builder.extract_value(given[1], place) for place in range(len(words))]
        return builder.call(builder.inttoptr(given[0], kind.as_pointer()), operands)

    return types.int64(types.int64, types.UniTuple(types.int64, len(words))), generate


@inner
def fail(m: Tables, fault: int) -> None:
    m.fault = fault
    raise RuntimeError


@inline
def spend(m: Tables, work: int) -> None:
    m.work -= work
    if m.work < 0:
        fail(m, Fault.WORK)


@inner
def refuse(m: Tables, reason: int, detail: int) -> int:
    m.refusal, m.detail, m.needed, m.had = reason, detail, 0, 0
    return 0


@inner
def ask(m: Tables, asked: int) -> int:
    """The host reads `m.asked`. It may call back in, which leaves no refusal behind."""
    refusal = m.refusal
    answer = call_c(m.callback, (asked,))
    if m.fault:
        fail(m, m.fault)
    m.refusal = refusal
    return answer


@inner
def run_keeping(m: Tables, formula: int, doer: int, first: int, second: int) -> int:
    """What it leaves on the heap stays there, so it can give a point."""
    if not formula & 1:
        return formula >> 1
    return 0 if formula < 0 else _run_at(m.run_address, m, formula >> 1, doer, first, second)


@inner
def value_of(m: Tables, formula: int, doer: int, first: int, second: int) -> int:
    top = m.heap_top
    result = run_keeping(m, formula, doer, first, second)
    m.heap_top = top
    return result


@inline
def value(m: Tables, formula: int, doer: int) -> int:
    """0 if it is absent."""
    return value_of(m, formula, doer, 0, 0) if formula & 1 else formula >> 1


@inline
def admits(m: Tables, test: int, doer: int, subject: int) -> bool:
    """True if it is absent."""
    return test == ABSENT or value_of(m, test, doer, subject, 0) != 0


@inner
def steps(m: Tables, formula: int, doer: int, event: int, subject: int) -> None:
    """What is refused among them is not a refusal of what ran them."""
    if formula != ABSENT:
        before, refusal, m.event = m.event, m.refusal, event
        value_of(m, formula, doer, subject, 0)
        m.event, m.refusal = before, refusal
