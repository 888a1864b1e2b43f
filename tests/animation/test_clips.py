"""Frames, time and events."""

import random
from itertools import islice

import numpy as np
import pytest
from animation.kit import HERO, frames, heard, make_game, sheet, stage, tag, watch

import tickwork as tw
from tickwork.content.sheets import Tag
from tickwork.kernel.systems.animation import api as animation
from tickwork.kernel.systems.animation.components import Animator

STEPS = """
["hero#run"]
events = [{ frame = 1, name = "left" }, { frame = 3, name = "right" }]
"""


@pytest.mark.parametrize("direction", ["forward", "reverse", "pingpong", "pingpong_reverse"])
@pytest.mark.parametrize("repeats", [0, 1, 2, 3])
@pytest.mark.parametrize("last", [1, 2, 4])
def test_a_tag_plays_as_in_aseprite(direction, repeats, last):
    durations = (100, 50, 150, 100, 200)
    files = sheet(tags=[tag("go", 1, last, direction, repeat=repeats)], durations=durations)
    world, hero = stage(files=files)
    order = islice(Tag("go", 1, last, direction, repeats, "").frames(), 12)
    expected = "".join(str(frame) * (durations[frame] * 6 // 100) for frame in order)
    animation.play(hero, "go")
    assert frames(world, hero, len(expected)) == expected
    assert not animation.finished(hero)
    if repeats:
        assert frames(world, hero, 3) == expected[-1] * 3
        assert animation.finished(hero)


def test_a_frame_of_100_ms_lasts_six_ticks_however_long_it_has_played():
    world, hero = stage(files=sheet())
    animation.play(hero, "hero", offset=86_000)
    assert frames(world, hero, 480) == "000000111111222222333333" * 20


def test_play_can_be_called_every_tick_and_restart_begins_again():
    world, hero = stage()
    seen = ""
    for tick in range(12):
        animation.play(hero, "run" if tick % 2 else "hero#run")
        seen += frames(world, hero, 1)
    animation.play(hero, "run", restart=True)
    assert seen + frames(world, hero, 7) == "000000111111" + "0000001"


def test_speed_pauses_hurries_and_reverses():
    world, hero = stage()
    animation.play(hero, "run", speed=2)
    assert frames(world, hero, 7) == "0001112"
    animation.play(hero, "run", speed=0)
    animation.play(hero, "run")
    assert frames(world, hero, 20) == "2" * 20
    animation.play(hero, "die", speed=-1)
    assert frames(world, hero, 14) == "33333322222222"
    assert animation.finished(hero)
    hero[Animator].speed, hero[Animator].clip = float("nan"), "run"
    assert frames(world, hero, 9) == "0" * 9


def test_once_ends_a_loop_and_stop_holds_the_frame():
    world, hero = stage()
    animation.play(hero, "idle", once=True)
    assert heard(world, 30) == [(13, "animation_end")]
    animation.play(hero, "run")
    assert not animation.finished(hero)
    watch(world, 7)
    animation.stop(hero)
    assert animation.finished(hero)
    assert heard(world, 30) == []
    assert hero[tw.Sprite].image == "hero#1"


def test_an_order_starts_a_clip_and_a_new_entity_is_animated_on_its_first_tick():
    world, hero = stage()
    hero.add(Animator("run"))
    watch(world, 8)
    spawn = tw.orders.Spawn({"Pos": {}, "Animator": {"clip": "hero#die"}})
    entry = world.step([tw.orders.SetFields(hero.id, "Animator", {"clip": "die"}), spawn])
    assert world.entity(entry.outcomes[1].entity)[tw.Sprite].image == "hero#2"
    assert frames(world, hero, 6) == "222223"


def test_a_first_clip_is_not_finished_on_the_tick_that_a_system_plays_it():
    system = """
from tickwork.kernel.systems.animation import api
@game.system
def dying(world: tw.World):
    for entity, _ in world.each(tw.Entity, Stats):
        api.play(entity, "die")
        if api.finished(entity):
            entity.destroy()
"""
    world, hero = stage(python=system)
    assert watch(world, 14, lambda: hero.alive) == [True] * 13 + [False]


def test_a_short_name_is_a_tag_of_each_sprites_own_sheet():
    world, _ = stage(files=HERO | sheet("orc", [tag("run", 2, 3)]))
    crowd = world.spawn_many(3, tw.Sprite(["orc", "hero#3", "orc"]))
    animation.play(crowd[:1], "run")
    watch(world, 6)
    animation.play(crowd, "run")
    world.step()
    assert [each[tw.Sprite].image for each in crowd] == ["orc#3", "hero#0", "orc#2"]
    animation.stop(crowd[1:2])
    assert animation.finished(crowd).tolist() == [False, True, False]
    animation.play(crowd, "die")
    with pytest.raises(tw.WorldError, match=r"image 'orc#\d'.*'hero#die'"):
        world.step()


def test_rows_in_hand_agree_with_a_call_for_many():
    world, hero = stage()
    hero.add(Animator("idle"))
    row = hero[Animator]
    row.speed = 3.0
    animation.play(tw.Entities(world, [hero.id]), "run")
    assert (row.clip, row.speed) == ("run", 1.0)


def test_events_carry_the_entity_and_come_in_the_order_of_entities():
    world, first = stage(STEPS)
    second = world.spawn(tw.Sprite("hero"))
    for each in (second, first):
        animation.play(each, "run")
    watch(world, 7)
    assert world.events("left") == [{"entity": each, "clip": "run"} for each in (first, second)]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ('mode = "once"', "a b t c z animation_end"),
        ("repeats = 2", "a b t c z a b t c z animation_end"),
        ('mode = "ping_pong"\nrepeats = 2', "a b t c z b t a animation_end"),
        ('mode = "ping_pong"\nrepeats = 3', "a b t c z b t a b t c z animation_end"),
    ],
)
@pytest.mark.parametrize("speed", [0.7, 1, 7.3, 100])
def test_each_event_comes_once_and_in_order_at_any_speed(mode, expected, speed):
    world, hero = stage(f"""[wave]
        frames = ["hero#0", "hero#1", "hero#2"]
        {mode}
        events = [
            {{ frame = 0, name = "a" }}, {{ frame = 1, name = "b" }}, {{ frame = 2, name = "c" }},
            {{ time = 0.15, name = "t" }}, {{ time = 0.3, name = "z" }},
        ]""")
    animation.play(hero, "wave", speed=speed)
    assert " ".join(name for _, name in heard(world, 70)) == expected


