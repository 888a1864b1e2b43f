"""`Machine`: one copy of the rules' state, and the interpreter that runs on it."""

import ctypes
import mmap
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from tickwork.content.rules.catalog import Catalog, Refused, Site
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.compiling import loading
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.faults import RuleFault, describe_fault
from tickwork.kernel.systems.rules.rows import Asked, Fault
from tickwork.messages.draws import stream_key

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.engine.layout import Tables


class Point(NamedTuple):
    """In millionths."""

    x: int
    y: int


class Spot(NamedTuple):
    """A place as a host is told it. `actor` is 0 for a point."""

    actor: int
    x: int
    y: int
    is_placed: int


class Denial(NamedTuple):
    reason: Refused
    detail: int
    needed: int
    had: int


class Sorted(NamedTuple):
    """What a sorted loop read. `keys` has each of `found`'s in turn, and `cause` is an event."""

    instruction: int
    cause: int
    found: list[int]
    keys: list[int]
    descending: int
    result: list[int]


# A word, a point, or a list of words.
Operand = int | Point | Sequence[int] | np.ndarray


class Host(Protocol):
    """Each may read the machine, and `command` may write to it."""

    def spawn(self, archetype: int) -> int: ...
    def fact(self, fact: int, first: Spot, second: Spot) -> int: ...
    def distance(self, first: Spot, second: Spot) -> int: ...
    def command(self, command: int, source: int, target: int, amount: int) -> None: ...
    def sorted(self, read: Sorted) -> None: ...


_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_HEAP_START = 1


@cache
def load() -> Any:
    """Compile the interpreter, or fetch it from the cache."""
    loading.load(f"{__package__}.engine", ["interpreter"], "the rules")
    from tickwork.kernel.systems.rules.engine.interpreter import enter

    # Going through its dispatcher would take longer than most calls do.
    [compiled] = vars(enter)["overloads"].values()
    return compiled.entry_point


def _untouched(count: int, dtype: np.dtype) -> np.ndarray:
    """Zeros, which take no memory until they are written."""
    size = max(count, 1) * dtype.itemsize
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype)


