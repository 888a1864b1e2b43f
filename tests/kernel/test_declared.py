from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np
import pytest

import tickwork as tw


class Ware(Enum):
    SWORD = "sword"
    PIE = "pie"


class Buy(tw.Order):
    ware: Ware
    count: int = 1


class Sold(tw.Event):
    item: tw.Entity
    place: tuple[int, int]
    ware: Ware


class Purse(tw.State):
    gold: list[int] = [5, 1]


def shop():
    game = tw.Game("shop", players=2)

    @game.order
    def buy(world: tw.World, order: Buy, purse: Purse, player: int) -> tw.Entity:
        if order.count > purse.gold[player]:
            raise tw.Refusal("too dear")
        purse.gold[player] -= 6 // order.count * order.count // 6 * order.count
        item = world.spawn(tw.Pos(player, 0))
        world.emit(Sold(item, (1, 2), order.ware))
        return item

    return game


def test_an_order_reaches_its_handler_typed_and_its_event_comes_back_typed():
    world = shop().world()
    entry = world.step([Buy(Ware.PIE, 2)])
    item = world.entity(entry.outcomes[0].entity)
    assert world.events(Sold) == [Sold(item, (1, 2), Ware.PIE)]
    assert world.events("Sold") == [{"item": item, "place": [1, 2], "ware": "pie"}]
    assert world[Purse].gold == [3, 1]
    assert entry.orders == (tw.orders.Call("Buy", {"ware": "pie", "count": 2}),)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (tw.orders.Call("Buy", {"ware": "pie", "count": 2}, player=1), "too dear"),
        (tw.orders.Call("Bye"), "Did you mean 'Buy'"),
        (tw.orders.Call("Buy", {"ware": "pie"}, player=2), "no player 2"),
        (tw.orders.Call("Buy", {"ware": "pie", "cuont": 1}), "Did you mean 'count'"),
        (tw.orders.Call("Buy", {"ware": "hat"}), "'hat'"),
        (tw.orders.Call("Buy", {"ware": "pie", "count": "1"}), "count"),
        (tw.orders.Call("Buy"), "ware"),
    ],
)
def test_a_refused_order_changes_nothing(call, reason):
    game = shop()
    world, other = game.world(), game.world()
    assert reason in world.step([call]).outcomes[0].refused
    other.step()
    assert world.hash() == other.hash()


def test_a_mistake_in_a_handler_faults_the_tick_and_names_it():
    with pytest.raises(ZeroDivisionError) as caught:
        shop().world().step([Buy(Ware.PIE, 0)])
    assert "in buy, which handles Buy, tick 1" in caught.value.__notes__


def test_typed_timers_fire_and_are_cancelled_by_class():
    world = shop().world()
    sold = Sold(world.spawn(tw.Pos()), (0, 0), Ware.SWORD)
    world.every(1 / 60, sold)
    world.step()
    assert world.events(Sold) == [sold]
    world.cancel(Sold)
    world.step()
    assert world.events(Sold) == []


def test_a_wrong_field_is_the_senders_fault():
    with pytest.raises(tw.WorldError, match=r"the event Sold.*item"):
        shop().world().emit(Sold(3, (0, 0), Ware.PIE))


def test_an_order_has_one_handler():
    def again(order: Buy) -> None: ...

    with pytest.raises(tw.WorldError, match="buy and again both handle Buy"):
        shop().order(again)


@dataclass
class Part:
    tint: tw.Color
    parts: list["Part"]


class Paint(tw.Order):
    part: Part | None = None
    share: tw.f32 = 0
    level: tw.u8 = 0
    target: tw.Entity | None = None
    label: tw.Name = ""
    stock: dict[int, Ware] = {}
    side: Literal["left", "right"] = "left"


class Unheard(tw.Order):
    pass


def painter():
    game, got = tw.Game("painter"), []
    game.guard = False

    @game.order
    def paint(order: Paint) -> None:
        got.append(order)

    return game, got


