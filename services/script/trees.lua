-- Copies of a script's values as bytes. Shared tables, cycles, classes, handles and 1 against 1.0
-- are kept.
local classes = require "classes"
local handles = require "handles"
local msgpack = require "msgpack"
local named = require "named"
local tables = require "tables"

local trees = {}

-- A list of tables, each its keys and values in turn, and then its class's name if it has one.
-- In those, {n} is table n and {key} a handle.
function trees.pack(root)
  local met, numbers, packed = { root }, { [root] = 1 }, {}
  local function flat(value)
    if type(value) ~= "table" or handles.ids[value] then return value end
    if named.keys[value] then return { named.keys[value] } end
    if not numbers[value] then met[#met + 1], numbers[value] = value, #met + 1 end
    return { numbers[value] }
  end
  while met[#packed + 1] do
    local data, entries = tables.contents(met[#packed + 1]), {}
    for at, key in ipairs(tables.sorted_keys(data)) do
      entries[2 * at - 1] = flat(key)
      entries[2 * at] = flat(data[key])
    end
    local record = tables.records[met[#packed + 1]]
    entries[#entries + 1] = record and record.meta and classes.name(record.meta) or nil
    packed[#packed + 1] = msgpack.encode(entries)
  end
  return msgpack.list(packed)
end

function trees.unpack(bytes)
  local lists, made = msgpack.decode(bytes), {}
  for number = 1, #lists do made[number] = {} end
  local function whole(value)
    if type(value) ~= "table" or handles.ids[value] then return value end
    return made[value[1]] or named.of(value[1])
  end
  for number, entries in ipairs(lists) do
    for at = 2, #entries, 2 do made[number][whole(entries[at - 1])] = whole(entries[at]) end
    if #entries % 2 == 1 then setmetatable(made[number], classes.find(entries[#entries])) end
  end
  return made[1]
end

return trees
