"""Prefabs, parents and children, names, clips and tweens, as a game in Python uses them."""

from collections.abc import Iterator

import tickwork as tw
from tickwork.ops.bench.scaling.python_core import Unit, crowd
from tickwork.ops.bench.scaling.sweep import Work, case

GUN = tw.Prefab(tw.Pos(4, 0), tw.Box(8, 2))
TANK = tw.Prefab(Unit(), tw.Box(9, 9), children={"turret": tw.Prefab(children={"gun": GUN})})


def drive(world: tw.World) -> None:
    for _, pos in world.each(Unit, tw.Pos):
        pos.x += 1


@case(10)
def prefabs_one_by_one(size: int) -> Iterator[Work]:
    def replace(world: tw.World) -> None:
        for entity, _ in world.each(tw.Entity, Unit):
            entity.destroy()
            TANK.spawn(world, 1, 2, fields={"Unit.health": 3})

    world, _ = crowd(size, replace)
    yield world.step
    assert world.count(tw.Child) == 2 * size


@case(10)
def wide_prefab(size: int) -> Iterator[Work]:
    def replace(world: tw.World) -> None:
        for entity, _ in world.each(tw.Entity, Unit):
            entity.destroy()
            wall.spawn(world)

    wall = tw.Prefab(Unit(), children={f"brick{number}": GUN for number in range(size)})
    yield crowd(1, replace)[0].step


@case(100)
def one_spawn_among_families(size: int) -> Iterator[Work]:
    def fire(world: tw.World) -> None:
        world.destroy(tw.find_all(world, "shell"))
        TANK.spawn(world, name="shell")

    world, _ = crowd(0, fire)
    TANK.spawn_many(world, size, 0, 0)
    yield world.step


@case(10)
def deep_line(size: int) -> Iterator[Work]:
    world, units = crowd(1, drive)
    last = units[0]
    for _ in range(size):
        last = world.spawn(tw.Child(last, 1, 0), tw.Pos(0, 0))
    yield world.step
    assert last[tw.Pos].x > size


@case(10)
def children_of_each(size: int) -> Iterator[Work]:
    def aim(world: tw.World) -> None:
        for tank, _ in world.each(tw.Entity, Unit):
            assert len(tw.family.children(tank)) == 1
            assert len(tw.family.descendants(tank)) == 2

    world, _ = crowd(0, aim)
    TANK.spawn_many(world, size, 0, 0)
    yield world.step


@case(10)
def child_by_name(size: int) -> Iterator[Work]:
    def aim(world: tw.World) -> None:
        for tank, _ in world.each(tw.Entity, Unit):
            gun = tw.family.child(tank, "turret/gun")
            assert gun and tw.family.root(gun) == tank
            gun[tw.Child].angle += 0.1

    world, _ = crowd(0, aim)
    TANK.spawn_many(world, size, 0, 0)
    yield world.step


@case(10)
def families_destroyed(size: int) -> Iterator[Work]:
    def replace(world: tw.World) -> None:
        for tank, _ in world.each(tw.Entity, Unit):
            tw.family.destroy(tank)
        TANK.spawn_many(world, size, 0, 0)

    yield crowd(0, replace)[0].step


@case(10)
def attach_and_detach(size: int) -> Iterator[Work]:
    def carry(world: tw.World) -> None:
        for number in range(size):
            if world.tick % 2:
                tw.family.attach(units[number], units[size + number])
            else:
                tw.family.detach(units[number])

    world, units = crowd(2 * size, carry)
    yield lambda: (world.step(), world.step())


@case(10)
def found_by_name(size: int) -> Iterator[Work]:
    def greet(world: tw.World) -> None:
        for number in range(size):
            assert tw.find(world, f"tank {number}/turret")

    world, _ = crowd(0, greet)
    for number in range(size):
        TANK.spawn(world, name=f"tank {number}")
    yield world.step


@case(10)
def tweens_one_by_one(size: int) -> Iterator[Work]:
    def nudge(world: tw.World) -> None:
        for unit in units:
            tw.animation.tween(unit, "Pos", (world.tick, 9), 0.5, "out_quad")

    world, units = crowd(size, nudge)
    yield world.step


@case(100)
def tweens_running(size: int) -> Iterator[Work]:
    world, units = crowd(size)
    tw.animation.tween(units, "Pos.x", 99, 2, "in_out_sine", repeats=0, yoyo=True)
    yield world.step


@case(10)
def tweens_in_a_sequence(size: int) -> Iterator[Work]:
    world, units = crowd(1)
    last = None
    for number in range(size):
        last = tw.animation.tween(units[0], "Pos.x", number, 999, after=last)
    yield world.step
    assert world.count(tw.Tween) == size


@case(10)
def clips_one_by_one(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    for number in range(size):
        game.clip(f"bob{number}", mode="loop", tracks={"Pos.y": [(0, 0), (1, number)]})

    @game.system
    def choose(world: tw.World) -> None:
        for number, unit in enumerate(units):
            tw.animation.play(unit, f"bob{(number + world.tick // 5) % size}", fade=0.05)
            tw.animation.finished(unit)

    world = game.world()
    units = world.spawn_many(size, tw.Pos(0, 0))
    yield lambda: [world.step() for _ in range(5)]


@case(10)
def overlays_one_by_one(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.clip("flash", tracks={"Box.color": [(0, "red"), (0.2, "rest")]})

    @game.system
    def flash(world: tw.World) -> None:
        for unit in units:
            tw.animation.overlay(unit, "flash")

    world = game.world()
    units = world.spawn_many(size, tw.Pos(0, 0), tw.Box(4, 4))
    yield world.step


@case(10)
def teleports(size: int) -> Iterator[Work]:
    def wrap(world: tw.World) -> None:
        for tank, _ in world.each(tw.Entity, Unit):
            tw.teleport(tank, world.tick, 0)

    world, _ = crowd(0, wrap)
    TANK.spawn_many(world, size, 0, 0)
    yield world.step


@case(10)
def spawned_under_parents(size: int) -> Iterator[Work]:
    def rearm(world: tw.World) -> None:
        for unit in units:
            world.destroy(tw.family.children(unit))
            GUN.spawn(world, parent=unit)

    world, units = crowd(size, rearm)
    yield world.step
    assert world.count(tw.Child) == size


@case(3)
def children_among_rows(size: int) -> Iterator[Work]:
    def aim(world: tw.World) -> None:
        for part, child in world.each(tw.Entity, tw.Child):
            child.angle += len(tw.family.children(part)) / 100

    world, _ = crowd(0, aim)
    TANK.spawn_many(world, size, 0, 0)
    yield world.step


@case(10)
def tweens_stopped(size: int) -> Iterator[Work]:
    def change(world: tw.World) -> None:
        for tween, _ in world.each(tw.Entity, tw.Tween):
            tw.animation.stop(tween)
        tw.animation.tween(units, "Pos.x", world.tick, 9)

    world, units = crowd(size, change)
    yield world.step


@case(20)
def one_clip_asked_for_again(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")
    game.clip("bob", mode="loop", tracks={"Pos.y": [(0, 0), (1, 9)]})

    @game.system
    def choose(world: tw.World) -> None:
        for unit in units:
            tw.animation.play(unit, "bob")

    world = game.world()
    units = world.spawn_many(size, tw.Pos(0, 0))
    yield world.step
