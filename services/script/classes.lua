-- Names for file-level metatables, by which a stored table keeps its class.
--
--   scripts/bat.lua         what the file returns
--   scripts/foes.lua.Bat    a field of that, at any depth
--   scenes/main.lua:Bat     a file-level local, or with more steps a field of one
--   scenes/main.lua:Bat+    a metatable made in passing, `{__index = Bat}`
local constants = require "constants"
local faults = require "faults"
local tables = require "tables"

local records = tables.records

local classes = {}

-- Made at first use. A table is stored under its first name and found by any, so that a save
-- outlives most edits.
local name_of, by_name

local function name_all(anchors)
  local queue, at = {}, 1
  local function meet(value, name)
    if not records[value] then return end
    by_name[name] = value
    if not name_of[value] then name_of[value], queue[#queue + 1] = name, value end
  end
  for name, value in tables.pairs(anchors) do meet(value, name) end
  while queue[at] do
    local data = tables.contents(queue[at])
    for _, key in ipairs(tables.sorted_keys(data, true)) do
      if records[data[key]] and (type(key) == "string" or type(key) == "number") then
        meet(data[key], name_of[queue[at]] .. tables.step(key))
      end
    end
    at = at + 1
  end
end

local function prepare()
  if name_of then return end
  name_of, by_name = {}, {}
  name_all(constants.results)
  name_all(constants.locals)
end

local function refuse_write()
  faults.raise("cannot change the metatable of a table in `game` or `state`")
end

local function delegating_to(name)
  if not by_name[name .. "+"] then
    local meta = constants.freeze({ __index = by_name[name] }, refuse_write)
    by_name[name .. "+"], name_of[meta] = meta, name .. "+"
  end
  return by_name[name .. "+"]
end

-- The file-level table that stands for the metatable `meta`, or nil and what is wrong with it.
function classes.resolve(meta)
  prepare()
  meta = constants.owners[meta] or meta
  local data = tables.contents(meta)
  if rawget(data, "__newindex") ~= nil then return nil, "has __newindex" end
  if name_of[meta] then return meta end
  local parent = rawget(data, "__index")
  if name_of[parent] and next(data, (next(data))) == nil then
    return delegating_to(name_of[parent])
  end
  return nil, records[meta] and "has no name of its own" or "was made after the files loaded"
end

classes.REMEDY = "A save keeps a class by its name: make it in a file's body, with no __newindex, "
  .. "and return it or hold it in a local whose name no other table in that file has."

function classes.name(class)
  return name_of[class]
end

function classes.find(name)
  prepare()
  local parent = name:match("^(.*)%+$")
  return by_name[name] or by_name[parent] and delegating_to(parent)
    or error(("the world holds a table of the class `%s`, which the game no longer has. Put the "
      .. "class back under that name, or start a new game."):format(name), 0)
end

return classes
