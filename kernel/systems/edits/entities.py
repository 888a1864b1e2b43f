"""The orders that make, change and destroy entities."""

import dataclasses
from typing import Any

import numpy as np

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.identity import describe, stale
from tickwork.kernel.ordering import Intake
from tickwork.kernel.systems.edits import bulk
from tickwork.kernel.table import Archetype, level_of
from tickwork.kernel.world import World
from tickwork.messages import orders
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Fields


def encode_fields(
    world: World, component: Any, given: Fields, whole: bool = True
) -> dict[str, Any]:
    fields = {field.name: field for field in fields_of(component)}
    if unknown := given.keys() - fields.keys():
        name = min(unknown)  # scripts read the reason, so a set's order must not choose it
        raise WorldError(f"{component.__name__} has no field {name!r}. {suggest(name, fields)}")
    values = {}
    for name, field in fields.items():
        if name in given:
            values[field.key] = field.encode(given[name], world)
        elif whole:
            values[field.key] = _default(world, field)
    return values


def _default(world: World, field: Field) -> Any:
    if field.default is field.usual:
        return field.usual_stored
    if field.default is dataclasses.MISSING:
        raise WorldError(f"{field.key} has no default, so it must be given")
    return field.encode(field.default, world)


def _check_level(world: World, components: Archetype) -> None:
    if level_of(components) >= len(world.scope.levels):
        raise WorldError("its scene's tag names a place that the stack does not have")


def _not_lent(entity_id: int) -> WorldError:
    return WorldError(f"{describe(entity_id)} was not lent for this tick, or is used")


def spawn(world: World, order: orders.Spawn, intake: Intake) -> int:
    if order.entity and intake.lent.get(order.entity) != order.by:
        raise _not_lent(order.entity)
    components = []
    values: dict[str, Any] = {}
    # By name, since the order of names is state and a map's order is the sender's whim.
    for name, given in sorted(order.components.items()):
        components.append(world.blueprint.type_named(name, Component))
        values |= encode_fields(world, components[-1], given)
    _check_level(world, frozenset(components))
    entity_id = world.storage.spawn(frozenset(components), values, order.entity)
    intake.lent.pop(entity_id, None)
    return entity_id


def spawn_many(world: World, order: orders.SpawnMany, intake: Intake) -> None:
    ids = bulk.checked_ids(order.ids)
    used: set[int] = set()
    for entity_id in ids.tolist():
        if intake.lent.get(entity_id) != order.by or entity_id in used:
            raise _not_lent(entity_id)
        used.add(entity_id)
    kinds = {name: world.blueprint.type_named(name, Component) for name in sorted(order.components)}
    values: dict[str, np.ndarray] = {}
    for name, kind in kinds.items():
        common = encode_fields(world, kind, order.components[name], whole=False)
        for field in fields_of(kind):
            if isinstance(column := order.columns.get(field.key), bytes):
                values[field.key] = bulk.stored_column(field, column, len(ids))
            elif column is None:
                stored = common[field.key] if field.key in common else _default(world, field)
                values[field.key] = field.array([stored])
            elif len(column) == len(ids):
                values[field.key] = field.array([field.encode(each, world) for each in column])
            else:
                raise WorldError(f"{field.key} has {len(column)} values for {len(ids)} entities")
    if strays := order.columns.keys() - values.keys():
        raise WorldError(f"the column {min(strays)[:80]!r} is no field of these components")
    _check_level(world, components := frozenset(kinds.values()))
    world.storage.spawn_many(components, values, len(ids), ids)
    for entity_id in used:
        del intake.lent[entity_id]


def destroy(world: World, order: orders.Destroy, _: Intake) -> None:
    world.storage.doom(order.entity)


def destroy_many(world: World, order: orders.DestroyMany, _: Intake) -> None:
    world.storage.doom_many(bulk.checked_ids(order.ids))


def add_component(world: World, order: orders.AddComponent, _: Intake) -> None:
    component = world.blueprint.type_named(order.component, Component)
    world.storage.refit(order.entity, {component: encode_fields(world, component, order.fields)})


def remove_component(world: World, order: orders.RemoveComponent, _: Intake) -> None:
    component = world.blueprint.type_named(order.component, Component)
    world.storage.refit(order.entity, {component: None})


def set_fields(world: World, order: orders.SetFields, _: Intake) -> None:
    component = world.blueprint.type_named(order.component, Component)
    if not world.storage.registry.alive(order.entity):
        raise stale(order.entity)
    table, row = world.storage.locate(order.entity)
    if component not in table.components:
        raise WorldError(f"{describe(order.entity)} has no {order.component}")
    for key, value in encode_fields(world, component, order.fields, whole=False).items():
        column = table.columns[key]
        before = column.data[row : row + 1].copy()
        column.cells[row] = value
        if before.dtype.hasobject:
            is_same = repr(before[0]) == repr(value)
        else:
            is_same = before.tobytes() == column.data[row : row + 1].tobytes()
        if not is_same:
            column.touch()
