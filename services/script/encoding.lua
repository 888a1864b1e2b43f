-- The bytes of one stored table. Saves keep them: docs/lua.md has the format, under "Stored bytes".
local classes = require "classes"
local handles = require "handles"
local named = require "named"
local raw = require("buffers").raw
local tables = require "tables"

local pack, unpack, byte, char = raw.pack, string.unpack, string.byte, raw.char
local next, concat = next, table.concat
local math_type, records, entity_ids = math.type, tables.records, handles.ids

local encoding = {}

local FALSE, TRUE, INT16, INT32, INT64, FLOAT, SHORT_STRING, STRING, ENTITY, TABLE =
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9
local NAMED, CLASS, SMALL = 10, 11, 128

local FORMATS = {
  [INT16] = "<i2", [INT32] = "<i4", [INT64] = "<i8", [FLOAT] = "<d", [SHORT_STRING] = "<s1",
  [STRING] = "<s4",
}

local CLASS_BYTE, NO_ITEMS, SMALL_BYTES = char(CLASS), char(SMALL), {}
for value = 0, 127 do SMALL_BYTES[value] = char(SMALL + value) end

local function encode_integer(value)
  if value >= -0x8000 and value < 0x8000 then
    return SMALL_BYTES[value] or pack("<Bi2", INT16, value)
  end
  if value >= -0x80000000 and value < 0x80000000 then return pack("<Bi4", INT32, value) end
  return pack("<Bi8", INT64, value)
end

-- Keys and names come again and again.
local KNOWN_MAX, KNOWN_BYTES_MAX, FEW = 4096, 40, 12
local known, known_count = {}, 0

local function encode_string(value)
  if #value >= 256 then return pack("<BI4", STRING, #value) .. value end
  local bytes = pack("<Bs1", SHORT_STRING, value)
  if #value <= KNOWN_BYTES_MAX then
    if known_count == KNOWN_MAX then known, known_count = {}, 0 end
    known[value], known_count = bytes, known_count + 1
  end
  return bytes
end

local function encode_value(value)
  local number = math_type(value)
  if number == "integer" then return SMALL_BYTES[value] or encode_integer(value) end
  if number then return pack("<Bd", FLOAT, value) end
  local record = records[value]
  if record and record.id then
    record.reference = record.reference or char(TABLE) .. encode_integer(record.id)
    return record.reference
  end
  if entity_ids[value] then return pack("<Bi8", ENTITY, entity_ids[value]) end
  if named.keys[value] then return string.pack("<Bs4", NAMED, named.keys[value]) end
  if value == true or value == false then return char(value and TRUE or FALSE) end
  return encode_string(value)
end

encoding.value = encode_value

function encoding.items(data, first, last)
  local parts, before = {}, first - 1
  for index = first, last do
    local value = data[index]
    parts[index - before] = math_type(value) == "float" and pack("<Bd", FLOAT, value)
      or SMALL_BYTES[value] or known[value] or encode_value(value)
  end
  return concat(parts)
end

function encoding.entries(data, keys)
  -- A record's few are joined faster with no list.
  local bytes, parts = "", #keys > FEW and {}
  for at = 1, #keys do
    local key = keys[at]
    local value = data[key]
    value = math_type(value) == "float" and pack("<Bd", FLOAT, value)
      or SMALL_BYTES[value] or known[value] or encode_value(value)
    bytes = bytes .. (known[key] or encode_value(key)) .. value
    if parts then parts[at], bytes = bytes, "" end
  end
  return parts and concat(parts) or bytes
end

-- In order, the keys that are not those of the list. They must only be read.
function encoding.other_keys(record)
  local length = record.length
  if length == 0 then return tables.keys_of(record) end
  local others, count = {}, 0
  for _ in next, record.__index do count = count + 1 end
  if count == length then return others end
  for _, key in ipairs(tables.keys_of(record)) do
    if math_type(key) ~= "integer" or key < 1 or key > length then others[#others + 1] = key end
  end
  return others
end

function encoding.class(record)
  if not record.meta then return "" end
  local name = classes.name(record.meta)
  return CLASS_BYTE .. (known[name] or encode_string(name))
end

function encoding.encode(record)
  local data, length = record.__index, record.length
  if length == 0 then
    local bytes = NO_ITEMS .. encoding.entries(data, tables.keys_of(record))
    return record.meta and bytes .. encoding.class(record) or bytes
  end
  return encode_integer(length) .. encoding.items(data, 1, length)
    .. encoding.entries(data, encoding.other_keys(record)) .. encoding.class(record)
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
