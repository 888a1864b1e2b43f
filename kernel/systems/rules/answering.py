"""The C functions that answer facts. Each takes a context's address, and two places."""

from collections.abc import Callable
from functools import cache
from math import floor
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import config, errors, types
from numba.extending import intrinsic

from tickwork.content.compiled import cache_folder
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import GENERATION_MAX, SLOT_MASK
from tickwork.messages.num import SCALE

# For a column, `cells` has its address in each table, `kind` is a place in `DTYPES`, and `count`
# the registry's slots. For a grid, `values` has `count` pairs of a code and its answer.
_WORDS = "has_failed cells count kind generation place row width height values along"
CONTEXT = np.dtype(
    [(name, "<i8") for name in _WORDS.split()]
    + [(name, "<f8") for name in ("left", "top", "cell_width", "cell_height")]
)
DTYPES = [np.dtype(code) for code in ("f8", "f4", "i8", "i4", "i2", "i1", "u4", "u2", "u1", "?")]
ANSWER_MAX = 10.0**12
_SIGNATURE = types.int64(*[types.int64] * 9)
_COMPILED_MAX = 64
_COMPILED: dict[object, Any] = {}
_KEY = "__compiles_as__"
_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_intrinsic: _Decorator = intrinsic
_inner: _Decorator = numba.njit(error_model="numpy")


