"""Carrying out orders. Each is checked whole before it acts, so a refusal changes nothing."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_type_hints

import numpy as np

from tickwork.kernel import bulk, forms
from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.declared import Order as Declared
from tickwork.kernel.declared import order_from, typed
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.identity import SLOT_MASK, describe, stale
from tickwork.kernel.names import Tentative
from tickwork.kernel.plain import to_plain
from tickwork.kernel.stores import Store
from tickwork.kernel.table import Archetype, level_of
from tickwork.kernel.traces import Traces
from tickwork.messages import orders
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Fields, Order, Outcome

if TYPE_CHECKING:
    from tickwork.kernel.world import World


def apply_orders(world: "World", given: Sequence[Order], taken: Sequence[Order]) -> list[Outcome]:
    """`taken` are those among them whose results have landed already."""
    # The ids that were lent and are not yet spawned, and who has each.
    lent: dict[int, str] = {}
    outcomes = []
    for order in given:
        # A service is told the outcomes of its own orders, and the host gave this one.
        by = "" if type(order) is orders.Borrow else order.by
        if type(order) is orders.Call:
            outcomes.append(_call(world, order))
            continue
        if type(order) is orders.Computed:
            is_taken = any(order is each for each in taken)
            outcomes.append(Outcome(by, refused="" if is_taken else "no ticket awaits it"))
            continue
        try:
            with Tentative(world.names):
                outcomes.append(Outcome(by, entity=_apply(world, order, lent)))
        except WorldError as refusal:
            outcomes.append(Outcome(by, refused=str(refusal)))
    if lent:
        world.storage.registry.release(np.array(list(lent)) & SLOT_MASK)
    return outcomes


def _call(world: "World", call: orders.Call) -> Outcome:
    """Any error of the handler's but a `Refusal` is the game's mistake, and faults the tick."""
    handlers = world.blueprint.handlers
    try:
        if call.name not in handlers:
            raise _unhandled(world, call.name[:80])
        if not 0 <= call.player < world.blueprint.players:
            raise WorldError(f"the game has no player {call.player}")
        kind, handler = handlers[call.name]
        order = order_from(call.fields, kind, world)
    except WorldError as refusal:
        return Outcome(call.by, refused=str(refusal))
    # The engine's own handlers check first, and need no watching.
    traces = None if call.name.startswith("tw:") else Traces(world)
    world._loans.on_lend = traces.lending if traces else None
    try:
        made = world.run(handler, {kind: order, int: call.player})
    except Refusal as refusal:
        if traces and (change := traces.change()):
            raise WorldError(
                f"{handler.name} {change}, and then refused {call.name} on tick {world.tick}. A "
                "refused order must change nothing, so raise tw.Refusal before the first change."
            ).with_traceback(refusal.__traceback__) from None
        world.recall_views()
        return Outcome(call.by, refused=str(refusal) or f"{call.name} was refused")
    except BaseException as error:
        error.add_note(f"in {handler.name}, which handles {call.name}, tick {world.tick}")
        raise
    finally:
        world._loans.on_lend = None
    return Outcome(call.by, entity=made.id if isinstance(made, Entity) else 0)


def _unhandled(world: "World", name: str) -> WorldError:
    if name in world.blueprint.named(Declared):
        remedy = f"Write a function that takes `order: {name}`, under @game.order."
        return WorldError(f"nothing handles the order {name}. {remedy}")
    own = [each for each in world.blueprint.handlers if not each.startswith("tw:")]
    return WorldError(f"the game has no order {name!r}. {suggest(name, own)}")


def _apply(world: "World", order: Order, lent: dict[int, str]) -> int:
    storage = world.storage
    match order:
        case orders.WriteTables():
            if order.by not in world.stores:
                world.stores[order.by] = Store()
            world.stores[order.by].write(order.tables)
        case orders.WriteColumns():
            bulk.write_columns(world, order)
        case orders.SpawnMany():
            _spawn_many(world, order, lent)
        case orders.DestroyMany():
            storage.doom_many(bulk.checked_ids(order.ids))
        case orders.Spawn():
            return _spawn(world, order, lent)
        case orders.Destroy():
            storage.doom(order.entity)
        case orders.SetFields():
            _set_fields(world, order)
        case orders.AddComponent():
            component = world.blueprint.type_named(order.component, Component)
            storage.refit(order.entity, {component: encode_fields(world, component, order.fields)})
        case orders.RemoveComponent():
            component = world.blueprint.type_named(order.component, Component)
            storage.refit(order.entity, {component: None})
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


def encode_fields(
    world: "World", component: Any, given: Fields, whole: bool = True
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


def _default(world: "World", field: Field) -> Any:
    if field.default is field.usual:
        return field.usual_stored
    if field.default is dataclasses.MISSING:
        raise WorldError(f"{field.key} has no default, so it must be given")
    return field.encode(field.default, world)


def _check_level(world: "World", components: Archetype) -> None:
    if level_of(components) >= len(world.scope.levels):
        raise WorldError("its scene's tag names a place that the stack does not have")


def _not_lent(entity_id: int) -> WorldError:
    return WorldError(f"{describe(entity_id)} was not lent for this tick, or is used")


def _spawn(world: "World", order: orders.Spawn, lent: dict[int, str]) -> int:
    if order.entity and lent.get(order.entity) != order.by:
        raise _not_lent(order.entity)
    components = []
    values: dict[str, Any] = {}
    # By name, since the order of names is state and a map's order is the sender's whim.
    for name, given in sorted(order.components.items()):
        components.append(world.blueprint.type_named(name, Component))
        values |= encode_fields(world, components[-1], given)
    _check_level(world, frozenset(components))
    entity_id = world.storage.spawn(frozenset(components), values, order.entity)
    lent.pop(entity_id, None)
    return entity_id


def _spawn_many(world: "World", order: orders.SpawnMany, lent: dict[int, str]) -> None:
    ids = bulk.checked_ids(order.ids)
    used: set[int] = set()
    for entity_id in ids.tolist():
        if lent.get(entity_id) != order.by or entity_id in used:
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
        del lent[entity_id]


def _set_fields(world: "World", order: orders.SetFields) -> None:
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


def _set_state(world: "World", order: orders.SetState) -> None:
    values = state_values(world, order)
    vars(world[world.blueprint.type_named(order.state, State)]).update(values)


def state_values(world: "World", order: orders.SetState) -> dict[str, Any]:
    """What the order would set its fields to."""
    state = world.blueprint.type_named(order.state, State)
    if reason := getattr(state, "_SEALED", ""):
        raise WorldError(f"{order.state} cannot be set: {reason}")
    declared = get_type_hints(state)
    hints = {field.name: declared[field.name] for field in dataclasses.fields(state)}
    values = {}
    for name, value in order.fields.items():
        if name not in hints:
            raise WorldError(f"{order.state} has no field {name!r}. {suggest(name, hints)}")
        what = f"{order.state}.{name} cannot be set to that"
        if way := getattr(state, "_WAY", None):  # a profile, whose values are as a file has them
            values[name] = forms.convert(value, forms.hints_of(state)[name], way, [], what)
        else:
            values[name] = typed(to_plain(value, world), hints[name], world, what)
    return values
