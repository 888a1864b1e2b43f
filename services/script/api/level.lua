-- `level`: changing levels, and asking about them.
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local kernel = require "kernel"
local run = require "run"
local tables = require "tables"

local level = {}

---The level's entities have come, and the last one's have gone.
---@param name string
---@api Scene.on_level_entered(name)

---A level could not be entered, and the active one goes on.
---@param name string
---@param reason "missing"|"invalid"|"refused"|"full"
---@api Scene.on_level_failed(name, reason)

---A level that was on its way will not come.
---@param name string
---@param reason "cancelled"|"superseded"|"scene_ended"
---@api Scene.on_level_cancelled(name, reason)
local CALLBACKS = {
  ["tw:level_entered"] = "on_level_entered", ["tw:level_failed"] = "on_level_failed",
  ["tw:level_cancelled"] = "on_level_cancelled",
}

local UNSET = {}
local DELAYED, LOADING = { delay = UNSET }, { delay = UNSET, args = UNSET }

local function need_dot(first)
  if type(first) == "table" and first.load == level.load then faults.raise("write `level.` with a dot, not a colon") end
end

local function ask(how, name, given)
  run.need_tick("change level")
  need_dot(given)
  check.options(given, name and LOADING or DELAYED, "option of level." .. how)
  local options = given and tables.contents(given) or {}
  local delay = options.delay ~= nil and check.number(options.delay, "`delay`") or 0
  local args = options.args ~= nil and check.table(options.args, "`args`") or nil
  kernel.inquire("levels.vet", { name = name, delay = delay })
  kernel.call("change level", "tw:" .. how .. "_level", {
    name = name, delay = delay, args = args and next(args) and options.args or nil,
  })
end

---Has that level take the active one's place as this tick ends, or `delay` seconds later.
---@param name string
---@param options? {delay?: number, args?: table}
---@api level.load(name, options)
function level.load(name, options)
  need_dot(name)
  ask("load", check.text(name, "a level's name"), options)
end

---The active level's name, as the last tick left it.
---@return string?
---@api level.current()
function level.current() return kernel.inquire("levels.state", {}).current end

---Enters the active level afresh, with the arguments that it had.
---@param options? {delay?: number}
---@api level.reload(options)
function level.reload(options)
  if not level.current() then faults.raise("no level is active, so there is none to reload") end
  ask("reload", nil, options)
end

---Ends the active level, and begins no other.
---@param options? {delay?: number}
---@api level.unload(options)
function level.unload(options) ask("unload", nil, options) end

---Gives up the level that is on its way, if there is one.
---@api level.cancel()
function level.cancel()
  run.need_tick("cancel a level")
  kernel.inquire("levels.vet", {})
  kernel.call("cancel a level", "tw:cancel_level", {})
end

---The name of the level that is on its way, as the last tick left it.
---@return string?
---@api level.pending()
function level.pending() return kernel.inquire("levels.state", {}).pending end

---A copy of those that the active level was given.
---@return table
---@api level.arguments()
function level.arguments() return kernel.inquire("levels.state", {}).args end

---The game's own levels, sorted.
---@return string[]
---@api level.names()
function level.names() return kernel.inquire("levels.names", {}) end

---The entity with that id in the active level's file, or nil if there is none or it has gone.
---@param id string
---@return Entity?
---@api level.entity(id)
function level.entity(id)
  need_dot(id)
  return kernel.inquire("levels.entity", { id = check.text(id, "an entity's id") })
end

---What the active level's file says: all its records, or those that have `component`.
---@param component? string
---@return {id: string, name: string, components: table<string, table>}[]
---@api level.records(component)
function level.records(component)
  need_dot(component)
  return kernel.inquire("levels.records", { component = component and check.text(component, "a component's name") })
end

---Has the entity and its children outlast this level and every later one.
---@param entity Entity
---@return Entity
---@api level.keep(entity)
function level.keep(entity)
  run.need_tick("keep an entity")
  if not handles.ids[entity] then check.refuse(entity, "what to keep", "an entity") end
  entities.need_alive(entity)
  kernel.inquire("levels.vet", {})
  kernel.call("keep an entity", "tw:keep_from_level", { entity = entity })
  return entity
end

local function deliver(call, name, data)
  if not CALLBACKS[name] then return false end
  call(CALLBACKS[name], data.name, data.reason)
  return false  -- so `on_event` has it too
end

return {
  globals = { level = level }, deliver = deliver,
  callbacks = { "on_level_entered", "on_level_failed", "on_level_cancelled" },
}
