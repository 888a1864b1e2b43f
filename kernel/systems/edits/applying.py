"""What each of these orders does."""

from collections.abc import Callable
from typing import Any

from tickwork.kernel.ordering import Intake
from tickwork.kernel.plain import to_plain
from tickwork.kernel.stores import Store
from tickwork.kernel.systems.edits import bulk, entities, states
from tickwork.kernel.world import World
from tickwork.messages import orders


def _write_tables(world: World, order: orders.WriteTables, _: Intake) -> None:
    if order.by not in world.stores:
        world.stores[order.by] = Store()
    world.stores[order.by].write(order.tables)


def _write_columns(world: World, order: orders.WriteColumns, _: Intake) -> None:
    bulk.write_columns(world, order)


def _emit(world: World, order: orders.Emit, _: Intake) -> None:
    world.emit(order.name, **order.data)


def _start_timer(world: World, order: orders.StartTimer, _: Intake) -> None:
    data = to_plain(order.data, world)
    world.timers.start(world.tick, order.ticks, order.every, order.name, data)


def _cancel_timer(world: World, order: orders.CancelTimer, _: Intake) -> None:
    world.timers.cancel(order.name)


EDITS: dict[type[orders.Order], Callable[[World, Any, Intake], int | None]] = {
    orders.Spawn: entities.spawn,
    orders.SpawnMany: entities.spawn_many,
    orders.Destroy: entities.destroy,
    orders.DestroyMany: entities.destroy_many,
    orders.AddComponent: entities.add_component,
    orders.RemoveComponent: entities.remove_component,
    orders.SetFields: entities.set_fields,
    orders.SetState: states.set_state,
    orders.WriteColumns: _write_columns,
    orders.WriteTables: _write_tables,
    orders.Emit: _emit,
    orders.StartTimer: _start_timer,
    orders.CancelTimer: _cancel_timer,
}
