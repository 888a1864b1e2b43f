import copy
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from script.rig import STREAM_KEY, Rig, evaluate, scene

from tickwork.messages import draws, maths

# Stirs the store at random, and reports all that it can observe of it.
STIR = """
local stir = {}
local KEYS = {1, 2, 3, 4, 5, 0, -1, 2.5, 'a', 'b', 'c', 'long key', true, false}
local function choose(list) return list[math.random(#list)] end

local function some_table()
  local t = choose{game, state}
  for _ = 1, math.random(0, 4) do
    local inner = {}
    for _, v in pairs(t) do
      if type(v) == 'table' and not v.alive then inner[#inner + 1] = v end
    end
    if #inner > 0 then t = choose(inner) end
  end
  return t
end

local VALUES = {
  function() return nil end, math.random, some_table,
  function() return math.random(-70000, 70000) end,
  function() return string.char(math.random(0, 255)) end,
  function() return {{}, nil, 3, a = {some_table()}} end,
  function() return {} end,
  function() return world:spawn{Pos = {x = math.random()}} end,
}
local ACTS = {
  function(t) t[choose(KEYS)] = choose(VALUES)() end,
  function(t) t[choose(KEYS)] = choose(VALUES)() end,
  function(t) t[some_table()] = choose(VALUES)() end,
  function(t) table.insert(t, math.random(#t + 1), choose(VALUES)()) end,
  function(t) table.remove(t) end,
  function(t) table.sort(t, function(a, b) return type(a) < type(b) end) end,
  function(t) local k = next(t) if k ~= nil then t[k] = nil end end,
  function(t) for k in pairs(t) do t[choose(KEYS)] = choose{1, 2} t[choose(KEYS)] = nil end end,
  function() timer.after(math.random() / 10, choose{'a', 'b'}) end,
  function() if math.random(4) == 1 then timer.cancel('a') end end,
  function() if math.random(30) == 1 then scene.transition(choose{'main', 'other'}) end end,
}

local function look(t)
  local seen = {#t}
  for k, v in pairs(t) do seen[#seen + 1] = ('%s=%s'):format(k, v) end
  for k in next, t do seen[#seen + 1] = tostring(k) end
  return table.concat(seen, ' ')
end

function stir.update()
  for _ = 1, 8 do choose(ACTS)(some_table()) end
  world:emit('seen', {text = look(some_table()), entities = world:count('Pos')})
end
function stir.on_timer(name) game[name] = world:tick() end
function stir.render() ui:text(#look(game) + #look(state), 0, 0) end
return stir
"""
STIRRED = "local stir = require 'stir' return setmetatable({}, {__index = stir})"
TICKS = 120


def stirred_rig(seed):
    rig = Rig(STIRRED, {"scenes/other.lua": STIRRED, "scripts/stir.lua": STIR})
    rig.world.draws = seed << 32
    return rig


def straight_run(seed):
    rig, worlds, replies = stirred_rig(seed), [], []
    for _ in range(TICKS):
        worlds.append(copy.deepcopy(rig.world))
        replies.append(repr(rig.tick()))
    assert any(": None" in reply for reply in replies), "no table was ever collected"
    return worlds, replies


@pytest.mark.parametrize("seed", range(2))
def test_a_replacement_gives_the_same_orders(seed):
    _, replies = straight_run(seed)
    rig, chance = stirred_rig(seed), random.Random(seed)
    for tick in range(TICKS):
        roll = chance.random()
        if roll < 0.1:
            rig.restart()
        elif roll < 0.15:
            rig.service.start(rig.welcome, rig)
            rig.keyframe()
        elif roll < 0.5:
            rig.keyframe()
        for _ in range(chance.randrange(2)):
            rig.draw()
        assert repr(rig.tick(attempt=chance.randrange(2))) == replies[tick], f"tick {tick + 1}"


