"""The programs of docs/worldgen.md, Lua, real processes, and stored files."""

import shutil
import signal

import pytest
from live import lab  # noqa: F401
from manual.pages import snippets
from saves.kit import FIXTURES, end_of, play, replay
from worldgen.kit import enemy, frame, level, uuid, write

import tickwork as tw

GATE, PYTHON, LUA = (snippets("worldgen", kind)[0] for kind in ("json", "python", "lua"))
IN_PYTHON = {"main.py": PYTHON, "worldgen/core/gate.wgf.json": GATE}
IN_LUA = {
    "game.toml": 'name = "canyon"\nscene = "main"\n',
    "scenes/main.lua": LUA,
    "worldgen/core/gate.wgf.json": GATE,
}


@pytest.mark.parametrize("files", [IN_PYTHON, IN_LUA], ids=["python", "lua"])
def test_the_page_s_gates_go_by(tmp_path, files):
    write(tmp_path, files)
    playing = tw.Playtest(tmp_path)
    playing.step(600)
    gates = sorted({pos.x for pos, _ in playing.world.each(tw.Pos, tw.Box)})
    assert gates[:3] == pytest.approx([-60, 340, 740], abs=3.4)


def test_lua_has_the_library_and_the_same_run(tmp_path):
    script = f"""
local main = {{}}
function main.init()
  local found = worldgen.find({{difficulty = {{2, 9}}, tags = "a"}})
  assert(#found == 1 and worldgen.frame(found[1]).enemies[1].tag == "bat")
  assert(worldgen.frame("none") == nil and worldgen.level("one").frames[1] == "{uuid(1)}")
  assert(#worldgen.levels() == 1 and worldgen.config().frame_width_default == 800)
  assert(worldgen.problems()[1].place == "frames[1]" and #worldgen.find() == 2)
  assert(select(2, worldgen.image(found[1], "none.png")) == 0)
  game.all = worldgen.start({{frames = worldgen.find(), endless = true, seed = 3, speed = 6000}})
  game.one = worldgen.start({{level = "one"}})
end
function main.on_event(name, data)
  if name == "tw:frame_start" and data.generator == game.all then
    game.made = (game.made or "") .. data.name
  elseif name == "tw:level_end" then
    game.one:destroy()
  end
end
function main.render() ui:text(game.made, 0, 0) end
return main
"""
    frames = {
        "worldgen/core/a.wgf.json": frame(1, tags=["a"]),
        "worldgen/core/b.wgf.json": frame(2, tags=["a"], difficulty=2, enemies=[enemy("bat", 1)]),
        "worldgen/levels/a.level.json": level("one", 1, 7),
    }
    write(tmp_path, {"game.toml": IN_LUA["game.toml"], "scenes/main.lua": script, **frames})
    playing, world = tw.Playtest(tmp_path), tw.load(tmp_path).world()
    playing.step(150)
    tw.worldgen.start(world, seed=3, speed=6000)
    made = [
        event.data["name"]
        for _ in range(149)
        for event in world.step().events
        if event.name == "tw:frame_start"
    ]
    assert playing.texts() == ["".join(made)] and set(made) == {"f1", "f2"}
    assert playing.world.count(tw.WorldGen) == 1


def test_a_mistake_in_lua_is_raised_at_its_line(tmp_path):
    write(tmp_path, IN_LUA | {"scenes/main.lua": LUA.replace("speed = 200", 'level = "nowhere"')})
    with pytest.raises(tw.GameFault, match=r"main\.lua:4: .*no level 'nowhere'"):
        tw.Playtest(tmp_path).step()


def test_killing_the_script_or_the_kernel_changes_nothing(lab):  # noqa: F811
    write(lab.folder / "canyon", IN_LUA | {"mods/bad.wgf.json": "{"})
    playing = tw.Playtest(lab.folder / "canyon")
    playing.step(200)
    run = lab.run_paused("canyon", "offscreen", at=121)
    for name in ("script", "kernel"):
        run.signal(name, signal.SIGKILL)
        run.until_restarted(name)
    run.step_to(200)
    run.act("stop")
    assert run.result["hash"] == playing.world.hash()
    assert run.log.count("bad.wgf.json") == 1


def test_a_recording_keeps_its_mods(lab):  # noqa: F811
    game = lab.folder / "canyon"
    write(game, IN_PYTHON | {"mods/a.wgf.json": frame(1, width=90), "mods/bad.wgf.json": "{"})
    end = end_of(play(lab, game, 300, "--record=run.twrec"))
    shutil.rmtree(game / "mods")
    write(game, {"mods/other.wgf.json": frame(2)})
    result = replay(lab, "run.twrec", "--trust")
    assert (end_of(result), result["verified"]) == (end, 300)
    other = tw.Playtest(game)
    other.step(300)
    assert other.world.hash() != end[1]


def test_a_stored_save_runs_on():
    """Made with `--seed 7 --ticks 130`, while enemies wait. Never make it again."""
    world = tw.load(FIXTURES / "canyon").load(FIXTURES / "v2/canyon.twsave")
    assert (world.tick, world.hash()) == (130, "442f707765bea61c")
    for _ in range(600):
        world.step()
    assert world.hash() == "4d6ffda3f89d5ddd"