@_intrinsic
def _pointer(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.inttoptr(given[0], context.get_value_type(types.voidptr))

    return types.voidptr(types.int64), generate


@_inner
def _at(address: Any, index: Any, dtype: Any) -> Any:
    return numba.carray(_pointer(address), np.int64(index) + 1, dtype)[index]


@_inner
def _number_at(address: Any, row: Any, kind: Any) -> Any:
    if kind < 2:
        return _at(address, row, np.float32) if kind else _at(address, row, np.float64)
    if kind < 4:
        return _at(address, row, np.int64) if kind == 2 else _at(address, row, np.int32)
    if kind < 6:
        return _at(address, row, np.int16) if kind == 4 else _at(address, row, np.int8)
    if kind < 8:
        return _at(address, row, np.uint32) if kind == 6 else _at(address, row, np.uint16)
    return _at(address, row, np.uint8)


@_inner
def _raw(number: Any) -> Any:
    """NaN is 0."""
    held = min(max(float(number), -ANSWER_MAX), ANSWER_MAX) if number == number else 0.0
    whole = floor(held)
    return whole * SCALE + np.int64(np.rint((held - whole) * SCALE))


def _column(
    address: int, actor: int, x: int, y: int, p: int, b: int, u: int, v: int, q: int
) -> Any:
    context, slot = _at(address, 0, CONTEXT), actor & SLOT_MASK
    if slot >= context.count or _at(context.generation, slot, np.uint32) & GENERATION_MAX != (
        actor >> 32
    ):
        return 0
    column = _at(context.cells, _at(context.place, slot, np.uint16), np.int64)
    return (
        _raw(_number_at(column, _at(context.row, slot, np.uint32), context.kind)) if column else 0
    )


@_inner
def _value_of(context: Any, column: Any, line: Any) -> Any:
    code = _at(context.cells, line * context.width + column, np.int32)
    for pair in range(context.count):
        if _at(context.values, 2 * pair, np.int64) == code:
            return _at(context.values, 2 * pair + 1, np.int64)
    return 0 if context.count else code * SCALE


@_inner
def _span(low: Any, high: Any, count: Any) -> Any:
    """The cells from one coordinate to another, less those outside the grid."""
    return range(floor(min(max(low, 0.0), count)), floor(min(max(high, -1.0), count - 1)) + 1)


@_inner
def _in_cells(context: Any, x: Any, y: Any) -> Any:
    across = (x / SCALE - context.left) / context.cell_width
    return across, (y / SCALE - context.top) / context.cell_height


def _grid(address: int, a: int, x: int, y: int, p: int, b: int, u: int, v: int, q: int) -> Any:
    """The greatest value on the line. It is walked from its left end, so both ways agree."""
    context = _at(address, 0, CONTEXT)
    # Asked of one place, the line is that place alone.
    has_line = context.along != 0 and (b != 0 or q != 0)
    if not (p and (q or not has_line)):
        return 0
    start = _in_cells(context, x, y)
    end = _in_cells(context, u, v) if has_line else start
    (left, near), (right, far) = (start, end) if start <= end else (end, start)
    greatest, has_any = 0, False
    for column in _span(left, right, context.width):
        enters, leaves = near, far
        if column > left:
            enters = near + (far - near) * (column - left) / (right - left)
        if column + 1 < right:
            leaves = near + (far - near) * (column + 1 - left) / (right - left)
        for line in _span(min(enters, leaves), max(enters, leaves), context.height):
            value = _value_of(context, column, line)
            greatest, has_any = max(greatest, value) if has_any else value, True
    return greatest


def _cached(function: Callable[..., Any]) -> Any:
    folder = cache_folder(__file__, ("answering",), f"answers-numba{numba.__version__}")
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        return numba.cfunc(_SIGNATURE, cache=True, error_model="numpy")(function)
    finally:
        config.CACHE_DIR = usual


@cache
def from_column() -> Any:
    return _cached(_column)


@cache
def from_grid() -> Any:
    return _cached(_grid)


def from_function(function: Any) -> Any:
    """An edit to anything else in the game does not compile it again."""
    # Remembered, since a guard may have put stand-ins among its globals by the next time.
    if (key := vars(function).get(_KEY)) is None:
        key = vars(function)[_KEY] = _meaning(function)
    if key not in _COMPILED:
        if len(_COMPILED) >= _COMPILED_MAX:
            del _COMPILED[next(iter(_COMPILED))]
        try:
            _COMPILED[key] = _wrapped(function)
        except errors.NumbaError as error:
            raise WorldError(f"numba cannot compile {function.__name__}: {error}") from None
    return _COMPILED[key]


def _meaning(function: Any) -> object:
    """Equal for functions that compile alike. Where that cannot be told, it is the function."""
    code = function.__code__
    used = [function.__globals__.get(name) for name in code.co_names]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    is_plain = all(isinstance(each, int | float | None) or _is_library(each) for each in used)
    if not is_plain or any(isinstance(each, CodeType) for each in code.co_consts):
        return function
    return code.co_code, code.co_argcount, code.co_names, repr((code.co_consts, used))


def _is_library(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__ in ("math", "numpy")


def _wrapped(function: Any) -> Any:
    own, count = numba.njit(boundscheck=True)(function), function.__code__.co_argcount
    has_second = count >= 4
    ask = _inner(
        {
            2: lambda x, y, u, v, cells: own(x, y),
            3: lambda x, y, u, v, cells: own(x, y, cells),
            4: lambda x, y, u, v, cells: own(x, y, u, v),
            5: lambda x, y, u, v, cells: own(x, y, u, v, cells),
        }[count]
    )
    cells_type = types.Array(types.int32, 2, "C", readonly=True)
    checked = numba.njit(types.float64(*[types.float64] * 4, cells_type))(
        lambda x, y, u, v, cells: ask(x, y, u, v, cells)
    )

    def answer(address: int, a: int, x: int, y: int, p: int, b: int, u: int, v: int, q: int) -> Any:
        context = _at(address, 0, CONTEXT)
        if not (p and (q or not has_second)):
            return 0
        cells = numba.carray(_pointer(context.cells), (context.height, context.width), np.int32)
        try:
            number = checked(x / SCALE, y / SCALE, u / SCALE, v / SCALE, cells)
        except Exception:
            number = np.nan
        if not abs(number) <= ANSWER_MAX:
            context.has_failed = 1
        return _raw(number)

    return numba.cfunc(_SIGNATURE)(answer)
