"""The interpreter's arithmetic gives what `Num` gives, and `OVERFLOW` where that raises."""

import itertools
import math
import random
import re

import numba
import numpy as np
import pytest

from tickwork.kernel.systems.rules.engine import arithmetic as ours
from tickwork.messages import steer
from tickwork.messages.num import RAW_MAX, SCALE, Num

ROUNDINGS = (math.floor, math.ceil, round, math.trunc)
EXPECTED = {
    "add": lambda a, b, c: a + b,
    "subtract": lambda a, b, c: a - b,
    "multiply": lambda a, b, c: a * b,
    "divide": lambda a, b, c: a / b,
    "remainder": lambda a, b, c: a % b,
    "mul_div": lambda a, b, c: a.mul_div(b, c),
    "square_root": lambda a, b, c: a.sqrt(),
    "rounded": lambda a, b, c: Num(ROUNDINGS[c.raw & 3](a)),
    "length": lambda a, b, c: steer.distance(0, 0, *(Num.from_raw(n.raw >> 10) for n in (a, b))),
}


@numba.njit(error_model="numpy")
def work_out(cases, out):
    for row in range(len(cases)):
        a, b, c = cases[row, 0], cases[row, 1], cases[row, 2]
        out[row, 0] = ours.add(a, b)
        out[row, 1] = ours.subtract(a, b)
        out[row, 2] = ours.multiply(a, b)
        out[row, 3] = ours.divide(a, b)
        out[row, 4] = ours.remainder(a, b)
        out[row, 5] = ours.mul_div(a, b, c)
        out[row, 6] = ours.square_root(a)
        out[row, 7] = ours.rounded(a, c & 3)
        out[row, 8] = ours.length(a >> 10, b >> 10)


def cases():
    top = RAW_MAX // SCALE * SCALE
    sizes = [0, 1, 2, 3, SCALE // 2, SCALE, 3 * SCALE // 2, 2 * SCALE, 2**32, 3037000500, 2**62]
    sizes += [RAW_MAX // SCALE + 1, top, top + SCALE // 2, RAW_MAX - 1, RAW_MAX]
    edges = sorted({sign * size for size in sizes for sign in (1, -1)})
    yield from itertools.product(edges, edges, (0, 1, 2, 3, -2, -RAW_MAX, RAW_MAX - 1))
    yield (2**64 - 1) // 3, 3, 2  # out of range only once it is rounded
    draw = random.Random(10)

    def some(bits=63):
        return draw.choice((1, -1)) * draw.getrandbits(draw.randint(1, bits))

    for _ in range(3000):
        yield some(), some(), some()
        half = some(61)
        yield some() | 1, half, 2 * half  # a tie, with a product of any width
        yield some(43) * SCALE // 2, some(30) | 1, some()
        yield max(some(31) ** 2 + draw.randint(-1, 1), 0), some(), some()
        side = some(50)
        yield 3 * side << 10, 4 * side + draw.randint(-1, 1) << 10, some()
        yield some(53) << 10, draw.getrandbits(1) << 10, some()


@pytest.fixture(scope="module")
def worked():
    given = np.array(list(cases()), np.int64)
    out = np.zeros((len(given), len(EXPECTED)), np.int64)
    work_out(given, out)
    return [tuple(map(Num.from_raw, case)) for case in given.tolist()], out


@pytest.mark.parametrize("name", EXPECTED)
def test_compiled_arithmetic_agrees_with_num(worked, name):
    given, out = worked
    for case, got in zip(given, out[:, list(EXPECTED).index(name)].tolist(), strict=True):
        try:
            wanted = EXPECTED[name](*case).raw
        except (ArithmeticError, ValueError):
            wanted = ours.OVERFLOW
        assert got == wanted, [each.raw for each in case]


def test_nothing_calls_for_wide_division(worked):
    code = work_out.inspect_llvm(work_out.signatures[0])
    assert "mul nuw i128" in code or "mul i128" in code or "mul nuw nsw i128" in code
    assert not re.search(r"[su](div|rem) i128", code)
