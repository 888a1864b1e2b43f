-- `timer`. The kernel keeps the time; the store knows which timers each scene still wants.
--
-- Each has a serial number, so that an event already on its way when its timer was cancelled is
-- not taken for that of a newer timer with the same name, or for another scene's.
local check = require "check"
local faults = require "faults"
local host = require "host"
local kernel = require "kernel"
local msgpack = require "msgpack"
local run = require "run"
local stack = require "stack"
local store = require "store"
local tables = require "tables"
local visits = require "visits"

local encode = msgpack.encode

-- Keeps a script from cancelling a Python system's timer.
local PREFIX = "timer:"
local SECONDS_MAX = 10000000

local timers = { api = {} }

-- The nearest whole number, and at least one.
function timers.ticks(seconds, what)
  seconds = check.between(seconds, what, 0, SECONDS_MAX)
  return math.max(1, math.floor(seconds * host.game.ticks_per_second + 0.5))
end

local function start(seconds, name, data, repeats)
  run.need_tick("start a timer")
  if seconds == timers.api then faults.raise("write `timer.` with a dot, not a colon") end
  local ticks = timers.ticks(seconds, "a timer's seconds")
  check.name(name, "a timer's name")
  local root, kept = store.root, visits.current.kept
  local serial = root.next_timer
  if data ~= nil then
    kept.timer_data = kept.timer_data or {}
    kept.timer_data[serial] = data
  end
  -- A script sees an event on the tick after the one that emits it.
  run.give(msgpack.struct("StartTimer", {
    name = encode(PREFIX .. name), ticks = encode(ticks - 1),
    every = encode(repeats and ticks or 0), data = encode({ serial = serial, repeats = repeats }),
  }))
  kept.timers[serial], root.next_timer = name, serial + 1
end

function timers.keep_ticking(seconds)
  run.need_tick("keep ticking")
  run.give(msgpack.struct("StartTimer", {
    name = encode(host.game.keep_ticking), ticks = encode(timers.ticks(seconds or 0, "seconds")),
  }))
end

local function forget(kept, serial)
  kept.timers[serial] = nil
  if kept.timer_data then kept.timer_data[serial] = nil end
end

local function cancel_in_kernel(event)
  if stack.exists then return kernel.call("", "tw:cancel_scene_timer", { name = event }) end
  run.give(msgpack.struct("CancelTimer", { name = encode(event) }))
end

-- Cancels the scene's timers called `name`, or all of them for nil.
function timers.cancel(name)
  local kept, cancelled = visits.current.kept, {}
  local serials = {}
  for serial, its_name in next, tables.contents(kept.timers) do
    if name == nil or its_name == name then serials[#serials + 1] = serial end
  end
  table.sort(serials)
  for _, serial in ipairs(serials) do
    local its_name = kept.timers[serial]
    if not cancelled[its_name] then cancel_in_kernel(PREFIX .. its_name) end
    cancelled[its_name] = true
    forget(kept, serial)
  end
end

function timers.owns(event, data)
  return data.serial ~= nil and event:sub(1, #PREFIX) == PREFIX
end

---One of this scene's timers is due. It comes in turn with the events.
---@param name string
---@param data any
---@api Scene.on_timer(name, data)
function timers.fire(event)
  local kept = visits.current.kept
  local name, data = kept.timers[event.serial], kept.timer_data and kept.timer_data[event.serial]
  if not name then return end
  if not event.repeats then forget(kept, event.serial) end
  visits.call("on_timer", name, data)
end

---Calls `on_timer(name, data)` after the nearest whole number of ticks, at least one. The timer
---waits while its scene is frozen, and ends with it. Timers may share a name.
---@param seconds number
---@param name string
---@param data? any Kept in the world, as `state` is
---@api timer.after(seconds, name, data)
function timers.api.after(seconds, name, data) start(seconds, name, data, false) end

---As `timer.after`, again and again.
---@param seconds number
---@param name string
---@param data? any
---@api timer.every(seconds, name, data)
function timers.api.every(seconds, name, data) start(seconds, name, data, true) end

---Cancels all of this scene's timers of that name.
---@param name string
---@api timer.cancel(name)
function timers.api.cancel(name)
  run.need_tick("cancel a timer")
  timers.cancel(check.name(name, "a timer's name"))
end

return timers
