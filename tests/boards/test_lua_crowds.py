"""`near` and flows from Lua under a script's own changes, and what they cost in questions."""

import pytest
from boards.test_lua_boards import MAZE, game, questions, said  # noqa: F401

import tickwork as tw
from tickwork.kernel.systems.holding import Holdings
from tickwork.services.script.resident.shelves import Shelf

CHURN = """
local function place() return { x = math.random(60), y = math.random(60) } end
local function any() local all = world:each("Pos") return all[math.random(#all)] end
local CHANGES = {
  function() world:spawn{ Pos = place(), Foe = {} } end,
  function() world:spawn_many(3, { Pos = { x = { 5, 25, 45 }, y = place().y }, Foe = {} }) end,
  function() world:spawn_many(2, { Pos = place(), Foe = {}, Calm = {} }) end,
  function() any():destroy() end,
  function() any():add("Calm") end,
  function() any():remove("Calm") end,
  function() any():add("Pos", place()) end,
  function() any():set_position(math.random(60), math.random(60)) end,
  function() any():set_field("Pos", "y", math.random(60)) end,
  function() near.separate("Motion", 1, { speed = 1 }) end,
  function()
    if math.random(8) > 1 then return end
    local pos, _, n = world:columns("Pos", "Foe")
    for i = 1, n, 2 do pos.x[i] = math.random(60) end
  end,
}
local function churn()
  if world:tick() == 1 then world:spawn_many(20, { Pos = place(), Foe = {} }) end
  for _ = 1, 20 do
    CHANGES[math.random(#CHANGES)]()
    local at, wanted, count = place(), {}, 0
    local found = near.entities(at, 25, { "Foe", without = "Calm" })
    for _, foe in ipairs(world:each("Foe", "Pos")) do
      local x, y = foe:position()
      if not foe:has("Calm") and (x - at.x) ^ 2 + (y - at.y) ^ 2 <= 625 then
        wanted[foe], count = true, count + 1
      end
    end
    assert(#found == count, #found .. " were found, of " .. count)
    for _, foe in ipairs(found) do assert(wanted[foe]) end
    say(count)
  end
end"""


def test_neighbours_follow_any_mix_of_changes(tmp_path):
    counts = [count for (count,) in said(game(tmp_path, *["churn()"] * 15, top=CHURN))]
    assert len(counts) == 300 and max(counts) > 10


def test_those_found_together_are_read_with_one_question(tmp_path, monkeypatch):
    holds, hold = [], Holdings.hold
    monkeypatch.setattr(Holdings, "hold", lambda *given: holds.append(1) or hold(*given))
    spawn = """local x = {} for i = 1, 4000 do x[i] = i % 100 end
        world:spawn_many(4000, {Pos = {x = x}, Foe = {}})"""
    read = """local lives = 0
        for _, foe in ipairs(near.entities({x = 7, y = 0}, 0.5, "Foe")) do
          lives = lives + foe:field("Foe", "lives")
        end
        say(lives)"""
    assert said(game(tmp_path, spawn, read)) == [[40]] and len(holds) == 1


def test_walking_a_flow_takes_few_questions(tmp_path, questions):  # noqa: F811
    walk = """local x, y = 0, 0
        for _ = 1, 12 do x, y = flow:step(x, y) say(x, y) end
        say(flow:step(-3, 2))"""
    play = game(tmp_path, walk, top=f"local flow = paths.over({MAZE}):flow(4, 0)")
    flow, cells = tw.Paths(MAZE.strip('"').split("\\n")).flow((4, 0)), [(0, 0)]
    for _ in range(12):
        cells.append(flow.step(cells[-1]))
    assert said(play) == [*map(list, cells[1:]), [-3, 2]] and cells[-1] == (4, 0)
    assert len(questions) == 3


def test_the_radius_and_the_kind_come_in_either_order(tmp_path):
    ask = """local at = world:spawn{Pos = {}}
        world:spawn{Pos = {x = 1}}
        local foe = world:spawn{Pos = {x = 5}, Foe = {}}
        say(near.closest(at, 9, "Foe") == foe, near.closest(at, 0.5) == nil)
        say(near.entities(at, "Foe", 9)[1] == foe, #near.entities(at, "Foe", 4))"""
    assert said(game(tmp_path, ask)) == [[True, True], [True, 0]]


def test_a_speed_s_field_needs_its_component(tmp_path):
    with pytest.raises(tw.GameFault, match="named with its component"):
        game(tmp_path, 'near.separate("Foe", 4, {speed = "speed"})')


def test_a_word_is_read_once_until_it_changes(tmp_path, monkeypatch):
    reads, plain = [], Shelf.plain
    monkeypatch.setattr(Shelf, "plain", lambda *given: reads.append(1) or plain(*given))
    read = 'say(state.e:field("Gun", "kind"))'
    spawn = f'state.e = world:spawn_many(1, {{Gun = {{kind = "b"}}}})[1] {read}'
    write = f'{read} state.e:set_field("Gun", "kind", "a") {read}'
    add = 'state.e:add("Gun", {kind = "c"})'
    manifest = '[components.Gun]\nkind = {choices = ["a", "b", "c"]}'
    play = game(tmp_path, spawn, *[read] * 5, write, read, add, read, manifest=manifest)
    assert "".join(kind for (kind,) in said(play)) == "bbbbbbbaac" and 0 < len(reads) <= 4
