-- `world`: entities, the states that Python declares, and events.
local check = require "check"
local columns = require "columns"
local declared = require "declared"
local entities = require "entities"
local fields = require "fields"
local host = require "host"
local listing = require "listing"
local msgpack = require "msgpack"
local prefabs = require "prefabs"
local run = require "run"
local spawning = require "spawning"
local tables = require "tables"
local timers = require "timers"

local struct, text = msgpack.struct, msgpack.text

-- `table.unpack` is the fastest copy, but goes through the stack.
local UNPACK_MAX = 16384

local world = {}
local states
-- The names that `find` has missed. They decide only what is printed.
local asked_names, asked_count, ASKED_MAX = {}, 0, 256

---What to change in one spawn of a prefab. A component's name may be a key too, with some of its
---fields for the root: `Bat = {speed = 120}`.
---@class SpawnOptions
---@field name? string What `world:find` knows it by
---@field parent? Entity x, y and the angle are then measured from this
---@field angle? number
---@field fields? table<string, any> Single values: `"Sprite.color"`, or `"arm/hand/Sprite.color"`
---@field [string] any

---Creates an entity from a prefab, or from a table of components. It can be used at once, and so
---can a prefab's children.
---@param prefab PrefabName
---@param x? number
---@param y? number
---@param options? SpawnOptions
---@return Entity
---@overload fun(components: Components): Entity
---@api world:spawn(prefab, x, y, options)
function world.spawn(what, ...)
  if type(what) == "string" then return prefabs.spawn(what, ...) end
  return entities.spawn(what)
end

---Creates many entities with one order. A field has one value for all, or a list with one for each.
---@param count integer
---@param components table<ComponentName, table>
---@return Entity[]
---@api world:spawn_many(count, components)
world.spawn_many = spawning.many

---Spawns a prefab for each object of a map that has a class, and returns the roots.
---@param map MapName
---@param options? {level?: string, at?: number[], layers?: string[], classes?: table<string, string|false>, strict?: boolean}
---@return Entity[]
---@api world:spawn_objects(map, options)
world.spawn_objects = prefabs.spawn_objects

---Destroys a list of entities with one order. If one is stale, none is destroyed.
---@param entities Entity[]|Entity
---@api world:destroy(entities)
world.destroy = entities.destroy_all

---For the entities that `world:each` would give: a table of arrays for each component, then how
---many rows they have, then each row's entity. `pos.x[i]` can be read and assigned to in this tick.
---@param ... ComponentName
---@return any ...
---@api world:columns(...)
world.columns = columns.take

-- The descendants of `found` that a path such as "/arm/hand" names.
local function descend(found, path)
  for name in path:gmatch("/([^/]*)") do
    local parents = found
    found = {}
    for _, parent in ipairs(parents) do
      for _, child in ipairs(entities.where("Child", "parent", parent, 0)) do
        if entities.has(child, "Named") and entities.field(child, "Named", "name") == name then
          found[#found + 1] = child
        end
      end
    end
  end
  return found
end

---The entities of this name, or the descendants on a path such as "ship/gun".
---@param path string
---@return Entity[]
---@api world:find_all(path)
function world.find_all(path)
  local name, rest = check.name(path, "an entity's name"):match("^([^/]*)(.*)")
  return descend(entities.where("Named", "name", name, run.floor or 0), rest)
end

---A list of the entities that have all these components.
---@param ... ComponentName
---@return Entity[]
---@api world:each(...)
function world.each(...)
  local all = listing.all(listing.query(...))
  return #all <= UNPACK_MAX and { table.unpack(all) } or table.move(all, 1, #all, 1, {})
end

-- It cannot be an error: an entity of that name may be gone, or yet to come.
local function warn_of_slip(name)
  if asked_names[name] or asked_count >= ASKED_MAX then return end
  asked_names[name], asked_count = true, asked_count + 1
  local remedy = name:find("^%a[%a_]*$")
    and msgpack.ask("suggest", name, tables.sorted_keys(host.game.components))
  local meant = remedy and remedy:match("^Did you mean '(.*)'")
  if meant and math.abs(#meant - #name) <= 1 and meant:sub(1, 1) == name:sub(1, 1) then
    host.print(("%s: world:find found no entity named '%s', and there is no such component. %s")
      :format(run.place(), name, remedy))
  end
end

---The first entity that has all these components, or nil. A single word that is no component's
---is an entity's name, or a path such as "ship/gun".
---@param ... ComponentName|string
---@return Entity?
---@api world:find(...)
function world.find(...)
  local name = ...
  if select("#", ...) == 1 and type(name) == "string" and not host.game.components[name] then
    local found = world.find_all(name)[1]
    if not found then warn_of_slip(name) end
    return found
  end
  return listing.first(listing.query(...))
end

---How many entities have all these components.
---@param ... ComponentName
---@return integer
---@api world:count(...)
function world.count(...)
  return listing.count(listing.query(...))
end

local function read_state(name)
  run.need_world("read a state")
  check.known(host.game.states, name, "state")
  states = states or {}
  states[name] = states[name] or msgpack.ask("state", name)
  return states[name]
end

---A copy of a state's fields.
---@param name StateName
---@return Fields
---@api world:state(name)
function world.state(name)
  return fields.copy(read_state(name))
end

---Changes some of a state's fields.
---@param name StateName
---@param fields Fields
---@api world:set_state(name, fields)
function world.set_state(name, given)
  run.need_tick("change a state")
  local values = read_state(name)
  local change = declared.ask("state_change", name, check.table(given, "the fields of " .. name))
  run.give(struct("SetState", { state = text(name), fields = change.packed }))
  for field in next, check.table(given) do values[field] = change.held[field] end
end

---Emits an event. `data` has string keys, and may hold lists, such tables and entities.
---@param name EventName|string
---@param data? table
---@api world:emit(name, data)
function world.emit(name, data)
  run.need_tick("emit an event")
  check.name(name, "an event's name")
  local packed = msgpack.record(data == nil and {} or check.table(data, "an event's data"))
  run.give(struct("Emit", { name = text(name), data = declared.event(name, data) or packed }))
end

---Keeps a turn-based game from waiting for so many seconds, or for one more tick.
---@param seconds? number
---@api world:keep_ticking(seconds)
function world.keep_ticking(seconds) timers.keep_ticking(seconds) end

---The tick being made, or in `render` the last one made.
---@return integer
---@api world:tick()
function world.tick()
  run.need_world("read the tick")
  return run.tick
end

local function reset()
  states = nil
  entities.reset()
end

return { api = check.methods("world", world), emit = world.emit, descend = descend,
  spawn_objects = world.spawn_objects, reset = reset }
