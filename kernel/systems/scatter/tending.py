"""What scatters do as a tick ends: settle on the land, go with their entities, and regrow."""

from tickwork.kernel.systems.scatter.harvesting import clock_of, regrow, set_clock
from tickwork.kernel.systems.scatter.placing import held_in, spreads_from, write
from tickwork.kernel.systems.scatter.stored import HEADS, PLACEMENTS, REGROWTH, tables_of
from tickwork.kernel.world import World


def tend(world: World) -> None:
    alive, rooms = world.storage.registry.alive, {}
    for entity, held in held_in(world).items():
        if not alive(entity):
            write(world, HEADS, {entity: None})
            write(world, PLACEMENTS, {entity: None})
            continue
        if not held.spread.head.is_settled:
            from tickwork.kernel.systems.scatter.settling import settle  # only its users pay

            settle(world, entity, held.spread)
        if tables_of(world, REGROWTH + (room := held.spread.head.room)):
            rooms[room] = clock_of(world, room)
    for room, clock in rooms.items():
        is_due = clock.next_due <= world.tick - clock.frozen_ticks
        if clock.next_due and (is_due or world.scope.running):
            running = spreads_from(world, world.scope.running)
            if not (spreads := [each for each in running if each.head.room == room]):
                set_clock(world, room, clock._replace(frozen_ticks=clock.frozen_ticks + 1))
            elif is_due:
                regrow(world, room, spreads)
