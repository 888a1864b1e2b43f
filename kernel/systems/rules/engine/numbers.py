"""The instructions on numbers, which fail where `Num` raises."""

import numpy as np

from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.engine import arithmetic
from tickwork.kernel.systems.rules.engine.arithmetic import NEAREST, OVERFLOW
from tickwork.kernel.systems.rules.engine.calling import fail
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.rows import Fault
from tickwork.messages.num import SCALE
from tickwork.messages.trig import COSINES

_COSINES = np.array(COSINES, np.int64)


@inline
def _fitting(m: Tables, result: int) -> int:
    if result == OVERFLOW:
        fail(m, Fault.OVERFLOW)
    return result


@op(Op.ADD, merged=True)
def add(m: Tables, a: int, b: int) -> int:
    return _fitting(m, arithmetic.add(a, b))


@op(Op.SUBTRACT, merged=True)
def subtract(m: Tables, a: int, b: int) -> int:
    return _fitting(m, arithmetic.subtract(a, b))


@op(Op.MULTIPLY)
def multiply(m: Tables, a: int, b: int) -> int:
    return _fitting(m, arithmetic.multiply(a, b))


@inner
def mul_div(m: Tables, a: int, b: int, c: int) -> int:
    if c == 0:
        fail(m, Fault.DIVISION)
    return _fitting(m, arithmetic.mul_div(a, b, c))


@op(Op.DIVIDE, merged=True)
def divide(m: Tables, a: int, b: int) -> int:
    return mul_div(m, a, SCALE, b)


@op(Op.REMAINDER)
def _remainder(m: Tables, a: int, b: int) -> int:
    if b == 0:
        fail(m, Fault.DIVISION)
    return arithmetic.remainder(a, b)


@op(Op.LESS, merged=True)
def _less(m: Tables, a: int, b: int) -> bool:
    return a < b


@op(Op.GREATER, merged=True)
def _greater(m: Tables, a: int, b: int) -> bool:
    return a > b


@op(Op.EQUAL, merged=True)
def _equal(m: Tables, a: int, b: int) -> bool:
    return a == b


@op(Op.NOT, merged=True)
def _not(m: Tables, a: int) -> bool:
    return a == 0


@op(Op.MINIMUM, merged=True)
def _minimum(m: Tables, a: int, b: int) -> int:
    return min(a, b)


@op(Op.MAXIMUM, merged=True)
def _maximum(m: Tables, a: int, b: int) -> int:
    return max(a, b)


@op(Op.ABSOLUTE, merged=True)
def _absolute(m: Tables, a: int) -> int:
    return abs(a)


@op(Op.SQUARE_ROOT)
def _square_root(m: Tables, a: int) -> int:
    if a < 0:
        fail(m, Fault.ROOT)
    return arithmetic.square_root(a)


@op(Op.ROUND)
def rounded(m: Tables, a: int, mode: int) -> int:
    return _fitting(m, arithmetic.rounded(a, mode))


@op(Op.COSINE)
def _cosine(m: Tables, degrees: int) -> int:
    return _COSINES[rounded(m, degrees, NEAREST) // SCALE % 360]


@op(Op.SINE)
def _sine(m: Tables, degrees: int) -> int:
    return _COSINES[(rounded(m, degrees, NEAREST) // SCALE - 90) % 360]


@inner
def length(dx: int, dy: int) -> int:
    return arithmetic.length(dx, dy)
