"""Carrying out orders. Each is checked whole before it acts, so a refusal changes nothing."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_type_hints

import msgspec
import numpy as np

from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import MISFITS
from tickwork.kernel.grid import ARRAY_KINDS, Grid
from tickwork.kernel.identity import SLOT_MASK, describe, stale
from tickwork.kernel.names import Tentative
from tickwork.kernel.plain import from_plain, to_plain
from tickwork.kernel.stores import Store
from tickwork.messages import orders
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Fields, Order, Outcome

if TYPE_CHECKING:
    from tickwork.kernel.world import World


def apply_orders(world: "World", given: Sequence[Order]) -> list[Outcome]:
    # The ids that were lent and are not yet spawned, and who has each.
    lent: dict[int, str] = {}
    outcomes = []
    for order in given:
        # A service is told the outcomes of its own orders, and the host gave this one.
        by = "" if type(order) is orders.Borrow else order.by
        try:
            with Tentative(world.names):
                outcomes.append(Outcome(by, entity=_apply(world, order, lent)))
        except WorldError as refusal:
            outcomes.append(Outcome(by, refused=str(refusal)))
    if lent:
        world.storage.registry.release(np.array(list(lent)) & SLOT_MASK)
    return outcomes


def _apply(world: "World", order: Order, lent: dict[int, str]) -> int:
    storage = world.storage
    match order:
        case orders.WriteTables():
            if order.by not in world.stores:
                world.stores[order.by] = Store()
            world.stores[order.by].write(order.tables)
        case orders.Spawn():
            return _spawn(world, order, lent)
        case orders.Destroy():
            storage.doom(order.entity)
        case orders.SetFields():
            _set_fields(world, order)
        case orders.AddComponent():
            component = world.blueprint.type_named(order.component, Component)
            storage.refit([order.entity], {component: _encode(world, component, order.fields)})
        case orders.RemoveComponent():
            component = world.blueprint.type_named(order.component, Component)
            storage.refit([order.entity], {component: None})
        case orders.SetState():
            _set_state(world, order)
        case orders.Emit():
            world.emit(order.name, **order.data)
        case orders.StartTimer():
            data = to_plain(order.data, world)
            world.timers.start(world.tick, order.ticks, order.every, order.name, data)
        case orders.CancelTimer():
            world.timers.cancel(order.name)
        case orders.Borrow() if min(order.ids, order.draws) >= 0:
            if order.ids:
                lent |= dict.fromkeys(storage.registry.take(order.ids).tolist(), order.by)
            world.streams.advance(service_stream(order.by), order.draws)
        case _ if isinstance(order, orders.InputOrder):
            world.input.apply(order, world.tick)
        case _:
            raise WorldError(f"{repr(order)[:80]} is not an order that a world takes")
    return 0


def service_stream(service: str) -> str:
    return f"service/{service}"


def _encode(world: "World", component: Any, given: Fields, whole: bool = True) -> dict[str, Any]:
    fields = {field.name: field for field in fields_of(component)}
    if unknown := given.keys() - fields.keys():
        name = min(unknown)  # scripts read the reason, so a set's order must not choose it
        raise WorldError(f"{component.__name__} has no field {name!r}. {suggest(name, fields)}")
    values = {}
    for name, field in fields.items():
        if name in given or whole:
            value = given.get(name, field.default)
            if value is dataclasses.MISSING:
                raise WorldError(f"{field.key} has no default, so it must be given")
            values[field.key] = field.encode(value, world)
    return values


def _spawn(world: "World", order: orders.Spawn, lent: dict[int, str]) -> int:
    if order.entity and lent.get(order.entity) != order.by:
        raise WorldError(f"{describe(order.entity)} was not lent for this tick, or is used")
    components = []
    values: dict[str, Any] = {}
    # By name, since the order of names is state and a map's order is the sender's whim.
    for name, given in sorted(order.components.items()):
        components.append(world.blueprint.type_named(name, Component))
        values |= _encode(world, components[-1], given)
    entity_id = world.storage.spawn(frozenset(components), values, order.entity)
    lent.pop(entity_id, None)
    return entity_id


def _set_fields(world: "World", order: orders.SetFields) -> None:
    component = world.blueprint.type_named(order.component, Component)
    if not world.storage.registry.alive(order.entity):
        raise stale(order.entity)
    table, row = world.storage.locate(order.entity)
    if component not in table.components:
        raise WorldError(f"{describe(order.entity)} has no {order.component}")
    for key, value in _encode(world, component, order.fields, whole=False).items():
        table.columns[key].cells[row] = value
        table.columns[key].touch()


def _set_state(world: "World", order: orders.SetState) -> None:
    state = world.blueprint.type_named(order.state, State)
    declared = get_type_hints(state)
    hints = {field.name: declared[field.name] for field in dataclasses.fields(state)}
    values = {}
    for name, value in order.fields.items():
        if name not in hints:
            raise WorldError(f"{order.state} has no field {name!r}. {suggest(name, hints)}")
        try:
            value = from_plain(to_plain(value, world), world)
            values[name] = msgspec.convert(value, hints[name], dec_hook=_convert_custom)
        except (msgspec.ValidationError, *MISFITS) as error:
            raise WorldError(f"{order.state}.{name} cannot be set to that: {error}") from None
    vars(world[state]).update(values)


def _convert_custom(kind: type, value: object) -> object:
    if kind is Entity:
        return value
    if kind is Grid:
        return Grid.of(value)
    if (array := np.array(value)).dtype.kind not in ARRAY_KINDS:
        raise ValueError("an array holds numbers or strings")
    return array
