"""Parents and children."""

import math
import random

import numpy as np
import pytest

import tickwork as tw
from tickwork.kernel.systems.family.system import forget
from tickwork.messages.orders import Call, Ref

QUARTER = math.pi / 2


def new_world():
    return tw.Game("family").world()


def at(entity):
    return pytest.approx((entity[tw.Pos].x, entity[tw.Pos].y), abs=1e-3)


def test_children_follow_on_the_same_tick_in_any_order_of_spawning():
    world = new_world()
    hand = world.spawn(tw.Sprite("hand", scale=3))
    arm = world.spawn(tw.Box(4, 4))
    body = world.spawn(tw.Pos(100, 50), tw.Sprite("body", scale=2, angle=QUARTER))
    hand.add(tw.Child(arm, 0, 5))
    arm.add(tw.Child(body, 10, 0, angle=QUARTER))
    world.step()
    assert (at(arm), at(hand)) == ((100, 70), (100, 60))
    assert (arm[tw.Box].angle, hand[tw.Sprite].scale) == pytest.approx((math.pi, 6))
    body[tw.Sprite].flip_x = True
    tw.animation.tween(body, "Pos.x", 200, 0)
    world.step()
    assert (at(arm), at(hand)) == ((200, 30), (200, 40))
    assert (hand[tw.Sprite].flip_x, hand[tw.Sprite].angle) == (True, 0)


def test_an_upright_child_takes_only_the_place_and_a_jet_turns():
    world = new_world()
    ship = world.spawn(tw.Pos(10, 10), tw.Sprite("ship", 2, angle=QUARTER, flip_x=True))
    bar = world.spawn(tw.Child(ship, 0, -8, upright=True), tw.Sprite("bar"))
    jet = world.spawn(tw.Child(ship), tw.Emitter(rate=5, direction=0.25))
    for _ in range(2):
        world.step()
        assert (at(bar), bar[tw.Sprite]) == ((10, 2), tw.Sprite("bar", color=0xFFFFFFFF))
        assert jet[tw.Emitter].direction == pytest.approx(QUARTER + math.pi - 0.25)


def test_a_write_to_a_childs_own_components_holds():
    world = new_world()
    parent = world.spawn(tw.Pos(0, 0), tw.Sprite("a", scale=2, angle=QUARTER))
    child = world.spawn(tw.Child(parent), tw.Pos(10, 0), tw.Sprite("b"))
    world.step()
    assert at(child) == (0, 20)
    child[tw.Pos].x, child[tw.Sprite].scale, child[tw.Sprite].angle = 6, 8, 0
    parent[tw.Pos].y = 100
    world.step()
    world.step()
    assert (at(child), child[tw.Sprite].scale, child[tw.Sprite].angle) == ((6, 120), 8, 0)
    tie = child[tw.Child]
    assert (tie.x, tie.y, tie.scale) == pytest.approx((10, -3, 4), abs=1e-4)


def test_a_sprite_that_a_child_gains_later_leaves_it_turned():
    world = new_world()
    child = world.spawn(tw.Child(world.spawn(tw.Pos(), tw.Sprite("a", 2, angle=1))))
    world.step()
    child.add(tw.Sprite("b"))
    world.step()
    assert (child[tw.Sprite].angle, child[tw.Sprite].scale, child[tw.Child].angle) == (1, 2, 0)


def test_a_parent_that_shrinks_to_nothing_grows_back():
    world = new_world()
    parent = world.spawn(tw.Pos(), tw.Sprite("a", scale=0))
    child = world.spawn(tw.Child(parent, 5, 0), tw.Sprite("b", scale=3))
    world.step()
    tw.animation.tween(parent, "Sprite.scale", 1, 0.05)
    for _ in range(4):
        world.step()
    assert (at(child), child[tw.Sprite].scale) == ((5, 0), 3)