@pytest.mark.parametrize("sign", [1, -1])
def test_a_loop_misses_no_event_as_its_speed_changes(sign):
    world, hero = stage(STEPS)
    animation.play(hero, "run", speed=sign)
    names, ticks, chance = [name for _, name in heard(world, 1)], 0, random.Random(1)
    for _ in range(200):
        ticks += (speed := chance.choice([0, 1, 2, 6, 24, 61]))
        animation.play(hero, "run", speed=sign * speed)
        names += [name for _, name in heard(world, 1)]
    cycle = {6: "left", 18: "right"} if sign > 0 else {0: "right", 12: "left"}
    assert names == [cycle[tick % 24] for tick in range(ticks + 1) if tick % 24 in cycle]


def test_a_column_is_unchanged_until_a_value_is():
    world, hero = stage('[hold]\ntracks."Pos.y" = { keys = [[0, 5], [9, 5]], relative = true }')
    animation.play(hero, "run")
    animation.overlay(hero, "hold")
    kept = watch(world, 12, world.snapshot)
    tables = [next(t for names, t in each.tables.items() if "Pos" in names) for each in kept]
    assert len({id(table["Sprite.image"]) for table in tables}) == 2
    assert len({id(table["Pos.y"]) for table in tables}) == 1


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda e: animation.play(e, "rnu"), "Did you mean 'run'"),
        (lambda e: animation.play(e, "run", fade=float("nan")), "fade must be"),
        (lambda e: animation.play(e, "run", speed=np.inf), "speed must be"),
        (lambda e: animation.play(e.id, "run"), "not an entity"),
        (lambda e: animation.tween(e, "Pos.z", 1, 1), "no field 'z'"),
        (lambda e: animation.tween(e, "Pos.x", "red", 1), "to must be"),
        (lambda e: animation.tween(e, "Sprite.color", "rde", 1), "Did you mean 'red'"),
        (lambda e: animation.tween(e, "Pos.x", 1, 1, "quad_out"), "no easing"),
        (lambda e: (animation.tween(e, "Box.width", 1, 1), e.world.step()), "has none"),
    ],
)
def test_a_bad_call_says_why(call, said):
    with pytest.raises(tw.WorldError, match=said):
        call(stage()[1])


def test_a_games_own_classes_keep_their_names():
    names = ("Animator", "Follow", "Style", "Emitter")
    own = "".join(f"class {name}(tw.Component):\n    n: int = 1\n" for name in names)
    own += "from enum import Enum\nfrom tickwork.kernel.systems.animation.components import Tween\n"
    game = make_game(python=own + "class Easing(Enum): a = 1\nclass Blend(Enum): a = 1")
    world = game.world()
    entity = world.spawn(tw.Pos(), *(game.types[name]() for name in names))
    animation.tween(entity, "Animator.n", 7, 0.1)
    watch(world, 6)
    assert entity[game.types["Animator"]].n == 7
    assert not set(names) & set(game.info().built_in)
