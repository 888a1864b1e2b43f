-- `scene`: changing scenes, and asking about them.
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local files = require "files"
local handles = require "handles"
local host = require "host"
local kernel = require "kernel"
local run = require "run"
local scenes = require "scenes"
local stack = require "stack"
local store = require "store"
local visits = require "visits"

local scene = {}

---How a change of scene looks, and what it passes on. Give one of `fade`, `wipe` and `effect`.
---@class SceneChange
---@field args? table For the new scene's `init` and `load`, or after a pop for `uncover`
---@field fade? number Seconds, out and in together
---@field wipe? number Seconds
---@field effect? string The name of a `@game.transition` function
---@field seconds? number Of `effect`
---@field color? Color
---@field direction? "right"|"left"|"down"|"up"
---@field clear? boolean For `transition`: end every scene
---@field freeze? boolean For `push`: overrules the scene's own
---@field opaque? boolean For `push`: overrules the scene's own
---@field to? SceneName For `pop`: end all that are on this one

local function change(how, first, ...)
  if type(first) == "table" and first.pop == scene.pop then faults.raise("write `scene.` with a dot, not a colon") end
  run.need_tick("change scene")
  local order, fields = stack.order_for(how, first, ...)
  local leaves_level_0 = how == "transition" and visits.current.level == 0
  fields.clear = leaves_level_0 or fields.clear
  local is_asked = stack.ask(order, fields)
  if is_asked and leaves_level_0 then store.root.leaving = true end
  return is_asked
end

---Ends this scene and those on it as the tick ends, and begins another in its place. False if
---that will not happen, as when a transition is already on its way out.
---@param name SceneName
---@param options? SceneChange
---@return boolean
---@api scene.transition(name, options)
function scene.transition(name, options)
  if stack.exists then return change("transition", name, options) end
  run.need_tick("change scene")
  check.known(files.scenes, name, "scene")
  scenes.destination = name
end

---Begins a scene on top of the others, which freezes them. False if it is on the stack already.
---@param name SceneName
---@param options? SceneChange
---@return boolean
---@api scene.push(name, options)
function scene.push(name, options) return change("push", name, options) end

---Ends this scene and those on it.
---@param options? SceneChange
---@return boolean
---@api scene.pop(options)
function scene.pop(options) return change("pop", options) end

---The names of the scenes on the stack, from the bottom.
---@return SceneName[]
---@api scene.stack()
function scene.stack()
  run.need_world("ask about scenes")
  local names = { store.root.scene }
  for level = 1, stack.top do names[#names + 1] = stack.entries[level + 1].name end
  return names
end

---The name of the scene on top.
---@return SceneName
---@api scene.current()
function scene.current() return table.remove(scene.stack()) end

local function level_of(name)
  for level = 1, stack.top do
    if stack.entries[level + 1].name == name then return level end
  end
  return name == store.root.scene and 0 or nil
end

---Whether that scene is on the stack, and not frozen.
---@param name SceneName
---@return boolean
---@api scene.is_running(name)
function scene.is_running(name)
  run.need_world("ask about scenes")
  return (level_of(check.name(name, "a scene's name")) or -1) >= stack.running
end

---Whether a transition is showing.
---@return boolean
---@api scene.in_transition()
function scene.in_transition()
  run.need_world("ask about scenes")
  return stack.transition ~= nil
end

---A copy of those that this scene was given.
---@return table
---@api scene.arguments()
function scene.arguments()
  run.need_world("ask about scenes")
  return stack.copy(visits.current.entry.args or {})
end

---Seconds of play, less those that this scene has spent frozen. Use it for cooldowns.
---@return number
---@api scene.time()
function scene.time()
  run.need_world("ask about scenes")
  local entry = visits.current.entry
  return ((entry.frozen_at or run.tick) - (entry.lost_ticks or 0)) / host.game.ticks_per_second
end

local function hand_over(entity, name)
  run.need_tick("hand an entity over")
  if not handles.ids[entity] then check.refuse(entity, "what to hand over", "an entity") end
  entities.need_alive(entity)
  kernel.call("", "tw:give_to_scene", { entity = entity, scene = name })
  return entity
end

---Makes the entity and its children the game's, so that they outlast every scene.
---@param entity Entity
---@return Entity
---@api scene.keep(entity)
function scene.keep(entity) return hand_over(entity, nil) end

---Hands the entity and its children to a scene on the stack.
---@param entity Entity
---@param name SceneName
---@return Entity
---@api scene.give(entity, name)
function scene.give(entity, name)
  run.need_tick("hand an entity over")
  local level = level_of(check.name(name, "a scene's name"))
  if not level then faults.raise("the scene '%s' is not on the stack, so it can own nothing", name) end
  return hand_over(entity, level > 0 and name or nil)
end

return { globals = { scene = scene } }
