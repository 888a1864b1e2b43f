"""A game of 100,000 entities that all move on every tick."""

import tickwork as tw

ENTITIES = 100_000
game = tw.Game("drift")


class Velocity(tw.Component):
    x: tw.f32
    y: tw.f32


@game.start
def start(world: tw.World) -> None:
    x, y, vx, vy = world.random.uniform(-100, 100, 4 * ENTITIES).reshape(4, -1)
    world.spawn_many(ENTITIES, tw.Pos(x, y), Velocity(vx, vy))


@game.system
def move(world: tw.World, pos: tw.Columns[tw.Pos], velocity: tw.Read[Velocity]) -> None:
    pos.x += velocity.x * world.dt
    pos.y += velocity.y * world.dt
