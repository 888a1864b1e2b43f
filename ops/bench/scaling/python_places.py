"""Scenes, levels, world files, scatter, WorldGen and 3D, as a game in Python uses them."""

import json
from collections.abc import Iterator
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

import numpy as np

import tickwork as tw
from tickwork.ops.bench.scaling.python_core import Unit, crowd
from tickwork.ops.bench.scaling.sweep import Work, case


def posts(size: int) -> tw.worlds.Document:
    """Each refers to the next."""
    return tw.worlds.Document(
        [
            tw.worlds.Record(f"p{n}", {"Pos": {"x": n}, "Unit": {"target": f"p{(n + 1) % size}"}})
            for n in range(size)
        ]
    )


def meadow(world: tw.World, placements: int) -> None:
    berry = tw.scatter.Variant(2, 2, "red")
    layer = tw.scatter.Layer(id=0, cell_size=10, variants=[berry], harvestable=True)
    side = 10 * isqrt(placements)
    tw.scatter.spawn(world, tw.scatter.Recipe(region=(0, 0, side, side), layers=[layer]), "meadow")


@case(100)
def paused_and_resumed(size: int) -> Iterator[Work]:
    game, level, pause = tw.Game("scaling", scene="level"), tw.Scene("level"), tw.Scene("pause")

    @level.enter
    def fill(world: tw.World) -> None:
        for number in range(size):
            world.after(999, "wake", unit=world.spawn(Unit(), tw.Pos(number, 0)))

    game.use(level, pause)
    world = game.world()
    yield lambda: [world.step([o]) for o in (tw.scenes.Push("pause"), tw.scenes.Pop())]


@case(20)
def kept_one_by_one(size: int) -> Iterator[Work]:
    game, level = tw.Game("scaling", scene="level"), tw.Scene("level")

    @level.system
    def leave(world: tw.World) -> None:
        for entity, _ in world.each(tw.Entity, Unit):
            entity.destroy()
        for number in range(size):
            tw.scenes.keep(world.spawn(Unit(), tw.Pos(number, 0)))
        tw.scenes.switch(world, level)

    game.use(level)
    world = game.world()
    yield world.step
    assert world.count(Unit) == size


@case(50)
def level_entered(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.declare(Unit)
    game.levels(first="fence")
    game.level("fence")(lambda request: posts(size))
    world = game.world()
    yield lambda: world.step([tw.levels.Load("fence")])
    assert world.count(Unit) == size


@case(20)
def level_entities_by_id(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.declare(Unit)
    game.levels(first="fence")
    game.level("fence")(lambda request: posts(size))

    @game.system
    def visit(world: tw.World) -> None:
        for number in range(size):
            assert tw.levels.entity(world, f"p{number}")

    yield game.world().step


@case(50)
def world_file_round_trip(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.declare(Unit)
    world = game.world()
    tw.worlds.spawn(world, posts(size))
    yield lambda: tw.worlds.parse(game, tw.worlds.encode(game, tw.worlds.capture(world)), "fence")


@case(50)
def records_by_id(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.declare(Unit)
    document = tw.worlds.check(game, posts(size))
    yield lambda: [document.get(f"p{number}") for number in range(size)]


@case(5_000)
def one_harvest_a_tick(size: int) -> Iterator[Work]:
    def pick(world: tw.World) -> None:
        place = (world.tick * 30 % 690, world.tick // 23 * 30 % 690)
        tw.scatter.harvest(world, tw.scatter.in_circle(world, place, 15))

    world, _ = crowd(0, pick)
    meadow(world, size)
    yield lambda: (world.step(), world.hash())


@case(5)
def harvest_by_each(size: int) -> Iterator[Work]:
    def graze(world: tw.World) -> None:
        for _ in range(size):
            place = (world.random.uniform(0, 3000), world.random.uniform(0, 3000))
            tw.scatter.harvest(world, tw.scatter.in_circle(world, place, 10))

    world, _ = crowd(0, graze)
    meadow(world, 100_000)
    yield world.step


@case(10)
def frames_picked(size: int) -> Iterator[Work]:
    with TemporaryDirectory() as name:
        folder = Path(name, "worldgen", "core")
        folder.mkdir(parents=True)
        Path(name, "main.py").write_text("import tickwork as tw\ngame = tw.Game('scaling')\n")
        for n in range(size):
            frame = {"uuid": str(UUID(int=n, version=4)), "name": "gate", "difficulty": n % 10}
            frame["obstacles"] = [{"position": {"x": 9, "y": 9}}]
            (folder / f"{n}.wgf.json").write_text(json.dumps(frame))
        play = tw.Playtest(Path(name, "main.py"))
        generator = tw.worldgen.start(play.world, speed=800 * 60)
        yield play.step
        assert generator[tw.WorldGen].frames > 2


@case(10)
def walkers_one_by_one(size: int) -> Iterator[Work]:
    def steer(world: tw.World) -> None:
        for entity, place, gait in world.each(tw.Entity, tw.Transform, tw.Walker):
            tw.spatial.look_at(entity, (0, 0, 0), level=True)
            gait.vx, gait.vz = tw.spatial.heading(place.yaw, 1, 0)
            tw.spatial.ground_height(world, place.x, place.z)

    yield hikers(crowd(0, steer)[0], size).step


@case(5)
def rays_in_3d(size: int) -> Iterator[Work]:
    def look(world: tw.World) -> None:
        for entity, place in world.each(tw.Entity, tw.Transform):
            assert tw.spatial.ray(world, (place.x, 40, place.z), (0.1, -1, 0), ignore=entity)

    yield hikers(crowd(0, look)[0], size).step


@case(50)
def mounts(size: int) -> Iterator[Work]:
    world = hikers(crowd(0)[0], size)
    for parent, _ in list(world.each(tw.Entity, tw.Walker)):
        for _ in range(3):
            parent = world.spawn(tw.Transform(), tw.Mount(parent, y=1))
    yield world.step


def hikers(world: tw.World, size: int) -> tw.World:
    world.spawn(tw.Terrain(seed=3, size=512, height=20, cells=256))
    x, z = np.random.default_rng(1).uniform(-200, 200, (2, size))
    place = tw.Transform(x=tw.many(x), z=tw.many(z))
    world.spawn_many(size, place, tw.Walker(vx=1), tw.Cylinder())
    return world


@case(10)
def ground_between_destroys(size: int) -> Iterator[Work]:
    def replant(world: tw.World) -> None:
        for entity, place, _ in world.each(tw.Entity, tw.Transform, tw.Walker):
            entity.destroy()
            y = tw.spatial.ground_height(world, place.x, place.z)
            world.spawn(tw.Transform(place.x, y, place.z), tw.Walker())

    yield hikers(crowd(0, replant)[0], size).step


@case(20)
def kept_from_a_level(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.declare(Unit)
    game.levels(first="fence")
    game.level("fence")(lambda request: posts(size))

    @game.system
    def save(world: tw.World) -> None:
        for entity, _ in world.each(tw.Entity, Unit):
            tw.levels.keep(entity)

    yield game.world().step
