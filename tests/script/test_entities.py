"""Prefabs, names, families and columns, as a script uses them on a real world."""

import re

import pytest
from script.stage import MANIFEST, lua_game, play, said, write

import tickwork as tw
from tickwork.messages.errors import GameFault
from tickwork.messages.orders import Destroy

COMPONENTS = """[components]
Bat = {speed = 1.0, prey = {type = "entity"}, hp = {type = "u8"}, kind = {type = "name"}}
Foe = {}
"""
MAP = """{"type": "map", "orientation": "orthogonal", "width": 4, "height": 4, "tilewidth": 8,
"tileheight": 8, "tilesets": [], "layers": [{"type": "objectgroup", "name": "things", "objects": [
{"id": 1, "name": "big", "type": "Bat", "x": 8, "y": 16, "point": true,
 "properties": [{"name": "prey", "type": "object", "value": 2}]},
{"id": 2, "name": "", "type": "bat", "x": 24, "y": 0, "point": true},
{"id": 3, "name": "", "type": "Note", "x": 0, "y": 0, "point": true}]}]}"""
FILES = {
    "prefabs/bat.toml": """Box = [10, 10]
Bat = {prey = "gun"}
[children.gun]
Pos = [5, 0]
Box = [2, 2]
[children.gun.children.tip]
Pos = [1, 0]
""",
    "prefabs/coin.toml": "Circle = 2\nPos = [0, 1]",
    "maps/cave.tmj": MAP,
}
THREE = "world:spawn_many(3, {Pos = {x = {1, 2, 3}}, Bat = {}})"


def run(folder, *parts, **named):
    return play(folder, *parts, manifest=COMPONENTS, files=FILES, **named)


def test_a_prefab_is_as_python_spawns_it_and_usable_at_once(tmp_path):
    init = """local bat = world:spawn("prefabs/bat", 10, 20, {name = "king", angle = 0.5,
        Bat = {speed = 4}, Foe = {}, fields = {["gun/Box.width"] = 7}})
        say(bat:child("gun/tip"):position())
        say(bat:field("Bat", "prey") == world:find("king/gun"), bat:child("gun"):name())
        world:spawn("bat", 3, 4, {parent = bat:child("gun")}) world:spawn("coin", 1, 2)"""
    test = run(tmp_path / "lua", init)
    twin = run(tmp_path / "python", ticks=0)
    changes = {"gun/Box.width": 7, "Bat.speed": 4}
    foe = twin.game.type_named("Foe")()
    bat = tw.Prefab("bat").spawn(twin.world, 10, 20, foe, name="king", angle=0.5, fields=changes)
    tw.Prefab("bat").spawn(twin.world, 3, 4, parent=tw.family.child(bat, "gun"))
    tw.Prefab("coin").spawn(twin.world, 1, 2)
    twin.step()

    def seen(world):
        places = sorted((e.id, e[tw.Pos].x, e[tw.Pos].y) for e in world.each(tw.Entity))
        return [value for place in places for value in place[1:]]

    tip = tw.find(twin.world, "king/gun/tip")[tw.Pos]
    assert said(test) == [pytest.approx([tip.x, tip.y]), [True, "gun"]]
    assert seen(test.world) == pytest.approx(seen(twin.world))
    king = tw.find(test.world, "king")
    assert king[test.game.type_named("Bat")].speed == 4
    assert tw.family.child(king, "gun")[tw.Box].width == 7


def test_names_follow_the_script_s_own_changes(tmp_path):
    update = """
        if tick == 2 then
          local e = world:find("a") e:set("Named", {name = "b"})
          say(world:find("a") == nil, world:find("b") == e, world:find("Circle") == e)
          world:spawn_many(2, {Named = {name = {"b", "c"}}})
          say(#world:find_all("b")) e:destroy() say(#world:find_all("b"))
        elseif tick == 3 then say(#world:find_all("b"), #world:find_all("c")) end"""
    test = run(tmp_path, 'world:spawn("coin", 0, 0, {name = "a"})', update, ticks=3)
    assert said(test) == [[True, True, True], [2], [1], [1, 1]]