def test_attach_and_detach():
    world = new_world()
    ship = world.spawn(tw.Pos(100, 100), tw.Sprite("ship", 2, angle=QUARTER))
    crate, gun = (world.spawn(tw.Pos(120, 100), tw.Sprite("crate")) for _ in range(2))
    tw.family.attach(crate, ship)
    tw.family.attach(gun, ship, at=(10, 0))
    for _ in range(2):
        assert (at(crate), crate[tw.Sprite].angle, crate[tw.Sprite].scale) == ((120, 100), 0, 1)
        assert (at(gun), gun[tw.Sprite].scale) == ((100, 120), 2)
        world.step()
    assert list(tw.family.children(ship)) == [crate, gun]
    tw.family.attach(gun, crate)
    tw.family.detach(crate)
    ship[tw.Pos].x, crate[tw.Pos].y = 0, 101
    world.step()
    assert (at(crate), at(gun)) == ((120, 101), (100, 121))
    assert (tw.family.parent(crate), tw.family.root(gun)) == (None, crate)


def test_a_cycle_is_refused_even_within_one_tick():
    world = new_world()
    a, b = world.spawn(tw.Pos()), world.spawn(tw.Pos())
    pairs = [(a, b), (b, a), (a, a)]
    entry = world.step(
        [Call("tw:attach", {"child": Ref(c.id), "parent": Ref(p.id)}) for c, p in pairs]
    )
    assert ["own ancestor" in outcome.refused for outcome in entry.outcomes] == [False, True, True]
    b.add(tw.Child(a))
    with pytest.raises(tw.WorldError, match="own ancestor"):
        world.step()


def test_the_deepest_line_is_placed():
    world = new_world()
    last = world.spawn(tw.Pos())
    for _ in range(1024):
        last = world.spawn(tw.Child(last, 1, 0), tw.Pos())
    world.step()
    assert at(last) == (1024, 0)
    with pytest.raises(tw.WorldError, match="limit"):
        tw.family.attach(world.spawn(), last)


def test_descendants_go_with_their_parent_or_are_orphaned():
    world = new_world()
    tree = tw.Prefab(children={"a": tw.Prefab(tw.Pos(1, 0), children={"b": tw.Prefab()})})
    first, second, third = (tree.spawn(world, 10 * n, 0) for n in range(3))
    orphan = tw.family.child(third, "a")
    tw.family.destroy(second)
    tw.family.destroy(third, orphan=True)
    assert world.count() == 5
    world.step([tw.orders.Destroy(first.id)])
    assert (world.count(), at(orphan), len(tw.family.descendants(orphan))) == (2, (21, 0), 1)


def test_a_spent_burst_on_a_child_leaves_nothing():
    world = new_world()
    world.spawn(tw.Child(world.spawn(tw.Pos())), tw.Emitter(burst=3, life=0.05))
    for _ in range(8):
        world.step()
    assert world.count() == 1


def test_a_teleport_takes_the_descendants_once():
    world = new_world()
    root = tw.Prefab(children={"a": tw.Prefab(children={"b": tw.Prefab()})}).spawn(world)
    world.step()
    tw.teleport(root, 9, 9)
    world.step()
    assert set(world.events("tw:teleport")[1]["entities"]) == set(tw.family.descendants(root))
    world.step()
    assert not world.events("tw:teleport")


def test_what_stands_still_is_not_written():
    world = new_world()
    root = world.spawn(tw.Pos(3, 4), tw.Box(1, 1, angle=0.3))
    world.spawn_many(50, tw.Child(root, np.arange(50.0), 0), tw.Pos(), tw.Sprite("a"))
    world.step()
    (table,) = world.storage.matching((tw.Child,))
    before = {key: column.writes for key, column in table.columns.items()}
    forget(world)
    world.step()
    root[tw.Pos].x += 1
    world.step()
    changed = {key for key, column in table.columns.items() if column.writes != before[key]}
    assert changed == {"Pos.x", "Child.world_x"}


