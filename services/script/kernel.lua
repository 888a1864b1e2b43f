-- The two ways to the engine's systems: typed orders, and questions that change nothing.
local faults = require "faults"
local msgpack = require "msgpack"
local run = require "run"
local shelves = require "shelves"
local tables = require "tables"

local kernel = {}

-- Gives the typed order `name`. `action` completes "cannot ... in render()". `fields` may be a
-- function that gives them once the callbacks are over.
function kernel.call(action, name, fields, player)
  run.need_tick(action)
  -- Its handler sees what the script has written so far, and later writes come after it.
  shelves.flush()
  local function pack()
    return msgpack.struct("Call", {
      name = msgpack.text(name),
      fields = msgpack.record(tables.contents(type(fields) == "function" and fields() or fields)),
      player = msgpack.encode(player or 0),
    })
  end
  run.give(type(fields) == "function" and pack or pack())
end

-- Asks about the world as the last tick left it. A refusal is an error at the script's line.
function kernel.inquire(name, fields)
  run.need_world("ask the world")
  local answer = msgpack.ask("inquire", name, fields)
  if answer.problem then faults.raise("%s", answer.problem) end
  return answer.value
end

return kernel
