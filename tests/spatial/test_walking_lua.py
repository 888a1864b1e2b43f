"""A 3D game that is all Lua, and Lua's answers beside Python's."""

import json

import numpy as np
import pytest
from audio.rig import encode
from live import lab
from manual.pages import snippets
from pytest import approx
from script.stage import MANIFEST as BARE
from script.stage import lua_game, play, said, write
from spatial.trail import FILES, at

import tickwork as tw
from tickwork.messages.errors import GameFault

__all__ = ["lab"]

ASSETS = FILES | {"sounds/bell.wav": encode(np.zeros(99))}
MANIFEST = '[axes]\nforward = {keys = ["s", "w"]}\n[components]\nGem = {}\n'
LAND = """
  world:spawn({Terrain = {seed = 4, size = 128, height = 10, cells = 64}})
  world:spawn({Transform = {x = 9.1, z = 3}, Landform = {rise = -6.3, cover = "mud"}})
  world:spawn({Transform = {x = 9, y = 3.3}, Water = {radius_x = 9, radius_z = 30}})
"""
HUNT = {
    "init": """
      world:spawn({Terrain = {seed = 4, size = 128, height = 6, cells = 64}})
      world:spawn({Sky = {hour = 17, day_seconds = 60}})
      game.hero = world:spawn({
        Transform = {}, Walker = {turn_speed = 8}, Cylinder = {}, SoundListener = {},
        Model = {name = "deer"}, Pose = {clip = "idle"},
      })
      game.eye = world:spawn({Transform = {}, Camera3D = {}, Orbit = {target = game.hero}})
      world:spawn({Transform = {x = 3.1, z = 3}, OnGround = {}, Cylinder = {fixed = true}})
      for _, z in ipairs({6, -5}) do
        local y = spatial.ground_height(6, z)
        local gem = world:spawn({Transform = {x = 6, y = y, z = z}, Gem = {}})
        audio:stream("bell", {source = gem})
      end
    """,
    "update": """
      local gem, here = world:find("Gem"), game.hero:get("Transform")
      local vx, vz = 0, 0
      if gem then
        local there = gem:get("Transform")
        spatial.look_at(game.eye, {there.x - here.x + game.eye:field("Transform", "x"), 0,
          there.z - here.z + game.eye:field("Transform", "z")}, true)
        vx, vz = spatial.heading(game.eye:field("Transform", "yaw"), 0, input:axis("forward"))
        if (there.x - here.x) ^ 2 + (there.z - here.z) ^ 2 < 0.25 then
          audio:play("bell", {at = gem})
          say(here.y - there.y)
          gem:destroy()
        end
      end
      game.hero:set("Walker", {vx = 5 * vx, vz = 5 * vz})
      game.hero:set("Pose", {clip = gem and "walk" or "bow", loops = gem ~= nil})
      if game.hero:field("Pose", "finished") then game.hero:teleport(0, -9, 0) end
      audio:follow()
    """,
}
WALKS = HUNT["update"].replace('input:axis("forward")', "1")


def test_a_game_in_lua_is_played_to_its_end(tmp_path):
    test = tw.Playtest(lua_game(tmp_path, **HUNT, manifest=MANIFEST, files=ASSETS))
    test.hold("forward")
    test.step(60)
    save = test.save()
    assert test.world.count(tw.SoundLoop) == 2
    test.until(lambda: test.events("pose_end"), seconds=10)
    assert [abs(gap) < 0.3 for (gap,) in said(test)] == [True, True]
    assert test.world.count(tw.SoundLoop) == 0
    test.step(2)
    hero, ticks, digest = test.world.first(tw.Walker), test.tick, test.world.hash()
    assert at(hero) == approx([0, tw.spatial.ground_height(test.world, 0, 0), 0])
    test.load(save)
    test.hold("forward")
    test.step(ticks - 60)
    assert test.world.hash() == digest


@pytest.mark.parametrize(
    "name", ["ground_height", "ground_normal", "ground_slope", "water_level", "water_depth"]
)
def test_lua_measures_as_python_does_from_the_moment_of_spawning(tmp_path, name):
    ask = f"say(spatial.{name}(9.5, 2)) say(spatial.{name}({{9.5, 4}}, {{2, -3}}))"
    test = play(tmp_path, LAND + ask, f"if tick == 2 then {ask} end", manifest="", ticks=2)
    measure = getattr(tw.spatial, name)
    one = np.reshape(measure(test.world, 9.5, 2), -1).tolist()
    many = np.reshape(measure(test.world, [9.5, 4], [2, -3]), (-1, 2)).tolist()
    assert all(one)
    assert said(test) == [one, many] * 2


def test_lua_casts_rays_and_turns_as_python_does(tmp_path):
    init = LAND + "game.a = world:spawn({Transform = {x = 3, y = 40}, Cylinder = {}})"
    update = """if tick == 2 then
      local hit = spatial.ray({0, 41, 0}, {1, 0, 0})
      local ground = spatial.ray(game.a, {0.2, -1, 0}, {ignore = game.a})
      say(hit.distance, hit.normal.x, hit.entity == game.a, ground.y, ground.entity == nil)
      say(spatial.ray({0, 99, 0}, {0, 1, 0}) == nil, spatial.clip_seconds("deer", "bow"))
      spatial.look_at(game.a, {x = 1, y = 2, z = -9}) spatial.turn(game.a, 0.7, -0.3)
      say(spatial.facing(game.a)) say(spatial.heading(2, 0.9, -0.8))
    end"""
    test = play(tmp_path, init, update, manifest="", files=ASSETS, ticks=2)
    world = test.world
    twin, down = world.spawn(tw.Transform(3, 40)), (0.2, -1, 0)
    ground = tw.spatial.ray(world, twin, down, cylinders=False)
    tw.spatial.look_at(twin, (1, 2, -9)), tw.spatial.turn(twin, 0.7, -0.3)
    assert said(test) == [
        [approx(2.6), approx(-1), True, ground.y, True],
        [True, 0.5],
        approx(tw.spatial.facing(twin), abs=1e-6),
        list(tw.spatial.heading(2, 0.9, -0.8)),
    ]


