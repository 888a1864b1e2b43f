"""Tweens that repeat, wait for one another and end in something."""

import numpy as np
import pytest
from animation.kit import heard, stage, watch

import tickwork as tw
from tickwork import animation

TICK = 1 / 60


def xs(world, entity, ticks):
    return watch(world, ticks, lambda: entity[tw.Pos].x)


@pytest.mark.parametrize(
    ("options", "expected", "is_over"),
    [
        ({"yoyo": True}, [12, 14, 12, 10, 10, 10], True),
        ({"repeats": 2, "delay": TICK}, [10, 12, 14, 12, 14, 14], True),
        ({"repeats": 0, "yoyo": True}, [12, 14, 12, 10, 12, 14], False),
        ({"start": 0}, [7, 14, 14, 14, 14, 14], True),
    ],
)
def test_passes(options, expected, is_over):
    world, hero = stage()
    tween = animation.tween(hero, "Pos.x", 14, 2 * TICK, **options)
    assert (xs(world, hero, 6), animation.finished(tween)) == (expected, is_over)


def test_a_sequence_ends_in_an_event_and_takes_its_target():
    world, hero = stage()
    first = animation.tween(hero, "Pos", (14, 0), 2 * TICK)
    second = animation.tween(hero, "Pos.x", 1, TICK, after=first, delay=TICK, relative=True)
    animation.tween(hero, "Sprite.color", "red", TICK, after=second, event="gone", destroy=True)
    assert (xs(world, hero, 4), hero[tw.Pos].y) == ([12, 14, 14, 15], 0)
    assert heard(world, 1) == [(5, "tween_end"), (5, "gone")]
    assert (world.events("gone"), world.count()) == ([{"entity": hero}], 0)


def test_stopping_or_replacing_a_tween_ends_what_follows_it():
    world, hero = stage()
    for end in (animation.stop, lambda _: animation.tween(hero, "Pos.x", 0, 0)):
        last = first = animation.tween(hero, "Pos", (90, 90), 1)
        for _ in range(3):
            last = animation.tween(hero, "Sprite.scale", 0, 0, after=last, destroy=True)
        world.step()
        end(first)
        world.step()
        assert (world.count(), hero[tw.Sprite].scale) == (1, 1)


def test_a_crowd_has_a_sequence_each_and_a_child_its_own_offset():
    world, hero = stage()
    crowd = world.spawn_many(3, tw.Child(hero), tw.Pos(), tw.Box(1, 1))
    out = animation.tween(crowd, "Child", (6, np.arange(3)), np.arange(1, 4) * TICK)
    animation.tween(crowd, "Box.color", "blue", TICK, start="red", after=out, destroy=True)
    world.step()
    assert [each[tw.Pos].x for each in crowd] == [16, 13, 12]
    assert watch(world, 3, lambda: world.count(tw.Box)) == [2, 1, 0]


@pytest.mark.parametrize(
    ("field", "to", "options", "message"),
    [
        ("Pos", 1, {}, "a pair"),
        ("Pos", (1, "far"), {}, "to must be"),
        ("Pos", (1, 1), {"repeats": -1}, "repeats"),
        ("Pos.x", 1, {"repeats": 0, "destroy": True}, "never ends"),
    ],
)
def test_a_refused_tween_leaves_nothing(field, to, options, message):
    world, hero = stage()
    with pytest.raises(tw.WorldError, match=message):
        animation.tween(hero, field, to, 1, **options)
    assert world.count() == 1
