"""The comments describe the sandbox as it is."""

import re

import pytest
from lupa.lua54 import LuaRuntime

import tickwork as tw
from tickwork.ops.annotations.comments import Slot, read_api
from tickwork.services.script.machine import Machine

API = read_api()
SPECIFIED = """
Scene.init Scene.load Scene.update Scene.render Scene.on_contact Scene.on_timer Scene.on_saved
Scene.on_loaded Scene.unload Entity:set_position Entity:set_velocity Entity:set_animation
physics:apply_force physics:raycast physics:add_static_box audio:play audio:stream audio:stop
audio:set_bus_volume input:is_pressed input:is_held input:buffered input:axis world:spawn world:find
camera:set ui:text timer.after scene.transition animation.define map.load save_state load_state
gc_step gc_budget gc_pause gc_resume gc_collect
"""
# Run beside the engine's modules, as a script cannot list a handle's methods.
SURVEY = b"""
local found = {}
local function upvalue(fn, wanted)
  for index = 1, 255 do
    local name, value = debug.getupvalue(fn, index)
    if name == wanted then return value end
  end
end
local function note(owner, members)
  for name in next, members or {} do found[#found + 1] = owner .. "." .. name end
end
note("Entity", require("handles").methods)
for kind, meta in next, upvalue(require("named").of, "kinds") do
  local class = kind:gsub("^.", string.upper)
  note(class, upvalue(meta.__index, "bound"))
  note(class, upvalue(meta.__index, "properties"))
end
for _, name in ipairs(upvalue(require("files").find_scenes, "CALLBACKS")) do
  found[#found + 1] = "Scene." .. name
end
note("Menu", upvalue(upvalue(upvalue(require("api/menus").globals.ui.menu, "menu_for"), "META")
  .__index.row, "Menu"))
return table.concat(found, " ")
"""
WALK = """
local found = {}
for name, value in pairs(_G) do
  found[#found + 1] = name
  for key in pairs(type(value) == "table" and name ~= "_G" and value or {}) do
    found[#found + 1] = name .. "." .. key
  end
end
"""


def dotted(spelling):
    return spelling.replace(":", ".")


@pytest.fixture
def reachable(tmp_path, monkeypatch):
    """Every name in the real sandbox of a game that declares nothing of its own."""
    machines, begin = [], Machine.__init__
    monkeypatch.setattr(
        Machine, "__init__", lambda *given: machines.append(given[0]) or begin(*given)
    )
    # These are found only by asking for them.
    values = [m.spelling for m in API.members if m.value and not m.owner[:1].isupper()]
    asks = "".join(f"if {name} ~= nil then ui:text('{name}', 0, 0) end " for name in values)
    draws = "for _, name in ipairs(found) do ui:text(name, 0, 0) end"
    (tmp_path / "scenes").mkdir()
    (tmp_path / "game.toml").write_text('name = "survey"\nscene = "main"')
    (tmp_path / "scenes/main.lua").write_text(
        f"return {{render = function() {WALK} {draws} {asks} end}}"
    )
    play = tw.Playtest(tmp_path)
    play.step()
    return {*play.texts(), *machines[0]._lua.execute(SURVEY).decode().split()}


def test_the_sandbox_has_all_that_is_described_and_nothing_else(reachable):
    luas_own = set(LuaRuntime().execute(f"{WALK} return found").values())
    described = {dotted(member.spelling) for member in API.members}
    owners = API.by_owner()
    described |= {
        f"{kind.name}.{slot.name.rstrip('?')}"
        for kind in API.types
        if kind.name in owners
        for slot in kind.fields
    }
    assert sorted(reachable - described - owners.keys() - luas_own) == []
    assert sorted(described - reachable) == []


def test_the_specified_calls_are_there_under_their_names():
    assert set(SPECIFIED.split()) - {member.spelling for member in API.members} == set()


def test_nothing_is_described_twice():
    names = [dotted(member.spelling) for member in API.members] + [kind.name for kind in API.types]
    assert [name for name in names if names.count(name) > 1] == []


def test_a_block_is_read_whole(tmp_path):
    (tmp_path / "a.lua").write_text("""
        --- No part of the API.
        local x
        ---Does it
        ---well.
        ---@param how? {fade?: number, by: "a b" | "}"} In what way,
        ---  if any
        ---@param ... fun(x: number): string
        ---@return Entity? found
        ---@api world:act(how, ...)
    """)
    (act,) = read_api(tmp_path).members
    assert (act.spelling, act.text) == ("world:act", "Does it well.")
    assert act.parameters == [
        Slot("how?", '{fade?: number, by: "a b" | "}"}', "In what way, if any"),
        Slot("...", "fun(x: number): string"),
    ]
    assert act.results == [Slot("", "Entity?", "found")]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (
            "---Acts.\n---@param y number\n---@api a.b(x)",
            "@api lists (x), but @param describes (y)",
        ),
        ("---Acts.\n---@param x\n---@api a.b(x)", "x has no type"),
        ("---Acts.\n---@retrun number\n---@api a.b()", "@retrun is not read"),
        ("---@api a.b()", "say what a.b does"),
        ("---A value.\n---@api a.b", "a value needs a @type"),
        ("---Acts.\n---@api a.b()\n---@api a.c()", "a block has one @api"),
    ],
)
def test_a_faulty_block_is_refused_with_its_line(block, cause, tmp_path):
    (tmp_path / "a.lua").write_text(f"\n{block}")
    with pytest.raises(ValueError, match=re.escape(f"a.lua:2: {cause}")):
        read_api(tmp_path)
