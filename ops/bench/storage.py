"""`iterate`, `churn` and `snapshot`: whole columns of 100,000 entities."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, cycle
from typing import Any

import numpy as np

import tickwork as tw
from tickwork.messages.errors import ContentError
from tickwork.ops.bench.measure import Row, race, row

ENTITIES = 100_000
CHURNED = 1000
DT = 1 / 60
_worlds = count()


class Velocity(tw.Component):
    x: tw.f32
    y: tw.f32


class Marked(tw.Component):
    pass


@dataclass(slots=True)
class _Position:
    x: float
    y: float


@dataclass(slots=True)
class _Velocity:
    x: float
    y: float


def _numbers(size: int) -> np.ndarray:
    return np.random.default_rng(1).uniform(-100, 100, (4, size)).astype(np.float32)


def _spawn(world: tw.World, numbers: Any) -> tw.Entities:
    x, y, vx, vy = numbers
    return world.spawn_many(len(x), tw.Pos(x, y), Velocity(vx, vy))


def _world(system: Callable[..., None]) -> tuple[tw.World, tw.Entities]:
    game = tw.Game("bench")
    game.system(system)
    world = game.world()
    return world, _spawn(world, _numbers(ENTITIES))


def _esper() -> tuple[Any, list[int]]:
    try:
        import esper
    except ModuleNotFoundError:
        raise ContentError("this benchmark needs its peer: pip install esper") from None
    esper.switch_world(f"bench {next(_worlds)}")
    rows = _numbers(ENTITIES).T.tolist()
    return esper, [esper.create_entity(_Position(x, y), _Velocity(vx, vy)) for x, y, vx, vy in rows]


def _move(world: tw.World, pos: tw.Columns[tw.Pos], velocity: tw.Read[Velocity]) -> None:
    pos.x += velocity.x * world.dt
    pos.y += velocity.y * world.dt


def iterate() -> Iterator[Row]:
    world, _ = _world(_move)
    mixed, entities = _world(_move)
    mixed.add(entities[::3], Marked())
    esper, _ = _esper()
    x, y, vx, vy = (column.copy() for column in _numbers(ENTITIES))

    def with_esper() -> None:
        for _, (position, velocity) in esper.get_components(_Position, _Velocity):
            position.x += velocity.x * DT
            position.y += velocity.y * DT

    def with_numpy() -> None:
        np.add(x, vx * DT, out=x)
        np.add(y, vy * DT, out=y)

    ours, two_tables, peer, bare = race(world.step, mixed.step, with_esper, with_numpy)
    yield row("iterate", ours, "esper", peer, speedup=100)
    yield row("iterate-two-tables", two_tables, "esper", peer, speedup=100)
    yield row("iterate-numpy", ours, "numpy", bare)


def churn() -> Iterator[Row]:
    random = np.random.default_rng(2)
    picks = [random.choice(ENTITIES, CHURNED, replace=False) for _ in range(256)]
    our_picks, their_picks = cycle(picks), cycle([pick.tolist() for pick in picks])
    numbers = _numbers(CHURNED)
    rows = numbers.T.tolist()

    def replace(world: tw.World) -> None:
        pick = next(our_picks)
        world.destroy(entities[pick])
        entities.ids[pick] = _spawn(world, numbers).ids

    world, entities = _world(replace)
    esper, theirs = _esper()

    def with_esper() -> None:
        for index, (x, y, vx, vy) in zip(next(their_picks), rows, strict=True):
            esper.delete_entity(theirs[index])
            theirs[index] = esper.create_entity(_Position(x, y), _Velocity(vx, vy))
        esper.clear_dead_entities()

    ours, peer = race(world.step, with_esper)
    assert world.count(tw.Pos) == len(esper.get_component(_Position)) == ENTITIES
    yield row("churn", ours, "esper", peer, speedup=15)


def snapshot() -> Iterator[Row]:
    world, _ = _world(_move)
    registry = world.storage.registry
    live = np.zeros(world.snapshot().size_bytes, np.uint8)
    kept = live.copy()

    def change_everything() -> None:
        # Unchanged columns would be shared rather than copied, which would be less work.
        registry.touch()
        for table in world.storage.live:
            for column in table.columns.values():
                column.touch()

    def with_world() -> None:
        change_everything()
        saved = world.snapshot()
        change_everything()
        world.restore(saved)

    def with_numpy() -> None:
        np.copyto(kept, live)
        np.copyto(live, kept)

    ours, peer = race(with_world, with_numpy)
    yield row("snapshot", ours, "numpy", peer, speedup=0.5)
