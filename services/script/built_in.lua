-- What the bindings of the engine's own components share.
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local handles = require "handles"
local host = require "host"
local run = require "run"
local tables = require "tables"

local built_in = {}

-- A game may take the name of a built-in component for one of its own.
function built_in.exists(component)
  return host.game.built_in[component] ~= nil
end

-- The component's declared fields.
function built_in.need(component)
  if not built_in.exists(component) then
    faults.raise("the game has its own %s, so it lacks the built-in one. Rename it.", component)
  end
  return host.game.components[component]
end

function built_in.has(entity, component)
  return built_in.exists(component) and entity:has(component)
end

function built_in.has_physics()
  local collider = host.game.components.Collider
  return collider ~= nil and collider.one_way ~= nil and host.game.components.MapPart ~= nil
end

function built_in.need_physics()
  if not built_in.has_physics() then
    faults.raise("this game has no physics. Add [physics] to game.toml.")
  end
end

function built_in.entity(value, what)
  if not handles.ids[value] then check.refuse(value, what, "an entity") end
  return value
end

-- The same, refusing one that is gone.
function built_in.living(value, what)
  built_in.entity(value, what):has("Pos")
  return value
end

-- Those with all these components, in the scenes from the level `floor` up.
function built_in.each(floor, ...)
  local found, own = {}, run.floor
  run.floor = floor
  local ids = entities.matching(...)
  run.floor = own
  for index, id in ipairs(ids) do found[index] = handles.of(id) end
  return found
end

-- A plain copy of a script's table of options, which may be absent.
function built_in.copy(given, what)
  local copy = {}
  for key, value in next, given == nil and copy or check.table(given, what) do copy[key] = value end
  return copy
end

-- `{1, 2}` or `{x = 1, y = 2}`, as the first.
function built_in.point(given, what)
  local data = check.table(given, what)
  local x, y = data.x or data[1], data.y or data[2]
  return { check.number(x, "the x of " .. what), check.number(y, "the y of " .. what) }
end

function built_in.list(given, what)
  local data = check.table(given, what)
  local length = tables.border(data)
  if #tables.sorted_keys(data) ~= length then check.refuse(given, what, "a list with no holes") end
  return table.move(data, 1, length, 1, {})
end

-- An asset's name, which may have been given with its folder.
function built_in.asset(known, folder, name, what)
  if type(name) == "string" and not known[name] then name = name:gsub("^" .. folder .. "/", "") end
  check.known(known, name, what)
  return name
end

return built_in
