"""What each of these orders does."""

from tickwork.kernel.component import Component
from tickwork.kernel.ordering import Round
from tickwork.kernel.plain import to_plain
from tickwork.kernel.stores import Store
from tickwork.kernel.systems.edits import bulk, entities, states
from tickwork.kernel.world import World
from tickwork.messages import orders
from tickwork.messages.orders import Order


def edit(world: World, order: Order, round: Round) -> int:
    storage = world.storage
    match order:
        case orders.WriteTables():
            if order.by not in world.stores:
                world.stores[order.by] = Store()
            world.stores[order.by].write(order.tables)
        case orders.WriteColumns():
            bulk.write_columns(world, order)
        case orders.SpawnMany():
            entities.spawn_many(world, order, round.lent)
        case orders.DestroyMany():
            storage.doom_many(bulk.checked_ids(order.ids))
        case orders.Spawn():
            return entities.spawn(world, order, round.lent)
        case orders.Destroy():
            storage.doom(order.entity)
        case orders.SetFields():
            entities.set_fields(world, order)
        case orders.AddComponent():
            component = world.blueprint.type_named(order.component, Component)
            values = entities.encode_fields(world, component, order.fields)
            storage.refit(order.entity, {component: values})
        case orders.RemoveComponent():
            component = world.blueprint.type_named(order.component, Component)
            storage.refit(order.entity, {component: None})
        case orders.SetState():
            states.set_state(world, order)
        case orders.Emit():
            world.emit(order.name, **order.data)
        case orders.StartTimer():
            data = to_plain(order.data, world)
            world.timers.start(world.tick, order.ticks, order.every, order.name, data)
        case orders.CancelTimer():
            world.timers.cancel(order.name)
    return 0


EDITS = (
    orders.WriteTables, orders.WriteColumns, orders.SpawnMany, orders.DestroyMany, orders.Spawn,
    orders.Destroy, orders.SetFields, orders.AddComponent, orders.RemoveComponent, orders.SetState,
    orders.Emit, orders.StartTimer, orders.CancelTimer,
)  # fmt: skip
