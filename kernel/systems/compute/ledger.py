"""A world's buffers and pending tickets, by id. Each change is checked whole before it is made."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from msgspec.structs import replace

from tickwork.kernel.errors import StaleEntity, WorldError
from tickwork.kernel.identity import describe
from tickwork.kernel.stores import Store
from tickwork.kernel.systems.compute import stored, tickets
from tickwork.kernel.systems.compute.queue import Queue, enqueue, queue_of
from tickwork.kernel.systems.compute.stored import BUFFERS, INPUTS, TICKETS
from tickwork.kernel.systems.compute.tickets import Pending
from tickwork.kernel.systems.compute.values import dtype_named, elements
from tickwork.kernel.world import World
from tickwork.messages.compute import Output

_NOTHING: Mapping[int, bytes] = {}


class Ledger:
    """It holds nothing itself. An entity may be destroyed behind its back, so it asks each time."""

    def __init__(self, world: World) -> None:
        self.world, self.tick = world, world.tick
        self._stores = world.stores

    @staticmethod
    def draft(world: World) -> "Ledger":
        """A copy to try orders on, as it will be once the coming tick's results have landed."""
        from tickwork.kernel.systems.compute.landing import draft_of

        return draft_of(world)

    def is_alive(self, entity: int) -> bool:
        return self.world.storage.registry.alive(entity)

    def adopt(self, entity: int) -> None:
        """Check an entity that is to be a new buffer or ticket."""
        if not self.is_alive(entity) or self.has(entity):
            raise WorldError(f"{describe(entity)} is not free to be a buffer or a ticket")

    def end(self, entity: int) -> None:
        if self.is_alive(entity):
            self.world.destroy(self.world.entity(entity))

    def has(self, entity: int) -> bool:
        is_buffer = any(entity in self.tables(name) for name in BUFFERS.values())
        return is_buffer or self.is_pending(entity)

    def tables(self, name: str) -> Mapping[int, bytes]:
        store = self._stores.get(name)
        return store.tables if store else _NOTHING

    def write(self, name: str, tables: Mapping[int, bytes | None]) -> None:
        if tables:
            self._store(name).write(tables)

    def _store(self, name: str) -> Store:
        if name not in self._stores:
            self._stores[name] = Store()
        return self._stores[name]

    @property
    def queue(self) -> Queue:
        return queue_of(self._stores.get(TICKETS))

    def size_bytes(self, names: Iterable[str]) -> int:
        return sum([self._stores[name].size_bytes for name in names if name in self._stores])

    def contents(self, buffer: int) -> tuple[str, bytes]:
        """Its dtype and its bytes, without any result that is on its way."""
        if not self.is_alive(buffer):
            raise StaleEntity(
                f"the buffer ({describe(buffer)}) is stale: it was freed, or its scene has ended. "
                "Check `alive`, or keep it past its scene."
            )
        for dtype, name in BUFFERS.items():
            if (data := self.tables(name).get(buffer)) is not None:
                return dtype, data
        raise WorldError(f"{describe(buffer)} is not a buffer")

    def key(self, buffer: int, dtype: str) -> bytes:
        """`key_of` its contents."""
        return self._stores[BUFFERS[dtype]].content_key(buffer)

    def info(self, buffer: int) -> tuple[str, int]:
        """Its dtype and length."""
        dtype, data = self.contents(buffer)
        return dtype, len(data) // np.dtype(dtype).itemsize

    def first_contents(self, data: Any, dtype: Any = "float32") -> tuple[str, bytes]:
        """What a new buffer of `data`, a length or some numbers, holds, if there is room."""
        dtype = dtype_named(dtype)
        is_length = isinstance(data, Integral) and not isinstance(data, bool)
        values = None if is_length else elements(data, dtype)
        size = int(data) * np.dtype(dtype).itemsize if values is None else values.nbytes
        if not 0 <= size <= stored.BUFFER_BYTES_MAX:
            most = stored.BUFFER_BYTES_MAX // np.dtype(dtype).itemsize
            length = data if values is None else len(values)
            raise WorldError(f"a buffer of {dtype} has 0 to {most:,} elements, not {length:,}")
        count = sum([len(self.tables(name)) for name in BUFFERS.values()])
        total = self.size_bytes(BUFFERS.values()) + size
        if count >= stored.BUFFERS_MAX or total > stored.BUFFERS_BYTES_MAX:
            raise WorldError(
                f"a world may have {stored.BUFFERS_MAX:,} buffers and {stored.BUFFERS_BYTES_MAX:,} "
                f"bytes in them, and this would make {count + 1:,} and {total:,}. Free some."
            )
        return dtype, bytes(size) if values is None else values.tobytes()

    def create(self, buffer: int, data: Any, dtype: Any = "float32") -> None:
        dtype, contents = self.first_contents(data, dtype)
        self.adopt(buffer)
        self.put(buffer, dtype, contents)

    def put(self, buffer: int, dtype: str, data: bytes) -> None:
        self.write(BUFFERS[dtype], {buffer: data})

    def download(self, buffer: int, stale: bool = False) -> np.ndarray:
        dtype, data = self.contents(buffer)
        if not stale:
            self._refuse_early(buffer, "read", "Read it then, or pass stale for what it holds now.")
        return np.frombuffer(data, dtype)

    def upload(self, buffer: int, data: Any, at: int | None = None) -> None:
        """With no `at`, all of it."""
        dtype, before = self.contents(buffer)
        values = elements(data, dtype)
        length = len(before) // values.itemsize
        if at is None and len(values) != length:
            raise WorldError(
                f"the buffer has {length:,} elements, and was given {len(values):,}. To replace "
                "a part, say where it begins with `at`."
            )
        if at is not None and not (isinstance(at, Integral) and 0 <= at <= length - len(values)):
            raise WorldError(
                f"{len(values):,} elements at {at!r} do not fit a buffer of {length:,}"
            )
        if len(values) == length:
            self._replace(buffer, dtype, values.tobytes())
            return
        self._refuse_early(buffer, "change a part of", "Do it then, or upload the whole buffer.")
        start, kept = int(at or 0) * values.itemsize, memoryview(before)
        parts = kept[:start], values.data, kept[start + values.nbytes :]
        self.put(buffer, dtype, b"".join(parts))

    def fill(self, buffer: int, value: Any) -> None:
        dtype, length = self.info(buffer)
        if len(element := elements([value], dtype)) != 1:
            raise WorldError("a buffer is filled with one number. For several, upload them.")
        self._replace(buffer, dtype, element.tobytes() * length)

    def free(self, buffer: int) -> None:
        self.write(BUFFERS[self.contents(buffer)[0]], {buffer: None})
        self.end(buffer)

    def _replace(self, buffer: int, dtype: str, data: bytes) -> None:
        """Pending results no longer land there, though their dependents still get them."""
        self.put(buffer, dtype, data)
        if not self.queue.may_write(buffer):
            return
        edited = {}
        for number, ticket in self.pending().items():
            writes = tuple([each for each in ticket.buffers if each.buffer != buffer])
            if writes != ticket.buffers:
                edited[number] = tickets.encode(replace(ticket, buffers=writes))
        self.write(TICKETS, edited)

    def _refuse_early(self, buffer: int, action: str, remedy: str) -> None:
        if found := self.writer(buffer):
            raise WorldError(
                f"cannot {action} this buffer on tick {self.tick}: kernel {found[0].main.kernel!r} "
                f"is to write it, and lands on tick {found[0].due}. {remedy}"
            )

    def writer(self, buffer: int) -> tuple[Pending, Output] | None:
        return self.queue.writer(buffer, self.is_alive)

    def pending(self) -> dict[int, Pending]:
        return self.queue.pending(self.is_alive)

    def lands_on(self, ticket: int) -> int | None:
        found = self.queue.find(ticket, self.is_alive)
        return found.due if found else None

    def is_pending(self, ticket: int) -> bool:
        return self.lands_on(ticket) is not None

    def kept(self, key: bytes) -> bytes:
        return self.tables(INPUTS)[tickets.table_of(key)]

    def keeps(self, key: bytes) -> bool:
        return tickets.table_of(key) in self.tables(INPUTS)

    def keep(self, inputs: Mapping[bytes, bytes]) -> None:
        new = {tickets.table_of(key): data for key, data in inputs.items() if not self.keeps(key)}
        self.write(INPUTS, new)

    def check_room(self, steps: list[tickets.Step], inputs: Mapping[bytes, bytes]) -> None:
        queue = self.queue
        launches = queue.launches + len(steps)
        total = self.size_bytes([INPUTS]) + queue.output_bytes
        total += sum([sum(step.output_bytes) for step in steps])
        total += sum([len(data) for key, data in inputs.items() if not self.keeps(key)])
        if launches > stored.JOBS_MAX or total > stored.PENDING_BYTES_MAX:
            raise WorldError(
                f"{stored.JOBS_MAX:,} launches may be pending, with {stored.PENDING_BYTES_MAX:,} "
                f"bytes read and written, and this would make {launches:,} and {total:,}. Let "
                "some land first, or cancel them."
            )

    def issue(self, ticket: Pending, inputs: Mapping[bytes, bytes]) -> None:
        self.keep(inputs)
        enqueue(self._store(TICKETS), ticket)

    def cancel(self, ticket: int) -> None:
        """Nothing happens if it has landed, or was cancelled before."""
        if self.is_pending(ticket):
            self.end(ticket)
            self.drop_ended_tickets()

    def drop_ended_tickets(self) -> None:
        queue = self.queue
        if queue.has_ended(self.is_alive):
            pending, records = queue.pending(self.is_alive), queue.by_number
            ended = sorted(records.keys() - pending.keys())
            for number in ended:
                self.end(records[number].entity)
            self.write(TICKETS, dict.fromkeys(ended))
            needed = {tickets.table_of(key) for each in pending.values() for key in each.inputs()}
            self.write(INPUTS, dict.fromkeys(self.tables(INPUTS).keys() - needed))


class Draft(Ledger):
    """It never touches the world. The entities that it is given are alive, spawned or not."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.tick += 1
        stores = world.stores
        self._stores = {name: stores[name].copy() for name in stored.STORES & stores.keys()}
        self._lives: dict[int, bool] = {}

    def is_alive(self, entity: int) -> bool:
        return self._lives[entity] if entity in self._lives else super().is_alive(entity)

    def adopt(self, entity: int) -> None:
        self._lives.setdefault(entity, True)
        super().adopt(entity)

    def end(self, entity: int) -> None:
        self._lives[entity] = False
