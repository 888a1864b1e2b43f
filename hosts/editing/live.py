"""The live world as a subject: its entities are the records."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np

from tickwork.content.worlds.document import Document, Record
from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.editing.ordering import differences, differs, give, jumping
from tickwork.hosts.editing.subject import Changes, Refused, relinked
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.component import fields_of
from tickwork.kernel.systems.extraction import find_entities, read_entity
from tickwork.kernel.systems.worlds.library import library_of
from tickwork.kernel.systems.worlds.schema import Schema
from tickwork.kernel.world import World
from tickwork.messages.editing import Target
from tickwork.messages.orders import Destroy, Order, Ref, SetFields, Spawn

_PICTURED = ("Sprite", "Emitter", "Animator")


class LiveWorld:
    """An entity's key is its id, or if an edit made it, one that outlasts an undo and a redo."""

    is_level = False

    def __init__(self, session: Session, past: World | None = None) -> None:
        """With a `past` world, it is only for reading that."""
        self._session, self._past = session, past
        self._entities: dict[int, int] = {}
        self._keys: dict[int, int] = {}
        self._fresh = count(-1, -1)
        # While the world runs, orders that spawn and destroy nothing are left here for its next
        # tick, since a jump for each update of a drag would hold it up.
        self.is_running = False
        self.for_next_tick: list[Order] = []

    @property
    def _world(self) -> World:
        return self._past or self._session.simulation.world

    @property
    def schema(self) -> Schema:
        return library_of(self._session.simulation.game).schema("")

    def entity_of(self, key: Any) -> int:
        return self._entities.get(key, max(key, 0))

    def key_of(self, target: Target) -> Any:
        is_entity = isinstance(target, int) and 0 < target < 2**63
        return self._keys.get(int(target), target) if is_entity else None

    def get(self, key: Any) -> Record | None:
        components = read_entity(self._world, entity) if (entity := self.entity_of(key)) else None
        if components is None:
            return None
        return relinked(Record(key, components), self.schema.rules, self.key_of)

    def referrers(self, key: Any) -> Iterable[Any]:
        entity, storage = self.entity_of(key), self._world.storage
        for table in storage.live if entity else ():
            fields = (f for kind in table.ordered for f in fields_of(kind))
            for field in (each for each in fields if each.codec.kind == "entity"):
                column = table.columns[field.key].data[: table.count]
                if column.dtype == object:
                    rows = np.array([entity in (each or ()) for each in column], bool)
                else:
                    rows = (column == entity).any(axis=tuple(range(1, column.ndim)))
                found = storage.registry.ids(table.slots.data[: table.count][rows])
                yield from map(self.key_of, found.tolist())

    def first_having(self, component: str) -> Any:
        found = find_entities(self._world, [component] if component else [])
        return Ref(self.key_of(found[0])) if found else None

    def blank(self, wish: str, taken: Mapping[Any, object]) -> Record:
        key: Any = next(self._fresh)
        return Record(key, {})

    def apply(self, before: Changes, after: Changes) -> Changes:
        self._check_pictures(before, after)
        if self.is_running and all((*before.values(), *after.values())):
            orders = self.orders(before, after)
            with games_code(), self._world.preview():
                give(self._world, orders)
            self.for_next_tick = orders
            return after
        entities, born = self._entities, [k for k, v in after.items() if v and not before[k]]
        try:
            with jumping(self._session) as world:
                # First, as they may refer to one another.
                made = dict(zip(born, give(world, [Spawn({}) for _ in born]), strict=True))
                self._entities = entities | made
                give(world, self.orders(before, after))
        except BaseException:
            self._entities = entities
            raise
        self._keys |= {entity: key for key, entity in made.items()}
        return after

    def _check_pictures(self, before: Changes, after: Changes) -> None:
        """An order takes any name, and a missing image or clip would then end the run."""
        shown = []
        for key, record in after.items():
            was, now = (each.components if each else {} for each in (before[key], record))
            changed = (n for n in _PICTURED if n in now and differs(was.get(n), now[n]))
            shown.append(Record(str(key), {n: _texts(now[n]) for n in changed}))
        for check in library_of(self._session.simulation.game).schemas("")[1]:
            check(Document(shown))

    def orders(self, before: Changes, after: Changes) -> list[Order]:
        """What play has since taken away is passed over, or no earlier step could be undone."""
        orders: list[Order] = []
        for key, record in after.items():
            entity = self.entity_of(key)
            if (had := read_entity(self._world, entity) if entity else None) is None:
                continue
            if record:
                found = differences(entity, self._plain(before[key]), self._plain(record))
                orders += [o for o in found if not isinstance(o, SetFields) or o.component in had]
            else:
                orders.append(Destroy(entity))
        return orders

    def _plain(self, record: Record | None) -> dict[str, dict[str, Any]]:
        def leads(key: Any) -> int:
            if not isinstance(key, int):
                raise Refused(f"{repr(key)[:80]} is not an entity")
            return self.entity_of(key)

        return relinked(record, self.schema.rules, leads).components if record else {}


def _texts(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if isinstance(value, str)}
