"""Bodies, joints, queries and characters, as a game in Python uses them. Each is a tick."""

from collections.abc import Callable, Iterator

import numpy as np

import tickwork as tw
from tickwork.ops.bench.scaling.sweep import Work, case


class Crate(tw.Component):
    hits: int = 0


def yard(size: int, *systems: Callable[..., None]) -> tuple[tw.World, tw.Entities]:
    """A row of crates on one floor, which never sleep."""
    game = tw.Game("scaling")
    game.physics(sleep=False)
    for system in systems:
        game.system(system)
    world = game.world()
    world.spawn(tw.Pos(20 * size, 25), tw.Collider.box(40 * size + 200, 20))
    places = tw.Pos(40.0 * np.arange(size), 0)
    crates = world.spawn_many(size, Crate(), places, tw.Collider.box(30, 30), tw.Body())
    world.step()
    return world, crates


@case(20)
def bodies(size: int) -> Iterator[Work]:
    world, _ = yard(size)
    yield world.step
    assert len(tw.physics.contacts(world)) == size


@case(20)
def impulses(size: int) -> Iterator[Work]:
    def kick(world: tw.World) -> None:
        for crate, pos, _ in world.each(tw.Entity, tw.Pos, Crate):
            tw.physics.apply_impulse(crate, 0, 1)
            tw.physics.apply_force(crate, 0, 1, at=pos)

    yield yard(size, kick)[0].step


@case(20)
def masses(size: int) -> Iterator[Work]:
    _, crates = yard(size)
    yield lambda: [tw.physics.mass_of(crate) for crate in crates]


@case(20)
def rays(size: int) -> Iterator[Work]:
    def look(world: tw.World) -> None:
        for crate, pos, seen in world.each(tw.Entity, tw.Pos, Crate):
            if tw.physics.raycast(world, pos, (pos.x, 100), ignore=crate):
                seen.hits += 1

    world, crates = yard(size, look)
    yield world.step
    assert crates[size - 1][Crate].hits


@case(20)
def overlaps(size: int) -> Iterator[Work]:
    def blast(world: tw.World) -> None:
        for pos, _ in world.each(tw.Pos, Crate):
            for hit in tw.physics.overlap(world, tw.Collider.circle(12), pos):
                hit.entity[Crate].hits += 1

    world, crates = yard(size, blast)
    yield world.step
    assert crates[size - 1][Crate].hits


@case(20)
def rays_between_destroys(size: int) -> Iterator[Work]:
    def shoot(world: tw.World) -> None:
        for x in range(0, 40 * size, 40):
            hit = tw.physics.raycast(world, (x, -100), (x, 0))
            if hit:
                hit.entity.destroy()
                world.spawn(Crate(), tw.Pos(x, 0), tw.Collider.box(30, 30), tw.Body())

    world, crates = yard(size, shoot)
    yield world.step
    assert not crates[size - 1].alive


@case(20)
def contacts_read(size: int) -> Iterator[Work]:
    def count(world: tw.World) -> None:
        for contact in tw.physics.contacts(world, Crate):
            contact.a[Crate].hits += contact.impulse > 0

    world, crates = yard(size, count)
    yield world.step
    assert crates[size - 1][Crate].hits


@case(20)
def contacts_of_each(size: int) -> Iterator[Work]:
    def count(world: tw.World) -> None:
        for entity, crate in world.each(tw.Entity, Crate):
            crate.hits += len(tw.physics.contacts(world, entity))

    world, crates = yard(size, count)
    yield world.step
    assert crates[size - 1][Crate].hits


@case(20)
def one_spawn_a_tick(size: int) -> Iterator[Work]:
    def drop(world: tw.World) -> None:
        for entity, _, _ in world.each(tw.Entity, tw.Body, tw.Circle):
            entity.destroy()
        world.spawn(tw.Pos(0, -99), tw.Circle(4), tw.Collider.circle(4), tw.Body())

    yield yard(size, drop)[0].step


@case(20)
def joints_steered(size: int) -> Iterator[Work]:
    def steer(world: tw.World) -> None:
        for joint in world.each(tw.Joint):
            joint.motor_speed = world.tick % 3

    world, crates = yard(size, steer)
    for number in range(1, size):
        world.spawn(tw.physics.revolute(crates[number - 1], crates[number], strength=1))
    yield world.step


@case(10)
def rope_built(size: int) -> Iterator[Work]:
    def build() -> None:
        world, link = yard(1)[0], None
        for x in range(size):
            last, link = link, world.spawn(tw.Pos(8 * x, -99), tw.Collider.circle(3), tw.Body())
            world.spawn(tw.physics.revolute(last, link, at=(8 * x - 4, -99)))
        world.step()

    yield build


@case(10)
def characters(size: int) -> Iterator[Work]:
    def walk(world: tw.World) -> None:
        for hero in world.each(tw.Character):
            hero.vx = 60 if world.tick % 20 < 10 else -60

    world, crates = yard(size, walk)
    world.destroy(crates)
    for x in range(0, 40 * size, 40):
        hero = world.spawn(tw.Pos(x, -1), tw.Collider.capsule(16, 32), tw.Character())
    yield world.step
    assert hero[tw.Character].on_floor


@case(20)
def outlines(size: int) -> Iterator[Work]:
    game = tw.Game("scaling", size=(4000, 400))
    game.physics()

    @game.draw
    def outline(screen: tw.Screen, world: tw.World) -> None:
        tw.physics.draw(screen, world)

    play = tw.Playtest(game)
    play.world.spawn_many(size, tw.Pos(np.linspace(0, 4000, size), 9), tw.Collider.circle(1))
    yield lambda: (play.step(), play.shapes())


@case(20)
def rays_among_columns(size: int) -> Iterator[Work]:
    def look(world: tw.World, pos: tw.Read[tw.Pos], body: tw.Columns[tw.Body]) -> None:
        body.vx = world.tick % 2 - 0.5
        for x, y in zip(pos.x.tolist(), pos.y.tolist(), strict=True):
            assert tw.physics.raycast(world, (x, y), (x, 100))

    yield yard(size, look)[0].step


@case(5)
def placed_where_there_is_room(size: int) -> Iterator[Work]:
    def fill() -> None:
        world, shape = yard(1)[0], tw.Collider.circle(4)
        for x in range(0, 10 * size, 10):
            assert not tw.physics.overlap(world, shape, (x, -99))
            world.spawn(tw.Pos(x, -99), shape)

    yield fill
