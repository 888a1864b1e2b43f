-- `world`: entities, the states that Python declares, and events.
local check = require "check"
local declared = require "declared"
local entities = require "entities"
local fields = require "fields"
local handles = require "handles"
local host = require "host"
local msgpack = require "msgpack"
local prefabs = require "prefabs"
local run = require "run"
local tables = require "tables"

local struct, map, text = msgpack.struct, msgpack.map, msgpack.text

local world = { spawn_objects = prefabs.spawn_objects }
local states

function world.spawn(what, ...)
  if type(what) == "string" then return prefabs.spawn(what, ...) end
  return entities.spawn(what)
end

-- The descendants of `found` that a path such as "/arm/hand" names.
local function descend(found, path)
  for name in path:gmatch("/([^/]*)") do
    local parents = found
    found = {}
    for _, parent in ipairs(parents) do
      for _, child in ipairs(entities.where("Child", "parent", parent, 0)) do
        if entities.has(child, "Named") and child:field("Named", "name") == name then
          found[#found + 1] = child
        end
      end
    end
  end
  return found
end

function world.find_all(path)
  local name, rest = check.name(path, "an entity's name"):match("^([^/]*)(.*)")
  return descend(entities.where("Named", "name", name, run.floor or 0), rest)
end

function world.each(...)
  local found = {}
  for index, id in ipairs(entities.matching(...)) do found[index] = handles.of(id) end
  return found
end

function world.find(...)
  local name = ...
  if select("#", ...) == 1 and type(name) == "string" and not host.game.components[name] then
    return world.find_all(name)[1]
  end
  local id = entities.matching(...)[1]
  return id and handles.of(id)
end

function world.count(...)
  return #entities.matching(...)
end

local function read_state(name)
  run.need_world("read a state")
  check.known(host.game.states, name, "state")
  states = states or {}
  states[name] = states[name] or msgpack.ask("state", name)
  return states[name]
end

function world.state(name)
  return fields.copy(read_state(name).values)
end

function world.set_state(name, given)
  run.need_tick("change a state")
  local state = read_state(name)
  local packed = msgpack.entries(check.table(given, "the fields of " .. name))
  for _, field in ipairs(tables.sorted_keys(packed)) do
    local is_dict = check.known(state.is_dict, field, "field of " .. name)
    -- `{}` could be either, so it takes the shape of what it replaces.
    if is_dict and packed[field] == msgpack.list({}) then packed[field] = map({}) end
  end
  run.give(struct("SetState", { state = text(name), fields = map(packed) }))
  for field, bytes in next, packed do state.values[field] = msgpack.decode(bytes) end
end

function world.emit(name, data)
  run.need_tick("emit an event")
  check.name(name, "an event's name")
  local packed = data == nil and {} or msgpack.entries(check.table(data, "an event's data"))
  run.give(struct("Emit", { name = text(name), data = declared.event(name, data) or map(packed) }))
end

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