@pytest.mark.parametrize("seed", range(2))
def test_a_patched_service_gives_the_same_orders(seed):
    worlds, replies = straight_run(seed)
    rig, chance = stirred_rig(seed), random.Random(seed)
    for _ in range(40):
        start = chance.randrange(TICKS - 4)
        rig.jump(worlds[start])
        for tick in range(start, start + chance.randint(1, 4)):
            if chance.random() < 0.3:
                rig.draw()
            assert repr(rig.tick()) == replies[tick], f"tick {tick + 1}"


def test_a_keyframe_larger_than_one_batch():
    source = scene(
        "for _, row in ipairs(game) do row.n = row.n + row.before.n % 7 end",
        init="for i = 1, 700 do game[i] = {n = i, before = game[i - 1] or {n = 0}} end",
    )
    straight, restarted = Rig(source), Rig(source)
    for _ in range(3):
        restarted.restart()
        assert restarted.tick() == straight.tick()


TRAP = """
import hashlib
from script.rig import Rig, scene
reply = Rig(scene('''
  local named, tied = {}, {}
  for i = 1, 200 do named['key' .. i] = i end
  for key in pairs(named) do game[#game + 1] = key .. math.random(1000) end
  for key in next, named do state[#state + 1] = key end
  for i = 1, 5000 do tied[i] = {rank = i % 3 == 0 and 0 or i // 2500, id = i} end
  table.sort(tied, function(a, b) return a.rank < b.rank end)
  for i = 1, 200 do
    local holed = {}
    for j = 1, 12 do holed['key' .. i + j], holed['key' .. i + j - 3] = j, nil end
    for _ = 1, 12 do holed[math.random(12)] = i end
    state[i] = state[i] .. #holed
  end
  game.tied, game.text = tied, ('%s %s'):format({}, print) .. tostring(named)
''')).tick()
print(hashlib.sha256(repr(reply).encode()).hexdigest())
"""


def test_two_processes_agree():
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", TRAP]
    processes = [
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    hashes = {process.communicate()[0].strip() for process in processes}
    assert [len(digest) for digest in hashes] == [64]


def test_keys_come_in_the_documented_order():
    setup = """local e, keys = world:spawn{}, {}
        local t = {[game] = 1, [e] = 1, [true] = 1, [false] = 1,
          b = 1, B = 1, 1, [-2] = 1, [0.5] = 1}
        for key in pairs(t) do keys[#keys + 1] = tostring(key) end
        for key in next, t do keys[#keys + 1] = tostring(key) end"""
    order = ["-2", "0.5", "1", "B", "b", "false", "true", "entity 4294967297", "table: 1"]
    assert evaluate("keys", setup) == order * 2


def test_sort_is_stable():
    numbers = random.Random(1).choices(range(100), k=301)
    setup = f"""local t = {{{", ".join(map(str, numbers))}}}
        table.sort(t, function(a, b) return a // 10 < b // 10 end)"""
    assert evaluate("t", setup) == sorted(numbers, key=lambda number: number // 10)


def test_random_is_the_kernels_generator():
    rig = Rig(
        scene(
            """for _ = 1, 50 do world:emit('drawn', {
              values = {math.random(), math.random(6), math.random(-5, (1 << 32) - 6)}
            }) end"""
        )
    )
    rig.world.draws = 2**40
    reply = rig.tick()
    assert reply.draws_used == 150
    for index, order in enumerate(reply.orders[:50]):
        a, b, c = (draws.draw(STREAM_KEY, 2**40 + 3 * index + n) for n in range(3))
        expected = [draws.unit(a), 1 + draws.below(b, 6), draws.below(c, 2**32) - 5]
        assert order.data["values"] == expected


def test_maths_is_the_portable_one():
    values = evaluate(
        "{math.sin(1e10), math.cos(2), math.atan(1, -2), math.exp(3), math.pow(2, 0.3), "
        "math.log(5), math.log(1000, 10), math.log(0)}"
    )
    assert values == [
        *(maths.sin(1e10), maths.cos(2), maths.atan2(1, -2), maths.exp(3), maths.pow(2, 0.3)),
        *(maths.log(5), 3.0, float("-inf")),
    ]
