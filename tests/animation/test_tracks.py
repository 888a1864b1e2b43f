"""Tracks, crossfades, overlays, tweens and easings."""

import math
import random

import numpy as np
import pytest
from animation.kit import frames, heard, make_game, sheet, stage, tag, watch
from pytest import approx
from xxhash import xxh3_64_hexdigest

import tickwork as tw
from tickwork.content.animations.easing import EASINGS
from tickwork.kernel.systems.animation import api as animation
from tickwork.kernel.systems.animation.components import Animator, Tween

CLIPS = """
[all.tracks]
Stats.level = [[0, 0], [0.1, 6], [0.2, 0, "in_quad"]]
Stats.count = [[0, 0], [0.2, 600]]
"Stats.pair[1]" = { keys = [[0, 1], [0.1, 2]], ease = "step" }
Sprite.color = [[0, "#ff0000"], [0.2, "#0000ff00"]]

[bob]
mode = "ping_pong"
tracks."Pos.y" = { keys = [[0, 0], [0.1, -6]], relative = true }

[flash.tracks]
Sprite.color = [[0, "red"], [0.1, "rest"]]

[squash.tracks]
Style.stretch_x = [[0.05, 2], [0.1, "rest"]]

[low]
mode = "loop"
tracks.Stats.level = [[0, 100]]

[high]
mode = "loop"
tracks.Stats.level = [[0, 200]]

[rise.tracks]
Stats.level = [[0, 0], [1, 60]]

["hero#idle"]
tracks.Pos.y = { keys = [[0, 0.1], [0.2, 3.3, "out_elastic"]], relative = true }
events = [{ time = 0.1, name = "breath" }]
"""


def stats(entity):
    return entity[entity.world.blueprint.types["Stats"]]


def levels(entity, ticks):
    return watch(entity.world, ticks, lambda: stats(entity).level)


def test_tracks_drive_floats_integers_tuples_and_colours():
    world, hero = stage(CLIPS)
    animation.play(hero, "all")
    look = lambda: (stats(hero).level, stats(hero).count, stats(hero).pair, hero[tw.Sprite].color)  # noqa: E731
    seen = watch(world, 14, look)
    assert seen[3] == (3, 150, (0, 1), 0xBF0040BF)
    assert seen[9] == (4.5, 255, (0, 2), 0x4000BF40)
    assert seen[12] == seen[13] == (0, 255, (0, 2), 0x0000FF00)


def test_a_relative_track_rides_on_the_games_movement_and_reverts():
    world, hero = stage(CLIPS)
    animation.play(hero, "bob")
    assert watch(world, 14, lambda: hero[tw.Pos].y) == [*range(20, 14, -1), *range(14, 21), 19]
    hero[tw.Pos].y += 100
    assert watch(world, 1, lambda: hero[tw.Pos].y) == [118]
    animation.revert(hero)
    assert watch(world, 2, lambda: hero[tw.Pos].y) == [120, 120]


def test_a_crossfade_blends_two_running_clips():
    _, hero = stage(CLIPS)
    animation.play(hero, "rise")
    levels(hero, 11)
    animation.play(hero, "low", fade=4 / 60)
    assert levels(hero, 5) == approx([11 * 0.75 + 25, 12 * 0.5 + 50, 13 * 0.25 + 75, 100, 100])


@pytest.mark.parametrize(("old", "new"), [(2, 1), (1, 3), (0.5, 0)])
def test_the_clip_that_fades_out_keeps_its_own_speed(old, new):
    _, hero = stage(CLIPS)
    animation.play(hero, "rise", speed=old)
    levels(hero, 5)
    animation.play(hero, "low", fade=4 / 60, speed=new)
    assert levels(hero, 2) == approx([5 * old * 0.75 + 25, 6 * old * 0.5 + 50])


def test_a_clip_that_was_played_once_does_not_wrap_as_it_fades_out():
    _, hero = stage(CLIPS + '[saw]\nmode = "loop"\ntracks.Stats.level = [[0, 0], [0.1, 6]]')
    animation.play(hero, "saw", once=True)
    levels(hero, 6)
    animation.play(hero, "low", fade=4 / 60)
    assert levels(hero, 2) == approx([6 * 0.75 + 25, 6 * 0.5 + 50])


def test_different_clips_played_together_act_as_each_does_alone():
    def played(*pairs):
        world, _ = stage(CLIPS)
        heroes = [
            world.spawn(tw.Pos(), tw.Sprite("hero"), world.blueprint.types["Stats"]())
            for _ in pairs
        ]
        look = lambda: [(h[tw.Pos].y, h[tw.Sprite].color, stats(h).level) for h in heroes]  # noqa: E731
        seen = []
        for clips in zip(*pairs, strict=True):
            for hero, clip in zip(heroes, clips, strict=True):
                animation.play(hero, clip, fade=0.1)
            seen += watch(world, 9, look)
        return list(zip(*seen, strict=True))

    pairs = [("all", "bob"), ("bob", "flash"), ("rise", "low"), ("flash", "run"), ("low", "low")]
    assert played(*pairs) == [played(pair)[0] for pair in pairs]