def test_a_child_follows_until_it_is_detached(tmp_path):
    init = """game.a, game.b = world:spawn{Pos = {x = 10}}, world:spawn{Pos = {x = 3}}
        game.b:attach(game.a, {at = {0, 2}}) say(game.b:position())"""
    update = """
        if tick == 2 then game.a:set_position(20, 0) say(game.b:parent() == game.a) end
        if tick == 3 then
          say(#game.a:children()) game.b:detach() say(#game.a:children()) game.a:destroy()
        end
        if tick == 5 then say(game.b:position()) end"""
    assert said(run(tmp_path, init, update, ticks=5)) == [[10, 2], [True], [1], [0], [20, 2]]


def test_a_map_s_objects_are_spawned_with_their_links(tmp_path):
    init = """local roots = world:spawn_objects("maps/cave", {at = {1, 0}, classes = {Note=false}})
        say(#roots, roots[1] == world:find("big"), roots[1]:field("Bat", "prey") == roots[2])
        say(roots[2]:child("gun"):position())"""
    test = run(tmp_path, init)
    assert said(test) == [[2, True, True], [30, 0]]
    assert test.world.count(tw.Pos) == 6


def test_a_refusal_names_the_line_that_gave_the_order(tmp_path, capsys):
    update = """if tick == 2 then
        for _, e in ipairs(world:each("Pos")) do e:set_position(9, 9) end
        world:find("Pos"):set("Bat", {kind = "late"}) end"""
    test = run(tmp_path, THREE, update)
    test.give(Destroy(test.world.first(tw.Pos).id))
    test.step()
    assert re.search(r"scenes/main\.lua:6: .* on tick 2: .* is stale", capsys.readouterr().err)
    assert [pos.x for pos in test.world.each(tw.Pos)] == [9, 9]


def test_columns_and_calls_share_their_cells(tmp_path):
    update = """local pos, bat, n, who = world:columns("Pos", "Bat")
        pos.x[1] = 0.1 say(who[1]:position())
        who[2]:set_position(7, 8) say(pos.x[2], pos.y[2], n)
        local all = world:columns("Pos") all.x[3] = all.x[2] + 1"""
    test = run(tmp_path, THREE, update)
    assert said(test) == [[pytest.approx(0.1), 0], [7, 8, 3]]
    assert said(test)[0][0] != 0.1
    assert [pos.x for pos in test.world.each(tw.Pos)] == [said(test)[0][0], 7, 8]


def test_a_frozen_scene_s_entities_are_not_found(tmp_path):
    scenes = {
        "scenes/main.lua": """return {init = function()
            game.e = world:spawn{Pos = {x = 5}, Named = {name = "a"}} scene.push("pause") end}""",
        "scenes/pause.lua": """return {update = function()
            local _, n = world:columns("Pos")
            local seen = {n, world:count("Pos"), #world:find_all("a"), (game.e:position())}
            world:emit("said", {values = seen}) end}""",
    }
    test = tw.Playtest(write(tmp_path, {"game.toml": MANIFEST} | scenes))
    test.step(5)
    assert said(test)[-1] == [0, 0, 0, 5]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("pos.x[2] = 'a'", "row 2 of the column Pos.x.*must be a number, not a string"),
        ("pos.x[3] = nil", "row 3 .* not nil"),
        ("bat.hp[1] = 256", "whole number from 0 to 255, not 256"),
        ("bat.hp[1] = 1.5", "not 1.5"),
        ("pos.x[n + 1] = 0", "rows 1 to n"),
        ("rawset(pos.x, n + 1, 0)", "replaced or added to"),
        ("pos.x = {}", "assign to a column's rows"),
        ("local _ = pos.x pos.x = {}", "replaced or added to"),
        ("print(pos.z)", "no field of Pos named 'z'"),
        ("print(bat.kind)", "Use e:field"),
        ("local x = pos.x print(world:columns('Pos').x) x[1] = 0", "out of date"),
        ("game.x = pos.x", "metatable"),
        ("who[1]:destroy() world:destroy{who[2], who[1]}", "stale entity handle"),
        ("who[1]:set_field('Bat', 'hp', -1)", "from 0 to 255"),
        ("who[1]:set_position('1', 2)", "x must be a finite number"),
        ("world:spawn_many(2, {Pos = {x = {1}}})", "1 values for 2 entities"),
        ("world:spawn('bta')", "no prefab 'bta'. Did you mean 'bat'"),
        ("world:spawn('bat', 0, 0, {nmae = 'a'})", "Did you mean 'name'"),
        ("world:spawn('bat', 0, 0, {fields = {['gnu/Bat.hp'] = 1}})", "Did you mean 'gun'"),
        ("who[1]:attach(who[2]) who[2]:attach(who[1])", "its own ancestor"),
    ],
)
def test_a_mistake_is_told_with_its_line(tmp_path, code, message):
    with pytest.raises(GameFault, match=rf"scenes/main\.lua:4: .*{message}"):
        run(
            tmp_path, THREE, f"local pos, bat, n, who = world:columns('Pos', 'Bat') {code}", ticks=2
        )


