from enum import Enum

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