def test_an_interrupted_crossfade_goes_on_from_the_blend():
    _, hero = stage(CLIPS)
    stats(hero).level = 50
    animation.play(hero, "low")
    levels(hero, 1)
    animation.play(hero, "high", fade=10 / 60)
    assert levels(hero, 3) == approx([110, 120, 130])
    animation.play(hero, "run", fade=4 / 60)
    assert levels(hero, 5) == approx([110, 90, 70, 50, 50])
    assert hero[Animator].pose == b""


def test_overlays_run_with_a_sprite_clip_and_leave_nothing_behind():
    world, hero = stage(CLIPS)
    hero[tw.Sprite].color = "#00ff00"
    animation.play(hero, "run")
    flash, squash = animation.overlay(hero, "flash"), animation.overlay(hero, "squash")
    assert frames(world, hero, 4) == "0000"
    assert (hero[tw.Sprite].color, hero[tw.Style].stretch_x) == (0x808000FF, 2)
    again = animation.overlay(hero, "flash")
    world.step()
    assert hero[tw.Sprite].color == 0xFF0000FF
    assert [animation.finished(each) for each in (flash, squash, again)] == [True, False, False]
    assert frames(world, hero, 8) == "01111112"
    assert (hero[tw.Sprite].color, hero[tw.Style].stretch_x) == (0x00FF00FF, 1)
    assert world.count(Animator) == 1


def test_the_sprite_that_a_clip_adds_can_be_tinted_on_the_same_tick():
    world, _ = stage(CLIPS)
    bare = world.spawn(tw.Pos(), Animator("hero#run"))
    animation.overlay(bare, "flash")
    animation.tween(bare, "Sprite.scale", 3, 0)
    world.step()
    assert bare[tw.Sprite] == tw.Sprite("hero#0", 3, 0xFF0000FF)


def test_an_overlays_frames_cover_the_clips_until_it_ends():
    world, hero = stage()
    animation.play(hero, "idle")
    animation.overlay(hero, "die")
    assert frames(world, hero, 19) == "2222223333330000001"


def test_a_tweens_field_must_be_named_in_a_string():
    with pytest.raises(tw.WorldError, match="in a string"):
        animation.tween(stage()[1], tw.Pos, 5, 1)


def test_a_tween_arrives_on_time_and_goes():
    world, hero = stage(CLIPS)
    tween = animation.tween(hero, "Pos.x", 26, 4 / 60, "in_quad")
    animation.tween(hero, "Pos.x", -6, 2 / 60, delay=4 / 60, relative=True)
    animation.tween(hero, "Sprite.color", "#000000", 4 / 60)
    assert watch(world, 2, lambda: hero[tw.Pos].x) == [11, 14]
    assert hero[tw.Sprite].color == 0x808080FF
    animation.tween(hero, "Sprite.color.a", 0, 0, delay=0.05)
    assert watch(world, 2, lambda: hero[tw.Pos].x) == [19, 26]
    assert animation.finished(tween)
    assert {"entity": hero, "field": "Pos.x"} in world.events("tween_end")
    assert watch(world, 3, lambda: hero[tw.Pos].x) == [23, 20, 20]
    assert (hero[tw.Sprite].color, world.count(Tween)) == (0, 0)


def test_a_tween_replaces_another_lies_under_tracks_and_goes_with_its_target():
    world, hero = stage(CLIPS)
    crowd = world.spawn_many(3, tw.Pos())
    animation.tween(crowd, "Pos.y", 1000, 9)
    tweens = animation.tween(crowd, "Pos.y", np.array([6, 12, 18]), 0.1)
    animation.overlay(crowd[1:], "bob", once=False)
    watch(world, 3)
    assert [each[tw.Pos].y for each in crowd] == [3, 6 - 2, 9 - 2]
    animation.stop(tweens[0])
    crowd[2].destroy()
    heir = (world.step(), world.spawn(tw.Pos()))[1]
    assert heard(world, 9) == [(6, "tween_end")]
    assert [each[tw.Pos].y for each in (crowd[0], crowd[1], heir, hero)] == [3, 12, 0, 20]
    assert (world.count(Tween), world.count(Animator)) == (0, 1)


