-- `animation`, and an entity's methods for clips. Each acts as its namesake in `tw.animation`.
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local msgpack = require "msgpack"
local run = require "run"

local PLAY = { fade = 0.0, restart = false, speed = false, once = false, offset = 0.0 }
local OVERLAY = { fade = 0.0, speed = 1.0, once = true }
local SECONDS_MAX, SPEED_MAX = 86400, 100

local animation, entity = {}, handles.methods
local need, has = built_in.need, built_in.has

local function seconds(value, what) return check.between(value, what, 0, SECONDS_MAX) end
local function speed(value) return check.between(value, "speed", -SPEED_MAX, SPEED_MAX) end

local function clip(name)
  if name ~= "" then check.known(need("Animator").clip.choices, name, "clip") end
  return name
end

local function is_plain(fade)
  return fade == nil or math.type(fade) and fade >= 0 and fade <= SECONDS_MAX
end

-- Games ask for the clip that they want on every tick, and mostly have it.
local function is_on(self, name)
  return has(self, "Animator") and entities.field(self, "Animator", "clip") == name
end

-- A number stands for the fade.
local function options_of(given, defaults, what)
  return check.options(math.type(given) and { fade = given } or given, defaults, what)
end

---Switches to a clip, blending its tracks in over `blend` seconds. Call it on every tick if you
---like: if that clip is on, only `speed` counts.
---@param clip ClipName
---@param blend? number|{fade?: number, restart?: boolean, speed?: number, once?: boolean, offset?: number}
---@api Entity:set_animation(clip, blend)
function entity:set_animation(name, given, more)
  run.need_tick("play a clip")
  if more == nil and is_plain(given) and is_on(self, name) then return end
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

---Plays a clip on top of the entity's own, and returns the overlay.
---@param clip ClipName
---@param blend? number|{fade?: number, speed?: number, once?: boolean}
---@return Entity
---@api Entity:overlay_animation(clip, blend)
function entity:overlay_animation(name, given)
  run.need_tick("play a clip")
  local options = options_of(given, OVERLAY, "option of overlay_animation")
  return entities.spawn({ Animator = {
    target = built_in.living(self, "the entity"), clip = clip(name), once = options.once,
    fade = seconds(options.fade, "fade"), speed = speed(options.speed),
  } })
end

local function finish(self, changes)
  run.need_tick("end an animation")
  if not entity.alive(self) then return end
  if has(self, "Animator") then entity.set(self, "Animator", changes) end
  if has(self, "Tween") then entity.destroy(self) end
end

---Ends its clip, or this overlay or tween, and leaves every field as it is.
---@api Entity:stop_animation()
function entity:stop_animation()
  finish(self, { clip = "", restart = true, fade = 0.0, posed = "", pose = "" })
end

---Ends its clip, or this overlay, and brings the tracks' fields back to rest.
---@param fade? number
---@api Entity:revert_animation(fade)
function entity:revert_animation(fade)
  finish(self, { clip = "", fade = seconds(fade or 0.0, "fade") })
end

---Whether its clip, or this overlay or tween, has ended or was stopped.
---@return boolean
---@api Entity:animation_finished()
function entity:animation_finished()
  if not entity.alive(self) then return true end
  if not has(self, "Animator") then return false end
  local now = entity.get(self, "Animator")
  return now.clip == "" or (now.finished and now.clip == now.asked and not now.restart)
end

---An easing's value at a share of the way, from 0 to 1.
---@param name Easing
---@param share number
---@return number
---@api animation.ease(name, share)
function animation.ease(name, share)
  check.known(need("Tween").ease.choices, name, "easing")
  return msgpack.ask("ease", name, check.number(share, "the share"))
end

---A clip, with the settings that a file under `animations/` gives one. Times are in seconds.
---@class Clip
---@field name string A tag's full name, such as "hero#run", adds to that tag
---@field frames? ImageName[]
---@field rate? number Frames a second
---@field durations? number[]
---@field mode? "loop"|"once"|"ping_pong"
---@field repeats? integer
---@field seconds? number
---@field tracks? table<string, table> For each field such as "Pos.y", a list of `{seconds, value, easing}`, or a table with `keys`, `ease` and `relative`
---@field events? {name: string, frame?: integer, time?: number}[] Frames count from 0

local function caller()
  for level = 2, math.huge do
    local info = debug.getinfo(level, "Sl")
    if faults.file_of(info) then return faults.file_of(info) .. ":" .. info.currentline end
    if not debug.getinfo(level + 1, "l") then return faults.file end
  end
end

---Declares a clip, at a file's top level. It is checked as the game loads.
---@param clip Clip
---@api animation.define(clip)
function animation.define(given)
  if run.phase ~= "load" then
    faults.raise("call animation.define at a file's top level: clips are fixed as the game loads")
  end
  local settings = built_in.copy(check.table(given, "the clip"))
  local name = check.name(settings.name, "the clip's `name`")
  -- The game's loader runs these files first, with no clips, and it is the one that listens.
  if need("Animator").clip.choices[name] then return end
  settings.name = nil
  -- An empty table would cross as a list.
  if not next(check.table(settings.tracks or {}, "`tracks`")) then settings.tracks = nil end
  local defined = { name = name, settings = settings, place = caller() }
  local answer = msgpack.ask("inquire", "animation.define", defined)
  if answer.problem then faults.raise("%s", answer.problem) end
end

return { globals = { animation = animation } }
