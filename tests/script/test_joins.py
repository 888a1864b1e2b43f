"""Where one part of the Lua API meets another."""

import shutil
from pathlib import Path

import pytest
from script.staging import playing, said

import tickwork as tw

PROFILE = '[profile]\ngems = {type = "int", map = true}'
LEDGER = """
from dataclasses import field
from typing import Any

class Ledger(tw.State):
    seal: bytes = b""
    share: float = 0.0
    count: int = 0
    owner: tw.Entity | None = None
    names: dict[str, int] = field(default_factory=lambda: {"a": 1})
    loose: Any = field(default_factory=lambda: {"a": 1})
"""


def test_a_script_that_draws_and_is_replaced_plays_as_one_that_is_not():
    warm, cold = (tw.Playtest(Path(__file__).with_name("vault"), 3) for _ in range(2))
    for tick in range(60):
        if tick % 13 == 0:
            cold.load(cold.save())
        warm.step()
        cold.step()
        cold.texts()
        assert cold.world.hash() == warm.world.hash(), tick


def test_undo_keeps_a_table_s_class(tmp_path):
    main = """
    local Bag = {} Bag.__index = Bag
    function Bag:size() return #self end
    local history = undo.history{"game.bag", "state"}
    function s.init()
      game.bag, state.bag = setmetatable({1}, Bag), setmetatable({}, {__index = Bag})
      history:mark()
      game.bag[2], state.bag[1] = 2, 1
    end
    function s.update()
      if world:tick() % 2 == 1 then history:undo() else history:redo() end
      say(game.bag:size(), state.bag:size())
    end"""
    play = playing(tmp_path, main=main)
    for _ in range(3):
        play.load(play.save())
        play.step()
        assert said(play) == ["1 0" if play.world.tick % 2 else "2 1"]


def test_what_has_a_collider_can_be_a_parent_and_a_child(tmp_path):
    (tmp_path / "prefabs").mkdir()
    (tmp_path / "prefabs/lamp.toml").write_text("Collider.circle = 2\n[children.a]\nMark = true")
    main = """function s.init()
      local wall = world:spawn{Pos = {x = 5}, Collider = {circle = 4}}
      local lamp = world:spawn("lamp", 1, 0, {parent = wall, Collider = {box = {2, 2}}})
      lamp:detach()
      wall:attach(lamp)
      say(lamp:position(), tostring(wall:parent() == lamp))
    end"""
    play = playing(tmp_path, main=main, toml="[physics]")
    play.step(2)
    assert said(play) == ["6.0 true"]


def test_a_state_takes_lua_s_spellings_and_reads_back_as_it_will_be(tmp_path, capfd):
    main = """function s.init() world:set_state("Ledger", {owner = world:spawn{}}) end
    function s.update()
      if world:tick() == 2 then
        world:set_state("Ledger", {seal = "abcd", share = 1, owner = false, names = {}, loose = {}})
      end
      local now = world:state("Ledger")
      say(now.seal, now.share, tostring(now.owner ~= nil))
    end"""
    play = playing(tmp_path, main=main, python=LEDGER)
    play.step(3)
    assert said(play) == [" 0.0 true", "abcd 1.0 false", "abcd 1.0 false"]
    assert play["Ledger"].names == play["Ledger"].loose == {}
    assert "refused" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("world:set_state('Ledger', {count = 'x'})", "Ledger.count cannot be set"),
        ("world:set_state('Ledger', {cuont = 1})", "Did you mean 'count'"),
        ("profile.gems.red = 'many'", "Profile.gems"),
        ("world:emit('x', {board = grids.get('g')})", "a grid handle cannot be sent"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, code, message):
    play = playing(tmp_path, main=f"function s.update()\n{code}\nend", toml=PROFILE, python=LEDGER)
    with pytest.raises(Exception, match=f"scenes/main.lua:2: .*{message}"):
        play.step()


def test_changing_a_frozen_entity_does_not_bring_it_into_find(tmp_path):
    main = "function s.init() game.e = world:spawn{Named = {name = 'a'}} scene.push('over') end"
    over = """function s.init() state.e = world:spawn{Named = {name = "b"}} end
    function s.update()
      game.e:set("Named", {name = "b"})
      state.e:set("Named", {name = "b"})
      say(#world:find_all("b"), tostring(world:find("b") == state.e))
    end"""
    play = playing(tmp_path, main=main, over=over)
    play.step(3)
    assert said(play) == ["1 true", "1 true"]


def test_find_warns_once_of_a_misspelt_component(tmp_path, capfd):
    main = "function s.update() world:find('Mrak') world:find('king') world:find('Mark2') end"
    playing(tmp_path, main=main).step(3)
    printed = "".join(capfd.readouterr())
    assert printed.count("world:find") == 1
    assert "scenes/main.lua:1" in printed
    assert "Did you mean 'Mark'?" in printed


def test_a_menu_leaves_a_scene_that_an_old_save_has_off_the_stack(tmp_path):
    fixtures = Path(__file__).parents[1] / "fixtures"
    folder = shutil.copytree(fixtures / "cellar", tmp_path / "cellar")
    (folder / "scenes/hud.lua").write_text("return {}")
    (folder / "scenes/room.lua").write_text("""return {
      update = function() game.up = game.up or scene.push("hud", {freeze = false}) end,
      render = function() ui:menu():button("Again", orders.transition("room")) end,
    }""")
    play = tw.Playtest(folder)
    play.load(fixtures / "v1/cellar.twsave")
    play.step(2)
    play.choose("Again")
    play.step(2)
    assert [entry.pushed for entry in play["SceneStack"].entries[1:]] == [False]
    assert tw.scenes.stack(play.world) == ["room"]
