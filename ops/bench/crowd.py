"""A game whose one level is a crowd of boxes, which all move in play."""

import tickwork as tw

SIZE = 1280, 720
game = tw.Game("crowd", SIZE)
game.levels(first="crowd")


class Velocity(tw.Component):
    x: tw.f32
    y: tw.f32


@game.system
def move(world: tw.World, pos: tw.Columns[tw.Pos], velocity: tw.Read[Velocity]) -> None:
    pos.x += velocity.x * world.dt
    pos.y += velocity.y * world.dt
