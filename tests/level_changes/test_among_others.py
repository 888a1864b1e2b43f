"""Levels inside scenes, with physics, and from Lua."""

import json

import pytest

import tickwork as tw

levels, scenes = tw.levels, tw.scenes


def boxes(count):
    return tw.worlds.Document(
        [
            tw.worlds.Record(f"b{n}", {"Pos": {"x": n}, "Box": {"width": 1, "height": 1}})
            for n in range(count)
        ]
    )


def staged():
    play, pause, title = tw.Scene("play"), tw.Scene("pause"), tw.Scene("title")
    game = tw.Game("staged", scene=play)
    game.use(pause)
    game.use(title)
    game.level("one")(lambda request: boxes(1))
    game.level("two")(lambda request: boxes(2))
    play.enter(lambda world: levels.load(world, "one"))
    pause.enter(lambda world: world.spawn(tw.Circle(1)))
    return game.world()


def test_a_level_goes_with_the_scene_that_asked_for_it():
    world = staged()
    assert scenes.owner(levels.entity(world, "b0")) == "play"
    with scenes.acting_as(world, None):
        stray = world.spawn(tw.Pos())
    scenes.keep(kept := world.spawn(tw.Pos()))
    world.step([levels.Load("two", 1)])
    entry = world.step([scenes.Switch("title")])
    assert [e.data for e in entry.events] == [{"name": "two", "reason": "scene_ended"}]
    assert (levels.current(world), world.count(tw.Box)) == (None, 0)
    assert kept.alive and not stray.alive
    world.step([scenes.Switch("play")])
    assert (levels.current(world), world.count(tw.Box)) == ("one", 1)


def test_a_pause_menu_asks_and_the_level_comes_as_its_scene_thaws():
    world = staged()
    world.step([scenes.Push("pause")])
    world.step([levels.Load("two")])
    assert (levels.current(world), levels.pending(world)) == ("one", "two")
    world.step([scenes.Pop()])
    assert scenes.owner(levels.entity(world, "b1")) == "play"


def test_a_scene_pushed_over_a_running_level_keeps_its_entities():
    world = staged()
    world.step([scenes.Push("pause", freeze=False)])
    world.step([levels.Load("two")])
    assert (world.count(tw.Box), world.count(tw.Circle)) == (2, 1)


def test_bodies_rest_on_each_level_in_turn():
    game = tw.Game("falling")
    game.physics(gravity=(0, 900))
    game.levels(first="floor")

    @game.level("floor")
    def floor(request):
        ground = {"Pos": {"y": request.args.get("y", 50)}, "Collider": {"width": 99, "height": 10}}
        crate = {"Pos": {}, "Body": {}, "Collider": {"width": 10, "height": 10}}
        return tw.worlds.Document([tw.worlds.Record("a", ground), tw.worlds.Record("b", crate)])

    world = game.world()
    for y in (50, 80):
        for _ in range(60):
            world.step()
        assert levels.entity(world, "b")[tw.Pos].y == pytest.approx(y - 10, abs=0.5)
        world.step([levels.Load("floor", args={"y": 80})])


SCENE = """
local main = {}
function main.init()
  level.load("one", { args = { lives = 3 } })
end
local function note(...) world:emit("note", { text = table.concat({ ... }, " ") }) end
function main.on_level_entered(name)
  local record = level.records("Pos")[1]
  note(name, level.current(), level.entity("a"):get("Pos").x, record.components.Pos.y)
  if name == "one" then
    note(level.arguments().lives, table.concat(level.names(), ","), tostring(level.entity("z")))
    level.keep(level.entity("a"))
    level.load("two", { delay = 1 })
    level.cancel()
    level.load("three")
  elseif not game.again then
    game.again = true
    level.reload()
  else
    level.unload()
  end
end
function main.on_level_cancelled(name, reason) note(name, reason) end
function main.on_level_failed(name, reason)
  note(name, reason, tostring(level.pending()))
  level.load("two", { delay = 0.05 })
end
return main
"""


def scripted(folder, scene=SCENE):
    for name in ("levels", "scenes"):
        (folder / name).mkdir()
    (folder / "game.toml").write_text('name = "scripted"\nscene = "main"\n')
    (folder / "scenes/main.lua").write_text(scene)
    for x, name in enumerate(("one", "two"), 1):
        entities = [{"id": "a", "components": {"Pos": {"x": x}}}]
        text = json.dumps({"version": 1, "entities": entities})
        (folder / f"levels/{name}.world.json").write_text(text)
    return folder


def notes(play):
    return [note["text"] for note in play.events("note")]


def test_lua_has_the_same_reach(tmp_path):
    play = tw.Playtest(scripted(tmp_path))
    play.step(15)
    assert notes(play) == [
        "one one 1.0 0.0", "3 one,two nil", "two cancelled", "three missing nil",
        "two two 2.0 0.0", "two two 2.0 0.0",
    ]  # fmt: skip
    assert [pos.x for pos in play.world.each(tw.Pos)] == [1]
    play = tw.Playtest(tmp_path, level="two")
    play.step(2)
    assert notes(play) == ["two two 2.0 0.0"]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ('level:load("one")', "with a dot"),
        ('level.load("one", { delay = -1 })', "delay is 0 to"),
        ('level.load("one", { dely = 1 })', "delay"),
        ("level.reload()", "no level is active"),
    ],
)
def test_a_scripts_mistake_names_its_line(tmp_path, call, said):
    with pytest.raises(tw.GameFault, match=rf"main\.lua:2.*{said}"):
        tw.Playtest(scripted(tmp_path, f"return {{\ninit = function() {call} end }}")).step()