def test_render_cannot_write_to_a_column(tmp_path):
    top = "function main.render() world:columns('Pos').x[1] = 9 end"
    test = tw.Playtest(lua_game(tmp_path, THREE, top=top, manifest=COMPONENTS))
    test.step()
    with pytest.raises(GameFault, match=r"main\.lua:2: cannot change the column Pos\.x in render"):
        test.shapes()


def test_queries_between_changes_agree_with_a_list_kept_by_hand(tmp_path):
    update = """local all = game.all
    for step = 1, 150 do
      local kind, e = math.random(7), all[math.random(#all)]
      local name = "n" .. math.random(5)
      if kind == 1 then all[#all + 1] = world:spawn{Foe = {}, Named = {name = name}}
      elseif kind == 2 then table.move(world:spawn_many(2, {Foe = {}}), 1, 2, #all + 1, all)
      elseif kind == 3 and world:find("Foe") then world:find("Foe"):destroy()
      elseif not e:alive() then
      elseif kind == 4 then e:add("Foe")
      elseif kind == 5 then e:remove("Foe")
      elseif e:has("Named") then e:set("Named", {name = name})
      else e:add("Named", {name = name}) end
      local foes, named = 0, 0
      for _, each in ipairs(all) do
        if each:alive() and each:has("Foe") then foes = foes + 1 end
        if each:alive() and each:name() == name then named = named + 1 end
      end
      assert(world:count("Foe") == foes and #world:find_all(name) == named)
      local first = world:find("Foe")
      assert(step % 9 > 0 or first == world:each("Foe")[1] and #world:each("Foe") == foes)
    end say(tick)"""
    test = run(tmp_path, "game.all = world:spawn_many(40, {Foe = {}})", update, ticks=4)
    assert len(said(test)) == 4


def test_a_write_to_one_spawn_of_a_prefab_leaves_the_next_as_it_was(tmp_path):
    init = """world:spawn("bat", 1, 2, {Bat = {hp = 5}}):set("Box", {width = 3})
        local bat = world:spawn("bat") say(bat:get("Box").width, bat:get("Bat").hp)"""
    test = run(tmp_path, init)
    assert said(test) == [[10, 0]]
    assert sorted(box.width for box in test.world.each(tw.Box)) == [2, 2, 3, 10]


def test_a_crowd_s_names_and_handles_are_read_as_they_change(tmp_path):
    init = """game.all, game.kinds = world:spawn_many(150, {Bat = {}}), {}"""
    update = """for i, e in ipairs(game.all) do
      assert(e:field("Bat", "kind") == (game.kinds[i] or ""))
      assert(e:field("Bat", "prey") == (game.kinds[i] and game.all[1] or nil))
      if math.random(9) == 1 then
        game.kinds[i] = "k" .. tick
        e:set("Bat", {kind = game.kinds[i], prey = game.all[1]})
        assert(e:field("Bat", "kind") == game.kinds[i])
      end
    end
    game.all[#game.all + 1] = world:spawn{Bat = {}} say(tick)"""
    assert len(said(run(tmp_path, init, update, ticks=6))) == 6
