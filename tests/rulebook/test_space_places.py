import random

import numpy as np
import pytest
from rulebook.yard import begun, game_of, make, once, place, pos, steps

import tickwork as tw
from tickwork.kernel.systems.rules import hosting, places
from tickwork.kernel.systems.rules.running import running_of


class Mark(tw.Component):
    pass


def with_walkers(count=1):
    game = game_of("", Mark)
    game.start(lambda world: [make(tw.Rules(world), at=(10, 20 + n)) for n in range(count)])
    return game


def test_steps_move_pos_and_only_a_put_is_a_teleport():
    world, rules = begun(game_of())
    walker = make(rules)
    assert pos(walker) == (10, 20)
    rules.raise_event("Nudge", walker, amount=2.5)
    world.step()
    assert pos(walker) == (12.5, 20) and not world.events("tw:teleport")
    rules.raise_event("Recall", walker)
    world.step()
    assert pos(walker) == (7, 9)
    assert [[*event["entities"]] for event in world.events("tw:teleport")] == [[walker]]


def test_a_new_actor_has_its_pos_within_the_tick():
    game, seen = game_of(guard=False), []
    once(game, lambda world, rules: seen.append(pos(make(rules, at=(3, 4)))))
    game.world().step()
    assert seen == [(3, 4)]


def test_a_move_is_rounded_once_and_leaves_the_other_axis_and_the_float_alone():
    world, rules = begun(game_of())
    walker = make(rules, at=("200.000001", "200.000001"))
    walker[tw.Pos].x = 0.1234565
    kept = float(np.float32(0.1234565))
    steps(world, 2)
    assert rules.place(walker) == (tw.Num(kept), tw.Num("200.000001"))
    assert walker[tw.Pos].x == kept != float(np.float32(rules.place(walker)[0].plain()))
    revision = running_of(world).machine.tables.stamp
    walker[tw.Pos].x = kept
    world.step()
    assert running_of(world).machine.tables.stamp == revision


def test_orders_go_by_the_places_last_taken():
    game = with_walkers()
    game.guard, seen = False, []

    def move(x):
        def moving(world, rules):
            [walker] = rules.having("Walker")
            seen.append(place(walker)[0])
            walker[tw.Pos].x = x
            seen.append(place(walker)[0])

        return moving

    once(game, move(11), "motion")
    once(game, move(12))
    once(game, lambda world, rules: rules.take_places())
    once(game, move(13))
    once(game, move(14), "commit")
    game.world().step()
    assert seen == [10, 10, 11, 11, 12, 12, 13, 13]


def test_a_step_adds_to_a_move_not_yet_taken_and_a_put_replaces_it():
    world, rules = begun(game_of())
    walker = make(rules)
    walker[tw.Pos].y = 50
    rules.raise_event("Nudge", walker, amount=5)
    assert pos(walker) == (15, 50)
    world.step()
    assert place(walker) == (15, 50)
    walker[tw.Pos].y = 80
    rules.raise_event("Recall", walker)
    world.step()
    assert pos(walker) == place(walker) == (7, 9)


def by_rows(world, rules):
    for walker, row in world.each(tw.Entity, tw.Pos):
        row.x += 1
        rules.raise_event("Nudge", walker, amount=10)
        row.x += 100


def by_one_row(world, rules):
    for walker in rules.having("Walker"):
        row = walker[tw.Pos]
        row.x += 1
        rules.raise_event("Nudge", walker, amount=10)
        row.x += 100


def by_an_array(world, rules):
    xs = world.query(tw.Pos, write=[tw.Pos])[0].x
    xs += 1
    for walker in rules.having("Walker"):
        rules.raise_event("Nudge", walker, amount=10)
    xs += 100


def by_both(world, rules):
    [columns] = world.query(tw.Pos, write=[tw.Pos])
    columns.x += 1
    for walker, row in world.each(tw.Entity, tw.Pos):
        rules.raise_event("Nudge", walker, amount=10)
        row.x += 100


@pytest.mark.parametrize("system", [by_rows, by_one_row, by_an_array, by_both])
def test_no_move_is_lost_while_a_system_holds_rows_or_columns(system):
    game = with_walkers(3)
    once(game, system)
    world, rules = begun(game)
    rules.having("Walker")[1].add(Mark())
    world.step()
    for n, walker in enumerate(rules.having("Walker")):
        assert pos(walker) == place(walker) == (121, 20 + n)


