"""`rows`: plain Python over 200 entities, beside the same on objects with slots."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import tickwork as tw
from tickwork.ops.bench.measure import Row, race, row

ENTITIES = 200


class Place(tw.Component):
    x: float
    y: float


class Walker(tw.Component):
    vx: float
    vy: float
    energy: int


@dataclass(slots=True)
class _Place:
    x: float
    y: float


@dataclass(slots=True)
class _Walker:
    vx: float
    vy: float
    energy: int


def _wander(pairs: Iterable[tuple[Any, Any]], dt: float) -> None:
    for place, walker in pairs:
        if walker.energy <= 0:
            walker.energy = 90
        elif walker.energy > 30:
            place.x += walker.vx * dt
            place.y += walker.vy * dt
            walker.energy -= 1
        else:
            walker.energy -= 2
        if place.x < 0 or place.x > 640:
            walker.vx = -walker.vx
        if place.y < 0 or place.y > 360:
            walker.vy = -walker.vy


def rows() -> Iterator[Row]:
    game = tw.Game("bench")

    @game.system
    def wander(world: tw.World) -> None:
        _wander(world.each(Place, Walker), world.dt)

    world = game.world()
    objects = []
    for number in range(ENTITIES):
        place, walker = (3.0 * number, 1.5 * number), (number - 99.5, 50.0, number % 90)
        world.spawn(Place(*place), Walker(*walker))
        objects.append((_Place(*place), _Walker(*walker)))
    for _ in range(200):
        world.step()
        _wander(objects, world.dt)
    assert [place.x for place in world.each(Place)] == [place.x for place, _ in objects]
    ours, peer = race(world.step, lambda: _wander(objects, world.dt))
    yield row("rows", ours, "python", peer, speedup=0.2, limit_ms=1)