@pytest.mark.parametrize(
    "sky", ["", "world:spawn({Sky = {hour = 19.1, moon_phase = 0.3, yaw = 1}})"]
)
def test_lua_finds_the_sun_and_moon_as_python_does(tmp_path, sky):
    test = play(tmp_path, sky + " say(spatial.sun()) say(spatial.moon())", manifest="")
    assert said(test) == [list(tw.spatial.sun(test.world)), list(tw.spatial.moon(test.world))]


def test_lua_picks_as_python_does(tmp_path):
    init = """local eye = world:spawn({Transform = {y = 9, pitch = -1}, Camera3D = {fov = 0.8}})
      say(spatial.ray(eye, {spatial.sightline(eye, 500, 40)}).x)"""
    test = play(tmp_path, init, manifest="")
    world, eye = test.world, test.world.first(tw.Camera3D)
    hit = tw.spatial.ray(world, eye, tw.spatial.sightline(world, eye, 500, 40))
    assert said(test) == [[hit.x]]
    assert hit.x < -1


def test_lua_hears_as_python_does(tmp_path):
    places = np.random.default_rng(0).uniform(-9, 9, (20, 3)).tolist()
    init = "world:spawn({Transform = {x = 1, yaw = 2, pitch = 0.4, roll = 1}, Camera3D = {}}) "
    init += " ".join(f"audio:play('bell', {{at = {{{x}, {y}, {z}}}}})" for x, y, z in places)
    test = play(tmp_path, init, manifest="", files=ASSETS)
    for place in places:
        tw.audio.play(test.world, "bell", at=tuple(place))
    test.step()
    heard = [(each["gain"], each["pan"]) for each in test.events("sound")]
    assert len(set(heard)) == 20
    assert heard[:20] == heard[20:]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("spatial.ground_height({1, 2}, {1, 2, 3})", "arrays of one length"),
        ("spatial.ground_height('a', 2)", "x"),
        ("spatial.ray({0, 0}, {1, 0, 0})", "the z of the origin"),
        ("spatial.facing(world:spawn({Pos = {}}))", "has no Transform"),
        ("audio:play('bell', {at = {1, 'up', 3}})", "the y of a sound's place"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, line, cause):
    with pytest.raises(GameFault, match=f"main.lua:3: .*{cause}"):
        play(tmp_path, line, manifest="", files=ASSETS)


def test_a_world_file_holds_a_3d_level(tmp_path):
    entities = {
        "land": {"Terrain": {"size": 64, "height": 0, "base": 2, "cells": 16}, "Sky": {"hour": 6}},
        "hero": {"Transform": {"x": 1}, "Walker": {"vx": 6}, "Model": {"name": "tw:box"}},
        "eye": {"Transform": {}, "Camera3D": {}, "Orbit": {"target": "hero"}},
    }
    listed = [{"id": key, "components": each} for key, each in entities.items()]
    files = {"levels/glade.world.json": json.dumps({"version": 1, "entities": listed})}
    test = play(tmp_path, manifest="", files=files)
    made = tw.worlds.spawn(test.world, "glade")
    test.step(10)
    assert at(made["eye"]) == approx([2, 3.6, -5], abs=1e-5)


def test_a_flat_game_keeps_its_own_names_and_its_flat_sound(tmp_path):
    own = "[components]\nTransform = {z = 1}\nWalker = {vx = 9}\nOrbit = {}\nSky = {}\n"
    init = """local e = world:spawn({Pos = {x = 480, y = 180}, Transform = {}, Walker = {}})
      audio:play("bell", {at = e}) audio:play("bell", {at = {x = 480, y = 180, z = 99}})"""
    test = play(tmp_path, init, manifest=own, files=ASSETS, ticks=2)
    tw.audio.play(test.world, "bell", at=test.world.first(tw.Pos))
    test.step()
    assert [(each["gain"], each["pan"]) for each in test.events("sound")] == [(0.75, 0.5)] * 3


def test_a_recording_of_the_game_verifies_with_the_script_in_a_process(lab):
    game = lua_game(
        lab.folder / "hunt", **HUNT | {"update": WALKS}, manifest=MANIFEST, files=ASSETS
    )
    run = lab.call(
        "run", game, "--profile", "server", "--unpaced", "--ticks", 200, "--record", "a.twrec"
    )
    assert (run.status, run.log) == (0, "")
    assert lab.call("replay", "a.twrec").status == 0


@pytest.mark.parametrize("language", ["python", "lua"])
def test_the_manuals_games_walk(tmp_path, language):
    code = snippets("walking", language)[0]
    if language == "lua":
        test = tw.Playtest(write(tmp_path, {"game.toml": BARE, "scenes/main.lua": code}))
    else:
        test = tw.Playtest(write(tmp_path, {"stroll.py": code}) / "stroll.py")
        test.hold("forward"), test.press("jump")
    test.step(60)
    assert np.hypot(*at(test.world.first(tw.Walker))[::2]) == approx(5, abs=0.2)
