"""The same edits give the same world, however the cache was filled and in whatever process."""

import pytest
from live import lab  # noqa: F401
from physics.fuzzing import WAYS, Script, hashes
from physics.kit import body, floor, make_world, run
from saves.kit import end_of, play, replay

import tickwork as tw
from tickwork.kernel.systems.physics import watching
from tickwork.ops.cli import main

MANIFEST = """
name = "crates"
scene = "main"

[physics]
gravity = [0, 400]
meter = 16
"""
SCENE = """
local main = {}
local function crate(x, y, body)
  world:spawn{Pos = {x = x, y = y}, Body = body, Collider = {width = 16, height = 16}}
end
function main.init()
  world:spawn{Pos = {x = 0, y = 8}, Collider = {width = 4000, height = 16}}
  for level = 0, 5 do
    for column = 0, 5 - level do crate(17 * column + 8.5 * level, -8 - 16 * level, {}) end
  end
end
function main.update()
  if world:tick() == 60 then
    game.ball = world:spawn{
      Pos = {x = -60, y = -40}, Body = {vx = 600, mass = 9, bullet = true},
      Collider = {shape = "circle", radius = 6, reports = true},
    }
  end
end
function main.on_event(name, data)
  if name == "contact_begin" and data.b == game.ball and not game.heard then
    game.heard = true
    crate(-999, -8, {kind = "static"})
  end
end
return main
"""


def test_no_way_of_filling_the_cache_changes_a_tick():
    warm, slept = [], 0
    for world in Script(0).run(120):
        warm.append(world.hash())
        slept += sum(body.asleep for body in world.each(tw.Body))
    assert slept
    for way in WAYS[1:]:
        assert hashes(0, 120, way) == warm, way


@pytest.mark.parametrize("way", ["warm", "detours"])
def test_nor_does_reading_only_the_rows_that_differ(monkeypatch, way):
    whole = hashes(5, 80)
    monkeypatch.setattr(watching, "_COMPARED_ROWS_MIN", 3)
    assert hashes(5, 80, way) == whole


def test_a_body_put_back_where_it_was_last_read_is_noticed_in_a_large_table():
    world = make_world()
    crates = world.spawn_many(2000, tw.Pos(range(0, 4000, 2), 0), tw.Collider.box(1, 1), tw.Body())
    heights = []
    for _ in range(3):
        run(world, 5)
        heights.append(crates[7][tw.Pos].y)
        crates[7][tw.Pos].y = crates[7][tw.Body].vy = 0
    assert heights == [heights[0]] * 3


@pytest.mark.parametrize("slots", [3000, 300_000])
def test_a_scene_does_the_same_in_high_slots_as_in_low(slots):
    ends = []
    for fillers in (0, slots):
        world = make_world()
        world.spawn_many(fillers, tw.Pos(0, 0))
        world.spawn(tw.Pos(0, 0), tw.Collider.chain([(x, x % 2 / 4) for x in range(-9, 9)]))
        crates = [body(world, x / 2, -1 - x, vy=30, bullet=x == 2) for x in range(4)]
        world.spawn(tw.physics.revolute(*crates[:2]))
        run(world, 200)
        ends.append([repr((crate[tw.Pos], crate[tw.Body])) for crate in crates])
    assert ends[0] == ends[1]


@pytest.fixture
def crates(lab):  # noqa: F811
    (lab.folder / "crates/scenes").mkdir(parents=True)
    lab.write("crates/scenes/main.lua", SCENE)
    make_world()  # so that no run waits for the compiler
    return lab.write("crates/game.toml", MANIFEST).parent


def test_a_lua_game_goes_on_from_a_save_in_mid_impact_and_its_recording_verifies(lab, crates):  # noqa: F811
    straight = play(lab, crates, 370, "--record=all.twrec")
    play(lab, crates, 70, "--save=hit.twsave")
    world = tw.load(crates).load(lab.folder / "hit.twsave")
    assert -999 in [pos.x for pos in world.each(tw.Pos)]
    assert sum(abs(body.vx) > 10 for body in world.each(tw.Body)) > 3
    assert end_of(play(lab, crates, 300, "--load=hit.twsave")) == end_of(straight)
    assert end_of(replay(lab, "all.twrec")) == end_of(straight)


def test_synctest_passes(lab, crates):  # noqa: F811
    done = lab.call("synctest", crates, "--ticks", 8, "--json")
    assert (done.status, done.result["ok"]) == (0, True), done.output


def test_diff_names_the_contact_that_differs(tmp_path, capsys):
    world = make_world()
    floor(world)
    body(world, 0, -0.5)
    run(world, 5)
    world.blueprint.save(world, tmp_path / "a.twsave")
    world.stores["tw:physics"].write({0: None})
    world.blueprint.save(world, tmp_path / "b.twsave")
    assert main(["diff", str(tmp_path / "a.twsave"), str(tmp_path / "b.twsave")]) == 1
    assert "tw:physics.contacts[entity 0v1 and entity 1v1]" in capsys.readouterr().out