def meddle(world, seed):
    chance = random.Random(seed)
    entity = chance.choice([each for each, _ in world.each(tw.Entity, tw.Pos)])
    fade, speed = chance.choice([0, 0.1, 0.5]), chance.choice([1, 1, 2.5, -1])
    match chance.randrange(5):
        case 0:
            clip = chance.choice(["bob", "idle", "run", "flash", "squash", "low"])
            animation.play(entity, clip, fade=fade, speed=speed, restart=chance.random() < 0.3)
        case 1:
            clip = chance.choice(["bob", "flash", "squash", "high"])
            animation.overlay(entity, clip, fade=fade, once=clip in ("flash", "squash"))
        case 2:
            animation.tween(entity, "Pos.x", chance.random(), fade, chance.choice(list(EASINGS)))


def crowded(game):
    world = game.world()
    world.spawn_many(3, tw.Pos(0, 20), tw.Sprite("hero", color="#123456"), game.types["Stats"]())
    return world


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_survives_a_save_and_a_rollback_and_comes_to_rest(tmp_path, seed):
    game = make_game(CLIPS)
    world = crowded(game)

    def run(world, ticks):
        return [(meddle(world, seed * 999 + n), world.step().events, world.hash()) for n in ticks]

    run(world, range(60))
    game.save(world, tmp_path / "a.twsave")
    before = world.snapshot()
    expected = run(world, range(60, 120))
    world.restore(before)
    assert run(world, range(60, 120)) == expected
    assert run(make_game(CLIPS).load(tmp_path / "a.twsave"), range(60, 120)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_however_poses_are_stacked_and_interrupted_their_fields_come_back(seed):
    world, hero = stage(CLIPS)
    hero[tw.Pos].y, chance = 20.1, random.Random(seed)
    rest = hero[tw.Pos].y, stats(hero).level
    for _ in range(80):
        clip, fade = chance.choice(["bob", "idle", "low", "high"]), chance.choice([0, 0.2])
        chance.choice([animation.play, animation.overlay])(hero, clip, fade=fade, once=False)
        watch(world, chance.randrange(3))
    for entity, _ in list(world.each(tw.Entity, Animator)):
        animation.revert(entity, chance.choice([0, 0.1]))
    watch(world, 8)
    assert (hero[tw.Pos].y, stats(hero).level) == (np.float32(rest[0]), rest[1])
    assert world.count(Animator) == 1


def test_a_clip_that_has_changed_or_gone_harms_nothing(tmp_path):
    def reopened(world, *sources, **files):
        world.blueprint.save(world, tmp_path / "a.twsave")
        return make_game(*sources, **files).load(tmp_path / "a.twsave")

    world, hero = stage(CLIPS)
    animation.play(hero, "run")
    animation.overlay(hero, "bob", once=False)
    animation.overlay(hero, "rise")
    watch(world, 21)
    shorter = "[rise.tracks]\nStats.level = [[0, 0], [0.1, 7]]"
    world = reopened(world, shorter, files=sheet(tags=[tag("run", 0, 1)]))
    hero = world.entity(hero.id)
    assert heard(world, 1) == [(22, "animation_end")] * 2
    assert (hero[tw.Sprite].image, hero[tw.Pos].y, stats(hero).level) == ("hero#1", 20, 7)
    world = reopened(world, files=sheet())
    assert heard(world, 9) == [(23, "animation_end")]
    world = reopened(world)
    assert set(frames(world, world.entity(hero.id), 24)) == set("0123")


def bounce_out(x):
    for limit, middle, top in [(1, 0, 0), (2, 1.5, 0.75), (2.5, 2.25, 0.9375), (9, 2.625, 63 / 64)]:
        if x < limit / 2.75:
            return 7.5625 * (x - middle / 2.75) ** 2 + top


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("in_quint", lambda x: x**5),
        ("out_cubic", lambda x: 1 - (1 - x) ** 3),
        ("in_out_sine", lambda x: (1 - math.cos(math.pi * x)) / 2),
        ("out_expo", lambda x: 1 - 2 ** (-10 * x)),
        ("out_circ", lambda x: math.sqrt(1 - (x - 1) ** 2)),
        ("in_back", lambda x: 2.70158 * x**3 - 1.70158 * x**2),
        ("out_elastic", lambda x: 2 ** (-10 * x) * math.sin((10 * x - 0.75) * math.tau / 3) + 1),
        ("out_bounce", bounce_out),
    ],
)
def test_an_easing_is_the_usual_curve(name, formula):
    shares = np.linspace(0.01, 0.99, 50)
    assert animation.ease(name, shares) == approx([formula(x) for x in shares])


def test_easings_have_exact_ends_and_the_same_bits_everywhere():
    shares = np.arange(101) / 100
    for name in EASINGS:
        assert [animation.ease(name, x) for x in (math.nan, -1, 0, 1, 9)] == [0, 0, 0, 1, 1]
        assert animation.ease(name, 0.37) == animation.ease(name, shares)[37]
    digest = xxh3_64_hexdigest(b"".join(animation.ease(n, shares).tobytes() for n in EASINGS))
    assert (len(EASINGS), digest) == (32, "9748aeba0c8e1d2d")
