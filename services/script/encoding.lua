-- The bytes of one stored table. Saves keep them: docs/lua.md has the format, under "Stored bytes".
local classes = require "classes"
local handles = require "handles"
local named = require "named"
local raw = require("buffers").raw
local tables = require "tables"

local pack, unpack, byte, char = raw.pack, string.unpack, string.byte, raw.char
local math_type, records, entity_ids = math.type, tables.records, handles.ids

local encoding = {}

local FALSE, TRUE, INT16, INT32, INT64, FLOAT, SHORT_STRING, STRING, ENTITY, TABLE =
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9
local NAMED, CLASS, SMALL = 10, 11, 128

local FORMATS = {
  [INT16] = "<i2", [INT32] = "<i4", [INT64] = "<i8", [FLOAT] = "<d", [SHORT_STRING] = "<s1",
  [STRING] = "<s4",
}

local SMALL_BYTES = {}
for value = 0, 127 do SMALL_BYTES[value] = char(SMALL + value) end

local function encode_integer(value)
  if value >= -0x8000 and value < 0x8000 then
    return SMALL_BYTES[value] or pack("<Bi2", INT16, value)
  end
  if value >= -0x80000000 and value < 0x80000000 then return pack("<Bi4", INT32, value) end
  return pack("<Bi8", INT64, value)
end

local function encode_value(value)
  local number = math_type(value)
  if number == "integer" then return encode_integer(value) end
  if number then return pack("<Bd", FLOAT, value) end
  if type(value) == "string" then
    return #value < 256 and pack("<Bs1", SHORT_STRING, value)
      or pack("<BI4", STRING, #value) .. value
  end
  if type(value) == "boolean" then return char(value and TRUE or FALSE) end
  if entity_ids[value] then return pack("<Bi8", ENTITY, entity_ids[value]) end
  if named.keys[value] then return string.pack("<Bs4", NAMED, named.keys[value]) end
  return char(TABLE) .. encode_integer(records[value].id)
end

function encoding.encode(record)
  local data, length = record.__index, record.length
  local parts, count = { encode_integer(length) }, length + 1
  for index = 1, length do parts[index + 1] = encode_value(data[index]) end
  local keys = tables.keys_of(record)
  if #keys > length then
    for at = 1, #keys do
      local key = keys[at]
      if math_type(key) ~= "integer" or key < 1 or key > length then
        parts[count + 1], parts[count + 2] = encode_value(key), encode_value(data[key])
        count = count + 2
      end
    end
  end
  if record.meta then parts[count + 1] = char(CLASS) .. encode_value(classes.name(record.meta)) end
  return table.concat(parts)
end

local function decode_value(bytes, at, table_at)
  local tag = byte(bytes, at)
  if tag >= SMALL then return tag - SMALL, at + 1 end
  if tag <= TRUE then return tag == TRUE, at + 1 end
  if tag == TABLE then
    local id, after = decode_value(bytes, at + 1)
    return table_at(id), after
  elseif tag == ENTITY then
    return handles.of((unpack("<i8", bytes, at + 1))), at + 9
  elseif tag == NAMED then
    local key, after = unpack("<s4", bytes, at + 1)
    return named.of(key), after
  end
  return unpack(FORMATS[tag], bytes, at + 1)
end

-- The contents, and the name of the class if any. `table_at` gives the table with an id.
-- Damaged bytes raise an error.
function encoding.decode(bytes, table_at)
  local data, key = {}, nil
  local length, at = decode_value(bytes, 1)
  for index = 1, length do data[index], at = decode_value(bytes, at, table_at) end
  while at <= #bytes do
    if byte(bytes, at) == CLASS then return data, (decode_value(bytes, at + 1)) end
    key, at = decode_value(bytes, at, table_at)
    data[key], at = decode_value(bytes, at, table_at)
  end
  return data
end

return encoding
