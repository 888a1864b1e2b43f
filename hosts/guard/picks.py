"""Copies that a mask or indices pick from a column, where a write would be lost unnoticed.

Python runs `pos.x[mask] += 1` and `near = pos.x[mask]; near += 1` alike, but for the assignment
that ends the first. So a pick is an ordinary array whose bytes are remembered, and it is a mistake
if they have changed and it was not assigned back. That covers every way there is to write. One
that the game goes on to read is a temporary, and no mistake.
"""

import dis
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

import numpy as np

from tickwork.hosts.guard.temporaries import is_temporary
from tickwork.kernel.errors import DesyncError
from tickwork.kernel.leases import UNSHARED
from tickwork.kernel.systems.typed.exact import LentArray

_get, _set, _view = np.ndarray.__getitem__, np.ndarray.__setitem__, np.ndarray.view
# The kinds of index that copy nothing.
_VIEWING = frozenset((int, slice, type(None), type(...)))
# Picks that the game has let go of are checked and freed this often, so that a loop holds few.
_KEPT_AT_LEAST = 8


# By the id of some code, which is slow to hash: that code, and the answer at each of its places.
_answers: dict[int, tuple[CodeType, dict[int, bool]]] = {}
_CODES_MAX = 4096
# Instructions that neither jump nor reorder the stack.
_PLAIN_STEPS = ("LOAD_", "BINARY_", "UNARY_", "COMPARE_OP", "PUSH_NULL", "PRECALL", "CALL")


def may_index(frame: FrameType) -> bool:
    """Whether the column that a game asks for here could be indexed. If not, it can be plain."""
    code, offset = frame.f_code, frame.f_lasti
    try:
        return _answers[id(code)][1][offset]
    except KeyError:
        if len(_answers) >= _CODES_MAX:
            _answers.clear()
    is_kernels = str(frame.f_globals.get("__name__")).startswith("tickwork.kernel.")
    answer = not (is_kernels or _is_operand(code, offset))
    _answers.setdefault(id(code), (code, {}))[1][offset] = answer
    return answer


def _is_operand(code: CodeType, offset: int) -> bool:
    """Whether what the instruction there leaves on the stack goes straight into arithmetic."""
    height = 1
    for step in dis.get_instructions(code):
        if step.offset <= offset:
            continue
        if step.opname in ("BINARY_OP", "COMPARE_OP") and height <= 2:
            return step.argrepr != "[]"
        if not step.opname.startswith(_PLAIN_STEPS):
            return False
        height += dis.stack_effect(step.opcode, step.arg)
        if height <= 1:
            return False
    return False


@dataclass(slots=True)
class _Pick:
    array: np.ndarray
    was: bytes
    key: str
    code: CodeType
    line: int

    def is_lost(self) -> bool:
        is_changed = self.array.tobytes() != self.was
        return is_changed and not is_temporary(self.code, self.code.co_filename, self.line)


class Picks:
    """Those of the running system, by their ids."""

    wants = staticmethod(may_index)

    def __init__(self) -> None:
        self.out: dict[int, _Pick] = {}
        self._crowd = _KEPT_AT_LEAST
        self._lost: _Pick | None = None

    def over(self, view: np.ndarray, key: str) -> "ColumnArray":
        made = _view(view, ColumnArray)
        made._picks, made._key = self, key
        return made

    def add(self, array: np.ndarray, key: str) -> None:
        if len(self.out) >= self._crowd:
            self._free()
        caller = sys._getframe(2)
        self.out[id(array)] = _Pick(array, array.tobytes(), key, caller.f_code, caller.f_lineno)

    def assigned(self, value: object) -> None:
        """What was written to this one so far has reached a column."""
        if pick := self.out.get(id(value)):
            pick.was = pick.array.tobytes()

    def _free(self) -> None:
        for number, pick in list(self.out.items()):
            if sys.getrefcount(pick.array) <= UNSHARED:
                del self.out[number]
                if not self._lost and pick.is_lost():
                    self._lost = pick
        self._crowd = 2 * len(self.out) + _KEPT_AT_LEAST

    def recall(self) -> None:
        if not self.out:
            return
        picks, lost = self.out.values(), self._lost
        self.out, self._lost, self._crowd = {}, None, _KEPT_AT_LEAST
        lost = lost or next((pick for pick in picks if pick.is_lost()), None)
        if lost:
            column = lost.key.lower()
            raise DesyncError(
                f"{lost.code.co_filename}:{lost.line}: a mask or indices make a copy of {lost.key} "
                "here, and what was then written to that copy never reached the column. Index "
                f"once, as in `{column}[mask] += 1`, or assign it back: `{column}[mask] = changed`."
                f" For an array to work in, take `{column}[mask].copy()`."
            )


class ColumnArray(LentArray):
    """A column as a game sees it. Slices of it are such too; all that is new is a plain array."""

    _picks: Picks
    _key: str

    def _column(self) -> "ColumnArray | None":
        """The array that was lent, of which this may be a slice or another view."""
        array: Any = self
        while type(array) is ColumnArray:
            if "_key" in array.__dict__:
                return array
            array = array.base
        return None

    def __getitem__(self, index: Any) -> Any:
        kind = type(index)
        if kind in _VIEWING or (kind is tuple and _VIEWING.issuperset(map(type, index))):
            return _get(self, index)
        got = _get(_view(self, np.ndarray), index)
        if type(got) is not np.ndarray:
            return got
        if got.base is not None and np.may_share_memory(got, _view(self, np.ndarray)):
            return _get(self, index)
        if (column := self._column()) is not None:
            column._picks.add(got, column._key)
        return got

    def __setitem__(self, index: Any, value: Any) -> None:
        _set(self, index, value)
        if type(value) is np.ndarray and (column := self._column()) is not None:
            column._picks.assigned(value)

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return array[()] if scalar else array

    def __array_function__(self, function: Any, types: Any, arguments: Any, named: Any) -> Any:
        plain = {name: _plain(value) for name, value in named.items()}
        if function in _ASSIGNING and (column := self._column()) is not None:
            for value in (*arguments[1:], *named.values()):
                column._picks.assigned(value)
        return function._implementation(*map(_plain, arguments), **plain)

    def __iter__(self) -> Iterator[Any]:
        return iter(_view(self, np.ndarray))


_ASSIGNING = (np.copyto, np.put, np.place, np.putmask)


def _plain(value: Any) -> Any:
    if type(value) in (list, tuple) and ColumnArray in map(type, value):
        return type(value)(map(_plain, value))
    return _view(value, np.ndarray) if type(value) is ColumnArray else value


def _as_plain(name: str) -> Callable[..., Any]:
    def method(self: np.ndarray, /, *arguments: Any, **named: Any) -> Any:
        return getattr(_view(self, np.ndarray), name)(*map(_plain, arguments), **named)

    method.__name__ = name
    return method


# The methods that would give their new array the class of the old.
for _name in (
    "__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__repr__", "__str__", "argmax",
    "argmin", "argpartition", "argsort", "astype", "byteswap", "choose", "compress", "copy",
    "cumprod", "cumsum", "dot", "flatten", "max", "mean", "min", "prod", "repeat", "round",
    "searchsorted", "std", "sum", "take", "var", "all", "any",
):  # fmt: skip
    setattr(ColumnArray, _name, _as_plain(_name))