class Machine:
    """`tables` has the rows of rows.py, up to `actors_end` and so on, with ended ones among them.

    A write may renumber rows. A host asks for its callbacks by `tables.has_own_distance`,
    `own_commands` and `keeps_sorts`, and gives compiled facts in `fact_functions`.
    """

    def __init__(self, catalog: Catalog, seed: int, host: Host) -> None:
        self._enter = load()
        from tickwork.kernel.systems.rules.engine.flattening import tables_for

        self.catalog, self.seed, self.host = catalog, seed, host
        self.tables: Tables = tables_for(catalog)
        self._callback = _CALLBACK(self._answer)
        self.tables.callback = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self._failure: BaseException | None = None
        self._capacity = (0, 0)
        # How many calls are under way: more than one within a callback.
        self.calls = 0
        # A host's, which is told as each call ends how many are still under way.
        self.on_return: Callable[[int], None] | None = None
        keys = [stream_key(seed, f"rules:{name}") for name in catalog.streams]
        self._keys = np.array(keys, np.uint64).view(np.int64)
        self.unpack(b"")

    def call(self, op: Op, *operands: Operand) -> int:
        """Carry out one instruction, and all that it sets off."""
        return self._call(op, operands)

    def call_list(self, op: Op, *operands: Operand) -> list[int]:
        return self._list(self._call(op, operands))

    @property
    def denial(self) -> Denial | None:
        """Why the last call was refused, if it was."""
        tables = self.tables
        if not tables.refusal:
            return None
        return Denial(Refused(tables.refusal), tables.detail, tables.needed, tables.had)

    def row_of(self, actor: int) -> int:
        """0 if it is gone."""
        return self.call(Op.ROW_OF, actor)

    def site(self, instruction: int) -> Site | None:
        sites = self.catalog.sites
        return sites[instruction] if 0 <= instruction < len(sites) else None

    def pack(self) -> bytes:
        """The same bytes for the same state, however it came about."""
        return self.tables.packed[: self.call(Op.PACK)].tobytes()

    def unpack(self, data: bytes) -> None:
        """No bytes give a machine that has not begun."""
        if len(data) % 8 or 0 < len(data) < rows.HEAD.itemsize:
            raise RuleFault(describe_fault(self, Fault.DAMAGED))
        given = np.frombuffer(data, np.int64)
        actors = int(given[: rows.HEAD.itemsize // 8].view(rows.HEAD)["actors"][0]) if data else 0
        self._make_room(min(max(actors, 0), len(given)), len(given))
        self.tables.packed[: len(given)] = given
        self.tables.keys[:] = self._keys
        self.call(Op.UNPACK, len(given))

    def tidy(self) -> None:
        """Call it after a write that leaves `tables.is_crowded` set."""
        keys = self.tables.keys.copy()
        self.unpack(self.pack())
        self.tables.keys[:] = keys

    def _make_room(self, actors: int, stored_words: int) -> None:
        # With some to spare, or nearly every new actor would call for tidying.
        if 4 * actors < 3 * self._capacity[0] and stored_words < self._capacity[1]:
            return
        tables, catalog = self.tables, self.catalog
        self._capacity = actors, stored_words = 2 * actors + 256, 2 * stored_words + 4096
        room = 2 * (rows.ROOM + rows.ROOM_PER_ACTOR * actors)
        count = room + 8 * stored_words // rows.STORED_MEMBER.itemsize
        lists = ("instances", "members", "events", "listeners", "due", "areas")
        sizes = dict.fromkeys(lists, count) | dict.fromkeys(("actors", "gone", "puts"), room)
        sizes |= {
            "amounts": room * len(catalog.pools),
            "links": room * len(catalog.links),
            "cells": room * rows.CELLS_PER_ROOM + stored_words,
            "heap": room * rows.HEAP_PER_ROOM,
            "stack": 2**10 * (rows.NESTING_MAX + 2),
        }
        sizes |= dict.fromkeys(("by_id", "by_cell", "stamps"), 1 << actors.bit_length())
        sizes["packed"] = sum(n * tables.dtypes[name].itemsize // 8 for name, n in sizes.items())
        sizes |= {"restless": count // 64 + 1, "wheel": (count // 64 + 1) * rows.WHEEL_TICKS}
        for name, size in sizes.items():
            tables.attach(name, _untouched(size, tables.dtypes[name]))
        tables.actors_planned, tables.heap_top = actors, _HEAP_START
        self._heap, self._stack = (
            array.data.cast("B").cast("q") for array in (tables.heap, tables.stack)
        )

    def _call(self, op: Op, operands: tuple[Operand, ...]) -> int:
        tables, stack = self.tables, self._stack
        base, top = (tables.stack_top, tables.heap_top) if self.calls else (0, _HEAP_START)
        free = top
        for place, operand in enumerate(operands, base):
            if type(operand) is int or isinstance(operand, int | np.integer):
                stack[place] = operand
            else:
                stack[place], free = self._handle(operand, free)
        self.calls += 1
        try:
            return int(self._enter(tables, op, top, free, self.calls > 1))
        except RuntimeError:
            failure, self._failure = self._failure, None
            raise failure or RuleFault(describe_fault(self, Fault(tables.fault))) from None
        finally:
            self.calls -= 1
            if self.on_return:
                self.on_return(self.calls)

    def _handle(self, operand: Any, start: int) -> tuple[int, int]:
        """Its handle, and where the heap is free after it."""
        count, heap = len(operand), self._heap
        if isinstance(operand, Point):
            if max(map(abs, operand)) > rows.COORDINATE_MAX:
                raise RuleFault(describe_fault(self, Fault.PLACE, is_running=False))
            heap[start], heap[start + 1] = operand
            return -start, start + 2
        if not count:
            return 0, start
        if start + count >= len(heap) // 2:
            raise RuleFault(describe_fault(self, Fault.ROOM, is_running=False))
        heap[start] = count
        self.tables.heap[start + 1 : start + 1 + count] = operand
        return start, start + 1 + count

    def _list(self, handle: int) -> list[int]:
        return self._heap[handle + 1 : handle + 1 + self._heap[handle]].tolist()

    def _answer(self, asked: int) -> int:
        try:
            return self._ask_host(asked, *self.tables.asked.tolist())
        except BaseException as error:  # it cannot pass through compiled code
            self._failure, self.tables.fault = error, Fault.HOST
            return 0

    def _ask_host(self, asked: int, *told: int) -> int:
        if asked == Asked.SPAWN:
            return self.host.spawn(told[0])
        if asked == Asked.FACT:
            return self.host.fact(told[8], Spot(*told[:4]), Spot(*told[4:8]))
        if asked == Asked.DISTANCE:
            return self.host.distance(Spot(*told[:4]), Spot(*told[4:8]))
        if asked == Asked.COMMAND:
            self.host.command(*told[:4])
        else:
            found, keys, result = map(self._list, told[:3])
            self.host.sorted(Sorted(told[3], told[4], found, keys, told[5], result))
        return 0
