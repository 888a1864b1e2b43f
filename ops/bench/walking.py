"""A tick of each 3D system, on hills, against the time that a tick lasts."""

from collections.abc import Callable, Iterator

import numpy as np

import tickwork as tw
from tickwork.ops.bench.measure import Row, race, row

_COUNTS = (10, 10_000)
_TICKS = 10
_HALF_METRES = 200

Scene = Callable[[tw.World, int], object]


def walking() -> Iterator[Row]:
    scenes: dict[str, Scene] = {
        "props": lambda world, count: _strewn(world, count, tw.OnGround()),
        "walkers": _walkers,
        "cylinders": lambda world, count: _walkers(world, count, tw.Cylinder()),
        "wood": _wood,
        "mounts": _mounts,
        "poses": lambda world, count: _strewn(world, count, tw.Pose("idle")),
    }
    for name, scene in scenes.items():
        for count in _COUNTS:
            yield row(
                f"walking {name} {count}", _tick_ms(scene, count), "a tick", 1000 * tw.World.dt
            )


def _tick_ms(scene: Scene, count: int) -> float:
    world = tw.Game("walking").world()
    world.spawn(tw.Terrain(seed=3, size=512, height=30, cells=256))
    scene(world, count)
    (ours_ms,) = race(lambda: [world.step() for _ in range(_TICKS)])
    return ours_ms / _TICKS


def _strewn(world: tw.World, count: int, *components: tw.Component) -> tw.Entities:
    x, z = np.random.default_rng(0).uniform(-_HALF_METRES, _HALF_METRES, (2, count))
    y = tw.spatial.ground_height(world, x, z)
    return world.spawn_many(count, tw.Transform(tw.many(x), y, tw.many(z)), *components)


def _walkers(world: tw.World, count: int, *components: tw.Component) -> None:
    vx, vz = map(tw.many, np.random.default_rng(1).uniform(-3, 3, (2, count)))
    _strewn(world, count, tw.Walker(vx, vz, turn_speed=5), *components)


def _wood(world: tw.World, count: int) -> None:
    """About 9,800 trunks."""
    tree = tw.scatter.Variant(model="tw:box", exclusion_radius=120, trunk_radius=0.4)
    layers = [tw.scatter.Layer(0, 500, [tree])]
    tw.scatter.spawn(
        world, tw.scatter.Recipe((-250, -250, 250, 250), layers, units_per_metre=100), "wood"
    )
    _walkers(world, count, tw.Cylinder())


def _mounts(world: tw.World, count: int) -> None:
    _strewn(world, count, tw.Mount(tw.many(list(_strewn(world, count))), y=1))
