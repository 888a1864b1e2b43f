-- The way to declared.py and viewing.py, and a game's orders as values.
local check = require "check"
local faults = require "faults"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"

local declared = {}

local function answered(answer)
  if answer.problem then faults.raise("%s", answer.problem) end
  return answer.value
end

function declared.ask(...) return answered(msgpack.ask("declared", ...)) end
function declared.view(...) return answered(msgpack.ask("viewing", ...)) end

function declared.need_render(what)
  if run.phase ~= "render" then faults.raise("`%s` is only for render()", what) end
end

function declared.is_order(value)
  return type(value) == "table" and type(value.order) == "string"
end

function declared.order(value, what)
  if not declared.is_order(value) then
    check.refuse(value, what, "an order, such as orders.Name{...}")
  end
  return { order = value.order, fields = value.fields }
end

-- A typed event's data, checked, with its defaults and packed. Nil for any other event.
function declared.event(name, data)
  return host.game.events[name] and declared.ask("packed", "event", name, data or {})
end

return declared
