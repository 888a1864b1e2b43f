"""Trying a change on copies of a few entities, for a service that must know its result at once."""

from typing import Any

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.edits.entities import encode_fields
from tickwork.kernel.systems.extraction import read_entity
from tickwork.kernel.world import World
from tickwork.messages.orders import Ref

# Entities, each with its components as the service sees them.
Cast = list[tuple[Entity, dict[str, Any]]]


class Rehearsal:
    def __init__(self, world: World, cast: Cast) -> None:
        self.scratch = scratch = World()
        self._copies: dict[int, Entity] = {}
        # They refer to one another, so all need an id first.
        for entity, _ in cast:
            self.copy_of(entity)
        for entity, components in cast:
            for name, fields in components.items():
                kind = world.blueprint.type_named(name, Component)
                scratch.blueprint.name_of(kind)
                stored = encode_fields(scratch, kind, self._inward(fields or {}))
                scratch.storage.refit(self._copies[entity.id].id, {kind: stored})
        scratch.storage.commit()

    def copy_of(self, entity: Entity) -> Entity:
        if entity.id not in self._copies:
            self._copies[entity.id] = self.scratch.spawn()
        return self._copies[entity.id]

    def read(self, entity: Entity) -> dict[str, Any]:
        """Its components now. No entity is False, which a Lua table can hold."""
        self.scratch.settle_if_idle()
        originals = {copy.id: Ref(original) for original, copy in self._copies.items()}
        found = read_entity(self.scratch, self._copies[entity.id].id) or {}
        for fields in found.values():
            for name, value in fields.items():
                if value is None or isinstance(value, Ref):
                    fields[name] = originals[value.id] if value else False
        return found

    def _inward(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {k: self.copy_of(v) if isinstance(v, Entity) else v for k, v in fields.items()}
