-- An entity's animation methods. Each does what its namesake in `tw.animation` does.
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local run = require "run"

local PLAY = { fade = 0.0, restart = false, speed = false, once = false, offset = 0.0 }
local OVERLAY = { fade = 0.0, speed = 1.0, once = true }
local TWEEN = { delay = 0.0, relative = false }
local SECONDS_MAX, SPEED_MAX, VALUE_MAX = 86400, 100, 1e15
local ANIMATED = { float = true, int = true, bool = true, color = true }
-- A field that shows a component to be the engine's, and not a game's of the same name.
local MARKS = { Animator = "fade_ticks_left", Tween = "relative" }

local entity = handles.methods

local function built_in(component)
  local declared = host.game.components[component]
  return declared and declared[MARKS[component]] and declared
end

local function need(component)
  return built_in(component)
    or faults.raise("the game has its own %s, so it lacks the built-in one. Rename it.", component)
end

local function has(self, component)
  return built_in(component) and entity.has(self, component)
end

local function seconds(value, what) return check.between(value, what, 0, SECONDS_MAX) end
local function speed(value) return check.between(value, "speed", -SPEED_MAX, SPEED_MAX) end

local function clip(name)
  if name ~= "" then check.known(need("Animator").clip.choices, name, "clip") end
  return name
end

-- A number stands for the fade.
local function options_of(given, defaults, what)
  return check.options(math.type(given) and { fade = given } or given, defaults, what)
end

function entity:set_animation(name, given, more)
  run.need_tick("play a clip")
  local options = options_of(given, PLAY, "option of set_animation")
  if more ~= nil then faults.raise("give the fade among the options: {fade = 0.2, speed = 2}") end
  local starting = {
    clip = clip(name), fade = seconds(options.fade, "fade"), once = options.once,
    offset = seconds(options.offset, "offset"), speed = speed(options.speed or 1.0),
    restart = options.restart or nil,
  }
  if not has(self, "Animator") then return entity.add(self, "Animator", starting) end
  local now = entity.get(self, "Animator")
  if options.restart or now.clip ~= name then
    entity.set(self, "Animator", starting)
  elseif options.speed and now.speed ~= options.speed then
    entity.set(self, "Animator", { speed = options.speed })
  end
end

function entity:overlay_animation(name, given)
  run.need_tick("play a clip")
  local options = options_of(given, OVERLAY, "option of overlay_animation")
  entity.has(self, "Pos") -- which refuses a stale handle
  return entities.spawn({ Animator = {
    target = self, clip = clip(name), once = options.once,
    fade = seconds(options.fade, "fade"), speed = speed(options.speed),
  } })
end

local function finish(self, changes)
  run.need_tick("end an animation")
  if not entity.alive(self) then return end
  if has(self, "Animator") then entity.set(self, "Animator", changes) end
  if has(self, "Tween") then entity.destroy(self) end
end

function entity:stop_animation()
  finish(self, { clip = "", restart = true, fade = 0.0, posed = "", pose = "" })
end

function entity:revert_animation(fade)
  finish(self, { clip = "", fade = seconds(fade or 0.0, "fade") })
end

function entity:animation_finished()
  if not entity.alive(self) then return true end
  if not has(self, "Animator") then return false end
  local now = entity.get(self, "Animator")
  return now.clip == "" or (now.finished and now.clip == now.asked and not now.restart)
end

-- Whether the path is a whole colour. The system judges its element and its channel.
local function is_color(path)
  local component, name, rest = check.text(path, "the field"):match("^([%w_]+)%.([%w_]+)(.*)$")
  if not component then check.refuse(path, "the field", "written as in \"Pos.x\"") end
  local field = check.known(fields.declared(component), name, "field of " .. component)
  if not ANIMATED[field.kind] then check.refuse(path, "the field", "a number or a colour") end
  return field.kind == "color" and not rest:find(".", 1, true)
end

local function easing(name)
  check.known(need("Tween").ease.choices, name, "easing")
  return name
end

function entity:tween(path, to, duration, ease, given)
  run.need_tick("start a tween")
  local options = check.options(given, TWEEN, "option of tween")
  entity.has(self, "Pos") -- which refuses a stale handle
  if not is_color(path) then
    to = check.between(to, "the value", -VALUE_MAX, VALUE_MAX)
  elseif options.relative then
    faults.raise("a whole colour cannot be relative. Use a channel, as in '%s.a'.", path)
  else
    to = check.color(to, "the value")
  end
  return entities.spawn({ Tween = {
    target = self, field = path, to = to, seconds = seconds(duration, "seconds"),
    ease = easing(ease or "linear"), delay = seconds(options.delay, "delay"),
    relative = options.relative,
  } })
end

return {
  ease = function(name, share)
    return msgpack.ask("ease", easing(name), check.number(share, "the share"))
  end,
}