def test_fields_reach_the_handler_as_a_component_would_hold_them():
    game, got = painter()
    world = game.world()
    target = world.spawn(tw.Pos())
    world.step([Paint(Part("red", [Part((0, 0, 255), [])]), 0.1, 255, target, "a", {3: Ware.PIE})])
    world.step([tw.orders.Call("Paint", {"target": target.id, "stock": {"3": "PIE"}})])
    part = Part(0xFF0000FF, [Part(0x0000FFFF, [])])
    assert got == [
        Paint(part, float(np.float32(0.1)), 255, target, "a", {3: Ware.PIE}),
        Paint(target=target, stock={3: Ware.PIE}),
    ]
    fields = game.info().orders["Paint"]
    assert [info.kind for info in fields.values()] == [
        "data", "float", "int", "entity", "name", "data", "data",
    ]  # fmt: skip
    assert game.info().events["Sold"]["ware"].choices == ["SWORD", "PIE"]


def nested(depth):
    part = {"tint": 0, "parts": []}
    for _ in range(depth):
        part = {"tint": 0, "parts": [part]}
    return part


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"share": float("nan")}, "Paint.share: it cannot be nan: it takes a finite number"),
        ({"share": 1e39}, "finite"),
        ({"level": 256}, "from 0 to 255"),
        ({"level": True}, "takes a number"),
        ({"level": 2**70}, "not plain data"),
        ({"target": tw.orders.Ref(2**32 + 5)}, "no longer there"),
        ({"target": tw.orders.Ref(2**64 - 1)}, "no longer there"),
        ({"part": {"tint": 0, "parts": [{"tint": "rde", "parts": []}]}}, "part.parts[0].tint"),
        ({"part": nested(60)}, "nested more than 100 deep"),
        ({"label": "x" * 2**20}, "1048576 at most"),
        ({"side": "lfet"}, "Did you mean 'left'"),
        ({"stock": {"x": "pie"}}, "whole number"),
    ],
)
def test_what_comes_from_outside_is_checked_before_the_handler(fields, reason):
    game, got = painter()
    assert reason in game.world().step([tw.orders.Call("Paint", fields)]).outcomes[0].refused
    assert not got


def test_an_order_with_no_handler_is_refused_with_the_remedy():
    assert "under @game.order" in shop().world().step([Unheard()]).outcomes[0].refused


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda world: world[Purse].gold.__setitem__(0, 4), "changed Purse"),
        (lambda world: setattr(world.first(tw.Pos)[tw.Pos], "x", 3), "assigned to a row"),
        (lambda world: world.query(tw.Pos, write=[tw.Pos])[0].x.fill(3), "wrote to Pos.x"),
        (lambda world: world.query(tw.Pos, write=[tw.Pos])[0].x.sum(), None),
        (lambda world: world.spawn(tw.Pos()), "spawned"),
        (lambda world: world.first(tw.Pos).destroy(), "destroyed"),
        (lambda world: world.first(tw.Pos).add(tw.Box(1, 1)), "components"),
        (lambda world: world.emit("sold"), "emitted"),
        (lambda world: world.after(1, "sold"), "timer"),
        (lambda world: world.random.random(), "random"),
        (lambda world: (world.first(tw.Pos)[tw.Pos].x, world[Purse].gold), None),
    ],
)
def test_a_handler_that_changes_the_world_and_then_refuses_is_a_fault(change, told):
    game = tw.Game("hasty")

    @game.order
    def hasty(world: tw.World, order: Unheard) -> None:
        change(world)
        raise tw.Refusal("no")

    world = game.world()
    doomed = world.spawn(tw.Pos()), world.spawn(tw.Pos())
    orders = [tw.orders.Destroy(doomed[1].id), Unheard()]
    if told:
        with pytest.raises(tw.WorldError, match=f"hasty .*{told}.* and then refused Unheard"):
            world.step(orders)
    else:
        assert world.step(orders).outcomes[1].refused == "no"
