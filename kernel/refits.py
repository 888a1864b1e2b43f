"""The components that entities gain and lose at the commit."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.identity import DEAD, SLOT_MASK, Registry
from tickwork.kernel.table import Archetype

# For each component that an entity gains, its stored values by key; None for one that it loses.
Refit = dict[type[Component], dict[str, Any] | None]
# A table's number, the slots that leave it together, and a refit for each or one for all.
Move = tuple[int, np.ndarray, list[Refit]]


class Refits:
    """A change to many entities stays one array, unless something else bears on it."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        # Each component that some entity gains or loses.
        self.components: set[type[Component]] = set()
        self._by_id: dict[int, Refit] = {}
        # These came after all of those.
        self._in_bulk: list[tuple[np.ndarray, Refit]] = []

    def __bool__(self) -> bool:
        return bool(self._by_id or self._in_bulk)

    def add(self, entity_id: int, changes: Refit) -> None:
        self.by_id().setdefault(entity_id, {}).update(changes)
        self.components.update(changes)

    def add_many(self, ids: np.ndarray, changes: Refit) -> None:
        self._in_bulk.append((ids.copy(), changes))
        self.components.update(changes)

    def clear(self) -> None:
        self.components, self._by_id, self._in_bulk = set(), {}, []

    def by_id(self) -> dict[int, Refit]:
        for ids, changes in self._in_bulk:
            for entity_id in ids.tolist():
                self._by_id.setdefault(entity_id, {}).update(changes)
        self._in_bulk.clear()
        return self._by_id

    def moves(self) -> Iterator[Move]:
        """Entities that make the same change from the same table move together."""
        return self._bulk_moves() if self._is_apart() else self._single_moves()

    def _is_apart(self) -> bool:
        """Whether no two of the changes share an entity, or would move together."""
        kinds = {shape_of(changes) for _, changes in self._in_bulk}
        if self._by_id or len(kinds) < len(self._in_bulk):
            return False
        ids = np.sort(np.concatenate([ids for ids, _ in self._in_bulk]))
        return not (ids[1:] == ids[:-1]).any()

    def _bulk_moves(self) -> Iterator[Move]:
        for ids, changes in self._in_bulk:
            slots = ids & SLOT_MASK
            slots = slots[self._registry.generation.data.take(slots) < DEAD]
            places = self._registry.place.data.take(slots)
            for first in np.sort(np.unique(places, return_index=True)[1]):
                yield int(places[first]), slots[places == places[first]], [changes]

    def _single_moves(self) -> Iterator[Move]:
        registry, refits = self._registry, self.by_id()
        groups: dict[tuple[int, tuple[Archetype, Archetype]], list[int]] = {}
        for entity_id, changes in refits.items():
            if registry.alive(entity_id):
                key = registry.locate(entity_id)[0], shape_of(changes)
                groups.setdefault(key, []).append(entity_id)
        for (place, _), ids in groups.items():
            yield place, np.array(ids) & SLOT_MASK, [refits[entity_id] for entity_id in ids]


def shape_of(changes: Refit) -> tuple[Archetype, Archetype]:
    """The components that are gained, and those that are gained or lost."""
    return frozenset([c for c, values in changes.items() if values is not None]), frozenset(changes)


def columns_of(gained: Archetype, refits: list[Any]) -> dict[str, np.ndarray]:
    return {
        field.key: field.array([refit[component][field.key] for refit in refits])
        for component in gained
        for field in fields_of(component)
    }
