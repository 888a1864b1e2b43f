"""Two stacks of trees in a store. docs/formats.md has the bytes."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field, msgpack

from tickwork.kernel.stores import Store
from tickwork.kernel.systems.undo.deltas import delta, pack, patched, unpack

PREFIX = "tw:undo:"
PAST, FUTURE = 0, 1
_HEAD = 0
# To a table, so that a snapshot lists few tables and a step rewrites little.
_PAGE_STEPS = 32


class Head(Struct, array_like=True):
    # For each stack, the number of its oldest step and of the one after its newest.
    starts: list[int] = field(default_factory=lambda: [0, 0])
    ends: list[int] = field(default_factory=lambda: [0, 0])
    # Each "Class" and "Class.field" that any step holds, in order.
    uses: list[str] = []


def head_of(tables: Mapping[int, bytes]) -> Head:
    return msgpack.decode(tables[_HEAD], type=Head) if tables else Head()


class Stacks:
    """The newest step of each is whole, and every other is its difference from the next."""

    def __init__(self, store: Store) -> None:
        self.head, self._store = head_of(store.tables), store
        self._writes: dict[int, bytes | None] = {}

    def depth(self, side: int) -> int:
        return self.head.ends[side] - self.head.starts[side]

    def push(self, side: int, tree: Any) -> None:
        data = pack(tree)
        if self.depth(side):
            older, key = unpack(self._read(1 + side)), _page(side, self.head.ends[side] - 1)
            self._write_page(key, [*self._steps(key), pack(delta(unpack(data), older))])
        self._writes[1 + side] = data
        self.head.ends[side] += 1

    def pop(self, side: int) -> Any:
        tree = unpack(self._read(1 + side))
        self.head.ends[side] -= 1
        self._writes[1 + side] = None
        if self.depth(side):
            *rest, last = self._steps(key := _page(side, self.head.ends[side] - 1))
            self._write_page(key, rest)
            self._writes[1 + side] = pack(patched(tree, unpack(last)))
        return tree

    def clear(self, side: int) -> None:
        if self.depth(side):
            first, last = (_page(side, ends[side]) for ends in (self.head.starts, self.head.ends))
            self._writes |= dict.fromkeys([1 + side, *range(first, last + 1, 2)])
        self.head.starts[side] = self.head.ends[side] = 0

    def trim(self, steps_max: int, bytes_max: int) -> None:
        """Forget the oldest steps of the past, but never the newest."""
        while self.depth(PAST) > 1 and (self.depth(PAST) > steps_max or self._size() > bytes_max):
            key = _page(PAST, self.head.starts[PAST])
            self._write_page(key, self._steps(key)[1:])
            self.head.starts[PAST] += 1

    def write(self) -> None:
        """Nothing changes until this, which is done whole or not at all."""
        is_empty = not (self.depth(PAST) or self.depth(FUTURE))
        self._store.write(self._writes | {_HEAD: None if is_empty else msgpack.encode(self.head)})

    def _size(self) -> int:
        held, writes = self._store.tables, self._writes.items()
        growth = sum(len(data or b"") - len(held.get(key, b"")) for key, data in writes)
        return self._store.size_bytes + growth

    def _read(self, key: int) -> bytes:
        return self._writes.get(key, self._store.tables.get(key)) or b""

    def _steps(self, key: int) -> list[bytes]:
        return list(unpack(data)) if (data := self._read(key)) else []

    def _write_page(self, key: int, steps: list[bytes]) -> None:
        self._writes[key] = pack(steps) if steps else None


def _page(side: int, step: int) -> int:
    return 3 + side + step // _PAGE_STEPS * 2
