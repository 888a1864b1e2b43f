"""States are saved exactly, and everything that a world holds is in its hash."""

from collections import Counter, defaultdict, deque
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pytest

import tickwork as tw
from tickwork.messages import orders


class Suit(Enum):
    HEARTS = "h"


class Cell(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class Card:
    suit: Suit


@dataclass(slots=True)
class Node:
    next: Any = None


class Bag(tw.State):
    SIZES: ClassVar[tuple[int, int]] = (1, 2)
    item: Any = None
    items: list[int] = [1]


def new_world(seed=0):
    game = tw.Game("test")
    game.button("fire")
    return game.world(seed)


def restored(item):
    world, copy = new_world(), new_world()
    world[Bag].item = item
    copy.restore(world.snapshot())
    assert copy.hash() == world.hash()
    return copy[Bag].item


@pytest.mark.parametrize(
    "item",
    [
        [1, 1.0, True, None, "é\ud800", b"x", -0.0, float("inf"), 2**64, -(2**200)],
        {"b": (1, [2]), "a": (), (1, 2): {}, Suit.HEARTS: Cell(1, 2), Card(Suit.HEARTS): Node(3)},
        [deque([1, 2], maxlen=3), Counter("aab"), defaultdict(list, a=[1])],
        [np.float32(0.1), np.uint8(3), np.arange(6, dtype="i2").reshape(2, 3), np.empty((0, 2))],
    ],
)
def test_types_and_order_survive(item):
    assert repr(restored(item)) == repr(item)


def test_aliases_and_cycles_survive():
    shared, ring, grid = [], Node(), tw.Grid(2, 2)
    ring.next = (Node(ring), shared)
    first, second, ring, grid, array = restored([shared, {"again": shared}, ring, grid, grid.array])
    assert first is second["again"] is ring.next[1]
    assert ring.next[0].next is ring
    assert grid.array is array


def test_an_arrays_layout_survives():
    turned = np.arange(6).reshape(2, 3).T
    assert restored(turned).strides == turned.strides
    assert restored(turned).tolist() == turned.tolist()


def test_entities_in_a_state_belong_to_the_restored_world():
    world, copy = new_world(), new_world()
    made = world.spawn_many(2, tw.Pos([1, 2]))
    world[Bag].item = deepcopy({made[0]: made})
    copy.restore(world.snapshot())
    ((first, both),) = copy[Bag].item.items()
    assert first == both[0] and both[1][tw.Pos].x == 2 and first.world is copy


def test_each_world_has_its_own_defaults_and_keeps_its_state_objects():
    world = new_world()
    bag, saved = world[Bag], world.snapshot()
    bag.items.append(2)
    assert new_world()[Bag].items == [1]
    world.restore(saved)
    assert world[Bag] is bag and bag.items == [1]


def test_a_state_that_one_world_came_across_is_not_in_the_next():
    class Local(tw.State):
        count: int = 0

    game = tw.Game("test")
    first = game.world()
    before = first.hash()
    first[Local].count += 1
    assert game.world().hash() == before != first.hash()


def overlapping(world):
    whole = np.arange(4)
    return [whole, whole[1:]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda world: {"seen": {1}}, r"Bag\.item\['seen'\]: a set"),
        (lambda world: [Node(print)], r"Bag\.item\[0\]\.next: .*cannot be saved"),
        (lambda world: next(world.each(tw.Pos)), r"Bag\.item: it is an entity's row"),
        (lambda world: world.query(tw.Pos)[0].x, r"Bag\.item: it is a view"),
        (lambda world: world.query(tw.Pos, write=[tw.Pos])[0].x[:1], r"Bag\.item: it is a view"),
        (overlapping, r"Bag\.item\[1\]: it is a view"),
        (lambda world: new_world().spawn(), "another world"),
    ],
)
def test_what_cannot_be_restored_exactly_is_refused_with_its_place(make, message):
    world = new_world()
    world.spawn(tw.Pos())
    world[Bag].item = make(world)
    with pytest.raises(tw.WorldError, match=message):
        world.snapshot()


def test_a_misspelt_field_is_refused():
    world = new_world()
    before = world.hash()
    with pytest.raises(tw.WorldError, match=r"'itme' is not one of its fields.*'item'"):
        world[Bag].itme = 1
    assert world.hash() == before


def test_a_snapshot_with_other_state_fields_is_refused():
    other, world = tw.World(), new_world()
    other[type("Bag", (tw.State,), {"__annotations__": {"gold": int}, "gold": 1})]
    before = world.hash()
    with pytest.raises(tw.WorldError, match=r"disagree on Bag\.gold"):
        world.restore(other.snapshot())
    assert world.hash() == before


def test_grids():
    grid = tw.Grid.of("""
        #.#
        @
    """)
    assert (grid.width, grid.height, grid.find("@"), grid[2, 1]) == (3, 2, [(0, 1)], " ")
    assert restored(grid) == grid
    with pytest.raises(IndexError):
        grid[-1, 0]
    cells = np.zeros((1, 1))
    tw.Grid.of(cells)[0, 0] = 1
    assert not cells.any()


@pytest.mark.parametrize(
    ("fill", "value"), [(0, 1.5), (0, "a"), (0, 2**70), (".", "ab"), (False, 2), (0.0, None)]
)
def test_a_grid_refuses_what_it_would_cut_short(fill, value):
    with pytest.raises(tw.WorldError, match="cannot hold"):
        tw.Grid(1, 1, fill)[0, 0] = value


@pytest.mark.parametrize("make", [lambda: tw.Grid(1, 1, None), lambda: tw.Grid.of([[1], [1, 2]])])
def test_a_grid_is_a_rectangle_of_numbers_or_characters(make):
    with pytest.raises(tw.WorldError, match="numbers or characters"):
        make()


CHANGES = [
    lambda world: None,
    lambda world: world.step(),
    lambda world: world.spawn(),
    lambda world: world.spawn().destroy(),
    lambda world: world.first(tw.Pos).add(tw.Circle(1)),
    lambda world: setattr(world.first(tw.Pos)[tw.Pos], "x", -0.0),
    lambda world: setattr(world[Bag], "item", 1),
    lambda world: setattr(world[Bag], "item", 1.0),
    lambda world: setattr(world[Bag], "item", {"a": 1, "b": 1}),
    lambda world: setattr(world[Bag], "item", {"b": 1, "a": 1}),
    lambda world: world.names.intern("new"),
    lambda world: world.random.random(),
    lambda world: world.stream("other").random(),
    lambda world: world.after(1, "ring"),
    lambda world: world.every(1, "ring"),
    lambda world: world.emit("ring"),
    lambda world: world.emit("ring", loud=True),
    lambda world: world.step([orders.SetControl(0, "fire", 1)]),
    lambda world: world.step([orders.WriteTables({1: b"a"}, by="script")]),
    lambda world: world.step([orders.WriteTables({2: b"a"}, by="script")]),
    lambda world: world.step([orders.WriteTables({1: b"a"}, by="other")]),
    lambda world: world.restore(new_world(seed=1).snapshot()),
    lambda world: world.restore(new_world(seed=2).snapshot()),
]


def test_every_kind_of_state_moves_the_hash_and_is_restored():
    world, hashes = new_world(), set()
    world.spawn(tw.Pos())
    saved, before = world.snapshot(), world.hash()
    for change in CHANGES:
        change(world)
        hashes.add(world.hash())
        copy = new_world(seed=9)
        copy.restore(world.snapshot())
        assert copy.hash() == world.hash()
        assert copy.random.random() == world.random.random()
        world.restore(saved)
        assert world.hash() == before
    assert len(hashes) == len(CHANGES)
