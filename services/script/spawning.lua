-- New entities, under the ids that the tick was lent.
local check = require "check"
local faults = require "faults"
local fields = require "fields"
local handles = require "handles"
local host = require "host"
local memory = require "memory"
local msgpack = require "msgpack"
local own = require "own"
local run = require "run"
local shelves = require "shelves"
local tables = require "tables"

local struct, map, address = msgpack.struct, msgpack.map, memory.address

local spawning = { ids_used = 0 }

local LEND_MIN = 64
local lent

function spawning.reset()
  spawning.ids_used, lent = 0, own.NONE
end

-- The handles that the next spawns will have.
function spawning.upcoming(count)
  local used, made = spawning.ids_used, {}
  local needed = used + count
  if needed > host.orders_max then
    faults.raise("a tick can spawn at most %d entities", host.orders_max)
  elseif needed > #lent then
    lent = msgpack.ask("ids", needed, math.max(LEND_MIN, needed + used))
    if needed > #lent then faults.raise("cannot spawn: the world is full") end
  end
  for at = 1, count do made[at] = handles.of(lent[used + at]) end
  return made
end

-- The values and packed fields of tables that never change, such as a prefab's.
local prepared = setmetatable({}, { __mode = "k" })

function spawning.keep(given)
  prepared[given] = prepared[given] or {}
end

local function copy(flat)
  local new = {}
  for key, value in next, flat do new[key] = value end
  return new
end

local function whole(name, given)
  local known = prepared[given]
  if not known then return fields.whole(name, given) end
  if not known[1] then known[1], known[2] = fields.whole(name, given) end
  return copy(known[1]), copy(known[2])
end

local function checked(given)
  local data = check.table(given, "what world:spawn takes")
  local record = { components = {}, packed = {}, shape = own.NONE, spawned = true }
  for _, name in ipairs(tables.sorted_keys(data)) do
    record.components[name], record.packed[name] = whole(name, data[name])
  end
  return record
end

local function give(handle, record)
  run.give(function()
    local components = {}
    for name, packed in next, record.packed do components[name] = fields.pack(name, packed) end
    local entity = msgpack.id(handles.ids[handle])
    return struct("Spawn", { components = map(components), entity = entity })
  end)
  own.records[handle], spawning.ids_used = record, spawning.ids_used + 1
  own.note(handle)
  own.singles[#own.singles + 1] = handle
  for name, values in next, record.components do
    own.create(handle, record, name, values, record.packed[name])
  end
end

-- Spawns all of a list, or none.
function spawning.all(list)
  run.need_tick("spawn")
  local records = {}
  for at = 1, list.n or #list do records[at] = checked(list[at]) end
  local made = spawning.upcoming(#records)
  for at, record in ipairs(records) do give(made[at], record) end
  return made
end

function spawning.one(given)
  return spawning.all({ given, n = 1 })[1]
end

-- Whether `value` has one for each entity. Three or four small numbers are one colour.
local function is_list(value, field)
  if type(value) ~= "table" or handles.ids[value] then return false end
  local data = tables.contents(value)
  if field.length ~= 0 then return type(data[1]) == "table" and not handles.ids[data[1]] end
  if field.kind ~= "color" or data[3] == nil or data[5] ~= nil then return true end
  for _, part in ipairs(data) do
    if not math.type(part) or part > 255 then return true end
  end
  return false
end

local function column_of(list, field, count)
  local data, column, accept = tables.contents(list), {}, field.accept
  if tables.border(data) ~= count then
    faults.raise("%s has %d values for %d entities", field.label, tables.border(data), count)
  end
  for at = 1, count do
    local value = accept and accept(data[at])
    if value == nil then
      local converted, packed = fields.convert(data[at], field)
      value = accept and converted or packed
    end
    column[at] = value
  end
  return column
end

-- Gives a component's common fields, packed, and adds its columns to `raw` and `plain`.
local function split(component, given, count, raw, plain)
  local declared, data = fields.declared(component), fields.spelt(component, given)
  local common, listed = {}, {}
  for _, name in ipairs(tables.sorted_keys(data)) do
    local field = declared[name]
    if not (field and is_list(data[name], field)) then
      common[name] = data[name]
    elseif field.accept then
      listed[name], raw[field.label] = true, column_of(data[name], field, count)
    else
      listed[name], plain[field.label] = true, msgpack.list(column_of(data[name], field, count))
    end
  end
  local values, packed = fields.whole(component, common, listed)
  for name, value in next, values do
    packed[name] = packed[name] or select(2, fields.convert(value, declared[name]))
  end
  return map(packed)
end

function spawning.many(count, given)
  run.need_tick("spawn")
  count = check.integer(count, "the count", 0, host.orders_max)
  local data = check.table(given, "what world:spawn_many takes")
  local shape, components, raw, plain = {}, {}, {}, {}
  for _, name in ipairs(tables.sorted_keys(data)) do
    shape[name], components[name] = true, split(name, data[name], count, raw, plain)
  end
  if count == 0 then return {} end
  local members, lists = spawning.upcoming(count), {}
  local ids = table.move(lent, spawning.ids_used + 1, spawning.ids_used + count, 1, {})
  for name in next, shape do shelves.refresh(name) end
  for _, key in ipairs(tables.sorted_keys(raw)) do
    lists[#lists + 1], lists[#lists + 2] = key, address(raw[key])
  end
  local order = struct("SpawnMany", {
    ids = msgpack.bytes(""), components = map(components), columns = map(plain),
  })
  run.give(msgpack.NIL)
  memory.call("spawn_many", order, address(ids), count, table.unpack(lists))
  local batch = { members = members, shape = shape, components = own.NONE }
  for _, handle in ipairs(members) do own.records[handle] = batch end
  own.note(batch)
  own.batches[#own.batches + 1] = batch
  spawning.ids_used = spawning.ids_used + count
  return table.move(members, 1, count, 1, {})
end

return spawning
