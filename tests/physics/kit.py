"""Worlds with physics. Unless a test says otherwise, a unit is a metre and y is down."""

import tickwork as tw

GRAVITY = 10.0


def make_world(gravity=(0, GRAVITY), meter=1, **settings):
    game = tw.Game("physics")
    game.physics(gravity, meter, **settings)
    return game.world()


def run(world, ticks):
    for _ in range(ticks):
        world.step()


def floor(world, width=200, **options):
    """Its top is at y = 0."""
    return world.spawn(tw.Pos(0, 1), tw.Collider.box(width, 2, **options))


def body(world, x, y, collider=None, **fields):
    return world.spawn(tw.Pos(x, y), collider or tw.Collider.box(1, 1), tw.Body(**fields))
