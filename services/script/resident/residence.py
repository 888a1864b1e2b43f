"""What memory.lua calls. Arguments are numbers, strings and the addresses of arrays."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.msgpack import Decoder

from tickwork.messages.game import GameInfo
from tickwork.messages.holdings import Selection
from tickwork.messages.orders import AnyOrder, SpawnMany, WriteColumns, decode_ref
from tickwork.messages.service import Host
from tickwork.services.script.resident import arrays
from tickwork.services.script.resident.copies import Copies
from tickwork.services.script.resident.shelves import Shelf
from tickwork.services.script.resident.transfers import Transfers
from tickwork.services.script.resident.views import Loan, View
from tickwork.services.script.resident.writes import Batch, Writes

_decode_batch = Decoder(SpawnMany, ext_hook=decode_ref).decode
# As `arrays.MARK` in Lua.
_NOT_TEXT = b"\xff"


@lru_cache(maxsize=1024)
def _selection(names: bytes, floor: int, limit: int) -> Selection:
    return Selection(tuple(sorted(set(names.decode().split()))), floor, limit=limit)


def _integers(address: bytes | None, count: int) -> np.ndarray | None:
    return arrays.cells_at(address)["integer"][:count].copy() if address and count else None


class Residence:
    def __init__(self, game: GameInfo, host: Host, pack: Callable[[object], bytes]) -> None:
        self.copies, self._pack = Copies(game, host), pack
        self._game, self._transfers = game, Transfers(host)
        self._shelves: dict[bytes, Shelf] = {}
        self._writes = Writes()
        self._views: list[View] = []
        self._loans: list[Loan] = []

    def begin(self) -> None:
        """Before each request."""
        self.copies.age()
        if self._views or self._writes.slots:
            self._writes, self._views, self._loans = Writes(), [], []

    def merged(self, given: list[AnyOrder | None]) -> tuple[list[Any], list[int]]:
        """Lua's orders with ours in the places kept for them, and whence in `given` each came."""
        orders: list[Any] = []
        sources, slots = [], iter(self._writes.slots)
        for index, order in enumerate(given):
            for each in next(slots) if order is None else (order,):
                last = orders[-1] if orders else None
                if type(each) is WriteColumns is type(last) and last.ids == each.ids:
                    last.columns |= each.columns
                else:
                    orders.append(each)
                    sources.append(index)
        return orders, sources

    def call(self, name: bytes, *arguments: Any) -> Any:
        return getattr(self, name.decode())(*arguments)

    def _shelf(self, component: bytes) -> Shelf:
        if component not in self._shelves:
            self._shelves[component] = Shelf(component.decode(), self._game, self.copies)
        return self._shelves[component]

    def check_layout(self, address: bytes) -> None:
        arrays.check_layout(address)

    def shelf_size(self, component: bytes) -> bytes:
        return self._pack(self._shelf(component).size())

    def fetch(self, component: bytes, address: bytes, count: int, following: int) -> bytes:
        return self._pack(self._shelf(component).fetch(self._writes, address, count, following))

    def clear(self, component: bytes) -> None:
        self._shelf(component).clear()

    def load(self, component: bytes, address: bytes, start: int, known: int) -> bytes | None:
        lost = self._shelf(component).load(self._writes, address, start, known)
        return self._pack(lost) if lost else None

    def flush(self, component: bytes, address: bytes, log: bytes, count: int) -> None:
        self._shelf(component).flush(self._writes, address, log, count)

    def plain(self, component: bytes, row: int) -> bytes:
        return self._pack(self._shelf(component).plain(self._writes, row))

    def plain_block(self, component: bytes, name: bytes, first: int, count: int) -> bytes:
        """How many values there are, since some may be nil, and those."""
        values = self._shelf(component).column(name.decode())[first : first + count]
        return self._pack((len(values), values))

    def shape(self, number: int) -> bytes:
        return self._pack(dict.fromkeys(self.copies.shapes[number], True))

    def head(self, names: bytes, floor: int, limit: int) -> bytes:
        """How many there are, and the first few."""
        copy = self.copies.get(_selection(names, floor, limit))
        return self._pack((copy.total, copy.ids.tolist()))

    def where(self, key: bytes, value: bytes | int, floor: int) -> bytes:
        where = (key.decode(), value.decode() if isinstance(value, bytes) else value)
        selection = Selection((where[0].partition(".")[0],), floor, where)
        return self._pack(self.copies.get(selection).ids.tolist())

    def select(self, names: bytes, floor: int, are_new: bool, *lists: Any) -> bytes:
        """Gives a view's number and size, and its ids' revision if they are the kernel's."""
        copy = self.copies.get(_selection(names, floor, 0))
        gone, extra = _integers(*lists[:2]), _integers(*lists[2:])
        self._views.append(view := View(copy, gone, extra, are_new))
        revision = copy.revision if gone is None and extra is None else 0
        return self._pack((len(self._views) - 1, len(view.ids), revision))

    def ids(self, view: int, address: bytes) -> None:
        ids = self._views[view].ids
        arrays.put(arrays.cells_at(address)[: len(ids)], ids)

    def id_at(self, view: int, row: int) -> int:
        return int(self._views[view].ids[row - 1])

    def discard(self, view: int) -> None:
        """Of the last one made, if it was wanted only for its ids."""
        del self._views[view]

    def row_of(self, view: int, entity_id: int) -> int:
        return self._views[view].row_of(entity_id)

    def overlap(self, one: int, other: int) -> bool:
        return self._views[one].overlaps(self._views[other])

    def lend(self, number: int, name: bytes, address: bytes) -> int:
        view, key, writes = self._views[number], name.decode(), self._writes
        values = writes.laid_over(key, view.ids, view.column(self.copies, key))
        self._loans.append(Loan(view, key, values, address, writes.new_slot()))
        return len(self._loans) - 1

    def recall(self, loan: int, skipped: bytes | None, count: int) -> int:
        """Gives 0, or the row of a value that is wrong."""
        try:
            self._loans[loan].recall(self._writes, _integers(skipped, count))
        except arrays.Misfit as misfit:
            return int(misfit.args[0]) + 1
        return 0

    def empty(self, loan: int) -> None:
        self._loans[loan].empty()

    def has_written(self) -> bool:
        return bool(self._writes.by_key)

    def moved(self, address: bytes, log: bytes, count: int) -> bytes:
        """All that the request has written to each axis of `Pos`: ids, and then as many doubles.

        The arguments are as `flush` takes them, but no order is given.
        """
        unsent = self._shelf(b"Pos").logged(address, log, count) if count else ()
        parts = {key: [(ids, values)] for key, ids, values in unsent}
        return self._pack([self._moved(key, parts.get(key, [])) for key in ("Pos.x", "Pos.y")])

    def _moved(self, key: str, unsent: list[tuple[np.ndarray, np.ndarray]]) -> bytes | None:
        parts = [*self._writes.by_key.get(key, ()), *unsent]
        for loan in self._loans:
            if loan.is_out and loan.key == key:
                with suppress(arrays.Misfit):  # which is told when the loan ends
                    values, differs = loan.changes()
                    parts.append((loan.view.ids[differs], values[differs]))
        if not parts:
            return None
        ids, values = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
        return b"".join((_NOT_TEXT, ids.astype("<i8").tobytes(), values.astype("<f8").tobytes()))

    def upload(self, question: bytes, address: bytes, count: int) -> bytes:
        return self._pack(self._transfers.upload(question, address, count, self._writes.new_slot))

    def download(self, question: bytes) -> bytes:
        return self._pack(self._transfers.download(question))

    def deliver(self, address: bytes) -> None:
        self._transfers.deliver(address)

    def spawn_many(self, packed: bytes, address: bytes, count: int, *lists: bytes) -> None:
        """`packed` is the order but for its ids and raw columns. `lists` is key, address, ..."""
        order, writes = _decode_batch(packed), self._writes
        ids = arrays.cells_at(address)["integer"][:count].copy()
        order.ids = ids.tobytes()
        addresses = dict(zip(map(bytes.decode, lists[::2]), lists[1::2], strict=True))
        for component, common in order.components.items():
            for name in sorted(self._game.components[component]):
                if (dtype := self.copies.dtypes.get(key := f"{component}.{name}")) is None:
                    continue
                if key in addresses:
                    values = arrays.take(arrays.cells_at(addresses[key])[: len(ids)], dtype)
                    order.columns[key] = values.tobytes()
                else:
                    values = np.full(len(ids), common[name], dtype)
                writes.note(key, ids, values)
        writes.batches.append(Batch(order, ids))
        writes.new_slot().append(order)