def test_names():
    world = new_world()
    ship = tw.Prefab(name="ship", children={"gun": tw.Prefab()}).spawn(world)
    before = world.hash()
    assert (tw.find(world, "ship"), tw.find(world, "nobody")) == (ship, None)
    assert tw.find(world, "ship/gun") == tw.family.child(ship, "gun")
    assert world.hash() == before
    with pytest.raises(tw.WorldError, match="Did you mean 'gun'"):
        tw.family.child(ship, "gnu")
    ship.destroy()
    assert not len(tw.find_all(world, "ship"))


def test_a_frozen_scenes_family_waits_and_is_not_found():
    game = tw.Game("family", scene="play")
    play, pause = tw.Scene("play"), tw.Scene("pause")
    ship = tw.Prefab(name="ship", children={"gun": tw.Prefab(tw.Pos(5, 0))})
    play.enter(lambda world: ship.spawn(world))
    seen = []
    pause.system(lambda world: seen.append(tw.find(world, "ship")))
    game.use(play), game.use(pause)
    world = game.world()
    world.step()
    root, gun = tw.find(world, "ship"), tw.find(world, "ship/gun")
    tw.scenes.push(world, pause)
    world.step()
    root[tw.Pos].x = 10
    world.step()
    assert (set(seen), at(gun)) == ({None}, (5, 0))
    tw.scenes.pop(world)
    world.step(), world.step()
    assert (tw.find(world, "ship"), at(gun)) == (root, (15, 0))


def meddle(world, chance):
    everyone = list(world.each(tw.Entity))
    one, other = chance.choice(everyone), chance.choice(everyone)
    looks = [tw.Sprite("a", angle=chance.random()), tw.Box(1, 1), tw.Emitter(rate=1), tw.Pos(1, 2)]
    match chance.randrange(9):
        case 0 | 1:
            world.spawn(
                tw.Child(one, 3, 1, upright=chance.random() < 0.2), *chance.sample(looks, 2)
            )
        case 2 if one != other and other not in list(tw.family.descendants(one)):
            tw.family.attach(one, other, chance.choice([None, (2, 2)]), loose=chance.random() < 0.2)
        case 3:
            tw.family.detach(one)
        case 4 if one.has(tw.Pos):
            one[tw.Pos].x += chance.random()
        case 5 if one.has(tw.Sprite):
            one[tw.Sprite].angle, one[tw.Sprite].flip_x = chance.random(), chance.random() < 0.5
        case 6 if len(everyone) > 12 and tw.family.parent(one):
            one.destroy()
        case 7:
            one.add(chance.choice(looks))


def test_no_cache_decides_anything():
    game = tw.Game("family")
    warm, cold = game.world(), game.world()
    warm.spawn(tw.Pos(), tw.Sprite("a"))
    for tick in range(250):
        meddle(warm, random.Random(tick))
        cold.restore(before := warm.snapshot())
        forget(cold)
        if tick % 7 == 0:
            warm.step()
            warm.restore(before)
        warm.step(), cold.step()
        assert warm.hash() == cold.hash(), tick


@pytest.mark.parametrize("count", [1, 8, 9, 30])
def test_few_relatives_and_many_are_found_alike(count):
    world = new_world()
    root = world.spawn(tw.Pos(0, 0), tw.Named("root"))
    arms = [world.spawn(tw.Child(root), tw.Named("arm")) for _ in range(count)]
    nameless = world.spawn(tw.Child(arms[0]))
    hands = [world.spawn(tw.Child(arm), tw.Named("hand")) for arm in arms]
    world.step()
    assert list(tw.family.descendants(root)) == [*arms, nameless, *hands]
    hands[0][tw.Named].name = "hook"
    assert tw.family.child(root, "arm/hook") == hands[0]
    assert list(tw.find_all(world, "root/arm/hand")) == hands[1:]
    assert not tw.find(world, "root/leg")
