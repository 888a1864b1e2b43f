-- `timer`. The kernel keeps the time; the store knows which timers the scene still wants.
--
-- Each has a serial number, so that an event already on its way when its timer was cancelled is
-- not taken for that of a newer timer with the same name.
local check = require "check"
local faults = require "faults"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"
local store = require "store"
local tables = require "tables"

local encode = msgpack.encode

-- Keeps a script from cancelling a Python system's timer.
local PREFIX = "timer:"
local SECONDS_MAX = 10000000

local timers = { api = {} }

local function start(seconds, name, repeats)
  run.need_tick("start a timer")
  if seconds == timers.api then faults.raise("write `timer.` with a dot, not a colon") end
  seconds = check.between(seconds, "a timer's seconds", 0, SECONDS_MAX)
  check.name(name, "a timer's name")
  local ticks = math.max(1, math.floor(seconds * host.game.ticks_per_second + 0.5))
  local root = store.root
  local serial = root.next_timer
  -- A script sees an event on the tick after the one that emits it.
  run.give(msgpack.struct("StartTimer", {
    name = encode(PREFIX .. name), ticks = encode(ticks - 1),
    every = encode(repeats and ticks or 0), data = encode({ serial = serial, repeats = repeats }),
  }))
  root.timers[serial], root.next_timer = name, serial + 1
end

-- Cancels the timers called `name`, or all of them for nil.
function timers.cancel(name)
  local running, cancelled = store.root.timers, {}
  for serial, its_name in tables.pairs(running) do
    if name == nil or its_name == name then
      if not cancelled[its_name] then
        run.give(msgpack.struct("CancelTimer", { name = encode(PREFIX .. its_name) }))
      end
      running[serial], cancelled[its_name] = nil, true
    end
  end
end

function timers.owns(event, data)
  return data.serial ~= nil and event:sub(1, #PREFIX) == PREFIX
end

-- The name of the timer whose event has `data`, or nil if it has been cancelled.
function timers.fire(data)
  local running = store.root.timers
  local name = running[data.serial]
  if not data.repeats then running[data.serial] = nil end
  return name
end

function timers.api.after(seconds, name) start(seconds, name, false) end
function timers.api.every(seconds, name) start(seconds, name, true) end

function timers.api.cancel(name)
  run.need_tick("cancel a timer")
  timers.cancel(check.name(name, "a timer's name"))
end

return timers