def test_an_item_loses_its_pos_and_one_that_the_game_draws_stands_there_once_in_play():
    world, rules = begun(game_of())
    keeper, item = make(rules), make(rules)
    rules.move(item, keeper, "Bag")
    steps(world, 2)
    assert not item.has(tw.Pos)
    item.add(tw.Pos(5, 6))
    steps(world, 3)
    assert place(item) is None and pos(item) == (5, 6)
    rules.into_play(item)
    world.step()
    assert place(item) == (5, 6)


def test_a_pos_that_comes_or_goes_within_a_tick_counts():
    def shuffle(world, rules):
        first, second, third, fourth = rules.having("Walker")
        rules.put(first, None)
        rules.put(first, (1, 1))
        rules.raise_event("Nudge", first, amount=2)
        rules.put(second, None)
        third.remove(tw.Pos)
        fourth.add(tw.Pos(40, 40))
        rules.raise_event("Nudge", fourth, amount=2)

    game = with_walkers(4)
    once(game, shuffle)
    world, rules = begun(game)
    world.step()
    walkers = rules.having("Walker")
    assert [place(each) for each in walkers] == [(3, 1), None, None, (42, 40)]
    assert [each.has(tw.Pos) and pos(each) for each in walkers] == [(3, 1), False, False, (42, 40)]


@pytest.mark.parametrize("x", [float("nan"), float("inf"), -1e30, 2e9])
def test_a_pos_that_is_no_place_fails_the_tick_by_name(x):
    world, rules = begun(with_walkers(2))
    saved, walker = world.snapshot(), rules.having("Walker")[1]
    walker[tw.Pos].x = x
    rules.raise_event("Nudge", walker, amount=1)
    with pytest.raises(
        tw.WorldError, match=r"the actor .*2v1.* has the Pos .* within 1,000,000,000"
    ):
        world.step()
    world.restore(saved)
    world.step()
    assert place(walker) == (10, 21)


def test_a_still_world_is_not_searched(monkeypatch):
    world, rules = begun(with_walkers(3))
    first, second, _ = rules.having("Walker")
    other, looks = world.spawn(tw.Pos(), Mark()), []
    steps(world, 2)
    for owner, name in ((places.Places, "_take"), (hosting.WorldHost, "_actor_ids")):
        real = getattr(owner, name)
        spy = lambda *given, real=real, name=name: looks.append(name) or real(*given)  # noqa: E731
        monkeypatch.setattr(owner, name, spy)
    other[tw.Pos].x = 5
    world.step()
    rules.raise_event("Nudge", first, amount=1)
    steps(world, 2)
    assert looks == []
    rules.destroy(first)
    world.spawn(Mark())
    steps(world, 2)
    assert looks == []
    world.destroy(second)
    steps(world, 2)
    assert looks.count("_actor_ids") == 1 and not rules.exists(second)


def one_deed(world, rules, chance):
    actors = [each for each in rules.having("Walker", items=True) if each.alive]
    if len(actors) < 4:
        return make(rules, at=(chance.uniform(0, 9), chance.uniform(0, 300)))
    one, other = chance.sample(actors, 2)
    deeds = [
        lambda: rules.raise_event("Nudge", one, amount=chance.random()),
        lambda: rules.raise_event("Recall", one),
        lambda: rules.raise_event("Shove", one, source=other, amount=1),
        lambda: one.has(tw.Pos) and setattr(one[tw.Pos], "y", chance.random()),
        lambda: one.has(tw.Pos) and setattr(one[tw.Pos], "x", 99 * chance.random()),
        lambda: one.add(tw.Pos(chance.random(), 3)),
        lambda: one.remove(tw.Pos),
        lambda: one.add(Mark()),
        lambda: rules.move(one, other, "Bag"),
        lambda: rules.into_play(one),
        lambda: rules.destroy(one),
        lambda: world.destroy(one),
        lambda: make(rules, at=chance.choice([None, (1, 2)])),
    ]
    return chance.choice(deeds)()


def meddle(world: tw.World, rules: tw.Rules):
    chance = random.Random(world.random.uniform(0, 1))
    for _ in range(chance.choice([0, 0, 0, 1, 4])):
        one_deed(world, rules, chance)


def test_places_depend_on_state_alone_and_end_each_tick_in_step():
    game = game_of("", Mark, guard=False)
    game.system(meddle, phase="intent")
    game.system(meddle)
    (world, rules), twin = begun(game), game.world()
    for _ in range(400):
        twin.restore(world.snapshot())
        world.step()
        twin.step()
        assert twin.hash() == world.hash()
        for walker in rules.having("Walker"):
            assert walker.has(tw.Pos) == (place(walker) is not None)
            assert not place(walker) or pos(walker) == pytest.approx(place(walker), 1e-7, 1e-6)
