-- `map`: a Tiled or LDtk map, drawn, solid and peopled in one call.
local built_in = require "built_in"
local check = require "check"
local entities = require "entities"
local host = require "host"
local kernel = require "kernel"
local prefabs = require "prefabs"
local run = require "run"
local tables = require "tables"

local LOAD = {
  level = "", at = { 0, 0 }, layer = 0, layer_step = 0, solid = true, values = false,
  collider = false, spawn = false, classes = {}, strict = true,
}

local map = {}

-- Nil, for true: the usual layers.
local function layers(given, what)
  if type(given) == "boolean" then return nil end
  return type(given) == "string" and { given } or built_in.list(given, what)
end

-- Nil for an empty one, which would cross as a list.
local function filled(given, what)
  return given and next(check.table(given, what)) ~= nil and given or nil
end

-- From a list of names and numbers, or a table from each to its collider's options.
local function values(given)
  local data, chosen, options = check.table(given, "`values`"), {}, {}
  for index, key in ipairs(tables.sorted_keys(data)) do
    local is_key = type(data[key]) == "table"
    chosen[index] = is_key and key or data[key]
    if is_key and filled(data[key]) then options[#options + 1] = { key, data[key] } end
  end
  return chosen, options
end

---How a map is loaded.
---@class MapOptions
---@field level? string Of an LDtk project. By default, its first
---@field at? number[] Where its origin lies
---@field layer? integer Its nth layer is drawn on `layer + n * layer_step`
---@field layer_step? integer
---@field solid? boolean|string|string[] The layers that collide. By default the usual ones, if the game has physics
---@field values? table The IntGrid values that are solid: a list, or a table from each to its collider's options
---@field collider? tw.Collider Options for its colliders, such as `friction`
---@field spawn? boolean|string|string[] Spawns the objects of all layers, or of these, as the prefabs that their classes name
---@field classes? table<string, PrefabName|false> Which prefab a class means, or false for none
---@field strict? boolean If false, classes and properties that mean nothing are passed over

---An object of a Tiled map, or an entity of an LDtk level.
---@class MapObject
---@field id integer|string
---@field name string
---@field class string
---@field layer string
---@field shape string
---@field x number Its middle in the world, or a polygon's origin
---@field y number
---@field width number
---@field height number
---@field angle number
---@field points number[][] Measured from `x` and `y`, before it is turned
---@field properties table<string, any>
---@field entity? Entity What was spawned for it

---A map that was loaded. It is plain data, so `state` can hold it.
---@class Level
---@field entity Entity It has the `TileMap`
---@field level string
---@field width integer In units
---@field height integer
---@field columns integer
---@field rows integer
---@field tile_width integer
---@field tile_height integer
---@field properties table<string, any>
---@field objects MapObject[]

---Draws a map, gives it its colliders, and can spawn its objects. All of that is the scene's.
---@param name MapName
---@param options? MapOptions
---@return Level
---@api map.load(name, options)
function map.load(name, given)
  run.need_tick("load a map")
  built_in.need("TileMap")
  name = built_in.asset(host.game.maps, "maps", name, "map")
  local options = check.options(given, LOAD, "option of map.load")
  local part, at = check.text(options.level, "the level"), built_in.point(options.at, "`at`")
  local asked = { map = name, level = part, at = at }
  local is_asked_for = type(options.solid) ~= "boolean" or options.values or options.collider
  if options.solid and (is_asked_for or built_in.has_physics()) then
    asked.solid = {
      map = name, level = part, at = at, layers = layers(options.solid, "`solid`"),
      options = filled(options.collider, "`collider`"),
    }
    if options.values then
      asked.solid.values, asked.solid.value_options = values(options.values)
    end
  end
  asked.spawn = options.spawn and {
    level = part, at = at, layers = layers(options.spawn, "`spawn`"), strict = options.strict,
    classes = check.table(options.classes, "`classes`"),
  }
  local level = kernel.inquire("physics.map", asked)
  level.entity = entities.spawn({
    Pos = { x = at[1], y = at[2] },
    TileMap = { map = name, level = part, layer = options.layer, layer_step = options.layer_step },
  })
  if asked.solid then kernel.call("load a map", "tw:spawn_map", asked.solid) end
  local made = {}
  for index, root in ipairs(asked.spawn and prefabs.spawn_objects(name, asked.spawn) or {}) do
    made[level.spawned[index]] = root
  end
  for _, object in ipairs(level.objects) do object.entity = made[object.id] end
  level.spawned = nil
  return level
end

---The custom properties of the object that a map's sensor came from.
---@param sensor Entity
---@return table<string, any>
---@api map.properties(sensor)
function map.properties(sensor)
  built_in.need_physics()
  built_in.entity(sensor, "the sensor"):get("MapPart")
  return kernel.inquire("physics.map_properties", { entity = sensor })
end

return { globals = { map = map } }
