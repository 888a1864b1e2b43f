"""The tickets' store, decoded and indexed, so that asking after one does not cost them all."""

from collections.abc import Callable, Mapping
from math import inf
from weakref import WeakKeyDictionary

from tickwork.kernel.stores import Store
from tickwork.kernel.systems.compute import tickets
from tickwork.kernel.systems.compute.tickets import Pending
from tickwork.messages.compute import Output

IsAlive = Callable[[int], bool]


class Queue:
    """It also has tickets whose entities were destroyed, until those are swept."""

    def __init__(self, tables: Mapping[int, bytes]) -> None:
        self.tables = tables
        self.by_number: dict[int, Pending] = {}
        self.launches = self.output_bytes = 0
        self.first_due = inf
        self._by_entity: dict[int, Pending] = {}
        # By buffer or field, in request order.
        self._buffer_writes: dict[int, list[tuple[Pending, tickets.BufferWrite]]] = {}
        self._column_writes: dict[str, list[tuple[Pending, tickets.ColumnWrite]]] = {}
        for number in sorted(tables):
            self.append(number, tickets.decode(tables[number]))

    def append(self, number: int, ticket: Pending) -> None:
        self.by_number[number] = self._by_entity[ticket.entity] = ticket
        self.first_due = min(self.first_due, ticket.due)
        self.launches += len(ticket.steps)
        self.output_bytes += sum([sum(step.output_bytes) for step in ticket.steps])
        for write in ticket.buffers:
            self._buffer_writes.setdefault(write.buffer, []).append((ticket, write))
        for column in ticket.columns:
            self._column_writes.setdefault(column.field, []).append((ticket, column))

    def pending(self, is_alive: IsAlive) -> dict[int, Pending]:
        """By number, in request order. One that is destroyed takes its dependents with it."""
        found: dict[int, Pending] = {}
        entities: set[int] = set()
        for number, ticket in self.by_number.items():
            if is_alive(ticket.entity) and entities.issuperset(ticket.after):
                found[number] = ticket
                entities.add(ticket.entity)
        return found

    def has_ended(self, is_alive: IsAlive) -> bool:
        """Whether any of its tickets is no longer pending."""
        return not all(map(is_alive, self._by_entity))

    def find(self, entity: int, is_alive: IsAlive) -> Pending | None:
        """That ticket, if it is pending."""
        waiting, seen = [entity], {entity}
        while waiting:
            ticket = self._by_entity.get(waiting.pop())
            if ticket is None or not is_alive(ticket.entity):
                return None
            waiting += [each for each in ticket.after if each not in seen]
            seen.update(ticket.after)
        return self._by_entity[entity]

    def may_write(self, buffer: int) -> bool:
        return buffer in self._buffer_writes

    def writer(self, buffer: int, is_alive: IsAlive) -> tuple[Pending, Output] | None:
        """The last pending ticket that writes it."""
        for ticket, write in reversed(self._buffer_writes.get(buffer, ())):
            if self.find(ticket.entity, is_alive):
                return ticket, Output(ticket.main.key, write.output)
        return None

    def column_writers(
        self, field: str, is_alive: IsAlive
    ) -> list[tuple[Pending, tickets.ColumnWrite]]:
        if not (writes := self._column_writes.get(field)):
            return []
        entities = {ticket.entity for ticket in self.pending(is_alive).values()}
        return [pair for pair in writes if pair[0].entity in entities]


_KNOWN: WeakKeyDictionary[Store, Queue] = WeakKeyDictionary()
_EMPTY = Queue({})


def queue_of(store: Store | None) -> Queue:
    if store is None:
        return _EMPTY
    queue = _KNOWN.get(store)
    if queue is None or queue.tables is not store.frozen():
        queue = _KNOWN[store] = Queue(store.frozen())
    return queue


def enqueue(store: Store, ticket: Pending) -> None:
    queue = queue_of(store)
    number = next(reversed(queue.by_number), 0) + 1
    store.write({number: tickets.encode(ticket)})
    queue.append(number, ticket)
    queue.tables = store.frozen()
