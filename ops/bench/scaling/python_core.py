"""Entities, states, events, timers and orders, as a game in Python uses them. Each is a tick."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from types import new_class

import numpy as np

import tickwork as tw
from tickwork.ops.bench.scaling.sweep import Work, case


class Unit(tw.Component):
    health: int = 10
    target: tw.Entity | None = None
    title: str = ""
    kind: tw.Name = "grunt"


class Burning(tw.Component):
    ticks: int = 5


@dataclass
class Item:
    name: str
    count: int
    cell: tuple[int, int]


class Bag(tw.State):
    items: list[Item] = []
    turn: int = 0


class Hit(tw.Event):
    unit: tw.Entity
    damage: int


class Heal(tw.Order):
    unit: tw.Entity


def crowd(size: int, *systems: Callable[..., None]) -> tuple[tw.World, tw.Entities]:
    game = tw.Game("scaling")
    for system in systems:
        game.system(system)
    world = game.world()
    units = world.spawn_many(size, Unit(), tw.Pos(*np.random.default_rng(1).random((2, size))))
    return world, units


@case(200)
def rows(size: int) -> Iterator[Work]:
    def walk(world: tw.World) -> None:
        for unit, pos in world.each(Unit, tw.Pos):
            pos.x += unit.health

    yield crowd(size, walk)[0].step


@case(200)
def rows_that_follow_a_handle(size: int) -> Iterator[Work]:
    def chase(world: tw.World) -> None:
        for unit, pos in world.each(Unit, tw.Pos):
            if unit.target and unit.target.alive:
                pos.x += (unit.target[tw.Pos].x - pos.x) / 8

    world, units = crowd(size, chase)
    for number, unit in enumerate(units):
        unit[Unit].target = units[number * 7 % size]
    yield world.step


@case(200)
def handles(size: int) -> Iterator[Work]:
    def heal(world: tw.World) -> None:
        for unit in units:
            unit[Unit].health += 1

    world, units = crowd(size, heal)
    yield world.step


@case(200)
def handles_among_counts(size: int) -> Iterator[Work]:
    def thin(world: tw.World) -> None:
        for entity in world.each(tw.Entity, Unit):
            if world.count(Unit) and world.first(Unit):
                entity[0].destroy()
                world.spawn(Unit(), tw.Pos(0, 0))

    yield crowd(size, thin)[0].step


@case(200)
def handles_among_columns(size: int) -> Iterator[Work]:
    def pull(world: tw.World, pos: tw.Columns[tw.Pos]) -> None:
        for number, unit in enumerate(units):
            pos.x[number] = unit[tw.Pos].y

    world, units = crowd(size, pull)
    yield world.step


@case(200)
def spawn_and_destroy(size: int) -> Iterator[Work]:
    def replace(world: tw.World) -> None:
        for entity, pos in world.each(tw.Entity, tw.Pos):
            entity.destroy()
            world.spawn(Unit(title="new"), tw.Pos(pos.x, pos.y))

    yield crowd(size, replace)[0].step


@case(200)
def spawn_between_queries(size: int) -> Iterator[Work]:
    def fill() -> None:
        world = tw.Game("scaling").world()
        while world.count(Unit) < size:
            world.spawn(Unit(), tw.Pos(0, 0))[Unit].health = 3

    yield fill


@case(1000)
def add_and_remove(size: int) -> Iterator[Work]:
    def ignite(world: tw.World) -> None:
        if world.tick % 2:
            world.add(units, Burning())
        else:
            world.remove(units, Burning)

    world, units = crowd(size, ignite)
    yield lambda: (world.step(), world.step())


@case(10)
def tables(size: int) -> Iterator[Work]:
    def drift(world: tw.World, pos: tw.Columns[tw.Pos]) -> None:
        pos.x += 1
        world.destroy(pos.entities(0))
        world.spawn(tw.Pos(0, 0))

    world, _ = crowd(0, drift)
    tags = [new_class(f"Tag{n}", (tw.Component,)) for n in range(20)]
    for chosen in islice(combinations(tags, 3), size):
        world.spawn_many(20, tw.Pos(0, 0), *(tag() for tag in chosen))
    yield lambda: (world.step(), world.hash())


@case(1000)
def hash_and_snapshot(size: int) -> Iterator[Work]:
    def rename(world: tw.World) -> None:
        units[world.tick % size][Unit].title = f"unit {world.tick}"

    world, units = crowd(size, rename)
    yield lambda: (world.step(), world.hash(), world.snapshot())


@case(100)
def state_of_objects(size: int) -> Iterator[Work]:
    def use(bag: Bag) -> None:
        bag.turn += 1

    world, _ = crowd(0, use)
    world[Bag].items = [Item("arrow", number, (number, 1)) for number in range(size)]

    def tick() -> None:
        world.step()
        world.hash()
        world.restore(world.snapshot())

    yield tick


@case(100)
def events(size: int) -> Iterator[Work]:
    def strike(world: tw.World) -> None:
        for unit in units:
            world.emit(Hit(unit, 1))

    def suffer(world: tw.World) -> None:
        for hit in world.events(Hit):
            hit.unit[Unit].health -= hit.damage

    world, units = crowd(size, strike, suffer)
    yield lambda: (world.step(), world.hash())


@case(100)
def timers(size: int) -> Iterator[Work]:
    world, units = crowd(size)
    for number, unit in enumerate(units):
        world.every(1 + number / size, "pulse", unit=unit)
    for _ in range(120):
        world.step()
    yield lambda: [(world.step(), world.hash()) for _ in range(10)]


@case(100)
def timers_cancelled(size: int) -> Iterator[Work]:
    def restart(world: tw.World) -> None:
        for number in range(size):
            world.cancel(f"cooldown {number}")
            world.after(1, f"cooldown {number}")

    yield crowd(0, restart)[0].step


@case(100)
def orders(size: int) -> Iterator[Work]:
    game = tw.Game("scaling")

    @game.order
    def heal(order: Heal) -> None:
        order.unit[Unit].health += 1

    world = game.world()
    given = [Heal(unit) for unit in world.spawn_many(size, Unit())]
    yield lambda: world.step(given)


@case(100)
def random_draws(size: int) -> Iterator[Work]:
    def roll(world: tw.World) -> None:
        for _ in range(size):
            world.random.randint(1, 6)

    yield crowd(0, roll)[0].step


@case(100)
def names(size: int) -> Iterator[Work]:
    def rebrand(world: tw.World) -> None:
        for number, unit in enumerate(world.each(Unit)):
            unit.kind = f"kind {(number + world.tick) % size}"

    world, _ = crowd(size, rebrand)
    yield lambda: (world.step(), world.hash())
