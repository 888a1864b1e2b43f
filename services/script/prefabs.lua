-- Prefabs. The kernel lays one out, and it is spawned from here with lent ids.
local check = require "check"
local entities = require "entities"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local host = require "host"
local kernel = require "kernel"
local msgpack = require "msgpack"
local run = require "run"
local spawning = require "spawning"
local tables = require "tables"

local prefabs = {}

local entity = handles.methods
-- What decides where an entity and its children lie.
local PLACING = { "Body", "Box", "Character", "Child", "Collider", "Emitter", "Pos", "Sprite" }
local PLACES = { Joint = true }
for _, name in ipairs(PLACING) do PLACES[name] = true end
local OPTIONS = { angle = true, fields = true, name = true, parent = true }
local OBJECT_OPTIONS = { at = true, classes = true, layers = true, level = true, strict = true }
local LINE_MAX = 1025

-- Layouts follow from the content alone. Those with no changes are kept, and others while cheap.
local plain, changed = {}, setmetatable({}, { __mode = "v" })

-- A component's values, made fit for a question to the kernel.
local function sendable(component, values)
  local declared = fields.declared(component)
  for name, value in next, values do
    if declared[name].kind == "bytes" then values[name] = msgpack.binary(value) end
  end
  return values
end

-- An entity and its ancestors as the script sees them, for a rehearsal in the kernel.
function prefabs.cast(handle)
  local cast = {}
  for _ = 1, LINE_MAX do
    local components = {}
    for _, name in ipairs(PLACING) do
      if host.game.components[name] and entities.has(handle, name) then
        components[name] = sendable(name, entity.get(handle, name))
      end
    end
    cast[#cast + 1] = { handle, components }
    handle = components.Child and components.Child.parent
    if not (handle and entity.alive(handle)) then break end
  end
  return cast
end

local function lay_out(name, spot, changes, cast)
  local asked = { name = name, spot = spot, fields = changes, cast = cast }
  return kernel.inquire("prefabs.parts", asked)
end

local function at_origin(name, angle, changes)
  local cache, key = plain, name
  if angle ~= 0 or next(changes) then
    cache, key = changed, msgpack.encode({ name, angle, changes })
  end
  local parts = cache[key] or lay_out(name, { 0, 0, angle }, changes, {})
  cache[key] = parts
  return parts
end

local function linked(link, made)
  if type(link) ~= "table" then return made[link + 1] end
  local list = {}
  for at, index in ipairs(link) do list[at] = made[index + 1] end
  return list
end

-- A part's components are shared by all its spawns, until one is to be changed.
local function own_copy(components, part, name)
  if components[name] == part.components[name] then
    components[name] = fields.copy(components[name] or {})
  end
  return components[name]
end

-- The components of each part, with its links and at its place.
local function furnish(parts, x, y)
  local made, all = entities.upcoming(#parts), {}
  for index, part in ipairs(parts) do
    local components = {}
    for name, values in next, part.components do
      components[name] = values
      spawning.keep(values)
    end
    for _, link in ipairs(part.links) do
      own_copy(components, part, link[1])[link[2]] = linked(link[3], made)
    end
    for _, shift in ipairs(part.shifts) do
      local values = own_copy(components, part, shift[1])
      values[shift[2]], values[shift[3]] = values[shift[2]] + x, values[shift[3]] + y
    end
    all[index] = components
  end
  return all
end

local function part_at(parts, path, name)
  local known = {}
  for index, part in ipairs(parts) do known[part.path] = index end
  return check.known(known, path, "child of the prefab " .. name)
end

-- A list of {path, component, fields}, from the options.
local function changes_in(options)
  local changes = {}
  for _, key in ipairs(tables.sorted_keys(options)) do
    if host.game.components[key] then
      changes[#changes + 1] = { "", key, fields.spelt(key, options[key]) }
    elseif type(key) == "string" and key:find("^%u") then
      fields.declared(key)
    else
      check.known(OPTIONS, key, "option of world:spawn")
    end
  end
  local singles = options.fields == nil and {} or check.table(options.fields, "fields")
  for _, key in ipairs(tables.sorted_keys(singles)) do
    check.text(key, "a key of fields")
    local path, component, field = string.match(key, "^(.-)/?([^/.]+)%.([^/]+)$")
    if not path then faults.raise('name a field as "Pos.x" or "arm/hand/Pos.x", not %q', key) end
    changes[#changes + 1] = { path, component, fields.spelt(component, { [field] = singles[key] }) }
  end
  if options.name ~= nil then
    changes[#changes + 1] = { "", "Named", { name = check.name(options.name, "name") } }
  end
  return changes
end

-- Takes out of `changes` the fields that the kernel must know to place the parts.
local function take_placing(changes)
  local taken = {}
  for _, change in ipairs(changes) do
    local path, component, given = change[1], change[2], change[3]
    if PLACES[component] then
      local values, rest = sendable(component, (fields.some(component, given))), {}
      for name, value in next, given do
        if fields.declared(component)[name].kind == "entity" then
          rest[name] = value
        else
          taken[(path == "" and "" or path .. "/") .. component .. "." .. name] = values[name]
        end
      end
      change[3] = rest
    end
  end
  return taken
end

function prefabs.spawn(name, x, y, given)
  run.need_tick("spawn")
  name = check.name(name, "a prefab's name")
  x, y = check.number(x == nil and 0 or x, "x"), check.number(y == nil and 0 or y, "y")
  local options = given == nil and {} or check.table(given, "the options")
  local angle, parent = check.number(options.angle or 0, "angle"), options.parent
  local changes, parts = changes_in(options), at_origin(name, 0, {})
  if parent then
    if not handles.ids[parent] then check.refuse(parent, "parent", "an entity") end
    parts = lay_out(name, { x, y, angle }, take_placing(changes), prefabs.cast(parent))
    x, y = 0, 0
  elseif angle ~= 0 or #parts > 1 or parts[1].components.Child or parts[1].components.Joint then
    parts = at_origin(name, angle, take_placing(changes))
  end
  local all = furnish(parts, x, y)
  if parent then own_copy(all[1], parts[1], "Child").parent = parent end
  for _, change in ipairs(changes) do
    local at, component = part_at(parts, change[1], name), change[2]
    fields.some(component, change[3])
    local values = own_copy(all[at], parts[at], component)
    for field, value in next, change[3] do
      -- Python's `Pos` is measured from the place too.
      values[field] = component == "Pos" and value + (field == "x" and x or y) or value
    end
  end
  return entities.spawn_all(all)[1]
end

function prefabs.spawn_objects(map, given)
  run.need_tick("spawn")
  local asked = { map = (check.name(map, "a map's name"):gsub("^maps/", "")) }
  local options = given == nil and {} or check.table(given, "the options")
  for _, key in ipairs(tables.sorted_keys(options)) do
    check.known(OBJECT_OPTIONS, key, "option of world:spawn_objects")
    asked[key] = options[key]
  end
  local found = kernel.inquire("prefabs.map_objects", asked)
  return linked(found.roots, entities.spawn_all(furnish(found.parts, 0, 0)))
end

return prefabs
