-- The kernel's scene stack as the last tick left it, and the changes that this tick asks of it.
local check = require "check"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local kernel = require "kernel"
local msgpack = require "msgpack"
local run = require "run"
local tables = require "tables"

-- `entries[level + 1]` is a level's. `running` and `shown` are the lowest that run and are drawn.
-- `exists` is false only while ticks are made again that were recorded with no Lua on the stack.
local stack = {
  entries = { { name = "" } }, changes = {}, running = 0, shown = 0, top = 0,
  exists = host.game.stacks_lua,
}

-- This tick's orders for a change, and the level that its other orders now belong to.
local asked, acting = {}, nil

-- A deep copy of data that came from the kernel.
function stack.copy(data)
  if type(data) ~= "table" or handles.ids[data] then return data end
  local copy = {}
  for key, value in next, data do copy[key] = stack.copy(value) end
  return copy
end

function stack.follow(state)
  stack.entries, stack.changes, stack.transition = state.entries, state.changes, state.transition
  stack.running, stack.shown, stack.top = 0, 0, #state.entries - 1
  for index, entry in ipairs(state.entries) do
    if entry.freezes then stack.running = index - 1 end
    if entry.opaque then stack.shown = index - 1 end
  end
end

function stack.begin_tick()
  acting = stack.top
  if asked[1] then asked = {} end
end

-- Makes what is spawned or started from here on that level's.
function stack.act_as(level)
  if level == acting or not stack.exists then return end
  acting = level
  kernel.call("", "tw:act_as_scene", { scene = level > 0 and stack.entries[level + 1].name or nil })
end

-- The lowest level that freezes and thaws together with this one.
function stack.floor_of(level)
  while level > 0 and not stack.entries[level + 1].freezes do level = level - 1 end
  return level
end

local UNSET = {}

local function options_of(names)
  local defaults = {}
  for name in (names .. " args fade wipe effect seconds color direction"):gmatch("%S+") do
    defaults[name] = UNSET
  end
  return defaults
end

local SWITCH = { order = "tw:switch_scene", options = options_of("clear") }
local KINDS = {
  transition = SWITCH, switch = SWITCH,
  push = { order = "tw:push_scene", options = options_of("freeze opaque") },
  pop = { order = "tw:pop_scene", options = options_of("to") },
}

local function transition_of(options)
  local name = options.effect or options.fade and "fade" or options.wipe and "wipe"
  if not name then
    if options.seconds or options.color or options.direction then
      faults.raise("a transition needs one of `fade`, `wipe` and `effect`")
    end
    return nil
  end
  local seconds = options.fade or options.wipe or options.seconds
  return {
    name = check.name(name, "a transition's effect"), direction = options.direction,
    seconds = seconds ~= true and seconds and check.number(seconds, "a transition's seconds") or nil,
    color = options.color and check.color(options.color, "a transition's color"),
  }
end

-- The name and the fields of the order that `scene[how](...)` gives.
function stack.order_for(how, name, given)
  local kind, options = KINDS[how], {}
  if how == "pop" then name, given = nil, name else check.name(name, "a scene's name") end
  check.options(given, kind.options, "option of scene." .. how)
  if given then options = tables.contents(given) end
  local args = options.args ~= nil and check.table(options.args, "`args`") or nil
  return kind.order, {
    scene = name, to = options.to, args = args and next(args) and options.args or nil,
    clear = options.clear, freeze = options.freeze, opaque = options.opaque,
    transition = transition_of(options),
  }
end

-- Gives that order, unless the kernel would refuse it. A mistake in it raises.
function stack.ask(name, fields)
  run.need_tick("change scene")
  local tried = table.move(asked, 1, #asked, 1, {})
  -- As they are now, since the script may yet change its `args`.
  local sent = next(fields) and msgpack.decode(msgpack.encode(fields)) or nil
  tried[#tried + 1] = { name = name, fields = sent, level = acting }
  if kernel.inquire("scenes.foresee", { asked = tried }).refused ~= "" then return false end
  asked = tried
  kernel.call("change scene", name, fields)
  return true
end

function stack.may_change()
  return asked[1] or stack.changes[1]
end

-- The numbers of the visits that end with this tick, from the top.
function stack.ending()
  return kernel.inquire("scenes.foresee", { asked = asked }).ending
end

return stack
