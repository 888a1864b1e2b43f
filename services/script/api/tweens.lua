-- Tweens. A script needs the handle at once, so it spawns the components that `tw.animation` would.
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local kernel = require "kernel"
local run = require "run"

local TWEEN = {
  delay = 0.0, relative = false, start = false, after = false, repeats = false, yoyo = false,
  event = "", destroy = false,
}
local SECONDS_MAX, VALUE_MAX = 86400, 1e15

-- By path, whether it is a whole colour. That follows from the game's components alone.
local colors = {}

local function value_for(path, value, what, is_relative)
  if colors[path] == nil then
    colors[path] = kernel.inquire("animation.is_color", { field = path })
  end
  if not colors[path] then return check.between(value, what, -VALUE_MAX, VALUE_MAX) end
  if is_relative then
    faults.raise("a whole colour cannot be relative. Use a channel, as in '%s.a'.", path)
  end
  return check.color(value, what)
end

local function is_pair(value)
  local data = type(value) == "table" and not handles.ids[value] and check.table(value)
  return data and (data.x ~= nil or data[2] ~= nil and data[3] == nil)
end

-- A list of {path, to, start}.
local function axes(path, to, start)
  local is_field = check.text(path, "the field"):find(".", 1, true)
  if not is_pair(to) then
    if is_field then return { { path, to, start } } end
    faults.raise("tween %s to a pair {x, y}, or name a field, as in \"Pos.x\"", path)
  end
  to, start = built_in.point(to, "the value"), start and built_in.point(start, "start") or {}
  local prefix = path .. (is_field and "_" or ".")
  return { { prefix .. "x", to[1], start[1] }, { prefix .. "y", to[2], start[2] } }
end

-- One that is over already is not waited for.
local function awaited(after)
  if not (after and built_in.entity(after, "`after`"):alive()) then return false end
  return after:has("Tween") and after or check.refuse(after, "`after`", "what tween returned")
end

local function plan_of(options)
  local passes = options.repeats or options.yoyo and 2 or 1
  if passes == 0 and (options.event ~= "" or options.destroy) then
    faults.raise("a tween with repeats = 0 never ends, so it has no event and destroys nothing")
  end
  return {
    after = awaited(options.after), has_start = options.start and true or false, repeats = passes,
    yoyo = options.yoyo, event = options.event, destroy = options.destroy,
  }
end

local function is_plain(options)
  return not (options.after or options.start or options.yoyo or options.destroy)
    and (options.repeats or 1) == 1 and options.event == ""
end

---"linear", "step", or "in_", "out_" or "in_out_" followed by quad, cubic, quart, quint, sine,
---expo, circ, back, elastic or bounce.
---@alias Easing string

---When a tween begins, how often it plays, and what follows its end.
---@class TweenOptions
---@field delay? number
---@field relative? boolean `to` is added to where it starts
---@field start? number|number[]|Color Where it sets out from
---@field after? Entity A tween to wait for
---@field repeats? integer How many passes it plays, or 0 for no end
---@field yoyo? boolean Every second pass runs backwards
---@field event? string Emitted at its end, with `entity`
---@field destroy? boolean Its target is destroyed at its end

---Takes a field such as "Pos.x" to a value, replacing any tween of it, and returns the tween.
---"Pos", "Child" and "Style.stretch" take a pair.
---@param field string
---@param to number|number[]|Color
---@param seconds number
---@param ease? Easing
---@param options? TweenOptions
---@return Entity
---@api Entity:tween(field, to, seconds, ease, options)
function handles.methods:tween(field, to, seconds, ease, given)
  run.need_tick("start a tween")
  local options, tweens = check.options(given, TWEEN, "option of tween"), {}
  check.known(built_in.need("Tween").ease.choices, ease or "linear", "easing")
  for index, axis in ipairs(axes(field, to, options.start)) do
    tweens[index] = {
      target = built_in.living(self, "the entity"), field = axis[1], ease = ease or "linear",
      to = value_for(axis[1], axis[2], "the value", options.relative),
      start = axis[3] and value_for(axis[1], axis[3], "start") or nil,
      seconds = check.between(seconds, "seconds", 0, SECONDS_MAX),
      delay = check.between(options.delay, "delay", 0, SECONDS_MAX), relative = options.relative,
    }
  end
  local plan = (tweens[2] or not is_plain(options)) and plan_of(options) or nil
  local first = entities.spawn({ Tween = tweens[1], TweenPlan = plan })
  if tweens[2] then
    plan = plan_of(options)
    plan.beside, plan.event, plan.destroy = first, nil, nil
    entities.spawn({ Tween = tweens[2], TweenPlan = plan })
  end
  return first
end

return {}
